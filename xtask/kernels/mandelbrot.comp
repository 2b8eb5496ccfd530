#version 450
// A divergent loop of float arithmetic.
// GROUPS: 128,128
// ARG: 1048576xi32
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Counts { int counts[]; };

void main() {
    precise vec2 c = vec2(gl_GlobalInvocationID.xy) * (1.0 / 512) - vec2(1.5, 1), z = vec2(0);
    int count = 0;
    for (; count < 256; count++) {
        precise float size = z.x * z.x + z.y * z.y;
        if (size > 4) break;
        z = vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    }
    counts[gl_GlobalInvocationID.y * 1024 + gl_GlobalInvocationID.x] = count;
}
