#version 450
// Every function of GLSL.std.450 that a compute shader can use.
// RUN: --bind 0:0=16xf32=0.3,0.7,1.6,-2.45,0.8,-0.2,3.5,2.5,1,2,3,4,-1.5,0.25,8,0.1 --bind 0:1=4xi32=-7,12,0,1056964608 --bind 0:2=256xf32 --bind 0:3=48xi32
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Floats { vec4 a, b, c, d; };
layout(binding = 1) readonly buffer Ints { ivec4 n; };
layout(binding = 2) writeonly buffer FloatResults { vec4 f[]; };
layout(binding = 3) writeonly buffer IntResults { ivec4 i[]; };
int floats = 0, ints = 0;
void put(vec4 v) { f[floats++] = v; }
void put(vec3 v) { put(vec4(v, 0)); }
void put(ivec4 v) { i[ints++] = v; }
void put(uvec4 v) { put(ivec4(v)); }
void main() {
  vec4 unit = fract(a);
  put(round(a)); put(roundEven(b)); put(trunc(a)); put(abs(a)); put(sign(a)); put(floor(a)); put(ceil(a)); put(unit);
  put(radians(a)); put(degrees(a)); put(sin(a)); put(cos(a)); put(tan(b)); put(asin(unit)); put(acos(unit));
  put(atan(a)); put(sinh(a)); put(cosh(a)); put(tanh(a)); put(asinh(a)); put(acosh(c + 1)); put(atanh(unit));
  put(atan(a, b)); put(pow(c, a)); put(exp(a)); put(log(c)); put(exp2(a)); put(log2(c)); put(sqrt(c));
  put(inversesqrt(c)); put(mod(a, d));
  vec4 whole; put(modf(a, whole)); put(whole);
  ivec4 exponent; put(frexp(a, exponent)); put(exponent); put(ldexp(a, n & 7));
  put(min(a, b)); put(max(a, 0.5)); put(clamp(a, -c, d * d)); put(mix(a, b, unit)); put(mix(a, b, lessThan(a, b)));
  put(step(a, b)); put(smoothstep(-c, c, a)); put(fma(a, b, c));
  put(vec4(length(a), distance(a, b), dot(a, b), determinant(mat4(a, b, c, d))));
  put(cross(a.xyz, b.xyz)); put(normalize(a)); put(faceforward(a, b, c)); put(reflect(a, normalize(b)));
  put(refract(normalize(a), normalize(b), 0.5)); put(refract(normalize(a), normalize(b), 9.0));
  put(inverse(mat4(a, b, c, d))[1]); put(inverse(mat3(a.xyz, b.xyz, c.xyz))[2]); put(vec4(inverse(mat2(a))));
  put(uvec4(packSnorm4x8(a), packUnorm4x8(b), packSnorm2x16(b.xy), packUnorm2x16(a.yz)));
  put(unpackSnorm4x8(n.x)); put(unpackUnorm4x8(n.x)); put(vec4(unpackSnorm2x16(n.x), unpackUnorm2x16(n.w)));
  put(vec4(unpackHalf2x16(n.w), packDouble2x32(uvec2(n.zw)), 0));
  put(uvec4(packHalf2x16(d.xy), unpackDouble2x32(double(d.x)), 0));
  put(abs(n)); put(sign(n)); put(clamp(n, -3, 5)); put(clamp(uvec4(n), 3, 99));
  put(ivec4(min(n.x, n.y), max(n.x, n.y), min(uint(n.x), n.y), max(uint(n.x), n.y)));
  put(findLSB(n)); put(findMSB(n)); put(findMSB(uvec4(n)));
}
