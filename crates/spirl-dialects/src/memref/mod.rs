//! The `memref` dialect: buffers, views of them, and access to their elements.

mod checks;
pub(crate) mod folds;
pub mod layout;
mod ops;
mod reshape_rewrites;
mod rewrites;
pub(crate) mod syntax;
mod view_checks;
mod view_rewrites;

pub use ops::*;
use spirl_ir::prelude::*;

use crate::arith;
use crate::mixed::{self, Mixed};

/// The `memref` dialect.
pub static DIALECT: Dialect = Dialect::new("memref", &[OPS]).constants(arith::materialize);

/// A new `memref.load`.
pub fn load(b: &mut Builder, memref: Value, indices: &[Value]) -> Value {
    let op = b.op_groups(&LOAD, &[&[memref], indices], &[b.ty(memref).element()], &[]);
    b.result(op, 0)
}

/// A new `memref.store`.
pub fn store(b: &mut Builder, value: Value, memref: Value, indices: &[Value]) -> Op {
    b.op_groups(&STORE, &[&[value], &[memref], indices], &[], &[])
}

/// The size of a dimension of a ranked memref, by a new `memref.dim` if its type does not say.
pub fn size(b: &mut Builder, memref: Value, dimension: usize) -> Mixed {
    match b.ty(memref).dims()[dimension] {
        DYNAMIC => {
            let index = arith::index(b, dimension as i64);
            let size = b.value(&DIM, &[memref, index], Type::INDEX);
            Mixed::Dynamic(b.folded(size))
        }
        size => Mixed::Static(size),
    }
}

/// The offsets, sizes and strides of a `memref.subview` or a `memref.reinterpret_cast`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Where it starts: in each dimension for a subview, and in the buffer for a cast.
    pub offsets: Few<Mixed>,
    /// Its size in each dimension.
    pub sizes: Few<Mixed>,
    /// Its step in each dimension.
    pub strides: Few<Mixed>,
}

const SLICE_LISTS: [(&str, &str); 3] =
    [("offsets", "static_offsets"), ("sizes", "static_sizes"), ("strides", "static_strides")];

impl Slice {
    /// Those of `op`.
    pub fn of(op: OpRef) -> Self {
        let [offsets, sizes, strides] =
            SLICE_LISTS.map(|(group, attr)| mixed::merge(op.array_attr(attr), op.group(group)));
        Self { offsets, sizes, strides }
    }

    /// The result of a new op of kind `def` with these lists.
    pub fn build(&self, b: &mut Builder, def: &'static OpDef, source: Value, ty: Type) -> Value {
        let lists = [&self.offsets, &self.sizes, &self.strides].map(|list| mixed::split(list));
        let attrs = [0, 1, 2].map(|index| (SLICE_LISTS[index].1, lists[index].1));
        let op = b.op_groups(def, &[&[source], &lists[0].0, &lists[1].0, &lists[2].0], &[ty], &attrs);
        b.result(op, 0)
    }
}

/// For each dimension of the collapsed side of a reshape, the dimensions of the expanded side that it stands for.
pub type Groups = Vec<Few<usize>>;

/// The groups of a `memref.expand_shape` or a `memref.collapse_shape`.
pub fn groups(op: OpRef) -> Groups {
    let items = |attr: Attr| attr.as_array().unwrap_or_default().iter();
    let group = |&group: &Attr| items(group).map(|index| index.as_i64().unwrap_or(-1) as usize).collect();
    op.attr("reassociation").map(|groups| items(groups).map(group).collect()).unwrap_or_default()
}

/// The sizes of the result of a `memref.expand_shape`.
pub fn output_shape(op: OpRef) -> Few<Mixed> {
    mixed::merge(op.array_attr("static_output_shape"), op.group("output_shape"))
}

/// The dimension of the source that each dimension of the result of a `memref.transpose` is.
pub fn permutation(op: OpRef) -> Few<usize> {
    let results = op.attr("permutation").and_then(Attr::as_affine_map).map_or(&[][..], |map| &map.results);
    results.iter().map(|result| result.as_dim().map_or(usize::MAX, |dim| dim as usize)).collect()
}
