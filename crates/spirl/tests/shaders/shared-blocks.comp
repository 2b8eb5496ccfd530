#version 450
#extension GL_EXT_shared_memory_block : require
#extension GL_EXT_null_initializer : require
// The blocks of a workgroup share their memory.
// ENV: vulkan1.2 vulkan1.3
// RUN: --groups 2 --bind 0:0=8xi32
layout(local_size_x = 4) in;
shared Floats { vec4 floats; };
shared Words { uint words[4]; };
layout(binding = 0) buffer Results { uint results[]; };
void main() {
  struct Sum { mat2 m; uint n[2]; } sum = {};
  floats[gl_LocalInvocationIndex] = gl_GlobalInvocationID.x + sum.m[1].x;
  barrier();
  results[gl_GlobalInvocationID.x] = words[3 - gl_LocalInvocationIndex] + sum.n[gl_WorkGroupID.x];
}
