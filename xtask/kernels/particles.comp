#version 450
// Streaming over structs of vec4, in place.
// GROUPS: 8192
// ARG: 16777216xf32 -1 1
layout(local_size_x = 256) in;
struct Particle { vec4 position; vec4 velocity; };
layout(binding = 0) buffer Particles { Particle particles[]; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i >= particles.length()) return;
    Particle p = particles[i];
    p.velocity.xyz += 0.01 * (vec3(0, -9.8, 0) - 0.1 * p.velocity.xyz * length(p.velocity.xyz));
    p.position.xyz += 0.01 * p.velocity.xyz;
    if (p.position.y < -0.9) p.velocity.y = abs(p.velocity.y);
    particles[i] = p;
}
