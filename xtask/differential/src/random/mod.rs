//! A random kernel from a seed.
//!
//! It is written backwards: each stored value asks for an op that gives its type, which asks for its operands, so
//! that nothing is dead. Whatever could be undefined, or differ between devices, is guarded by further ops.

mod casts;
mod control;
mod floats;
mod integers;
mod memory;
mod moves;
mod reductions;

use std::fmt::Display;

use fastrand::Rng;
use spirl::ir::prelude::*;

pub(crate) use self::integers::INTEGER_PREDICATES;
use crate::{Case, Target, numbers};

/// The name of a value.
type Name = String;

/// Writes an op that gives a value of the type, unless it has none that could.
type Producer = fn(&mut Writer, Type) -> Option<Name>;

#[rustfmt::skip]
const SHAPES: &[&[i64]] = &[&[], &[1], &[2], &[2], &[3], &[4], &[4], &[5], &[6], &[8], &[16], &[2, 2], &[2, 3], &[3, 1], &[1, 4], &[2, 4], &[2, 1, 2]];

/// Adds a line to the body.
macro_rules! statement {
    ($w:expr, $($text:tt)*) => {{ let text = format!($($text)*); $w.line(text) }};
}
use statement;

/// Adds an op with one result to the body, and gives the name of that.
macro_rules! op {
    ($w:expr, $($text:tt)*) => {{ let text = format!($($text)*); $w.op(text) }};
}
use op;

struct Writer {
    rng: Rng,
    case: Case,
    /// The values that can be used again here.
    pool: Vec<(Type, Name)>,
    /// The element types that have buffers.
    stored: Vec<Type>,
    /// Those, and the ones that only occur in between.
    elements: Vec<Type>,
    names: usize,
    /// How many more ops may ask for operands, in all and one inside the other.
    fuel: usize,
    depth: usize,
    /// Whether every invocation comes here.
    is_uniform: bool,
}

/// The kernel for `seed`. If `is_portable`, every Vulkan device must give it the same results, and for three
/// seeds in four MLIR must be able to lower it for the CPU.
pub fn kernel(seed: u64, is_portable: bool) -> Case {
    let mut rng = Rng::with_seed(seed);
    let target = Target::random(&mut rng, !is_portable);
    let mut types = vec![
        Type::I1,
        Type::int(4),
        Type::I8,
        Type::I8,
        Type::int(16),
        Type::I32,
        Type::I64,
        Type::F16,
        Type::BF16,
        Type::F32,
        Type::F32,
    ];
    types.extend(target.has("Float64").then_some(Type::F64));
    rng.shuffle(&mut types);
    let mut stored = types[..rng.usize(1..=3)].to_vec();
    stored.sort_by_key(Type::to_string);
    stored.dedup();
    let small_float = [FloatKind::F8E5M2, FloatKind::F8E4M3FN, FloatKind::F8E4M3FNUZ][rng.usize(..3)];
    let suits_mlir = is_portable && !seed.is_multiple_of(4);
    let rare = [
        Type::int(2),
        Type::int(24),
        Type::int(128),
        if suits_mlir { Type::I1 } else { Type::new(TypeKind::Float(small_float)) },
    ];
    let elements =
        [&stored[..], &stored[..], &types[3..5], rare.get(rng.usize(..16)).map_or(&[], std::slice::from_ref)].concat();
    let case = Case {
        name: format!("{}-{seed}", if is_portable { "portable" } else { "kernel" }),
        target,
        declarations: String::new(),
        parameters: Vec::new(),
        body: String::new(),
        groups: 1,
        arguments: Vec::new(),
        approximated: None,
        is_portable,
        suits_mlir,
    };
    let mut writer =
        Writer { rng, case, pool: Vec::new(), stored, elements, names: 0, fuel: 0, depth: 0, is_uniform: true };
    writer.statements();
    writer.case
}

impl Writer {
    fn fresh(&mut self) -> Name {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn line(&mut self, text: String) {
        self.case.body.extend([&*text, "\n"]);
    }

    fn op(&mut self, text: String) -> Name {
        let name = self.fresh();
        statement!(self, "{name} = {text}");
        name
    }

    /// Adds an op with several results, and gives the name of one.
    fn one_of(&mut self, results: usize, chosen: usize, text: impl Display) -> Name {
        let name = self.fresh();
        statement!(self, "{name}:{results} = {text}");
        format!("{name}#{chosen}")
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split_whitespace().collect::<Vec<_>>())
    }

    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    /// Whether an op can be used that MLIR lowers rightly for the CPU only if `suits_mlir`.
    fn may_use(&self, suits_mlir: bool) -> bool {
        suits_mlir || !self.case.suits_mlir
    }

    /// An element type that passes `test`.
    fn element(&mut self, test: impl Fn(Type) -> bool) -> Option<Type> {
        let choices: Vec<_> = self.elements.iter().copied().filter(|&ty| test(ty)).collect();
        self.rng.choice(choices)
    }

    /// An integer type that `index` can hold on any target.
    fn small_integer(&mut self) -> Type {
        self.element(|ty| ty.is_integer() && ty.storage_width() <= 32).unwrap_or(Type::I32)
    }

    fn vector_of(&mut self, element: Type) -> Type {
        Type::vector(self.pick(SHAPES), element)
    }

    fn splat(&mut self, ty: Type, number: f64) -> Name {
        let element = ty.element();
        let scalar = element
            .as_float()
            .map_or_else(|| Scalar::of(element, number as i64), |kind| Float::from_f64(kind, number).into());
        op!(self, "arith.constant {}", Attr::splat(ty, scalar))
    }

    fn scalars(&mut self, element: Type, count: i64) -> Vec<Scalar> {
        (0..count).map(|_| numbers::scalar(&mut self.rng, element, self.case.is_portable)).collect()
    }

    fn constant(&mut self, ty: Type) -> Name {
        let scalars = self.scalars(ty.element(), count(ty));
        let is_splat = !ty.is_vector() || self.rng.bool();
        op!(
            self,
            "arith.constant {}",
            if is_splat { Attr::splat(ty, scalars[0].clone()) } else { Attr::dense(ty, scalars) }
        )
    }

    fn select(&mut self, condition: &str, if_true: &str, if_false: &str, ty: Type) -> Name {
        let condition_type = if ty.is_vector() { format!("{}, ", bool_like(ty)) } else { String::new() };
        op!(self, "arith.select {condition}, {if_true}, {if_false} : {condition_type}{ty}")
    }

    /// A value of type `ty`: one that there is, or a new one.
    fn value(&mut self, ty: Type) -> Name {
        let known: Vec<_> = self.pool.iter().filter(|(own, _)| *own == ty).map(|(_, name)| name.clone()).collect();
        let is_last = self.fuel == 0 || self.depth == 5;
        if let Some(known) =
            self.rng.choice(known).filter(|_| self.depth > 0 && self.rng.u8(..4) < if is_last { 3 } else { 1 })
        {
            return known;
        }
        let name = if self.depth > 0 && self.one_in(6) {
            self.constant(ty)
        } else if is_last {
            memory::input(self, ty)
        } else {
            (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
            let name = self.produce(ty);
            self.depth -= 1;
            name
        };
        self.pool.push((ty, name.clone()));
        name
    }

    fn produce(&mut self, ty: Type) -> Name {
        let arithmetic = if ty.element().is_float() { floats::PRODUCERS } else { integers::PRODUCERS };
        let families = [
            arithmetic,
            arithmetic,
            arithmetic,
            casts::PRODUCERS,
            casts::PRODUCERS,
            moves::PRODUCERS,
            moves::PRODUCERS,
            reductions::PRODUCERS,
            control::PRODUCERS,
            memory::PRODUCERS,
        ];
        loop {
            let family = self.pick(&families);
            if let Some(name) = self.pick(family)(self, ty) {
                return name;
            }
        }
    }

    /// An index from zero to just below `limit`.
    fn index(&mut self, limit: i64) -> Name {
        match self.rng.u8(..4) {
            0 => {
                let number = self.rng.i64(0..limit);
                self.splat(Type::INDEX, number as f64)
            }
            1 => {
                let (factor, term, divide) = (self.rng.i64(-7..8), self.rng.i64(-9..9), self.word("floordiv ceildiv"));
                op!(self, "affine.apply affine_map<(d0) -> (((d0 * {factor} + {term}) {divide} 2) mod {limit})>(%id)")
            }
            _ => {
                let ty = self.small_integer();
                let (number, limit) = (self.value(ty), self.splat(Type::INDEX, limit as f64));
                let number = op!(self, "arith.index_castui {number} : {ty} to index");
                op!(self, "arith.remui {number}, {limit} : index")
            }
        }
    }

    /// Writes the ops of a region or a block, which has these arguments, and which all invocations enter if `by_all`.
    fn scope<T>(&mut self, arguments: &[(Type, &str)], by_all: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let (known, was_uniform) = (self.pool.len(), self.is_uniform);
        // Twice, so that they are likelier to be used.
        self.pool.extend(arguments.iter().chain(arguments).map(|&(ty, name)| (ty, name.to_owned())));
        self.is_uniform &= by_all;
        let result = write(self);
        self.pool.truncate(known);
        self.is_uniform = was_uniform;
        result
    }
}

/// The number of scalars in a value of type `ty`.
fn count(ty: Type) -> i64 {
    ty.element_count().unwrap_or(1)
}

/// The vector of this shape, or the scalar if it has no dimensions.
fn shaped(shape: &[i64], element: Type) -> Type {
    if shape.is_empty() { element } else { Type::vector(shape, element) }
}

/// The position of each scalar in a vector of this shape, in order.
fn positions(shape: &[i64]) -> Vec<String> {
    spirl::dialects::vector::shape::positions(shape).map(|position| List(&position).to_string()).collect()
}
