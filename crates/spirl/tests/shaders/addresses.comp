#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : enable
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
// Buffer addresses that lead in circles and to narrow numbers, the Vulkan memory model, and null initializers.
layout(local_size_x = 2) in;
layout(buffer_reference) buffer Leaf;
layout(buffer_reference) buffer Node;
layout(buffer_reference, buffer_reference_align = 16) buffer Node { Node next; Leaf leaves[2]; float weight; };
layout(buffer_reference) queuefamilycoherent buffer Leaf { Node parent; uint counts[]; };
layout(buffer_reference) buffer Bytes { uint8_t bytes[4]; float16_t half16; };
layout(push_constant) uniform Roots { Node root; Bytes narrow; uvec2 raw; };
shared float total = {};
shared uvec2 pair = {};
float sum(restrict Node from) { return from.weight + (from + 1).next.weight; }
void main() {
  for (Node at = root; uvec2(at) != uvec2(0); at = at.leaves[pair.x].parent) total += sum(at);
  atomicAdd(Leaf(raw).counts[uint(narrow.bytes[1])], 1, gl_ScopeQueueFamily, gl_StorageSemanticsBuffer, gl_SemanticsAcquireRelease);
  root.leaves[0].counts[0] = uint(float(narrow.half16));
}
