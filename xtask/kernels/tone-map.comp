#version 450
// Packed pixels through powers, halves and logarithms.
// GROUPS: 16384
// ARG: 4194304xi32 0 2000000000
// ARG: 4194304xf32
// TOLERANCE: 0.001
layout(local_size_x = 256) in;
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) writeonly buffer Levels { float levels[]; };

void main() {
    vec4 color = unpackUnorm4x8(pixels[gl_GlobalInvocationID.x]);
    vec3 light = pow(color.rgb + 0.01, vec3(2.2));
    float luminance = dot(light / (1 + light), vec3(0.2, 0.7, 0.1));
    float red = unpackHalf2x16(packHalf2x16(color.ra)).x;
    levels[gl_GlobalInvocationID.x] = luminance + red + tanh(color.a) + log(1 + color.g);
}
