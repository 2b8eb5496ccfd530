// RUN: opt %s
// RUN: opt %s --mlir-print-op-generic | opt
module attributes {gpu.container_module} {
  gpu.module @device <#gpu.select_object<1>> attributes {note} {
    gpu.func @kernel(%x: f32, %m: memref<?xf32> {gpu.note}) workgroup(%w: memref<8xf32, 3> {gpu.aligned}) private(%p: memref<1xi32, 5>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>} {
      %0 = gpu.thread_id x upper_bound 8
      %1 = gpu.cluster_dim_blocks z
      %2 = gpu.lane_id upper_bound 32
      %3 = gpu.subgroup_size : index
      %n = arith.constant 4 : i32
      %4, %ok = gpu.shuffle xor %x, %n, %n : f32
      %5, %in = gpu.rotate %x, 3, 8 : f32
      %6 = gpu.subgroup_broadcast %x, specific_lane %n : f32
      %7 = gpu.subgroup_broadcast %x, first_active_lane : f32
      %8 = gpu.subgroup_reduce add %x uniform cluster(size = 4, stride = 2) : (f32) -> f32
      %9 = gpu.all_reduce maxnumf %x {} : (f32) -> f32
      %10 = gpu.all_reduce %x uniform {
      ^bb0(%a: f32, %b: f32):
        %sum = arith.addf %a, %b : f32
        gpu.yield %sum : f32
      } : (f32) -> f32
      %shared = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%d and %f\n", %n, %x : i32, f32
      gpu.barrier
      gpu.return
    }
    gpu.func @matrices(%m: memref<16x16xf16>, %i: index, %x: f16) -> f16 {
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
      %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
      %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      %e = gpu.subgroup_mma_elementwise negatef %d : (!gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
      %f = gpu.subgroup_mma_insert_thread_local %x, %e[%i] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      gpu.subgroup_mma_store_matrix %f, %m[%i, %i] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
      %y = gpu.subgroup_mma_extract_thread_local %f[%i] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
      gpu.return %y : f16
    }
  }
  func.func @host(%n: index, %k: i32, %x: f32, %u: memref<*xf32>, %v: vector<1xf32>) {
    gpu.set_default_device %k
    gpu.host_register %u : memref<*xf32>
    %t = gpu.wait async
    %m, %t1 = gpu.alloc async [%t] (%n) : memref<?xf32>
    %h = gpu.alloc host_shared () : memref<4xf32>
    %t2 = gpu.memcpy async [%t1] %m, %h : memref<?xf32>, memref<4xf32>
    gpu.memset %m, %x : memref<?xf32>, f32
    gpu.launch_func @device::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%x : f32, %m : memref<?xf32>)
    %t3 = gpu.launch_func async [%t2] <%x : f32> @device::@kernel clusters in (%k, %k, %k) blocks in (%k, %k, %k) threads in (%k, %k, %k) : i32
        dynamic_shared_memory_size %k args(%x : f32, %m : memref<?xf32>)
    %t4 = gpu.launch async [%t3] clusters(%cx, %cy, %cz) in (%c0 = %n, %c1 = %n, %c2 = %n) blocks(%bx, %by, %bz) in (%g0 = %n, %g1 = %n, %g2 = %n)
        threads(%tx, %ty, %tz) in (%b0 = %n, %b1 = %n, %b2 = %n) dynamic_shared_memory_size %k module(@m) function(@f) workgroup(%w: memref<4xf32, 3>) {
      %r = gpu.warp_execute_on_lane_0(%tx)[32] args(%v : vector<1xf32>) -> (vector<1xf32>) {
      ^bb0(%whole: vector<32xf32>):
        gpu.yield %whole : vector<32xf32>
      }
      gpu.terminator
    }
    gpu.wait [%t3, %t4]
    gpu.dealloc %m : memref<?xf32>
    gpu.host_unregister %u : memref<*xf32>
    return {mapping = [#gpu.thread<linear_dim_1>, #gpu.mask<3>, #gpu.memory_space<private>,
                       #gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0 * 2)>],
            table = #gpu.kernel_table<[#gpu.kernel_metadata<"b", () -> ()>, #gpu.kernel_metadata<"a", (i32) -> (), arg_attrs = [{}], metadata = {n = 1}>]>}
  }
}
