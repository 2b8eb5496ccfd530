//! `--convert-spirv-to-llvm`: each function as the code of one invocation, with its variables as globals.

mod arithmetic;
mod bits;
mod composites;
mod control;
mod groups;
mod memory;
mod module;
mod types;

use std::sync::LazyLock;

use spirl_ir::prelude::*;
use spirl_ir::{Diagnostic, Severity};
use spirl_pass::convert::{Conversion, Converted, Converter, Legality, Pattern, convert};
use spirl_pass::greedy::Table;
use spirl_pass::{OptionDef, OptionKind, Pass, PassDef, for_each_body};
use spirl_spirv as spirv;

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
        control::flatten_constructs(b);
        Ok(())
    })?;
    convert(FromSpirv::new(spaces), ir, owner).map(drop)
}

/// The conversion's state for one body.
struct FromSpirv {
    spaces: AddressSpaces,
    types: HashMap<Type, Type>,
    /// The built-in functions that it calls, with their types.
    builtins: Vec<(Sym, Type)>,
}

impl FromSpirv {
    fn new(spaces: AddressSpaces) -> Self {
        Self { spaces, types: HashMap::new(), builtins: Vec::new() }
    }
}

type Cv<'a> = Converter<'a, FromSpirv>;
type Row = (&'static OpDef, Pattern<FromSpirv>);

static PATTERNS: LazyLock<Table<Pattern<FromSpirv>>> = LazyLock::new(|| {
    let all = [arithmetic::rows, bits::rows, composites::rows, control::rows, groups::rows, memory::rows, module::rows];
    Table::new(all.into_iter().flat_map(|rows| rows()))
});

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
        PATTERNS.get(def)
    }

    fn enter(&self, _: OpRef) -> Option<Self> {
        Some(Self::new(self.spaces))
    }

    fn convert_body(cv: &mut Cv, owner: OpRef, regions: &[RegionRef]) -> Converted {
        regions.iter().try_for_each(|&source| {
            let root = cv.add_root();
            cv.convert_region(source, root, None, owner.is(&spirv::FUNC))
        })
    }

    fn leave(cv: &mut Cv, inner: Self, op: Op) {
        inner.builtins.into_iter().for_each(|(name, ty)| groups::declare(cv, op, name, ty));
    }
}
