// RUN: run %s --groups 1 --arg 3xi32=5,6,7
// RUN: compile %s | run --groups 1 --arg 3xi32=5,6,7
// RUN: compile %s --emit json
// RUN: run %s --groups 1 --arg 1xi32=5
// Two invocations each add the buffer's length to their element. A buffer of one is too short for the second.
gpu.module @kernels {
  gpu.func @grow(%data: memref<?xi32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [2, 1, 1]>} {
    %zero = arith.constant 0 : index
    %size = memref.dim %data, %zero : memref<?xi32>
    %length = arith.index_cast %size : index to i32
    %i = gpu.thread_id x
    %old = memref.load %data[%i] : memref<?xi32>
    %new = arith.addi %old, %length : i32
    memref.store %new, %data[%i] : memref<?xi32>
    gpu.return
  }
}
