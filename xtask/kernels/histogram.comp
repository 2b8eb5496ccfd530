#version 450
// Atomics on workgroup memory, then on a buffer.
// GROUPS: 256
// ARG: 4194304xi32 0 1000000
// ARG: 256xi32
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Bins { uint bins[256]; };
shared uint counts[256];

void main() {
    uint own = gl_LocalInvocationID.x;
    counts[own] = 0;
    barrier();
    for (uint i = 0; i < 64; i++) atomicAdd(counts[source[(gl_WorkGroupID.x * 64 + i) * 256 + own] & 255], 1);
    barrier();
    atomicAdd(bins[own], counts[own]);
}
