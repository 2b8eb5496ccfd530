//! Variables, and the values of the built-in ones.

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, BuiltIn, Decoration, SpirvType, StorageClass};

use super::{constant, memory};
use crate::interface::Extent;
use crate::interp::value::{Memory, Pointer, Ran, Val, trap};
use crate::interp::{Cx, Dispatch, Handler, Invocation, Name, Row, World};

pub(super) static HANDLERS: &[Row] = &[(&spirv::ADDRESS_OF, address_of)];

pub(super) const VARIABLE: Handler = |cx| {
    let initial = cx.op.operands().first().map(|&value| cx.get(value).clone());
    let variable = cx.world.new_variable(cx.op.result_type().pointee(), initial)?;
    cx.give(variable)
};

/// A pointer to the start of `memory`.
pub(super) fn start(memory: Memory) -> Pointer {
    Pointer { memory, at: 0, matrix: None }
}

impl World<'_> {
    /// A pointer to new memory for a `ty`. Integers start as zero, since a word may be written a part at a time.
    fn new_variable(&mut self, ty: Type, initial: Option<Val>) -> Ran<Val> {
        let is_uniform = |ty: &Type| ty.as_struct().is_none_or(|members| members.members.len() == 1);
        let word = std::iter::successors(Some(ty), |ty| Some(*ty).filter(is_uniform)?.member(0))
            .last()
            .filter(|word| word.is_integer() && *word != ty);
        let fill = word.map_or(Val::Poison, |word| Scalar::of(word, 0).into());
        let pointer = start(Memory::cells(memory::cells(ty), fill)?);
        initial.map_or(Ok(()), |initial| self.write(&pointer, ty, &initial))?;
        Ok(Val::Pointer(pointer))
    }

    /// A pointer to the memory that all the blocks of a workgroup share.
    fn shared_block(&mut self) -> Ran<Val> {
        const MAX_BYTES: u64 = 1 << 28;
        let blocks = self.module.children().filter_map(spirv::variable_type).filter(|&ty| is_shared_block(ty));
        let size = blocks.map(|ty| Extent::of(ty.pointee()).padded).max().unwrap_or(0);
        if size > MAX_BYTES {
            return trap(format_args!("{size} bytes of workgroup memory are over the limit of {MAX_BYTES}"));
        }
        let new = || Val::Pointer(start(Memory::bytes(vec![0; size as usize])));
        Ok(self.shared.entry(Name::Symbol(Sym::new(""))).or_insert_with(new).clone())
    }
}

fn is_shared_block(ty: Type) -> bool {
    spirv::types::storage_of(ty) == Some(StorageClass::Workgroup)
        && ty.pointee().as_struct().is_some_and(|block| block.has(Decoration::Block))
}

/// The lanes of the built-in variable that `variable` is, if it is one.
pub(super) fn built_in(variable: OpRef, dispatch: Dispatch, it: &Invocation) -> Option<Ran<Few<u32>>> {
    let which = BuiltIn::named(&variable.attr("built_in")?.as_str()?)?;
    let (lane, counts) = (dispatch.number(it) % dispatch.subgroup, dispatch.size);
    let total: [u32; 3] = std::array::from_fn(|dim| dispatch.groups[dim].wrapping_mul(counts[dim]));
    let mask = |has: fn(&u32, &u32) -> bool| {
        let bits = (0..dispatch.subgroup.min(128)).filter(|bit| has(bit, &lane));
        let bits = bits.fold(0u128, |bits, bit| bits | 1 << bit);
        (0..4).map(|word| (bits >> (32 * word)) as u32).collect()
    };
    Some(Ok(match which {
        BuiltIn::SubgroupEqMask => mask(u32::eq),
        BuiltIn::SubgroupGeMask => mask(u32::ge),
        BuiltIn::SubgroupGtMask => mask(u32::gt),
        BuiltIn::SubgroupLeMask => mask(u32::le),
        BuiltIn::SubgroupLtMask => mask(u32::lt),
        BuiltIn::SubgroupMaxSize => [dispatch.subgroup].into(),
        BuiltIn::DeviceIndex => [0].into(),
        BuiltIn::GlobalOffset => [0; 3].into(),
        BuiltIn::GlobalSize => total[..].into(),
        BuiltIn::EnqueuedWorkgroupSize => counts[..].into(),
        _ => return Some(dispatch.built_in(which, it)),
    }))
}

fn address_of(cx: &mut Cx) -> Ran {
    let (name, ty) = (cx.op.attr("variable").and_then(Attr::as_symbol).unwrap_or(Sym::new("")), cx.op.result_type());
    let known = cx.world.globals.get(&name).or(cx.world.shared.get(&Name::Symbol(name))).or(cx.it.private.get(&name));
    if let Some(known) = known {
        return cx.give(known.clone());
    }
    let Some(declared) = cx.world.module.member(name) else { return trap(format_args!("@{name} is not defined")) };
    let initial = match built_in(declared, cx.world.dispatch, cx.it).transpose()? {
        Some(numbers) => {
            let mut lanes = numbers.into_iter().map(|number| Scalar::of(ty.pointee().element(), number.into()).into());
            if ty.pointee().is_vector() { Some(Val::list(lanes)) } else { lanes.next() }
        }
        None => declared.attr("initializer").map(|value| constant(cx.world, value, ty.pointee())).transpose()?,
    };
    let variable =
        if is_shared_block(ty) { cx.world.shared_block()? } else { cx.world.new_variable(ty.pointee(), initial)? };
    match spirv::types::storage_of(ty) {
        Some(StorageClass::Workgroup) => cx.world.shared.insert(Name::Symbol(name), variable.clone()),
        Some(StorageClass::CrossWorkgroup) => cx.world.globals.insert(name, variable.clone()),
        _ => cx.it.private.insert(name, variable.clone()),
    };
    cx.give(variable)
}
