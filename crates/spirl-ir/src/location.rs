//! Locations: a byte offset into the source, or an interned description.

use std::sync::LazyLock;

use crate::intern::{Summary, interner};
use crate::{Attr, Source, Sym};

/// Where an op or a block argument came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loc(u32);

/// The forms of a [`Loc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocKind<'a> {
    /// Nowhere.
    Unknown,
    /// A byte offset into the module's [`Source`].
    Offset(usize),
    /// A file, with the line and column of a start and an end.
    File(Sym, [u32; 4]),
    /// A name, with the location it labels.
    Name(Sym, Loc),
    /// A callee, then its caller.
    CallSite(Loc, Loc),
    /// Several locations, with optional metadata.
    Fused(&'a [Loc], Option<Attr>),
}

struct Entry {
    kind: LocKind<'static>,
    loc: Loc,
}

const INTERNED: u32 = 1 << 31;
static KINDS: LazyLock<boxcar::Vec<(LocKind<'static>, Summary)>> = LazyLock::new(boxcar::Vec::new);
interner!(LOCS: Entry);

impl Loc {
    /// `loc(unknown)`.
    pub const UNKNOWN: Self = Self(INTERNED - 1);

    /// The place `offset` bytes into the source.
    #[inline]
    pub fn offset(offset: usize) -> Self {
        Self(offset as u32)
    }

    /// A line and column of a named file.
    pub fn file(name: &str, line: u32, column: u32) -> Self {
        Self::new(LocKind::File(Sym::new(name), [line, column, line, column]))
    }

    /// The location of this form.
    pub fn new(kind: LocKind) -> Self {
        let own = |kind: LocKind| match kind {
            LocKind::Unknown => LocKind::Unknown,
            LocKind::Offset(offset) => LocKind::Offset(offset),
            LocKind::File(name, range) => LocKind::File(name, range),
            LocKind::Name(name, inner) => LocKind::Name(name, inner),
            LocKind::CallSite(callee, caller) => LocKind::CallSite(callee, caller),
            LocKind::Fused(parts, metadata) => LocKind::Fused(parts.to_vec().leak(), metadata),
        };
        let make = |kind| {
            let kind = own(kind);
            let length =
                if let LocKind::File(name, _) | LocKind::Name(name, _) = kind { name.bytes().len() } else { 1 };
            let mut summary = Summary { contextual: true, ..Summary::of_length(length) };
            kind.for_each_inner(|inner| summary.include(inner.summary()));
            if let LocKind::Fused(_, Some(metadata)) = kind {
                summary.include(metadata.summary());
            }
            Entry { kind, loc: Self(INTERNED | KINDS.push((kind, summary)) as u32) }
        };
        match kind {
            LocKind::Unknown => Self::UNKNOWN,
            LocKind::Offset(offset) => Self::offset(offset),
            _ => LOCS.intern(kind, |entry, kind| entry.kind == *kind, make).loc,
        }
    }

    /// Fuses `locs`, flattening, and dropping repeated and unknown ones.
    pub fn fused(locs: &[Loc], metadata: Option<Attr>) -> Self {
        let mut seen = crate::HashSet::new();
        let mut parts = Vec::new();
        for loc in locs {
            let inner = match loc.kind() {
                LocKind::Fused(inner, other) if other == metadata => inner,
                LocKind::Unknown => &[],
                _ => std::slice::from_ref(loc),
            };
            parts.extend(inner.iter().filter(|&&part| seen.insert(part)));
        }
        match (&parts[..], metadata) {
            ([], None) => Self::UNKNOWN,
            ([], Some(_)) => Self::new(LocKind::Fused(&[Self::UNKNOWN], metadata)),
            (&[only], None) => only,
            _ => Self::new(LocKind::Fused(&parts, metadata)),
        }
    }

    /// Its form.
    #[inline]
    pub fn kind(self) -> LocKind<'static> {
        match self.0 {
            _ if self == Self::UNKNOWN => LocKind::Unknown,
            offset @ ..INTERNED => LocKind::Offset(offset as usize),
            id => KINDS[(id - INTERNED) as usize].0,
        }
    }

    pub(crate) fn summary(self) -> Summary {
        match self.0.checked_sub(INTERNED) {
            Some(index) => KINDS[index as usize].1,
            None => Summary { contextual: true, ..Summary::LEAF },
        }
    }

    /// The first name in it.
    pub fn name(self) -> Option<Sym> {
        match self.kind() {
            LocKind::Name(name, _) => Some(name),
            LocKind::CallSite(callee, caller) => callee.name().or_else(|| caller.name()),
            LocKind::Fused(parts, _) => parts.iter().find_map(|part| part.name()),
            _ => None,
        }
    }

    /// The first file, line and column that this location names.
    pub fn resolve(self, source: &Source) -> Option<(&str, u32, u32)> {
        match self.kind() {
            LocKind::Unknown => None,
            LocKind::Offset(offset) => {
                let (line, column) = source.line_column(offset);
                Some((source.name(), line, column))
            }
            LocKind::File(name, [line, column, ..]) => Some((name.as_str(), line, column)),
            LocKind::Name(_, inner) | LocKind::CallSite(inner, _) => inner.resolve(source),
            LocKind::Fused(parts, _) => parts.iter().find_map(|part| part.resolve(source)),
        }
    }
}

impl LocKind<'_> {
    pub(crate) fn for_each_inner(self, mut visit: impl FnMut(Loc)) {
        match self {
            Self::Name(_, inner) if inner != Loc::UNKNOWN => visit(inner),
            Self::CallSite(callee, caller) => [callee, caller].into_iter().for_each(visit),
            Self::Fused(parts, _) => parts.iter().copied().for_each(visit),
            _ => {}
        }
    }
}
