// Structured buffers, byte addresses, constant buffers and group memory, as HLSL has them.
// RUN: --bind 0:0=20xf32=2,0,0,0,0,3,0,0,0,0,4,0,1,2,3,1,0.5,0,0,0 --bind 0:1=16xf32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 --bind 0:2=4xi32=3 --spec 0=2
struct Particle { float3 place; float mass; float4 speed; };
[[vk::binding(0)]] cbuffer Frame { float4x4 view; float step; };
[[vk::binding(1)]] RWStructuredBuffer<Particle> particles;
[[vk::binding(2)]] RWByteAddressBuffer counts;
[[vk::constant_id(0)]] const int ROUNDS = 1;
groupshared float masses[2];
static float drag = 0.5;
[numthreads(2, 1, 1)]
void main(uint3 id : SV_DispatchThreadID, uint index : SV_GroupIndex) {
  Particle p = particles[id.x];
  masses[index] = p.mass;
  GroupMemoryBarrierWithGroupSync();
  [unroll] for (int i = 0; i < ROUNDS; i++) p.place += mul(view, p.speed).xyz * step;
  [branch] if (any(p.speed > 10)) p.speed = lerp(p.speed, saturate(p.speed), drag);
  float s, c;
  sincos(p.mass, s, c);
  p.mass = fmod(masses[1 - index], 5) + rcp(4) * s + frac(c) + log10(p.mass);
  particles[id.x] = p;
  uint old, count, stride;
  particles.GetDimensions(count, stride);
  counts.InterlockedAdd(0, count * stride, old);
  counts.Store(4 + 4 * index, f32tof16(step) + countbits(counts.Load(12)));
}
