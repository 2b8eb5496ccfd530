//! `--convert-arith-to-llvm`. An op on tensors, or on floats that LLVM lacks, stays as it is.

use std::sync::LazyLock;

use spirl_dialects::{arith, dlti};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Conversion, Converted, Converter, Legality, Pattern, convert, refuse};
use spirl_pass::{OptionDef, OptionKind, Pass, PassDef, for_each_body};

use crate::dialect::{self as llvm, Exceptions, Rounding, intrinsics};

/// Runs [`convert_arith`].
pub static CONVERT_ARITH_TO_LLVM: PassDef =
    PassDef::new("convert-arith-to-llvm", "Lower arith ops to the llvm dialect", run).options(&[OptionDef::new(
        "index-bitwidth",
        OptionKind::Int,
        "0",
        "The width of index, or 0 for the data layout's or 64",
    )]);

fn run(pass: &mut Pass) -> Result {
    let width = match pass.options.int("index-bitwidth") {
        0 => dlti::index_width(*pass.op).unwrap_or(64),
        width @ 1..=128 => width as u32,
        width => return Err(pass.op.bare_error(format_args!("index-bitwidth must be from 0 to 128, but is {width}"))),
    };
    convert_arith(pass.ir, pass.op, width)
}

/// Lowers the arith ops in `ir`, the body of `owner`, and in the bodies inside it.
pub fn convert_arith(ir: &mut Body, owner: &OpRef, index_width: u32) -> Result {
    for_each_body(ir, owner, &|b| {
        for op in b.walk().collect::<Vec<_>>() {
            arith::expand_division(b.before(op), op).into_iter().for_each(|value| _ = b.replace(op, &[value]));
        }
        Ok(())
    })?;
    convert(FromArith { index: Type::int(index_width) }, ir, owner).map(drop)
}

#[derive(Clone, Copy)]
struct FromArith {
    index: Type,
}

impl Conversion for FromArith {
    fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        Ok(match ty.kind() {
            _ if llvm::is_value_type(ty) => ty,
            TypeKind::Index => self.index,
            TypeKind::Integer(width, _) => Type::int(*width),
            TypeKind::Float(kind) if kind.width() <= 8 => Type::int(kind.width()),
            TypeKind::Complex(part) => llvm::structure(&[self.convert_type(*part)?; 2], false),
            TypeKind::Vector(vector) if !vector.scalable.iter().rev().skip(1).any(|&scalable| scalable) => {
                let (&last, outer) = vector.shape.split_last().unwrap_or((&1, &[]));
                let row = Type::scalable_vector(&[last], &[ty.is_scalable()], self.convert_type(vector.element)?);
                outer.iter().rev().fold(row, |element, &count| llvm::array(count as u64, element))
            }
            // A descriptor: the allocation, its aligned start, the offset, the sizes and the strides.
            TypeKind::MemRef(memref) => {
                let Some(space) = memref.space.map_or(Some(0), Attr::as_i64) else {
                    return refuse("its memory space is not a number");
                };
                let (pointer, rank) = (llvm::pointer(space as u32), ty.dims().len() as u64);
                let members =
                    [pointer, pointer, self.index, llvm::array(rank, self.index), llvm::array(rank, self.index)];
                match ty.shape() {
                    Some(_) => llvm::structure(&members[..if rank == 0 { 3 } else { 5 }], false),
                    None => llvm::structure(&[self.index, llvm::pointer(0)], false),
                }
            }
            _ => return refuse(format_args!("LLVM has no type for '{ty}'")),
        })
    }

    fn legality(&self, op: OpRef) -> Legality {
        if op.def().dialect.name == arith::DIALECT.name { Legality::Optional } else { Legality::Legal }
    }

    fn patterns(&self, def: &OpDef) -> &[Pattern<Self>] {
        if def == &arith::CONSTANT { &[constant] } else { &[elementwise] }
    }

    fn enter(&self, _: OpRef) -> Option<Self> {
        Some(*self)
    }
}

fn constant(cv: &mut Converter<FromArith>, op: OpRef) -> Converted {
    let (ty, value) = (cv.result_type(op)?, op.attr("value").map(|value| ("value", value)));
    let new = cv.op_with(&llvm::CONSTANT, &[], &[ty], value.as_slice());
    cv.replace_by(op, new)
}

/// Lowers an op, once for each innermost vector if it has more dimensions than LLVM's one.
fn elementwise(cv: &mut Converter<FromArith>, op: OpRef) -> Converted {
    let (operands, types) = (cv.operands(op)?, cv.result_types(op)?);
    let only_moves_bits = op.is(&arith::SELECT) || op.is(&arith::BITCAST);
    let is_missing_float = |ty: Type| ty.element().is_float() && !llvm::is_float(ty.element());
    if !only_moves_bits && op.operand_types().into_iter().chain(op.result_types()).any(is_missing_float) {
        return refuse("LLVM has no arithmetic on its floats");
    }
    let shape = op.operand_type(0);
    if shape.is_memref() {
        let width = |cv: &mut Converter<_>, ty: Type| cv.convert_type(ty.element()).map(Type::width);
        let is_same = width(cv, shape)? == width(cv, op.result_type())?;
        return if is_same { cv.replace(op, &operands) } else { refuse("it changes the size of a memref's elements") };
    }
    let [outer @ .., _, _] = shape.dims() else {
        let results = lower(cv, op, &operands, &types)?;
        return cv.replace(op, &results);
    };
    let outer = &shape.dims()[..=outer.len()];
    const MOST_ROWS: i64 = 1 << 16;
    if outer.iter().product::<i64>() > MOST_ROWS {
        let message = format_args!("{shape} has more than {MOST_ROWS} rows to unroll; use a loop");
        return cv.fail(op.bare_error(message));
    }
    let mut results: Few<_> = types.iter().map(|&ty| cv.value(&llvm::POISON, &[], ty)).collect();
    for number in 0..outer.iter().product() {
        let mut rest = number;
        let mut position: Few<_> = outer
            .iter()
            .rev()
            .map(|&size| {
                let index = rest % size;
                rest /= size;
                index
            })
            .collect();
        position.reverse();
        let rows: Few<_> = operands.iter().map(|&operand| llvm::extract(cv, operand, &position)).collect();
        let row_types: Few<_> = types.iter().filter_map(|&ty| llvm::member_type(ty, &position)).collect();
        for (result, row) in results.iter_mut().zip(lower(cv, op, &rows, &row_types)?) {
            *result = llvm::insert(cv, row, *result, &position);
        }
    }
    cv.replace(op, &results)
}

/// The ops that have a twin with the same operands.
#[rustfmt::skip]
static TWINS: LazyLock<HashMap<&OpDef, &OpDef>> = LazyLock::new(|| HashMap::from([
    (&arith::ADDI, &llvm::ADD), (&arith::SUBI, &llvm::SUB), (&arith::MULI, &llvm::MUL),
    (&arith::DIVUI, &llvm::UDIV), (&arith::DIVSI, &llvm::SDIV), (&arith::REMUI, &llvm::UREM), (&arith::REMSI, &llvm::SREM),
    (&arith::ANDI, &llvm::AND), (&arith::ORI, &llvm::OR), (&arith::XORI, &llvm::XOR),
    (&arith::SHLI, &llvm::SHL), (&arith::SHRUI, &llvm::LSHR), (&arith::SHRSI, &llvm::ASHR),
    (&arith::MAXSI, &intrinsics::SMAX), (&arith::MAXUI, &intrinsics::UMAX),
    (&arith::MINSI, &intrinsics::SMIN), (&arith::MINUI, &intrinsics::UMIN),
    (&arith::ADDF, &llvm::FADD), (&arith::SUBF, &llvm::FSUB), (&arith::MULF, &llvm::FMUL),
    (&arith::DIVF, &llvm::FDIV), (&arith::REMF, &llvm::FREM), (&arith::NEGF, &llvm::FNEG),
    (&arith::MAXIMUMF, &intrinsics::MAXIMUM), (&arith::MINIMUMF, &intrinsics::MINIMUM),
    (&arith::MAXNUMF, &intrinsics::MAXNUM), (&arith::MINNUMF, &intrinsics::MINNUM),
    (&arith::EXTUI, &llvm::ZEXT), (&arith::EXTSI, &llvm::SEXT), (&arith::TRUNCI, &llvm::TRUNC),
    (&arith::EXTF, &llvm::FPEXT), (&arith::TRUNCF, &llvm::FPTRUNC), (&arith::BITCAST, &llvm::BITCAST),
    (&arith::UITOFP, &llvm::UITOFP), (&arith::SITOFP, &llvm::SITOFP),
    (&arith::FPTOUI, &llvm::FPTOUI), (&arith::FPTOSI, &llvm::FPTOSI),
    (&arith::CMPI, &llvm::ICMP), (&arith::CMPF, &llvm::FCMP), (&arith::SELECT, &llvm::SELECT),
]));

/// Builds what `op` does, on `operands` that are scalars or vectors of one dimension.
fn lower(b: &mut Builder, op: OpRef, operands: &[Value], types: &[Type]) -> Converted<Few<Value>> {
    let def = op.def();
    let value = match (operands, op.attr("roundingmode").and_then(arith::RoundingMode::of)) {
        (&[x, y], _) if def == &arith::ADDUI_EXTENDED || def == &arith::SUBUI_EXTENDED => {
            let intrinsic = if def == &arith::ADDUI_EXTENDED {
                &intrinsics::UADD_WITH_OVERFLOW
            } else {
                &intrinsics::USUB_WITH_OVERFLOW
            };
            return Ok(llvm::with_carry(b, intrinsic, x, y)[..].into());
        }
        (&[x, y], _) if def == &arith::MULSI_EXTENDED || def == &arith::MULUI_EXTENDED => {
            return Ok(llvm::wide_product(b, x, y, def == &arith::MULSI_EXTENDED)[..].into());
        }
        (&[x], _) if def == &arith::INDEX_CAST || def == &arith::INDEX_CASTUI => {
            llvm::resize(b, x, types[0], def == &arith::INDEX_CAST)
        }
        (&[x], Some(mode)) => {
            use Rounding::{Downward, NearestAway, NearestEven, TowardZero, Upward};
            let rounding = [NearestEven, Downward, Upward, TowardZero, NearestAway][mode as usize];
            let attrs = [("roundingmode", rounding.attr()), ("fpExceptionBehavior", Exceptions::Ignore.attr())];
            b.value_with(&intrinsics::CONSTRAINED_FPTRUNC, &[x], types[0], &attrs)
        }
        _ => {
            let Some(&twin) = TWINS.get(def) else { return refuse("LLVM has no such op") };
            let is_wanted =
                |(name, _): &(&str, Attr)| *name != "fastmathFlags" || twin.attrs.iter().any(|own| own.name == *name);
            b.value_with(
                twin,
                operands,
                types[0],
                &op.ir.attrs(op.id).map(convert_attr).filter(is_wanted).collect::<Few<_>>(),
            )
        }
    };
    Ok([value].into())
}

fn convert_attr((name, value): (&'static str, Attr)) -> (&'static str, Attr) {
    match (name, arith::FAST_MATH.value(value), arith::OVERFLOW.value(value)) {
        ("fastmath", Some(flags), _) => {
            let names = arith::FAST_MATH.cases.iter().filter(|case| flags & case.1 == case.1).map(|case| case.0);
            (
                "fastmathFlags",
                llvm::FAST_MATH
                    .attr(names.filter_map(|name| llvm::FAST_MATH.case(name)).fold(0, |all, flag| all | flag)),
            )
        }
        ("overflowFlags", _, Some(flags)) => (name, llvm::OVERFLOW.attr(flags)),
        _ => (name, value),
    }
}
