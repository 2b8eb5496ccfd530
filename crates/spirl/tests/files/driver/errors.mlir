// RUN: opt --split-input-file --mlir-disable-diagnostic-notes %s
{-# dialect_resources: {builtin: {odd: "0x03000000FF"}} #-}
// -----
{-# dialect_resources: {builtin: {short: "0x01"}} #-}
// -----
{-# dialect_resources: {builtin: {text: "hello"}} #-}
// -----
{-# dialect_resources: {arith: {}} #-}
// -----
module attributes {dlti.dl_spec = #dlti.dl_spec<>, other.layout = #dlti.dl_spec<>} {}
// -----
module attributes {a.bits = array<i1: 1>} {}
// -----
func.func @f() {
  %0 = memref.alloc() : tensor<4xf32>
}
// -----
func.func @f(%t: tensor<4xi32>) {
  %0 = arith.extsi %t : tensor<4xi32> to tensor<?xi64>
  return
}
// -----
%0 = arith.adi %0, %0 : i32
// -----
%0 = linalg.fill
