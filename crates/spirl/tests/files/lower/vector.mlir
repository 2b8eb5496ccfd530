// RUN: opt --convert-vector-to-spirv --cse --split-input-file %s
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  func.func @moves(%v: vector<4xf32>, %one: vector<1xf32>, %i: index) -> (vector<2xf32>, vector<4xf32>, f32) {
    %pair = vector.shuffle %v, %one [-1, 4] : vector<4xf32>, vector<1xf32>
    %patched = vector.insert_strided_slice %pair, %v {offsets = [1], strides = [1]} : vector<2xf32> into vector<4xf32>
    %picked = vector.extract %v[%i] : f32 from vector<4xf32>
    return %pair, %patched, %picked : vector<2xf32>, vector<4xf32>, f32
  }
  // Each element has a pointer of its own.
  func.func @memory(%m: memref<8xi32, #spirv.storage_class<StorageBuffer>>, %i: index, %j: index) {
    %v = vector.load %m[%i] {alignment = 8} : memref<8xi32, #spirv.storage_class<StorageBuffer>>, vector<2xi32>
    vector.store %v, %m[%j] : memref<8xi32, #spirv.storage_class<StorageBuffer>>, vector<2xi32>
    return
  }
  // A NaN wins unless the flags rule it out, and bytes are extended before they are compared.
  func.func @extremes(%v: vector<2xf32>, %bytes: vector<2xi8>) -> (f32, f32, i8) {
    %strict = vector.reduction <maximumf>, %v : vector<2xf32> into f32
    %fast = vector.reduction <minimumf>, %v fastmath<nnan,nsz> : vector<2xf32> into f32
    %least = vector.reduction <minui>, %bytes : vector<2xi8> into i8
    return %strict, %fast, %least : f32, f32, i8
  }
  // These halves live in f32, so their bits cannot be cast.
  func.func @emulated_bits(%v: vector<2xf16>) -> vector<2xi16> {
    %0 = vector.bitcast %v : vector<2xf16> to vector<2xi16>
    return %0 : vector<2xi16>
  }
}
// -----
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>} {
  func.func @addresses(%m: memref<8xf32, #spirv.storage_class<CrossWorkgroup>>, %i: index) -> vector<4xf32> {
    %v = vector.load %m[%i] : memref<8xf32, #spirv.storage_class<CrossWorkgroup>>, vector<4xf32>
    return %v : vector<4xf32>
  }
}
