#version 450
// A divergent loop of integer arithmetic around a divergent branch.
// GROUPS: 16384
// ARG: 1048576xi32 1 100000
layout(local_size_x = 64) in;
layout(binding = 0) buffer Numbers { uint numbers[]; };

void main() {
    uint n = numbers[gl_GlobalInvocationID.x], steps = 0;
    while (n != 1) {
        if (n % 2 == 0) n /= 2;
        else n = 3 * n + 1;
        steps++;
    }
    numbers[gl_GlobalInvocationID.x] = steps;
}
