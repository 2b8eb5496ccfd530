#version 450
// Each invocation keeps a 4x4 block of the result in a private array.
// GROUPS: 16,16
// ARG: 262144xf32 -1 1
// ARG: 262144xf32 -1 1
// ARG: 262144xf32
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };
const uint N = 512, TILE = 32, DEPTH = 8;
shared float tileA[TILE * DEPTH], tileB[DEPTH * TILE];

void main() {
    uint own = gl_LocalInvocationID.x, x = own % 8 * 4, y = own / 8 * 4;
    uvec2 corner = gl_WorkGroupID.xy * TILE;
    float sums[4][4];
    for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) sums[i][j] = 0;
    for (uint start = 0; start < N; start += DEPTH) {
        for (uint i = own; i < TILE * DEPTH; i += 64) {
            tileA[i] = a[(corner.y + i / DEPTH) * N + start + i % DEPTH];
            tileB[i] = b[(start + i / TILE) * N + corner.x + i % TILE];
        }
        barrier();
        for (uint k = 0; k < DEPTH; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sums[i][j] += tileA[(y + i) * DEPTH + k] * tileB[k * TILE + x + j];
        barrier();
    }
    for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) c[(corner.y + y + i) * N + corner.x + x + j] = sums[i][j];
}
