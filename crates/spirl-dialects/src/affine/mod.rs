//! The `affine` dialect: loops, conditions and indices that are affine functions.

mod checks;
mod control_syntax;
mod digit_rewrites;
mod folds;
mod lower;
mod ops;
mod simplify;
mod syntax;
mod validity;

pub use lower::{LOWER_AFFINE, lower};
pub use ops::*;
use spirl_ir::affine::{AffineExpr, AffineMap, IntegerSet};
use spirl_ir::prelude::*;

use crate::arith::{self, AtomicKind};
use crate::mixed::{self, Mixed};

/// The `affine` dialect.
pub static DIALECT: Dialect = Dialect::new("affine", &[OPS]).constants(arith::materialize);

/// An affine map with the values of its dimensions, then those of its symbols.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Applied {
    /// The map.
    pub map: AffineMap,
    /// Its operands.
    pub operands: Few<Value>,
}

/// The map, or the constraints of the set, in the attribute `name`.
fn map_of(ir: &Body, op: Op, name: &str) -> AffineMap {
    match ir.attr(op, name).map(Attr::kind) {
        Some(AttrKind::AffineMap(map) | AttrKind::IntegerSet(IntegerSet { constraints: map, .. })) => map.clone(),
        _ => AffineMap::new(0, 0, []),
    }
}

fn input_count(map: &AffineMap) -> usize {
    (map.dims + map.symbols) as usize
}

/// The names of the attribute and the operand group of the lower and the upper bound of an `affine.for`.
const BOUNDS: [(&str, &str); 2] = [("lowerBoundMap", "lowerBoundOperands"), ("upperBoundMap", "upperBoundOperands")];
/// The names of the map and the group sizes of the lower and the upper bounds of an `affine.parallel`.
const PARALLEL_BOUNDS: [(&str, &str); 2] =
    [("lowerBoundsMap", "lowerBoundsGroups"), ("upperBoundsMap", "upperBoundsGroups")];

impl Applied {
    /// The map in the attribute `attr` of `op`, on its operand group `group`.
    pub fn named(ir: &Body, op: Op, (attr, group): (&str, &str)) -> Self {
        Self { map: map_of(ir, op, attr), operands: ir.group(op, group).into() }
    }

    /// The one map of an op that computes indices, accesses memory or tests a condition.
    pub fn of(ir: &Body, op: Op) -> Self {
        Self::named(ir, op, (if ir.is(op, &IF) { "condition" } else { "map" }, "indices"))
    }

    /// The lower and the upper bounds of an `affine.parallel`.
    pub fn parallel_bounds(ir: &Body, op: Op) -> [Self; 2] {
        let [lower, upper] = PARALLEL_BOUNDS.map(|(name, _)| map_of(ir, op, name));
        let (first, rest) = ir.operands(op).split_at(input_count(&lower));
        [Self { map: lower, operands: first.into() }, Self { map: upper, operands: rest.into() }]
    }

    /// Some expressions over the same operands.
    pub fn with_results(&self, results: &[AffineExpr]) -> Self {
        Self { map: AffineMap { results: results.into(), ..self.map }, operands: self.operands.clone() }
    }
}

/// How many results of its lower (0) or upper (1) map bound each loop of an `affine.parallel`.
fn group_sizes(op: OpRef, side: usize) -> Few<usize> {
    let sizes = op.attr(PARALLEL_BOUNDS[side].1).and_then(Attr::as_dense).into_iter().flat_map(Dense::iter);
    sizes.map(|size| size.to_bits().low_u64() as usize).collect()
}

/// The lower (0) or upper (1) bounds of each loop of an `affine.parallel`.
fn bound_groups(op: OpRef, side: usize) -> Vec<Applied> {
    let all = &Applied::parallel_bounds(op.ir, op.id)[side];
    let mut rest = &*all.map.results;
    group_sizes(op, side).into_iter().map(|size| all.with_results(rest.split_off(..size).unwrap_or_default())).collect()
}

/// How an `affine.parallel` combines each of its results.
fn reductions(op: OpRef) -> Few<AtomicKind> {
    op.attr("reductions")
        .and_then(Attr::as_array)
        .unwrap_or_default()
        .iter()
        .filter_map(|&kind| AtomicKind::of(kind))
        .collect()
}

/// The basis of an `affine.linearize_index` or an `affine.delinearize_index`.
fn basis(op: OpRef) -> Few<Mixed> {
    mixed::merge(op.array_attr("static_basis"), op.group("dynamic_basis"))
}

/// Whether an `affine.linearize_index` promises that each digit is less than its size.
fn is_disjoint(ir: &Body, op: Op) -> bool {
    ir.attr(op, "disjoint").is_some_and(|flag| flag.as_bool() != Some(false))
}

/// The memrefs of an `affine.dma_start` or an `affine.dma_wait`, in the order of their operands, with their maps.
fn dma_accesses(op: OpRef) -> Option<Few<(Value, Applied)>> {
    let mut rest = op.operands();
    let access = |name: &&str| {
        let map = op.attr(name)?.as_affine_map()?.clone();
        let (&memref, operands) = rest.split_off(..=input_count(&map))?.split_first()?;
        Some((memref, Applied { map, operands: operands.into() }))
    };
    dma_maps(op.def()).iter().map(access).collect()
}

fn dma_maps(def: &OpDef) -> &'static [&'static str] {
    if *def == DMA_START { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
}

/// The operands of an `affine.dma_start` or an `affine.dma_wait` that follow `accesses`.
fn dma_counts<'a>(op: OpRef<'a>, accesses: &[(Value, Applied)]) -> &'a [Value] {
    &op.operands()[accesses.iter().map(|access| 1 + access.1.operands.len()).sum()..]
}
