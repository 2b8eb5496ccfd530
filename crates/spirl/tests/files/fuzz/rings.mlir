// RUN: opt --split-input-file --allow-unregistered-dialect --canonicalize %s
%0 = affine.apply affine_map<(i) -> (i + 1)>(%0)
"demo.use"(%0) : (index) -> ()
// -----
func.func @in_unknown_op(%true: i1) {
  "demo.graph"() ({
    %one = arith.constant 1 : i32
    %a = arith.addi %b, %one : i32
    %b = arith.addi %a, %one : i32
    "demo.use"(%b) : (i32) -> ()
  }) : () -> ()
  return
}
// -----
%true = arith.constant true
%0 = scf.if %true -> i32 {
  scf.yield %0 : i32
} else {
  scf.yield %0 : i32
}
"demo.use"(%0) : (i32) -> ()
// -----
// A use ahead of its definition is no ring.
%sum = arith.addi %one, %one : i32
%one = arith.constant 1 : i32
"demo.use"(%sum) : (i32) -> ()
