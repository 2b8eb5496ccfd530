//! `--arith-emulate-wide-int`: an integer of twice the widest width as a vector of its halves, the low one first.
//!
//! The harder ops are first rewritten as simpler wide ones. Then every wide value changes its type in place, which is
//! all that control flow, calls and memory need, and the remaining arithmetic is rewritten on halves.

use spirl_ir::MAX_REPEATS;
use spirl_ir::prelude::*;
use spirl_ir::verify::with_current_op;
use spirl_pass::{OptionDef, OptionKind, Pass, PassDef, for_each_body};

use super::expand::{illegal, rewrite_deeply};
use super::wide_halves::{on_halves, split_all};
use super::wide_simplify::simplify;
use crate::{gpu, memref};

/// Runs [`WideIntegers::emulate`].
pub static EMULATE_WIDE_INT: PassDef =
    PassDef::new("arith-emulate-wide-int", "Compute with integers of twice the widest width in halves", run)
        .options(&[OptionDef::new("widest-int-supported", OptionKind::Int, "32", "The width of a half")]);

fn run(pass: &mut Pass) -> Result {
    let width = pass.options.int("widest-int-supported");
    let half = u32::try_from(width).ok().filter(|half| half.is_power_of_two() && (2..1 << 23).contains(half));
    let half = half.ok_or_else(|| {
        pass.op.bare_error(format_args!("widest-int-supported must be a power of two from 2 on, but is {width}"))
    })?;
    let wide = WideIntegers { half, in_memory: false };
    wide.emulate(pass.ir, pass.op)?;
    if let Some(signature) = wide.new_signature(*pass.op) {
        pass.set_attr("function_type", signature);
    }
    Ok(())
}

/// Which integers to emulate.
#[derive(Clone, Copy, Debug)]
pub struct WideIntegers {
    /// The widest width that the target has. `index` is taken to be no wider.
    pub half: u32,
    /// Whether the elements of memrefs change too, which keeps their bytes on a little-endian target.
    pub in_memory: bool,
}

impl WideIntegers {
    /// Rewrites `ir`, the body of `owner`, and the bodies in it. The attributes of `owner` itself stay as they are.
    ///
    /// It covers `arith`, the integer ops of `math`, the casts of `index`, `scf`, `cf`, `func`, `ub`, `gpu.func` and `gpu.return`,
    /// and with `in_memory` the ops of `memref` but for atomic ones. The values of a global gain a dimension for their halves.
    /// A wide value at any other op is an error.
    pub fn emulate(self, ir: &mut Body, owner: &OpRef) -> Result {
        for_each_body(ir, owner, &|b| self.emulate_body(b))
    }

    /// The widest integer in a value of type `ty`.
    fn width_in(self, ty: Type) -> u32 {
        match ty.kind() {
            TypeKind::Integer(width, _) => *width,
            TypeKind::Vector(vector) => self.width_in(vector.element),
            TypeKind::MemRef(memref) if self.in_memory => self.width_in(memref.element),
            TypeKind::Function(function) => {
                function.inputs.iter().chain(&function.results).map(|&ty| self.width_in(ty)).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    pub(super) fn is_wide(self, ty: Type) -> bool {
        self.width_in(ty) > self.half
    }

    /// The type that stands for `ty`, if there is one.
    pub fn convert(self, ty: Type) -> Option<Type> {
        let all = |types: &[Type]| types.iter().map(|&ty| self.convert(ty)).collect::<Option<Few<_>>>();
        match ty.kind() {
            _ if !self.is_wide(ty) => Some(ty),
            TypeKind::MemRef(memref) => Some(ty.with_element(self.convert(memref.element)?)),
            TypeKind::Function(function) => Some(Type::function(&all(&function.inputs)?, &all(&function.results)?)),
            _ if self.width_in(ty) != 2 * self.half || ty.is_scalable() || ty.is_vector() && ty.dims().is_empty() => {
                None
            }
            _ => Some(Type::vector(&[ty.dims(), &[2]].concat(), Type::int(self.half))),
        }
    }

    fn new_signature(self, function: OpRef) -> Option<Attr> {
        self.convert(function.attr("function_type")?.as_type()?).map(Attr::of_type)
    }

    /// Whether `op` can take and give halves.
    fn covers(self, op: OpRef) -> bool {
        match op.def().dialect.name {
            "arith" | "scf" | "cf" | "func" | "ub" => true,
            "memref" => self.in_memory && !op.name().contains("atomic"),
            _ => op.is(&gpu::FUNC) || op.is(&gpu::RETURN),
        }
    }

    fn emulate_body(self, b: &mut Builder) -> Result {
        let no_type =
            |op: OpRef, ty: Type| illegal(op, format_args!("'{ty}' cannot be held in two {}-bit halves", self.half));
        let owner = b.outer.copied().filter(|&owner| self.covers(owner));
        if let Some((owner, ty)) = owner.and_then(|owner| Some((owner, owner.attr("function_type")?.as_type()?))) {
            self.convert(ty).ok_or_else(|| no_type(owner, ty))?;
        }
        let values = |b: &Builder, op| b.operands(op).iter().copied().chain(b.results(op)).collect::<Few<_>>();
        rewrite_deeply(b, |b, op| {
            let types = b.types(values(b, op));
            if !types.iter().any(|&ty| self.is_wide(ty)) {
                return Ok(None);
            }
            match types.into_iter().find(|&ty| self.convert(ty).is_none()) {
                Some(ty) if self.covers(b.view(op)) => Err(no_type(b.view(op), ty)),
                Some(_) => Ok(None),
                None => Ok(simplify(b, op, self.half)),
            }
        })?;

        let ops: Vec<_> = b.walk().collect();
        let covered: Vec<_> = ops.iter().copied().filter(|&op| self.covers(b.view(op))).collect();
        let regions = covered.iter().flat_map(|&op| b.regions(op)).chain(b.roots().iter().filter(|_| owner.is_some()));
        let arguments = regions.flat_map(|&region| b.blocks(region)).flat_map(|block| b.arguments(block)).copied();
        let changing: Vec<_> = arguments
            .chain(covered.iter().flat_map(|&op| b.results(op)))
            .filter(|&value| self.is_wide(b.ty(value)))
            .collect();
        let mut is_changing = vec![false; b.value_limit()];
        changing.iter().for_each(|value| is_changing[value.index()] = true);
        for op in ops.iter().map(|&op| b.view(op)) {
            let is_stranded =
                |value: &&Value| self.is_wide(op.ty(**value)) && is_changing[value.index()] != self.covers(op);
            op.operands().iter().find(is_stranded).map_or(Ok(()), |&value| Err(self.stranded(op, value)))?;
        }

        let is_arithmetic = |&op: &Op| {
            b.def(op).dialect.name == "arith" && values(b, op).iter().any(|value| is_changing[value.index()])
        };
        let arithmetic: Vec<_> = covered.iter().copied().filter(is_arithmetic).collect();
        let was_wide: Vec<_> = arithmetic.iter().map(|&op| is_changing[b.result(op, 0).index()]).collect();
        changing.into_iter().for_each(|value| b.set_type(value, self.convert(b.ty(value)).unwrap_or(b.ty(value))));
        covered.into_iter().try_for_each(|op| self.convert_attrs(b, op))?;
        for (op, gives_halves) in arithmetic.into_iter().zip(was_wide) {
            // The halves of a splat alternate, so they have to be listed.
            let constant = b.constant(b.result(op, 0)).and_then(Attr::as_dense);
            if constant.is_some_and(|it| it.is_splat() && it.len() > MAX_REPEATS) {
                return Err(illegal(b.view(op), format_args!("it repeats a value more than {MAX_REPEATS} times")));
            }
            let value = on_halves(b.before(op), op, self.half, gives_halves);
            let value = value.ok_or_else(|| illegal(b.view(op), "it has no emulation"))?;
            b.replace(op, &[value]);
        }
        Ok(())
    }

    fn convert_attrs(self, b: &mut Builder, op: Op) -> Result {
        let name = match b.def(op) {
            def if def.has(Traits::FUNCTION) => "function_type",
            def if def == &memref::GLOBAL => "type",
            _ => return Ok(()),
        };
        let Some(ty) = b.attr(op, name).and_then(Attr::as_type).filter(|&ty| self.is_wide(ty)) else { return Ok(()) };
        let converted =
            self.convert(ty).ok_or_else(|| illegal(b.view(op), "its values cannot be written as halves"))?;
        if let Some(table) = b.attr(op, "initial_value").filter(|value| value.is_elements()) {
            let dense = table.as_dense().ok_or_else(|| illegal(b.view(op), "its values are not dense"))?;
            let shape = [table.ty().unwrap_or(ty).dims(), &[2]].concat();
            let halves = Attr::dense(Type::tensor(&shape, Type::int(self.half)), split_all(dense.iter(), self.half));
            b.set_attr(op, "initial_value", halves);
        }
        b.set_attr(op, name, Attr::of_type(converted));
        Ok(())
    }

    /// The error for a value that would be halves at its definition and whole at `user`, or the other way round.
    fn stranded(self, user: OpRef, value: Value) -> Error {
        let (whole, halves) = (user.ty(value), self.convert(user.ty(value)).unwrap_or(user.ty(value)));
        let (from, to) = if self.covers(user) { (whole, halves) } else { (halves, whole) };
        let message = format!(
            "failed to legalize unresolved materialization from ('{from}') to ('{to}') that remained live after conversion"
        );
        let error = Error::new(user.ir.value_loc(value), message);
        with_current_op(error, user.defining(value).unwrap_or(user))
            .note(user.loc(), format_args!("see existing live user here: {}", user.describe()))
    }
}
