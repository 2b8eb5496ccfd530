//! Constants and specialization constants.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::structure::{NAME, verify_known};
use crate::grammar::opcode;
use crate::*;

spirl_ir::attr_constraints! {
    CONSTITUENTS_ATTR "symbol ref array attribute" =
        |attr| is_array_of(attr, |item| item.as_symbol_path().is_some() || item.ty().is_some());
    CONSTITUENT_ATTR "symbol reference attribute" = |attr| attr.as_symbol_path().is_some() || attr.ty().is_some();
}

const VALUE: AttrDef = required("value", ANY_ATTR);
const TYPE: AttrDef = required("type", TYPE_ATTR);

static LITERAL: OpSpec = OpSpec::NEW
    .attrs(&[VALUE])
    .results(&[one("constant", SPIRV)])
    .with(Traits::PURE)
    .syntax(parse_constant, print_constant);
static SPEC_COMPOSITE: OpSpec =
    OpSpec::NEW.types(&[IN_MODULE]).with(Traits::SYMBOL).syntax(parse_spec_composite, print_spec_composite);

ops! { DIALECT;
    /// A scalar, a vector, an array or a struct without a name.
    CONSTANT "spirv.Constant" = LITERAL
        .with(Traits::CONSTANT)
        .verify(|op| verify_value(op, op.ir.slots(op.id)[0], op.result_type(), false))
        .names(name_constant);
    /// A constant that `spirv.Constant` cannot hold: a matrix, a named struct, or one with null or undefined parts.
    CONSTANT_COMPOSITE "spirv.ConstantComposite" =
        LITERAL.verify(|op| verify_value(op, op.attr("value"), op.result_type(), true));
    /// A composite with one constant in every place.
    EXT_CONSTANT_COMPOSITE_REPLICATE "spirv.EXT.ConstantCompositeReplicate" = OpSpec::NEW
        .attrs(&[VALUE])
        .results(&[one("replicated_constant", COMPOSITE)])
        .with(Traits::PURE)
        .format("` ` `[` $value `]` `:` type($replicated_constant) attr-dict")
        .verify(verify_replicate);
    /// Any value of a type.
    UNDEF "spirv.Undef" =
        OpSpec::NEW.results(&[one("result", SPIRV)]).with(Traits::PURE).format("attr-dict `:` type($result)");
    /// A scalar that the host may set before the module runs.
    SPEC_CONSTANT "spirv.SpecConstant" = OpSpec::NEW
        .attrs(&[NAME, required("default_value", TYPED_ATTR)])
        .types(&[IN_MODULE])
        .with(Traits::SYMBOL)
        .syntax(parse_spec_constant, print_spec_constant)
        .verify(verify_spec_constant);
    /// A composite of specialization constants, and perhaps of plain ones.
    SPEC_CONSTANT_COMPOSITE "spirv.SpecConstantComposite" =
        SPEC_COMPOSITE.attrs(&[TYPE, NAME, required("constituents", CONSTITUENTS_ATTR)]).verify(verify_spec_composite);
    /// A composite with one specialization constant in every place.
    EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE "spirv.EXT.SpecConstantCompositeReplicate" =
        SPEC_COMPOSITE.attrs(&[TYPE, NAME, required("constituent", CONSTITUENT_ATTR)]).verify(verify_spec_replicate);
    /// The value of a specialization constant or of a `spirv.Global`.
    REFERENCE_OF "spirv.mlir.referenceof" = OpSpec::NEW
        .attrs(&[required("spec_const", FLAT_SYMBOL_ATTR)])
        .results(&[one("reference", SPIRV)])
        .with(Traits::PURE)
        .format("$spec_const attr-dict `:` type($reference)")
        .verify(verify_reference);
    /// One op on constants, worked out when the module is specialized.
    SPEC_CONSTANT_OPERATION "spirv.SpecConstantOperation" = OpSpec::NEW
        .results(&[one("result", ANY)])
        .regions(&[RegionDef::single("body")])
        .types(&[IN_FUNCTION])
        .with(Traits::PURE.and(Traits::STAGED))
        .rewrites(&[super::rewrites::folded_operation])
        .syntax(parse_operation, print_operation)
        .verify_regions(verify_operation);
    /// Gives the result of a `spirv.SpecConstantOperation`.
    YIELD "spirv.mlir.yield" = OpSpec::NEW
        .operands(&[one("operand", ANY)])
        .parents(&["spirv.SpecConstantOperation"])
        .with(Traits::PURE.and(Traits::TERMINATOR))
        .format("attr-dict $operand `:` type($operand)");
}

/// Whether the result of such an op is declared outside the functions of a binary.
pub fn is_module_level_value(def: &'static OpDef) -> bool {
    let own = [&CONSTANT, &CONSTANT_COMPOSITE, &EXT_CONSTANT_COMPOSITE_REPLICATE, &UNDEF, &REFERENCE_OF, &ADDRESS_OF];
    own.contains(&def) || def == &SPEC_CONSTANT_OPERATION || Instruction::of(def).is_some_and(Instruction::is_constant)
}

/// The constant op for the result of a fold.
pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Op> {
    (types::is_spirv(ty) && check_value(value, ty, false).is_ok())
        .then(|| b.op_with(&CONSTANT, &[], &[ty], &[("value", value)]))
}

/// Member `index` of the constant `value` of type `ty`.
pub fn member_of(value: Attr, ty: Type, index: u32) -> Option<Attr> {
    let member = ty.member(index)?;
    let dense = match value.as_dense() {
        Some(dense) => dense,
        None if let Some(typed) = value.downcast::<Typed>() => return member_of(typed.value, ty, index),
        None if let Some(&Replicated(part)) = value.downcast() => {
            return Some(if spells(part, member) { part } else { value });
        }
        None if value.downcast::<Special>().is_some() => return Some(value),
        None => return value.as_array()?.get(index as usize).copied(),
    };
    if member.is_scalar() {
        return Some(Attr::splat(member, dense.get(index as usize)));
    }
    // A dense constant holds nested arrays flat.
    let count = dense.len() / ty.member_count()? as usize;
    let scalars = (0..if dense.is_splat() { 1 } else { count }).map(|at| dense.get(index as usize * count + at));
    Some(Attr::dense(Type::tensor(&[count as i64], dense.ty().element()), scalars))
}

fn parse_constant(p: &mut Parser, state: &mut OpState) -> Result {
    let value = p.attr()?;
    state.set_attr("value", value);
    let own = value.ty().filter(|&ty| ty != Type::NONE && !ty.is_tensor() && !p.at(":"));
    state.results.push(own.map_or_else(|| p.colon_type(), Ok)?);
    p.attr_dict(state)
}

fn print_constant(p: &mut Printer, op: OpRef) {
    let (value, ty) = (op.ir.slots(op.id)[0], op.result_type());
    p.put((" ", value, (value.and_then(Attr::ty) != Some(ty)).then_some((" : ", ty))));
    p.attr_dict(op, &["value"]);
}

fn name_constant(op: OpRef, names: &mut Namer) {
    let (result, ty) = (op.result(0), op.result_type());
    match (op.ir.slots(op.id)[0].and_then(Attr::as_int), ty.as_vector()) {
        (Some(int), _) if ty == Type::I1 => names.set(result, format_args!("{}", !int.is_zero())),
        (Some(int), _) if ty.is_unsigned() => names.set(result, format_args!("cst{}_{ty}", int.low_u64())),
        (Some(int), _) if ty == Type::I32 => names.set(result, format_args!("cst{}_i32", int.low_i64())),
        (Some(int), _) => names.set(result, format_args!("cst{}_{ty}", int.low_i64())),
        _ if ty == Type::F32 => names.set(result, format_args!("cst_f32")),
        (_, Some(vector)) => names.set(result, format_args!("cst_vec_{}x{}", vector.shape[0], vector.element)),
        _ if ty.is_float() => names.set(result, format_args!("cst_{ty}")),
        _ => names.set(result, format_args!("cst")),
    }
}

fn verify_value(op: OpRef, value: Option<Attr>, ty: Type, is_extended: bool) -> Result {
    value.map_or(Ok(()), |value| check_value(value, ty, is_extended)).map_err(|complaint| op.error(complaint))
}

/// Checks that `value` is a constant of type `ty`: for a `spirv.ConstantComposite` if `is_extended`.
pub(crate) fn check_value(value: Attr, ty: Type, is_extended: bool) -> Result<(), String> {
    match value.kind() {
        AttrKind::Int(own, _) | AttrKind::Float(own, _) if *own == ty => Ok(()),
        AttrKind::Int(own, _) if is_extended && *own == types::literal_type(ty) => Ok(()),
        AttrKind::Int(own, _) | AttrKind::Float(own, _) => {
            Err(format!("result type ('{ty}') does not match value type ('{own}')"))
        }
        AttrKind::Dense(dense) => check_elements(dense.ty(), ty),
        AttrKind::Sparse(own, ..) => check_elements(*own, ty),
        AttrKind::Array(items) => {
            match ty.as_struct() {
                Some(StructType { name: Some(_), .. }) if !is_extended => {
                    return Err("cannot have an identified struct as a constant type".into());
                }
                Some(it) if it.members.len() != items.len() => {
                    let (found, wanted) = (items.len(), it.members.len());
                    return Err(format!(
                        "number of constituents ({found}) does not match number of struct members ({wanted})"
                    ));
                }
                None if !(ty.is::<ArrayType>() || is_extended && types::is_composite(ty)) => {
                    return Err("must have spirv.array or spirv.struct result type for array value".into());
                }
                _ => {}
            }
            let members = items.iter().zip((0..).map_while(|index| ty.member(index)));
            members.into_iter().try_for_each(|(&item, member)| check_value(item, member, is_extended))
        }
        _ if is_extended
            && (value.downcast::<Special>().is_some() || value.downcast::<Typed>().is_some_and(|it| it.ty == ty)) =>
        {
            Ok(())
        }
        _ if is_extended
            && value
                .downcast::<Replicated>()
                .is_some_and(|it| nested_members(ty).any(|member| spells(it.0, member))) =>
        {
            Ok(())
        }
        _ => Err(format!("cannot have attribute: {value}")),
    }
}

fn check_elements(own: Type, ty: Type) -> Result<(), String> {
    if own == ty {
        return Ok(());
    }
    if !ty.is::<ArrayType>() {
        return Err(format!(
            "result or element type ('{ty}') does not match value type ('{own}'), must be the same or spirv.array"
        ));
    }
    let (mut element, mut count) = (ty, 1i64);
    while let Some(array) = element.as_array() {
        (count, element) = (count.saturating_mul(element.member_count().unwrap_or(0).into()), array.element);
    }
    match own.element_count().unwrap_or_default() {
        _ if !element.is_scalar() => Err("only support nested array result type".into()),
        _ if element != own.element() => {
            Err(format!("result element type ('{element}') does not match value element type ('{}')", own.element()))
        }
        found if found != count => {
            Err(format!("result number of elements ({count}) does not match value number of elements ({found})"))
        }
        _ => Ok(()),
    }
}

/// The types that a replicated value may have inside `ty`, outermost first.
pub(crate) fn nested_members(ty: Type) -> impl Iterator<Item = Type> {
    std::iter::successors(ty.member(0), |ty| ty.member(0))
}

/// Whether `value` spells a constant of exactly the type `ty`.
pub(crate) fn spells(value: Attr, ty: Type) -> bool {
    match value.as_array() {
        Some(items) => {
            let has_count = ty.member_count() == Some(items.len() as u32) && !ty.is_vector();
            has_count
                && (0..).zip(items).all(|(index, &item)| ty.member(index).is_some_and(|member| spells(item, member)))
        }
        None => value.ty() == Some(ty) && check_value(value, ty, true).is_ok(),
    }
}

fn apparent_type(value: Attr) -> Option<Type> {
    value.ty().or_else(|| Some(array(apparent_type(*value.as_array()?.first()?)?, value.as_array()?.len() as u32, 0)))
}

fn verify_replicate(op: OpRef) -> Result {
    let value = op.attr("value").unwrap_or_else(Attr::unit);
    let own = apparent_type(value).ok_or_else(|| op.bare_error("unknown value attribute type"))?;
    if nested_members(op.result_type()).any(|member| spells(value, member)) {
        return Ok(());
    }
    let wanted: Vec<_> = nested_members(op.result_type()).map(|member| format!("'{member}'")).collect();
    Err(op.bare_error(format_args!("expected value attribute type {}, but got: '{own}'", wanted.join(" or "))))
}

fn parse_spec_constant(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    if p.eat("spec_id") {
        let id = p.enclosed("()", |p| p.attr())?;
        state.set_attr("spec_id", id);
    }
    p.expect("=")?;
    state.set_attr("default_value", p.attr()?);
    p.attr_dict(state)
}

fn print_spec_constant(p: &mut Printer, op: OpRef) {
    let id = op.int_attr("spec_id");
    p.put((
        " ",
        op.symbol_name().map(Attr::symbol),
        id.map(|id| (" spec_id(", id, ")")),
        " = ",
        op.attr("default_value"),
    ));
    p.attr_dict(op, &["sym_name", "default_value", id.map_or("", |_| "spec_id")]);
}

fn verify_spec_constant(op: OpRef) -> Result {
    ensure!(op.int_attr("spec_id").is_none_or(|id| id >= 0), op, "SpecId cannot be negative");
    match op.attr("default_value").map(Attr::kind) {
        Some(AttrKind::Int(ty, _) | AttrKind::Float(ty, _)) if types::is_scalar(*ty) => Ok(()),
        Some(AttrKind::Int(..) | AttrKind::Float(..)) => Err(op.error("default value bitwidth disallowed")),
        _ => Err(op.error("default value can only be a bool, integer, or float scalar")),
    }
}

fn parse_spec_composite(p: &mut Parser, state: &mut OpState) -> Result {
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    match state.def == &SPEC_CONSTANT_COMPOSITE {
        true => state.set_attr("constituents", Attr::array(p.delimited("()", Parser::attr)?)),
        false => state.set_attr("constituent", p.enclosed("()", Parser::attr)?),
    }
    p.attr_dict(state)?;
    state.set_attr("type", Attr::of_type(p.colon_type()?));
    Ok(())
}

/// The members of a `spirv.SpecConstantComposite`, or the one of a replicated one.
pub(crate) fn constituents(op: OpRef) -> Few<Attr> {
    op.attr("constituents")
        .and_then(Attr::as_array)
        .map_or_else(|| op.attr("constituent").into_iter().collect(), Few::from)
}

fn print_spec_composite(p: &mut Printer, op: OpRef) {
    p.put((" ", op.symbol_name().map(Attr::symbol), " (", constituents(op), ")"));
    p.attr_dict(op, &["sym_name", "type", "constituents", "constituent"]);
    p.put((" : ", op.attr("type")));
}

/// The type of the value that the symbol `op` defines, if `spirv.mlir.referenceof` can name it.
pub fn referenced_type(op: OpRef) -> Option<Type> {
    let has_type = [&SPEC_CONSTANT_COMPOSITE, &EXT_SPEC_CONSTANT_COMPOSITE_REPLICATE, &GLOBAL].contains(&op.def());
    if has_type { op.attr("type")?.as_type() } else { op.attr("default_value").filter(|_| op.is(&SPEC_CONSTANT))?.ty() }
}

fn composite_type(op: OpRef) -> Result<Type> {
    let ty = referenced_type(op).unwrap_or(Type::NONE);
    match types::is_composite(ty) {
        true => Ok(ty),
        false => Err(op.bare_error(format_args!("result type must be a composite type, but provided '{ty}'"))),
    }
}

fn constituent_type(op: OpRef, constituent: Attr) -> Option<Type> {
    constituent.as_symbol().map_or(constituent.ty(), |name| referenced_type(op.lookup(name)?))
}

fn verify_spec_composite(op: OpRef) -> Result {
    let (ty, parts) = (composite_type(op)?, constituents(op));
    if ty.is::<CooperativeMatrixType>() {
        return Err(op.bare_error(format_args!("unsupported composite type  '{ty}'")));
    }
    if let Some(wanted) = ty.member_count().filter(|&wanted| wanted as usize != parts.len()) {
        let found = parts.len();
        return Err(
            op.bare_error(format_args!("has incorrect number of operands: expected {wanted}, but provided {found}"))
        );
    }
    for (&part, wanted) in parts.iter().zip((0..).map_while(|index| ty.member(index))) {
        let found =
            constituent_type(op, part).ok_or_else(|| op.error(format_args!("constituent {part} is no constant")))?;
        if found != wanted {
            return Err(op.bare_error(format_args!(
                "has incorrect types of operands: expected '{wanted}', but provided '{found}'"
            )));
        }
    }
    Ok(())
}

fn verify_spec_replicate(op: OpRef) -> Result {
    let wanted = composite_type(op)?.member(0).unwrap_or(Type::NONE);
    match op.attr("constituent").and_then(|part| constituent_type(op, part)) {
        None => Err(op.bare_error("splat spec constant reference defining constituent not found")),
        Some(found) if found == wanted => Ok(()),
        Some(found) => Err(
            op.bare_error(format_args!("constituent has incorrect type: expected '{wanted}', but provided '{found}'"))
        ),
    }
}

fn verify_reference(op: OpRef) -> Result {
    let wanted = op.lookup_attr("spec_const").and_then(referenced_type);
    verify_known(op, wanted, "spirv.SpecConstant or spirv.SpecConstantComposite", "specialization constant")
}

fn parse_operation(p: &mut Parser, state: &mut OpState) -> Result {
    p.expect("wraps")?;
    let at = p.pos();
    let (block, wrapped) = p.generic_op_in_region(state)?;
    let result = p.ir().results(wrapped).get(0).ok_or_else(|| p.op_error(at, "invalid enclosed op"))?;
    let ir = p.ir();
    let end = ir.create(&YIELD, ir.loc(wrapped), &[result], &[]);
    ir.insert(end, Position::End(block));
    state.results.push(ir.ty(result));
    p.attr_dict(state)
}

fn print_operation(p: &mut Printer, op: OpRef) {
    p.put(" wraps ");
    op.children().take(1).for_each(|wrapped| p.generic_op(wrapped));
    p.attr_dict(op, &[]);
}

/// Whether MLIR lets a `spirv.SpecConstantOperation` wrap this kind of op.
pub(crate) fn can_specialize(def: &'static OpDef) -> bool {
    use opcode::*;
    const OTHERS: [u32; 10] = [SConvert, UConvert, FConvert, SNegate, IAdd, ISub, IMul, UDiv, SDiv, UMod];
    Instruction::of(def).filter(|it| it.table.is_core() && !it.is_regular()).is_some_and(|it| {
        let number = it.row.number;
        OTHERS.contains(&number)
            || matches!(number, SRem | SMod | CompositeExtract | CompositeInsert)
            || (LogicalEqual..=SLessThanEqual).contains(&number)
            || (ShiftRightLogical..=Not).contains(&number)
    })
}

fn verify_operation(op: OpRef) -> Result {
    let inside: Few<_> = op.children().take(3).collect();
    ensure!(inside.len() == 2, op, "expected exactly 2 nested ops");
    let (wrapped, end) = (inside[0], inside[1]);
    ensure!(can_specialize(wrapped.def()), op, "invalid enclosed op");
    let gives_result =
        end.is(&YIELD) && end.operand(0) == wrapped.result(0) && op.result_type() == wrapped.result_type();
    ensure!(gives_result, op, "must yield the result of the enclosed op");
    let is_constant = |&operand: &Value| op.defining(operand).is_some_and(|it| is_module_level_value(it.def()));
    ensure!(wrapped.operands().iter().all(is_constant), op, "invalid operand, must be defined by a constant operation");
    Ok(())
}
