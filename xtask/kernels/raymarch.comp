#version 450
// Calls, early returns and vec3 maths in a divergent loop.
// GROUPS: 64,64
// ARG: 1048576xf32
// TOLERANCE: 0.02
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) writeonly buffer Pixels { vec4 pixels[]; };

float scene(vec3 p) {
    vec3 cell = vec3(mod(p.x, 3) - 1.5, p.y, mod(p.z, 3) - 1.5);
    float ball = length(cell) - 0.8, ground = p.y + 1;
    float h = clamp(0.5 + (ground - ball), 0, 1);
    return mix(ground, ball, h) - 0.5 * h * (1 - h);
}

float march(vec3 origin, vec3 direction, out float glow) {
    float far = 0;
    glow = 0;
    for (int i = 0; i < 64; i++) {
        float gap = scene(origin + far * direction);
        if (gap < 0.0001) return far;
        glow += min(gap, 0.01);
        far += gap;
    }
    return far;
}

void main() {
    vec2 at = vec2(gl_GlobalInvocationID.xy) / 512 - 0.5;
    vec3 origin = vec3(0, 9, 0), direction = normalize(vec3(at.x, -1, at.y));
    float glow, far = march(origin, direction, glow);
    pixels[gl_GlobalInvocationID.y * 512 + gl_GlobalInvocationID.x] = vec4(exp(-0.1 * far * vec3(1, 2, 3)), glow);
}
