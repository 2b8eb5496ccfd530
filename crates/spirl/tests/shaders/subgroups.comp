#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// Four invocations are one subgroup on any device that has quads.
// RUN: --bind 0:0=4xi32=5,-3,8,2 --bind 0:1=208xi32
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Inputs { int inputs[4]; };
layout(binding = 1) buffer Results { ivec4 results[]; };
int row = 0;
void put(int value) { results[row++][gl_SubgroupInvocationID] = value; }
void put(uint value) { put(int(value)); }
void put(bool value) { put(int(value)); }
void put(float value) { put(floatBitsToInt(value)); }
void main() {
  uint lane = gl_SubgroupInvocationID;
  int x = inputs[lane];
  put(subgroupElect()); put(subgroupAll(x > 0)); put(subgroupAny(x < 0)); put(subgroupAllEqual(x * 0.0));
  put(subgroupAdd(x)); put(subgroupInclusiveMul(x)); put(subgroupExclusiveAdd(float(x))); put(subgroupExclusiveMin(x));
  put(subgroupExclusiveMax(uint(x))); put(subgroupExclusiveMin(float(x))); put(subgroupExclusiveMax(float(x)));
  put(subgroupExclusiveMul(float(x))); put(subgroupExclusiveAnd(x)); put(subgroupOr(x)); put(subgroupInclusiveXor(x > 3));
  put(subgroupClusteredAdd(x, 2)); put(subgroupClusteredMax(ivec2(x, -x), 2).y);
  uvec4 votes = subgroupBallot(x > 3);
  put(votes.x); put(subgroupInverseBallot(votes)); put(subgroupBallotBitExtract(votes, 3 - lane));
  put(subgroupBallotBitCount(votes)); put(subgroupBallotInclusiveBitCount(votes)); put(subgroupBallotExclusiveBitCount(votes));
  put(subgroupBallotFindLSB(votes)); put(subgroupBallotFindMSB(votes));
  put(subgroupBroadcast(x, 2)); put(subgroupBroadcastFirst(x)); put(subgroupBroadcast(x > 0, 1));
  put(subgroupShuffle(x, 3 - lane)); put(subgroupShuffleXor(x, 1)); put(subgroupShuffle(x > 0, lane / 2));
  int up = subgroupShuffleUp(x, 1), down = subgroupShuffleDown(x, 1);
  put(lane > 0 ? up : 0); put(lane < 3 ? down : 0);
  put(subgroupQuadBroadcast(x, 1)); put(subgroupQuadSwapHorizontal(x)); put(subgroupQuadSwapVertical(x));
  put(subgroupQuadSwapDiagonal(x));
  put(gl_SubgroupEqMask.x); put(gl_SubgroupGeMask.x & 15); put(gl_SubgroupGtMask.x & 15); put(gl_SubgroupLeMask.x);
  put(gl_SubgroupLtMask.x); put(gl_NumSubgroups); put(gl_SubgroupID);
  subgroupBarrier(); subgroupMemoryBarrier();
  if (x > 3) put(subgroupAdd(x)); else put(subgroupBroadcastFirst(x));
  int total = 0;
  for (int i = 0; i < 3; i++) {
    if (i == lane) continue;
    total += subgroupAdd(x);
  }
  put(total);
}
