//! Conversions between element types.

use std::cmp::Ordering::{Equal, Greater, Less};

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, op};

pub(super) const PRODUCERS: &[Producer] = &[convert, convert, convert, convert, bitcast, regroup];

impl Writer {
    /// The integer `x` in another width.
    pub(super) fn resized(&mut self, x: Name, from: Type, to: Type) -> Name {
        let name = match from.element().storage_width().cmp(&to.element().storage_width()) {
            Equal => return x,
            Less => self.word("extsi extui"),
            Greater => "trunci",
        };
        op!(self, "arith.{name} {x} : {from} to {to}")
    }

    /// `x` with other elements.
    pub(super) fn converted(&mut self, x: Name, from: Type, to: Type) -> Name {
        let width = to.element().storage_width();
        match (from.element().as_float(), to.element().is_float()) {
            _ if from == to => x,
            (None, false) => self.resized(x, from, to),
            // LLVM rounds twice, first to f32.
            (None, true) if to.element() == Type::BF16 && !self.may_use(from.element().storage_width() <= 24) => {
                let single = self.converted(x, from, to.with_element(Type::F32));
                self.converted(single, to.with_element(Type::F32), to)
            }
            (None, true) => {
                let name = self.word("sitofp uitofp");
                let converted = op!(self, "arith.{name} {x} : {from} to {to}");
                // Lavapipe turns a conversion to an integer and back into a truncation, which keeps a negative zero.
                if self.case.is_portable { self.without_negative_zero(converted, to) } else { converted }
            }
            (Some(kind), false) => {
                let (signed, mut x) = (self.rng.bool(), x);
                // Lavapipe turns a conversion and its inverse into a truncation, which leaves an f64 past 2^24 as it is.
                if self.case.is_portable && kind == FloatKind::F64 && width > 24 {
                    let (magnitude, edge) = (op!(self, "math.absf {x} : {from}"), self.splat(from, 16_777_216.0));
                    let is_large = op!(self, "arith.cmpf ogt, {magnitude}, {edge} : {from}");
                    let whole = op!(self, "math.floor {x} : {from}");
                    x = self.select(&is_large, &whole, &x, from);
                }
                let limit = 2f64.powi((width as i32 - i32::from(signed)).min(kind.max_exponent()));
                let [low, high, zero] =
                    [if signed { -limit } else { 0.0 }, limit, 0.0].map(|number| self.splat(from, number));
                let [above, below] = [("oge", low), ("olt", high)]
                    .map(|(how, edge)| op!(self, "arith.cmpf {how}, {x}, {edge} : {from}"));
                let fits = op!(self, "arith.andi {above}, {below} : {}", bool_like(from));
                let x = self.select(&fits, &x, &zero, from);
                op!(self, "arith.{} {x} : {from} to {to}", if signed { "fptosi" } else { "fptoui" })
            }
            (Some(kind), true) if kind.width() == width => {
                let (single, x) = (from.with_element(Type::F32), x);
                let wide = self.converted(x, from, single);
                self.converted(wide, single, to)
            }
            (Some(kind), true) => {
                let has_mode = kind.width() > width && width >= 16 && self.one_in(3) && self.may_use(false);
                let mode = if has_mode {
                    self.word("to_nearest_even downward upward toward_zero to_nearest_away")
                } else {
                    ""
                };
                let result = op!(
                    self,
                    "arith.{} {x} {mode} : {from} to {to}",
                    if kind.width() < width { "extf" } else { "truncf" }
                );
                self.flushed(result, to)
            }
        }
    }
}

fn convert(w: &mut Writer, ty: Type) -> Option<Name> {
    let from = ty.with_element(w.element(|element| element != ty.element())?);
    let x = w.value(from);
    Some(w.converted(x, from, ty))
}

/// The bits of a value of type `from` as one of type `to`, by the op `name`.
fn reinterpret(w: &mut Writer, name: &str, from: Type, to: Type) -> Name {
    let x = w.value(from);
    let x = if from.element().is_float() { w.without_nan(x, from) } else { x };
    let result = op!(w, "{name} {x} : {from} to {to}");
    let result = if to.element().is_float() { w.without_nan(result, to) } else { result };
    w.flushed(result, to)
}

fn bitcast(w: &mut Writer, ty: Type) -> Option<Name> {
    let (element, width) = (ty.element(), ty.element().storage_width());
    let other = w
        .element(|other| other != element && other.storage_width() == width)
        .or(element.is_float().then(|| Type::int(width)))?;
    Some(reinterpret(w, "arith.bitcast", ty.with_element(other), ty))
}

fn regroup(w: &mut Writer, ty: Type) -> Option<Name> {
    let (last, outer) = ty.dims().split_last()?;
    let bits = last * i64::from(ty.element().storage_width());
    let fits =
        |other: Type| bits % i64::from(other.storage_width()) == 0 && bits / i64::from(other.storage_width()) <= 16;
    let other = w.element(|other| other != ty.element() && fits(other))?;
    // LLVM folds such a cast of a constant wrongly unless one width divides the other.
    require!(w.may_use([other, ty.element()].iter().all(|it| it.storage_width().is_power_of_two())));
    Some(reinterpret(
        w,
        "vector.bitcast",
        Type::vector(&[outer, &[bits / i64::from(other.storage_width())]].concat(), other),
        ty,
    ))
}
