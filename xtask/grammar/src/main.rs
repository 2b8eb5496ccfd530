//! Writes `crates/spirl-spirv/src/grammar/generated` from the Khronos grammar. Run it with `cargo tables`.

mod names;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use rspirv::grammar::{
    DEBUGINFO_INSTRUCTION_TABLE, ExtendedInstruction, GLSL_STD_450_INSTRUCTION_TABLE,
    OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE, OPENCL_STD_100_INSTRUCTION_TABLE,
};
use rspirv2::core::grammar::GRAMMAR_CORE;
use rspirv2::meta::{Category, Enumerant, OperandKind, OperandSpecMeta, Quantifier};

const NOTICE: &str = "Written by `cargo tables` from the Khronos SPIR-V grammar. Do not edit.";

/// The version, last version, capabilities and extensions of an instruction or an enumerant, as four columns.
macro_rules! availability {
    ($entry:expr) => {
        [
            $entry.version.filter(|version| *version != "None").unwrap_or("-").to_owned(),
            $entry.last_version.unwrap_or("-").to_owned(),
            column($entry.capabilities.iter().map(|capability| capability.name())),
            column($entry.extensions.iter().map(|extension| extension.name().to_owned())),
        ]
        .join(" ")
    };
}

fn column(items: impl Iterator<Item = String>) -> String {
    // The first that a target has is the one declared, and MLIR goes by the alphabet.
    Some(items.collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(","))
        .filter(|text| !text.is_empty())
        .unwrap_or("-".into())
}

fn operands(specs: &[OperandSpecMeta]) -> String {
    let operand = |spec: &OperandSpecMeta| match spec.quantifier {
        Quantifier::One => format!(" {}", spec.kind.name),
        Quantifier::ZeroOrOne => format!(" {}?", spec.kind.name),
        Quantifier::ZeroOrMore => format!(" {}*", spec.kind.name),
    };
    specs.iter().map(operand).collect()
}

/// Each enumeration, whether it is a set of flags, and its enumerants by value.
fn enumerations() -> impl Iterator<Item = (&'static OperandKind, bool, Vec<&'static Enumerant>)> {
    GRAMMAR_CORE.grammar.operand_kinds.iter().filter_map(|&kind| {
        let (is_flags, enumerants) = match &kind.category {
            Category::BitEnum { enumerants } => (true, enumerants),
            Category::ValueEnum { enumerants } => (false, enumerants),
            _ => return None,
        };
        let mut enumerants: Vec<&Enumerant> = enumerants.iter().collect();
        enumerants.sort_by_key(|enumerant| enumerant.value);
        Some((kind, is_flags, enumerants))
    })
}

fn core_table() -> String {
    let mut instructions = GRAMMAR_CORE.grammar.insts.to_vec();
    instructions.sort_by_key(|instruction| instruction.opcode);
    let rows = instructions.iter().map(|it| {
        let class = it.class.map(|class| class.tag).filter(|tag| !tag.starts_with('@')).unwrap_or("Reserved");
        format!(
            "{} {} {class} {}{}\n",
            it.opcode,
            names::instruction(it.opname),
            availability!(it),
            operands(it.operands)
        )
    });
    rows.collect()
}

fn extended_table(instructions: impl Iterator<Item = &'static ExtendedInstruction<'static>>, needs: &str) -> String {
    let mut instructions: Vec<_> = instructions.collect();
    instructions.sort_by_key(|instruction| u32::from(instruction.opcode));
    let rows = instructions.iter().map(|it| {
        let capability = it.capabilities.first().map_or(needs.to_owned(), |capability| format!("{capability:?}"));
        let operands = it
            .operands
            .iter()
            .map(|operand| format!(" {:?}{}", operand.kind, ["", "?", "*"][operand.quantifier as usize]));
        let (number, operands) = (u32::from(it.opcode), operands.collect::<String>());
        format!("{number} {} Extended 1.0 - {capability} - IdResultType IdResult{operands}\n", it.opname)
    });
    rows.collect()
}

/// A section for each enumeration, with the enumerants that have parameters or need something.
fn enumerant_table() -> String {
    let sections = enumerations().map(|(kind, _, enumerants)| {
        let rows = enumerants
            .iter()
            .map(|it| format!("{} {} - {}{}\n", it.value, it.symbol, availability!(it), operands(it.parameters)));
        format!("[{}]\n{}", kind.name, rows.filter(|row| !row.ends_with(" 1.0 - - -\n")).collect::<String>())
    });
    sections.collect()
}

/// `items` between commas, in indented lines.
fn wrapped(items: impl Iterator<Item = String>) -> String {
    let mut lines = vec![String::new()];
    for item in items {
        match lines.last_mut().filter(|line| line.len() + item.len() < 110) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!(" {item},")),
        }
    }
    lines.iter().map(|line| format!("       {line}\n")).collect()
}

fn rust_enumerations() -> String {
    let mut text = String::from("enumerations! {\n");
    for (kind, is_flags, enumerants) in enumerations() {
        let spellings = enumerants.iter().map(|it| (it.value, names::enumerant(kind.name, it.symbol, it.aliases)));
        let spellings: Vec<_> = spellings.collect();
        let cases = wrapped(spellings.iter().map(|(value, names)| format!("{} = {value}", names[0])));
        let aliases = spellings
            .iter()
            .flat_map(|(value, names)| names[1..].iter().map(move |name| format!("{name:?} = {value}")));
        let aliases = Some(wrapped(aliases)).filter(|text| !text.trim().is_empty());
        let aliases = aliases.map_or(String::new(), |aliases| format!(" also {{\n{aliases}    }}"));
        let (mnemonic, summary) = names::enumeration(kind.name);
        let separator = is_flags.then_some("|");
        text += &format!("    {}({mnemonic:?}, {summary:?}, {separator:?}) {{\n{cases}    }}{aliases};\n", kind.name);
    }
    let of_instructions = GRAMMAR_CORE.grammar.insts.iter().flat_map(|instruction| instruction.extensions);
    let of_enumerants = enumerations().flat_map(|entry| entry.2).flat_map(|enumerant| enumerant.extensions);
    let extensions: BTreeSet<_> = (of_instructions.chain(of_enumerants).map(|extension| extension.name()))
        .chain(names::OTHER_EXTENSIONS.split_whitespace())
        .collect();
    let cases = wrapped(extensions.iter().enumerate().map(|(index, name)| format!("{name} = {index}")));
    text + &format!("    Extension(\"ext\", \"supported SPIR-V extensions\", None) {{\n{cases}    }};\n}}\n")
}

fn rust_opcodes() -> String {
    let named =
        GRAMMAR_CORE.grammar.insts.iter().map(|it| format!("{} = {}", names::instruction(it.opname), it.opcode));
    format!("opcodes! {{\n{}}}\n", wrapped(named))
}

fn main() -> std::io::Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../crates/spirl-spirv/src/grammar/generated");
    let columns = "number, name, class, version, last version, capabilities, extensions, operands";
    let table = |rows: String| format!("# {NOTICE}\n# Columns: {columns}.\n{rows}");
    let files = [
        ("core.txt", table(core_table())),
        ("glsl.txt", table(extended_table(GLSL_STD_450_INSTRUCTION_TABLE.iter(), "Shader"))),
        ("opencl.txt", table(extended_table(OPENCL_STD_100_INSTRUCTION_TABLE.iter(), "Kernel"))),
        ("debug_info.txt", table(extended_table(DEBUGINFO_INSTRUCTION_TABLE.iter(), "-"))),
        ("opencl_debug_info.txt", table(extended_table(OPENCL_DEBUGINFO_100_INSTRUCTION_TABLE.iter(), "-"))),
        ("enumerants.txt", table(enumerant_table())),
        ("enums.rs", format!("// {NOTICE}\n{}", rust_enumerations())),
        ("opcodes.rs", format!("// {NOTICE}\n{}", rust_opcodes())),
    ];
    files.into_iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))
}
