// RUN: opt --arith-emulate-wide-int --mlir-print-op-on-diagnostic=false %s
func.func @huge_splat() -> vector<4294967296xi64> {
  %0 = arith.constant dense<42> : vector<4294967296xi64>
  return %0 : vector<4294967296xi64>
}
