#version 450
// Integer multiplications and shifts in a uniform loop.
// GROUPS: 8192
// ARG: 1048576xi32 0 1000000
layout(local_size_x = 128) in;
layout(binding = 0) buffer States { uint states[]; };

uint next(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

void main() {
    uint state = states[gl_GlobalInvocationID.x], hits = 0;
    for (int i = 0; i < 64; i++) {
        uint x = next(state) >> 17, y = next(state) >> 17;
        if (x * x + y * y < 1u << 30) hits++;
    }
    states[gl_GlobalInvocationID.x] = hits;
}
