//! The enumerations of `vector`.

use spirl_ir::prelude::*;

use crate::arith;

enumeration! {
    /// How a reduction or a contraction combines two elements.
    pub enum Kind("vector.kind", "::mlir::vector::CombiningKind", "Kind of combining function for contractions and reductions", Angled) {
        Add "add" = 0, Mul "mul" = 1, MinUI "minui" = 2, MinSI "minsi" = 3, MinNumF "minnumf" = 4, MaxUI "maxui" = 5,
        MaxSI "maxsi" = 6, MaxNumF "maxnumf" = 7, And "and" = 8, Or "or" = 9, Xor "xor" = 10,
        MaximumF "maximumf" = 12, MinimumF "minimumf" = 11,
    }

    /// Whether a contraction keeps a dimension or sums over it.
    pub enum IteratorType("vector.iterator_type", "::mlir::vector::IteratorType", "Iterator type", Angled) {
        Parallel "parallel" = 0, Reduction "reduction" = 1,
    }

    /// What `vector.print` writes after its value.
    pub enum Punctuation("vector.punctuation", "::mlir::vector::PrintPunctuation", "Punctuation for separating vectors or vector elements", Angled) {
        None "no_punctuation" = 0, NewLine "newline" = 1, Comma "comma" = 2, Open "open" = 3, Close "close" = 4,
    }
}

/// The `kind` of a reduction, whose misspelling gets a second error as in MLIR.
pub(super) const KIND: &AttrConstraint = &AttrConstraint::new(Kind::DEF.summary, |attr| Kind::of(attr).is_some())
    .syntax(AttrSyntax::Custom(parse_kind, |p, attr| p.attr_of(Kind::ATTR, attr)));

fn parse_kind(p: &mut Parser) -> Result<Attr> {
    let context =
        "failed to parse Vector_CombiningKindAttr parameter 'value' which is to be a `::mlir::vector::CombiningKind`";
    let value =
        p.enclosed("<>", |p| p.enum_value(Kind::DEF).map_err(|error| error.and(p.op_error(p.pos(), context))))?;
    Ok(Kind::DEF.attr(value))
}

impl Kind {
    /// The `kind` of `op`, which is addition unless it says otherwise.
    pub fn of_op(op: OpRef) -> Self {
        op.attr("kind").and_then(Self::of).unwrap_or(Self::Add)
    }

    /// The kind that combines as `kind` does; none for an assignment.
    pub fn of_atomic(kind: arith::AtomicKind) -> Option<Self> {
        use arith::AtomicKind::*;
        Some(match kind {
            Assign => return None,
            AddF | AddI => Self::Add,
            MulF | MulI => Self::Mul,
            AndI => Self::And,
            OrI => Self::Or,
            XorI => Self::Xor,
            MinS => Self::MinSI,
            MinU => Self::MinUI,
            MaxS => Self::MaxSI,
            MaxU => Self::MaxUI,
            MinNumF => Self::MinNumF,
            MaxNumF => Self::MaxNumF,
            MinimumF => Self::MinimumF,
            MaximumF => Self::MaximumF,
        })
    }

    /// The scalar of type `ty` that a reduction of this kind starts from.
    pub fn neutral(self, ty: Type) -> Scalar {
        let width = ty.storage_width();
        match (self, ty.as_float()) {
            (Self::Mul, _) => Scalar::of(ty, 1),
            (Self::And | Self::MinUI, _) => Scalar::of(ty, -1),
            (Self::MinSI, _) => Int::signed_max(width).into(),
            (Self::MaxSI, _) => Int::signed_min(width).into(),
            (Self::MinNumF | Self::MaxNumF, Some(kind)) => Float::nan(kind).with_sign(self == Self::MaxNumF).into(),
            (Self::MinimumF, Some(kind)) => Float::from_f64(kind, f64::INFINITY).into(),
            (Self::MaximumF, Some(kind)) => Float::from_f64(kind, f64::NEG_INFINITY).into(),
            _ => Scalar::of(ty, 0),
        }
    }

    /// The `arith` op that combines two elements of this type, if this kind applies to them.
    pub fn op(self, element: Type) -> Option<&'static OpDef> {
        let (for_integers, for_floats) = match self {
            Self::Add => (Some(&arith::ADDI), Some(&arith::ADDF)),
            Self::Mul => (Some(&arith::MULI), Some(&arith::MULF)),
            Self::MinUI => (Some(&arith::MINUI), None),
            Self::MinSI => (Some(&arith::MINSI), None),
            Self::MaxUI => (Some(&arith::MAXUI), None),
            Self::MaxSI => (Some(&arith::MAXSI), None),
            Self::And => (Some(&arith::ANDI), None),
            Self::Or => (Some(&arith::ORI), None),
            Self::Xor => (Some(&arith::XORI), None),
            Self::MinNumF => (None, Some(&arith::MINNUMF)),
            Self::MaxNumF => (None, Some(&arith::MAXNUMF)),
            Self::MinimumF => (None, Some(&arith::MINIMUMF)),
            Self::MaximumF => (None, Some(&arith::MAXIMUMF)),
        };
        if element.is_float() { for_floats } else { for_integers.filter(|_| element.is_scalar()) }
    }

    /// A new op that combines two scalars or vectors, with these fast-math flags if they are floats.
    pub fn combine(self, b: &mut Builder, lhs: Value, rhs: Value, fastmath: Option<Attr>) -> Option<Value> {
        let ty = b.ty(lhs);
        require!(!ty.element().is_integer() || ty.element().is_signless());
        let flags = fastmath.filter(|_| ty.element().is_float()).map(|flags| ("fastmath", flags));
        Some(b.value_with(self.op(ty.element())?, &[lhs, rhs], ty, flags.as_slice()))
    }
}
