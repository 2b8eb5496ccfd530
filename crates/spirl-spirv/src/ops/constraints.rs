//! The constraints on operands, results and attributes, with MLIR's words for them.

use spirl_ir::prelude::*;

use crate::types::*;
use crate::{Linkage, Vce};

/// Joins the phrases of a summary.
macro_rules! phrase {
    (int) => { "8/16/32/64-bit integer" };
    (float) => { "16/32/64-bit float" };
    (any_float) => { "16/32/64-bit float or BFloat16" };
    (unsigned) => { "8/16/32/64-bit signless/unsigned integer" };
    (scalar) => { phrase!(int, any_float, "bool") };
    (vector) => { concat!("vector of ", phrase!("bool", int, any_float), " values of length 2/3/4/8/16") };
    (aggregates) => {
        "any SPIR-V array type or any SPIR-V runtime array type or any SPIR-V struct type or \
        any SPIR-V cooperative matrix type or any SPIR-V matrix type"
    };
    ((vectors $each:tt)) => { concat!("fixed-length vector of ", phrase!($each), " values of length 2/3/4/8/16") };
    ((like $each:tt)) => { phrase!($each, (vectors $each)) };
    ((shared $each:tt)) => { concat!("Cooperative Matrix of ", phrase!($each), " values") };
    ((four $each:tt)) => { concat!("vector of ", phrase!($each), " values of length 4") };
    ($text:literal) => { $text };
    ($first:tt, $($rest:tt),+) => { concat!(phrase!($first), " or ", phrase!($($rest),+)) };
}

/// The name and the test of the kind of type that MLIR's parser demands.
macro_rules! kind {
    (integer) => {
        ("builtin.integer", Type::is_integer)
    };
    (vector) => {
        ("builtin.vector", Type::is_vector)
    };
}

macro_rules! constraints {
    ($($name:ident $(: $kind:ident)? [$($summary:tt),+] = $test:expr $(, only $only:expr)?;)*) => {$(
        pub const $name: &TypeConstraint = &TypeConstraint::new(phrase!($($summary),+), $test)
            $(.only(|| $only))?
            $(.of_kind(kind!($kind).0, kind!($kind).1))?;
    )*};
}

#[inline]
fn like(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    test(ty) || is_vector_of(ty, test)
}

#[inline]
fn like_or_shared(ty: Type, test: impl Fn(Type) -> bool + Copy) -> bool {
    like(ty, test) || ty.is::<CooperativeMatrixType>() && test(ty.element()) || other_float(ty).is_some_and(test)
}

/// The float type in a vector or a cooperative matrix that has no syntax of its own.
fn other_float(ty: Type) -> Option<Type> {
    use crate::opcode::{TypeCooperativeMatrixKHR, TypeCooperativeMatrixNV, TypeVector, TypeVectorIdEXT};
    let other = ty.downcast::<crate::OtherType>()?;
    require!([TypeCooperativeMatrixKHR, TypeCooperativeMatrixNV, TypeVector, TypeVectorIdEXT].contains(&other.opcode));
    other.operands.first()?.as_type().filter(|element| element.is_float())
}

fn sized(ty: Type, size: i64, test: impl Fn(Type) -> bool) -> bool {
    is_vector_of(ty, test) && ty.dims() == [size]
}

fn is_bool(ty: Type) -> bool {
    ty == Type::I1
}

fn is_number(ty: Type) -> bool {
    is_integer(ty) || is_float(ty)
}

/// Whether `ty` is an integer that SPIR-V reads as unsigned.
pub fn is_not_signed(ty: Type) -> bool {
    is_integer(ty) && (ty.is_signless() || ty.is_unsigned())
}

fn is_word(ty: Type) -> bool {
    is_not_signed(ty) && ty.width() == Some(32)
}

constraints! {
    BOOL: integer ["bool"] = is_bool, only Type::I1;
    INTEGER: integer [int] = is_integer;
    SELECTOR [int] = |ty| is_value(ty) && matches!(literal_type(ty).as_integer(), Some((2.., _)));
    ANY_INDEX [int] = is_integer;
    FLOAT [float] = is_float;
    FLOAT_OR_BF16 [any_float] = is_any_float;
    INT32: integer ["Int32"] = |ty| ty == Type::I32, only Type::I32;
    FLOAT32 ["Float32"] = |ty| ty == Type::F32, only Type::F32;
    NOT_SIGNED [unsigned] = is_not_signed;
    WORD ["32-bit signless/unsigned integer"] = is_word;
    NUMBER [int, any_float] = |ty| is_integer(ty) || is_any_float(ty);
    TEXEL_PART [int, float] = is_number;
    SCALAR [scalar] = is_scalar;
    VECTOR: vector [vector] = |ty| is_vector_of(ty, is_scalar);
    SCALAR_OR_VECTOR [scalar, vector] = is_scalar_or_vector;
    SCALAR_VECTOR_OR_POINTER [scalar, vector, "any SPIR-V pointer type"] =
        |ty| is_scalar_or_vector(ty) || ty.is::<PointerType>();
    BOOLS [(like "bool")] = |ty| like(ty, is_bool);
    INTEGERS [(like int)] = |ty| like(ty, is_integer);
    FLOATS [(like float)] = |ty| like(ty, is_float);
    SHORT_FLOATS [(like "16/32-bit float")] = |ty| like(ty, |ty| ty == Type::F16 || ty == Type::F32);
    INT16S [(like "Int16")] = |ty| like(ty, |ty| ty == Type::I16);
    INT32S [(like "Int32")] = |ty| like(ty, |ty| ty == Type::I32);
    FLOAT32S [(like "Float32")] = |ty| like(ty, |ty| ty == Type::F32);
    NUMBERS [(like float), (like int)] = |ty| like(ty, is_number);
    NUMBERS_OR_BOOLS [(like float), (like int), (like "bool")] = |ty| like(ty, |ty| is_number(ty) || is_bool(ty));
    SHARED_INTEGERS [(like int), (shared int)] = |ty| like_or_shared(ty, is_integer);
    SHARED_FLOATS [(like float), (shared float)] = |ty| like_or_shared(ty, is_float);
    SHARED_ANY_FLOATS [(like any_float), (shared any_float)] = |ty| like_or_shared(ty, is_any_float);
    FLOAT_VECTOR: vector [(vectors float)] = |ty| is_vector_of(ty, is_float);
    ANY_FLOAT_VECTOR: vector [(vectors any_float)] = |ty| is_vector_of(ty, is_any_float);
    SHORT_FLOAT_VECTOR: vector ["vector of 16/32/64-bit float values of length 2/3/4"] =
        |ty| is_vector_of(ty, is_float) && ty.dims()[0] <= 4;
    TWO_FLOAT32: vector ["vector of Float32 values of length 2"] = |ty| sized(ty, 2, |ty| ty == Type::F32);
    FOUR_FLOAT32: vector [(four "Float32")] = |ty| sized(ty, 4, |ty| ty == Type::F32);
    FOUR_INT32: vector [(four "32-bit integer")] = |ty| sized(ty, 4, |ty| is_integer(ty) && ty.width() == Some(32));
    FOUR_WORDS: vector [(four "32-bit signless/unsigned integer")] = |ty| sized(ty, 4, is_word);
    FOUR_NOT_SIGNED: vector [(four unsigned)] = |ty| sized(ty, 4, is_not_signed);
    SAMPLED_TEXEL [(four int), (four float)] = |ty| sized(ty, 4, is_number);
    FETCHED_TEXEL [(four float), (four int)] = |ty| sized(ty, 4, is_number);
    POINTER ["any SPIR-V pointer type"] = Type::is::<PointerType>;
    ANY_POINTER ["any SPIR-V pointer type"] = |ty| storage_of(ty).is_some();
    STRUCT ["any SPIR-V struct type"] = Type::is::<StructType>;
    IMAGE_TYPE ["any SPIR-V image type"] = Type::is::<ImageType>;
    SAMPLED_IMAGE ["any SPIR-V sampled image type"] = Type::is::<SampledImageType>;
    MATRIX ["any SPIR-V matrix type"] = Type::is::<MatrixType>;
    FLOAT_MATRIX ["Matrix of 16/32/64-bit float values"] =
        |ty| ty.downcast::<MatrixType>().is_some_and(|matrix| is_float(matrix.column.element()));
    ANY_FLOAT_MATRIX ["any SPIR-V matrix type", (shared float)] =
        |ty| ty.is::<MatrixType>() || ty.is::<CooperativeMatrixType>() && is_float(ty.element());
    COOPERATIVE_MATRIX ["any SPIR-V cooperative matrix type"] = Type::is::<CooperativeMatrixType>;
    TENSOR ["any SPIR-V tensorArm type"] = Type::is::<TensorArmType>;
    COMPOSITE [vector, aggregates, "any SPIR-V tensorArm type"] = is_composite;
    SPIRV [
        "void or bool", int, any_float, vector, "any SPIR-V pointer type", aggregates,
        "any SPIR-V sampled image type or any SPIR-V image type or any SPIR-V tensorArm type"
    ] = |ty| is_value(ty) || ty == Type::NONE;
}

spirl_ir::attr_constraints! {
    pub ALIGNMENT_ATTR
        "32-bit signless integer attribute whose value is positive and whose value is a power of two > 0" =
        |attr| is_int_attr(attr, Type::I32) && attr.as_i64().is_some_and(|value| value > 0 && value.count_ones() == 1),
        AttrSyntax::OfType(|| Type::I32);
    pub SYMBOLS_ATTR "symbol ref array attribute" = |attr| is_array_of(attr, |item| item.as_symbol_path().is_some());
    pub LINKAGE_ATTR "" = |attr| Linkage::of(attr).is_some();
    pub VCE_ATTR "version-capability-extension attribute" = |attr| Vce::of(attr).is_some();
}

/// The op is in a function, and in no symbol table inside that.
pub const IN_FUNCTION: TypeRule = holds(
    |op| {
        let mut scopes = op.isolated_ancestors().map(OpRef::def);
        let scope = scopes.find(|def| def.has(Traits::FUNCTION.and(Traits::SYMBOL_TABLE)));
        scope.is_some_and(|def| def.has(Traits::FUNCTION))
    },
    "op must appear in a function-like op's block",
);

/// The op is directly in a symbol table.
pub const IN_MODULE: TypeRule = holds(
    |op| op.parent().is_some_and(|parent| parent.def().has(Traits::SYMBOL_TABLE)),
    "op must appear in a module-like op's block",
);

/// Whether the op's operands and results all have one element type.
pub fn has_one_element_type(op: OpRef) -> bool {
    op.operands().iter().all(|&operand| op.ty(operand).element() == op.result_type().element())
}
