//! Joins the accesses of one invocation to neighbouring words, such as `a[3 * i]`, `a[3 * i + 1]` and `a[3 * i + 2]`.
//!
//! Where the lanes are far apart, each then needs one load or store for all of them.

use spirl_ir::prelude::*;

use super::kernel::{Access, Action, Id, Kernel, Kind, Run, Storage, Target, bytes_of};
use super::shapes::Shape;
use crate::dialect as llvm;

const WORD: u64 = 4;
const MOST_WORDS: usize = 4;
/// The most terms of a sum that are looked at.
const MOST_ADDENDS: usize = 16;

/// What the accesses of a run have in common: all but their place in it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Family {
    access: Access,
    ty: Type,
    /// The terms of the sum that the innermost index is, without the constant if that gives the place.
    addends: Few<Id>,
    outer: Few<Id>,
    /// Changes with each node that the accesses must not be moved across.
    epoch: (usize, usize),
}

/// The place of an access in its family, its position in its block, and its node.
type Member = (i64, usize, Id);

/// Returns whether it joined any.
pub fn join(k: &mut Kernel, shapes: &[Shape]) -> bool {
    let mut changed = false;
    for block in 0..k.blocks.len() {
        let (mut replacements, mut moved) = (HashMap::new(), HashMap::new());
        for mut members in families(k, block, shapes) {
            members.sort_unstable();
            // Two stores to one place must keep their order.
            let is_distinct = members.windows(2).all(|pair| pair[0].0 != pair[1].0);
            let runs = members.chunk_by(|a, b| b.0 == a.0 + 1).flat_map(|run| run.chunks(MOST_WORDS));
            for run in runs.filter(|run| is_distinct && run.len() > 1) {
                let (position, nodes) = merge(k, run);
                moved.extend(run.iter().enumerate().map(|(part, member)| (member.2, (nodes[1], part))));
                replacements.insert(position, nodes);
            }
        }
        changed |= !moved.is_empty();
        for (position, id) in std::mem::take(&mut k.blocks[block].nodes).into_iter().enumerate() {
            if let (Kind::Part(_), Some(&(access, part))) =
                (&k[id].kind, k[id].args.first().and_then(|it| moved.get(it)))
            {
                (k.nodes[id].kind, k.nodes[id].args[0]) = (Kind::Part(part), access);
            }
            let kept = Some(id).filter(|id| !moved.contains_key(id));
            k.blocks[block].nodes.extend(replacements.remove(&position).into_iter().flatten().chain(kept));
        }
    }
    changed
}

/// The terms of the sum `id` that are not constant, in order, and the sum of the others.
fn addends(k: &Kernel, id: Id) -> (Few<Id>, i64) {
    let (mut terms, mut constant, mut pending) = (Few::new(), 0i64, vec![id]);
    for step in 0.. {
        let Some(id) = pending.pop() else { break };
        match (&k[id].kind, k.integer(id)) {
            (_, Some(number)) => constant = constant.wrapping_add(number.low_i64()),
            (&Kind::Op(def, _), _) if def == &llvm::ADD && step < MOST_ADDENDS => pending.extend(&k[id].args),
            _ => terms.push(id),
        }
    }
    terms.sort_unstable();
    (terms, constant)
}

fn run_of(target: &Target) -> Run {
    if target.terms[0].stride == WORD { Run::Elements } else { Run::Members }
}

/// Whether the lanes are far enough apart that they gain nothing from being accessed together.
fn is_sparse(target: &Target, indices: &[Id], shapes: &[Shape]) -> bool {
    let steps = target
        .terms
        .iter()
        .zip(indices)
        .map(|(term, &index)| Some(term.stride as i64 * shapes[index].linear()?.stride));
    steps.sum::<Option<i64>>().is_none_or(|step| step.unsigned_abs() > WORD)
}

fn families(k: &Kernel, block: usize, shapes: &[Shape]) -> Vec<Vec<Member>> {
    let (mut families, mut numbers) = (Vec::<Vec<Member>>::new(), HashMap::new());
    // For each area, the family of the last store if nothing has followed it, and how often that has changed.
    let (mut epochs, mut fences) = (vec![(None, 0); k.areas.len()], 0);
    for (position, &id) in k.blocks[block].nodes.iter().enumerate() {
        let Kind::Access(access @ Access { action: Action::Load | Action::Store, target: Some(target), .. }) =
            &k[id].kind
        else {
            fences +=
                usize::from(!matches!(k[id].kind, Kind::Op(..) | Kind::Part(_) | Kind::Library(_) | Kind::Carry(_)));
            continue;
        };
        let (indices, storage) = (&k[id].args[access.values()..], &k.areas[target.area].storage);
        let may_alias = matches!(storage, Storage::Buffer { may_alias: true, .. });
        let can_join = access.count == 1 && bytes_of(k[id].ty) == WORD && *storage != Storage::Private && !may_alias;
        let member = (can_join && is_sparse(target, indices, shapes)).then(|| {
            let (mut target, (addends, constant)) = (target.clone(), addends(k, indices[0]));
            let (addends, place) = match run_of(&target) {
                Run::Elements => (addends, constant),
                Run::Members => (indices[..1].into(), (target.offset / WORD) as i64),
            };
            target.offset %= if run_of(&target) == Run::Members { WORD } else { u64::MAX };
            let access = Access { target: Some(target), ..access.clone() };
            (Family { access, ty: k[id].ty, addends, outer: indices[1..].into(), epoch: (0, 0) }, place)
        });
        let (last_store, epoch) = &mut epochs[target.area];
        let store = (access.action == Action::Store).then(|| member.as_ref().map(|it| it.0.clone()));
        *epoch += usize::from(store != *last_store || store == Some(None));
        *last_store = store;
        let fits = |place: &i64| place.abs() < 1 << 30 && !(1..MOST_WORDS as u64).contains(&target.terms[0].count);
        if let Some((family, place)) = member.filter(|it| fits(&it.1)) {
            let number = *numbers.entry(Family { epoch: (*epoch, fences), ..family }).or_insert(families.len());
            families.resize_with(families.len().max(number + 1), Vec::new);
            families[number].push((place, position, id));
        }
    }
    families
}

/// The position of the joined access, which is that of the first load or the last store, its index and itself.
fn merge(k: &mut Kernel, run: &[Member]) -> (usize, [Id; 2]) {
    let Kind::Access(lowest @ Access { target: Some(target), .. }) = &k[run[0].2].kind.clone() else {
        unreachable!("the members are accesses")
    };
    let (is_store, mut target) = (lowest.action == Action::Store, target.clone());
    let &(place, position, anchor) = run.iter().min_by_key(|it| if is_store { !it.1 } else { it.1 }).unwrap_or(&run[0]);
    let (kind, mut indices) = (run_of(&target), Few::from(&k[anchor].args[lowest.values()..]));
    let back = k.int(k[indices[0]].ty, if kind == Run::Elements { place - run[0].0 } else { 0 });
    let index = k.loose(Kind::Op(&llvm::SUB, None), &[indices[0], back], k[back].ty);
    indices[0] = index;
    if kind == Run::Elements {
        target.terms[0].count = target.terms[0].count.saturating_sub(run.len() as u64 - 1);
    }
    let args: Few<_> = run.iter().filter(|_| is_store).map(|member| k[member.2].args[0]).chain(indices).collect();
    let access = Access { action: lowest.action, count: run.len(), target: Some(Target { run: Some(kind), ..target }) };
    (position, [index, k.loose(Kind::Access(access), &args, k[anchor].ty)])
}
