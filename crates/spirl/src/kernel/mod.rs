//! Builds a kernel from Rust expressions, whose types the Rust compiler checks.
//!
//! ```
//! use spirl::kernel::{self, Dimension::X};
//!
//! let module = kernel::build("saxpy", [64, 1, 1], |k| {
//!     let (a, x, y) = (k.scalar::<f32>(), k.buffer::<f32>(), k.buffer::<f32>());
//!     let i = k.global_id(X);
//!     k.when(i.less(y.len()), || y.store(i, a * x.load(i) + y.load(i)));
//! });
//! let words = spirl::Session::new().compile(module, &Default::default())?;
//! # Ok::<(), spirl::Error>(())
//! ```
//!
//! Values of different types, or of different kernels, do not mix:
//!
//! ```compile_fail,E0277
//! spirl::kernel::build("mixed", [1; 3], |k| _ = k.scalar::<f32>() + k.scalar::<i32>());
//! ```
//!
//! Each op is located at the Rust line that made it. Errors point there, and so do the `OpLine` instructions of the
//! binary unless the pass `strip-debuginfo` runs first.

mod element;
mod value;

use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;

pub use element::{Bits, Element, Integer, Number, Real};
pub use gpu::Dimension;
pub use value::{Operand, Value};

use crate::dialects::{arith, gpu, memref, scf};
use crate::ir::{self, Attr, Block, Body, Builder, DYNAMIC, Few, Loc, Module, Op, OpDef, Position, Type};

/// The function being built.
struct State {
    ir: Body,
    /// The block that ops are added to.
    block: Block,
    /// What stands for each argument and for each array in workgroup memory, until their order is known.
    arguments: Vec<ir::Value>,
    shared: Vec<ir::Value>,
}

/// The kernel being built. Each call adds to its end.
#[derive(Clone, Copy)]
pub struct Kernel<'k> {
    state: &'k RefCell<State>,
    /// Makes `'k` invariant, which keeps the values of two kernels apart.
    brand: PhantomData<fn(&'k ()) -> &'k ()>,
}

/// A buffer argument, or an array in workgroup memory.
#[derive(Clone, Copy)]
pub struct Buffer<'k, T> {
    kernel: Kernel<'k>,
    memref: ir::Value,
    element: PhantomData<T>,
}

#[track_caller]
fn caller() -> Loc {
    let place = Location::caller();
    Loc::file(place.file(), place.line(), place.column())
}

/// A module with the one kernel that `body` builds, whose workgroups have this size.
#[track_caller]
pub fn build(name: &str, workgroup_size: [u32; 3], body: impl for<'k> FnOnce(Kernel<'k>)) -> Module {
    let (mut ir, loc) = (Body::default(), caller());
    let root = ir.add_root();
    let block = ir.add_block(root, &[], loc);
    let state = RefCell::new(State { ir, block, arguments: Vec::new(), shared: Vec::new() });
    let kernel = Kernel { state: &state, brand: PhantomData };
    body(kernel);
    kernel.emit(|b| b.op(&gpu::RETURN, &[], &[]));
    let State { mut ir, arguments, shared, .. } = state.into_inner();
    for &placeholder in arguments.iter().chain(&shared) {
        let argument = ir.add_argument(block, ir.ty(placeholder), loc);
        ir.replace_uses(placeholder, argument);
    }
    let attrs = [
        ("sym_name", Attr::string(name)),
        ("function_type", Attr::of_type(Type::function(&ir.types(&arguments), &[]))),
        ("known_block_size", Attr::dense_array(Type::I32, workgroup_size.map(i64::from))),
        (gpu::KERNEL, Attr::unit()),
        (gpu::WORKGROUP_COUNT, Attr::i64(shared.len() as i64)),
    ];
    let module = Module::build(|outer| {
        let module = Builder { loc, ..Builder::new(outer, None) }.op_with(
            &gpu::MODULE,
            &[],
            &[],
            &[("sym_name", Attr::string("kernels"))],
        );
        let mut b = Builder { loc, ..Builder::new(outer.inner_mut(module), None) };
        let block = b.block(b.roots()[0], &[]);
        let function = b.append_to(block).op_with(&gpu::FUNC, &[], &[], &attrs);
        b.set_inner(function, Box::new(ir));
        module
    });
    module.wrapped()
}

impl<'k> Kernel<'k> {
    /// Adds ops with the untyped builder, for what this module lacks. `build` must not use the kernel's typed values,
    /// but only what [`Value::untyped`] and [`Buffer::untyped`] give.
    #[track_caller]
    pub fn emit<R>(self, build: impl FnOnce(&mut Builder) -> R) -> R {
        let State { ir, block, .. } = &mut *self.state.borrow_mut();
        build(&mut Builder { ir, outer: None, at: Some(Position::End(*block)), loc: caller() })
    }

    /// The value that `build` makes with the untyped builder, as [`Kernel::emit`] runs it. It has to be a `T`.
    #[track_caller]
    pub fn typed<T: Element>(self, build: impl FnOnce(&mut Builder) -> ir::Value) -> Value<'k, T> {
        Value::new(self, self.emit(build))
    }

    fn memory<T: Element>(self, shape: &[i64], space: Option<Attr>) -> Buffer<'k, T> {
        let state = &mut *self.state.borrow_mut();
        let memref = state.ir.placeholder(Type::memref(shape, T::TYPE, None, space));
        if space.is_some() { &mut state.shared } else { &mut state.arguments }.push(memref);
        Buffer { kernel: self, memref, element: PhantomData }
    }

    /// Adds the next argument, a buffer of any length.
    pub fn buffer<T: Element>(self) -> Buffer<'k, T> {
        self.memory(&[DYNAMIC], None)
    }

    /// Adds the next argument, one number.
    pub fn scalar<T: Element>(self) -> Value<'k, T> {
        let state = &mut *self.state.borrow_mut();
        let argument = state.ir.placeholder(T::TYPE);
        state.arguments.push(argument);
        Value::new(self, argument)
    }

    /// Adds an array that the invocations of a workgroup share.
    pub fn shared<T: Element>(self, length: u32) -> Buffer<'k, T> {
        self.memory(&[length.into()], Some(gpu::AddressSpace::Workgroup.attr()))
    }

    /// A constant. Most methods also take a plain number in its place.
    #[track_caller]
    pub fn constant<T: Element>(self, value: T) -> Value<'k, T> {
        self.typed(|b| arith::constant(b, value.attr()))
    }

    #[track_caller]
    fn id(self, def: &'static OpDef, dimension: Dimension) -> Value<'k, usize> {
        self.typed(|b| b.value_with(def, &[], Type::INDEX, &[("dimension", dimension.attr())]))
    }

    /// The invocation's position in the whole dispatch.
    #[track_caller]
    pub fn global_id(self, dimension: Dimension) -> Value<'k, usize> {
        self.id(&gpu::GLOBAL_ID, dimension)
    }

    /// The invocation's position in its workgroup.
    #[track_caller]
    pub fn local_id(self, dimension: Dimension) -> Value<'k, usize> {
        self.id(&gpu::THREAD_ID, dimension)
    }

    /// The position of the invocation's workgroup.
    #[track_caller]
    pub fn group_id(self, dimension: Dimension) -> Value<'k, usize> {
        self.id(&gpu::BLOCK_ID, dimension)
    }

    /// The number of workgroups.
    #[track_caller]
    pub fn group_count(self, dimension: Dimension) -> Value<'k, usize> {
        self.id(&gpu::GRID_DIM, dimension)
    }

    /// Waits for the rest of the workgroup, whose writes can then be seen.
    #[track_caller]
    pub fn barrier(self) {
        self.emit(|b| b.op(&gpu::BARRIER, &[], &[]));
    }

    /// Fills region `index` of `op` with what `fill` adds, given the region's arguments, and yields what it returns.
    #[track_caller]
    fn region(self, op: Op, index: usize, arguments: &[Type], fill: impl FnOnce(&[ir::Value]) -> Option<ir::Value>) {
        let block = self.emit(|b| b.block(b.regions(op)[index], arguments));
        let arguments = self.emit(|b| Few::from(b.arguments(block)));
        let outer = std::mem::replace(&mut self.state.borrow_mut().block, block);
        let result = fill(&arguments);
        self.emit(|b| b.op(&scf::YIELD, result.as_slice(), &[]));
        self.state.borrow_mut().block = outer;
    }

    /// Runs what `then` adds only if `condition` holds.
    #[track_caller]
    pub fn when(self, condition: Value<'k, bool>, then: impl FnOnce()) {
        let op = self.emit(|b| b.op(&scf::IF, &[condition.untyped()], &[]));
        self.region(op, 0, &[], |_| {
            then();
            None
        });
    }

    /// Runs what `then` adds if `condition` holds and else what `otherwise` adds, and gives that one's value.
    #[track_caller]
    pub fn choose<T: Element>(
        self,
        condition: Value<'k, bool>,
        then: impl FnOnce() -> Value<'k, T>,
        otherwise: impl FnOnce() -> Value<'k, T>,
    ) -> Value<'k, T> {
        let op = self.emit(|b| b.op(&scf::IF, &[condition.untyped()], &[T::TYPE]));
        self.region(op, 0, &[], |_| Some(then().untyped()));
        self.region(op, 1, &[], |_| Some(otherwise().untyped()));
        self.typed(|b| b.result(op, 0))
    }

    /// Runs what `body` adds for each index below `count`.
    #[track_caller]
    pub fn repeat(self, count: impl Operand<'k, usize>, body: impl FnOnce(Value<'k, usize>)) {
        let bounds = [self.constant(0), count.value(self), self.constant(1)].map(Value::untyped);
        let op = self.emit(|b| b.op(&scf::FOR, &bounds, &[]));
        self.region(op, 0, &[Type::INDEX], |arguments| {
            body(Value::new(self, arguments[0]));
            None
        });
    }

    /// As [`Kernel::repeat`], with a value that starts as `first` and that each round hands to the next.
    #[track_caller]
    pub fn fold<T: Element>(
        self,
        count: impl Operand<'k, usize>,
        first: Value<'k, T>,
        body: impl FnOnce(Value<'k, T>, Value<'k, usize>) -> Value<'k, T>,
    ) -> Value<'k, T> {
        let [start, end, step] = [self.constant(0), count.value(self), self.constant(1)].map(Value::untyped);
        let op = self.emit(|b| b.op(&scf::FOR, &[start, end, step, first.untyped()], &[T::TYPE]));
        self.region(op, 0, &[Type::INDEX, T::TYPE], |arguments| {
            Some(body(Value::new(self, arguments[1]), Value::new(self, arguments[0])).untyped())
        });
        self.typed(|b| b.result(op, 0))
    }
}

impl<'k, T: Element> Buffer<'k, T> {
    /// Its memref, for [`Kernel::emit`].
    pub fn untyped(self) -> ir::Value {
        self.memref
    }

    /// The number of its elements.
    #[track_caller]
    pub fn len(self) -> Value<'k, usize> {
        self.kernel.typed(|b| memref::size(b, self.memref, 0).value(b))
    }

    /// The element at `index`.
    #[track_caller]
    pub fn load(self, index: impl Operand<'k, usize>) -> Value<'k, T> {
        let index = index.value(self.kernel).untyped();
        self.kernel.typed(|b| memref::load(b, self.memref, &[index]))
    }

    /// Sets the element at `index`.
    #[track_caller]
    pub fn store(self, index: impl Operand<'k, usize>, value: impl Operand<'k, T>) {
        let (index, value) = (index.value(self.kernel).untyped(), value.value(self.kernel).untyped());
        self.kernel.emit(|b| memref::store(b, value, self.memref, &[index]));
    }

    /// Adds to the element at `index` in one step, and gives what it was.
    #[track_caller]
    pub fn atomic_add(self, index: impl Operand<'k, usize>, value: impl Operand<'k, T>) -> Value<'k, T>
    where
        T: Number,
    {
        let operands = [value.value(self.kernel).untyped(), self.memref, index.value(self.kernel).untyped()];
        let kind = T::CLASS.pick([arith::AtomicKind::AddF, arith::AtomicKind::AddI, arith::AtomicKind::AddI]);
        self.kernel.typed(|b| b.value_with(&memref::ATOMIC_RMW, &operands, T::TYPE, &[("kind", kind.attr())]))
    }
}
