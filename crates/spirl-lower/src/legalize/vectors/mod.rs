//! Unrolls vectors that SPIR-V lacks, and ops on vectors that it lacks.
//!
//! Each such vector becomes a list of elements. An op that only moves elements just rearranges the list, an
//! elementwise op works on pieces of up to four, and any other op is written on scalars.

mod arithmetic;
mod buffers;
mod memory;
mod moves;

use std::rc::Rc;

pub(super) use self::arithmetic::regroup;

use spirl_dialects::vector::{self, shape};
use spirl_dialects::{arith, func, gpu, math, ub};
use spirl_ir::prelude::*;

use super::split::{self, Splitter};

/// The most elements in a vector, or products in a contraction, that are unrolled.
const LARGEST: usize = 1 << 18;

/// The most ops that unrolling may add to a function, besides [`GROWTH`] for each that it has.
const MOST_OPS: usize = 1 << 20;
const GROWTH: usize = 256;

/// How much is unrolled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Only the ops on vectors of several dimensions or of more than four elements.
    WideTypes {
        /// Whether the arguments and results of functions are among them.
        splits_calls: bool,
    },
    /// Also vectors of one element, and every op but those that make, read and change a vector of two to four.
    Everything {
        /// The most bits in an integer that may stay in a vector.
        widest_integer: u32,
    },
}

impl Extent {
    /// Whether `ty` is a vector, or a memref of vectors, that the target has no type for.
    pub fn is_irregular(self, ty: Type) -> bool {
        let vector = if ty.is_memref() { ty.element() } else { ty };
        vector.is_vector() && !vector.is_scalable() && (!matches!(vector.dims(), [2..=4]) || self.is_too_wide(vector))
    }

    fn is_too_wide(self, ty: Type) -> bool {
        let width = ty.element().as_integer().map_or(0, |(width, _)| width);
        matches!(self, Self::Everything { widest_integer } if width > widest_integer)
    }

    fn is_total(self) -> bool {
        matches!(self, Self::Everything { .. })
    }

    /// The number of elements in each piece of a vector of type `ty`.
    fn piece_width(self, ty: Type) -> usize {
        let divides = |&width: &usize| ty.dims().last().is_some_and(|&size| size % width as i64 == 0);
        [4, 3, 2].into_iter().find(divides).filter(|_| !self.is_too_wide(ty)).unwrap_or(1)
    }
}

/// Unrolls the vectors in one body, and in the signatures of the functions that it holds.
pub fn unroll(b: &mut Builder, extent: Extent) -> Result {
    unroll_signatures(b, extent);
    buffers::open(b, extent)?;
    split::run(b, Unroller { extent, known: HashMap::new(), op_limit: MOST_OPS + GROWTH * b.op_limit() })
}

/// Gives the functions directly in `ir` the types that they have once they are unrolled.
pub fn unroll_signatures(ir: &mut Body, extent: Extent) {
    let unroller = Unroller { extent, known: HashMap::new(), op_limit: 0 };
    for function in ir.isolated_ops() {
        let Some(old) = ir.attr(function, "function_type").and_then(Attr::as_type).and_then(Type::as_function) else {
            continue;
        };
        let opened: Few<_> = old.inputs.iter().map(|&ty| buffers::opened(ty, extent).unwrap_or(ty)).collect();
        let flat = |types: &[Type]| {
            if unroller.splits_calls() && ir.is(function, &func::FUNC) {
                split::flat_types(&unroller, types)
            } else {
                types.to_vec()
            }
        };
        let (inputs, results) = (flat(&opened), flat(&old.results));
        for (name, types, new) in [("arg_attrs", &old.inputs, &inputs), ("res_attrs", &old.results, &results)] {
            if let Some(attrs) = ir.attr(function, name).and_then(Attr::as_array).filter(|_| types.len() != new.len()) {
                let copies =
                    |(&attrs, &ty)| std::iter::repeat_n(attrs, unroller.part_types(ty).map_or(1, |parts| parts.len()));
                ir.set_attr(function, name, Attr::array(attrs.iter().zip(types).flat_map(copies)));
            }
        }
        ir.set_attr(function, "function_type", Attr::of_type(Type::function(&inputs, &results)));
    }
}

/// Where one element of a vector is to be had.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Element {
    Scalar(Value),
    /// In another vector, at this row-major number.
    Lane(Value, usize),
    Constant(Attr),
}

impl Element {
    fn value(self, b: &mut Builder) -> Value {
        match self {
            Self::Scalar(value) => value,
            Self::Lane(source, number) => {
                let position = shape::delinear(b.ty(source).dims(), number as i64);
                vector::extract(b, source, &position)
            }
            Self::Constant(constant) => arith::constant(b, constant),
        }
    }

    /// What is used for poison.
    fn zero(ty: Type) -> Self {
        Self::Constant(Attr::splat_of(ty.element(), 0))
    }
}

/// A value of the scalar or vector type `ty` with these elements.
fn assemble(b: &mut Builder, elements: &[Element], ty: Type) -> Value {
    let constant =
        |element: &Element| if let Element::Constant(constant) = element { constant.as_splat() } else { None };
    match elements[0] {
        only if !ty.is_vector() => only.value(b),
        Element::Lane(whole, _) if b.ty(whole) == ty && elements.iter().copied().eq(lanes(whole, ty)) => whole,
        _ => match elements.iter().map(constant).collect::<Option<Few<_>>>() {
            Some(scalars) => arith::constant(b, Attr::dense(ty, scalars)),
            None => {
                let scalars: Few<_> = elements.iter().map(|element| element.value(b)).collect();
                b.value(&vector::FROM_ELEMENTS, &scalars, ty)
            }
        },
    }
}

fn lanes(value: Value, ty: Type) -> impl Iterator<Item = Element> {
    (0..shape::count(ty))
        .map(move |number| if ty.is_vector() { Element::Lane(value, number) } else { Element::Scalar(value) })
}

fn piece_type(ty: Type, width: usize) -> Type {
    if width == 1 { ty.element() } else { Type::vector(&[width as i64], ty.element()) }
}

/// The result of a new op, or what that folds to.
fn folded(b: &mut Builder, build: impl FnOnce(&mut Builder) -> Value) -> Value {
    let value = build(b);
    b.folded(value)
}

struct Unroller {
    extent: Extent,
    known: HashMap<Value, Rc<[Element]>>,
    /// The size of the body past which no further op is unrolled.
    op_limit: usize,
}

impl Unroller {
    fn splits(&self, ty: Type) -> bool {
        let is_kept = !self.extent.is_total() && matches!(ty.dims(), [] | [1]);
        ty.is_vector() && self.extent.is_irregular(ty) && !is_kept && shape::count(ty) <= LARGEST
    }

    /// The elements of a vector, or a scalar as one element.
    fn elements(&self, b: &Builder, value: Value) -> Rc<[Element]> {
        let (ty, constant) = (b.ty(value), b.constant(value));
        if let Some(known) = self.known.get(&value) {
            known.clone()
        } else if let Some(dense) = constant.and_then(Attr::as_dense) {
            dense.iter().map(|scalar| Element::Constant(Attr::splat(ty.element(), scalar))).collect()
        } else if ty.is_vector() && constant.is_some_and(Attr::is_poison) {
            vec![Element::zero(ty); shape::count(ty)].into()
        } else if let Some(whole) = b.defined_by(value, &vector::FROM_ELEMENTS) {
            b.operands(whole).iter().map(|&scalar| Element::Scalar(scalar)).collect()
        } else {
            lanes(value, ty).collect()
        }
    }

    fn scalars(&self, b: &mut Builder, value: Value) -> Vec<Value> {
        self.elements(b, value).iter().map(|element| element.value(b)).collect()
    }

    /// Makes `elements` stand for `value`.
    fn define(&mut self, b: &mut Builder, value: Value, elements: Vec<Element>) {
        if self.splits(b.ty(value)) {
            self.known.insert(value, elements.into());
        } else {
            let new = assemble(b, &elements, b.ty(value));
            b.replace_uses(value, new);
        }
    }

    fn define_scalars(&mut self, b: &mut Builder, value: Value, scalars: impl IntoIterator<Item = Value>) {
        self.define(b, value, scalars.into_iter().map(Element::Scalar).collect());
    }

    /// Repeats `op` on each piece of its vectors.
    fn piecewise(&mut self, b: &mut Builder, op: Op) {
        let (ty, operands, results) = (b.result_type(op), Few::from(b.operands(op)), b.results(op).to_few());
        let vectors = b.types(operands.iter().chain(&results).copied()).into_iter().filter(|ty| ty.is_vector());
        let width = vectors
            .map(|ty| self.extent.piece_width(ty))
            .min()
            .filter(|_| b.def(op).has(Traits::ELEMENTWISE))
            .unwrap_or(1);
        let (def, attrs) = (
            if b.is(op, &vector::FMA) && width == 1 { &math::FMA } else { b.def(op) },
            b.attrs(op).collect::<Few<_>>(),
        );
        let types: Few<_> =
            b.types(&results).into_iter().map(|ty| piece_type(ty, if ty.is_vector() { width } else { 1 })).collect();
        let inputs: Few<_> = operands.iter().map(|&operand| self.elements(b, operand)).collect();
        let mut outputs = vec![Vec::new(); results.len()];
        for start in (0..shape::count(ty)).step_by(width) {
            let piece = |(&operand, elements): (&Value, &Rc<[Element]>)| match b.ty(operand) {
                ty if ty.is_vector() => assemble(b, &elements[start..][..width], piece_type(ty, width)),
                _ => operand,
            };
            let pieces: Few<_> = operands.iter().zip(&inputs).map(piece).collect();
            let new = b.op_with(def, &pieces, &types, &attrs);
            outputs
                .iter_mut()
                .zip(b.results(new))
                .for_each(|(output, result)| output.extend(lanes(result, b.ty(result))));
        }
        results.into_iter().zip(outputs).for_each(|(result, elements)| self.define(b, result, elements));
    }

    /// Writes the vector op `op` on the elements where `mask` is true. Returns whether it is one that is unrolled.
    fn vector_op(&mut self, b: &mut Builder, op: Op, mask: Option<Op>) -> Result<bool> {
        Ok(self.rearrange(b, op).is_some() || self.compute(b, op, mask)? || self.access(b, op, mask)?)
    }
}

impl Splitter for Unroller {
    fn splits_calls(&self) -> bool {
        self.extent != Extent::WideTypes { splits_calls: false }
    }

    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        let width = self.extent.piece_width(ty);
        self.splits(ty).then(|| vec![piece_type(ty, width); shape::count(ty) / width])
    }

    fn parts(&mut self, b: &mut Builder, value: Value) -> Result<Vec<Value>> {
        let (ty, width) = (b.ty(value), self.extent.piece_width(b.ty(value)));
        Ok(self.elements(b, value).chunks(width).map(|piece| assemble(b, piece, piece_type(ty, width))).collect())
    }

    fn join(&mut self, b: &Builder, value: Value, parts: &[Value]) {
        self.known.insert(value, parts.iter().flat_map(|&part| lanes(part, b.ty(part))).collect());
    }

    fn rewrite(&mut self, b: &mut Builder, op: Op) -> Result<bool> {
        let (def, types) = (b.def(op), b.types(b.operands(op).iter().copied().chain(b.results(op))));
        if !types.iter().any(|ty| ty.is_vector())
            || types.iter().any(|ty| ty.is_scalable())
            || vector::masking(b, op).is_some()
        {
            return Ok(false);
        }
        if let Some(ty) = types.iter().find(|&&ty| ty.is_vector() && shape::count(ty) > LARGEST) {
            return Err(b
                .view(op)
                .bare_error(format_args!("{ty} has more than {LARGEST} elements to unroll; use a loop")));
        }
        if b.op_limit() > self.op_limit {
            return Err(b
                .view(op)
                .bare_error("unrolling this function's vectors passes the limit of 2^20 ops; use a loop"));
        }
        let is_wide = types.iter().any(|&ty| self.splits(ty));
        if def.has(Traits::ELEMENTWISE)
            || [&gpu::SHUFFLE, &gpu::ROTATE, &gpu::SUBGROUP_REDUCE, &gpu::SUBGROUP_BROADCAST].contains(&def)
        {
            return Ok(is_wide.then(|| self.piecewise(b, op)).is_some());
        }
        let is_direct = [&vector::EXTRACT, &vector::INSERT, &vector::FROM_ELEMENTS].contains(&def)
            || *def == vector::BROADCAST && !types[0].is_vector()
            || *def == vector::BITCAST && types.iter().all(|ty| ty.element().width() >= Some(32));
        match def {
            _ if *def == arith::CONSTANT || *def == ub::POISON => Ok(is_wide),
            _ if !is_wide && (is_direct || !self.extent.is_total()) => Ok(false),
            _ if *def == vector::MASK => self.masked(b, op),
            _ => self.vector_op(b, op, None),
        }
    }
}
