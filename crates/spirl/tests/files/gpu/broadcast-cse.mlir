// RUN: opt --cse %s
// The first active lane in the branch need not be the one before it.
func.func @first_lane(%x: i32, %c: i1) -> (i32, i32) {
  %all = gpu.subgroup_broadcast %x, first_active_lane : i32
  %some = scf.if %c -> i32 {
    %0 = gpu.subgroup_broadcast %x, first_active_lane : i32
    scf.yield %0 : i32
  } else {
    scf.yield %x : i32
  }
  return %all, %some : i32, i32
}
