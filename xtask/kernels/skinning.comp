#version 450
// Four matrices for each vertex, gathered by index.
// GROUPS: 4096
// ARG: 1024xf32 -1 1
// ARG: 2097152xf32 -1 1
// ARG: 2097152xi32 0 63
// ARG: 2097152xf32 0 0.5
// ARG: 2097152xf32
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Bones { mat4 bones[]; };
layout(binding = 1) readonly buffer Positions { vec4 positions[]; };
layout(binding = 2) readonly buffer Joints { ivec4 joints[]; };
layout(binding = 3) readonly buffer Weights { vec4 weights[]; };
layout(binding = 4) writeonly buffer Results { vec4 results[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    ivec4 j = joints[i];
    vec4 w = weights[i];
    mat4 skin = w.x * bones[j.x] + w.y * bones[j.y] + w.z * bones[j.z] + w.w * bones[j.w];
    results[i] = bones[0] * skin * positions[i];
}
