//! Folding: an op's own fold, its meaning on constants, and the folds that follow from its traits.

use crate::{Attr, Builder, Dense, Few, Float, FloatKind, Int, Op, OpRef, Scalar, Traits, Type, Value};

/// What one result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FoldResult {
    /// An existing value.
    Value(Value),
    /// A constant.
    Attr(Attr),
}

/// The outcome of a fold that applied: what each result folds to, or nothing if the op was changed in place.
#[derive(Clone, Debug, Default)]
pub struct Folded(pub smallvec::SmallVec<FoldResult, 1>);

impl Folded {
    /// The op was changed in place.
    pub fn in_place() -> Option<Self> {
        Some(Self::default())
    }

    /// The one result folds to a value or a constant.
    #[inline]
    pub fn to(result: impl Into<FoldResult>) -> Option<Self> {
        Some(Self([result.into()].into()))
    }

    /// Each result folds to a value or a constant.
    pub fn to_all(results: impl IntoIterator<Item = impl Into<FoldResult>>) -> Option<Self> {
        Some(Self(results.into_iter().map(Into::into).collect()))
    }
}

impl From<Value> for FoldResult {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<Attr> for FoldResult {
    fn from(attr: Attr) -> Self {
        Self::Attr(attr)
    }
}

/// One element's worth of an op's operands, for its `evaluate` hook.
pub struct Eval<'a> {
    /// The op, for its attributes.
    pub op: OpRef<'a>,
    /// A scalar for each operand.
    pub operands: &'a [Scalar],
    /// Which result is wanted.
    pub result: usize,
    /// The element type of that result.
    pub ty: Type,
    /// The width of that result, which for `index` depends on who asks.
    pub width: u32,
    /// Whether the folder asks, rather than the interpreter. An op may leave some constants to run time.
    pub is_folding: bool,
}

impl Eval<'_> {
    /// Operand `index` as an integer.
    #[inline]
    pub fn int(&self, index: usize) -> Option<&Int> {
        self.operands.get(index)?.as_int()
    }

    /// Operand `index` as a float.
    #[inline]
    pub fn float(&self, index: usize) -> Option<Float> {
        self.operands.get(index)?.as_float()
    }

    /// The format of the float result.
    pub fn float_kind(&self) -> Option<FloatKind> {
        self.ty.as_float()
    }

    /// Applies a function of two integer operands.
    #[inline]
    pub fn ints<T: Into<Scalar>>(&self, apply: impl FnOnce(&Int, &Int) -> T) -> Option<Scalar> {
        Some(apply(self.int(0)?, self.int(1)?).into())
    }

    /// Applies a function of two integer operands that may be undefined.
    #[inline]
    pub fn try_ints(&self, apply: impl FnOnce(&Int, &Int) -> Option<Int>) -> Option<Scalar> {
        apply(self.int(0)?, self.int(1)?).map(Scalar::Int)
    }

    /// Applies a function of two float operands.
    #[inline]
    pub fn floats<T: Into<Scalar>>(&self, apply: impl FnOnce(&Float, &Float) -> T) -> Option<Scalar> {
        Some(apply(&self.float(0)?, &self.float(1)?).into())
    }
}

impl OpRef<'_> {
    /// Applies the op's `evaluate` hook to each element of these constant operands. Poison gives poison.
    pub fn evaluate(self, constants: &[Attr], result: usize) -> Option<Attr> {
        let (evaluate, ty) = (self.def().evaluate?, self.ty(self.result(result)));
        if constants.iter().any(|constant| constant.is_poison()) {
            return Some(Attr::poison());
        }
        let (element, width) = (ty.element(), ty.element().storage_width());
        let apply =
            |operands: &[Scalar]| evaluate(&Eval { op: self, operands, result, ty: element, width, is_folding: true });
        if width > crate::MAX_CONSTANT_WIDTH || ty.is_shaped() && ty.element_count().is_none() {
            return None;
        }
        if let Some(scalars) = constants.iter().map(|constant| constant.as_splat()).collect::<Option<Few<_>>>() {
            return Some(Attr::splat(ty, apply(&scalars)?));
        }
        let is_elementwise = |dense: &&Dense| dense.ty().shape() == ty.shape() && dense.ty().element().is_scalar();
        let operands: Few<_> = constants.iter().map(|c| c.as_dense().filter(is_elementwise)).collect::<Option<_>>()?;
        let element = |index| apply(&operands.iter().map(|dense| dense.get(index)).collect::<Few<_>>());
        Some(Attr::dense(ty, (0..operands.first()?.len()).map(element).collect::<Option<Vec<_>>>()?))
    }
}

impl Builder<'_> {
    /// Folds `op`, which may change it in place, but neither replaces it nor makes new ops.
    #[inline]
    pub fn fold(&mut self, op: Op) -> Option<Folded> {
        let def = self.def(op);
        let own = def.fold.and_then(|fold| fold(self, op));
        match own {
            Some(Folded(ref results)) if results.first() == self.results(op).get(0).map(FoldResult::Value).as_ref() => {
                Folded::in_place()
            }
            Some(_) => own,
            None => def
                .evaluate
                .filter(|_| !def.has(Traits::UNFOLDED))
                .and_then(|_| self.fold_constants(op))
                .or_else(|| self.fold_traits(op)),
        }
    }

    #[inline]
    fn fold_constants(&self, op: Op) -> Option<Folded> {
        let mut constants = self.operands(op).iter().map(|&operand| self.constant(operand));
        let mut all = true;
        let poison = constants.clone().inspect(|constant| all &= constant.is_some()).flatten().any(Attr::is_poison);
        if poison {
            return Folded::to_all(self.results(op).map(|_| Attr::poison()));
        }
        let constants: Few<_> = all.then(|| constants.by_ref().flatten().collect())?;
        let results = (0..self.results(op).len()).map(|result| self.view(op).evaluate(&constants, result));
        Folded::to_all(results.collect::<Option<Few<_>>>()?)
    }

    #[inline]
    fn fold_traits(&mut self, op: Op) -> Option<Folded> {
        let def = self.def(op);
        match *self.operands(op) {
            [lhs, rhs]
                if def.has(Traits::COMMUTATIVE) && self.constant(lhs).is_some() && self.constant(rhs).is_none() =>
            {
                self.set_operand(op, 0, rhs);
                self.set_operand(op, 1, lhs);
                Folded::in_place()
            }
            [lhs, rhs] if def.has(Traits::IDEMPOTENT) && lhs == rhs => Folded::to(lhs),
            [input] if def.has(Traits::IDEMPOTENT) => self.defined_by(input, def).and(Folded::to(input)),
            [input] if def.has(Traits::INVOLUTION) => Folded::to(self.operand(self.defined_by(input, def)?, 0)),
            [_, ..] if def.has(Traits::CAST) && self.types(self.operands(op)) == self.types(self.results(op)) => {
                Folded::to_all(self.operands(op).iter().copied())
            }
            _ => None,
        }
    }

    /// Values for what `op` folded to, with new constant ops at the position. `None` if one cannot be made.
    pub fn materialize_fold(&mut self, op: Op, folded: &Folded) -> Option<Few<Value>> {
        let first_new = self.op_limit();
        let values = folded.0.iter().zip(self.results(op)).map(|(folded, result)| match *folded {
            FoldResult::Value(value) => Some(value),
            FoldResult::Attr(attr) => self.materialize(self.def(op).dialect, attr, self.ty(result)).or_else(|| {
                // A dialect without an op for poison borrows the one that brought the poison.
                let source = self.operands(op).iter().find(|&&it| attr.is_poison() && self.constant(it) == Some(attr));
                self.materialize(self.def(self.defining_op(*source?)?).dialect, attr, self.ty(result))
            }),
        });
        let values = values.collect::<Option<Few<_>>>();
        if values.is_none() {
            self.ops_since(first_new).for_each(|constant| self.erase(constant));
        }
        values
    }

    /// What the result `value` of an op that was just made folds to, in which case the op is erased.
    pub fn folded(&mut self, value: Value) -> Value {
        let Some(op) = self.defining_op(value) else { return value };
        let folded = self.fold(op).filter(|folded| folded.0.len() == 1);
        match folded.and_then(|folded| self.materialize_fold(op, &folded)) {
            Some(values) => {
                self.erase(op);
                values[0]
            }
            None => value,
        }
    }
}
