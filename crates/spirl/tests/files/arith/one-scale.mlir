// RUN: opt --arith-expand %s
func.func @one_scale(%v: vector<4xf4E2M1FN>, %scale: f8E8M0FNU) -> vector<4xf32> {
  %0 = arith.scaling_extf %v, %scale : vector<4xf4E2M1FN>, f8E8M0FNU to vector<4xf32>
  return %0 : vector<4xf32>
}
