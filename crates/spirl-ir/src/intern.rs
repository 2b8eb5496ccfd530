//! The process-wide interner behind names, types, attributes, locations and affine expressions.

use std::any::Any;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};
use std::thread::LocalKey;

use hashbrown::HashTable;

use crate::{Attr, Type};

const SHARDS: usize = 16;
const RECENT_SLOTS: usize = 512;

/// A thread's recent look-ups, so that hot keys take no lock.
pub(crate) type Recent<T> = [Cell<Option<&'static T>>; RECENT_SLOTS];

pub(crate) const fn no_recent<T>() -> Recent<T> {
    [const { Cell::new(None) }; RECENT_SLOTS]
}

pub(crate) fn hash_of(key: impl Hash) -> u64 {
    foldhash::fast::FixedState::default().hash_one(key)
}

struct Shard<T: 'static> {
    table: HashTable<(u64, &'static T)>,
    /// Room for the next entries, which is allocated for many at a time.
    spare: &'static mut [MaybeUninit<T>],
}

/// Takes `count` places from `spare`. If it has too few, `fresh` makes more.
fn carve<T>(spare: &mut &'static mut [T], count: usize, fresh: impl FnOnce() -> Box<[T]>) -> &'static mut [T] {
    let room = if spare.len() < count { Box::leak(fresh()) } else { std::mem::take(spare) };
    let taken;
    (taken, *spare) = room.split_at_mut(count);
    taken
}

/// A set of immortal values, each stored once.
pub(crate) struct Interner<T: 'static> {
    shards: [Mutex<Shard<T>>; SHARDS],
    recent: &'static LocalKey<Recent<T>>,
}

impl<T> Interner<T> {
    pub(crate) const fn new(recent: &'static LocalKey<Recent<T>>) -> Self {
        Self { shards: [const { Mutex::new(Shard { table: HashTable::new(), spare: &mut [] }) }; SHARDS], recent }
    }

    /// The entry that `matches` the key, made on first use. `make` must not intern into this set.
    #[inline]
    pub(crate) fn intern<K: Hash>(
        &self,
        key: K,
        matches: impl Fn(&T, &K) -> bool,
        make: impl FnOnce(K) -> T,
    ) -> &'static T {
        let hash = hash_of(&key);
        let slot = (hash >> 20) as usize % RECENT_SLOTS;
        if let Some(entry) = self.recent.with(|recent| recent[slot].get()).filter(|entry| matches(entry, &key)) {
            return entry;
        }
        let mut shard = self.shards[(hash >> 40) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let Shard { table, spare } = &mut *shard;
        let entry = match table.find(hash, |&(other, entry)| other == hash && matches(entry, &key)) {
            Some(&(_, entry)) => entry,
            None => {
                let entry: &'static T =
                    carve(spare, 1, || Box::new_uninit_slice(table.len().clamp(2, 64)))[0].write(make(key));
                table.insert_unique(hash, (hash, entry), |&(hash, _)| hash);
                entry
            }
        };
        self.recent.with(|recent| recent[slot].set(Some(entry)));
        entry
    }
}

/// Declares a static [`Interner`] with its per-thread cache.
macro_rules! interner {
    ($name:ident: $entry:ty) => {
        thread_local!(static RECENT: $crate::intern::Recent<$entry> = const { $crate::intern::no_recent() });
        static $name: $crate::intern::Interner<$entry> = $crate::intern::Interner::new(&RECENT);
    };
}
pub(crate) use interner;

/// Makes a type compare and hash by the address that `$address` gives.
macro_rules! by_address {
    ($name:ty, $this:ident => $address:expr) => {
        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                let address = |$this: &Self| std::ptr::from_ref($address).addr();
                address(self) == address(other)
            }
        }
        impl Eq for $name {}
        impl std::hash::Hash for $name {
            #[inline]
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $this = self;
                state.write_usize(std::ptr::from_ref($address).addr());
            }
        }
    };
}
pub(crate) use by_address;

/// A type or attribute directly inside another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Child {
    /// A nested type.
    Type(Type),
    /// A nested attribute.
    Attr(Attr),
}

/// What is known of an interned tree without walking it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Summary {
    pub depth: u32,
    /// The number of nodes, elements and bytes of text, with every shared one counted again, saturating.
    pub nodes: u32,
    /// Whether its text depends on the file it is printed in: aliases, distinct ids, resources.
    pub contextual: bool,
    pub has_symbols: bool,
}

impl Summary {
    pub const LEAF: Self = Self { depth: 1, nodes: 1, contextual: false, has_symbols: false };

    /// That of a node that holds this many elements or bytes of text.
    pub fn of_length(length: usize) -> Self {
        Self { nodes: u32::try_from(length).unwrap_or(u32::MAX).max(1), ..Self::LEAF }
    }

    pub fn include(&mut self, inner: Summary) {
        self.depth = self.depth.max(inner.depth + 1);
        self.nodes = self.nodes.saturating_add(inner.nodes);
        self.contextual |= inner.contextual;
        self.has_symbols |= inner.has_symbols;
    }

    pub fn include_child(&mut self, child: Child) {
        self.include(match child {
            Child::Type(ty) => ty.summary(),
            Child::Attr(attr) => attr.summary(),
        });
    }
}

/// The parameters of a dialect's type or attribute. Any plain data with `Eq` and `Hash` qualifies.
pub trait Payload: Any + fmt::Debug + Send + Sync {
    /// Whether `other` is of the same Rust type and equal.
    fn equals(&self, other: &dyn Any) -> bool;
    /// A hash that agrees with [`Payload::equals`].
    fn digest(&self) -> u64;
}

impl<T: Any + fmt::Debug + Send + Sync + Eq + Hash> Payload for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn digest(&self) -> u64 {
        hash_of(self)
    }
}

/// Gives a trait object over [`Payload`] its `Eq` and `Hash`.
macro_rules! by_payload {
    ($name:ty) => {
        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.equals(other)
            }
        }
        impl Eq for $name {}
        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                state.write_u64(self.digest());
            }
        }
    };
}
pub(crate) use by_payload;

/// An interned string. MLIR strings are bytes, so one that is not UTF-8 keeps its bytes beside a readable form.
#[derive(Clone, Copy)]
pub struct Sym(&'static SymData);

struct SymData {
    text: &'static str,
    /// Two pointers away, since it is rare.
    raw: Option<&'static &'static [u8]>,
}

impl SymData {
    fn new(bytes: &[u8]) -> Self {
        const CHUNK: usize = 1024;
        thread_local!(static SPARE: RefCell<&'static mut [u8]> = const { RefCell::new(&mut []) });
        let copy = SPARE.with_borrow_mut(|spare| carve(spare, bytes.len(), || vec![0; CHUNK.max(bytes.len())].into()));
        copy.copy_from_slice(bytes);
        let copy: &'static [u8] = copy;
        match String::from_utf8_lossy(copy) {
            Cow::Borrowed(text) => Self { text, raw: None },
            Cow::Owned(text) => Self { text: text.leak(), raw: Some(Box::leak(Box::new(copy))) },
        }
    }

    fn bytes(&self) -> &'static [u8] {
        self.raw.map_or(self.text.as_bytes(), |raw| raw)
    }
}

interner!(SYMS: SymData);
by_address!(Sym, sym => sym.0);

impl Sym {
    /// Interns `text`.
    pub fn new(text: &str) -> Self {
        Self::from_bytes(text.as_bytes())
    }

    /// Interns `bytes`, which need not be UTF-8.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self(SYMS.intern(bytes, |entry, bytes| entry.bytes() == *bytes, SymData::new))
    }

    /// The text, with U+FFFD for bytes that are not UTF-8.
    #[inline]
    pub fn as_str(self) -> &'static str {
        self.0.text
    }

    /// The exact bytes.
    pub fn bytes(self) -> &'static [u8] {
        self.0.bytes()
    }
}

impl std::ops::Deref for Sym {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl From<&str> for Sym {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
