// WHAT: Transposes, slices, interleaving, a dynamic insertion and a bit cast.
// ARG: 24xi32=-49999999,-48765432,-47530865,-46296298,-45061731,-43827164,-42592597,-41358030,-40123463,-38888896,-37654329,-36419762,-35185195,-33950628,-32716061,-31481494,-30246927,-29012360,-27777793,-26543226,-25308659,-24074092,-22839525,-21604958
// ARG: 24xi32=0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0
// ARG: 8xi8=0,0,0,0,0,0,0,0
// ARG: 1xi32=2
// WANT: 1 24xi32=-45061731,-49999999,-35185195,-40123463,-25308659,2,-43827164,-48765432,-43827164,-38888896,-24074092,-42592597,-42592597,-47530865,-29012360,-37654329,-22839525,-27777793,-41358030,-46296298,-31481494,-36419762,-21604958,-26543226
// WANT: 2 8xi8=120,78,69,-2,-1,36,88,-2
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @main(%a: memref<24xi32>, %out: memref<24xi32>, %bytes: memref<8xi8>, %at: memref<1xi32>)
        kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %c0 = arith.constant 0 : index
      %flat = vector.load %a[%c0] : memref<24xi32>, vector<24xi32>
      %cube = vector.shape_cast %flat : vector<24xi32> to vector<2x3x4xi32>
      %turned = vector.transpose %cube, [2, 0, 1] : vector<2x3x4xi32> to vector<4x2x3xi32>
      %slice = vector.extract_strided_slice %cube {offsets = [0, 1, 1], sizes = [2, 1, 2], strides = [1, 1, 1]}
          : vector<2x3x4xi32> to vector<2x1x2xi32>
      %patched = vector.insert_strided_slice %slice, %turned {offsets = [1, 1, 0], strides = [1, 1, 1]}
          : vector<2x1x2xi32> into vector<4x2x3xi32>
      %again = vector.shape_cast %patched : vector<4x2x3xi32> to vector<24xi32>
      %even, %odd = vector.deinterleave %again : vector<24xi32> -> vector<12xi32>
      %word = memref.load %at[%c0] : memref<1xi32>
      %i = arith.index_cast %word : i32 to index
      %changed = vector.insert %word, %even[%i] : i32 into vector<12xi32>
      %swapped = vector.interleave %odd, %changed : vector<12xi32> -> vector<24xi32>
      vector.store %swapped, %out[%c0] : memref<24xi32>, vector<24xi32>
      %pair = vector.extract %slice[1, 0] : vector<2xi32> from vector<2x1x2xi32>
      %parts = vector.bitcast %pair : vector<2xi32> to vector<8xi8>
      vector.store %parts, %bytes[%c0] : memref<8xi8>, vector<8xi8>
      gpu.return
    }
  }
}
