//! The interpreter. It runs the source dialects and the spirv dialect as they are, and stops at undefined behaviour.
//!
//! An elementwise op is run through its `evaluate` hook, the one that folds it; every other op has a handler. All
//! of an invocation's state is its values and the op that it runs next, so that it can wait for others at any op.

mod control;
mod gpu;
mod groups;
pub mod host;
mod memref;
mod scalar;
mod spirv;
mod value;
mod vector;

use std::sync::LazyLock;

use spirl_ir::prelude::*;
use spirl_pass::greedy::Table;

pub use self::gpu::{Dispatch, run_gpu_kernel};
pub(crate) use self::spirv::run_spirv_kernel;
use self::value::{Ran, Trap, Val, trap};

type Handler = fn(&mut Cx) -> Ran;
type Row = (&'static OpDef, Handler);

static HANDLERS: LazyLock<Table<Handler>> = LazyLock::new(|| {
    let all = [
        control::HANDLERS,
        gpu::HANDLERS,
        groups::HANDLERS,
        host::HANDLERS,
        memref::HANDLERS,
        scalar::HANDLERS,
        vector::HANDLERS,
    ];
    Table::new(all.into_iter().chain(spirv::HANDLERS.iter().copied()).flatten().copied())
});

/// What the invocations of a run share.
struct World<'m> {
    /// The symbol table that holds the functions.
    module: &'m OpRef<'m>,
    index_bits: u32,
    dispatch: Dispatch,
    /// What symbols stand for throughout the run: buffers, constants and tables.
    globals: HashMap<Sym, Val>,
    /// The memory of the current workgroup, by the symbol or the value that names it.
    shared: HashMap<Name, Val>,
    /// The position of each op of a body in a walk of it, which orders the ops that invocations wait at.
    orders: HashMap<usize, Vec<u32>>,
    /// The values of SPIR-V's constants, by attribute and type.
    constants: HashMap<(Attr, Type), Val>,
    handlers: HashMap<&'static OpDef, Handler>,
    host: Option<&'m host::Host<'m>>,
}

/// What names a block of workgroup memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Name {
    Symbol(Sym),
    /// A value, in the body at this address.
    Value(usize, Value),
}

struct Frame<'m> {
    ir: &'m Body,
    values: Vec<Val>,
    next: Option<Op>,
    /// The call that is waiting for the frame above.
    call: Option<Op>,
}

/// One invocation, or the host program.
#[derive(Default)]
struct Invocation<'m> {
    frames: Vec<Frame<'m>>,
    /// Its ids in its workgroup, and that of the workgroup.
    local: [u32; 3],
    group: [u32; 3],
    /// The calls and loops that it is in, each as its op's order and a count of rounds: its place in time.
    progress: Vec<(u32, u64)>,
    /// The variables that it has to itself.
    private: HashMap<Sym, Val>,
    /// The op at which it waits for others.
    waiting: Option<Op>,
    /// The `vector.mask` around the op that it is running.
    mask: Option<Val>,
}

/// One op being run by one invocation.
struct Cx<'a, 'm> {
    world: &'a mut World<'m>,
    it: &'a mut Invocation<'m>,
    op: OpRef<'m>,
}

fn address(ir: &Body) -> usize {
    std::ptr::from_ref(ir).addr()
}

impl<'m> World<'m> {
    fn new(module: &'m OpRef<'m>, index_bits: u32, dispatch: Dispatch) -> Self {
        Self {
            module,
            index_bits,
            dispatch,
            globals: HashMap::new(),
            shared: HashMap::new(),
            orders: HashMap::new(),
            constants: HashMap::new(),
            handlers: HashMap::new(),
            host: None,
        }
    }

    /// The bits of a scalar of type `ty`.
    fn width(&self, ty: Type) -> u32 {
        ty.width().unwrap_or(self.index_bits)
    }

    fn order(&mut self, op: OpRef) -> u32 {
        let orders = self.orders.entry(address(op.ir)).or_insert_with(|| {
            let mut orders = vec![0; op.ir.op_limit()];
            op.ir.walk().zip(0..).for_each(|(op, order)| orders[op.index()] = order);
            orders
        });
        orders[op.id.index()]
    }

    /// Runs `it` until it ends or waits, or until it comes to the op `until`.
    fn run(&mut self, it: &mut Invocation<'m>, until: Option<Op>) -> Result {
        let depth = it.frames.len();
        while let Some((ir, id)) = it.frames.last().and_then(|frame| Some((frame.ir, frame.next?))) {
            if it.waiting.is_some() || Some(id) == until && it.frames.len() == depth {
                break;
            }
            it.frame().next = ir.next(id);
            let op = OpRef { ir, id, outer: None };
            let handler =
                *self.handlers.entry(op.def()).or_insert_with(|| handler(op.def()).unwrap_or(scalar::evaluate));
            handler(&mut Cx { world: self, it, op }).map_err(|trap| self.error(it, op, trap))?;
        }
        Ok(())
    }

    fn error(&self, it: &Invocation, op: OpRef, Trap(cause): Trap) -> Error {
        match self.host {
            Some(host) => host.take_error().unwrap_or_else(|| op.bare_error(cause)),
            None => op.bare_error(format_args!(
                "{cause}, in invocation ({}) of workgroup ({})",
                List(it.local),
                List(it.group)
            )),
        }
    }
}

impl<'m> Invocation<'m> {
    fn frame(&mut self) -> &mut Frame<'m> {
        self.frames.last_mut().expect("a running invocation is in a function")
    }

    /// Starts on the function whose body is `ir`.
    fn enter(&mut self, ir: &'m Body, arguments: Vec<Val>) -> Ran {
        const MAX_CALLS: usize = 10_000;
        let Some(entry) = ir.first_block() else { return trap("the function has no body") };
        if self.frames.len() == MAX_CALLS {
            return trap(format_args!("calls are nested more than {MAX_CALLS} deep"));
        }
        let mut values = vec![Val::Poison; ir.value_limit()];
        ir.arguments(entry).iter().zip(arguments).for_each(|(argument, value)| values[argument.index()] = value);
        self.frames.push(Frame { ir, values, next: ir.first_op(entry), call: None });
        Ok(())
    }
}

impl<'m> Cx<'_, 'm> {
    fn get(&self, value: Value) -> &Val {
        &self.it.frames[self.it.frames.len() - 1].values[value.index()]
    }

    fn operand(&self, index: usize) -> &Val {
        self.get(self.op.operand(index))
    }

    fn all(&self, values: &[Value]) -> Vec<Val> {
        values.iter().map(|&value| self.get(value).clone()).collect()
    }

    fn numbers(&self, values: &[Value]) -> Ran<Few<i64>> {
        values.iter().map(|&value| self.get(value).number()).collect()
    }

    fn bind(&mut self, values: impl IntoIterator<Item = Value>, to: impl IntoIterator<Item = Val>) {
        values.into_iter().zip(to).for_each(|(value, to)| self.it.frame().values[value.index()] = to);
    }

    /// Gives the op's first result its value.
    fn give(&mut self, value: impl Into<Val>) -> Ran {
        self.give_all([value.into()])
    }

    fn give_all(&mut self, values: impl IntoIterator<Item = Val>) -> Ran {
        self.bind(self.op.results(), values);
        Ok(())
    }

    fn index(&self, number: i64) -> Val {
        Int::new(self.world.index_bits, number).into()
    }

    /// Goes on at the start of `block`, with these values for its arguments.
    fn jump(&mut self, block: Block, arguments: Vec<Val>) -> Ran {
        self.bind(self.op.ir.arguments(block).iter().copied(), arguments);
        self.it.frame().next = self.op.ir.first_op(block);
        Ok(())
    }

    /// Goes on after `op`, with these values for its results.
    fn leave(&mut self, op: Op, results: Vec<Val>) -> Ran {
        self.bind(self.op.ir.results(op), results);
        self.it.frame().next = self.op.ir.next(op);
        Ok(())
    }

    /// Runs the op's region at once, and returns the operands of the terminator of its last block.
    fn run_region(&mut self, arguments: Vec<Val>) -> Ran<Vec<Val>> {
        let (region, resume, depth) = (self.op.region(0), self.it.frame().next, self.it.frames.len());
        let ir = self.op.ir.inner(self.op.id).unwrap_or(self.op.ir);
        let Some((entry, last)) = region.entry().zip(region.blocks().filter_map(|block| ir.last_op(block.id)).last())
        else {
            return Ok(Vec::new());
        };
        if self.op.def().has(Traits::ISOLATED) {
            self.it.enter(ir, arguments)
        } else {
            self.jump(entry.id, arguments)
        }?;
        self.world
            .run(self.it, Some(last))
            .or_else(|error| trap(error.message().split(", in invocation").next().unwrap_or_default()))?;
        let results = self.all(ir.operands(last));
        self.it.frames.truncate(depth);
        self.it.frame().next = resume;
        Ok(results)
    }

    /// Notes that it enters the loop or call `op`.
    fn begin(&mut self, op: Op) {
        self.it.progress.push((self.world.order(self.op.with(op)), 0));
    }

    /// Notes that it starts another round of the innermost loop.
    fn repeat(&mut self) {
        self.it.progress.last_mut().into_iter().for_each(|(_, rounds)| *rounds += 1);
    }
}

fn handler(def: &'static OpDef) -> Option<Handler> {
    HANDLERS.get(def).first().copied().or_else(|| spirv::by_instruction(def))
}

/// The kind of op that has the meaning of this one: itself, or MLIR's op for the same SPIR-V instruction.
fn meaning(def: &'static OpDef) -> &'static OpDef {
    if def.evaluate.is_some() {
        def
    } else {
        spirl_spirv::Instruction::of(def).and_then(|instruction| instruction.own_op()).unwrap_or(def)
    }
}

/// Whether the interpreter can run ops of this kind.
pub fn can_run(def: &'static OpDef) -> bool {
    meaning(def).evaluate.is_some() || def.has(Traits::CONSTANT) || handler(def).is_some()
}
