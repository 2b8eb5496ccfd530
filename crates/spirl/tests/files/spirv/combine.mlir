// Variables that the host binds alike become one, and private ones do not.
// RUN: opt --test-spirv-module-combiner %s
spirv.module @first Logical GLSL450 {
  spirv.SpecConstant @n = 1 : i32
  spirv.GlobalVariable @bound bind(0, 0) : !spirv.ptr<f32, Uniform>
  spirv.GlobalVariable @own : !spirv.ptr<!spirv.array<@n x f32>, Private>
}
spirv.module @second Logical GLSL450 {
  spirv.SpecConstant @n = 1 : i32
  spirv.GlobalVariable @also_bound bind(0, 0) : !spirv.ptr<f32, Uniform>
  spirv.GlobalVariable @own : !spirv.ptr<!spirv.array<@n x f32>, Private>
}
