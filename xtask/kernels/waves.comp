#version 450
// Sines, powers and angles in a loop, with little memory traffic.
// GROUPS: 4096
// ARG: 262144xf32 0 3
// TOLERANCE: 0.001
layout(local_size_x = 64) in;
layout(binding = 0) buffer Values { float values[]; };

void main() {
    float x = values[gl_GlobalInvocationID.x], sum = 0;
    for (int i = 1; i <= 32; i++) {
        float phase = x * i;
        sum += sin(phase) * exp(-0.05 * phase) + cos(phase + 0.5) / pow(1 + phase, 1.5) + 0.1 * atan(phase, 2.0);
    }
    values[gl_GlobalInvocationID.x] = sum;
}
