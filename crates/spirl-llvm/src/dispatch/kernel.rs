//! One invocation as a graph of scalars, without calls or composites. A pointer is an `i64`.

use spirl_dialects::arith::IntPredicate;
use spirl_ir::prelude::*;

use crate::dialect::{self as llvm, AtomicUpdate};

/// The position of a node.
pub type Id = usize;

/// One value or effect.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub args: Few<Id>,
    pub ty: Type,
}

/// What a node does. Constants, inputs, bases and sizes are in no block.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Constant(Attr),
    Input(Input),
    /// The pointer to the start of an area.
    Base(usize),
    /// The bytes of an area.
    Size(usize),
    /// An argument of a block.
    Parameter,
    /// Has been replaced by its argument.
    Same,
    /// An llvm op without effects, and any attribute that it needs.
    Op(&'static OpDef, Option<(&'static str, Attr)>),
    /// A function of the C library.
    Library(Sym),
    /// A pointer moved on by an index. Without a count, the index may be negative.
    Step {
        stride: u64,
        count: Option<u64>,
    },
    /// Takes the values that it writes, then a pointer or, once it has a target, the index of each term.
    Access(Access),
    /// One of the values that an access reads.
    Part(usize),
    Reduce(Reduction),
    /// The value that another lane has.
    Shuffle,
    /// An `i64` with a bit for each running lane in which a condition holds.
    Ballot,
    /// Waits for the rest of the workgroup.
    Barrier,
    /// Keeps accesses on their side of it.
    Fence,
    /// The value that its argument had when this lane left the loop with this header.
    Carry(usize),
}

impl Kind {
    /// Whether it waits for the rest of the workgroup.
    pub fn is_barrier(&self) -> bool {
        matches!(self, Self::Barrier | Self::Reduce(Reduction { spans_workgroup: true, .. }))
    }
}

/// A number that says where an invocation is, as an `i32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Group(usize),
    Groups(usize),
    Lane,
    Gang,
    /// The place of a lane in the plane that gangs tile. The ids below become functions of these two.
    Column,
    Row,
    /// The first workgroup of those that a gang runs at once.
    FirstGroup,
    Local(usize),
    Global(usize),
    Index,
}

/// A read or a write of some neighbours of the node's type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub action: Action,
    pub count: usize,
    pub target: Option<Target>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Action {
    Load,
    Store,
    AtomicLoad,
    Update(AtomicUpdate),
    /// Takes the expected value, then the new one.
    CompareExchange,
}

impl Access {
    /// How many of the node's arguments are values to write.
    pub fn values(&self) -> usize {
        match self.action {
            Action::Load | Action::AtomicLoad => 0,
            Action::Store => self.count,
            Action::Update(_) => 1,
            Action::CompareExchange => 2,
        }
    }
}

/// The bytes into an area where an access is: an offset, and each index times its stride.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub area: usize,
    pub offset: u64,
    /// The innermost first.
    pub terms: Few<Term>,
    /// How it was joined from accesses of single values, each of which is in or out of bounds by itself.
    pub run: Option<Run>,
}

/// What tells the values of a joined access apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Run {
    /// The innermost index. Its count has been cut so that the last value is in bounds if the first is.
    Elements,
    /// The offset.
    Members,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Term {
    pub stride: u64,
    /// What the unsigned index must be below, or zero if only the end of the area limits it.
    pub count: u64,
}

/// Combines the values of the running lanes by an op of two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reduction {
    pub combiner: &'static OpDef,
    pub extent: Extent,
    pub spans_workgroup: bool,
}

/// Whose values a lane gets combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extent {
    All,
    Inclusive,
    Exclusive,
    Cluster(usize),
}

/// The memory of one variable.
#[derive(Clone, Debug)]
pub struct Area {
    pub storage: Storage,
    /// Its bytes, or zero if the host gives it.
    pub size: u64,
    /// Whether its bytes may be accessed as scalars of several sizes.
    pub is_punned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// By its set and binding.
    Buffer {
        place: [u32; 2],
        may_alias: bool,
    },
    Push,
    Workgroup {
        is_zeroed: bool,
    },
    /// Each invocation has its own.
    Private,
    Table(Vec<u8>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub to: usize,
    pub args: Vec<Id>,
}

/// Nodes that run one after another. With a condition there are two edges, and only the exit has none.
#[derive(Clone, Debug, Default)]
pub struct BasicBlock {
    pub params: Vec<Id>,
    pub nodes: Vec<Id>,
    pub condition: Option<Id>,
    pub edges: Vec<Edge>,
}

#[derive(Default)]
pub struct Kernel {
    pub nodes: Vec<Node>,
    /// The first is the entry.
    pub blocks: Vec<BasicBlock>,
    pub areas: Vec<Area>,
    /// The block that new nodes go to.
    pub at: usize,
    /// Whether it can tell which invocations share a subgroup.
    pub sees_subgroups: bool,
    constants: HashMap<Attr, Id>,
}

/// The bytes that a scalar takes.
pub fn bytes_of(ty: Type) -> u64 {
    llvm::size_and_alignment(ty).0
}

impl std::ops::Index<Id> for Kernel {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}

impl Kernel {
    /// A new node in no block.
    pub fn loose(&mut self, kind: Kind, args: &[Id], ty: Type) -> Id {
        self.nodes.push(Node { kind, args: args.into(), ty });
        self.nodes.len() - 1
    }

    pub fn push(&mut self, kind: Kind, args: &[Id], ty: Type) -> Id {
        let id = self.loose(kind, args, ty);
        self.blocks[self.at].nodes.push(id);
        id
    }

    /// A new block with parameters of these types.
    pub fn block(&mut self, types: impl IntoIterator<Item = Type>) -> usize {
        let params = types.into_iter().map(|ty| self.loose(Kind::Parameter, &[], ty)).collect();
        self.blocks.push(BasicBlock { params, ..Default::default() });
        self.blocks.len() - 1
    }

    /// Ends the current block.
    pub fn end(&mut self, condition: Option<Id>, edges: impl IntoIterator<Item = Edge>) {
        let block = &mut self.blocks[self.at];
        (block.condition, block.edges) = (condition, edges.into_iter().collect());
    }

    pub fn constant(&mut self, value: Attr) -> Id {
        self.constants.get(&value).copied().unwrap_or_else(|| {
            let id = self.loose(Kind::Constant(value), &[], value.ty().unwrap_or(Type::NONE));
            *self.constants.entry(value).or_insert(id)
        })
    }

    pub fn int(&mut self, ty: Type, value: impl Into<i64>) -> Id {
        self.constant(Attr::splat_of(ty, value.into()))
    }

    pub fn input(&mut self, input: Input) -> Id {
        self.loose(Kind::Input(input), &[], Type::I32)
    }

    /// An op whose result has the type of its last operand.
    pub fn op(&mut self, def: &'static OpDef, args: &[Id]) -> Id {
        self.push(Kind::Op(def, None), args, self[args[args.len() - 1]].ty)
    }

    /// An op on `value` and a constant.
    pub fn with(&mut self, def: &'static OpDef, value: Id, constant: impl Into<i64>) -> Id {
        let constant = self.int(self[value].ty, constant);
        self.op(def, &[value, constant])
    }

    pub fn compare(&mut self, predicate: IntPredicate, lhs: Id, rhs: Id) -> Id {
        self.push(Kind::Op(&llvm::ICMP, Some(("predicate", predicate.attr()))), &[lhs, rhs], Type::I1)
    }

    /// The cast `def` of `value`, unless that has the type `ty`.
    pub fn cast(&mut self, def: &'static OpDef, value: Id, ty: Type) -> Id {
        if self[value].ty == ty { value } else { self.push(Kind::Op(def, None), &[value], ty) }
    }

    /// The bits of `value` as an integer.
    pub fn bits(&mut self, value: Id) -> Id {
        self.cast(&llvm::BITCAST, value, Type::int(self[value].ty.storage_width()))
    }

    pub fn resize(&mut self, value: Id, ty: Type, signed: bool) -> Id {
        let extension = if signed { &llvm::SEXT } else { &llvm::ZEXT };
        self.cast(if ty.width() < self[value].ty.width() { &llvm::TRUNC } else { extension }, value, ty)
    }

    /// A new area, and the pointer to it.
    pub fn area(&mut self, storage: Storage, size: u64) -> Id {
        self.areas.push(Area { storage, size, is_punned: false });
        self.loose(Kind::Base(self.areas.len() - 1), &[], Type::I64)
    }

    /// A new access to `count` neighbours of type `ty`, and what it reads.
    pub fn access(&mut self, access: Access, args: &[Id], ty: Type) -> Few<Id> {
        let count = if access.action == Action::Store { 0 } else { access.count };
        let access = self.push(Kind::Access(access), args, ty);
        (0..count).map(|index| self.push(Kind::Part(index), &[access], ty)).collect()
    }

    /// What stands for `id` now.
    pub fn find(&self, mut id: Id) -> Id {
        while self[id].kind == Kind::Same {
            id = self[id].args[0];
        }
        id
    }

    pub fn replace(&mut self, old: Id, new: Id) {
        self.nodes[old] = Node { kind: Kind::Same, args: [new].into(), ty: self[old].ty };
    }

    pub fn constant_of(&self, id: Id) -> Option<Attr> {
        if let Kind::Constant(value) = self[id].kind { Some(value) } else { None }
    }

    pub fn integer(&self, id: Id) -> Option<&'static Int> {
        self.constant_of(id)?.as_int()
    }

    /// The nodes in its blocks, but for their parameters.
    pub fn placed(&self) -> impl Iterator<Item = (Id, &Node)> {
        self.blocks.iter().flat_map(|block| &block.nodes).map(|&id| (id, &self[id]))
    }

    /// For each area that is used, a load if nothing writes it, and else some other action on it.
    pub fn uses(&self) -> Vec<Option<Action>> {
        let mut uses = vec![None; self.areas.len()];
        let sizes =
            self.nodes.iter().filter_map(|node| if let Kind::Size(area) = node.kind { Some(area) } else { None });
        sizes.for_each(|area| uses[area] = Some(Action::Load));
        for (_, node) in self.placed() {
            if let Kind::Access(Access { action, target: Some(Target { area, .. }), .. }) = node.kind {
                uses[area] = uses[area].filter(|&known| known != Action::Load).or(Some(action));
            }
        }
        uses
    }

    /// Roughly how much code these blocks become.
    pub fn weight(&self, blocks: impl IntoIterator<Item = usize>) -> usize {
        let weight = |&id: &Id| match &self[id].kind {
            Kind::Op(def, _) if super::emit::is_function(def) => 25,
            Kind::Op(def, _) if ["div", "rem", "sqrt"].iter().any(|end| def.name.ends_with(end)) => {
                if self.integer(self[id].args[self[id].args.len() - 1]).is_some() { 2 } else { 8 }
            }
            Kind::Op(..) | Kind::Step { .. } => 1,
            Kind::Part(_) => 0,
            _ => 20,
        };
        blocks.into_iter().flat_map(|block| &self.blocks[block].nodes).map(weight).sum()
    }

    /// The blocks with an edge to each block, once for each edge.
    pub fn predecessors(&self) -> Vec<Few<usize>> {
        let mut predecessors = vec![Few::new(); self.blocks.len()];
        for (from, block) in self.blocks.iter().enumerate() {
            block.edges.iter().for_each(|edge| predecessors[edge.to].push(from));
        }
        predecessors
    }

    /// Keeps just these blocks, in this order.
    pub fn reorder(&mut self, order: &[usize]) {
        let mut places = vec![0; self.blocks.len()];
        order.iter().enumerate().for_each(|(place, &old)| places[old] = place);
        self.blocks = order.iter().map(|&old| std::mem::take(&mut self.blocks[old])).collect();
        self.blocks.iter_mut().flat_map(|block| &mut block.edges).for_each(|edge| edge.to = places[edge.to]);
    }

    /// Visits each use in the block `index`, and makes it one of the node that `map` returns.
    pub fn map_uses(&mut self, index: usize, mut map: impl FnMut(&mut Self, Id) -> Id) {
        let mut block = std::mem::take(&mut self.blocks[index]);
        for &id in &block.nodes {
            self.nodes[id].args = self[id].args.clone().into_iter().map(|arg| map(self, arg)).collect();
        }
        let passed = block.edges.iter_mut().flat_map(|edge| &mut edge.args);
        passed.chain(&mut block.condition).for_each(|arg| *arg = map(self, *arg));
        self.blocks[index] = block;
    }
}
