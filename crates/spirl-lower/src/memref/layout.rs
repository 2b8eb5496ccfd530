//! From a memref's indices to a position in its buffer, with sizes and strides that may be known only at run time.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::{self as spirv, StorageClass, types};

use crate::Cv;
use crate::compile::abi::{Parameter, parameters};
use crate::expr::{Emitter, Expr, constant, emit, regular};
use crate::lowering::Global;

/// The sizes, offset and strides of a memref, in elements, as values of the new body.
#[derive(Clone)]
pub struct Layout {
    sizes: Few<Value>,
    offset: Value,
    strides: Few<Value>,
}

fn index(cv: &mut Cv, number: i64) -> Value {
    constant(cv, Attr::int(cv.state.index_type(), number))
}

/// `def` of two indices, folded.
fn combine(cv: &mut Cv, def: &'static OpDef, lhs: Value, rhs: Value) -> Value {
    let result = cv.apply(def, &[lhs, rhs]);
    cv.folded(result)
}

/// The position of the element of `memref`, an operand of `op`, at the converted `indices`.
pub fn linear_index(cv: &mut Cv, op: OpRef, memref: Value, indices: &[Value]) -> Converted<Value> {
    if let Some(Layout { offset, strides, .. }) = cv.state.layouts.get(&memref).cloned() {
        return Ok(indices.iter().zip(strides).fold(offset, |sum, (&index, stride)| {
            let term = combine(cv, &spirv::I_MUL, index, stride);
            combine(cv, &spirv::I_ADD, term, sum)
        }));
    }
    let ty = op.ty(memref);
    if let (&[only], true) =
        (indices, cv.state.options.is_complete && ty.as_memref().is_some_and(|memref| memref.layout.is_none()))
    {
        return Ok(only);
    }
    let strided = ty.as_memref().and_then(|memref| memref.strided());
    let Some(strided) = strided.filter(|layout| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC)) else {
        return refuse(format_args!("the strides and offset of {ty} are not known"));
    };
    Ok(strided_index(cv, &strided, indices))
}

/// The position of the element at the converted `indices` in a layout whose numbers are all known.
pub fn strided_index(cv: &mut Cv, strided: &spirl_ir::Strided, indices: &[Value]) -> Value {
    let (mut sum, mut is_zero) = (index(cv, strided.offset), strided.offset == 0);
    for (&position, &stride) in indices.iter().zip(&strided.strides) {
        let factor = index(cv, stride);
        let term = if stride == 1 { position } else { combine(cv, &spirv::I_MUL, position, factor) };
        sum = if std::mem::take(&mut is_zero) { term } else { combine(cv, &spirv::I_ADD, term, sum) };
    }
    sum
}

/// Works out the layouts of a kernel's dynamic `arguments` from their buffers' lengths and the push constants.
pub fn read_layouts(cv: &mut Cv, source: &Body, arguments: &[Value]) -> Converted {
    let needs: Vec<_> = arguments.iter().map(|&argument| parameters(source.ty(argument))).collect();
    let count = needs.iter().flatten().count();
    let mut pushed = (count > 0).then(|| push_constants(cv, count)).transpose()?.unwrap_or_default().into_iter();
    for (&argument, needs) in arguments.iter().zip(needs) {
        let ty = source.ty(argument);
        let Some(strided) = ty.as_memref().and_then(|memref| memref.strided()) else { continue };
        if needs.is_empty() && !ty.dims().contains(&DYNAMIC) {
            continue;
        }
        let (given, buffer, base): (Few<_>, _, _) =
            (needs.into_iter().zip(&mut pushed).collect(), cv.state.buffer_of(ty)?, cv.mapped(argument));
        let layout = emit(cv, |e| {
            let index_type = e.with(|cv| cv.state.index_type());
            let known = |parameter, number| match given.iter().find(|(own, _)| *own == parameter) {
                Some(&(_, value)) => Some(e.of(value)),
                None => (number != DYNAMIC).then(|| e.number(index_type, number)),
            };
            let mut sizes: Few<_> =
                ty.dims().iter().enumerate().map(|(dim, &size)| known(Parameter::Size(dim), size)).collect();
            let mut strides: Few<Expr> = Few::new();
            for (dim, &stride) in strided.strides.iter().enumerate().rev() {
                strides.insert(
                    0,
                    known(Parameter::Stride(dim), stride)
                        .or_else(|| Some((*strides.first()? * sizes[dim + 1]?).folded()))?,
                );
            }
            if let Some(outermost @ None) = sizes.first_mut() {
                *outermost = Some(outermost_size(e, e.of(base?), buffer, strides[0]));
            }
            let sizes = sizes.into_iter().map(|size| Some(size?.value)).collect::<Option<_>>()?;
            Some(Layout {
                sizes,
                offset: known(Parameter::Offset, strided.offset)?.value,
                strides: strides.iter().map(|stride| stride.value).collect(),
            })
        });
        cv.state.layouts.insert(argument, layout.ok_or(Refusal(None))?);
    }
    cv.state.refusal.take().map_or(Ok(()), refuse)
}

fn outermost_size<'e>(e: Emitter<'e>, base: Expr<'e>, buffer: super::Buffer, stride: Expr<'e>) -> Expr<'e> {
    if !buffer.is_wrapped {
        // OpenCL cannot tell a buffer's length; `memref.dim` refuses this value.
        return e.op(&spirv::UNDEF, &[], stride.ty);
    }
    let units = e
        .op_with(
            regular("spirv.ArrayLength"),
            &[base],
            Type::I32,
            &[("literals", Attr::array([Attr::unit(), Attr::i32(0)]))],
        )
        .resized(stride.ty, false);
    let elements =
        buffer.packed_bits.map_or(units, |bits| ((units * i64::from(32 / bits)) / i64::from(buffer.lanes)).folded());
    (elements / stride).folded()
}

fn push_constants(cv: &mut Cv, count: usize) -> Converted<Vec<Value>> {
    if !cv.state.is_shader {
        return refuse(
            "OpenCL has no push constants for dynamic sizes and strides; only the outermost size may be dynamic",
        );
    }
    let (ty, class) = (cv.state.index_type(), StorageClass::PushConstant);
    let members: Vec<_> = (0..count as u32).map(|member| (ty, member * ty.storage_width() / 8)).collect();
    let block =
        crate::gpu::address_of(cv, Global::Fresh("__push_constants__"), pointer(types::structure_at(&members), class));
    let load = |member| {
        let member = constant(cv, Attr::i32(member as i32));
        let address = cv.value(&spirv::ACCESS_CHAIN, &[block, member], pointer(ty, class));
        cv.value(&spirv::LOAD, &[address], ty)
    };
    Ok((0..count).map(load).collect())
}

fn layout_of(cv: &mut Cv, op: OpRef) -> Converted<Layout> {
    let ty = op.operand_type(0);
    let layout = cv.state.layouts.get(&op.operand(0)).cloned().or_else(|| {
        let strided = ty.as_memref()?.strided().filter(|_| cv.state.options.is_complete)?;
        let mut numbers = |numbers: &[i64]| {
            numbers.iter().map(|&number| (number != DYNAMIC).then(|| index(cv, number))).collect::<Option<Few<_>>>()
        };
        Some(Layout {
            sizes: numbers(ty.dims())?,
            offset: numbers(&[strided.offset])?[0],
            strides: numbers(&strided.strides)?,
        })
    });
    layout
        .map_or_else(|| refuse(format_args!("the sizes of {ty} are only known if it is an argument of the kernel")), Ok)
}

pub(super) fn lower_dim(cv: &mut Cv, op: OpRef) -> Converted {
    let Layout { sizes, .. } = layout_of(cv, op)?;
    let (dim, known) = (cv.operand(op, 1)?, op.ir.constant_i64(op.operand(1)));
    let size = match known.and_then(|dim| sizes.get(dim as usize)) {
        Some(&size) => size,
        None => emit(cv, |e| {
            let all = sizes.iter().map(|&size| e.of(size)).enumerate();
            all.reduce(|(_, picked), (number, size)| (number, picked.unless(e.of(dim).eq(number as i64), size)))
                .map_or(dim, |(_, size)| size.value)
        }),
    };
    if cv.defined_by(size, &spirv::UNDEF).is_some() {
        return refuse("OpenCL cannot tell the length of a buffer; pass the size as an argument");
    }
    cv.replace(op, &[size])
}

pub(super) fn lower_metadata(cv: &mut Cv, op: OpRef) -> Converted {
    let (Layout { sizes, offset, strides }, base) = (layout_of(cv, op)?, cv.operand(op, 0)?);
    cv.replace(op, &[&[base, offset], &sizes[..], &strides[..]].concat())
}
