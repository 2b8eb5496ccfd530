//! Variables, pointers into them, loads and stores.

use spirl_ir::prelude::*;

use super::constraints::*;
use super::rewrites;
use crate::syntax::*;
use crate::*;

pub(super) const ALIGNMENT: AttrDef = optional_attr("alignment", ALIGNMENT_ATTR);
const ACCESS: AttrDef = optional_attr("memory_access", MemoryAccess::ATTR);
const SCOPE: AttrDef = optional_attr("memory_scope", Scope::ATTR);
const TARGET: [&str; 3] = ["memory_access", "alignment", "memory_scope"];
const SOURCE: [&str; 3] = ["source_memory_access", "source_alignment", "source_memory_scope"];

static POINTER_CHAIN: OpSpec = OpSpec::NEW
    .operands(&[one("base_ptr", POINTER), one("element", INTEGER), many("indices", ANY_INDEX)])
    .results(&[one("result", POINTER)])
    .with(Traits::PURE)
    .format(
        "$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,` type($element) \
        (`,` type($indices)^)? `->` type($result)",
    )
    .verify(|op| verify_chain(op, &op.operands()[2..]));

ops! { DIALECT;
    /// Memory of a function's own.
    VARIABLE "spirv.Variable" = OpSpec::NEW
        .attrs(&[required("storage_class", StorageClass::ATTR)])
        .operands(&[optional("initializer", ANY)])
        .results(&[one("pointer", POINTER)])
        .syntax(parse_variable, print_variable)
        .verify(verify_variable);
    /// A pointer to a part of a composite.
    ACCESS_CHAIN "spirv.AccessChain" = OpSpec::NEW
        .operands(&[one("base_ptr", POINTER), many("indices", ANY_INDEX)])
        .results(&[one("component_ptr", POINTER)])
        .with(Traits::PURE)
        .format("$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` (type($indices)^)? `->` type(results)")
        .verify(|op| verify_chain(op, &op.operands()[1..]))
        .rewrites(&[rewrites::chained_access]);
    /// A pointer moved on by some elements, then to a part of that element.
    PTR_ACCESS_CHAIN "spirv.PtrAccessChain" = POINTER_CHAIN;
    /// A `spirv.PtrAccessChain` that stays within its object.
    IN_BOUNDS_PTR_ACCESS_CHAIN "spirv.InBoundsPtrAccessChain" = POINTER_CHAIN;
    /// Reads through a pointer.
    LOAD "spirv.Load" = OpSpec::NEW
        .operands(&[one("ptr", ANY_POINTER)])
        .results(&[one("value", SPIRV)])
        .attrs(&[ACCESS, ALIGNMENT, SCOPE])
        .syntax(parse_load, print_load)
        .verify(|op| verify_transfer(op, op.result_type()));
    /// Writes through a pointer.
    STORE "spirv.Store" = OpSpec::NEW
        .operands(&[one("ptr", ANY_POINTER), one("value", SPIRV)])
        .attrs(&[ACCESS, ALIGNMENT, SCOPE])
        .syntax(parse_store, print_store)
        .verify(|op| verify_transfer(op, op.operand_type(1)));
    /// Copies from the second pointer to the first.
    COPY_MEMORY "spirv.CopyMemory" = OpSpec::NEW
        .operands(&[one("target", POINTER), one("source", POINTER)])
        .attrs(&[
            ACCESS,
            ALIGNMENT,
            SCOPE,
            optional_attr(SOURCE[0], MemoryAccess::ATTR),
            optional_attr(SOURCE[1], ALIGNMENT_ATTR),
            optional_attr(SOURCE[2], Scope::ATTR),
        ])
        .syntax(parse_copy, print_copy)
        .verify(verify_copy);
}

fn parse_storage(p: &mut Parser) -> Result<StorageClass> {
    parse_quoted_case(p, StorageClass::DEF, "storage_class").map(StorageClass)
}

/// Prints ` "Class" %pointer` for operand `index`.
fn print_storage(p: &mut Printer, op: OpRef, index: usize) {
    let storage = types::storage_of(op.operand_type(index)).and_then(|it| StorageClass::DEF.case_name(it.0));
    p.put((" \"", storage, "\" ", op.operand(index)));
}

/// `["Flags", alignment, <Scope>]`, if it is next.
fn parse_access(p: &mut Parser, state: &mut OpState, [flags, alignment, scope]: [&str; 3]) -> Result {
    if !p.eat("[") {
        return Ok(());
    }
    if MemoryAccess(parse_quoted_attr(p, state, MemoryAccess::DEF, flags)?).has(MemoryAccess::Aligned) {
        p.expect(",")?;
        state.set_attr(alignment, p.attr_of_type(Some(Type::I32))?);
    }
    let at = p.pos();
    if p.eat(",") && p.at("<") {
        state.set_attr(scope, p.enum_attr(Scope::DEF)?);
    } else {
        p.seek(at);
    }
    p.expect("]")
}

fn print_access(p: &mut Printer, op: OpRef, [flags, alignment, scope]: [&str; 3]) {
    if op.attr(flags).is_some() {
        p.put((" [\"", &*case_of(op, flags), "\"", op.int_attr(alignment).map(|bytes| (", ", bytes))));
        p.put((op.attr(scope).map(|_| case_of(op, scope)).as_deref().map(|scope| (", <", scope, ">")), "]"));
    }
}

/// The types of pointers to `pointee`: plain ones, unless `through` and the types follow.
fn parse_pointers(p: &mut Parser, pointee: Type, classes: &[StorageClass]) -> Result<Few<Type>> {
    if p.eat("through") {
        p.types().map(Few::from)
    } else {
        Ok(classes.iter().map(|&it| pointer(pointee, it)).collect())
    }
}

fn print_pointers(p: &mut Printer, op: OpRef, count: usize, pointee: Type) {
    let types = op.operands()[..count].iter().map(|&operand| op.ty(operand));
    p.put((" : ", pointee));
    if types.clone().any(|ty| ty.as_pointer().is_none_or(|it| it.stride > 0 || !it.decorations.is_empty())) {
        p.put((" through ", List(types)));
    }
}

fn parse_load(p: &mut Parser, state: &mut OpState) -> Result {
    let (storage, source) = (parse_storage(p)?, p.operand()?);
    parse_access(p, state, TARGET)?;
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.results.push(ty);
    let types = parse_pointers(p, ty, &[storage])?;
    p.add_operands(state, &[source], &types)
}

fn print_load(p: &mut Printer, op: OpRef) {
    print_storage(p, op, 0);
    print_access(p, op, TARGET);
    p.attr_dict(op, &TARGET);
    print_pointers(p, op, 1, op.result_type());
}

fn parse_store(p: &mut Parser, state: &mut OpState) -> Result {
    let (storage, operands) = (parse_storage(p)?, parse_operands::<2>(p)?);
    parse_access(p, state, TARGET)?;
    let ty = p.colon_type()?;
    let mut types = parse_pointers(p, ty, &[storage])?;
    types.push(ty);
    p.attr_dict(state)?;
    p.add_operands(state, &operands, &types)
}

fn print_store(p: &mut Printer, op: OpRef) {
    print_storage(p, op, 0);
    p.put((", ", op.operand(1)));
    print_access(p, op, TARGET);
    print_pointers(p, op, 1, op.operand_type(1));
    p.attr_dict(op, &TARGET);
}

fn parse_copy(p: &mut Parser, state: &mut OpState) -> Result {
    let (to, target) = (parse_storage(p)?, p.operand()?);
    p.expect(",")?;
    let (from, source) = (parse_storage(p)?, p.operand()?);
    parse_access(p, state, TARGET)?;
    if p.eat(",") {
        parse_access(p, state, SOURCE)?;
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    let types = parse_pointers(p, ty, &[to, from])?;
    p.attr_dict(state)?;
    p.add_operands(state, &[target, source], &types)
}

fn print_copy(p: &mut Printer, op: OpRef) {
    p.put(" ");
    print_storage(p, op, 0);
    p.put(", ");
    print_storage(p, op, 1);
    print_access(p, op, TARGET);
    // MLIR writes this comma even if there are no memory operands at all.
    p.put((op.attr(SOURCE[0]).is_some() || op.attr(TARGET[0]).is_none()).then_some(", "));
    print_access(p, op, SOURCE);
    p.attr_dict(op, [TARGET, SOURCE].as_flattened());
    print_pointers(p, op, 2, op.operand_type(0).pointee());
}

/// Checks the memory operands in the three attributes from slot `first` on.
fn verify_access(op: OpRef, first: usize) -> Result {
    let &[flags, alignment, scope, ..] = &op.ir.slots(op.id)[first..] else { return Ok(()) };
    let has = |wanted| MemoryAccess::of(flags).is_some_and(|flags| flags.has(wanted));
    match (flags, alignment) {
        (None, Some(_)) => Err(op.error("invalid alignment specification without aligned memory access specification")),
        (_, None) if has(MemoryAccess::Aligned) => Err(op.error("missing alignment value")),
        (_, Some(_)) if !has(MemoryAccess::Aligned) => {
            Err(op.error("invalid alignment specification with non-aligned memory access specification"))
        }
        _ if scope.is_some() && !has(MemoryAccess::MakePointerAvailable | MemoryAccess::MakePointerVisible) => {
            Err(op.error("has a memory scope without 'MakePointerAvailable' or 'MakePointerVisible'"))
        }
        _ => Ok(()),
    }
}

fn verify_transfer(op: OpRef, value: Type) -> Result {
    ensure!(
        op.operand_type(0).as_pointer().is_none_or(|it| it.pointee == value),
        op,
        "mismatch in result type and pointer type"
    );
    verify_access(op, 0)
}

fn verify_copy(op: OpRef) -> Result {
    ensure!(
        op.operand_type(0).pointee() == op.operand_type(1).pointee(),
        op,
        "both operands must be pointers to the same type"
    );
    verify_access(op, 0).and_then(|()| verify_access(op, TARGET.len()))
}

/// The type that `indices` lead to inside `ty`.
pub fn indexed_type(ir: &Body, ty: Type, indices: &[Value]) -> Result<Type, String> {
    let mut index = 0;
    indices.iter().try_fold(ty, |ty, &value| {
        if ty.is::<StructType>() {
            let must = "index must be an integer spirv.Constant to access element of spirv.struct";
            let source = ir.defining_op(value).ok_or(must)?;
            index = constant_index(ir, value).ok_or_else(|| format!("{must}, but provided {}", ir.def(source).name))?;
            return ty.member(index).ok_or_else(|| format!("index {} out of bounds for '{ty}'", index as i32));
        }
        let member =
            ty.member(0).ok_or_else(|| format!("cannot extract from non-composite type '{ty}' with index {index}"));
        index = 0;
        member
    })
}

/// Whether all that is done with `pointer` is to reach scalars and vectors in it, whose types have no layout.
pub(crate) fn only_reaches_numbers(ir: &Body, pointer: Value) -> bool {
    ir.users(pointer)
        .all(|user| ir.is(user, &ACCESS_CHAIN) && types::is_scalar_or_vector(ir.result_type(user).pointee()))
}

fn verify_chain(op: OpRef, indices: &[Value]) -> Result {
    let (Some(base), Some(result)) = (op.operand_type(0).as_pointer(), op.result_type().as_pointer()) else {
        return Ok(());
    };
    let part = indexed_type(op.ir, base.pointee, indices).map_err(|complaint| {
        let word = if complaint.contains("but provided") { "" } else { "op " };
        op.bare_error(format_args!("'spirv.AccessChain' {word}{complaint}"))
    })?;
    let is_right = (part, base.storage) == (result.pointee, result.storage);
    ensure!(
        is_right,
        op,
        "invalid result type: expected '{}', but provided '{}'",
        pointer(part, base.storage),
        op.result_type()
    );
    Ok(())
}

fn parse_variable(p: &mut Parser, state: &mut OpState) -> Result {
    let initializer = p.eat("init").then(|| p.enclosed("()", Parser::operand)).transpose()?;
    parse_variable_decorations(p, state)?;
    p.expect(":")?;
    let (at, ty) = (p.pos(), p.ty()?);
    let pointer = ty.as_pointer().ok_or_else(|| p.op_error(at, "expected spirv.ptr type"))?;
    state.results.push(ty);
    state.set_attr("storage_class", pointer.storage.attr());
    p.add_operands_of(state, initializer.as_slice(), pointer.pointee)
}

fn print_variable(p: &mut Printer, op: OpRef) {
    p.put(op.operands().first().map(|&initializer| (" init(", initializer, ")")));
    print_variable_decorations(p, op, &["storage_class"]);
    p.put((" : ", op.result_type()));
}

/// Whether `ty` is a pointer into a physical buffer, or an array of them.
pub(super) fn is_buffer_address(ty: Type) -> bool {
    let pointer = ty.as_array().map_or(ty, |array| array.element).as_pointer();
    pointer.is_some_and(|pointer| pointer.storage == StorageClass::PhysicalStorageBuffer)
}

fn verify_variable(op: OpRef) -> Result {
    let (storage, ty) = (StorageClass::of(op.attr("storage_class")), op.result_type());
    ensure!(
        storage == Some(StorageClass::Function),
        op,
        "can only be used to model function-level variables. Use spirv.GlobalVariable for module-level variables."
    );
    ensure!(
        storage == ty.as_pointer().map(|it| it.storage),
        op,
        "storage class must match result pointer's storage class"
    );
    for &initializer in op.operands() {
        let is_constant = op.defining(initializer).is_some_and(|it| is_module_level_value(it.def()));
        ensure!(is_constant, op, "initializer must be the result of a constant or spirv.GlobalVariable op");
        ensure!(op.ty(initializer) == ty.pointee(), op, "initializer must have the type that the result points to");
    }
    for name in ["descriptor_set", "binding", "built_in"] {
        ensure!(op.attr(name).is_none(), op, "cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)");
    }
    if is_buffer_address(ty.pointee()) {
        let [aliased, restricted] = ["aliased_pointer", "restrict_pointer"].map(|name| op.attr(name).is_some());
        let prefix = " with physical buffer pointer must";
        ensure!(aliased || restricted, op, "{prefix} be decorated either 'AliasedPointer' or 'RestrictPointer'");
        ensure!(!(aliased && restricted), op, "{prefix} have exactly one aliasing decoration");
    }
    Ok(())
}
