//! Where MLIR's spellings differ from the grammar's.

/// The extensions that no instruction or enumerant names.
pub const OTHER_EXTENSIONS: &str = "SPV_AMD_gcn_shader SPV_AMD_gpu_shader_half_float SPV_AMD_gpu_shader_int16
    SPV_AMD_shader_trinary_minmax SPV_EXT_fragment_invocation_density SPV_GOOGLE_decorate_string
    SPV_INTEL_arbitrary_precision_fixed_point SPV_INTEL_long_constant_composite SPV_KHR_non_semantic_info
    SPV_KHR_relaxed_extended_instruction SPV_KHR_terminate_invocation";

/// For each enumeration, pairs of the grammar's name and MLIR's.
const RENAMED: &[(&str, &str)] = &[
    (
        "Capability",
        "ComputeDerivativeGroupQuadsKHR ComputeDerivativeGroupQuadsNV
        ComputeDerivativeGroupLinearKHR ComputeDerivativeGroupLinearNV
        GroupNonUniformPartitionedEXT GroupNonUniformPartitionedNV  LongCompositesINTEL LongConstantCompositeINTEL
        OptNoneEXT OptNoneINTEL  UniformAndStorageBuffer16BitAccess StorageUniform16
        StorageTensorArrayDynamicIndexingARM StorageTensorArrayDynamicIndexingEXT
        StorageTensorArrayNonUniformIndexingARM StorageTensorArrayNonUniformIndexingEXT
        BFloat16ConversionINTEL Bfloat16ConversionINTEL  BlockingPipesALTERA BlockingPipesALTERA
        SplitBarrierEXT SplitBarrierINTEL",
    ),
    ("CooperativeMatrixLayout", "RowMajorKHR RowMajor  ColumnMajorKHR ColumnMajor"),
    (
        "CooperativeMatrixOperands",
        "NoneKHR None  MatrixASignedComponentsKHR ASigned  MatrixBSignedComponentsKHR BSigned
        MatrixCSignedComponentsKHR CSigned  MatrixResultSignedComponentsKHR ResultSigned
        SaturatingAccumulationKHR AccSat",
    ),
    ("CooperativeMatrixReduce", "2x2 Reduce2x2"),
    ("CooperativeMatrixUse", "MatrixAKHR MatrixA  MatrixBKHR MatrixB  MatrixAccumulatorKHR MatrixAcc"),
    ("Dim", "1D Dim1D  2D Dim2D  3D Dim3D"),
    (
        "ExecutionMode",
        "DerivativeGroupQuadsKHR DerivativeGroupQuadsNV  DerivativeGroupLinearKHR DerivativeGroupLinearNV",
    ),
    ("FPFastMathMode", "AllowContract AllowContractFastINTEL  AllowReassoc AllowReassocINTEL"),
    ("FunctionControl", "OptNoneEXT OptNoneINTEL"),
    (
        "GroupOperation",
        "PartitionedReduceEXT PartitionedReduceNV  PartitionedInclusiveScanEXT PartitionedInclusiveScanNV
        PartitionedExclusiveScanEXT PartitionedExclusiveScanNV",
    ),
    (
        "LoadCacheControl",
        "UncachedINTEL Uncached  CachedINTEL Cached  StreamingINTEL Streaming
        InvalidateAfterReadINTEL InvalidateAfterR  ConstCachedINTEL ConstCached",
    ),
    ("MemorySemantics", "Relaxed None"),
    (
        "StoreCacheControl",
        "UncachedINTEL Uncached  WriteThroughINTEL WriteThrough  WriteBackINTEL WriteBack  StreamingINTEL Streaming",
    ),
];

/// The name of an instruction, without `Op`.
pub fn instruction(name: &'static str) -> &'static str {
    match name {
        "OpControlBarrierArriveEXT" => "ControlBarrierArriveINTEL",
        "OpControlBarrierWaitEXT" => "ControlBarrierWaitINTEL",
        _ => &name[2..],
    }
}

/// The spellings of an enumerant, the printed one first.
pub fn enumerant(kind: &str, symbol: &'static str, aliases: &[&'static str]) -> Vec<&'static str> {
    let pairs = RENAMED.iter().filter(|entry| entry.0 == kind).flat_map(|entry| entry.1.split_whitespace());
    let renamed = pairs.collect::<Vec<_>>().chunks(2).find(|pair| pair[0] == symbol).map(|pair| pair[1]);
    let before_altera = aliases.iter().copied().find(|alias| symbol.ends_with("ALTERA") && alias.ends_with("INTEL"));
    let printed = renamed.or(before_altera).unwrap_or(symbol);
    let others = std::iter::once(symbol).chain(aliases.iter().copied()).filter(|name| *name != printed);
    std::iter::once(printed).chain(others).collect()
}

/// The mnemonic of an enumeration's attribute, and what diagnostics call it.
pub fn enumeration(kind: &str) -> (String, String) {
    let (mnemonic, summary) = match kind {
        "CooperativeMatrixLayout" => ("coop_matrix_layout_khr", "valid SPIR-V Cooperative Matrix Layout (KHR)"),
        "CooperativeMatrixOperands" => {
            ("cooperative_matrix_operands_khr", "valid SPIR-V Cooperative Matrix Operands (KHR)")
        }
        "CooperativeMatrixUse" => ("coop_matrix_use_khr", "valid SPIR-V Cooperative Matrix Use (KHR)"),
        "FPEncoding" => ("f_p_encoding", "valid SPIR-V FPEncoding"),
        "FPFastMathMode" => ("fastmath_mode", "Indicates a floating-point fast math flag"),
        _ => {
            let words = kind.replace("FP", "Fp").chars().fold(String::new(), |text, letter| {
                let gap = if letter.is_uppercase() && !text.is_empty() { "_" } else { "" };
                format!("{text}{gap}{}", letter.to_lowercase())
            });
            return (words, format!("valid SPIR-V {kind}"));
        }
    };
    (mnemonic.into(), summary.into())
}
