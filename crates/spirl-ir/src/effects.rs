//! What an op does to memory, and whether it can be removed or moved.

use crate::{OpRef, Traits};

/// The kinds of effect that an op may have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// It reads memory.
    pub reads: bool,
    /// It writes memory, or does something else that can be observed.
    pub writes: bool,
    /// Its results are fresh allocations.
    pub allocates: bool,
    /// It frees memory.
    pub frees: bool,
}

impl Effects {
    /// No effect.
    pub const NONE: Self = Self { reads: false, writes: false, allocates: false, frees: false };
    /// Only reads.
    pub const READ: Self = Self { reads: true, ..Self::NONE };
    /// Any effect.
    pub const UNKNOWN: Self = Self { reads: true, writes: true, allocates: true, frees: true };

    /// The effects of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            allocates: self.allocates | other.allocates,
            frees: self.frees | other.frees,
        }
    }
}

const DECLARED: Traits = Traits::NO_EFFECT
    .and(Traits::READS)
    .and(Traits::WRITES)
    .and(Traits::ALLOCATES)
    .and(Traits::FREES)
    .and(Traits::RECURSIVE_EFFECTS);

impl OpRef<'_> {
    /// Its effects without those of the ops in it.
    #[inline]
    pub fn own_effects(self) -> Effects {
        let def = self.def();
        match def.effects {
            Some(effects) => effects(self),
            None if !def.has(DECLARED) => Effects::UNKNOWN,
            None => Effects {
                reads: def.has(Traits::READS),
                writes: def.has(Traits::WRITES),
                allocates: def.has(Traits::ALLOCATES),
                frees: def.has(Traits::FREES),
            },
        }
    }

    /// Whether `test` holds for the effects of this op, or of one in it whose effects it has.
    #[inline]
    pub fn has_effect(self, test: impl Fn(Effects) -> bool + Copy) -> bool {
        test(self.own_effects())
            || self.def().has(Traits::RECURSIVE_EFFECTS) && self.children().any(|child| child.has_effect(test))
    }

    /// Whether it has no effect on memory.
    #[inline]
    pub fn is_effect_free(self) -> bool {
        !self.has_effect(|effects| effects != Effects::NONE)
    }

    /// Whether it can run where it would not have, without undefined behaviour.
    pub fn is_speculatable(self) -> bool {
        let def = self.def();
        let nested = def.has(Traits::RECURSIVELY_SPECULATABLE);
        def.speculatable.map_or(nested || def.has(Traits::SPECULATABLE), |test| test(self))
            && (!nested || self.children().all(OpRef::is_speculatable))
    }

    /// Whether it could be erased if its results were unused.
    #[inline]
    pub fn is_removable(self) -> bool {
        !self.def().might_have(Traits::TERMINATOR.and(Traits::SYMBOL).and(Traits::OPTIONAL_SYMBOL))
            && !self.has_effect(|effects| effects.writes || effects.frees)
    }

    /// Whether it can be erased.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.ir.is_unused(self.id) && self.is_removable()
    }
}
