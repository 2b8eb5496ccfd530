#version 450
// Sorts each block of 256 keys in workgroup memory.
// GROUPS: 4096
// ARG: 1048576xi32 0 1000000
layout(local_size_x = 256) in;
layout(binding = 0) buffer Keys { uint keys[]; };
shared uint block[256];

void order(uint own, uint other, bool rises) {
    if (other > own) {
        uint a = block[own], b = block[other];
        if ((a > b) == rises) {
            block[own] = b;
            block[other] = a;
        }
    }
    barrier();
}

void main() {
    uint own = gl_LocalInvocationID.x;
    block[own] = keys[gl_GlobalInvocationID.x];
    barrier();
    for (uint run = 2; run <= 256; run <<= 1)
        for (uint step = run >> 1; step > 0; step >>= 1) order(own, own ^ step, (own & run) == 0);
    keys[gl_GlobalInvocationID.x] = block[own];
}
