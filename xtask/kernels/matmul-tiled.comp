#version 450
// 16x16 tiles in workgroup memory, with two barriers for each.
// GROUPS: 32,32
// ARG: 262144xf32 -1 1
// ARG: 262144xf32 -1 1
// ARG: 262144xf32
// ARG: 1xi32 512 512
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
layout(binding = 3) uniform Size { uint n; };
shared float tileA[16][16], tileB[16][16];

void main() {
    uvec2 own = gl_LocalInvocationID.xy, at = gl_GlobalInvocationID.xy;
    float sum = 0;
    for (uint start = 0; start < n; start += 16) {
        tileA[own.y][own.x] = a[at.y * n + start + own.x];
        tileB[own.y][own.x] = b[(start + own.y) * n + at.x];
        barrier();
        for (uint k = 0; k < 16; k++) sum += tileA[own.y][k] * tileB[k][own.x];
        barrier();
    }
    c[at.y * n + at.x] = sum;
}
