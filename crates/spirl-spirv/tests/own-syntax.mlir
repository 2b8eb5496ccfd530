// What the binaries lack of the instructions that have a syntax of their own. The test spells out the two long lists.
spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, LongConstantCompositeINTEL], []> {
  spirv.SpecConstant @scalar = 1 : i32
  spirv.SpecConstant @no = false
  spirv.SpecConstantComposite @long (MANY_PARTS) : !spirv.array<70000 x i32>
  spirv.EXT.SpecConstantCompositeReplicate @pair (@scalar) : vector<2xi32>
  spirv.GlobalVariable @wide : !spirv.ptr<!spirv.struct<(MANY_MEMBERS)>, Private>
  spirv.GlobalVariable @noted {alignment_id = @scalar, user_semantic = "x"}
      : !spirv.ptr<!spirv.struct<(i32 [OffsetIdEXT=@scalar])>, Private>
  spirv.GlobalVariable @in : !spirv.ptr<!spirv.arm.tensor<2xi32>, UniformConstant>
  spirv.Global SourceContinued("more")
  spirv.func @f() -> !spirv.array<70000 x i32> "None" {
    %table = spirv.Constant dense<7> : tensor<70000xi32> : !spirv.array<70000 x i32>
    %ones = spirv.EXT.ConstantCompositeReplicate [1 : i32] : vector<3xi32>
    %twos = spirv.IAdd %ones, %ones : vector<3xi32> loc("file":1:2)
    spirv.ReturnValue %table : !spirv.array<70000 x i32>
  }
  spirv.ARM.GraphEntryPoint @graph, @in
  spirv.ARM.Graph @graph(%x: !spirv.arm.tensor<2xi32>) -> !spirv.arm.tensor<2xi32> {
    %weights = spirv.ARM.GraphConstant {graph_constant_id = 1 : i32} : !spirv.arm.tensor<2xi32>
    spirv.ARM.GraphOutputs %weights : !spirv.arm.tensor<2xi32>
  }
}
