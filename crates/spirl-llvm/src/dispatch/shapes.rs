//! What the running lanes of a gang have in common in each value.

use spirl_ir::prelude::*;

use super::flow::Nest;
use super::gang::Gang;
use super::kernel::{Action, Extent, Id, Input, Kernel, Kind, Node, Storage};
use super::plan::Plan;

/// The most that neighbours may differ by in a linear value.
const MOST_STRIDE: i64 = 1 << 20;
/// The most trailing zeros that are worth knowing.
const MOST_ZEROS: u32 = 16;

/// A value that rises evenly along each row, and is kept as one scalar for each: that of its first lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linear {
    /// What each lane has more than the one before, with wrapping.
    pub stride: i64,
    /// Whether all rows are the same, so that one scalar is enough.
    pub is_shared: bool,
    /// How many low bits of those scalars are known to be zero.
    zeros: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Not reached yet.
    Unknown,
    Linear(Linear),
    Varying,
}

impl Shape {
    pub const UNIFORM: Self = Self::Linear(Linear { stride: 0, is_shared: true, zeros: 0 });

    pub fn linear(self) -> Option<Linear> {
        if let Self::Linear(linear) = self { Some(linear) } else { None }
    }

    /// Whether every lane has the same value.
    pub fn is_uniform(self) -> bool {
        self.linear().is_some_and(|it| it.stride == 0 && it.is_shared)
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => known,
            (Self::Linear(a), Self::Linear(b)) if a.stride == b.stride => {
                Self::Linear(Linear { is_shared: a.is_shared && b.is_shared, zeros: a.zeros.min(b.zeros), ..a })
            }
            _ => Self::Varying,
        }
    }
}

struct Analysis<'a> {
    k: &'a Kernel,
    gang: &'a Gang,
    shapes: Vec<Shape>,
}

/// The shape of each node, and the plan that goes with them. Each depends on the other.
pub fn analyze(k: &Kernel, nest: &Nest, gang: &Gang) -> (Vec<Shape>, Plan) {
    let mut it = Analysis { k, gang, shapes: k.nodes.iter().map(|node| given(node, gang)).collect() };
    let mut plan = Plan::new(k, nest, vec![false; k.blocks.len()]);
    loop {
        while it.round(nest, &plan) {}
        let splits: Vec<_> =
            k.blocks.iter().map(|block| block.condition.is_some_and(|id| !it.shapes[id].is_uniform())).collect();
        if splits == plan.splits {
            return (it.shapes, plan);
        }
        plan = Plan::new(k, nest, splits);
    }
}

/// The shape of a node that is in no block.
fn given(node: &Node, gang: &Gang) -> Shape {
    let (one_row, stride, aligned) = (gang.rows() == 1, i64::from(gang.lanes > 1), gang.width.trailing_zeros());
    Shape::Linear(match node.kind {
        Kind::Input(Input::Column) => Linear { stride, is_shared: true, zeros: aligned },
        Kind::Input(Input::Lane) => Linear { stride, is_shared: one_row, zeros: aligned },
        Kind::Input(Input::Row) => Linear { stride: 0, is_shared: one_row, zeros: 0 },
        Kind::Input(_) | Kind::Size(_) => return Shape::UNIFORM,
        Kind::Constant(value) => {
            let zeros = value.as_int().map_or(0, |int| if int.is_zero() { MOST_ZEROS } else { int.trailing_zeros() });
            Linear { stride: 0, is_shared: true, zeros: zeros.min(MOST_ZEROS) }
        }
        _ => return Shape::Unknown,
    })
}

impl Analysis<'_> {
    /// Returns whether a parameter changed after its block was visited.
    fn round(&mut self, nest: &Nest, plan: &Plan) -> bool {
        let (k, mut changed, mut home) = (self.k, false, vec![0; self.k.nodes.len()]);
        for (index, block) in k.blocks.iter().enumerate() {
            block.params.iter().chain(&block.nodes).for_each(|&id| home[id] = index);
            for &id in &block.nodes {
                let is_staggered = matches!(k[id].kind, Kind::Carry(_))
                    && nest.left(home[k[id].args[0]], index).any(|header| plan.is_ragged[header]);
                let shape = if is_staggered { None } else { self.derive(id) };
                self.shapes[id] = self.shapes[id].join(shape.unwrap_or(Shape::Varying));
            }
            for edge in &block.edges {
                for (&param, &arg) in k.blocks[edge.to].params.iter().zip(&edge.args) {
                    let shape =
                        self.shapes[param].join(if plan.is_join[edge.to] { Shape::Varying } else { self.shapes[arg] });
                    changed |= std::mem::replace(&mut self.shapes[param], shape) != shape && edge.to <= index;
                }
            }
        }
        changed
    }

    /// `None` stands for varying.
    fn derive(&self, id: Id) -> Option<Shape> {
        let node = &self.k[id];
        let linear = || node.args.iter().map(|&arg| self.shapes[arg].linear()).collect::<Option<Few<_>>>();
        let flat = |args: &[Linear]| {
            let shape = Linear { stride: 0, is_shared: args.iter().all(|arg| arg.is_shared), zeros: 0 };
            args.iter().all(|arg| arg.stride == 0).then_some(shape)
        };
        match &node.kind {
            Kind::Carry(_) | Kind::Part(_) => Some(self.shapes[node.args[0]]),
            Kind::Ballot => Some(Shape::UNIFORM),
            Kind::Reduce(reduction) => (reduction.extent == Extent::All).then_some(Shape::UNIFORM),
            Kind::Shuffle => node.args.iter().any(|&arg| self.shapes[arg].is_uniform()).then_some(Shape::UNIFORM),
            Kind::Access(access) => {
                require!(access.action == Action::Load);
                require!(self.k.areas[access.target.as_ref()?.area].storage != Storage::Private);
                flat(&linear()?).map(Shape::Linear)
            }
            Kind::Op(def, _) => {
                let args = linear()?;
                let is_shared = args.iter().all(|arg| arg.is_shared);
                let tracked = self
                    .arithmetic(node, def.name.trim_start_matches("llvm."), &args)
                    .filter(|&(stride, _)| stride == 0 || stride.abs() <= MOST_STRIDE && node.ty.storage_width() >= 32);
                let tracked = tracked.map(|(stride, zeros)| Linear { stride, is_shared, zeros: zeros.min(MOST_ZEROS) });
                tracked.or_else(|| flat(&args)).map(Shape::Linear)
            }
            _ => flat(&linear()?).map(Shape::Linear),
        }
    }

    /// The stride and the zeros of an integer op's result, where applying it to the first lane of a row tells all.
    fn arithmetic(&self, node: &Node, name: &str, args: &[Linear]) -> Option<(i64, u32)> {
        let constant = |index: usize| self.k.integer(*node.args.get(index)?)?.to_i64();
        let shift = || constant(1).filter(|&count| (0..31).contains(&count) && count < node.ty.storage_width().into());
        // The low bits in which alone the lanes of a row differ, if they never carry out of them.
        let span = |it: Linear| {
            let bits = (u64::try_from(it.stride).ok()? * (self.gang.width as u64 - 1) + 1).next_power_of_two().ilog2();
            (bits <= it.zeros).then_some(bits)
        };
        let covers = |mask: i64, it: Linear| span(it).is_some_and(|bits| mask.trailing_ones() >= bits);
        let divides = |it: Linear, by: i64| by > 0 && span(it).is_some_and(|bits| by.trailing_zeros() >= bits);
        Some(match (name, args) {
            ("add", &[a, b]) => (a.stride + b.stride, a.zeros.min(b.zeros)),
            ("sub", &[a, b]) => (a.stride - b.stride, a.zeros.min(b.zeros)),
            ("mul", &[a, b]) => {
                let part =
                    |stride: i64, other| if stride == 0 { Some(0) } else { stride.checked_mul(constant(other)?) };
                (part(a.stride, 1)?.checked_add(part(b.stride, 0)?).filter(|&it| it != i64::MIN)?, a.zeros + b.zeros)
            }
            ("shl", &[a, _]) => shift().map(|count| (a.stride << count, a.zeros + count as u32))?,
            ("trunc", &[a]) => (a.stride, a.zeros),
            ("zext" | "sext", &[a]) => span(a).map(|_| (a.stride, a.zeros))?,
            ("lshr" | "ashr", &[a, _]) if divides(a, 1 << shift()?) => (0, a.zeros.saturating_sub(shift()? as u32)),
            ("udiv", &[a, _]) if divides(a, constant(1)?) => (0, 0),
            ("urem", &[a, b]) if divides(a, constant(1)?) => (a.stride, a.zeros.min(b.zeros)),
            ("and", &[a, b]) if b.stride == 0 && span(a)? <= b.zeros => (0, a.zeros.max(b.zeros)),
            ("and", &[a, _]) if covers(constant(1)?, a) => (a.stride, a.zeros),
            ("or" | "xor", &[a, b] | &[b, a]) if b.stride == 0 && span(a).is_some_and(|bits| bits <= b.zeros) => {
                (a.stride, a.zeros.min(b.zeros))
            }
            ("select", &[condition, a, b]) if condition.stride == 0 && a.stride == b.stride => {
                (a.stride, a.zeros.min(b.zeros))
            }
            _ => return None,
        })
    }
}
