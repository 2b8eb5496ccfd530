#version 450
#extension GL_EXT_scalar_block_layout : require
// Matrices, structs and arrays in uniform buffers, storage buffers and push constants.
// RUN: --bind 1:0=64xf32=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63 --bind 0:1=28xf32=-1 --bind 2:5=14xf32=-1 --bind 0:0=40xf32 --push i32=1 --push f64=0.5 --push 4xf32=1,2,3,4
layout(local_size_x = 1) in;
struct Light { vec3 place; float power[2]; };
layout(set = 1, binding = 0, std140) uniform Scene { mat3 turn; layout(row_major) mat2x3 thin[2]; Light lights[2]; vec3 last; };
layout(binding = 1, std430) buffer Copies { Light light; layout(row_major) mat3x2 rows; mat2 columns[]; };
layout(set = 2, binding = 5, scalar) buffer Packed { vec3 first; mat3 whole; float rest[]; };
layout(binding = 0) buffer Results { vec4 results[]; };
layout(push_constant) uniform Pushed { int which; double scale; mat2 spin; };
void main() {
  results[0] = vec4(turn * last, scale);
  results[1] = vec4(last * turn, lights[which].power[which]);
  results[2] = vec4(thin[which][which], thin[0][which][2]);
  results[3] = vec4(transpose(thin[1]) * thin[0] * spin);
  results[4] = vec4(outerProduct(last.xy, spin[which]) * 2.0 + spin);
  results[5] = vec4(matrixCompMult(spin, spin) / 4.0);
  results[6] = vec4(columns.length(), rest.length(), results.length(), lights[0] == lights[which]);
  light = lights[which];
  rows = transpose(thin[which]);
  rows[2][which] = 7.5;
  columns[which] = spin;
  first = turn[which].zyx;
  whole = turn;
  rest[which] = determinant(spin);
}
