#version 460
#extension GL_ARB_sparse_texture2 : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_fragment_shader_barycentric : require
#extension GL_ARB_fragment_shader_interlock : require
// Images of each shape with each kind of operand, interpolation, and the ways to drop a fragment.
layout(early_fragment_tests, pixel_interlock_ordered) in;
layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler plain;
layout(binding = 2) uniform samplerCubeArrayShadow shadows;
layout(binding = 3) uniform isampler2DMSArray samples;
layout(binding = 4, r32ui) uniform coherent uimage3D counts;
layout(binding = 5, rgba8) uniform writeonly image1DArray strips;
layout(binding = 6) uniform samplerBuffer texels;
layout(binding = 7, input_attachment_index = 0) uniform subpassInputMS earlier;
layout(location = 0) centroid in mediump vec4 at;
layout(location = 1) flat in int which;
layout(location = 2) pervertexEXT in float corners[];
layout(location = 0, index = 1) out vec4 colour;
#define TEXTURE sampler2D(textures[nonuniformEXT(which)], plain)
vec4 maybe(mediump vec2 place) {
  if (place.x < 0) discard;
  if (helperInvocationEXT()) demote;
  return textureProjGradOffset(TEXTURE, at.xyz, dFdxFine(place), fwidthCoarse(place), ivec2(-1, 2));
}
void main() {
  const ivec2 AROUND[4] = ivec2[](ivec2(0), ivec2(1, 0), ivec2(0, 1), ivec2(-1));
  colour = texture(TEXTURE, at.xy, 0.5) + textureGatherOffsets(TEXTURE, at.xy, AROUND, 2);
  for (int i = 0; i < textureQueryLevels(TEXTURE); i++) colour += textureLod(TEXTURE, maybe(at.zw).xy, i);
  colour.x += texture(shadows, at, 0.5) + textureQueryLod(shadows, at.xyz).y + textureSize(shadows, 1).z;
  colour += texelFetch(samples, ivec3(at), textureSamples(samples) - 1) + texelFetch(texels, which) + subpassLoad(earlier, gl_SampleID);
  vec4 sparse;
  if (sparseTexelsResidentARB(sparseTextureARB(TEXTURE, at.xy, sparse))) colour *= sparse;
  colour += interpolateAtOffset(at, gl_BaryCoordEXT.xy) + interpolateAtSample(at, 1) * corners[2];
  beginInvocationInterlockARB();
  imageStore(strips, ivec2(imageAtomicMax(counts, ivec3(gl_FragCoord), 3u), imageSize(counts).z), colour);
  endInvocationInterlockARB();
}
