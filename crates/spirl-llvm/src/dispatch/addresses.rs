//! Finds the area of each access, and the indices that have to be checked on the way there.

use spirl_ir::prelude::*;

use super::kernel::{Access, Action, Id, Kernel, Kind, Node, Storage, Target, Term, bytes_of};
use super::{MOST_BUFFER_BYTES, simplify};
use crate::dialect as llvm;

/// The largest array of constants that becomes a table.
const MOST_TABLE_BYTES: u64 = 1 << 24;

/// The pointer to the start of an area. Areas lie so far apart that no index leads from one to another.
fn base_address(area: usize) -> i64 {
    (area as i64 + 1).wrapping_shl(46)
}

/// The area that `pointer` points into, unless that depends on the way there.
pub fn area_of(k: &Kernel, mut pointer: Id) -> Option<usize> {
    while let Kind::Step { .. } = k[pointer].kind {
        pointer = k[pointer].args[0];
    }
    if let Kind::Base(area) = k[pointer].kind { Some(area) } else { None }
}

/// Where `pointer` leads, with the index of each term, if checking these one by one keeps the sum within 32 bits.
pub fn trace(k: &Kernel, mut pointer: Id) -> Option<(Target, Few<Id>)> {
    let (mut offset, mut terms, mut indices, mut free_stride) = (0i64, Few::new(), Few::new(), None);
    while let Kind::Step { stride, count } = k[pointer].kind {
        require!(stride < MOST_BUFFER_BYTES);
        let is_inside = |&index: &i64| count.is_none_or(|count| index >= 0 && (count == 0 || (index as u64) < count));
        match k.integer(k[pointer].args[1]).and_then(Int::to_i64).filter(is_inside) {
            Some(index) => offset = offset.checked_add(index.checked_mul(stride as i64)?)?,
            None => {
                terms.push(Term { stride, count: count.unwrap_or(0) });
                indices.push(k[pointer].args[1]);
                free_stride = free_stride.or(count.is_none().then_some(stride));
            }
        }
        pointer = k[pointer].args[0];
    }
    let (area, offset) = (area_of(k, pointer)?, u64::try_from(offset).ok()?);
    let reach =
        terms.iter().try_fold(offset, |sum, it| sum.checked_add(it.count.saturating_sub(1).checked_mul(it.stride)?))?;
    // A negative index is out of bounds only if nothing else can make up for it.
    require!(free_stride.is_none_or(|stride| terms.len() == 1 && offset < stride));
    require!(reach < MOST_BUFFER_BYTES && terms.iter().filter(|term| term.count == 0).count() <= 1);
    Some((Target { area, offset, terms, run: None }, indices))
}

/// For each area, whether some use of it is not an access that [`trace`] can follow.
pub fn escaping(k: &Kernel) -> Vec<bool> {
    let mut escapes = vec![false; k.areas.len()];
    let passed = k.blocks.iter().flat_map(|block| &block.edges).flat_map(|edge| &edge.args);
    let used = k.placed().flat_map(|(_, node)| match (&node.kind, node.args.split_last()) {
        (Kind::Step { .. }, _) => &node.args[1..],
        (Kind::Access(_), Some((&pointer, values))) if trace(k, pointer).is_some() => values,
        _ => &node.args[..],
    });
    passed.chain(used).filter_map(|&value| area_of(k, value)).for_each(|area| escapes[area] = true);
    escapes
}

/// Each access of `k` that [`trace`] can follow, and where it leads.
pub fn traced(k: &Kernel) -> impl Iterator<Item = (Id, &Access, Target)> {
    k.placed().filter_map(|(id, node)| match &node.kind {
        Kind::Access(access) => Some((id, access, trace(k, *node.args.last()?)?.0)),
        _ => None,
    })
}

/// Makes a table of each private area that is only ever given constants, one for each place.
fn find_tables(k: &mut Kernel, escapes: &[bool]) {
    let is_candidate =
        |area: usize| k.areas[area].storage == Storage::Private && k.areas[area].size <= MOST_TABLE_BYTES;
    let mut tables: Vec<_> =
        (0..escapes.len()).map(|area| (!escapes[area] && is_candidate(area)).then(HashMap::new)).collect();
    for (id, access, target) in traced(k).filter(|it| it.1.action != Action::Load) {
        let (mut bytes, table) = (Vec::new(), &mut tables[target.area]);
        let constants = k[id].args[..access.values()].iter().map_while(|&value| k.constant_of(value)?.as_splat());
        let known =
            constants.map(|value| value.to_bits().write_le_bytes(bytes_of(k[id].ty) as usize, &mut bytes)).count();
        let is_fixed = access.action == Action::Store && target.terms.is_empty() && known == access.count;
        let agrees = |table: &mut HashMap<u64, u8>| {
            (target.offset..).zip(bytes).all(|(at, byte)| *table.entry(at).or_insert(byte) == byte)
        };
        if !is_fixed || !table.as_mut().is_some_and(agrees) {
            *table = None;
        }
    }
    for (area, table) in k.areas.iter_mut().zip(tables).filter_map(|(area, table)| Some((area, table?))) {
        area.storage = Storage::Table((0..area.size).map(|at| table.get(&at).copied().unwrap_or(0)).collect());
    }
}

/// Gives each access its target, and turns the pointers that are left into numbers.
pub fn resolve(k: &mut Kernel) {
    simplify::simplify(k);
    let escapes = escaping(k);
    find_tables(k, &escapes);
    let mut results = HashMap::new();
    rewrite(k, |k, id, node| match node.kind {
        Kind::Access(access) => {
            let (values, pointer) = (&node.args[..access.values()], node.args[access.values()]);
            let mut targets: Vec<_> = trace(k, pointer).into_iter().collect();
            // Any other pointer is tried on each area that it could be in, where all but one find it out of bounds.
            let (own, is_open) = (area_of(k, pointer), targets.is_empty());
            for area in (0..escapes.len()).filter(|&area| is_open && escapes[area] && own.is_none_or(|own| own == area))
            {
                let target = Target { area, offset: 0, terms: [Term { stride: 1, count: 0 }].into(), run: None };
                targets.push((target, [k.with(&llvm::SUB, pointer, base_address(area))].into()));
            }
            let zero = k.int(node.ty, 0);
            let mut read: Few<_> = std::iter::repeat_n(zero, access.count).collect();
            for (target, indices) in targets {
                if access.values() > 0 && matches!(k.areas[target.area].storage, Storage::Push | Storage::Table(_)) {
                    continue;
                }
                let access = Access { target: Some(target), ..access };
                for (whole, part) in read.iter_mut().zip(k.access(access, &[values, &indices].concat(), node.ty)) {
                    *whole = if *whole == zero { part } else { either(k, *whole, part) };
                }
            }
            results.insert(id, read);
            Some(zero)
        }
        Kind::Part(index) => results.get(&node.args[0]).map(|read| read[index]),
        _ => None,
    });
    rewrite(k, |k, _, node| {
        let Kind::Step { stride, .. } = node.kind else { return None };
        let index = k.resize(node.args[1], Type::I64, true);
        let distance = k.with(&llvm::MUL, index, stride as i64);
        Some(k.op(&llvm::ADD, &[node.args[0], distance]))
    });
    for id in 0..k.nodes.len() {
        if let Kind::Base(area) = k[id].kind {
            let address = k.int(Type::I64, base_address(area));
            k.replace(id, address);
        }
    }
    simplify::simplify(k);
}

/// Marks the areas with accesses of several sizes, which may overlap where pointers can be cast.
pub fn note_puns(k: &mut Kernel) {
    let sized = |(_, node): (Id, &Node)| match &node.kind {
        Kind::Access(Access { target: Some(target), .. }) => Some((target.area, bytes_of(node.ty))),
        _ => None,
    };
    let mut firsts = HashMap::new();
    for (area, size) in k.placed().filter_map(sized).collect::<Vec<_>>() {
        k.areas[area].is_punned |= *firsts.entry(area).or_insert(size) != size;
    }
}

/// The one of two values that is not all zeros.
fn either(k: &mut Kernel, first: Id, second: Id) -> Id {
    let bits = [first, second].map(|value| k.bits(value));
    let both = k.op(&llvm::OR, &bits);
    k.cast(&llvm::BITCAST, both, k[first].ty)
}

/// Replaces each node for which `change` gives another. What `change` adds takes the node's place.
fn rewrite(k: &mut Kernel, mut change: impl FnMut(&mut Kernel, Id, Node) -> Option<Id>) {
    for index in 0..k.blocks.len() {
        k.at = index;
        for id in std::mem::take(&mut k.blocks[index].nodes) {
            match change(k, id, k[id].clone()) {
                Some(new) => k.replace(id, new),
                None => k.blocks[index].nodes.push(id),
            }
        }
    }
}
