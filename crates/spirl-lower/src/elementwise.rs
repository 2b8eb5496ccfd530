//! The frame around the formula for an elementwise op: operands in the form it asks for, and its result put right.

use spirl_dialects::arith::FastMath;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};
use spirl_spirv as spirv;

use crate::Cv;
use crate::expr::{Emitter, Expr, emit};

/// The converted operands of an op.
pub struct Args<'e, 'o> {
    /// The source op.
    pub op: OpRef<'o>,
    /// Where new ops go.
    pub e: Emitter<'e>,
    operands: Few<Expr<'e>>,
    /// The converted type of its first result.
    pub ty: Type,
}

impl<'e> Args<'e, '_> {
    /// Operand `index` as it is.
    pub fn raw(&self, index: usize) -> Expr<'e> {
        self.operands[index]
    }

    /// The width of operand `index` in the source.
    pub fn width(&self, index: usize) -> u32 {
        self.op.operand_type(index).element().width().unwrap_or(self.raw(index).width())
    }

    /// Whether operand `index` lives in a type of another width.
    pub fn is_emulated(&self, index: usize) -> bool {
        self.raw(index).is_bool() || self.width(index) != self.raw(index).width()
    }

    /// The integer operand `index`, extended as `signed` says.
    pub fn int(&self, index: usize, signed: bool) -> Expr<'e> {
        self.raw(index).extended(self.width(index), signed)
    }

    /// Both integer operands, extended as `signed` says.
    pub fn ints(&self, signed: bool) -> (Expr<'e>, Expr<'e>) {
        (self.int(0, signed), self.int(1, signed))
    }

    /// The integer operand `index`, for an op that only reads its own bits.
    pub fn bits(&self, index: usize) -> Expr<'e> {
        if self.raw(index).is_bool() { self.int(index, false) } else { self.raw(index) }
    }

    /// The float operand `index`, in a type that has arithmetic.
    pub fn float(&self, index: usize) -> Expr<'e> {
        let operand = self.raw(index);
        match operand.ty.element() {
            ty if ty == Type::BF16 => return operand.convert(&spirv::F_CONVERT, Type::F32),
            ty if !ty.is_float() => {
                self.e.refuse(format_args!("SPIR-V has no arithmetic on {}", self.op.operand_type(index).element()))
            }
            _ => {}
        }
        operand
    }

    /// The float operand `index`, in a shader or in `compile` with at least the range and precision of an f32.
    pub fn wide_float(&self, index: usize) -> Expr<'e> {
        let operand = self.float(index);
        if operand.width() < 32 && self.e.with(|cv| !cv.state.is_kernel || cv.state.options.is_complete) {
            operand.convert(&spirv::F_CONVERT, Type::F32)
        } else {
            operand
        }
    }

    /// Whether the op allows all of these fast-math flags.
    pub fn allows(&self, flags: FastMath) -> bool {
        self.e.with(|cv| cv.state.flags.has(flags))
    }

    /// `result` in the converted type of result `index`; if `rounds`, it may need rounding to a narrow float.
    fn fit(&self, index: usize, mut result: Expr<'e>, rounds: bool) -> Converted<Value> {
        let source = self.op.ty(self.op.result(index));
        let element = self.e.with(|cv| cv.convert_type(source))?.element();
        if element == Type::I1 && !result.is_bool() {
            result = result.low_bit();
        } else if element.is_float() {
            // Even an exact result may be a negative zero that the narrow type lacks.
            let lacks_value = |kind: FloatKind| rounds || !crate::narrow::has_negative_zero(kind);
            let is_ours = element != source.element() || self.e.is_careful(FastMath::APPROXIMATE);
            let narrow = source
                .element()
                .as_float()
                .filter(|&kind| is_ours && kind.width() < result.width() && lacks_value(kind));
            result = narrow.map_or(result, |kind| result.rounded_to(kind)).convert(&spirv::F_CONVERT, element);
        }
        Ok(result.value)
    }
}

/// Replaces `op` with the results of a formula; if `rounds`, they may need rounding to a narrow float.
pub fn formulas<const N: usize>(
    cv: &mut Cv,
    op: OpRef,
    rounds: bool,
    write: impl for<'e> FnOnce(&Args<'e, '_>) -> [Expr<'e>; N],
) -> Converted {
    let (operands, ty) = (cv.operands(op)?, cv.result_type(op)?);
    if !ty.element().is_scalar() {
        return refuse(format_args!("SPIR-V has no elementwise ops on {}", op.result_type()));
    }
    (cv.state.is_precise, cv.state.flags) = (is_precise(cv, op), cv.state.allowed(op));
    let results = emit(cv, |e| {
        let args = Args { op, e, operands: operands.iter().map(|&operand| e.of(operand)).collect(), ty };
        write(&args)
            .into_iter()
            .enumerate()
            .map(|(index, result)| args.fit(index, result, rounds))
            .collect::<Converted<Few<_>>>()
    });
    cv.state.refusal.take().map_or(Ok(()), refuse)?;
    cv.replace(op, &results?)
}

/// Replaces `op` with a formula.
pub fn formula(cv: &mut Cv, op: OpRef, write: impl for<'e> FnOnce(&Args<'e, '_>) -> Expr<'e>) -> Converted {
    formulas(cv, op, true, |args| [write(args)])
}

/// Replaces `op` with a formula whose result needs no rounding, such as one that picks an operand.
pub fn exact_formula(cv: &mut Cv, op: OpRef, write: impl for<'e> FnOnce(&Args<'e, '_>) -> Expr<'e>) -> Converted {
    formulas(cv, op, false, |args| [write(args)])
}

/// Whether the float ops for `op` must be kept from being fused or reordered.
#[inline]
pub fn is_precise(cv: &Cv, op: OpRef) -> bool {
    let is_free = || [FastMath::CONTRACT, FastMath::REASSOC].iter().any(|&flag| FastMath::of(op).has(flag));
    cv.state.no_contraction.is_some() && !is_free()
}

/// Replaces `op` with an op of kind `def` if the target has the types of both its operands and its result, which
/// is the common case and needs no formula.
#[inline]
pub fn native(cv: &mut Cv, op: OpRef, def: &'static OpDef) -> Option<Op> {
    let is_native = |cv: &Cv, value: Value| cv.state.is_native(op.ty(value));
    require!(is_native(cv, op.operand(0)) && (op.def().has(Traits::SAME_TYPES) || is_native(cv, op.result(0))));
    cv.rename(op, def).ok()
}
