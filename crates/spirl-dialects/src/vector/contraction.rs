//! `vector.contract` and `vector.outerproduct`: their parts, syntax and checks.

use spirl_ir::prelude::*;

use super::shape::{self, Dim, rank};
use super::{IteratorType, Kind};

/// The loops that a `vector.contract` stands for.
#[derive(Clone, Debug)]
pub struct Contraction {
    /// For the left, right and accumulator operands, the loop that indexes each dimension.
    pub loops: [Few<usize>; 3],
    /// Whether each loop is summed over.
    pub is_reduction: Few<bool>,
}

fn items(op: OpRef, name: &str) -> &'static [Attr] {
    op.attr(name).and_then(Attr::as_array).unwrap_or_default()
}

impl Contraction {
    /// Those of `op`.
    pub fn of(op: OpRef) -> Self {
        let loops = |operand: usize| {
            let results = items(op, "indexing_maps")[operand].as_affine_map().into_iter().flat_map(|map| &map.results);
            results.filter_map(|result| result.as_dim().map(|dim| dim as usize)).collect()
        };
        let is_reduction = items(op, "iterator_types").iter().map(|&kind| kind == IteratorType::Reduction.attr());
        Self { loops: [0, 1, 2].map(loops), is_reduction: is_reduction.collect() }
    }

    /// The dimension of operand `operand` that loop `index` runs over.
    fn dim(&self, op: OpRef, operand: usize, index: usize) -> Option<Dim> {
        Some(shape::of(op.operand_type(operand))[self.loops[operand].iter().position(|&own| own == index)?])
    }

    /// The extent of each loop.
    pub fn extents(&self, op: OpRef) -> Few<Dim> {
        (0..self.is_reduction.len()).filter_map(|index| self.dim(op, 0, index).or(self.dim(op, 1, index))).collect()
    }
}

pub(super) fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let at = p.pos();
    let attrs = p.attr()?.as_dict().ok_or_else(|| p.op_error(at, "invalid kind of attribute specified"))?;
    state.set_attrs(attrs.iter().copied());
    let operands = p.operands()?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let mut types = p.types()?;
    p.expect("into")?;
    types.push(p.ty()?);
    state.results.extend(types.last());
    p.add_operands(state, &operands[..operands.len().min(3)], &types)?;
    let names = state.attr("iterator_types").and_then(Attr::as_array);
    let names = names.ok_or_else(|| p.op_error(at, "expected \"iterator_types\" array attribute"))?;
    let kinds = names.iter().map(|&name| match name.as_str() {
        Some(name) => (IteratorType::DEF.case(&name).map(|kind| IteratorType::DEF.attr(kind)))
            .ok_or_else(|| p.op_error(at, format_args!("unexpected iterator_type ({name})"))),
        None => Ok(name),
    });
    state.set_attr("iterator_types", Attr::array(kinds.collect::<Result<Few<_>>>()?));
    if operands.len() > 3 {
        Err(p.op_error(state.pos, "expected zero or exactly 2 vector mask operands"))
    } else {
        Ok(())
    }
}

pub(super) fn print(p: &mut Printer, op: OpRef) {
    let names = items(op, "iterator_types")
        .iter()
        .filter_map(|&kind| IteratorType::of(kind))
        .map(|kind| Attr::string(kind.name()));
    p.put((" {indexing_maps = ", op.attr("indexing_maps"), ", iterator_types = ", Attr::array(names)));
    p.put((", kind = ", op.attr("kind"), "} ", op.operands()));
    p.attr_dict(op, &["indexing_maps", "iterator_types", "kind"]);
    p.put((" : ", &op.operand_types()[..2], " into ", op.result_type()));
}

/// Checks that `op`, which the message calls `what`, can combine its elements as its `kind` says.
fn verify_kind(op: OpRef, what: &str) -> Result {
    let is_kind = op.attr("kind").is_none_or(|kind| Kind::of(kind).is_some());
    ensure!(is_kind, op, "expected 'kind' attribute of type CombiningKind (e.g. 'vector.kind<add>')");
    ensure!(Kind::of_op(op).op(op.result_type().element()).is_some(), op, "unsupported {what} type");
    Ok(())
}

fn verify_maps(op: OpRef) -> Result {
    let (maps, loops) = (items(op, "indexing_maps"), items(op, "iterator_types").len());
    let maps: Option<Few<_>> = maps.iter().map(|map| map.as_affine_map()).collect();
    let maps = maps
        .filter(|maps| maps.len() == 3)
        .ok_or_else(|| op.error("expected an indexing map for each vector operand"))?;
    for (index, map) in maps.into_iter().enumerate() {
        let outputs = shape::of(op.operand_type(index)).len();
        ensure!(map.symbols == 0, op, "expected indexing map {index} to have no symbols");
        ensure!(map.dims as usize == loops, op, "expected indexing map {index} to have {loops} number of inputs");
        ensure!(map.results.len() == outputs, op, "expected indexing map {index} to have {outputs} number of outputs");
        let mut results = map.results.iter().enumerate();
        let is_projection =
            results.all(|(at, result)| result.as_dim().is_some() && !map.results[..at].contains(result));
        ensure!(is_projection, op, "expected indexing map {index} to be a projected permutation of its inputs");
    }
    Ok(())
}

pub(super) fn verify(op: OpRef) -> Result {
    let (element, result) = (op.operand_type(0).element(), op.result_type());
    ensure!(!element.is_integer() || element.is_signless(), op, "only supports signless integer types");
    verify_maps(op)?;
    let contraction = Contraction::of(op);
    let shared = |is_reduction: bool| {
        let loops =
            (0..contraction.is_reduction.len()).filter(|&index| contraction.is_reduction[index] == is_reduction);
        loops.filter_map(|index| contraction.dim(op, 0, index).zip(contraction.dim(op, 1, index))).collect::<Few<_>>()
    };
    ensure!(!shared(true).is_empty(), op, "expected at least one contracting dimension pair");
    ensure!(shared(true).iter().all(|(lhs, rhs)| lhs.size == rhs.size), op, "invalid contracting dimension map");
    ensure!(shared(false).iter().all(|(lhs, rhs)| lhs.size == rhs.size), op, "invalid batch dimension map");
    let is_scalar = rank(op.operand_type(0)) + rank(op.operand_type(1)) == 2 * shared(true).len();
    let types = [op.operand_type(2), result];
    ensure!(types.iter().all(|ty| ty.is_vector() != is_scalar), op, "invalid accumulator/result vector shape");
    let extents = contraction.extents(op);
    ensure!(
        extents.len() == contraction.is_reduction.len(),
        op,
        "expected all dimensions to be either a LHS or a RHS dimension"
    );
    let wanted = shape::vector(contraction.loops[2].iter().map(|&index| extents[index]), result.element());
    ensure!(is_scalar || types == [wanted; 2], op, "invalid accumulator/result vector shape, expected: '{wanted}'");
    verify_kind(op, "contraction")
}

pub(super) fn parse_outer_product(p: &mut Parser, state: &mut OpState) -> Result {
    let operands = p.operands()?;
    p.attr_dict(state)?;
    let (lhs, (), rhs) = (p.colon_type()?, p.expect(",")?, p.ty()?);
    if operands.len() < 2 {
        return Err(p.op_error(state.pos, "expected at least 2 operands"));
    }
    if !lhs.is_vector() {
        return Err(p.op_error(state.pos, "expected vector type for operand #1"));
    }
    let result = shape::vector([lhs, rhs].into_iter().filter_map(|ty| shape::of(ty).first().copied()), lhs.element());
    state.results.push(result);
    p.add_operands(state, &operands, &[lhs, rhs, result][..operands.len().min(3)])
}

pub(super) fn print_outer_product(p: &mut Printer, op: OpRef) {
    p.put((" ", op.operands()));
    p.attr_dict(op, if op.operands().len() == 2 { &["kind"] } else { &[] });
    p.put((" : ", &op.operand_types()[..2]));
}

pub(super) fn verify_outer_product(op: OpRef) -> Result {
    let (lhs, rhs, result) = (shape::of(op.operand_type(0)), shape::of(op.operand_type(1)), op.result_type());
    ensure!(lhs.len() == 1, op, "expected 1-d vector for operand #1");
    ensure!(rhs.len() == 1 || !op.operand_type(1).is_vector(), op, "expected 1-d vector for operand #2");
    ensure!(rank(result) == 1 + rhs.len(), op, "expected {}-d vector result", 1 + rhs.len());
    for (number, (dim, &size)) in (1..).zip(lhs.iter().chain(&rhs).zip(result.dims())) {
        ensure!(dim.size == size, op, "expected #{number} operand dim to match result dim #{number}");
    }
    ensure!(
        rhs.iter().all(|dim| dim.scalable || !lhs[0].scalable),
        op,
        "expected either both or only #2 operand dim to be scalable"
    );
    ensure!(
        op.group("acc").iter().all(|&acc| op.ty(acc) == result),
        op,
        "expected operand #3 of same type as result type"
    );
    verify_kind(op, "outerproduct")
}
