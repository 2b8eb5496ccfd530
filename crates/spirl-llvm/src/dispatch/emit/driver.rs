//! The functions that a host calls, with their loop over workgroups. `docs/cpu.md` has their ABI.

use spirl_ir::prelude::*;

use super::access::ZEROS;
use super::frames::{ALIGNMENT, end_of};
use super::{Emitter, Job, Memory};
use crate::dialect::{self as llvm, Linkage, intrinsics as intr};
use crate::dispatch::MOST_BUFFER_BYTES;
use crate::dispatch::kernel::{Action, Input, Kind, Storage};
use crate::expr::{Code, Expr, vector};

/// The most scratch memory that a kernel may need.
const MOST_SCRATCH_BYTES: u64 = 1 << 30;

/// The offsets of the fields of `struct spirl_dispatch`.
mod dispatch {
    pub const BUFFERS: i64 = 0;
    pub const BUFFER_COUNT: i64 = 8;
    pub const PUSH: i64 = 16;
    pub const PUSH_SIZE: i64 = 24;
    pub const GROUPS: i64 = 32;
}

/// The offsets of the fields of `struct spirl_buffer`, and its size.
mod buffer {
    pub const SET: i64 = 0;
    pub const BINDING: i64 = 4;
    pub const DATA: i64 = 8;
    pub const SIZE: i64 = 16;
    pub const BYTES: i64 = 24;
}

/// Adds the functions and globals of an entry point to the module that `b` writes.
pub fn emit(b: &mut Builder, job: Job) -> Result<(), String> {
    let (symbol, pointer) = (job.entry.symbol(), llvm::pointer(0));
    let inner = format!("spirl.run.{}", job.entry.name);
    if [&symbol, &job.entry.scratch_symbol()].iter().any(|name| b.symbol(Sym::new(name)).is_some()) {
        return Err(format!("another entry point has taken the name {symbol}"));
    }
    if b.symbol(Sym::new(ZEROS)).is_none() {
        constant(b, ZEROS, Linkage::Private, bytes(&[0; 128]));
    }
    for (index, area) in job.kernel.areas.iter().enumerate() {
        if let (Storage::Table(table), true) = (&area.storage, job.uses[index].is_some()) {
            constant(b, &table_name(job, index), Linkage::Private, bytes(table));
        }
    }
    let (mut shared, mut frames) = (0, 0);
    let run = function(b, job, &inner, &[pointer, Type::I64, Type::I64, pointer, pointer], |job, arguments| {
        (shared, frames) = workgroups(job, arguments);
    });
    let unaliased = Attr::dict([(Sym::new("llvm.noalias"), Attr::unit())]);
    b.set_attr(run, "arg_attrs", Attr::array((0..5).map(|index| if index < 3 { Attr::dict([]) } else { unaliased })));
    b.set_attr(run, "linkage", Linkage::Internal.attr());
    let scratch = end_of(shared, frames).saturating_add(ALIGNMENT);
    if scratch > MOST_SCRATCH_BYTES {
        return Err("the variables of a workgroup take more than 1 GiB".into());
    }
    function(b, job, &symbol, &[pointer, Type::I64, Type::I64, pointer], |_, x| {
        let start = x[3].offset(-x[3].cast(&llvm::PTRTOINT, Type::I64) & (ALIGNMENT - 1));
        start.code.call(&inner, &[x[0], x[1], x[2], start, start.after(shared as i64)], None);
    });
    constant(b, &job.entry.scratch_symbol(), Linkage::External, (Attr::i64(scratch as i64), Type::I64));
    Ok(())
}

fn table_name(job: Job, area: usize) -> String {
    format!("spirl.table{area}.{}", job.entry.name)
}

fn bytes(bytes: &[u8]) -> (Attr, Type) {
    (Attr::string(Sym::from_bytes(bytes)), llvm::array(bytes.len() as u64, Type::I8))
}

fn constant(b: &mut Builder, name: &str, linkage: Linkage, (value, ty): (Attr, Type)) {
    let attrs = [
        ("sym_name", Attr::string(name)),
        ("global_type", Attr::of_type(ty)),
        ("linkage", linkage.attr()),
        ("constant", Attr::unit()),
        ("value", value),
        ("alignment", Attr::i64(16)),
    ];
    b.op_with(&llvm::GLOBAL, &[], &[], &attrs);
}

/// Adds a function without a result, and declares what it calls.
fn function(
    b: &mut Builder,
    job: Job,
    name: &str,
    inputs: &[Type],
    build: impl for<'c> FnOnce(Job<'c>, &[Expr<'c>]),
) -> Op {
    let declare = |b: &mut Builder, name: Sym, ty| {
        let attrs =
            [("sym_name", Attr::string(name)), ("function_type", Attr::of_type(ty)), ("no_unwind", Attr::unit())];
        b.op_with(&llvm::FUNC, &[], &[], &attrs)
    };
    let function = declare(b, Sym::new(name), llvm::function(inputs, None));
    let mut inner = Builder::new(b.inner_mut(function), None);
    {
        let code = Code::at(&mut inner);
        build(job, &code.enter(code.block(inputs)));
        code.builder().op(&llvm::RETURN, &[], &[]);
    }
    let callee = |call: OpRef| {
        let ty = || llvm::function(&call.operand_types(), call.result_types().first().copied());
        call.attr("callee").and_then(Attr::as_symbol).map(|name| (name, ty()))
    };
    for (name, ty) in inner.walk().filter_map(|op| callee(inner.view(op))).collect::<Vec<_>>() {
        if b.symbol(name).is_none() {
            declare(b, name, ty);
        }
    }
    function
}

/// The buffer at `place` among those of the dispatch, or an empty one.
fn find_buffer<'c>(dispatch: Expr<'c>, place: [u32; 2]) -> [Expr<'c>; 2] {
    let (code, pointer) = (dispatch.code, dispatch.ty());
    let (all, count) =
        (dispatch.after(dispatch::BUFFERS).load(pointer), dispatch.after(dispatch::BUFFER_COUNT).load(Type::I64));
    let step = |state: &[Expr<'c>]| {
        let field = |offset, ty| all.offset(state[0] * buffer::BYTES).after(offset).load(ty);
        let is_it = field(buffer::SET, Type::I32).eq(place[0]) & field(buffer::BINDING, Type::I32).eq(place[1]);
        let [data, size] = [field(buffer::DATA, pointer), field(buffer::SIZE, Type::I64)];
        Few::from(&[state[0] + 1, is_it.select(data, state[1]), is_it.select(size, state[2])])
    };
    let found =
        code.repeat(&[count.like(0), code.address_of(ZEROS), count.like(0)], |state| state[0].below(count), step);
    [found[1], found[2]]
}

/// Writes the loop over a range of workgroups. Returns the bytes of their memory, and of the frames of their gangs.
fn workgroups<'c>(job: Job<'c>, x: &[Expr<'c>]) -> (u64, u64) {
    let (code, dispatch, k) = (x[0].code, x[0], job.kernel);
    let mut e = Emitter {
        job,
        code,
        values: vec![Few::new(); k.nodes.len()],
        parts: HashMap::new(),
        inputs: Vec::new(),
        areas: Vec::new(),
        tallies: Vec::new(),
        shared: (x[3], 0),
        mask: code.int(vector(job.gang.lanes, Type::I32), -1),
        is_alone: true,
        lone: None,
        slots: Vec::new(),
        barriers: Vec::new(),
        spills: Default::default(),
    };
    e.areas = (0..k.areas.len()).map(|area| job.uses[area].and_then(|_| e.memory(dispatch, area))).collect();
    e.hoist_constants();
    e.open_tallies();

    let groups = [0, 1, 2].map(|dimension| dispatch.after(dispatch::GROUPS + 4 * dimension).load(Type::I32));
    let [across, down, _] = groups.map(|count| count.binary(&intr::UMAX, 1).resize(Type::I64, false));
    let mut frames = 0;
    let step = |state: &[Expr<'c>]| {
        let &[left, x_id, y_id, z_id] = state else { unreachable!("the state has four parts") };
        let count = if job.gang.groups > 1 {
            (across - x_id).binary(&intr::UMIN, left).binary(&intr::UMIN, job.gang.groups)
        } else {
            left.like(1)
        };
        let ids = [x_id, y_id, z_id].map(|id| id.resize(Type::I32, false));
        let given = (0..3).flat_map(|at| [(Input::Group(at), ids[at]), (Input::Groups(at), groups[at])]);
        e.inputs = given.chain([(Input::FirstGroup, ids[0])]).map(|(input, value)| (input, [value].into())).collect();
        e.clear_shared();
        frames = e.gangs(x[4], count.resize(Type::I32, false));
        let (next, is_row_done) = (x_id + count, (x_id + count).eq(across));
        let (below, is_plane_done) = (y_id + is_row_done.resize(Type::I64, false), is_row_done & (y_id + 1).eq(down));
        Few::from([
            left - count,
            next.unless(is_row_done, 0),
            below.unless(is_plane_done, 0),
            z_id + is_plane_done.resize(Type::I64, false),
        ])
    };
    code.repeat(&[x[2], x[1] % across, x[1] / across % down, x[1] / across / down], |state| state[0].ne(0), step);
    e.close_tallies();
    (e.shared.1, frames)
}

impl<'c> Emitter<'c> {
    /// The memory of an area, unless each gang has its own.
    fn memory(&mut self, dispatch: Expr<'c>, index: usize) -> Option<Memory<'c>> {
        let (code, area) = (self.code, &self.job.kernel.areas[index]);
        let size = code.int(Type::I64, area.size as i64);
        let [base, size] = match area.storage {
            Storage::Buffer { place, .. } => find_buffer(dispatch, place),
            Storage::Push => [
                dispatch.after(dispatch::PUSH).load(dispatch.ty()),
                dispatch.after(dispatch::PUSH_SIZE).load(Type::I64),
            ],
            Storage::Workgroup { .. } => [self.share(area.size), size],
            Storage::Table(_) => [code.address_of(&table_name(self.job, index)), size],
            Storage::Private => return None,
        };
        Some(Memory { base, size: size.binary(&intr::UMIN, MOST_BUFFER_BYTES) })
    }

    /// Reads once what lies at a fixed place in memory that nothing writes.
    fn hoist_constants(&mut self) {
        let k = self.job.kernel;
        for (id, node) in k.placed() {
            let Kind::Access(access) = &node.kind else { continue };
            let Some(target) = access.target.as_ref().filter(|it| it.terms.is_empty() && access.action == Action::Load)
            else {
                continue;
            };
            let is_steady =
                matches!(k.areas[target.area].storage, Storage::Push | Storage::Buffer { may_alias: false, .. });
            if is_steady && self.job.uses[target.area] == Some(Action::Load) {
                self.parts.insert(id, self.access(id, access));
            }
        }
    }

    fn clear_shared(&self) {
        for (area, memory) in self.job.kernel.areas.iter().zip(&self.areas) {
            if let (Storage::Workgroup { is_zeroed: true }, Some(memory)) = (&area.storage, memory) {
                let arguments = [memory.base, self.code.int(Type::I8, 0), memory.size, self.code.int(Type::I1, 0)];
                self.code.call("llvm.memset.p0.i64", &arguments, None);
            }
        }
    }
}
