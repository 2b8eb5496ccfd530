//! Binaries through the IR and its text and back: real ones, damaged ones, and one for each opcode.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use spirl_ir::parse::{ParseOptions, parse};
use spirl_ir::{Context, Module, PrintOptions, Source};
use spirl_spirv::grammar::{CORE, Count, INSTRUCTION_SETS, Kind, Row, opcode, snake_case};
use spirl_spirv::{DIALECT, export, import, import_words, regular_op, to_bytes};

fn binaries() -> Vec<(String, Vec<u32>)> {
    let folder = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/binaries")).unwrap();
    let paths: BTreeSet<_> = folder.map(|entry| entry.unwrap().path()).collect();
    let words = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let paths = paths.iter().filter(|path| path.extension().is_some_and(|extension| extension == "spv"));
    paths.map(|path| (path.display().to_string(), words(std::fs::read(path).unwrap()))).collect()
}

fn parsed(text: &str) -> Module {
    let source = Arc::new(Source::from_bytes("text", Vec::from(text)).unwrap());
    let options = ParseOptions { no_implicit_module: true, ..ParseOptions::default() };
    parse(&Context::new([&DIALECT]), &source, &options).unwrap_or_else(|error| panic!("{}", error.render(&source)))
}

fn text(module: &Module, generic: bool) -> String {
    String::from_utf8(module.print(&PrintOptions { generic, debug_info: true, ..PrintOptions::default() }).concat())
        .unwrap()
}

fn instructions(words: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || rest.split_off(..*rest.first()? as usize >> 16))
}

fn opcodes(words: &[u32]) -> impl Iterator<Item = u32> {
    instructions(words).map(|instruction| instruction[0] & 0xffff)
}

/// The binary that `words` become, which has to be the same through the IR alone and through either form of its text.
fn round_trip(words: &[u32]) -> Vec<u32> {
    let module = import_words(words).unwrap();
    let exported = export(module.op()).unwrap();
    for generic in [false, true] {
        assert!(export(parsed(&text(&module, generic)).op()).unwrap() == exported, "{module}");
    }
    exported
}

#[test]
fn binaries_keep_their_instructions() {
    use opcode::{Branch, ExtInst, Label, Line, LoopMerge, NoLine, Phi, Undef, Unreachable};
    let code = |words: &[u32]| {
        let code = opcodes(words).skip_while(|&number| number != opcode::Function);
        let is_spelling =
            |number: &u32| [Branch, ExtInst, Label, Line, LoopMerge, NoLine, Phi, Undef, Unreachable].contains(number);
        let mut code: Vec<_> = code.filter(|number| !is_spelling(number)).collect();
        code.sort_unstable();
        code
    };
    assert_eq!(binaries().len(), 9);
    for (name, words) in binaries() {
        let once = round_trip(&words);
        assert_eq!(code(&once), code(&words), "{name}");
        assert_eq!(code(&round_trip(&once)), code(&words), "{name}");
    }
}

#[test]
fn debug_names_and_lines_survive() {
    let (_, words) = binaries().into_iter().find(|(name, _)| name.ends_with("features.spv")).unwrap();
    let bytes = String::from_utf8_lossy(&to_bytes(&round_trip(&words))).into_owned();
    for name in ["\0kids\0", "\0tile\0", "\0ip\0", "GL_EXT_debug_printf"] {
        assert!(bytes.contains(name), "{name}");
    }
    let (_, words) = binaries().into_iter().find(|(name, _)| name.ends_with("fragment.spv")).unwrap();
    assert!(text(&import_words(&round_trip(&words)).unwrap(), false).contains("\"fragment.frag\":11:0"));
}

#[test]
fn what_the_ir_cannot_name_becomes_its_function() {
    let (_, words) = binaries().into_iter().find(|(name, _)| name.ends_with("unnameable.spv")).unwrap();
    let text = import_words(&words).unwrap().to_string();
    assert!(
        text.contains("1, @spirv_fn_6, @spirv_fn_6)") && text.contains("2, @spirv_fn_16, @spirv_fn_16, @"),
        "{text}"
    );
}

#[test]
fn a_switch_keeps_literals_of_any_width() {
    let module = parsed(
        "spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [], []> {
           spirv.func @f(%x: !spirv.int<160, 1>) \"None\" {
             spirv.Switch %x : !spirv.int<160, 1>, [default: ^end, -680564733841876926926749214863536422912: ^end]
           ^end:
             spirv.Return
           }
         }",
    );
    let words = round_trip(&export(module.op()).unwrap());
    let switch = instructions(&words).find(|words| words[0] & 0xffff == opcode::Switch).unwrap();
    assert_eq!(switch[3..8], [0, 0, 0, 0, 0xffff_fffe]);
}

#[test]
fn both_byte_orders_are_read() {
    let (_, words) = &binaries()[0];
    let swapped: Vec<_> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
    assert_eq!(import(&swapped).unwrap().to_string(), import_words(words).unwrap().to_string());
}

#[test]
fn damage_is_an_error_with_an_offset() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, words) in binaries() {
        let mut errors = 0;
        for _ in 0..150 {
            let (mut damaged, at) = (words.clone(), random.usize(..words.len()));
            match random.u8(..6) {
                0 => damaged.truncate(at),
                1 => damaged[at] = random.u32(..),
                2 => damaged[at] ^= 1 << random.u32(..32),
                3 => damaged[at] = words[random.usize(..words.len())],
                _ => damaged[at] = damaged[at] & 0xffff_0000 | random.u32(..words[3]),
            }
            match import_words(&damaged) {
                Ok(module) => _ = (text(&module, false), export(module.op())),
                Err(error) => {
                    assert!(error.message().starts_with("at word "), "{name}: {error}");
                    errors += 1;
                }
            }
        }
        assert!(errors > 10, "{name}");
    }
}

/// The text of operands of these kinds, where `id` stands for each id.
fn operands(kinds: &[(Kind, Count)], id: &str) -> Vec<String> {
    let text = |kind| match kind {
        Kind::Id | Kind::IdOf(_) => vec![id.to_owned()],
        Kind::Integer => vec!["1".into()],
        Kind::Float => vec!["1.0 : f32".into()],
        Kind::String => vec!["\"text\"".into()],
        Kind::Opcode => vec!["\"Not\"".into(), id.into()],
        Kind::Pair(pair) => operands(&pair.map(|kind| (kind, Count::One)), id),
        Kind::Enum(kind) => {
            let (name, value) = kind.def.cases[kind.def.cases.len().min(3) - 1];
            std::iter::once(format!("{name:?}"))
                .chain(kind.rows(value).flat_map(|row| operands(&row.operands, id)))
                .collect()
        }
    };
    kinds.iter().flat_map(|operand| text(operand.0)).collect()
}

/// The contents of a module with an instruction, if the grammar alone gives it a syntax.
fn regular_use(table: &'static spirl_spirv::grammar::Table, row: &'static Row) -> Option<String> {
    let function = |body| format!("spirv.func @f(%x: si32) \"None\" {{ spirv.Branch ^next ^next: {body} }}");
    if let Some(def) = regular_op(table, row) {
        let mut items = operands(&row.operands, if row.class == "Constant-Creation" { "1 : i32" } else { "%x" });
        if row.name.starts_with("ExtInst") {
            items[0] = "\"NonSemantic.Test\"".into();
        }
        let inputs = vec!["si32"; items.iter().filter(|item| *item == "%x").count()].join(", ");
        let result = [["()", "none"], ["", "si32"]][usize::from(row.has_type)][usize::from(row.has_result)];
        let end = if def.has(spirl_ir::Traits::TERMINATOR) { "" } else { "spirv.Return" };
        let is_global = row.name.starts_with("Constant") || row.number == opcode::GraphConstantARM;
        if !is_global && row.number != opcode::ReturnValue {
            return Some(function(format!("{}({}) : ({inputs}) -> {result} {end}", def.name, items.join(", "))));
        }
    }
    let items = operands(&row.operands, "1 : i32").join(", ");
    let has_own_syntax = row.number <= opcode::TypeFunction
        && ![opcode::TypeSampler, opcode::TypeOpaque].contains(&row.number)
        || [opcode::TypeGraphARM, opcode::TypeTensorARM, opcode::TypeCooperativeMatrixKHR].contains(&row.number);
    match row.name.strip_prefix("Type") {
        Some(name) if row.has_result && !has_own_syntax => {
            let items = if items.is_empty() { items } else { format!("<{items}>") };
            Some(format!("spirv.GlobalVariable @v : !spirv.ptr<!spirv.{}{items}, Private>", snake_case(name)))
        }
        _ if row.number > 1000
            && row.name.contains("Constant")
            && row.has_result
            && !row.name.contains("Replicate")
            && !row.name.contains("Graph")
            || matches!(row.number, opcode::ConstantSampler | opcode::ConstantPipeStorage) =>
        {
            Some(format!("spirv.Global @g = {}({items}) {}", row.name, if row.has_type { ": i32" } else { "" }))
        }
        _ if row.name.starts_with("Conditional") && !row.has_result
            || row.number == opcode::SamplerImageAddressingModeNV =>
        {
            Some(format!("spirv.Global {}({items})", row.name))
        }
        _ => None,
    }
}

/// The instructions of the modules that take the rest of the grammar through their own syntax.
const OWN_SYNTAX: &str = include_str!("own-syntax.mlir");

#[test]
fn every_opcode_goes_through_text_and_binary() {
    let mut seen = BTreeSet::new();
    for table in INSTRUCTION_SETS {
        for (row, contents) in table.rows().filter_map(|row| Some((row, regular_use(table, row)?))) {
            let module =
                parsed(&format!("spirv.module Logical GLSL450 requires #spirv.vce<v1.6, [], []> {{ {contents} }}"));
            let (first, is_dropped) =
                (export(module.op()).unwrap(), matches!(row.number, opcode::Nop | opcode::Undef) && table.is_core());
            let again = round_trip(&first);
            let is_it = |words: &[u32]| match table.is_core() {
                true => {
                    words[0] & 0xffff == row.number
                        || row.number == opcode::CopyLogical && words[0] & 0xffff == opcode::CopyObject
                }
                false => words[0] & 0xffff == opcode::ExtInst && words[4] == row.number,
            };
            let lengths = |words| instructions(words).filter(|words| is_it(words)).map(<[_]>::len).collect::<Vec<_>>();
            assert!(!lengths(&first).is_empty() && (is_dropped || lengths(&first) == lengths(&again)), "{contents}");
            seen.extend(table.is_core().then_some(row.number));
        }
    }
    let members = vec!["i32"; 70_000].join(", ");
    let parts = vec!["@scalar"; 70_000].join(", ");
    let own = export(parsed(&OWN_SYNTAX.replace("MANY_MEMBERS", &members).replace("MANY_PARTS", &parts)).op()).unwrap();
    for words in binaries().into_iter().map(|(_, words)| words).chain([own]) {
        let kept: BTreeSet<_> = opcodes(&round_trip(&words)).collect();
        // A group is read as the decorations that it stands for.
        let is_group = |number| (opcode::DecorationGroup..=opcode::GroupMemberDecorate).contains(&number);
        seen.extend(opcodes(&words).filter(|&number| kept.contains(&number) || is_group(number)));
    }
    let missing: Vec<_> = CORE.rows().filter(|row| !seen.contains(&row.number)).map(|row| row.name).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn declarations_are_consistent() {
    DIALECT.all_ops().for_each(|def| def.assert_consistent());
}

fn instruction(opcode: u32, operands: &[u32]) -> Vec<u32> {
    [&[(operands.len() as u32 + 1) << 16 | opcode], operands].concat()
}

#[test]
fn only_a_pointer_may_lead_a_struct_back_to_itself() {
    let array = || instruction(opcode::TypeRuntimeArray, &[1, 3]);
    let function = || instruction(opcode::TypeFunction, &[1, 3]);
    let (held, pointed_to) = (instruction(opcode::TypeStruct, &[2, 1]), instruction(opcode::TypePointer, &[2, 6, 1]));
    for (link, is_finite) in [(held, false), (pointed_to, true)] {
        for holder in [array(), function(), instruction(opcode::TypeStruct, &[1, 3])] {
            let words = [
                vec![0x0723_0203, 0x0001_0000, 0, 6, 0],
                instruction(opcode::Capability, &[1]),
                instruction(opcode::MemoryModel, &[0, 1]),
                holder,
                link.clone(),
                instruction(opcode::TypeStruct, &[3, 2]),
                instruction(opcode::TypePointer, &[4, 6, 3]),
                instruction(opcode::Variable, &[4, 5, 6]),
            ];
            match import_words(&words.concat()) {
                Ok(module) => assert!(is_finite && export(module.op()).is_ok()),
                Err(error) => assert!(!is_finite && error.message().contains("holds itself"), "{error}"),
            }
        }
    }
}

#[test]
fn a_cycle_through_a_type_of_the_regular_syntax_is_refused() {
    let words = [
        vec![0x0723_0203, 0x0001_0000, 0, 5, 0],
        instruction(opcode::Capability, &[1]),
        instruction(opcode::MemoryModel, &[0, 1]),
        instruction(opcode::TypeNodePayloadArrayAMDX, &[1, 2]),
        instruction(opcode::TypeStruct, &[2, 1]),
        instruction(opcode::TypePointer, &[3, 6, 2]),
        instruction(opcode::Variable, &[3, 4, 6]),
    ];
    assert!(import_words(&words.concat()).is_err_and(|error| error.message().contains("refers to itself")));
}

#[test]
fn a_type_that_text_cannot_spell_is_refused() {
    for (width, is_spelt) in [(32, true), (31, true), (0, false), (5000, false)] {
        let words = [
            vec![0x0723_0203, 0x0001_0000, 0, 4, 0],
            instruction(opcode::Capability, &[1]),
            instruction(opcode::MemoryModel, &[0, 1]),
            instruction(opcode::TypeInt, &[1, width, 0]),
            instruction(opcode::TypePointer, &[2, 6, 1]),
            instruction(opcode::Variable, &[2, 3, 6]),
        ];
        assert_eq!(import_words(&words.concat()).is_ok(), is_spelt);
    }
}
