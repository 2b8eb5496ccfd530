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
        faster_hex::hex_decode_vec(self.text.strip_prefix("\"0x")?.strip_suffix('"')?.as_bytes().get(8..)?).ok()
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

    /// The same with a `builtin.module` around its top-level op, which has to be isolated.
    pub fn wrapped(mut self) -> Self {
        let mut outer = Self::empty();
        let inner = outer.ir.inner_mut(outer.top);
        let (body, op) = (self.ir.take_inner(self.top), inner.clone_without_regions(Some(&self.ir), self.top, &[]));
        inner.set_inner(op, body.unwrap_or_default());
        inner.first_block().into_iter().for_each(|block| inner.insert(op, crate::Position::End(block)));
        Self { ir: outer.ir, top: outer.top, ..self }
    }

    /// The top-level op.
    pub fn op(&self) -> OpRef<'_> {
        OpRef { ir: &self.ir, id: self.top, outer: None }
    }
}
