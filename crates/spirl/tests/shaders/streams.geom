#version 460
// Transform feedback, streams, components and invariance.
layout(lines_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
layout(location = 0, component = 2) in vec2 weights[];
layout(location = 0, stream = 1, xfb_buffer = 1, xfb_stride = 32) out Kept { layout(xfb_offset = 8) dvec2 sum; } kept;
invariant gl_Position;
void main() {
  for (int i = 0; i < gl_in.length(); i++) {
    precise vec4 place = gl_in[i].gl_Position * weights[i].x + gl_InvocationID;
    gl_Position = place;
    kept.sum = dvec2(weights[i]);
    EmitStreamVertex(1);
  }
  EndStreamPrimitive(1);
}
