//! Turns the private variables that are only accessed at constant places into values.

use std::collections::BTreeMap;

use spirl_ir::prelude::*;

use super::kernel::{Action, Id, Kernel, Kind, Storage, bytes_of};
use super::{addresses, flow};

/// One scalar of a variable: its area and its offset.
type Slot = (usize, u64);

/// Returns whether there were any. The blocks must be in reverse post-order.
pub fn promote(k: &mut Kernel) -> bool {
    let accesses = promotable(k);
    if !accesses.is_empty() {
        let idom = flow::dominators(k);
        let parameters = add_parameters(k, &accesses, &idom);
        rename(k, &accesses, &parameters, &idom);
    }
    !accesses.is_empty()
}

/// The slots of each access to a variable that can go.
fn promotable(k: &Kernel) -> HashMap<Id, Few<Slot>> {
    let (mut stays, mut types, mut accesses) = (addresses::escaping(k), BTreeMap::new(), HashMap::new());
    for (id, access, target) in addresses::traced(k).filter(|it| k.areas[it.2.area].storage == Storage::Private) {
        let (area, ty) = (target.area, k[id].ty);
        let slots: Few<_> =
            (0..access.count as u64).map(|index| (area, target.offset + index * bytes_of(ty))).collect();
        let fits = |slot: &Slot| *types.entry(*slot).or_insert(ty) == ty && slot.1 + bytes_of(ty) <= k.areas[area].size;
        let is_plain = matches!(access.action, Action::Load | Action::Store) && target.terms.is_empty();
        stays[area] |= !is_plain || !slots.iter().all(fits);
        accesses.insert(id, slots);
    }
    for ((&(area, offset), &ty), &next) in types.iter().zip(types.keys().skip(1)) {
        stays[area] |= (area, offset + bytes_of(ty)) > next;
    }
    accesses.retain(|_, slots| !stays[slots[0].0]);
    accesses
}

/// Gives each block a parameter for each slot whose stores meet there, and lists these slots with them.
fn add_parameters(k: &mut Kernel, accesses: &HashMap<Id, Few<Slot>>, idom: &[usize]) -> Vec<Vec<(Slot, Id)>> {
    let mut frontiers = vec![Few::new(); k.blocks.len()];
    for (join, sources) in k.predecessors().into_iter().enumerate() {
        for mut block in sources {
            while block != idom[join] && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = idom[block];
            }
        }
    }
    let mut writers: BTreeMap<Slot, (Type, Vec<usize>)> = BTreeMap::new();
    for (index, block) in k.blocks.iter().enumerate() {
        let stores =
            block.nodes.iter().filter(|&&id| k[id].args.len() > 1).filter_map(|id| Some((*id, accesses.get(id)?)));
        for (id, slots) in stores {
            slots.iter().for_each(|&slot| writers.entry(slot).or_insert((k[id].ty, Vec::new())).1.push(index));
        }
    }
    let mut parameters: Vec<Vec<(Slot, Id)>> = vec![Vec::new(); k.blocks.len()];
    for (slot, (ty, mut pending)) in writers {
        while let Some(block) = pending.pop() {
            for &join in &frontiers[block] {
                if parameters[join].last().is_none_or(|last| last.0 != slot) {
                    let param = k.loose(Kind::Parameter, &[], ty);
                    k.blocks[join].params.push(param);
                    parameters[join].push((slot, param));
                    pending.push(join);
                }
            }
        }
    }
    parameters
}

fn rename(k: &mut Kernel, accesses: &HashMap<Id, Few<Slot>>, parameters: &[Vec<(Slot, Id)>], idom: &[usize]) {
    // What each slot holds in each block, so far or at its end. One that has not been written holds zero.
    let mut held: HashMap<(usize, Slot), Id> = HashMap::new();
    let read = |k: &mut Kernel, held: &mut HashMap<_, _>, block: usize, slot, ty| {
        let mut dominators = std::iter::successors(Some(block), |&block| (block > 0).then(|| idom[block]));
        let value = dominators.find_map(|block| held.get(&(block, slot)).copied()).unwrap_or_else(|| k.int(ty, 0));
        *held.entry((block, slot)).or_insert(value)
    };
    for (index, own) in parameters.iter().enumerate() {
        held.extend(own.iter().map(|&(slot, param)| ((index, slot), param)));
        let mut loaded = HashMap::new();
        for id in std::mem::take(&mut k.blocks[index].nodes) {
            match (&k[id].kind, accesses.get(&id)) {
                (Kind::Access(access), Some(slots)) if access.action == Action::Store => {
                    held.extend(slots.iter().zip(&k[id].args).map(|(&slot, &value)| ((index, slot), value)));
                }
                (_, Some(slots)) => {
                    let values: Few<_> = slots.iter().map(|&slot| read(k, &mut held, index, slot, k[id].ty)).collect();
                    loaded.insert(id, values);
                }
                (&Kind::Part(part), _) if loaded.contains_key(&k[id].args[0]) => {
                    k.replace(id, loaded[&k[id].args[0]][part])
                }
                _ => k.blocks[index].nodes.push(id),
            }
        }
        for position in 0..k.blocks[index].edges.len() {
            for &(slot, param) in &parameters[k.blocks[index].edges[position].to] {
                let value = read(k, &mut held, index, slot, k[param].ty);
                k.blocks[index].edges[position].args.push(value);
            }
        }
    }
}
