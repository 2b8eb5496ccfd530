//! What `vector.transfer_read` and `vector.transfer_write` share: their parts, syntax and checks.

use spirl_ir::affine::{AffineExpr, AffineMap};
use spirl_ir::def::OPERAND_SEGMENTS;
use spirl_ir::prelude::*;

use super::TRANSFER_READ;
use super::shape::{self, Dim, rank};

/// The parts of a `vector.transfer_read` or a `vector.transfer_write`.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The memref or tensor.
    pub base: Value,
    /// Where in it the first element lies.
    pub indices: Few<Value>,
    /// The vector that is read or written.
    pub vector: Value,
    /// Its own mask, whose dimensions are in the order of those of the base.
    pub mask: Option<Value>,
    /// The dimension of the base that each dimension of the vector runs along; `None` for one that repeats.
    pub along: Few<Option<usize>>,
    /// Whether each dimension of the vector is promised to stay within the base.
    pub in_bounds: Few<bool>,
}

fn along(map: &AffineMap) -> Few<Option<usize>> {
    map.results.iter().map(|result| result.as_dim().map(|dim| dim as usize)).collect()
}

impl Transfer {
    /// Those of `op`.
    pub fn of(op: OpRef) -> Self {
        let flags = op.attr("in_bounds").and_then(Attr::as_array).unwrap_or_default();
        Self {
            base: op.group("base")[0],
            indices: op.group("indices").into(),
            vector: if op.is(&TRANSFER_READ) { op.result(0) } else { op.operand(0) },
            mask: op.group("mask").first().copied(),
            along: op.attr("permutation_map").and_then(Attr::as_affine_map).map(along).unwrap_or_default(),
            in_bounds: flags.iter().map(|flag| flag.as_bool() == Some(true)).collect(),
        }
    }

    /// Whether the vector runs along the last dimensions of the base, in order.
    pub fn is_minor_identity(&self) -> bool {
        let first = self.indices.len().checked_sub(self.along.len());
        first.is_some_and(|first| self.along.iter().copied().eq((first..self.indices.len()).map(Some)))
    }

    /// Whether some element might lie outside the base.
    pub fn may_overrun(&self) -> bool {
        self.in_bounds.contains(&false)
    }

    /// The dimension of the vector that each dimension of a mask belongs to.
    pub fn mask_order(&self) -> Few<usize> {
        mask_order(&self.along)
    }

    pub(super) fn mask_type(&self, ir: &Body) -> Type {
        mask_type(ir.ty(self.vector), &self.along)
    }
}

fn mask_order(along: &[Option<usize>]) -> Few<usize> {
    let mut order: Few<_> = (0..along.len()).filter(|&dimension| along[dimension].is_some()).collect();
    order.sort_by_key(|&dimension| along[dimension]);
    order
}

fn mask_type(vector: Type, along: &[Option<usize>]) -> Type {
    let (dims, order) = (shape::of(vector), mask_order(along));
    shape::vector(order.iter().map(|&dimension| dims[dimension]).chain(order.is_empty().then_some(Dim::UNIT)), Type::I1)
}

pub(super) fn effects(op: OpRef) -> Effects {
    let (is_memory, is_read) = (op.ty(op.group("base")[0]).is_memref(), op.is(&TRANSFER_READ));
    Effects { reads: is_memory && is_read, writes: is_memory && !is_read, ..Effects::NONE }
        .and(super::masking::effects(op))
}

fn is_base(ty: Type) -> bool {
    (ty.is_memref() || ty.is_tensor()) && ty.shape().is_some()
}

/// The map of a transfer that names none.
fn default_map(base: Type, vector: Type) -> Option<AffineMap> {
    let (dims, count) = (rank(base) as u32, rank(vector).checked_sub(rank(base.element()))? as u32);
    match dims.checked_sub(count) {
        Some(first) => Some(AffineMap::new(dims, 0, (first..dims).map(AffineExpr::dim))),
        None => (dims == 0 && vector.dims() == [1]).then(|| AffineMap::new(0, 0, [AffineExpr::constant(0)])),
    }
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let is_read = *state.def == TRANSFER_READ;
    let value = if is_read { None } else { Some((p.operand()?, p.expect(",")?).0) };
    let (base, indices) = (p.operand()?, p.operands_in("[]")?);
    let padding = if is_read { Some((p.expect(",")?, p.operand()?).1) } else { None };
    let mask = p.eat(",").then(|| p.operand()).transpose()?;
    p.attr_dict(state)?;
    let at = p.pos();
    p.expect(":")?;
    let [first, second] = p.types()?[..] else { return Err(p.op_error(at, "requires two types")) };
    let (base_type, vector) = if is_read { (first, second) } else { (second, first) };
    let mut faults =
        [(is_base(base_type), "requires memref or ranked tensor type"), (vector.is_vector(), "requires vector type")];
    faults.rotate_left(usize::from(!is_read));
    if let Some((_, message)) = faults.into_iter().find(|fault| !fault.0) {
        return Err(p.op_error(at, message));
    }
    let map = match state.attr("permutation_map") {
        Some(map) => map,
        None => default_map(base_type, vector).map(Attr::affine_map).ok_or_else(|| {
            p.op_error(at, "expected a custom permutation_map when rank(source) != rank(destination)")
        })?,
    };
    let along = map.as_affine_map().map(along).unwrap_or_default();
    state.set_attr("permutation_map", map);
    if state.attr("in_bounds").is_none() {
        state.set_attr("in_bounds", Attr::array(along.iter().map(|_| Attr::bool(false))));
    }
    p.add_operands_of(state, value.as_slice(), vector)?;
    p.add_operand(state, base, base_type)?;
    p.add_operands_of(state, &indices, Type::INDEX)?;
    p.add_operands_of(state, padding.as_slice(), base_type.element())?;
    if let Some(mask) = mask {
        if base_type.element().is_vector() {
            return Err(p.op_error(mask.pos(), "does not support masks with vector element type"));
        }
        if along.len() != rank(vector) {
            return Err(p.op_error(at, "expected the same rank for the vector and the results of the permutation map"));
        }
        p.add_operand(state, mask, mask_type(vector, &along))?;
    }
    let masks = usize::from(mask.is_some());
    state.set_segments(if is_read { [1, indices.len(), 1, masks] } else { [1, 1, indices.len(), masks] });
    state.results.extend(if is_read { Some(vector) } else { Some(base_type).filter(|ty| ty.is_tensor()) });
    Ok(())
}

pub(super) fn print(p: &mut Printer, op: OpRef) {
    let (transfer, is_read) = (Transfer::of(op), op.is(&TRANSFER_READ));
    p.put((" ", (!is_read).then_some((transfer.vector, ", ")), transfer.base, "[", &transfer.indices, "]"));
    p.put((is_read.then(|| (", ", op.group("padding"))), transfer.mask.map(|mask| (", ", mask))));
    let map = if transfer.is_minor_identity() { "permutation_map" } else { "" };
    p.attr_dict(op, &[OPERAND_SEGMENTS, map, if transfer.in_bounds.contains(&true) { "" } else { "in_bounds" }]);
    let (base, vector) = (op.ty(transfer.base), op.ty(transfer.vector));
    p.put((" : ", List(if is_read { [base, vector] } else { [vector, base] })));
}

fn verify_types(op: OpRef, transfer: &Transfer, map: &AffineMap) -> Result {
    let (base, vector) = (op.ty(transfer.base), op.ty(transfer.vector));
    ensure!(op.attr("masked").is_none(), op, "masked attribute has been removed. Use in_bounds instead.");
    ensure!(is_base(base), op, "requires source to be a memref or ranked tensor type");
    let element = base.element();
    let width = |ty: Type| ty.as_complex().map_or(ty.storage_width(), |part| 2 * part.storage_width());
    let row_bits = |ty: Type| i128::from(width(ty.element())) * i128::from(*ty.dims().last().unwrap_or(&1));
    ensure!(
        row_bits(vector).checked_rem(row_bits(element)).is_none_or(|rest| rest == 0),
        op,
        "requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the {}",
        if element.is_vector() { "minor 1-D vector of the source" } else { "source element type" }
    );
    ensure!(rank(element) <= rank(vector), op, "requires source vector element and vector result ranks to match.");
    let has_all_results = map.results.len() == rank(vector) - rank(element);
    ensure!(has_all_results, op, "requires a permutation_map with result dims of the same rank as the vector type");
    ensure!(!element.is_vector() || transfer.mask.is_none(), op, "does not support masks with vector element type");
    ensure!(map.symbols == 0, op, "requires permutation_map without symbols");
    ensure!(
        map.dims as usize == rank(base),
        op,
        "requires a permutation_map with input dims of the same rank as the source type"
    );
    if let Some(mask) = transfer.mask {
        let (wanted, found) = (transfer.mask_type(op.ir), op.ty(mask));
        ensure!(wanted == found, op, "inferred mask type ('{wanted}') and mask operand type ('{found}') don't match");
    }
    ensure!(
        transfer.in_bounds.len() == map.results.len(),
        op,
        "expects the in_bounds attr of same rank as permutation_map results: {} vs inBounds of size: {}",
        Attr::affine_map(map.clone()),
        transfer.in_bounds.len()
    );
    Ok(())
}

pub(super) fn verify(op: OpRef) -> Result {
    let (transfer, is_read) = (Transfer::of(op), op.is(&TRANSFER_READ));
    let Some(map) = op.attr("permutation_map").and_then(Attr::as_affine_map) else { return Ok(()) };
    let (base, repeats) = (op.ty(transfer.base), |result: &AffineExpr| result.as_constant() == Some(0));
    ensure!(transfer.indices.len() == rank(base), op, "requires {} indices", rank(base));
    ensure!(is_read || !map.results.iter().any(repeats), op, "should not have broadcast dimensions");
    verify_types(op, &transfer, map)?;
    match is_read.then(|| op.ty(op.group("padding")[0])) {
        Some(padding) if base.element().is_vector() => {
            ensure!(padding == base.element(), op, "requires source element type and padding type to match.")
        }
        Some(padding) => {
            ensure!(!padding.is_shaped(), op, "requires valid padding vector elemental type");
            ensure!(padding == base.element(), op, "requires formal padding and source of the same elemental type");
        }
        None => {
            let is_valid = op.result_types().first().copied() == Some(base).filter(|ty| ty.is_tensor());
            ensure!(is_valid, op, "expected a result of the type of its base if that is a tensor, and else none");
        }
    }
    for (index, result) in map.results.iter().enumerate().filter(|(_, result)| !repeats(result)) {
        ensure!(
            result.as_dim().is_some(),
            op,
            "requires a projected permutation_map (at most one dim or the zero constant can appear in each result)"
        );
        let is_new = !map.results[..index].contains(result);
        ensure!(is_new, op, "requires a permutation_map that is a permutation (found one dim used more than once)");
    }
    Ok(())
}
