//! Functions and globals, and the ops that refer to them.

use spirl_ir::def::OPERAND_SEGMENTS;
use spirl_ir::prelude::*;

use super::*;

attr_constraints! {
    EFFECTS "LLVM memory effects" = |attr| attr.downcast::<MemoryEffects>().is_some();
    SIGNATURE "type attribute of LLVM function type" = |attr| attr.as_type().and_then(signature).is_some();
}

const NAME: AttrDef = required("sym_name", SYMBOL_NAME_ATTR);
const LINKAGE: AttrDef = defaulted("linkage", Linkage::ATTR, || Linkage::External.attr());
const CONVENTION: AttrDef = defaulted("CConv", CallingConvention::ATTR, || CallingConvention::C.attr());
const VISIBILITY: AttrDef = defaulted("visibility_", I64_ATTR, || Attr::i64(0));

const UNNAMED_ADDRESS: AttrDef = optional_attr("unnamed_addr", I64_ATTR);

const fn flag(name: &'static str) -> AttrDef {
    optional_attr(name, UNIT_ATTR)
}

static DEFINITION: OpSpec = OpSpec::NEW.regions(&[RegionDef::any("body")]).with(Traits::ISOLATED.and(Traits::SYMBOL));

ops! { DIALECT;
    /// A function, or the declaration of one.
    FUNC "llvm.func" = DEFINITION
        .attrs(&[
            NAME,
            required("function_type", SIGNATURE),
            LINKAGE,
            CONVENTION,
            VISIBILITY,
            UNNAMED_ADDRESS,
            optional_attr("arg_attrs", DICT_ARRAY_ATTR),
            optional_attr("res_attrs", DICT_ARRAY_ATTR),
            optional_attr("passthrough", ARRAY_ATTR),
            optional_attr("memory_effects", EFFECTS),
            flag("always_inline"), flag("no_inline"), flag("convergent"), flag("no_unwind"), flag("will_return"),
        ])
        .with(Traits::ALLOCATION_SCOPE)
        .syntax(parse_func, print_func)
        .verify(verify_func);
    /// A global variable. Its first value is an attribute, what its region returns, or else comes from elsewhere.
    GLOBAL "llvm.mlir.global" = DEFINITION
        .attrs(&[
            NAME,
            required("global_type", TYPE_ATTR),
            LINKAGE,
            VISIBILITY,
            UNNAMED_ADDRESS,
            flag("constant"),
            optional_attr("value", ANY_ATTR),
            optional_attr("alignment", I64_ATTR),
            defaulted("addr_space", I32_ATTR, || Attr::i32(0)),
        ])
        .syntax(parse_global, print_global);
    /// The address of a global or a function.
    ADDRESS_OF "llvm.mlir.addressof" = OpSpec::NEW
        .attrs(&[required("global_name", FLAT_SYMBOL_ATTR)])
        .results(&[one("res", POINTER)])
        .with(Traits::PURE)
        .format("$global_name attr-dict `:` type($res)")
        .verify_symbols(verify_address);
    /// Calls a function by name.
    CALL "llvm.call" = OpSpec::NEW
        .operands(&[many("callee_operands", VALUE), many("op_bundle_operands", VALUE)])
        .results(&[optional("result", VALUE)])
        .attrs(&[
            required("callee", FLAT_SYMBOL_ATTR),
            CONVENTION,
            defaulted("TailCallKind", TailCall::ATTR, || TailCall::None.attr()),
            FAST_MATH_FLAGS,
            defaulted("op_bundle_sizes", DENSE_I32_ARRAY_ATTR, || Attr::dense_array(Type::I32, [])),
            flag("convergent"), flag("no_unwind"), flag("will_return"),
        ])
        .syntax(parse_call, print_call)
        .verify_symbols(verify_callee);
}

/// The inputs and any result of the `llvm.func` op `op`.
pub fn signature_of(op: OpRef) -> Option<(&'static [Type], Option<Type>)> {
    signature(op.attr("function_type")?.as_type()?)
}

fn parse_func(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_case(p, state, "linkage", Linkage::DEF);
    parse_optional_case(p, state, "CConv", CallingConvention::DEF);
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let (at, arguments) = (p.pos(), p.signature(state)?);
    let written = state.attr("function_type").and_then(Attr::as_type).and_then(Type::as_function);
    let written =
        written.filter(|ty| ty.results.len() < 2 && ty.inputs.iter().chain(&ty.results).all(|&ty| is_value_type(ty)));
    let written = written.ok_or_else(|| {
        p.op_error(at, "failed to construct function type: expected LLVM types and at most one result")
    })?;
    state.set_attr("function_type", Attr::of_type(function(&written.inputs, written.results.first().copied())));
    p.attr_dict_with_keyword(state)?;
    if p.at("{") { p.region(state, &arguments) } else { Ok(()) }
}

/// The attributes with default values that a custom form leaves out, if `op` has those values.
fn elided<'a>(op: OpRef, always: &[&'a str]) -> Vec<&'a str> {
    let is_zero = |name: &&str| op.attr(name).is_some_and(|attr| attr == Attr::i64(0) || attr == FAST_MATH.attr(0));
    ["visibility_", "unnamed_addr", "fastmathFlags"].into_iter().filter(is_zero).chain(always.iter().copied()).collect()
}

fn print_func(p: &mut Printer, op: OpRef) {
    let Some((inputs, result)) = signature_of(op) else { return };
    print_optional_case(p, op, "linkage", Linkage::DEF);
    print_optional_case(p, op, "CConv", CallingConvention::DEF);
    p.put((" ", op.symbol_name().map(Attr::symbol)));
    p.signature_of(op, inputs, result.as_slice());
    p.attr_dict_with_keyword(
        op,
        &elided(op, &["sym_name", "function_type", "linkage", "CConv", "arg_attrs", "res_attrs"]),
    );
    p.function_body(op);
}

fn verify_func(op: OpRef) -> Result {
    let (body, Some((inputs, _))) = (op.region(0), signature_of(op)) else { return Ok(()) };
    ensure!(
        body.is_empty() || body.argument_types()[..] == *inputs,
        op,
        "entry block must take the arguments of the signature"
    );
    Ok(())
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_case(p, state, "linkage", Linkage::DEF);
    if p.eat("constant") {
        state.set_attr("constant", Attr::unit());
    }
    state.set_attr("sym_name", Attr::string(p.symbol_name()?));
    let value = p.enclosed("()", |p| (!p.at(")")).then(|| p.attr()).transpose())?;
    value.into_iter().for_each(|value| state.set_attr("value", value));
    p.attr_dict(state)?;
    state.set_attr("global_type", Attr::of_type(p.colon_type()?));
    if p.at("{") { p.region(state, &[]) } else { Ok(()) }
}

fn print_global(p: &mut Printer, op: OpRef) {
    p.put((" ", op.attr("linkage").and_then(Linkage::of).map(Linkage::name), op.attr("constant").map(|_| " constant")));
    p.put((" ", op.symbol_name().map(Attr::symbol), "(", op.attr("value"), ")"));
    p.attr_dict(op, &elided(op, &["sym_name", "global_type", "linkage", "constant", "value"]));
    p.put((" : ", op.attr("global_type")));
    p.function_body(op);
}

fn verify_address(op: OpRef) -> Result {
    let target = op.lookup_attr("global_name").filter(|target| target.is(&GLOBAL) || target.is(&FUNC));
    let target =
        target.ok_or_else(|| op.error("must reference a global defined by 'llvm.mlir.global' or 'llvm.func'"))?;
    let has_its_space = op.result_type() == pointer(target.int_attr("addr_space").unwrap_or(0) as u32);
    ensure!(has_its_space, op, "pointer address space must match address space of the referenced global");
    Ok(())
}

fn parse_call(p: &mut Parser, state: &mut OpState) -> Result {
    parse_optional_case(p, state, "CConv", CallingConvention::DEF);
    parse_optional_case(p, state, "TailCallKind", TailCall::DEF);
    state.set_attr("callee", Attr::symbol(p.symbol_name()?));
    let arguments = p.operands_in("()")?;
    p.attr_dict(state)?;
    let ty = p.expect(":").and_then(|()| p.function_type())?;
    state.results.extend_from_slice(&ty.results);
    state.set_segments([arguments.len(), 0]);
    p.add_operands(state, &arguments, &ty.inputs)
}

fn print_call(p: &mut Printer, op: OpRef) {
    print_optional_case(p, op, "CConv", CallingConvention::DEF);
    print_optional_case(p, op, "TailCallKind", TailCall::DEF);
    p.put((" ", op.attr("callee"), "(", op.operands(), ")"));
    p.attr_dict(op, &elided(op, &["callee", "CConv", "TailCallKind", "op_bundle_sizes", OPERAND_SEGMENTS]));
    p.put(" : ");
    p.function_type(&op.operand_types(), &op.result_types());
}

fn verify_callee(op: OpRef) -> Result {
    let callee = op.lookup_attr("callee").filter(|callee| callee.is(&FUNC)).and_then(signature_of);
    let (inputs, result) = callee.ok_or_else(|| op.error("callee does not reference a valid LLVM function"))?;
    ensure!(op.group("op_bundle_operands").is_empty(), op, "operand bundles are not supported");
    ensure!(op.operand_types()[..] == *inputs, op, "operand types do not match the callee's");
    ensure!(op.result_types()[..] == *result.as_slice(), op, "result type does not match the callee's");
    Ok(())
}
