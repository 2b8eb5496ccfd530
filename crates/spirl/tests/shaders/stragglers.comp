#version 450
// Loops that one invocation runs alone, from the start or once the others have left, and every way out of them.
// RUN: --groups 2 --bind 0:0=128xi32 --bind 0:1=9xi32=3,1,4,1,5,9,2,6,5 --bind 0:2=1xi32
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0) buffer Results { uint results[][4]; };
layout(binding = 1) readonly buffer Table { uint table[]; };
layout(binding = 2) buffer Counter { uint rounds; };
shared uint seen[16];

void main() {
    uint own = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * 16 + own;
    uint history[3] = uint[](1, 2, 3), sum = 0, i = 0;
    // Neighbouring words, a private array, an atomic and an inner loop.
    for (; i < (id % 13 == 6 ? 9 + id : own % 3); i++) {
        uint at = (id + i) % 7;
        sum += (table[at] + 2 * table[at + 1] + 3 * table[at + 2]) / (i + 1);
        history[sum % 3] += i;
        atomicAdd(rounds, 1);
        for (uint j = 0; j < sum % 3; j++) sum ^= j + 4;
        if (i == 20) { sum += 1000; break; }
    }
    seen[own] = sum + i + history[0] * history[1] + history[2];
    barrier();
    results[id][0] = seen[15 - own];
    // The rounds are the same for all who enter, and `place` still rises evenly afterwards.
    if (own == 6 + gl_WorkGroupID.x * 3) {
        uint place = gl_LocalInvocationID.x;
        for (uint j = 0; j < table[2]; j++) place += table[j];
        results[id][1] = place;
    }
    // The second loop uses what the first one left.
    for (uint j = 0; j < (own == 11 ? 30 : 1); j++) {
        results[id][2] += sum;
        if (j == 7 && id > 16) return;
    }
    results[id][3] = 1;
}
