//! Lists of indices that are each a constant or a value, such as `[0, %i, 4]`.
//!
//! An op stores one as an operand group and an array, in which [`DYNAMIC`] stands for the group's next value.

use spirl_ir::prelude::*;

use crate::arith;

/// An index that is known, or is computed at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixed {
    /// A constant.
    Static(i64),
    /// A value of type `index`.
    Dynamic(Value),
}

impl Mixed {
    /// The constant, or [`DYNAMIC`].
    pub fn size(self) -> i64 {
        self.as_static().unwrap_or(DYNAMIC)
    }

    /// The constant, if it is written as one.
    pub fn as_static(self) -> Option<i64> {
        if let Self::Static(constant) = self { Some(constant) } else { None }
    }

    /// The value, if it is written as one.
    pub fn as_dynamic(self) -> Option<Value> {
        if let Self::Dynamic(value) = self { Some(value) } else { None }
    }

    /// The constant that it is, or that its value is the result of.
    pub fn known(self, ir: &Body) -> Option<i64> {
        match self {
            Self::Static(constant) => Some(constant),
            Self::Dynamic(value) => ir.constant_i64(value).filter(|&constant| constant != DYNAMIC),
        }
    }

    /// It as a constant, if it is known to be one that `accept` takes.
    pub fn folded_if(self, ir: &Body, accept: impl Fn(i64) -> bool) -> Self {
        self.known(ir).filter(|&constant| accept(constant)).map_or(self, Self::Static)
    }

    /// It as a constant, if it is known to be one.
    pub fn folded(self, ir: &Body) -> Self {
        self.folded_if(ir, |_| true)
    }

    /// Its value, which is a new `arith.constant` if it has none.
    pub fn value(self, b: &mut Builder) -> Value {
        match self {
            Self::Static(constant) => arith::index(b, constant),
            Self::Dynamic(value) => value,
        }
    }

    /// The sum, by a new op only if it is needed.
    pub fn plus(self, b: &mut Builder, other: Self) -> Self {
        match (self.folded(b), other.folded(b)) {
            (Self::Static(lhs), Self::Static(rhs)) => Self::Static(lhs.wrapping_add(rhs)),
            (Self::Static(0), only) | (only, Self::Static(0)) => only,
            _ => self.combined(b, &arith::ADDI, other),
        }
    }

    /// The product, by a new op only if it is needed.
    pub fn times(self, b: &mut Builder, other: Self) -> Self {
        match (self.folded(b), other.folded(b)) {
            (Self::Static(lhs), Self::Static(rhs)) => Self::Static(lhs.wrapping_mul(rhs)),
            (Self::Static(0), _) | (_, Self::Static(0)) => Self::Static(0),
            (Self::Static(1), only) | (only, Self::Static(1)) => only,
            _ => self.combined(b, &arith::MULI, other),
        }
    }

    fn combined(self, b: &mut Builder, def: &'static OpDef, other: Self) -> Self {
        let operands = [self.value(b), other.value(b)];
        Self::Dynamic(b.apply(def, &operands))
    }
}

impl From<Mixed> for FoldResult {
    fn from(index: Mixed) -> Self {
        match index {
            Mixed::Static(constant) => Attr::index(constant).into(),
            Mixed::Dynamic(value) => value.into(),
        }
    }
}

/// The list that `constants` and `values` store.
pub fn merge(constants: &[i64], values: &[Value]) -> Few<Mixed> {
    let mut values = values.iter();
    let item = |&constant: &i64| match constant {
        DYNAMIC => values.next().map_or(Mixed::Static(DYNAMIC), |&value| Mixed::Dynamic(value)),
        _ => Mixed::Static(constant),
    };
    constants.iter().map(item).collect()
}

/// The constants of a list, with [`DYNAMIC`] for each value.
pub fn sizes(list: &[Mixed]) -> Few<i64> {
    list.iter().map(|index| index.size()).collect()
}

/// The operands and the attribute that store a list.
pub fn split(list: &[Mixed]) -> (Few<Value>, Attr) {
    (list.iter().filter_map(|index| index.as_dynamic()).collect(), i64_array(&sizes(list)))
}

/// `array<i64: …>`.
pub fn i64_array(values: &[i64]) -> Attr {
    Attr::dense_array(Type::I64, values.iter().copied())
}

/// How many of `sizes` are [`DYNAMIC`].
pub fn dynamic_count(sizes: &[i64]) -> usize {
    sizes.iter().filter(|&&size| size == DYNAMIC).count()
}

/// The sum of two sizes, which is [`DYNAMIC`] if either is.
pub fn size_sum(a: i64, b: i64) -> i64 {
    a.checked_add(b).filter(|_| a != DYNAMIC && b != DYNAMIC).unwrap_or(DYNAMIC)
}

/// The product of two sizes, which is [`DYNAMIC`] if either is and neither is zero.
pub fn size_product(a: i64, b: i64) -> i64 {
    a.checked_mul(b).unwrap_or(DYNAMIC)
}

/// Checks that an op has an operand for each dynamic size of the type that it makes.
pub(crate) fn verify_dynamic_sizes(op: OpRef, ty: Type, found: usize) -> Result {
    let wanted = dynamic_count(ty.dims());
    ensure!(found == wanted, op, "incorrect number of dynamic sizes, has {found}, expected {wanted}");
    Ok(())
}

/// `custom<Mixed>($values, $constants)`: a list in square brackets.
pub(crate) static SQUARE: Directive = Directive {
    name: "Mixed",
    parse: |p, state, fields| parse(p, state, fields, "[]"),
    print: |p, op, fields| print(p, op, fields, "[]"),
};

/// `custom<Mixed>($values, $constants)`: a list in parentheses.
pub(crate) static ROUND: Directive = Directive {
    name: "Mixed",
    parse: |p, state, fields| parse(p, state, fields, "()"),
    print: |p, op, fields| print(p, op, fields, "()"),
};

fn parse(p: &mut Parser, state: &mut OpState, fields: &[Field], brackets: &str) -> Result {
    let (mut values, mut constants, start) = (Few::new(), Few::new(), p.pos());
    p.delimited_in(brackets, " in dynamic index list", |p| {
        constants.push(if p.at("%") {
            values.push(p.operand()?);
            DYNAMIC
        } else {
            p.integer().map_err(|error| error.and(p.op_error(start, "expected SSA value or integer")))?
        });
        Ok(())
    })?;
    if dynamic_count(&constants) != values.len() {
        return Err(p.op_error(start, "integer value too large"));
    }
    state.set_uses(fields[0], &values);
    state.set_field_attr(fields[1], i64_array(&constants));
    Ok(())
}

fn print(p: &mut Printer, op: OpRef, fields: &[Field], brackets: &str) {
    let constants = op.field_attr(fields[1]).and_then(Attr::as_dense_array).unwrap_or_default();
    p.put(&brackets[..1]);
    p.each(merge(constants, op.field_operands(fields[0])), |p, index| match index {
        Mixed::Static(constant) => p.put(constant),
        Mixed::Dynamic(value) => p.put(value),
    });
    p.put(&brackets[1..]);
}
