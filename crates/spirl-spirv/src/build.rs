//! Shorthands for making common ops.

use spirl_ir::prelude::*;

use crate::*;

/// A new `spirv.Constant` with this typed value.
pub fn constant(b: &mut Builder, value: Attr) -> Value {
    b.value_with(&CONSTANT, &[], value.ty().unwrap_or(Type::NONE), &[("value", value)])
}

/// A new `spirv.Constant` of a scalar or vector type, with the small whole number `value` in every element.
pub fn splat(b: &mut Builder, ty: Type, value: i64) -> Value {
    constant(b, Attr::splat_of(ty, value))
}

/// The value of an integer `spirv.Constant`, cut to a word.
pub fn constant_index(ir: &Body, value: Value) -> Option<u32> {
    Some(ir.slots(ir.defined_by(value, &CONSTANT)?)[0]?.as_int()?.low_u64() as u32)
}

/// An array of `i32`, as `indices`, `components` and `values` hold.
pub fn words_attr(words: impl IntoIterator<Item = i32>) -> Attr {
    Attr::array(words.into_iter().map(Attr::i32))
}

/// A new `spirv.CompositeExtract`. `None` if the indices lead nowhere.
pub fn composite_extract(b: &mut Builder, composite: Value, indices: &[i32]) -> Option<Value> {
    let ty = indices.iter().try_fold(b.ty(composite), |ty, &index| ty.member(index as u32))?;
    Some(b.value_with(&COMPOSITE_EXTRACT, &[composite], ty, &[("indices", words_attr(indices.iter().copied()))]))
}

/// A new `spirv.CompositeInsert`.
pub fn composite_insert(b: &mut Builder, object: Value, composite: Value, indices: &[i32]) -> Value {
    b.value_with(
        &COMPOSITE_INSERT,
        &[object, composite],
        b.ty(composite),
        &[("indices", words_attr(indices.iter().copied()))],
    )
}

/// A new `spirv.AccessChain`. `None` if `base` is no pointer or the indices lead nowhere.
pub fn access_chain(b: &mut Builder, base: Value, indices: &[Value]) -> Option<Value> {
    let from = b.ty(base).as_pointer()?;
    let ty = pointer(indexed_type(b, from.pointee, indices).ok()?, from.storage);
    Some(b.value(&ACCESS_CHAIN, &std::iter::once(base).chain(indices.iter().copied()).collect::<Few<_>>(), ty))
}

/// A new `spirv.Load`.
pub fn load(b: &mut Builder, pointer: Value) -> Value {
    b.value(&LOAD, &[pointer], b.ty(pointer).pointee())
}

/// `value` as the type `ty`, through a new `spirv.Bitcast` unless it has that type.
pub fn bitcast(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { b.value(&BITCAST, &[value], ty) }
}

/// A new `spirv.Variable` that holds a `ty`.
pub fn variable(b: &mut Builder, ty: Type) -> Value {
    let storage = StorageClass::Function;
    b.value_with(&VARIABLE, &[], pointer(ty, storage), &[("storage_class", storage.attr())])
}

/// A new `spirv.mlir.addressof` of the global variable `name`, whose type is `ty`.
pub fn address_of(b: &mut Builder, name: Sym, ty: Type) -> Value {
    b.value_with(&ADDRESS_OF, &[], ty, &[("variable", Attr::symbol(name))])
}

/// A new `spirv.GlobalVariable` of the pointer type `ty`.
pub fn global_variable(b: &mut Builder, name: Sym, ty: Type) -> Op {
    b.op_with(&GLOBAL_VARIABLE, &[], &[], &[("sym_name", Attr::string(name)), ("type", Attr::of_type(ty))])
}

/// A new `spirv.mlir.selection` without control, whose region is empty.
pub fn selection(b: &mut Builder, results: &[Type]) -> Op {
    b.op_with(&SELECTION, &[], results, &[("selection_control", SelectionControl::None.attr())])
}

/// A new `spirv.module` with one empty block.
pub fn module(b: &mut Builder, addressing: AddressingModel, memory: MemoryModel) -> Op {
    let op = b.op_with(&MODULE, &[], &[], &[("addressing_model", addressing.attr()), ("memory_model", memory.attr())]);
    let (loc, inner) = (b.loc, b.ir.inner_mut(op));
    inner.add_block(inner.roots()[0], &[], loc);
    op
}
