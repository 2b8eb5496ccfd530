#version 460
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Cooperative matrices of fixed and specialized sizes, and cooperative vectors.
// ENV: vulkan1.3
layout(local_size_x = 32) in;
layout(constant_id = 0) const uint ROWS = 16;
layout(binding = 0) buffer Data { float16_t halves[512]; float floats[]; };
void main() {
  coopmat<float16_t, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseA> a;
  coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> b = coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB>(2);
  coopmat<float, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator> c = coopmat<float, gl_ScopeSubgroup, ROWS, 16, gl_MatrixUseAccumulator>(0);
  coopMatLoad(a, halves, 0, 16, gl_CooperativeMatrixLayoutRowMajor);
  c = coopMatMulAdd(a * a, -b, c) * 2.0;
  for (int i = 0; i < c.length(); i++) c[i] += 1.0;
  coopMatStore(c, floats, 0, 16, gl_CooperativeMatrixLayoutColumnMajor);
  coopvecNV<float, 5> v;
  coopVecLoadNV(v, floats, 0);
  coopVecStoreNV(max(v * v, v - v), floats, 64);
}
