//! The storage of one isolated op: its regions, blocks, ops, values and use lists, in dense vectors.

mod clone;
mod edit;
mod query;

use std::num::NonZeroU32;
use std::ops::{Index, IndexMut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use smallvec::SmallVec;

pub use clone::CloneMap;

use crate::{Attr, Few, HashMap, Loc, OpDef, Sym, Type};

/// A table that in most functions has one entry.
type OftenOne<T> = SmallVec<T, 1>;

macro_rules! entities {
    ($($(#[$doc:meta])* $visibility:vis $name:ident => $data:ty: $table:ty,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility struct $name(NonZeroU32);

        impl $name {
            #[inline]
            pub(crate) fn at(index: usize) -> Self {
                Self(NonZeroU32::MIN.saturating_add(index as u32))
            }

            /// Its position among those of its body, for side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0.get() as usize - 1
            }
        }

        impl Index<$name> for $table {
            type Output = $data;

            #[inline]
            fn index(&self, id: $name) -> &$data {
                &self.as_slice()[id.index()]
            }
        }

        impl IndexMut<$name> for $table {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut $data {
                &mut self.as_mut_slice()[id.index()]
            }
        }
    )*};
}

entities! {
    /// An op in a [`Body`]. Ids are never reused, so one that was erased stays recognizable.
    pub Op => OpData: Vec<OpData>,
    /// A result or block argument in a [`Body`].
    pub Value => ValueData: Vec<ValueData>,
    /// A block in a [`Body`].
    pub Block => BlockData: OftenOne<BlockData>,
    /// A region in a [`Body`].
    pub Region => RegionData: OftenOne<RegionData>,
    /// One operand of one op.
    pub Use => UseData: Vec<UseData>,
    ExtraId => Extra: Vec<Extra>,
}

/// A place for a new op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Just before an op.
    Before(Op),
    /// At the end of a block.
    End(Block),
}

/// The results of one op.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ValueRange(Span);

impl ValueRange {
    /// Result `index`, if there is one.
    #[inline]
    pub fn get(self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| Value::at(self.0.start as usize + index))
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0.len == 0
    }

    /// The results as a list.
    pub fn to_few(self) -> crate::Few<Value> {
        self.collect()
    }

    /// The results at these positions.
    pub fn slice(self, range: std::ops::Range<usize>) -> Self {
        assert!(range.end <= self.len());
        Self(Span::new(self.0.start as usize + range.start, range.len()))
    }
}

impl Iterator for ValueRange {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let first = self.get(0)?;
        self.0 = Span { start: self.0.start + 1, len: self.0.len - 1 };
        Some(first)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len as usize, Some(self.0.len as usize))
    }
}

impl ExactSizeIterator for ValueRange {}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Span {
    start: u32,
    len: u32,
}

impl Span {
    #[inline]
    fn new(start: usize, len: usize) -> Self {
        Self { start: start as u32, len: len as u32 }
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone)]
struct OpData {
    def: &'static OpDef,
    loc: Loc,
    block: Option<Block>,
    previous: Option<Op>,
    next: Option<Op>,
    operands: Span,
    results: Span,
    /// Where its inherent attributes start in `slots`.
    slots: u32,
    extra: Option<ExtraId>,
}

/// What most ops lack.
#[derive(Clone, Default)]
struct Extra {
    regions: Few<Region>,
    successors: Few<Block>,
    /// The discardable attributes, sorted by name.
    attrs: &'static [(Sym, Attr)],
    inner: Option<Box<Body>>,
}

impl Extra {
    /// Whether it holds only attributes. Several ops may then have it, so it is never changed.
    fn is_shared(&self) -> bool {
        !self.attrs.is_empty() && self.regions.is_empty() && self.successors.is_empty() && self.inner.is_none()
    }
}

/// An op's index, or with the top bit set, an index into `arguments`.
#[derive(Clone, Copy)]
struct Owner(u32);

impl Owner {
    const ARGUMENT: u32 = 1 << 31;
    /// Of a placeholder, which stands in for a value that is yet to be defined.
    const NONE: Self = Self(u32::MAX);
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    owner: Owner,
    first_use: Option<Use>,
}

#[derive(Clone)]
struct ArgumentData {
    block: Block,
    position: u32,
    loc: Loc,
}

#[derive(Clone)]
struct UseData {
    user: Op,
    previous: Option<Use>,
    next: Option<Use>,
}

#[derive(Clone, Default)]
struct BlockData {
    region: Option<Region>,
    previous: Option<Block>,
    next: Option<Block>,
    first: Option<Op>,
    last: Option<Op>,
    arguments: Few<Value>,
    /// The terminators that branch here, once for each edge, oldest first.
    branches: Few<Op>,
}

#[derive(Clone, Default)]
struct RegionData {
    owner: Option<Op>,
    first: Option<Block>,
    last: Option<Block>,
}

/// The contents of one isolated op, such as a function or a module.
///
/// The op itself lives in the body around it. Nothing in a body refers outside it, so it can move to another thread.
/// Walks stop at isolated ops, whose own bodies are reached with [`Body::inner`].
#[derive(Clone, Default)]
#[expect(clippy::box_collection, reason = "a module may have very many bodies, and few have a journal")]
pub struct Body {
    roots: Few<Region>,
    ops: Vec<OpData>,
    extras: Vec<Extra>,
    /// The latest of those that ops can share.
    shared_extra: Option<ExtraId>,
    slots: Vec<Option<Attr>>,
    values: Vec<ValueData>,
    arguments: SmallVec<ArgumentData, 2>,
    /// The operands of all ops; `uses` runs in parallel.
    operands: Vec<Value>,
    uses: Vec<UseData>,
    blocks: OftenOne<BlockData>,
    regions: OftenOne<RegionData>,
    /// The ops in the first block by `sym_name`: built on the first look-up, then kept up to date.
    symbols: OnceLock<Box<HashMap<Sym, Op>>>,
    /// The ops that edits have touched, while a rewrite driver is listening.
    journal: Option<Box<Vec<Op>>>,
    checked: Checked,
}

/// The ops that are known to have the operands, results and attributes that they declare. It spares the verifier
/// most of its work after a pass.
#[derive(Default)]
#[expect(clippy::box_collection, reason = "a module may have very many bodies, and few change")]
struct Checked {
    /// They are those with an index below this.
    limit: AtomicU32,
    /// But not those that have changed since, for each of which a bit is set.
    changed: Option<Box<Vec<u64>>>,
    /// Whether nothing at all has changed, apart from the bodies inside.
    is_intact: AtomicBool,
}

impl Clone for Checked {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Body {
    /// Whether the operand types, result types and attributes of `op` are as when the body was last verified.
    #[inline]
    pub(crate) fn is_checked(&self, op: Op) -> bool {
        let Checked { limit, changed, .. } = &self.checked;
        op.index() < limit.load(Ordering::Relaxed) as usize
            && changed
                .as_ref()
                .and_then(|changed| changed.get(op.index() / 64))
                .is_none_or(|bits| bits >> (op.index() % 64) & 1 == 0)
    }

    /// Notes that the body has been verified.
    pub(crate) fn mark_checked(&self) {
        self.checked.limit.store(self.ops.len() as u32, Ordering::Relaxed);
        self.checked.is_intact.store(true, Ordering::Relaxed);
    }

    /// Whether the body is as it was when last verified, apart from the bodies inside.
    pub(crate) fn is_intact(&self) -> bool {
        self.checked.is_intact.load(Ordering::Relaxed)
    }

    /// Whether that holds of the bodies inside too.
    pub(crate) fn is_wholly_intact(&self) -> bool {
        self.is_intact() && self.inner_bodies().all(Self::is_wholly_intact)
    }

    #[inline]
    fn mark_edited(&mut self) {
        *self.checked.is_intact.get_mut() = false;
    }

    #[inline]
    fn mark_changed(&mut self, op: Op) {
        let limit = *self.checked.limit.get_mut() as usize;
        if op.index() < limit {
            let changed = self.checked.changed.get_or_insert_default();
            if changed.len() <= op.index() / 64 {
                changed.resize(limit.div_ceil(64), 0);
            }
            changed[op.index() / 64] |= 1 << (op.index() % 64);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hot_structs_stay_small() {
        assert_eq!([size_of::<OpData>(), size_of::<ValueData>(), size_of::<UseData>()], [48, 16, 12]);
        assert_eq!(size_of::<Body>(), 352);
        assert_eq!(size_of::<crate::Result>(), size_of::<usize>());
    }
}
