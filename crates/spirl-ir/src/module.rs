//! A whole unit of IR.

use std::sync::Arc;

use crate::{Body, Loc, Op, OpRef, Source, Sym};

/// One entry of a file's `{-# … #-}` section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// `dialect_resources` or `external_resources`.
    pub section: Sym,
    /// The dialect or tool that it belongs to.
    pub group: Sym,
    /// Its name, as `dense_resource<…>` gives it.
    pub name: Sym,
    /// Its value as written: a boolean or a quoted string. A blob is hex, after four bytes of alignment.
    pub text: String,
}

impl Resource {
    /// The bytes of a blob, without its alignment.
    pub fn blob(&self) -> Option<Vec<u8>> {
        hex::decode(self.text.strip_prefix("\"0x")?.strip_suffix('"')?.get(8..)?).ok()
    }
}

/// A top-level op, usually a `builtin.module`, with the source that its locations point into.
#[derive(Clone)]
pub struct Module {
    /// The storage that holds the top-level op alone.
    pub ir: Body,
    /// The top-level op.
    pub top: Op,
    /// The text that it was parsed from.
    pub source: Arc<Source>,
    /// The resources that came with it.
    pub resources: Arc<[Resource]>,
}

impl Module {
    /// A module around the op that `build` makes, without source text.
    pub fn build(build: impl FnOnce(&mut Body) -> Op) -> Self {
        let mut ir = Body::default();
        let top = build(&mut ir);
        Self { ir, top, source: Arc::default(), resources: Arc::default() }
    }

    /// An empty `builtin.module`.
    pub fn empty() -> Self {
        Self::build(|ir| crate::builtin::create_module(ir, Loc::UNKNOWN))
    }

    /// The top-level op.
    pub fn op(&self) -> OpRef<'_> {
        OpRef { ir: &self.ir, id: self.top, outer: None }
    }
}
