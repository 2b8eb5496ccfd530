//! The op that the grammar gives each instruction, made on first use.
//!
//! It is `spirv.Name`, or `spirv.OpName` where MLIR has an op for the instruction, which may be stricter. Its values
//! are operands, and everything else is in the attribute `literals`, where `unit` keeps the place of a value.

use spirl_ir::prelude::*;

use super::constraints::IN_FUNCTION;
use crate::grammar::operands::{self, Item};
use crate::grammar::{Row, Table, opcode};
use crate::syntax::print_literal;
use crate::{DIALECT, Instruction, types};

static REGULAR: OpSpec = OpSpec::NEW
    .operands(&[many("operands", ANY)])
    .attrs(&[optional_attr("literals", ARRAY_ATTR)])
    .types(&[IN_FUNCTION])
    .syntax(parse, print)
    .verify(verify);
static RESULT: [ValueDef; 1] = [one("result", ANY)];

/// Whether an instruction is spelt some other way than by an op of its own in a function.
pub(crate) fn is_structural(row: &Row) -> bool {
    use opcode::*;
    let is_graph_part =
        matches!(row.number, GraphARM | GraphEntryPointARM | GraphInputARM | GraphSetOutputARM | GraphEndARM);
    matches!(row.class, "Debug" | "Annotation" | "Mode-Setting" | "Type-Declaration")
        || row.name.starts_with("Type")
        || row.name.starts_with("SpecConstant")
        || row.name.starts_with("Constant") && !row.has_type
        || is_graph_part
        || matches!(row.number, Extension | ExtInstImport | Function | FunctionParameter | FunctionEnd | FunctionCall)
        || matches!(row.number, ConstantTrue | ConstantFalse | Constant | ConstantComposite)
        || (Phi..=Switch).contains(&row.number)
}

/// Whether an instruction ends its block without going to another.
pub(crate) fn is_exit(number: u32) -> bool {
    use opcode::*;
    matches!(number, Kill | Return | ReturnValue | Unreachable | TerminateInvocation | EmitMeshTasksEXT)
        || matches!(number, IgnoreIntersectionKHR | TerminateRayKHR | AbortKHR)
}

/// An instruction that only computes has no effect, unless it is handed memory or a resource.
fn effects(op: OpRef) -> Effects {
    let is_data = |ty: Type| types::is_scalar(ty) || types::is_composite(ty);
    let values = op.operands().iter().copied().chain(op.results());
    if values.into_iter().all(|value| is_data(op.ty(value))) { Effects::NONE } else { Effects::UNKNOWN }
}

/// The regular op of an instruction, if it can have one.
pub fn regular_op(table: &'static Table, row: &'static Row) -> Option<&'static OpDef> {
    *row.regular_op.get_or_init(|| (!(table.is_core() && is_structural(row))).then(|| make(table, row)))
}

fn make(table: &'static Table, row: &'static Row) -> &'static OpDef {
    let own = crate::instruction::own_op(table, row);
    let name = format!("{}{}{}", table.prefix, own.map_or("", |_| "Op"), row.name);
    let mut spec = if row.has_result { REGULAR.results(&RESULT) } else { REGULAR };
    if let Some(meaning) = own.and_then(|own| own.evaluate).or_else(|| super::meaning::of_regular(&name)) {
        spec = spec.evaluate(meaning).with(Traits::UNFOLDED);
    }
    spec = match row.class {
        "Constant-Creation" => spec.with(Traits::PURE),
        "Arithmetic" | "Bit" | "Relational_and_Logical" | "Composite" | "Conversion" | "Extended" => {
            spec.effects(effects)
        }
        _ if is_exit(row.number) => spec.with(Traits::TERMINATOR),
        _ => spec,
    };
    let summary = format!("The instruction `{}`.", row.name).leak();
    let def: &OpDef = Box::leak(Box::new(OpDef::new(format!("spirv.{name}").leak(), summary, &DIALECT, spec)));
    def.memo(|| Some(Instruction::new(table, row, None)));
    def
}

/// The regular op with this full name.
pub(crate) fn named(name: &str) -> Option<&'static OpDef> {
    let rest = name.strip_prefix("spirv.")?;
    let (table, rest) =
        crate::grammar::INSTRUCTION_SETS.iter().find_map(|&it| Some((it, rest.strip_prefix(it.prefix)?)))?;
    let row = table.named(rest).or_else(|| table.named(rest.strip_prefix("Op")?))?;
    regular_op(table, row).filter(|def| def.name == name)
}

/// The values and the literals of a regular op, in the instruction's order.
pub(crate) fn items(op: OpRef) -> impl Iterator<Item = Item> + Clone {
    let literals = op.ir.slots(op.id)[0].and_then(Attr::as_array).unwrap_or_default();
    let (mut literals, mut values) = (literals.iter().copied(), op.operands().iter().copied());
    std::iter::from_fn(move || match literals.next() {
        Some(literal) if !matches!(literal.kind(), AttrKind::Unit) => Some(Item::Attr(literal)),
        Some(placeholder) => Some(values.next().map_or(Item::Attr(placeholder), Item::Value)),
        None => values.next().map(Item::Value),
    })
}

/// The `literals` of an op whose operands are these literals and, for each `None`, a value.
pub(crate) fn literals(items: &[Option<Attr>]) -> Option<Attr> {
    let last = items.iter().rposition(Option::is_some)?;
    Some(Attr::array(items[..=last].iter().map(|item| item.unwrap_or_else(Attr::unit))))
}

fn parse(p: &mut Parser, state: &mut OpState) -> Result {
    let mut values = Vec::new();
    let item = |p: &mut Parser| match p.at("%") {
        true => p.operand().map(|value| values.push(value)).map(|()| None),
        false => p.attr().map(Some),
    };
    literals(&p.delimited("()", item)?).into_iter().for_each(|literals| state.set_attr("literals", literals));
    p.attr_dict(state)?;
    if !p.eat(":") {
        return p.add_operands(state, &values, &[]);
    }
    let signature = p.function_type()?;
    state.results.extend(&signature.results);
    p.add_operands(state, &values, &signature.inputs)
}

fn print(p: &mut Printer, op: OpRef) {
    p.put("(");
    p.each(items(op), |p, item| match item {
        Item::Value(value) => p.put(value),
        Item::Attr(literal) => print_literal(p, literal),
    });
    p.put(")");
    p.attr_dict(op, &["literals"]);
    if !op.operands().is_empty() || !op.results().is_empty() {
        p.put(" : ");
        p.function_type(&op.operand_types(), &op.result_types());
    }
}

fn verify(op: OpRef) -> Result {
    let Some(instruction) = Instruction::of(op.def()) else { return Ok(()) };
    operands::write_instruction(instruction.row, items(op)).map(drop).map_err(|complaint| op.error(complaint))
}
