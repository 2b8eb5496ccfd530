//! Conversions between types.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::folds;
use crate::{AddressingModel, CooperativeMatrixType, DIALECT, PointerType, SpirvType, StorageClass};

static CAST: OpSpec = OpSpec::NEW.format("$operand attr-dict `:` type($operand) `to` type($result)");

macro_rules! cast {
    ($from:expr => $to:expr) => {
        CAST.operands(&[one("operand", $from)]).results(&[one("result", $to)])
    };
}

const NUMERIC: Traits = Traits::PURE.and(Traits::SAME_SHAPES).and(Traits::UNFOLDED);

static TO_INTEGER: OpSpec = cast!(SHARED_ANY_FLOATS => SHARED_INTEGERS).with(NUMERIC).verify(verify_kinds);
static TO_FLOAT: OpSpec = cast!(SHARED_INTEGERS => SHARED_ANY_FLOATS).with(NUMERIC).verify(verify_kinds);
static RESIZE: OpSpec = cast!(SHARED_INTEGERS => SHARED_INTEGERS).with(NUMERIC).verify(verify_widths);
static POINTER_CAST: OpSpec = cast!(POINTER => POINTER).with(Traits::PURE).verify(verify_generic);

fn to_float(e: &Eval, signed: bool) -> Option<Scalar> {
    Some(Float::from_int(e.float_kind()?, e.int(0)?, signed).into())
}

ops! { DIALECT;
    /// A float as a signed integer, rounded towards zero.
    CONVERT_F_TO_S "spirv.ConvertFToS" = TO_INTEGER.evaluate(|e| e.float(0)?.to_int(e.width, true).map(Scalar::Int));
    /// A float as an unsigned integer, rounded towards zero.
    CONVERT_F_TO_U "spirv.ConvertFToU" = TO_INTEGER.evaluate(|e| e.float(0)?.to_int(e.width, false).map(Scalar::Int));
    /// A signed integer as a float.
    CONVERT_S_TO_F "spirv.ConvertSToF" = TO_FLOAT.evaluate(|e| to_float(e, true));
    /// An unsigned integer as a float.
    CONVERT_U_TO_F "spirv.ConvertUToF" = TO_FLOAT.evaluate(|e| to_float(e, false));
    /// A float in another format.
    F_CONVERT "spirv.FConvert" = cast!(SHARED_ANY_FLOATS => SHARED_ANY_FLOATS)
        .with(NUMERIC)
        .verify(verify_widths)
        .evaluate(|e| Some(e.float(0)?.convert(e.float_kind()?).0.into()));
    /// An integer truncated or sign-extended.
    S_CONVERT "spirv.SConvert" = RESIZE.evaluate(|e| Some(e.int(0)?.resize(e.width, true).into()));
    /// An integer truncated or zero-extended.
    U_CONVERT "spirv.UConvert" = RESIZE.evaluate(|e| Some(e.int(0)?.resize(e.width, false).into()));
    /// The same bits as another type.
    BITCAST "spirv.Bitcast" = cast!(SCALAR_VECTOR_OR_POINTER => SCALAR_VECTOR_OR_POINTER)
        .with(Traits::PURE)
        .verify(verify_bitcast)
        .fold(folds::bitcast);
    /// The address in a physical pointer.
    CONVERT_PTR_TO_U "spirv.ConvertPtrToU" =
        cast!(POINTER => INTEGER).verify(|op| verify_address(op, op.operand_type(0), op.result_type(), "operand"));
    /// The physical pointer to an address.
    CONVERT_U_TO_PTR "spirv.ConvertUToPtr" =
        cast!(INTEGER => POINTER).verify(|op| verify_address(op, op.result_type(), op.operand_type(0), "result"));
    /// A pointer as a generic one.
    PTR_CAST_TO_GENERIC "spirv.PtrCastToGeneric" = POINTER_CAST;
    /// A generic pointer as one to a storage class.
    GENERIC_CAST_TO_PTR "spirv.GenericCastToPtr" = POINTER_CAST;
    /// A generic pointer as one to a storage class, or null if it points elsewhere.
    GENERIC_CAST_TO_PTR_EXPLICIT "spirv.GenericCastToPtrExplicit" = POINTER_CAST;
    /// The bits of the nearest bf16.
    INTEL_CONVERT_F_TO_BF16 "spirv.INTEL.ConvertFToBF16" = cast!(FLOAT32S => INT16S)
        .with(Traits::SAME_SHAPES.and(Traits::UNFOLDED))
        .evaluate(|e| Some(Int::from_u128(16, e.float(0)?.convert(FloatKind::BF16).0.bits()).into()));
    /// The bf16 with these bits, as an f32.
    INTEL_CONVERT_BF16_TO_F "spirv.INTEL.ConvertBF16ToF" = cast!(INT16S => FLOAT32S)
        .with(Traits::SAME_SHAPES.and(Traits::UNFOLDED))
        .evaluate(|e| Some(Float::from_bits(FloatKind::F32, e.int(0)?.low_u128() << 16).into()));
    /// An f32 rounded to the precision of tf32.
    INTEL_ROUND_F_TO_TF32 "spirv.INTEL.RoundFToTF32" = cast!(FLOAT32S => FLOAT32S).with(Traits::SAME_SHAPES);
}

/// The bits in a scalar, a vector or a pointer.
pub fn bit_width(ty: Type) -> u32 {
    ty.element().storage_width() * if ty.is_vector() { ty.dims()[0] as u32 } else { 1 }
}

fn verify_kinds(op: OpRef) -> Result {
    let [from, to] =
        [op.operand_type(0), op.result_type()].map(|ty| (ty.is_vector(), ty.is::<CooperativeMatrixType>()));
    ensure!(from == to, op, "incompatible operand and result types");
    Ok(())
}

fn verify_widths(op: OpRef) -> Result {
    verify_kinds(op)?;
    let (from, to) = (op.operand_type(0).element(), op.result_type().element());
    let differ = from.width() != to.width() || from.is_float() && from != to;
    ensure!(
        differ,
        op,
        "expected the different bit widths for operand type and result type, but provided '{from}' and '{to}'"
    );
    Ok(())
}

fn verify_bitcast(op: OpRef) -> Result {
    let (from, to) = (op.operand_type(0), op.result_type());
    let complaint = match (from.is::<PointerType>(), to.is::<PointerType>(), bit_width(from), bit_width(to)) {
        _ if from == to => "result type must be different from operand type",
        (true, false, ..) => "unhandled bit cast conversion from pointer type to non-pointer type",
        (false, true, ..) => "unhandled bit cast conversion from non-pointer type to pointer type",
        (.., from, to) => {
            ensure!(from == to, op, "mismatch in result type bitwidth {to} and operand type bitwidth {from}");
            return Ok(());
        }
    };
    Err(op.bare_error(complaint))
}

fn verify_address(op: OpRef, pointer: Type, integer: Type, pointer_role: &str) -> Result {
    if !is_not_signed(integer) {
        return Err(op.bare_error("result must be a scalar type of unsigned integer"));
    }
    let is_buffer = pointer.as_pointer().is_some_and(|it| it.storage == StorageClass::PhysicalStorageBuffer);
    match op.enclosing(&crate::MODULE).and_then(|module| AddressingModel::of(module.attr("addressing_model"))) {
        Some(AddressingModel::PhysicalStorageBuffer64) if is_buffer => Ok(()),
        Some(AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64) => {
            Err(op.bare_error(format_args!("{pointer_role} must be a physical pointer")))
        }
        _ => Ok(()),
    }
}

fn verify_generic(op: OpRef) -> Result {
    let Some((from, to)) = op.operand_type(0).as_pointer().zip(op.result_type().as_pointer()) else { return Ok(()) };
    let is_to_generic = op.is(&PTR_CAST_TO_GENERIC);
    let complaint = [("pointer", from, !is_to_generic), ("result", to, is_to_generic)].into_iter().find_map(
        |(role, it, generic)| match it.storage {
            StorageClass::Generic if generic => None,
            _ if generic => Some(format!("{role} type must be of storage class Generic")),
            StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::Function => None,
            _ => Some(format!("{role} must point to the Workgroup, CrossWorkgroup, or Function Storage Class")),
        },
    );
    complaint.map_or(Ok(()), |complaint| Err(op.bare_error(complaint)))?;
    let (from, to) = (from.pointee, to.pointee);
    let message = "pointer operand's pointee type must have the same as the op result type";
    ensure!(from == to, op, "{message}, but found '{from}' vs '{to}'");
    Ok(())
}
