#version 450
// A loop over the whole grid, a subgroup sum, and an atomic.
// GROUPS: 4096
// ARG: 8388608xi32 0 100
// ARG: 1xi32
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Source { int source[]; };
layout(binding = 1) buffer Total { int total; };
shared int partial;

void main() {
    if (gl_LocalInvocationIndex == 0) partial = 0;
    barrier();
    int sum = 0;
    for (uint i = gl_GlobalInvocationID.x; i < source.length(); i += gl_NumWorkGroups.x * 256) sum += source[i];
    sum = subgroupAdd(sum);
    if (subgroupElect()) atomicAdd(partial, sum);
    barrier();
    if (gl_LocalInvocationIndex == 0) atomicAdd(total, partial);
}
