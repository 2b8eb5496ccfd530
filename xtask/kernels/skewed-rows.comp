#version 450
// One invocation in a hundred loops 250 times as long as the rest, with a gather and a division in each round.
// GROUPS: 4096
// ARG: 262144xi32 0 1023
// ARG: 262144xi32 0 262143
// ARG: 262144xi32
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Ranks { uint ranks[]; };
layout(binding = 1) readonly buffer Weights { uint weights[]; };
layout(binding = 2) writeonly buffer Sums { uint sums[]; };

void main() {
    uint row = gl_GlobalInvocationID.x, count = ranks[row] < 10 ? 1000 : 4, sum = 0;
    for (uint i = 0; i < count; i++) sum += weights[(row * 7 + i) % 262144] / (i + 1);
    sums[row] = sum;
}
