#version 450
// Through a padded tile of workgroup memory.
// GROUPS: 128,128
// ARG: 4194304xf32 0 1
// ARG: 4194304xf32
layout(local_size_x = 16, local_size_y = 16) in;
layout(binding = 0) readonly buffer Source { float source[]; };
layout(binding = 1) writeonly buffer Target { float target[]; };
shared float tile[16][17];

void main() {
    uint size = gl_NumWorkGroups.x * 16;
    uvec2 own = gl_LocalInvocationID.xy, from = gl_GlobalInvocationID.xy, to = gl_WorkGroupID.yx * 16 + own;
    tile[own.y][own.x] = source[from.y * size + from.x];
    barrier();
    target[to.y * size + to.x] = tile[own.x][own.y];
}
