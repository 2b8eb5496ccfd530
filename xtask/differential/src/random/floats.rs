//! Ops on floats whose results are exact.

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, op};
use crate::numbers::{least_normal, may_flush};

pub(super) const PRODUCERS: &[Producer] =
    &[rounded, rounded, rounded, unary, extreme, extreme, copy_sign, fused, clamp, super::integers::select];

impl Writer {
    /// `x`, or zero where it is so small that a device may have flushed it.
    pub(super) fn flushed(&mut self, x: Name, ty: Type) -> Name {
        let Some(kind) = ty.element().as_float().filter(|&kind| self.case.is_portable && may_flush(kind)) else {
            return x;
        };
        let (magnitude, least, zero) =
            (op!(self, "math.absf {x} : {ty}"), self.splat(ty, least_normal(kind)), self.splat(ty, 0.0));
        let is_tiny = op!(self, "arith.cmpf ole, {magnitude}, {least} : {ty}");
        self.select(&is_tiny, &zero, &x, ty)
    }

    /// `x` without NaNs, whose bits are the device's choice.
    pub(super) fn without_nan(&mut self, x: Name, ty: Type) -> Name {
        let (is_nan, other) = (op!(self, "arith.cmpf uno, {x}, {x} : {ty}"), self.splat(ty, -1.5));
        self.select(&is_nan, &other, &x, ty)
    }

    /// `x` with its zeros positive.
    pub(super) fn without_negative_zero(&mut self, x: Name, ty: Type) -> Name {
        let zero = self.splat(ty, 0.0);
        op!(self, "arith.addf {x}, {zero} : {ty}")
    }

    /// Whether the minimum or maximum `name` may give either zero. Lavapipe loses the sign of a constant one.
    pub(super) fn leaves_zero_open(&self, name: &str) -> bool {
        name.ends_with("numf") || name.ends_with("mumf") && self.case.is_portable
    }

    /// Floats that are whole numbers of so few `bits` that sums and products of some are exact in any order.
    pub(super) fn tame(&mut self, ty: Type, bits: u32) -> Name {
        let (from, narrow) = (ty.with_element(self.small_integer()), ty.with_element(Type::int(bits)));
        let whole = self.value(from);
        let whole = self.resized(whole, from, narrow);
        op!(self, "arith.sitofp {whole} : {narrow} to {ty}")
    }
}

fn rounded(w: &mut Writer, ty: Type) -> Option<Name> {
    let (name, x, y) = (w.word("addf addf subf mulf mulf divf remf"), w.value(ty), w.value(ty));
    let mut result = op!(w, "arith.{name} {x}, {y} : {ty}");
    if name == "divf" && w.case.is_portable {
        // Lavapipe gives a positive zero if the dividend is a constant zero, and anything if the divisor is.
        let zero = w.splat(ty, 0.0);
        for operand in [&x, &y] {
            let is_zero = op!(w, "arith.cmpf oeq, {operand}, {zero} : {ty}");
            result = w.select(&is_zero, &x, &result, ty);
        }
    }
    Some(w.flushed(result, ty))
}

fn unary(w: &mut Writer, ty: Type) -> Option<Name> {
    let name =
        w.word("arith.negf arith.negf math.absf math.floor math.ceil math.round math.roundeven math.trunc math.sqrt");
    // Lavapipe rounds the ties of f64 towards zero, and does not round past 2^24.
    require!(!(w.case.is_portable && name == "math.roundeven" && ty.element() == Type::F64));
    let x = w.value(ty);
    Some(op!(w, "{name} {x} : {ty}"))
}

fn extreme(w: &mut Writer, ty: Type) -> Option<Name> {
    let (name, x, y) = (w.word("maximumf minimumf maxnumf minnumf"), w.value(ty), w.value(ty));
    let result = op!(w, "arith.{name} {x}, {y} : {ty}");
    Some(if w.leaves_zero_open(name) { w.without_negative_zero(result, ty) } else { result })
}

fn copy_sign(w: &mut Writer, ty: Type) -> Option<Name> {
    let (x, y) = (w.value(ty), w.value(ty));
    let y = w.without_nan(y, ty);
    Some(op!(w, "math.copysign {x}, {y} : {ty}"))
}

fn fused(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.element().storage_width() >= 16);
    let is_free = !w.case.is_portable && ty.element().storage_width() >= 32;
    let [x, y, z] = [(); 3].map(|()| if is_free { w.value(ty) } else { w.tame(ty, 4) });
    let name = if ty.is_vector() && w.rng.bool() { "vector" } else { "math" };
    Some(op!(w, "{name}.fma {x}, {y}, {z} : {ty}"))
}

fn clamp(w: &mut Writer, ty: Type) -> Option<Name> {
    // MLIR's expansion swaps the bounds.
    require!(w.may_use(false));
    let (x, low, high) = (w.value(ty), w.splat(ty, -0.5), w.splat(ty, 3.0));
    let x = w.without_nan(x, ty);
    Some(op!(w, "math.clampf {x} to [{low}, {high}] : {ty}"))
}

/// A comparison or a classification of floats.
pub(super) fn compare(w: &mut Writer, ty: Type) -> Option<Name> {
    let from = ty.with_element(w.element(Type::is_float).filter(|_| ty.element() == Type::I1)?);
    let (x, class) = (w.value(from), w.word("isnan isinf isfinite isnormal"));
    if w.one_in(4) && w.may_use(ty.dims().len() < 2 && ["isnan", "isfinite"].contains(&class)) {
        return Some(op!(w, "math.{class} {x} : {from}"));
    }
    let (predicate, y) = (w.word("oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true false"), w.value(from));
    Some(op!(w, "arith.cmpf {predicate}, {x}, {y} : {from}"))
}
