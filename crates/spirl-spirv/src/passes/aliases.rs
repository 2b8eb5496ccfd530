//! `--spirv-unify-aliased-resource`: one variable for each binding, for targets that allow no more.

use spirl_ir::prelude::*;
use spirl_pass::{Pass, PassDef};

use super::refusal;
use crate::ops::structure::symbol_in;
use crate::{bit_width as bits, *};

/// Reaches all the aliased buffers at one binding through one of them.
pub static UNIFY_ALIASED_RESOURCE: PassDef =
    PassDef::new("spirv-unify-aliased-resource", "Reach the aliased buffers of a binding through one variable", run)
        .on("spirv.module");

/// A variable that holds one runtime array of numbers or vectors, without padding.
#[derive(Clone, Copy)]
struct Buffer {
    op: Op,
    name: Sym,
    ty: Type,
    element: Type,
}

impl Buffer {
    fn of(ir: &Body, op: Op) -> Option<Self> {
        let ty = ir.attr(op, "type")?.as_type()?;
        let [member] = &*ty.pointee().as_struct()?.members else { return None };
        let array =
            member.ty.as_array().filter(|array| array.length == Length::Runtime && member.offset.unwrap_or(0) == 0)?;
        let element = Some(array.element).filter(|&it| types::is_scalar_or_vector(it) && it.element() != Type::I1)?;
        require!(array.stride <= bits(element) / 8 && element.member_count().is_none_or(|count| count % 2 == 0));
        Some(Self { op, name: ir.symbol_name(op)?, ty, element })
    }
}

/// The buffer in whose elements those of all the others can be said: the smallest vector, or else scalar.
fn canonical(buffers: &[Buffer]) -> Option<Buffer> {
    let chosen = *buffers.iter().min_by_key(|it| (!it.element.is_vector(), bits(it.element)))?;
    let storage = |it: &Buffer| it.ty.as_pointer().map(|pointer| pointer.storage);
    let fits = |it: &Buffer| {
        let is_whole = !it.element.is_vector() || bits(it.element).is_multiple_of(bits(chosen.element));
        is_whole
            && bits(it.element.element()).is_multiple_of(bits(chosen.element.element()))
            && storage(it) == storage(&chosen)
    };
    buffers.iter().all(fits).then_some(chosen)
}

fn run(pass: &mut Pass) -> Result {
    let (module, mut bindings) = (&mut *pass.ir, Vec::<((Attr, Attr), Vec<Op>)>::new());
    let mut positions = HashMap::new();
    for op in module.walk().filter(|&op| module.is(op, &GLOBAL_VARIABLE) && module.attr(op, "aliased").is_some()) {
        let Some(binding) = module.attr(op, "descriptor_set").zip(module.attr(op, "binding")) else { continue };
        let position =
            *positions.entry(binding).or_insert_with(|| (bindings.push((binding, Vec::new())), bindings.len() - 1).1);
        bindings[position].1.push(op);
    }
    let mut replaced = HashMap::new();
    for (_, variables) in bindings {
        let buffers: Option<Vec<_>> = variables.iter().map(|&op| Buffer::of(module, op)).collect();
        let chosen = buffers.as_deref().and_then(canonical);
        chosen
            .map(|it| it.op)
            .or((variables.len() == 1).then_some(variables[0]))
            .into_iter()
            .for_each(|op| module.set_attr(op, "aliased", None));
        let Some((buffers, chosen)) = buffers.zip(chosen) else { continue };
        replaced.extend(buffers.into_iter().filter(|it| it.op != chosen.op).map(|it| (it.name, (it, chosen))));
    }
    for function in module.isolated_ops() {
        let mut b = Builder::new(module.inner_mut(function), None);
        for op in b.walk().filter(|&op| b.is(op, &ADDRESS_OF)).collect::<Vec<_>>() {
            let Some(&(from, to)) = replaced.get(&symbol_in(b.view(op), "variable")) else { continue };
            let address = b.result(op, 0);
            b.set_attr(op, "variable", Attr::symbol(to.name));
            b.set_type(address, to.ty);
            for chain in b.users(address).filter(|_| from.ty != to.ty).collect::<Few<_>>() {
                redirect(&mut b, chain, from.element, to.element)?;
            }
        }
    }
    replaced.values().for_each(|(from, _)| module.erase(from.op));
    module.rename_symbol_uses(&|name| replaced.get(&name).map_or(name, |(_, to)| to.name));
    super::interface::drop_repeats(module);
    Ok(())
}

fn with_constant(b: &mut Builder, def: &'static OpDef, index: Value, constant: u32) -> Value {
    let constant = splat(b, b.ir.ty(index), constant.into());
    b.apply(def, &[index, constant])
}

/// Makes `chain`, which led to an element of type `from`, lead to the same bytes among elements of type `to`.
fn redirect(b: &mut Builder, chain: Op, from: Type, to: Type) -> Result {
    let unfit = |b: &Builder| refusal(b, chain, "it does not lead to one whole element of an aliased buffer");
    if from == to && b.is(chain, &ACCESS_CHAIN) && b.operands(chain).len() > 2 {
        return Ok(());
    }
    let (&[base, member, index], true) = (b.operands(chain), b.is(chain, &ACCESS_CHAIN)) else { return Err(unfit(b)) };
    b.before(chain);
    let indices = if to.is_vector() && !from.is_vector() {
        let ratio = Some(bits(to) / bits(from)).filter(|&ratio| ratio > 0).ok_or_else(|| unfit(b))?;
        let (divisor, parts) = (splat(b, b.ir.ty(index), ratio.into()), bits(from) / bits(to.element()));
        let [whole, part] = [&S_DIV, &S_MOD].map(|def| b.apply(def, &[index, divisor]));
        vec![member, whole, if parts > 1 && ratio > 1 { with_constant(b, &I_MUL, part, parts) } else { part }]
    } else if bits(from) == bits(to) {
        vec![member, index]
    } else {
        vec![member, with_constant(b, &I_MUL, index, bits(from) / bits(to))]
    };
    let first = access_chain(b, base, &indices).ok_or_else(|| unfit(b))?;
    let part = b.ty(first).pointee();
    for user in b.users(b.result(chain, 0)).collect::<Few<_>>() {
        b.before(user);
        if b.is(user, &LOAD) && bits(from) / bits(part) <= 4 {
            let value = gather(b, user, first, from);
            b.replace(user, &[value]);
        } else if b.is(user, &STORE) && bits(from) == bits(part) && b.operand(user, 0) != b.operand(user, 1) {
            let stored = bitcast(b, b.ir.operand(user, 1), part);
            b.set_operands(user, &[first, stored]);
        } else {
            return Err(refusal(b, user, "the aliased buffers differ too much in their elements"));
        }
    }
    b.erase(chain);
    Ok(())
}

/// Loads a `ty` as `old` did, from the parts that start at `first`.
fn gather(b: &mut Builder, old: Op, first: Value, ty: Type) -> Value {
    let (part, operands) =
        (b.ty(first).pointee(), b.defining_op(first).map_or(Vec::new(), |chain| b.operands(chain).to_vec()));
    let volatile = MemoryAccess::of(b.attr(old, "memory_access")).filter(|access| access.has(MemoryAccess::Volatile));
    let read = |b: &mut Builder, pointer| {
        let attrs = volatile.map(|_| ("memory_access", MemoryAccess::Volatile.attr()));
        b.value_with(&LOAD, &[pointer], part, attrs.as_slice())
    };
    let (mut parts, mut next, count) = (vec![read(b, first)], operands.clone(), bits(ty) / bits(part));
    if count == 1 {
        return bitcast(b, parts[0], ty);
    }
    let last = next.len() - 1;
    let one = splat(b, b.ir.ty(next[last]), 1);
    for _ in 1..count {
        next[last] = b.apply(&I_ADD, &[next[last], one]);
        let pointer = b.value(&ACCESS_CHAIN, &next, b.ir.ty(first));
        parts.push(read(b, pointer));
    }
    // Vectors are joined as what they are part of, and scalars are joined first.
    let each = bits(part) / bits(ty.element());
    let (piece, whole) = match each {
        _ if !ty.is_vector() || each == 0 => {
            (part, Type::vector(&[(bits(ty) / bits(part.element())).into()], part.element()))
        }
        1 => (ty.element(), ty),
        _ => (Type::vector(&[each.into()], ty.element()), ty),
    };
    let pieces: Vec<_> = parts.into_iter().map(|part| bitcast(b, part, piece)).collect();
    let joined = b.value(&COMPOSITE_CONSTRUCT, &pieces, whole);
    bitcast(b, joined, ty)
}
