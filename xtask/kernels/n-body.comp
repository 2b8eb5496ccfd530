#version 450
// All pairs, with vec4 maths on tiles of workgroup memory.
// GROUPS: 32
// ARG: 16384xf32 0 1
// ARG: 16384xf32
// TOLERANCE: 0.01
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Bodies { vec4 bodies[]; };
layout(binding = 1) writeonly buffer Forces { vec4 forces[]; };
shared vec4 tile[128];

void main() {
    vec3 own = bodies[gl_GlobalInvocationID.x].xyz, force = vec3(0);
    for (uint start = 0; start < bodies.length(); start += 128) {
        tile[gl_LocalInvocationID.x] = bodies[start + gl_LocalInvocationID.x];
        barrier();
        for (int i = 0; i < 128; i++) {
            vec3 way = tile[i].xyz - own;
            float near = inversesqrt(dot(way, way) + 0.01);
            force += way * (tile[i].w * near * near * near);
        }
        barrier();
    }
    forces[gl_GlobalInvocationID.x] = vec4(force, 0);
}
