//! How far the functions that are not exact may be off. `docs/kernels.md` states the same bounds.

use spirl::ir::prelude::*;

use crate::numbers::least_normal;

/// A function of `math` and its bounds.
#[derive(Debug)]
pub struct Function {
    /// Its name after `math.`.
    pub name: &'static str,
    /// The largest finite operand that the bounds hold for.
    pub range: f64,
    /// The most units in the last place, for f32 and for f64.
    pub units: [f64; 2],
    /// The least magnitude whose last place counts. Above zero, it makes the bound for smaller results absolute.
    pub least_scale: f64,
}

const fn relative(name: &'static str, units: [f64; 2]) -> Function {
    Function { name, range: f64::MAX, units, least_scale: 0.0 }
}

/// Every function that is not exact.
pub static FUNCTIONS: &[Function] = &[
    relative("rsqrt", [4.0, 4.0]),
    relative("cbrt", [4.0, 4.0]),
    relative("exp", [200.0, 8.0]),
    relative("exp2", [200.0, 8.0]),
    relative("expm1", [200.0, 8.0]),
    Function { least_scale: 1.0, ..relative("log", [8.0, 8.0]) },
    Function { least_scale: 1.0, ..relative("log2", [8.0, 8.0]) },
    Function { least_scale: 1.0, ..relative("log10", [8.0, 8.0]) },
    relative("log1p", [8.0, 8.0]),
    relative("powf", [400.0, 2000.0]),
    relative("fpowi", [400.0, 2000.0]),
    Function { range: 5e4, least_scale: 1.0, ..relative("sin", [8.0, 8.0]) },
    Function { range: 5e4, least_scale: 1.0, ..relative("cos", [8.0, 8.0]) },
    Function { range: 100.0, ..relative("tan", [8.0, 8.0]) },
    relative("asin", [8.0, 8.0]),
    relative("acos", [8.0, 8.0]),
    relative("atan", [8.0, 8.0]),
    relative("atan2", [8.0, 8.0]),
    relative("sinh", [200.0, 8.0]),
    relative("cosh", [200.0, 8.0]),
    relative("tanh", [8.0, 8.0]),
    relative("asinh", [8.0, 8.0]),
    relative("acosh", [8.0, 8.0]),
    relative("atanh", [8.0, 8.0]),
    relative("erf", [8.0, 8.0]),
    relative("erfc", [400.0, 2000.0]),
];

impl Function {
    /// The types of its operands, if it gives `ty`.
    pub(crate) fn operands(&self, ty: Type) -> Vec<Type> {
        match self.name {
            "powf" | "atan2" => vec![ty, ty],
            "fpowi" => vec![ty, ty.with_element(Type::I8)],
            _ => vec![ty],
        }
    }

    /// The text of its op.
    pub(crate) fn op(&self, operands: &[String], ty: Type) -> String {
        let mut types = self.operands(ty);
        types.dedup();
        format!("math.{} {} : {}", self.name, operands.join(", "), List(&types))
    }

    /// The most units in the last place of this format. Narrow floats are computed as f32 and rounded.
    pub fn bound(&self, kind: FloatKind) -> f64 {
        match kind {
            FloatKind::F32 => self.units[0],
            FloatKind::F64 => self.units[1],
            _ => 1.0,
        }
    }

    /// The units in the last place by which `got` misses `wanted`. Subnormal numbers count as zero.
    pub fn error(&self, got: Float, wanted: Float) -> f64 {
        let (kind, got, wanted) = (wanted.kind(), got.to_f64(), wanted.to_f64());
        let (least, beyond) = (least_normal(kind), 2f64.powi(kind.max_exponent()) * (2.0 - f64::EPSILON));
        if got == wanted || got.is_nan() && wanted.is_nan() || got.abs().max(wanted.abs()) <= least {
            return 0.0;
        }
        // An infinity is the neighbour of the largest number.
        let [got, wanted] = [got, wanted].map(|value| value.clamp(-beyond, beyond));
        let exponent = wanted.abs().max(self.least_scale).max(least).log2().floor();
        let error = (got - wanted).abs() / (exponent + 1.0 - f64::from(kind.precision())).exp2();
        if error.is_nan() { f64::INFINITY } else { error }
    }
}
