//! `--convert-spirv-to-llvm`: each function as the code of one invocation, with its variables as globals.

mod arithmetic;
mod bits;
pub mod calls;
mod composites;
mod control;
mod formulas;
mod memory;
mod module;
mod places;
mod types;

use std::sync::LazyLock;

use spirl_ir::prelude::*;
use spirl_ir::verify::verify_alone;
use spirl_ir::{Context, Diagnostic, Severity};
use spirl_pass::convert::{Conversion, Converted, Converter, Legality, Pattern, Refusal, convert, refuse};
use spirl_pass::greedy::Table;
use spirl_pass::{OptionDef, OptionKind, Pass, PassDef, for_each_body};
use spirl_spirv::{self as spirv, Instruction};

use crate::dialect as llvm;

/// Runs [`convert_spirv`].
pub static CONVERT_SPIRV_TO_LLVM: PassDef =
    PassDef::new("convert-spirv-to-llvm", "Lower spirv ops to the llvm dialect", run)
        .options(&[OptionDef::new(
            "client-api",
            OptionKind::Choice(&["Unknown", "Metal", "OpenCL", "Vulkan", "WebGPU"]),
            "Unknown",
            "Whose address spaces the storage classes become",
        )])
        .on("builtin.module");

fn run(pass: &mut Pass) -> Result {
    let client = pass.options.text("client-api");
    if !matches!(client, "Unknown" | "OpenCL") {
        let message = format!("address space mapping for client '{client}' not implemented");
        pass.diagnostics.push(Diagnostic { severity: Severity::Warning, loc: pass.op.loc(), message });
    }
    convert_spirv(pass.ir, pass.op, if client == "OpenCL" { AddressSpaces::OpenCl } else { AddressSpaces::Flat })
}

/// The address spaces that storage classes become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AddressSpaces {
    /// One for all.
    Flat,
    /// Those of OpenCL's SPIR targets.
    OpenCl,
}

/// Lowers the spirv ops in `ir`, the body of `owner`, and in the bodies inside it.
pub fn convert_spirv(ir: &mut Body, owner: &OpRef, spaces: AddressSpaces) -> Result {
    for_each_body(ir, owner, &|b| {
        module::name_bindings(b);
        spirv::copy_arguments(b);
        let is_specialized = |op| spirv::referenced_type(b.view(op)).is_some();
        match b.outer.filter(|owner| owner.is(&spirv::MODULE) && b.walk().any(is_specialized)) {
            Some(module) => spirv::specialize_body(b.ir, module, &[]),
            None => Ok(()),
        }
    })?;
    lower(FromSpirv::new(spaces, false), ir, owner)
}

/// Lowers `ir`, the body of a `spirv.module`, but for its barriers and group ops, which keep their kind.
pub fn convert_for_dispatch(ir: &mut Body, module: &OpRef) -> Result {
    lower(FromSpirv::new(AddressSpaces::Flat, true), ir, module)
}

fn lower(state: FromSpirv, ir: &mut Body, owner: &OpRef) -> Result {
    for_each_body(ir, owner, &|b| {
        control::flatten_constructs(b);
        Ok(())
    })?;
    convert(state, ir, owner).map(drop)
}

/// The conversion's state for one body.
struct FromSpirv {
    spaces: AddressSpaces,
    is_for_dispatch: bool,
    types: HashMap<Type, Type>,
    declarations: Vec<calls::Declaration>,
}

impl FromSpirv {
    fn new(spaces: AddressSpaces, is_for_dispatch: bool) -> Self {
        Self { spaces, is_for_dispatch, types: HashMap::new(), declarations: Vec::new() }
    }
}

type Cv<'a> = Converter<'a, FromSpirv>;
type Row = (&'static OpDef, Pattern<FromSpirv>);

static PATTERNS: LazyLock<Table<Pattern<FromSpirv>>> = LazyLock::new(|| {
    let all = [arithmetic::rows, bits::rows, composites::rows, control::rows, module::rows];
    Table::new(all.into_iter().flat_map(|rows| rows()))
});

/// The kind of `op`, or MLIR's op for the same instruction if it is a regular op.
fn own_def(op: OpRef) -> &'static OpDef {
    Instruction::of(op.def()).filter(|it| it.is_regular()).and_then(Instruction::own_op).unwrap_or(op.def())
}

/// The pattern of the ops that have no row, which goes by the instruction that they stand for.
fn by_instruction(cv: &mut Cv, op: OpRef) -> Converted {
    let Some(instruction) = Instruction::of(op.def()) else { return Err(Refusal::default()) };
    let first_new = cv.op_limit();
    convert_instruction(cv, op, instruction)?;
    if instruction.is_regular() && !is_well_typed(cv, op, first_new) { refuse("its types do not fit") } else { Ok(()) }
}

/// Nothing has checked the types of a regular op, but the ops from `first_new` on that replace it have verifiers.
fn is_well_typed(cv: &mut Cv, op: OpRef, first_new: usize) -> bool {
    static CONTEXT: LazyLock<Context> = LazyLock::new(|| Context::new([]));
    let mut new = cv.ops_since(first_new).filter(|&new| cv.def(new).dialect.name == llvm::DIALECT.name);
    new.all(|new| verify_alone(&CONTEXT, cv.view(new)).is_ok())
        && op.results().all(|result| match cv.mapped(result) {
            Some(value) => cv.convert_type(op.ty(result)).is_ok_and(|ty| ty == cv.ty(value)),
            None => op
                .ir
                .users(result)
                .all(|user| Instruction::of(op.ir.def(user)).is_some_and(|it| it.row.name == "ExtInst")),
        })
}

fn convert_instruction(cv: &mut Cv, op: OpRef, instruction: &Instruction) -> Converted {
    let set = op.attr("literals").and_then(|literals| literals.as_array()?.first()?.as_str());
    let row = PATTERNS.get(own_def(op)).first().copied();
    match (instruction.row.name, row.or_else(|| memory::pattern(instruction.row.name))) {
        (_, Some(pattern)) => pattern(cv, op),
        ("Nop" | "LifetimeStart" | "LifetimeStop" | "AssumeTrueKHR" | "prefetch", _) => Ok(()),
        ("ExtInst", _) if set.is_some_and(spirv::grammar::is_informative) => Ok(()),
        ("ConstantNull", _) => composites::literal(cv, op),
        ("printf", _) => calls::print(cv, op),
        (name, _) if calls::is_collective(name) => calls::call_built_in(cv, op, instruction),
        _ => formulas::convert(cv, op, instruction),
    }
}

/// Rows that give all of `defs` one pattern.
fn each(defs: impl IntoIterator<Item = &'static OpDef>, pattern: Pattern<FromSpirv>) -> impl Iterator<Item = Row> {
    defs.into_iter().map(move |def| (def, pattern))
}

/// Replaces `op` with the value that `build` makes of its converted operands and result type.
fn compute(cv: &mut Cv, op: OpRef, build: impl FnOnce(&mut Builder, &[Value], Type) -> Value) -> Converted {
    let (operands, ty) = (cv.operands(op)?, cv.result_type(op)?);
    let value = build(cv, &operands, ty);
    cv.replace(op, &[value])
}

impl Conversion for FromSpirv {
    fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        if let Some(&known) = self.types.get(&ty) {
            return Ok(known);
        }
        let converted = self.spaces.value_type(ty)?;
        self.types.insert(ty, converted);
        Ok(converted)
    }

    fn legality(&self, op: OpRef) -> Legality {
        if op.def().dialect.name == spirv::DIALECT.name { Legality::Illegal } else { Legality::Legal }
    }

    fn patterns(&self, def: &OpDef) -> &[Pattern<Self>] {
        Some(PATTERNS.get(def)).filter(|rows| !rows.is_empty()).unwrap_or(&[by_instruction])
    }

    fn enter(&self, _: OpRef) -> Option<Self> {
        Some(Self::new(self.spaces, self.is_for_dispatch))
    }

    fn convert_body(cv: &mut Cv, owner: OpRef, regions: &[RegionRef]) -> Converted {
        regions.iter().try_for_each(|&source| {
            let root = cv.add_root();
            cv.convert_region(source, root, None, owner.is(&spirv::FUNC))
        })
    }

    fn leave(cv: &mut Cv, inner: Self, op: Op) {
        inner.declarations.into_iter().for_each(|declaration| calls::declare(cv, op, declaration));
    }
}
