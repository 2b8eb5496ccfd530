//! The yes-or-no properties of ops.

/// A set of op traits. An op that declares no effect trait is assumed to have any effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(u64);

macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name,)* }

        impl Traits {
            $($(#[$doc])* pub const $name: Self = Self(1 << Bit::$name as u64);)*
        }
    };
}

traits! {
    /// It has no effect on memory.
    NO_EFFECT,
    /// It is defined for all operands, so it can run where it would not have.
    SPECULATABLE,
    /// It reads memory.
    READS,
    /// It writes memory.
    WRITES,
    /// Its results are fresh allocations.
    ALLOCATES,
    /// It frees memory.
    FREES,
    /// It has the effects of the ops in its regions.
    RECURSIVE_EFFECTS,
    /// It can be speculated if the ops in its regions can.
    RECURSIVELY_SPECULATABLE,
    /// Its operands can be swapped. Folding moves constants to the right.
    COMMUTATIVE,
    /// `f(f(x))` is `f(x)`, or `f(x, x)` is `x`.
    IDEMPOTENT,
    /// `f(f(x))` is `x`.
    INVOLUTION,
    /// Its `evaluate` hook is for the interpreter alone, since MLIR leaves it in place on constants.
    UNFOLDED,
    /// Its one result is the constant in its first attribute.
    CONSTANT,
    /// It converts its operands, and folds away if the types already agree.
    CAST,
    /// It ends a block.
    TERMINATOR,
    /// It hands its operands to the op that holds it.
    RETURN_LIKE,
    /// Its regions use no value from outside, and live in a [`Body`](crate::Body) of their own.
    ISOLATED,
    /// Each of its regions has at most one block.
    SINGLE_BLOCK,
    /// Its blocks have roles, so none is erased for being unreachable or merged with another.
    KEEPS_BLOCKS,
    /// The ops in its regions are worked out at another time than those around it, which cannot stand for them.
    STAGED,
    /// Its blocks need no terminator.
    NO_TERMINATOR,
    /// Its regions take no arguments.
    NO_REGION_ARGUMENTS,
    /// In its regions a value can be used before it is defined.
    GRAPH_REGIONS,
    /// Stack allocations in its regions end with it.
    ALLOCATION_SCOPE,
    /// It defines the symbol in its `sym_name`.
    SYMBOL,
    /// It defines a symbol if it has a `sym_name`.
    OPTIONAL_SYMBOL,
    /// It holds symbols. Such an op must also be isolated.
    SYMBOL_TABLE,
    /// It has a `function_type`, and a region that is its body or is empty.
    FUNCTION,
    /// It calls the symbol in its `callee`.
    CALL,
    /// It applies to each element of vectors and tensors.
    ELEMENTWISE,
    /// All its operands have one type.
    SAME_OPERAND_TYPES,
    /// All its operands and results have one type.
    SAME_TYPES,
    /// All its operands and results have one shape.
    SAME_SHAPES,
    /// All its operands and results have one element type.
    SAME_ELEMENT_TYPES,
    /// Its variadic operand groups are equally long, so it stores no segment sizes.
    SAME_VARIADIC_SIZES,
    /// Nothing is known of it.
    UNREGISTERED,
}

impl Traits {
    /// No traits.
    pub const NONE: Self = Self(0);
    /// No effect, and speculatable.
    pub const PURE: Self = Self::NO_EFFECT.and(Self::SPECULATABLE);

    /// The traits of both sets.
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// These traits without those of `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Whether the sets share a trait.
    #[inline]
    pub const fn any(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}
