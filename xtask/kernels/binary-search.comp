#version 450
// Each gather depends on the one before. The table is not sorted, which changes only what is found.
// GROUPS: 16384
// ARG: 1048576xi32 0 1000000
// ARG: 1048576xi32 0 1000000
// ARG: 1048576xi32
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Table { uint table[]; };
layout(binding = 1) readonly buffer Keys { uint keys[]; };
layout(binding = 2) writeonly buffer Places { uint places[]; };

void main() {
    uint key = keys[gl_GlobalInvocationID.x], low = 0, high = table.length();
    while (low < high) {
        uint middle = (low + high) / 2;
        if (table[middle] < key) low = middle + 1;
        else high = middle;
    }
    places[gl_GlobalInvocationID.x] = low;
}
