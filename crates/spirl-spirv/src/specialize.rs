//! Specialization: each specialization constant gets its value, and all that follows from them is worked out.

use spirl_ir::prelude::*;
use spirl_ir::{MAX_NESTING, Module};

use crate::grammar::{CORE, Row, opcode};
use crate::ops::constants::{check_value, constituents};
use crate::substitute::Substitution;
use crate::*;

/// The most members that a composite may have for an insertion to spell them out.
const MOST_MEMBERS: u32 = 1 << 16;

/// Gives the specialization constants of the verified `spirv.module` `module` the `values` for their ids, or else
/// their defaults, and replaces them with plain constants wherever they are used.
///
/// Arrays get fixed lengths, and the workgroup size becomes a `LocalSize` mode. Only an `OpSpecConstantOp` that
/// computes no number, such as an address, stays. Functions copy their `ByVal` arguments themselves.
pub fn specialize(module: &mut Module, values: &[(u32, Scalar)]) -> Result {
    let mut body = module.ir.take_inner(module.top).unwrap_or_default();
    let (top, functions) = (module.op(), body.isolated_ops());
    spirl_pass::map_inner_bodies(&mut body, Some(&top), &functions, |ir, op| {
        copy_arguments(&mut Builder::new(ir, Some(op)))
    });
    let outcome = specialize_body(&mut body, &top, values);
    module.ir.set_inner(module.top, body);
    outcome
}

/// As [`specialize`], for `body`, which has been taken out of the `spirv.module` `module`.
pub fn specialize_body(body: &mut Body, module: &OpRef, values: &[(u32, Scalar)]) -> Result {
    let ops = body.first_block().into_iter().flat_map(|block| body.ops(block));
    let ops = ops.map(|id| OpRef { ir: body, id, outer: Some(module) });
    let mut specializer = Specializer { values, known: HashMap::new(), depth: 0 };
    let found = ops.filter_map(|op| Some((op, specializer.value(op)?)));
    let found: Vec<_> = found.map(|(op, value)| (op.id, op.symbol_name(), value, is_workgroup_size(op))).collect();
    let mut substitution = Substitution::default();
    substitution.constants.extend(found.iter().filter_map(|&(_, name, value, _)| Some((name?, value))));

    for function in body.isolated_ops() {
        replace_references(&mut Builder::new(body.inner_mut(function), None), &substitution.constants);
    }
    substitution.apply(body);
    if let Some(name) = substitution.bad_length {
        let (loc, value) = (body.symbol(name).map_or(Loc::UNKNOWN, |op| body.loc(op)), substitution.constants[&name]);
        return Err(Error::new(loc, format_args!("@{name} is the length of an array, which cannot be {value}")));
    }
    found.iter().for_each(|&(op, ..)| body.erase(op));
    state_sizes(
        &mut Builder::new(body, None),
        found.iter().find(|entry| entry.3).and_then(|entry| members(entry.2)).as_deref(),
    );
    Ok(())
}

/// Whether `op` is the constant that gives every entry point its workgroup size.
pub(crate) fn is_workgroup_size(op: OpRef) -> bool {
    !op.is(&GLOBAL_VARIABLE) && op.attr("built_in").and_then(Attr::as_str).is_some_and(|name| &*name == "WorkgroupSize")
}

/// Works out values. Each is an attribute that has its type.
struct Specializer<'a> {
    values: &'a [(u32, Scalar)],
    known: HashMap<Op, Option<Attr>>,
    depth: u32,
}

impl Specializer<'_> {
    /// The value of the module's op `op`, if it is a constant.
    fn value(&mut self, op: OpRef) -> Option<Attr> {
        let ty = referenced_type(op).filter(|_| self.depth < MAX_NESTING)?;
        if let Err(known) = self.known.try_insert(op.id, None) {
            return *known.entry.get();
        }
        self.depth += 1;
        let value = self.work_out(op, ty);
        self.depth -= 1;
        self.known.insert(op.id, value);
        value
    }

    fn work_out(&mut self, op: OpRef, ty: Type) -> Option<Attr> {
        let given = self.values.iter().find(|(id, _)| op.int_attr("spec_id") == Some((*id).into()));
        let given = given.map(|(_, value)| Attr::splat(types::literal_type(ty), value.clone()));
        if let Some(default) = op.attr("default_value") {
            return given.or(Some(default));
        }
        let (row, operands) = match Instruction::of(op.def()) {
            Some(instruction) => (instruction.row, constituents(op)),
            None => ops::structure::global_instruction(op).map(|(row, operands)| (row, operands.into())).ok()?,
        };
        let resolve = |operand: Attr| operand.as_symbol().map_or(Some(operand), |name| self.value(op.lookup(name)?));
        let operands: Few<_> = operands.into_iter().map(resolve).collect::<Option<_>>()?;
        match (row.number, &operands[..]) {
            (opcode::Constant | opcode::SpecConstant, &[value]) => Some(typed(ty, given.unwrap_or(value))),
            (opcode::ConstantTrue | opcode::ConstantFalse, _) => Some(Attr::bool(row.number == opcode::ConstantTrue)),
            (opcode::ConstantNull, _) => Some(typed(ty, Special::Null.attr())),
            (opcode::ConstantComposite | opcode::SpecConstantComposite, _) => Some(composite(ty, &operands)),
            (opcode::ConstantCompositeReplicateEXT | opcode::SpecConstantCompositeReplicateEXT, &[part]) => {
                Some(typed(ty, Replicated(part).attr()))
            }
            (opcode::SpecConstantOp, [name, rest @ ..]) => operate(op, CORE.named(&name.as_str()?)?, rest, ty),
            _ => None,
        }
    }
}

fn typed(ty: Type, value: Attr) -> Attr {
    let is_zero = value == Special::Null.attr() && types::is_scalar_or_vector(ty);
    if is_zero { Attr::splat_of(ty, 0) } else { Typed::attr(ty, value) }
}

fn composite(ty: Type, parts: &[Attr]) -> Attr {
    match parts.iter().map(|part| part.as_splat()).collect::<Option<Few<_>>>() {
        Some(scalars) if ty.is_shaped() && ty.shape() != Some(&[]) => Attr::dense(ty, scalars),
        _ => typed(ty, Attr::array(parts.iter().copied())),
    }
}

fn member(value: Attr, index: u32) -> Option<Attr> {
    let ty = value.ty()?;
    Some(typed(ty.member(index)?, member_of(value, ty, index)?))
}

fn members(value: Attr) -> Option<Few<Attr>> {
    (0..value.ty()?.member_count().filter(|&count| count <= MOST_MEMBERS)?).map(|index| member(value, index)).collect()
}

fn inserted(whole: Attr, path: &[u32], part: Attr) -> Option<Attr> {
    let Some((&first, rest)) = path.split_first() else { return Some(part) };
    let mut members = members(whole)?;
    let member = members.get_mut(first as usize)?;
    *member = inserted(*member, rest, part)?;
    Some(composite(whole.ty()?, &members))
}

/// What the instruction `row` makes of `operands`, which end with its literals. `holder` is the op that names it.
fn operate(holder: OpRef, row: &'static Row, operands: &[Attr], ty: Type) -> Option<Attr> {
    let words = |literals: &[Attr]| literals.iter().map(|it| Some(it.as_i64()? as u32)).collect::<Option<Few<_>>>();
    let undefined = |ty| typed(ty, Special::Undef.attr());
    match (row.number, operands) {
        (opcode::CompositeExtract, [whole, path @ ..]) => words(path)?.into_iter().try_fold(*whole, member),
        (opcode::CompositeInsert, [part, whole, path @ ..]) => inserted(*whole, &words(path)?, *part),
        (opcode::VectorShuffle, [first, second, lanes @ ..]) => {
            let both = [members(*first)?, members(*second)?].concat();
            let lane = |lane: u32| both.get(lane as usize).copied().unwrap_or_else(|| undefined(ty.element()));
            Some(composite(ty, &words(lanes)?.into_iter().map(lane).collect::<Few<_>>()))
        }
        (opcode::Select, &[condition, if_true, if_false]) if let Some(holds) = condition.as_bool() => {
            Some(if holds { if_true } else { if_false })
        }
        _ if ty.is_vector() => {
            let lane = |lane| {
                let operands: Few<_> = operands.iter().map(|&it| member(it, lane).unwrap_or(it)).collect();
                operate(holder, row, &operands, ty.element())
            };
            Some(composite(ty, &(0..ty.member_count()?).map(lane).collect::<Option<Few<_>>>()?))
        }
        _ if !ty.is_scalar() || operands.iter().any(|operand| !operand.ty().is_some_and(Type::is_scalar)) => None,
        _ => {
            let scalars = operands.iter().map(|operand| operand.as_splat()).collect::<Option<Few<_>>>();
            let Some(operands) = &scalars else { return Some(undefined(ty)) };
            let width = ty.storage_width();
            let result = match (row.number, &operands[..]) {
                (opcode::Bitcast, [only]) => Some(Scalar::from_bits(ty, only.to_bits().resize(width, false))),
                _ => {
                    let evaluate = regular_op(&CORE, row)?.evaluate?;
                    evaluate(&Eval { op: holder, operands, result: 0, ty, width, is_folding: false })
                }
            };
            Some(result.map_or_else(|| undefined(ty), |scalar| Attr::splat(ty, scalar)))
        }
    }
}

/// The value of a constant op.
fn constant_of(op: OpRef) -> Option<Attr> {
    let value = match op.def() {
        def if def == &UNDEF => Special::Undef.attr(),
        def if def == &EXT_CONSTANT_COMPOSITE_REPLICATE => Replicated(op.attr("value")?).attr(),
        def if Instruction::of(def).is_some_and(|it| it.is(opcode::ConstantNull)) => Special::Null.attr(),
        _ => op.attr("value")?,
    };
    Some(typed(op.result_type(), value))
}

/// The value of a `spirv.SpecConstantOperation` whose operands are plain constants by now.
fn wrapped_value(op: OpRef) -> Option<Attr> {
    let wrapped = op.children().next()?;
    let operands = wrapped.operands().iter().map(|&operand| constant_of(op.defining(operand)?));
    let mut operands = operands.collect::<Option<Few<_>>>()?;
    operands.extend(wrapped.attr("indices").and_then(Attr::as_array).unwrap_or_default());
    operate(wrapped, Instruction::of(wrapped.def())?.row, &operands, op.result_type())
}

fn replace_references(b: &mut Builder, constants: &HashMap<Sym, Attr>) {
    let is_specialized = |&op: &Op| b.is(op, &REFERENCE_OF) || b.is(op, &SPEC_CONSTANT_OPERATION);
    for op in b.walk().filter(is_specialized).collect::<Vec<_>>() {
        let value = match b.attr(op, "spec_const").and_then(Attr::as_symbol) {
            Some(name) => constants.get(&name).copied(),
            None => wrapped_value(b.view(op)),
        };
        let Some(value) = value.map(|value| value.downcast::<Typed>().map_or(value, |typed| typed.value)) else {
            continue;
        };
        if value == Special::Undef.attr() {
            b.before(op).replace_with(op, &UNDEF, &[], &[]);
        } else {
            let def =
                if check_value(value, b.result_type(op), false).is_ok() { &CONSTANT } else { &CONSTANT_COMPOSITE };
            b.before(op).replace_with(op, def, &[], &[("value", value)]);
        }
    }
}

/// States each workgroup size in one mode, with numbers where it can. The parts of a `built_in` outrank the modes.
pub(crate) fn state_sizes(b: &mut Builder, built_in: Option<&[Attr]>) {
    let (mut sized, ops) = (HashSet::new(), b.walk().collect::<Vec<_>>());
    // The modes follow the entry points.
    for op in ops.into_iter().rev() {
        let is_size = matches!(
            ExecutionMode::of(b.attr(op, "execution_mode")),
            Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)
        );
        let is_compute = matches!(
            ExecutionModel::of(b.attr(op, "execution_model")),
            Some(ExecutionModel::GLCompute | ExecutionModel::Kernel)
        );
        let Some(function) = b.attr(op, "fn").filter(|_| is_size || is_compute) else { continue };
        let Some(size) = built_in.or_else(|| b.attr(op, "values")?.as_array()) else { continue };
        if sized.insert(function) {
            let (def, mode, values) = match size.iter().map(|it| Some(it.as_i64()? as i32)).collect::<Option<Few<_>>>()
            {
                Some(numbers) => (&EXECUTION_MODE, ExecutionMode::LocalSize, words_attr(numbers)),
                None => (&EXECUTION_MODE_ID, ExecutionMode::LocalSizeId, Attr::array(size.iter().copied())),
            };
            let after = b.after(op);
            b.before(op).seek(after).op_with(
                def,
                &[],
                &[],
                &[("fn", function), ("execution_mode", mode.attr()), ("values", values)],
            );
        }
        if is_size {
            b.erase(op);
        }
    }
}
