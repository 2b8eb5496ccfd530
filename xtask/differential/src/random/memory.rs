//! The buffers of a kernel, and the ways in which values come from memory and go to it.

use spirl::ir::prelude::*;

use super::{Name, Producer, Writer, count, op, positions, statement};
use crate::accuracy::{FUNCTIONS, Function};
use crate::{Target, numbers};

pub(super) const PRODUCERS: &[Producer] =
    &[vector_load, vector_load, transfer, masked_load, through_view, table, scratch];

/// The elements of each input.
const INPUTS: i64 = 48;
/// The elements in each invocation's row of an output. It is odd, so that rows of narrow types share words.
const ROW: i64 = 21;

fn memref(shape: &[i64], element: Type) -> Type {
    Type::memref(shape, element, None, None)
}

/// A value of type `ty` that comes from the inputs, one scalar at a time.
pub(super) fn input(w: &mut Writer, ty: Type) -> Name {
    let element = if w.stored.contains(&ty.element()) { ty.element() } else { w.pick(&w.stored.clone()) };
    let (buffer, buffer_type) = w.buffer("in", element);
    let load = |_| {
        let start = w.rng.i64(0..=INPUTS - Target::LANES);
        let start = w.splat(Type::INDEX, start as f64);
        let index = op!(w, "arith.addi %id, {start} : index");
        op!(w, "memref.load {buffer}[{index}] : {buffer_type}")
    };
    let (scalars, from): (Vec<_>, _) = ((0..count(ty).min(3)).map(load).collect(), ty.with_element(element));
    let loaded = match ty.is_vector() {
        true => op!(w, "vector.from_elements {} : {from}", List(scalars.iter().cycle().take(count(ty) as usize))),
        false => scalars[0].clone(),
    };
    w.converted(loaded, from, ty)
}

impl Writer {
    fn buffer(&self, role: &str, element: Type) -> (Name, Type) {
        let name = format!("%{role}_{element}");
        self.case.parameters.iter().find(|(own, _)| *own == name).cloned().expect("the type is stored")
    }

    /// The input to read whole vectors of type `ty` from, if it has one.
    fn vector_input(&mut self, ty: Type) -> Option<(Name, Type)> {
        require!(ty.is_vector() && self.stored.contains(&ty.element()));
        // MLIR packs such vectors on the CPU, but not such memrefs.
        self.may_use(ty.element().storage_width() >= 8).then(|| self.buffer("in", ty.element()))
    }

    fn add_buffer(&mut self, name: String, shape: &[i64], element: Type, is_dynamic: bool) {
        let (scalars, mut declared) = (self.scalars(element, shape.iter().product()), shape.to_vec());
        if is_dynamic && element.storage_width() >= 32 && !self.case.target.is_opencl() {
            declared[0] = DYNAMIC;
        }
        self.case.parameters.push((name, memref(&declared, element)));
        self.case.arguments.push(numbers::array(shape, element, scalars));
    }

    /// Writes the whole kernel. The last row of each output is for all invocations to update.
    pub(super) fn statements(&mut self) {
        for element in self.stored.clone() {
            let is_dynamic = self.one_in(4);
            self.add_buffer(format!("%in_{element}"), &[INPUTS], element, is_dynamic);
            self.add_buffer(format!("%out_{element}"), &[Target::LANES + 1, ROW], element, is_dynamic);
        }
        let approximated = self.element(|ty| ty.is_float() && ty.storage_width() >= 16).filter(|_| self.one_in(3));
        approximated.into_iter().for_each(|ty| self.add_buffer("%near".into(), &[Target::LANES], ty, false));
        for element in self.stored.clone() {
            let mut column = 0;
            for _ in 0..self.rng.u8(1..=3) {
                let ty = if self.rng.bool() { element } else { self.vector_of(element) };
                if column + count(ty) <= ROW {
                    self.fuel = self.rng.usize(1..10);
                    self.output(ty, column);
                    column += count(ty);
                }
            }
        }
        approximated.into_iter().for_each(|ty| self.approximation(ty));
    }

    /// Stores a value of type `ty` in the invocation's row, from `column` on.
    fn output(&mut self, ty: Type, column: i64) {
        let (value, (buffer, buffer_type), start) =
            (self.value(ty), self.buffer("out", ty.element()), self.splat(Type::INDEX, column as f64));
        let place = format!("{buffer}[%id, {start}]");
        match self.rng.u8(..6) {
            0 if ty.is_scalar() => self.atomic(&value, ty, &start),
            _ if ty.is_scalar() => statement!(self, "memref.store {value}, {place} : {buffer_type}"),
            way @ 0..=4 if ty.dims().len() == 1 && self.may_use(ty.element().storage_width() >= 8) => {
                let mask = if way < 3 { self.value(bool_like(ty)) } else { Name::new() };
                match way {
                    0 => statement!(
                        self,
                        "vector.maskedstore {place}, {mask}, {value} : {buffer_type}, {}, {ty}",
                        bool_like(ty)
                    ),
                    1 => statement!(
                        self,
                        "vector.compressstore {place}, {mask}, {value} : {buffer_type}, {}, {ty}",
                        bool_like(ty)
                    ),
                    2 => {
                        let (indices, bits) = (ty.with_element(Type::I32), bool_like(ty));
                        let steps = op!(self, "arith.constant dense<[{}]> : {indices}", List((0..count(ty)).rev()));
                        statement!(
                            self,
                            "vector.scatter {place} [{steps}], {mask}, {value} : {buffer_type}, {indices}, {bits}, {ty}"
                        );
                    }
                    3 => statement!(self, "vector.transfer_write {value}, {place} : {ty}, {buffer_type}"),
                    _ => statement!(self, "vector.store {value}, {place} : {buffer_type}, {ty}"),
                }
            }
            _ => {
                for (position, column) in positions(ty.dims()).into_iter().zip(column..) {
                    let scalar = op!(self, "vector.extract {value}[{position}] : {} from {ty}", ty.element());
                    let column = self.splat(Type::INDEX, column as f64);
                    statement!(self, "memref.store {scalar}, {buffer}[%id, {column}] : {buffer_type}");
                }
            }
        }
    }

    fn atomic(&mut self, value: &str, ty: Type, column: &str) {
        let (buffer, buffer_type) = self.buffer("out", ty);
        if ty.storage_width() == 64 && !self.case.target.has("Int64") || !self.may_use(ty.storage_width() >= 8) {
            return statement!(self, "memref.store {value}, {buffer}[%id, {column}] : {buffer_type}");
        }
        let kinds = if ty.is_float() {
            "assign maximumf minimumf addf mulf"
        } else {
            "assign addi muli andi ori xori maxs maxu mins minu"
        };
        let kind = self.word(kinds);
        // A sum or a product of floats may be subnormal.
        let is_usable =
            |&kind: &&str| !(self.case.is_portable && ["addf", "mulf"].contains(&kind)) && self.may_use(kind != "muli");
        let kind = Some(kind).filter(is_usable).unwrap_or("assign");
        let value =
            if self.leaves_zero_open(kind) { self.without_negative_zero(value.into(), ty) } else { value.into() };
        let is_ordered = ["assign", "addf", "mulf"].contains(&kind);
        let row =
            if is_ordered || self.rng.bool() { "%id".into() } else { self.splat(Type::INDEX, Target::LANES as f64) };
        let old =
            op!(self, "memref.atomic_rmw {kind} {value}, {buffer}[{row}, {column}] : ({ty}, {buffer_type}) -> {ty}");
        if row == "%id" {
            self.pool.push((ty, old));
        }
    }

    /// Stores a function that is not exact, which nothing else may depend on.
    fn approximation(&mut self, ty: Type) {
        // MLIR computes some from others, less accurately.
        let is_usable =
            |function: &&Function| self.may_use(!["expm1", "log1p", "fpowi", "rsqrt"].contains(&function.name));
        let function = self.pick(&FUNCTIONS.iter().filter(is_usable).collect::<Vec<_>>());
        self.fuel = 2;
        let mut operands: Vec<_> = function.operands(ty).into_iter().map(|ty| self.value(ty)).collect();
        let (magnitude, range) = (op!(self, "math.absf {} : {ty}", operands[0]), self.splat(ty, function.range));
        let is_outside = op!(self, "arith.cmpf ogt, {magnitude}, {range} : {ty}");
        operands[0] = self.select(&is_outside, &range, &operands[0].clone(), ty);
        let result = self.op(function.op(&operands, ty));
        statement!(self, "memref.store {result}, %near[%id] : {}", memref(&[Target::LANES], ty));
        self.case.approximated = Some(function);
    }
}

fn vector_load(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.dims().len() == 1);
    let ((buffer, buffer_type), start) = (w.vector_input(ty)?, w.index(INPUTS - count(ty) + 1));
    Some(op!(w, "vector.load {buffer}[{start}] : {buffer_type}, {ty}"))
}

/// The input of this element type as six rows of eight.
fn grid(w: &mut Writer, (buffer, buffer_type): (Name, Type)) -> (Name, Type) {
    let [row, grid] = [&[INPUTS][..], &[6, 8]].map(|shape| memref(shape, buffer_type.element()));
    let buffer = if buffer_type == row { buffer } else { op!(w, "memref.cast {buffer} : {buffer_type} to {row}") };
    (op!(w, "memref.expand_shape {buffer} [[0, 1]] output_shape [6, 8] : {row} into {grid}"), grid)
}

fn transfer(w: &mut Writer, ty: Type) -> Option<Name> {
    let order = match ty.dims().len() {
        1 => w.pick(&["d1", "d1", "d0"]),
        2 => w.pick(&["d0, d1", "d1, d0"]),
        _ => return None,
    };
    let input = w.vector_input(ty)?;
    let ((buffer, buffer_type), row, column, padding) = (grid(w, input), w.index(6), w.index(8), w.value(ty.element()));
    let mut mask = String::new();
    if w.one_in(3) {
        let shape: Vec<_> =
            if order == "d1, d0" { ty.dims().iter().rev().copied().collect() } else { ty.dims().into() };
        mask = format!(", {}", w.value(Type::vector(&shape, Type::I1)));
    }
    let map = format!("{{permutation_map = affine_map<(d0, d1) -> ({order})>}}");
    Some(op!(w, "vector.transfer_read {buffer}[{row}, {column}], {padding}{mask} {map} : {buffer_type}, {ty}"))
}

fn masked_load(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.dims().len() == 1);
    let ((buffer, buffer_type), start) = (w.vector_input(ty)?, w.index(INPUTS - count(ty).max(16) + 1));
    let (name, mask, others, bits) =
        (w.word("maskedload expandload gather"), w.value(bool_like(ty)), w.value(ty), bool_like(ty));
    if name != "gather" {
        return Some(op!(
            w,
            "vector.{name} {buffer}[{start}], {mask}, {others} : {buffer_type}, {bits}, {ty} into {ty}"
        ));
    }
    let (short, indices) = (ty.with_element(Type::int(4)), ty.with_element(Type::I32));
    let steps = w.value(short);
    let steps = op!(w, "arith.extui {steps} : {short} to {indices}");
    Some(op!(
        w,
        "vector.gather {buffer}[{start}] [{steps}], {mask}, {others} : {buffer_type}, {indices}, {bits}, {ty} into {ty}"
    ))
}

fn through_view(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(w.stored.contains(&ty));
    let ((buffer, whole), step) = (grid(w, w.buffer("in", ty)), w.rng.i64(1..=2));
    let window = format!("memref<2x3x{ty}, strided<[16, {step}], offset: ?>>");
    let [first, second] = [(); 2].map(|()| {
        let (row, column, zero) = (w.index(4), w.index(4), w.splat(Type::INDEX, 0.0));
        let row = op!(w, "arith.addi {row}, {zero} : index");
        op!(w, "memref.subview {buffer}[{row}, {column}] [2, 3] [2, {step}] : {whole} to {window}")
    });
    let (condition, row, column) = (w.value(Type::I1), w.index(2), w.index(3));
    let chosen = op!(w, "arith.select {condition}, {first}, {second} : {window}");
    Some(op!(w, "memref.load {chosen}[{row}, {column}] : {window}"))
}

fn table(w: &mut Writer, ty: Type) -> Option<Name> {
    require!(ty.is_scalar() && ty.storage_width() <= 64);
    let (name, buffer_type, index) = (w.fresh().replace("%v", "@table"), memref(&[5], ty), w.index(5));
    let values = Attr::dense(Type::tensor(&[5], ty), w.scalars(ty, 5)).to_string();
    if w.one_in(3) && w.may_use(false) {
        let tensor = op!(w, "arith.constant {values}");
        return Some(op!(w, "tensor.extract {tensor}[{index}] : {}", Type::tensor(&[5], ty)));
    }
    let (values, _) = values.rsplit_once(" : ")?;
    w.case.declarations += &format!("memref.global \"private\" constant {name} : {buffer_type} = {values}\n");
    let buffer = op!(w, "memref.get_global {name} : {buffer_type}");
    Some(op!(w, "memref.load {buffer}[{index}] : {buffer_type}"))
}

/// Stores values in memory of the invocation or of the workgroup, and loads one of them.
fn scratch(w: &mut Writer, ty: Type) -> Option<Name> {
    let is_shared = w.is_uniform && w.one_in(3) && ty.is_scalar() && w.may_use(false);
    if is_shared {
        let buffer_type = format!("memref<{}x{ty}, {}>", Target::LANES, w.word("3 #gpu.address_space<workgroup>"));
        let (name, is_global) = (w.fresh().replace("%v", "@shared"), w.rng.bool());
        let global = format!("memref.get_global {name} : {buffer_type}");
        if is_global {
            w.case.declarations += &format!("memref.global \"private\" {name} : {buffer_type}\n");
        }
        let buffer = w.op(if is_global { global.clone() } else { format!("memref.alloc() : {buffer_type}") });
        let (value, index) = (w.value(ty), w.index(Target::LANES));
        statement!(w, "gpu.barrier\nmemref.store {value}, {buffer}[%id] : {buffer_type}\ngpu.barrier");
        let buffer = if is_global { w.op(global) } else { buffer };
        return Some(op!(w, "memref.load {buffer}[{index}] : {buffer_type}"));
    }
    let buffer_type = memref(&[2], ty);
    let buffer = op!(w, "memref.alloca() : {buffer_type}");
    for index in [w.splat(Type::INDEX, 0.0), w.splat(Type::INDEX, 1.0), w.index(2)] {
        let value = w.value(ty);
        statement!(w, "memref.store {value}, {buffer}[{index}] : {buffer_type}");
    }
    let index = w.index(2);
    if ty.is_scalar() && ty.storage_width() <= 32 && w.one_in(3) && w.may_use(false) {
        let (old, operand) = (w.fresh(), w.value(ty));
        let combine = if ty.is_float() { "maximumf" } else { "subi" };
        op!(w, "memref.generic_atomic_rmw {buffer}[{index}] : {buffer_type} {{\n^bb0({old}: {ty}):");
        let new = op!(w, "arith.{combine} {old}, {operand} : {ty}");
        statement!(w, "memref.atomic_yield {new} : {ty}\n}}");
    }
    let buffer = if w.one_in(4) && w.may_use(false) {
        let copy = op!(w, "memref.alloca() : {buffer_type}");
        statement!(w, "memref.copy {buffer}, {copy} : {buffer_type} to {buffer_type}");
        copy
    } else {
        buffer
    };
    Some(op!(w, "memref.load {buffer}[{index}] : {buffer_type}"))
}
