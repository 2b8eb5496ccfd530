#version 460
#extension GL_EXT_demote_to_helper_invocation : enable
#extension GL_EXT_terminate_invocation : enable
#extension GL_ARB_sparse_texture2 : enable
#extension GL_EXT_ray_query : enable
#extension GL_ARB_fragment_shader_interlock : enable
precision highp float; precision highp int;
layout(location=0) in mediump vec4 p; layout(location=1) flat in int k; layout(location=0) out mediump vec4 o;
layout(binding=0) uniform sampler2DArrayShadow sh; layout(binding=1) uniform sampler2D t; layout(binding=2) uniform accelerationStructureEXT as;
void bye(float x) { if (x > 1.0) discard; }
void main() { mediump vec4 c = p; for (int i = 0; i < k; i++) { bye(c.x); if (c.y < 0.0) terminateInvocation; if (c.z < 0.0) demote; c = c.x > 0.5 ? c * p : c + texture(t, c.xy); }
 const ivec2 offs[4] = ivec2[4](ivec2(0), ivec2(1), ivec2(2, 0), ivec2(0, 3)); vec4 s; sparseTextureARB(t, p.xy, s);
 rayQueryEXT q; rayQueryInitializeEXT(q, as, 0, 255, p.xyz, 0.0, p.zyx, 1.0); while (rayQueryProceedEXT(q)) {}
 beginInvocationInterlockARB(); endInvocationInterlockARB();
 o = c + s + textureGatherOffsets(t, p.xy, offs) + textureGradOffset(sh, p, p.xy, p.zw, ivec2(1)) + interpolateAtSample(p, k) + fwidthFine(p) + textureQueryLod(t, p.xy).xyxy; }
