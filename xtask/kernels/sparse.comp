#version 450
// Rows of uneven length with random columns: every load is a gather.
// GROUPS: 4096
// ARG: 262144xi32 4 16
// ARG: 4194304xi32 0 65535
// ARG: 4194304xf32 -1 1
// ARG: 65536xf32 -1 1
// ARG: 262144xf32
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Lengths { uint lengths[]; };
layout(binding = 1) readonly buffer Columns { uint columns[]; };
layout(binding = 2) readonly buffer Entries { float entries[]; };
layout(binding = 3) readonly buffer X { float x[]; };
layout(binding = 4) writeonly buffer Y { float y[]; };

void main() {
    uint row = gl_GlobalInvocationID.x;
    float sum = 0;
    for (uint i = row * 16; i < row * 16 + lengths[row]; i++) sum += entries[i] * x[columns[i]];
    y[row] = sum;
}
