#version 450
// A sum for each workgroup, with a barrier for each level.
// GROUPS: 16384
// ARG: 4194304xf32 0 1
// ARG: 16384xf32
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Sums { float sums[]; };
shared float partial[256];

void main() {
    uint own = gl_LocalInvocationID.x;
    partial[own] = source[gl_GlobalInvocationID.x];
    barrier();
    for (uint step = 128; step > 0; step >>= 1) {
        if (own < step) partial[own] += partial[own + step];
        barrier();
    }
    if (own == 0) sums[gl_WorkGroupID.x] = partial[0];
}
