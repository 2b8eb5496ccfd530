#version 450
// A 5x5 stencil with clamped edges.
// GROUPS: 128,128
// ARG: 4194304xf32 0 1
// ARG: 4194304xf32
// ARG: 2xi32 2048 2048
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
layout(binding = 2) uniform Image { ivec2 size; };
const float weights[5] = float[](0.0625, 0.25, 0.375, 0.25, 0.0625);

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, size))) return;
    float sum = 0;
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            ivec2 near = clamp(at + ivec2(x, y), ivec2(0), size - 1);
            sum += weights[x + 2] * weights[y + 2] * source[near.y * size.x + near.x];
        }
    }
    target[at.y * size.x + at.x] = sum;
}
