//! Folds constants, merges equal nodes, turns small branches into selects, and drops the nodes, parameters and blocks that do nothing.
//!
//! LLVM does all this again. It is done here for the analyses, which need to see constant indices and strides.

use spirl_dialects::arith::IntPredicate;
use spirl_ir::prelude::*;

use super::addresses::area_of;
use super::flow;
use super::kernel::{Access, Action, Edge, Id, Kernel, Kind, Node, Storage};
use crate::dialect as llvm;

/// The most that the arms of a branch may weigh together for it to be cheaper to run both than to keep masks.
const MOST_SPECULATED_WEIGHT: usize = 19;

/// Leaves the blocks in reverse post-order.
pub fn simplify(k: &mut Kernel) {
    while fold_and_sweep(k) | (join_blocks(k) || select_in_place_of_branches(k)) {}
}

/// Keeps every block that can be reached. Returns whether anything was folded.
pub fn fold_and_sweep(k: &mut Kernel) -> bool {
    flow::sort(k);
    let (predecessors, mut changed) = (k.predecessors(), false);
    for (index, sources) in predecessors.iter().enumerate() {
        for (position, param) in k.blocks[index].params.clone().into_iter().enumerate() {
            let edges = sources.iter().flat_map(|&source| &k.blocks[source].edges).filter(|edge| edge.to == index);
            let mut passed = edges.map(|edge| k.find(edge.args[position])).filter(|&value| value != param);
            if let Some(only) = passed.next().filter(|&first| passed.all(|other| other == first)) {
                k.replace(param, only);
                changed = true;
            }
        }
        let mut seen = Seen::default();
        for id in k.blocks[index].nodes.clone() {
            k.nodes[id].args = k[id].args.iter().map(|&arg| k.find(arg)).collect();
            let node = k[id].clone();
            fold(k, &node).or_else(|| seen.twin(k, id, node)).into_iter().for_each(|value| k.replace(id, value));
        }
    }
    for index in 0..k.blocks.len() {
        k.map_uses(index, |k, id| k.find(id));
        let known = k.blocks[index].condition.and_then(|condition| k.integer(condition));
        let block = &mut k.blocks[index];
        if known.is_some() || block.condition.is_some() && block.edges[0] == block.edges[1] {
            block.edges.remove(usize::from(known.is_some_and(|condition| !condition.is_zero())));
            (block.condition, changed) = (None, true);
        }
    }
    flow::sort(k);
    sweep(k);
    changed
}

/// The nodes of one block so far.
#[derive(Default)]
struct Seen {
    /// Each with the number of the last write that could have changed its value.
    nodes: HashMap<(Node, usize), Id>,
    /// The last write to each area. The buffers, which a host may let overlap, count as one.
    writes: HashMap<Option<usize>, usize>,
    /// The last node that may have changed any memory.
    barrier: usize,
    count: usize,
}

impl Seen {
    /// An earlier node with the same value as `node`, which is `id`.
    fn twin(&mut self, k: &Kernel, id: Id, node: Node) -> Option<Id> {
        self.count += 1;
        let version = match &node.kind {
            Kind::Op(..) | Kind::Library(_) | Kind::Step { .. } | Kind::Part(_) => 0,
            Kind::Access(access @ Access { action: Action::Load | Action::Store, .. })
                if let Some(area) =
                    access.target.as_ref().map(|it| it.area).or_else(|| area_of(k, *node.args.last()?)) =>
            {
                let is_buffer = matches!(k.areas[area].storage, Storage::Buffer { .. });
                let write = self.writes.entry((!is_buffer).then_some(area)).or_default();
                if access.action == Action::Store {
                    *write = self.count;
                    return None;
                }
                self.barrier.max(*write)
            }
            _ => {
                self.barrier = self.count;
                return None;
            }
        };
        Some(*self.nodes.entry((node, version)).or_insert(id)).filter(|&first| first != id)
    }
}

/// A constant or an argument with the value of `node`.
pub fn fold(k: &mut Kernel, node: &Node) -> Option<Id> {
    let (Kind::Op(def, attr), args, ty) = (&node.kind, &node.args[..], node.ty) else { return None };
    let name = def.name.trim_start_matches("llvm.");
    let [lhs, rhs] = [0, 1].map(|index| k.integer(*args.get(index)?));
    let is_number = |value: Option<&Int>, number| value.is_some_and(|value| value.to_i64() == Some(number));
    let value = match (name, lhs, rhs) {
        ("select", Some(condition), _) => return Some(args[1 + usize::from(condition.is_zero())]),
        ("select", ..) => return Some(args[1]).filter(|&value| value == args[2]),
        ("bitcast", ..) => {
            let bits = k.constant_of(args[0])?.as_splat()?.to_bits();
            return Some(k.constant(Attr::splat(ty, Scalar::from_bits(ty, bits))));
        }
        ("add" | "sub" | "or" | "xor" | "shl" | "lshr" | "ashr", ..) if is_number(rhs, 0) => return Some(args[0]),
        ("mul" | "udiv" | "sdiv", ..) if is_number(rhs, 1) => return Some(args[0]),
        ("add" | "or", ..) if is_number(lhs, 0) => return Some(args[1]),
        ("mul", ..) if is_number(lhs, 1) => return Some(args[1]),
        ("trunc" | "zext" | "sext", Some(value), _) => value.resize(ty.storage_width(), name == "sext"),
        ("icmp", Some(lhs), Some(rhs)) => Int::new(1, IntPredicate::of(attr.as_ref()?.1)?.holds(lhs, rhs).into()),
        (_, Some(lhs), Some(rhs)) => binary(name, lhs, rhs)?,
        _ => return None,
    };
    Some(k.constant(Attr::splat(ty, value)))
}

fn binary(name: &str, lhs: &Int, rhs: &Int) -> Option<Int> {
    Some(match name {
        "add" => lhs.add(rhs),
        "sub" => lhs.sub(rhs),
        "mul" => lhs.mul(rhs),
        "and" => lhs.and(rhs),
        "or" => lhs.or(rhs),
        "xor" => lhs.xor(rhs),
        "udiv" | "sdiv" => lhs.div(rhs, name == "sdiv")?,
        "urem" | "srem" => lhs.rem(rhs, name == "srem")?,
        "shl" => lhs.shl(rhs.shift_count(lhs.width())?),
        "lshr" => lhs.lshr(rhs.shift_count(lhs.width())?),
        "ashr" => lhs.ashr(rhs.shift_count(lhs.width())?),
        _ => return None,
    })
}

/// Drops what no effect and no branch depends on.
fn sweep(k: &mut Kernel) {
    let mut passed = vec![Few::new(); k.nodes.len()];
    for edge in k.blocks.iter().flat_map(|block| &block.edges) {
        k.blocks[edge.to].params.iter().zip(&edge.args).for_each(|(&param, &arg)| passed[param].push(arg));
    }
    let effects = k.placed().filter(|(_, node)| match &node.kind {
        Kind::Access(access) => access.action != Action::Load,
        kind => matches!(kind, Kind::Barrier | Kind::Fence),
    });
    let mut pending: Vec<_> = effects.map(|it| it.0).chain(k.blocks.iter().filter_map(|it| it.condition)).collect();
    let mut is_live = vec![false; k.nodes.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_live[id], true) {
            pending.extend(k[id].args.iter().chain(&passed[id]));
        }
    }
    let kept: Vec<Vec<_>> = k.blocks.iter().map(|block| block.params.iter().map(|&id| is_live[id]).collect()).collect();
    for block in &mut k.blocks {
        block.params.retain(|&id| is_live[id]);
        block.nodes.retain(|&id| is_live[id]);
        for edge in &mut block.edges {
            let mut kept = kept[edge.to].iter();
            edge.args.retain(|_| kept.next() == Some(&true));
        }
    }
}

/// Joins each block to its only predecessor, and takes edges past empty blocks. Returns whether there were any.
fn join_blocks(k: &mut Kernel) -> bool {
    let (predecessors, mut changed) = (k.predecessors(), false);
    for index in 0..k.blocks.len() {
        while let [edge] = &k.blocks[index].edges[..]
            && predecessors[edge.to].len() == 1
            && edge.args.is_empty()
        {
            let to = edge.to;
            let (next, block) = (std::mem::take(&mut k.blocks[to]), &mut k.blocks[index]);
            block.nodes.extend(next.nodes);
            (block.condition, block.edges, changed) = (next.condition, next.edges, true);
        }
    }
    for index in (0..k.blocks.len()).rev() {
        for position in 0..k.blocks[index].edges.len() {
            let to = k.blocks[index].edges[position].to;
            let target = &k.blocks[to];
            if let [onward] = &target.edges[..]
                && target.params.is_empty()
                && target.nodes.is_empty()
                && to > index
                && onward.to > to
            {
                (k.blocks[index].edges[position], changed) = (onward.clone(), true);
            }
        }
    }
    changed
}

/// Runs both arms of each branch whose arms only compute a little, and then meet. Returns whether there were any.
fn select_in_place_of_branches(k: &mut Kernel) -> bool {
    let (predecessors, mut changed) = (k.predecessors(), false);
    for index in (0..k.blocks.len()).rev() {
        let (Some(condition), edges) = (k.blocks[index].condition, &k.blocks[index].edges) else { continue };
        let arm = |edge: &Edge| match &k.blocks[edge.to].edges[..] {
            [onward] if predecessors[edge.to].len() == 1 && edge.args.is_empty() => (Some(edge.to), onward.clone()),
            _ => (None, edge.clone()),
        };
        let [(first, yes), (second, no)] = [arm(&edges[0]), arm(&edges[1])];
        let arms: Few<_> = first.into_iter().chain(second).collect();
        let only_compute =
            |&arm: &usize| k.blocks[arm].nodes.iter().all(|&id| matches!(k[id].kind, Kind::Op(..) | Kind::Step { .. }));
        if yes.to != no.to || !arms.iter().all(only_compute) || k.weight(arms.iter().copied()) > MOST_SPECULATED_WEIGHT
        {
            continue;
        }
        for arm in arms {
            let nodes = std::mem::take(&mut k.blocks[arm]).nodes;
            k.blocks[index].nodes.extend(nodes);
        }
        k.at = index;
        let args = yes.args.iter().zip(no.args).map(|(&yes, no)| k.op(&llvm::SELECT, &[condition, yes, no])).collect();
        k.end(None, [Edge { to: yes.to, args }]);
        changed = true;
    }
    changed
}
