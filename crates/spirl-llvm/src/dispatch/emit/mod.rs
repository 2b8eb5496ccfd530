//! Writes the llvm functions of one entry point.

mod access;
mod atomics;
mod blocks;
mod driver;
mod frames;
mod gangs;
mod groups;
mod lanes;
mod lone;
mod math;
mod ops;
mod private;
mod structure;
mod tallies;
mod transfers;

use std::cell::RefCell;

use spirl_ir::prelude::*;

pub use self::driver::emit;
use self::lanes::concatenate;
pub use self::math::is_function;
use super::Entry;
use super::flow::Nest;
use super::gang::Gang;
use super::kernel::{Action, Id, Input, Kernel, Kind};
use super::plan::Plan;
use super::shapes::Shape;
use crate::expr::{Code, Expr, library, vector};

/// A kernel and all that is known of it.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub entry: &'a Entry,
    pub kernel: &'a Kernel,
    pub nest: &'a Nest,
    pub plan: &'a Plan,
    pub shapes: &'a [Shape],
    pub gang: &'a Gang,
    /// For each area that is used, a load if nothing writes it, and else some other action on it.
    pub uses: &'a [Option<Action>],
    /// Whether functions must be accurate for all arguments, as in OpenCL.
    pub is_exact: bool,
}

/// A node's value in a gang: one vector if it is varying, and else a scalar for each row or one for all.
type Held<'c> = Few<Expr<'c>>;

/// The address of an area, and its bytes as an `i64`.
#[derive(Clone, Copy)]
struct Memory<'c> {
    base: Expr<'c>,
    size: Expr<'c>,
}

/// Room for what an invocation has to keep across a barrier, and for its larger arrays.
#[derive(Clone, Copy)]
struct Frame<'c> {
    base: Expr<'c>,
    /// The block in which addresses in it are worked out.
    prologue: Block,
    size: u64,
}

struct Emitter<'c> {
    job: Job<'c>,
    code: &'c Code<'c>,
    values: Vec<Held<'c>>,
    /// What each access has read.
    parts: HashMap<Id, Vec<Held<'c>>>,
    inputs: Vec<(Input, Held<'c>)>,
    areas: Vec<Option<Memory<'c>>>,
    /// The areas that are only counted into.
    tallies: Vec<(usize, tallies::Tally<'c>)>,
    /// The workgroup's memory, and how much of it is taken.
    shared: (Expr<'c>, u64),
    /// The running lanes, as words of all ones. AVX2 has no cheaper way to keep booleans from block to block.
    mask: Expr<'c>,
    /// Whether every other lane has finished.
    is_alone: bool,
    /// The lane whose copy of a loop is being written.
    lone: Option<lone::Lone<'c>>,
    /// The variables that carry values from block to block.
    slots: Vec<Expr<'c>>,
    /// The block before each barrier and the one after.
    barriers: Vec<[Block; 2]>,
    /// Arrays through which vectors reach loops over lanes.
    spills: RefCell<Vec<Expr<'c>>>,
}

impl<'c> Emitter<'c> {
    fn lanes(&self) -> usize {
        self.job.gang.lanes
    }

    fn memory_of(&self, area: usize) -> Memory<'c> {
        self.areas[area].expect("each area that is used has memory")
    }

    /// The type of a `ty` in each lane.
    fn wide(&self, ty: Type) -> Type {
        vector(self.lanes(), ty)
    }

    /// How many scalars stand for a value of this shape. None do for a varying one.
    fn scalars(&self, shape: Shape) -> Option<usize> {
        shape.linear().map(|linear| if linear.is_shared { 1 } else { self.job.gang.rows() })
    }

    fn shape(&self, id: Id) -> Shape {
        if self.lone.is_some() { Shape::UNIFORM } else { self.job.shapes[id] }
    }

    fn held(&self, id: Id) -> Held<'c> {
        if let Some(lone) = &self.lone {
            return [lone.values[&id]].into();
        }
        match &self.job.kernel[id].kind {
            Kind::Constant(value) => [self.code.constant(*value)].into(),
            Kind::Size(area) => [self.memory_of(*area).size].into(),
            Kind::Input(input) => {
                self.inputs.iter().filter(|own| own.0 == *input).flat_map(|own| own.1.clone()).collect()
            }
            _ => self.values[id].clone(),
        }
    }

    /// The first lane of row `row` of a linear value.
    fn scalar(&self, id: Id, row: usize) -> Expr<'c> {
        let held = self.held(id);
        held[row % held.len()]
    }

    /// A value in each lane.
    fn vector(&self, id: Id) -> Expr<'c> {
        match self.job.kernel.constant_of(id).and_then(Attr::as_splat) {
            Some(scalar) => self.code.constant(Attr::splat(self.wide(self.job.kernel[id].ty), scalar)),
            None => self.spread(&self.held(id), self.shape(id).linear().map_or(0, |linear| linear.stride)),
        }
    }

    /// The vector that `held` stands for, whose rows rise by `stride` if they are scalars.
    fn spread(&self, held: &[Expr<'c>], stride: i64) -> Expr<'c> {
        if held[0].ty().is_vector() {
            return held[0];
        }
        let level = concatenate(held.iter().map(|row| row.spread(self.lanes() / held.len())).collect());
        let rises = (0..self.lanes()).map(|lane| (lane % self.job.gang.width) as i64 * stride);
        if stride == 0 { level } else { level + self.code.ints(held[0].ty(), rises) }
    }

    /// A value as one of the shape `shape`, which is its own or a more general one.
    fn held_as(&self, id: Id, shape: Shape) -> Held<'c> {
        let stride = shape.linear().map_or(0, |linear| linear.stride);
        match self.scalars(shape) {
            // The scalar is that of the first lane of the row.
            Some(count) if let Some(lone) = self.lone.as_ref().filter(|_| stride != 0) => {
                let own = self.scalar(id, 0);
                std::iter::repeat_n(own - (lone.lane % self.job.gang.width).resize(own.ty(), false) * stride, count)
                    .collect()
            }
            Some(count) => (0..count).map(|row| self.scalar(id, row)).collect(),
            None => [self.vector(id)].into(),
        }
    }

    /// `held`, which has no stride, in the form that the node `id` is kept in.
    fn fitted(&self, held: Held<'c>, id: Id) -> Held<'c> {
        match self.scalars(self.shape(id)) {
            _ if let Some(lone) = self.lone.as_ref().filter(|_| held[0].ty().is_vector()) => {
                [held[0].element_at(lone.lane)].into()
            }
            Some(count) => (0..count).map(|row| held[row % held.len()]).collect(),
            None => [self.spread(&held, 0)].into(),
        }
    }

    /// The running lanes, as booleans.
    fn running(&self) -> Expr<'c> {
        self.mask.lt(0)
    }

    fn node(&mut self, id: Id) {
        let (node, shape) = (&self.job.kernel[id], self.shape(id));
        self.values[id] = match &node.kind {
            Kind::Op(..) | Kind::Library(_) => {
                let args: Few<_> = node.args.iter().map(|&arg| self.held_as(arg, shape)).collect();
                (0..args[0].len())
                    .map(|row| self.compute(id, &args.iter().map(|arg| arg[row]).collect::<Few<_>>()))
                    .collect()
            }
            Kind::Access(access) if !self.parts.contains_key(&id) => {
                self.parts.insert(id, self.access(id, access));
                return;
            }
            &Kind::Part(index) => self.fitted(self.parts[&node.args[0]][index].clone(), id),
            &Kind::Reduce(reduction) => {
                let result = self.reduction(reduction, self.vector(node.args[0]));
                self.fitted([result].into(), id)
            }
            Kind::Shuffle => self.fitted([self.shuffle(node.args[0], node.args[1])].into(), id),
            Kind::Ballot => {
                let votes = (self.vector(node.args[0]) & self.running()).packed().resize(Type::I64, false);
                self.fitted([votes].into(), id)
            }
            Kind::Barrier => return self.barrier(),
            Kind::Fence => return self.code.fence(),
            _ => return,
        };
    }

    /// The node `id` on these scalars or vectors.
    fn compute(&self, id: Id, args: &[Expr<'c>]) -> Expr<'c> {
        let (k, node) = (self.job.kernel, &self.job.kernel[id]);
        let name = match node.kind {
            Kind::Op(def, _) => def.name.trim_start_matches("llvm.").trim_start_matches("intr."),
            Kind::Library(name) if node.ty == Type::F32 => name.as_str().strip_suffix('f').unwrap_or(name.as_str()),
            Kind::Library(name) => name.as_str(),
            _ => "",
        };
        let last = node.args.last().and_then(|&last| k.constant_of(last)?.as_splat());
        let is_uniform = node.args.last().is_some_and(|&last| self.shape(last).is_uniform());
        let special =
            math::function(name, args, self.job.is_exact).or_else(|| ops::guarded(name, args, last, is_uniform));
        let ty = args[0].ty().with_element(node.ty);
        match (special, &node.kind) {
            (Some(result), _) => result,
            (_, Kind::Op(def, attr)) => ops::settled(def, self.code.op(def, args, ty, attr.as_slice())),
            _ => library(name, args),
        }
    }

    /// Lets the other gangs of the workgroup come this far.
    fn barrier(&mut self) {
        if self.job.gang.count() > 1 {
            let (before, after) = (self.code.here(), self.code.block(&[]));
            self.code.go(after, &[]);
            self.code.enter(after);
            self.barriers.push([before, after]);
        }
    }

    /// The address of `bytes` more of the workgroup's memory.
    fn share(&mut self, bytes: u64) -> Expr<'c> {
        let offset = self.shared.1;
        self.shared.1 = frames::end_of(offset, bytes);
        self.shared.0.after(offset as i64)
    }
}
