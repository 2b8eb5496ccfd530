#version 450
// Specialization constants as values, sizes, lengths and initializers, and in operations.
// RUN: --groups 2 --bind 0:0=24xi32
// RUN: --groups 2 --bind 0:0=24xi32 --spec 0=3 --spec 1=-5 --spec 2=false --spec 3=0.25 --spec 4=3
layout(local_size_x = 2, local_size_x_id = 4) in;
layout(constant_id = 0) const uint COUNT = 2;
layout(constant_id = 1) const int BIAS = 10;
layout(constant_id = 2) const bool FLIP = true;
layout(constant_id = 3) const float SCALE = 2.0;
const uint TWICE = COUNT * 2 + gl_WorkGroupSize.x;
const ivec3 TRIPLE = ivec3(BIAS, 7, COUNT);
const ivec2 PICKED = TRIPLE.zx * 3 - ivec2(1, BIAS >> 1);
const int CHOSEN = FLIP && BIAS > 0 ? -BIAS : BIAS / 2;
shared int cells[TWICE];
int start = CHOSEN;
layout(binding = 0) buffer Results { ivec4 results[]; };
void main() {
  int own[COUNT];
  for (int i = 0; i < own.length(); i++) own[i] = i + start;
  for (uint i = gl_LocalInvocationIndex; i < TWICE; i += gl_WorkGroupSize.x) cells[i] = int(i * i);
  barrier();
  results[gl_GlobalInvocationID.x] = ivec4(own[COUNT - 1], cells[TWICE - 1 - gl_LocalInvocationIndex], PICKED[gl_WorkGroupID.x], BIAS * SCALE);
}
