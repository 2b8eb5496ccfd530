#version 460
#extension GL_EXT_buffer_reference2 : enable
#extension GL_EXT_scalar_block_layout : enable
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_KHR_shader_subgroup_arithmetic : enable
#extension GL_KHR_shader_subgroup_ballot : enable
#extension GL_KHR_shader_subgroup_clustered : enable
#extension GL_KHR_shader_subgroup_quad : enable
#extension GL_KHR_memory_scope_semantics : enable
#extension GL_KHR_cooperative_matrix : enable
#extension GL_EXT_debug_printf : enable
#extension GL_EXT_null_initializer : enable
#extension GL_EXT_shader_atomic_float : enable
#extension GL_EXT_nonuniform_qualifier : enable
#pragma use_vulkan_memory_model
layout(local_size_x_id = 3, local_size_y = 2) in;
layout(constant_id = 0) const int N = 4;
layout(constant_id = 1) const uint M = 16;
layout(constant_id = 2) const bool B = true;
const int K = N * 2 + int(M);
const ivec3 V = ivec3(N, K, 3);
const int Z = N + 0;
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Tree;
layout(buffer_reference, scalar) buffer Node { Node next; Tree tree; Node kids[2]; int value; };
layout(buffer_reference, scalar) buffer Tree { Node root; Tree parent; float w[]; };
struct S { mat3 m; float a[2]; bool b; };
const S ks = S(mat3(2.0), float[2](1.0, 2.0), true);
layout(binding = 0) buffer D { Node head; uint64_t addr; float acc; float16_t h[256]; int v[]; };
layout(binding = 6) coherent buffer C { int cc; };
layout(binding = 1) uniform U { mat4 mm; S ss[2]; };
layout(binding = 2, r32ui) uniform uimage2D img[];
layout(binding = 3) uniform samplerBuffer tb;
layout(binding = 4) uniform texture2D tex; layout(binding = 5) uniform sampler smp;
shared int tile[K]; shared vec2 zero[N] = {};
S g = ks;
int walk(Node n) { int s = 0; while (uint64_t(n) != 0) { s += n.value + int(n.tree.parent.w[1]); n = n.kids[1].next.tree.root; } return s; }
vec2 where(int i) { if (i > 2) return vec2(1); return vec2(i); }
vec2 where2(int i) { vec2 r = vec2(0); if (i > 2) r = vec2(1); return r; }
void main() {
  S t = ss[v[0]]; g.m = inverse(t.m) * ks.m;
  tile[gl_LocalInvocationIndex] = walk(head) + walk(Node(addr)) + V.y + Z + (B ? 1 : K);
  barrier(); cc += 1;
  uint c; uint s = uaddCarry(uint(v[1]), M, c); float ip; int e;
  v[2] = subgroupAdd(tile[0]) + subgroupClusteredMax(v[3], 2) + int(s + c) + subgroupBroadcastFirst(v[4]) + subgroupQuadBroadcast(v[5], 1) + bitCount(s) + int(gl_WorkGroupSize.x);
  atomicAdd(acc, modf(g.a[1], ip) + frexp(zero[0].x, e) + texelFetch(tb, 1).x + textureLod(sampler2D(tex, smp), where2(v[6]) + where(v[7]), 0.0).x);
  atomicStore(v[3], atomicLoad(v[4], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire), gl_ScopeWorkgroup, 0, 0);
  imageAtomicMax(img[nonuniformEXT(v[5])], ivec2(0), 3u);
  coopmat<float16_t, gl_ScopeSubgroup, M, 16, gl_MatrixUseA> a; coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b = coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(2.0);
  coopmat<float16_t, gl_ScopeSubgroup, M, 16, gl_MatrixUseAccumulator> r = coopmat<float16_t, gl_ScopeSubgroup, M, 16, gl_MatrixUseAccumulator>(0.0);
  coopMatLoad(a, h, 0, 16, gl_CooperativeMatrixLayoutRowMajor); r = coopMatMulAdd(a, b, r); r = r + r * float16_t(2); r[0] = float16_t(r.length()); coopMatStore(r, h, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
  debugPrintfEXT("%d \"%f\"\n", v[0], acc);
}
