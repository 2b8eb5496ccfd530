//! The flags and predicates of `arith` ops.

use std::cmp::Ordering;

use spirl_ir::def::EnumStyle;
use spirl_ir::prelude::*;

/// The assumptions and liberties that a float op allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FastMath(pub u32);

impl FastMath {
    /// Operations may be reordered.
    pub const REASSOC: Self = Self(1);
    /// No operand or result is a NaN.
    pub const NO_NAN: Self = Self(2);
    /// No operand or result is infinite.
    pub const NO_INF: Self = Self(4);
    /// The sign of a zero does not matter.
    pub const NO_SIGNED_ZERO: Self = Self(8);
    /// A division may become a multiplication by the reciprocal.
    pub const RECIPROCAL: Self = Self(16);
    /// Operations may be fused.
    pub const CONTRACT: Self = Self(32);
    /// Functions may be approximated.
    pub const APPROXIMATE: Self = Self(64);
    /// All of them.
    pub const FAST: Self = Self(127);

    /// The flags of `op`; none if it has no `fastmath` attribute.
    pub fn of(op: OpRef) -> Self {
        Self(op.attr("fastmath").and_then(|attr| FAST_MATH.value(attr)).unwrap_or(0))
    }

    /// Whether all of `flags` are set.
    pub fn has(self, flags: Self) -> bool {
        self.0 & flags.0 == flags.0
    }
}

/// `#arith.fastmath<…>`.
pub static FAST_MATH: EnumDef = EnumDef {
    name: "arith.fastmath",
    cpp_name: "::mlir::arith::FastMathFlags",
    summary: "Floating point fast math flags",
    style: EnumStyle::Angled,
    separator: Some(","),
    cases: &[
        ("none", 0),
        ("reassoc", 1),
        ("nnan", 2),
        ("ninf", 4),
        ("nsz", 8),
        ("arcp", 16),
        ("contract", 32),
        ("afn", 64),
        ("fast", 127),
    ],
};

/// The constraint on an attribute of fast-math flags.
pub const FAST_MATH_FLAGS: &AttrConstraint = &AttrConstraint::of_enum(&FAST_MATH);
/// The `fastmath` attribute of float ops.
pub const FAST_MATH_ATTR: AttrDef = defaulted("fastmath", FAST_MATH_FLAGS, || FAST_MATH.attr(0));

/// The flag that makes signed wrapping poison.
pub const NO_SIGNED_WRAP: u32 = 1;
/// The flag that makes unsigned wrapping poison.
pub const NO_UNSIGNED_WRAP: u32 = 2;

/// `#arith.overflow<…>`.
pub static OVERFLOW: EnumDef = EnumDef {
    name: "arith.overflow",
    cpp_name: "::mlir::arith::IntegerOverflowFlags",
    summary: "Integer overflow arith flags",
    style: EnumStyle::Angled,
    separator: Some(", "),
    cases: &[("none", 0), ("nsw", NO_SIGNED_WRAP), ("nuw", NO_UNSIGNED_WRAP)],
};

const OVERFLOW_FLAGS: &AttrConstraint = &AttrConstraint::of_enum(&OVERFLOW);
pub(super) const OVERFLOW_ATTR: AttrDef = defaulted("overflowFlags", OVERFLOW_FLAGS, || OVERFLOW.attr(0));

/// The overflow flags of `op`.
pub fn overflow_flags(op: OpRef) -> u32 {
    op.attr("overflowFlags").and_then(|attr| OVERFLOW.value(attr)).unwrap_or(0)
}

enumeration! {
    /// What `arith.cmpi` asks.
    pub enum IntPredicate(
        "arith.cmpi_predicate",
        "::mlir::arith::CmpIPredicate",
        "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9",
        Integer(64)
    ) {
        Eq "eq" = 0, Ne "ne" = 1, Slt "slt" = 2, Sle "sle" = 3, Sgt "sgt" = 4, Sge "sge" = 5,
        Ult "ult" = 6, Ule "ule" = 7, Ugt "ugt" = 8, Uge "uge" = 9,
    }

    /// What `arith.cmpf` asks. With a NaN operand, the ordered ones are false and the unordered ones true.
    pub enum FloatPredicate(
        "arith.cmpf_predicate",
        "::mlir::arith::CmpFPredicate",
        "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        Integer(64)
    ) {
        False "false" = 0, Oeq "oeq" = 1, Ogt "ogt" = 2, Oge "oge" = 3, Olt "olt" = 4, Ole "ole" = 5, One "one" = 6,
        Ord "ord" = 7, Ueq "ueq" = 8, Ugt "ugt" = 9, Uge "uge" = 10, Ult "ult" = 11, Ule "ule" = 12, Une "une" = 13,
        Uno "uno" = 14, True "true" = 15,
    }

    /// How `arith.truncf` rounds.
    pub enum RoundingMode("arith.rounding_mode", "::mlir::arith::RoundingMode", "Floating point rounding mode", Integer(32)) {
        NearestEven "to_nearest_even" = 0, Downward "downward" = 1, Upward "upward" = 2, TowardZero "toward_zero" = 3,
        NearestAway "to_nearest_away" = 4,
    }

    /// How an atomic update or a reduction combines two values.
    pub enum AtomicKind(
        "arith.atomic_rmw_kind",
        "::mlir::arith::AtomicRMWKind",
        "allowed 64-bit signless integer cases: 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
        Integer(64)
    ) {
        AddF "addf" = 0, AddI "addi" = 1, AndI "andi" = 2, Assign "assign" = 3, MaximumF "maximumf" = 4,
        MaxNumF "maxnumf" = 5, MaxS "maxs" = 6, MaxU "maxu" = 7, MinimumF "minimumf" = 8, MinNumF "minnumf" = 9,
        MinS "mins" = 10, MinU "minu" = 11, MulF "mulf" = 12, MulI "muli" = 13, OrI "ori" = 14, XorI "xori" = 15,
    }
}

impl IntPredicate {
    /// The predicate of the `arith.cmpi` op `op`.
    pub fn of_op(op: OpRef) -> Option<Self> {
        Self::of(op.attr("predicate")?)
    }

    /// Whether it reads its operands as signed.
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it holds for operands in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }

    /// Whether it holds for these operands.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        self.accepts(lhs.compare(rhs, self.is_signed()))
    }

    /// The predicate of this signedness that holds for just the orders that `accepts` does, if there is one.
    pub fn accepting(signed: bool, accepts: impl Fn(Ordering) -> bool) -> Option<Self> {
        use IntPredicate::*;
        let candidates = if signed { [Eq, Ne, Slt, Sle, Sgt, Sge] } else { [Eq, Ne, Ult, Ule, Ugt, Uge] };
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        candidates.into_iter().find(|candidate| orders.iter().all(|&order| candidate.accepts(order) == accepts(order)))
    }

    /// The predicate that holds when this one does not.
    pub fn inverted(self) -> Self {
        Self::accepting(self.is_signed(), |order| !self.accepts(order)).unwrap_or(self)
    }

    /// The predicate that asks the same of swapped operands.
    pub fn swapped(self) -> Self {
        Self::accepting(self.is_signed(), |order| self.accepts(order.reverse())).unwrap_or(self)
    }
}

impl FloatPredicate {
    /// The predicate of the `arith.cmpf` op `op`.
    pub fn of_op(op: OpRef) -> Option<Self> {
        Self::of(op.attr("predicate")?)
    }

    /// Whether it holds for operands in this order, or for unordered ones.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        match (self, order) {
            (_, None) => self as u32 >= Ueq as u32,
            (False | Uno, _) => false,
            (True | Ord, _) => true,
            (Oeq | Ueq, Some(order)) => order.is_eq(),
            (One | Une, Some(order)) => order.is_ne(),
            (Ogt | Ugt, Some(order)) => order.is_gt(),
            (Oge | Uge, Some(order)) => order.is_ge(),
            (Olt | Ult, Some(order)) => order.is_lt(),
            (Ole | Ule, Some(order)) => order.is_le(),
        }
    }
}
