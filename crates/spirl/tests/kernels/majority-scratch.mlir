// Attributions that name no memory space, scratch sized by the workgroup, and an atomic on private memory.
// ARG: 8xi32=1,0,1,1,0,0,0,1
// ARG: 4xi32
// WANT: 1 4xi32=2,10,11,1
gpu.module @kernels {
  gpu.func @main(%votes: memref<4x2xi32>, %out: memref<4xi32>)
      workgroup(%counts: memref<4xi32>) private(%tally: memref<i32>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.global_id x
    %zero = arith.constant 0 : i32
    %ten = arith.constant 10 : i32
    %c0 = arith.constant 0 : index
    %size = gpu.block_dim x
    %firsts = memref.alloc(%size) : memref<?xi32, #gpu.address_space<workgroup>>
    memref.store %zero, %tally[] : memref<i32>
    affine.for %j = 0 to 2 {
      %vote = memref.load %votes[%i, %j] : memref<4x2xi32>
      %before = memref.atomic_rmw addi %vote, %tally[] : (i32, memref<i32>) -> i32
    }
    memref.alloca_scope {
      %count = memref.load %tally[] : memref<i32>
      %first = memref.load %votes[%i, %c0] : memref<4x2xi32>
      memref.store %count, %counts[%i] : memref<4xi32>
      memref.store %first, %firsts[%i] : memref<?xi32, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %next = affine.apply affine_map<(d0) -> ((d0 + 1) mod 4)>(%i)
    %previous = affine.apply affine_map<(d0) -> ((d0 - 1) mod 4)>(%i)
    %ones = memref.load %counts[%next] : memref<4xi32>
    %lead = memref.load %firsts[%previous] : memref<?xi32, #gpu.address_space<workgroup>>
    %tens = arith.muli %lead, %ten : i32
    %both = arith.addi %tens, %ones : i32
    memref.store %both, %out[%i] : memref<4xi32>
    gpu.return
  }
}
