#version 450
// What running invocations in step must get right: ragged loops, barriers in loops and calls, private arrays, and
// workgroups whose rows do or do not fill a vector.
// ENV: vulkan1.1
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=64 --spec 1=1
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=8 --spec 1=8
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=4 --spec 1=5
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=10 --spec 1=6
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=3 --spec 1=7
// RUN: --bind 0=64xi32 --bind 1=4xi32 --spec 0=1 --spec 1=1
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(binding = 0) buffer Results { uint results[]; };
layout(binding = 1) buffer Totals { uint totals[4]; };
const uint COUNT = gl_WorkGroupSize.x * gl_WorkGroupSize.y;
const uint PRIMES[6] = uint[](2, 3, 5, 7, 11, 13);
shared uint ring[COUNT];

uint pass_on(uint value, uint distance) {
  barrier();
  ring[gl_LocalInvocationIndex] = value;
  barrier();
  return ring[(gl_LocalInvocationIndex + distance) % COUNT];
}

uint least_factor(uint n) {
  for (uint i = 0; i < 6; i++) {
    if (n % PRIMES[i] == 0) return PRIMES[i];
    if (i * i > n) break;
  }
  return n;
}

void main() {
  uint own = gl_LocalInvocationIndex, value = own + 3 * gl_LocalInvocationID.y, tally[4] = uint[](0, 0, 0, 0);
  bvec3 seen = bvec3(false);
  for (uint round = 0; round < results.length() / 20; round++) {
    uint step;
    for (step = gl_LocalInvocationID.x; step < 40; step += 5) {
      if ((step ^ value) % 3 == 0) continue;
      switch (least_factor(value + step)) {
        case 2: tally[step % 4] += 1;
        case 5: value += tally[round]; break;
        case 7: seen[step % 3] = true; continue;
        default: value ^= step;
      }
      if (value % 11 == 0) break;
    }
    value = pass_on(value + step, round + 1) + uint(any(seen));
  }
  atomicAdd(totals[0], value);
  if (value % 2 == 1) atomicMax(totals[1 + own % 3], value);
  if (own % 7 == 6) return;
  results[own] = value * 16 + tally[own % 4];
}
