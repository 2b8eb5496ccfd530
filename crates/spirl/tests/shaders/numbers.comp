#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_integer_dot_product : require
#extension GL_EXT_expect_assume : require
#extension GL_EXT_debug_printf : require
#extension GL_KHR_memory_scope_semantics : require
// Integers and floats of each width, carries, bit fields, dot products and atomics.
// RUN: --bind 0:0=8xi32=-7,100000,2139127681,5,3,-2147483648,1,2147483647 --bind 0:1=56xi32 --bind 0:2=12xi32=9
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Inputs { ivec4 a, b; };
layout(binding = 1) buffer Results { u8vec4 bytes; f16vec2 halves; int64_t wide; ivec4 results[]; };
layout(binding = 2) coherent buffer Counters { int64_t big; float real; int signs[4]; uint plain[5]; };
int row = 0;
void put(ivec4 v) { results[row++] = v; }
void put(uvec4 v) { put(ivec4(v)); }
void main() {
  bytes = u8vec4(a) + u8vec4(b);
  halves = f16vec2(a.xw) * 1.5hf;
  wide = int64_t(a.y) * a.y * a.x >> 3;
  uvec4 carry, low; ivec4 high, signedLow;
  put(uaddCarry(a, b, carry)); put(carry); put(usubBorrow(a, b, carry)); put(carry);
  umulExtended(a, b, carry, low); put(carry); imulExtended(a, b, high, signedLow); put(high ^ signedLow);
  put(bitfieldExtract(a, b.x, a.w)); put(bitfieldInsert(uvec4(a), b, a.w, b.x)); put(bitfieldReverse(a) + bitCount(b));
  put(ivec4(dotEXT(a, b), dotEXT(u8vec4(a), u8vec4(b)), dotPacked4x8EXT(a.z, a.x), dotPacked4x8EXT(a.z, uint(a.x))));
  put(ivec4(dotAccSatEXT(i8vec4(a), i8vec4(a), b.w), dotPacked4x8AccSatEXT(uint(a.z), uint(a.z), uint(a.x)),
            dotAccSatEXT(i16vec2(a.xw), i16vec2(a.ww), b.y), pack32(i16vec2(unpack8(a.z).xw))));
  put(ivec4(expectEXT(a.w, 5) % b.x, a.x / b.x, isnan(intBitsToFloat(-1 + b.z - 1)), isinf(double(a.y) * 1e308lf)));
  debugPrintfEXT("%d", a.x);
  atomicAdd(big, wide); atomicAdd(real, 0.5); atomicMin(signs[0], a.x); atomicMax(signs[1], a.y);
  put(ivec4(atomicCompSwap(signs[2], 9, a.w), atomicCompSwap(signs[3], 8, a.w), atomicExchange(plain[0], a.y),
            atomicLoad(plain[0], gl_ScopeDevice, 0, 0)));
  atomicMin(plain[1], a.x); atomicAnd(plain[2], a.w); atomicXor(plain[3], a.w);
  atomicStore(plain[4], uint(b.x), gl_ScopeDevice, 0, 0);
}
