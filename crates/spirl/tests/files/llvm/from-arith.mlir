// RUN: opt --convert-arith-to-llvm=index-bitwidth=32 %s | opt
func.func @ops(%n: index, %x: i64, %f: f64, %v: vector<2x3xi8>, %t: tensor<2xf32>) -> vector<2x3xi1> {
  %0 = arith.index_castui %n : index to i64
  %1 = arith.addi %0, %x overflow<nsw> : i64
  %2 = arith.divsi %1, %x exact : i64
  %3 = arith.mulf %f, %f fastmath<reassoc,nnan> : f64
  %4 = arith.truncf %3 toward_zero : f64 to f32
  %5 = arith.cmpf false, %4, %4 : f32
  %6 = arith.minnumf %f, %3 : f64
  %7 = arith.negf %t : tensor<2xf32>
  %ones = arith.constant dense<1> : vector<2x3xi8>
  %diff, %borrow = arith.subui_extended %v, %ones : vector<2x3xi8>, vector<2x3xi1>
  return %borrow : vector<2x3xi1>
}
