// y = a * x + y, for buffers of any length.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @saxpy(%a: memref<f32>, %x: memref<?xf32>, %y: memref<?xf32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
      %zero = arith.constant 0 : index
      %length = memref.dim %y, %zero : memref<?xf32>
      %i = gpu.global_id x
      %inside = arith.cmpi ult, %i, %length : index
      scf.if %inside {
        %scale = memref.load %a[] : memref<f32>
        %xi = memref.load %x[%i] : memref<?xf32>
        %yi = memref.load %y[%i] : memref<?xf32>
        %product = arith.mulf %scale, %xi : f32
        %sum = arith.addf %product, %yi : f32
        memref.store %sum, %y[%i] : memref<?xf32>
      }
      gpu.return
    }
  }
}
