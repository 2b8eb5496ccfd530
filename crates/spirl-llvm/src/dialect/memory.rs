//! Addresses, loads, stores and atomics.

use spirl_ir::prelude::*;

use super::*;

/// In the `rawConstantIndices` of an `llvm.getelementptr`, an index that is an operand.
pub const DYNAMIC_INDEX: i64 = i32::MIN as i64;

const ELEMENT: AttrDef = required("elem_type", TYPE_ATTR);
const ALIGNMENT: AttrDef = optional_attr("alignment", I64_ATTR);

static ACCESS: OpSpec = OpSpec::NEW
    .attrs(&[
        ALIGNMENT,
        optional_attr("volatile_", UNIT_ATTR),
        optional_attr("nontemporal", UNIT_ATTR),
        defaulted("ordering", AtomicOrdering::ATTR, || AtomicOrdering::NotAtomic.attr()),
    ])
    .effects(access_effects);

ops! { DIALECT;
    /// Room on the stack for some values of one type.
    ALLOCA "llvm.alloca" = OpSpec::NEW
        .operands(&[one("arraySize", ANY_SIGNLESS)])
        .results(&[one("res", POINTER)])
        .attrs(&[ALIGNMENT, ELEMENT])
        .with(Traits::ALLOCATES)
        .format("$arraySize `x` $elem_type attr-dict `:` functional-type($arraySize, $res)");
    /// The address of a member or element, by indices of which the first counts whole values of `elem_type`.
    GET_ELEMENT_PTR "llvm.getelementptr" = OpSpec::NEW
        .operands(&[one("base", POINTER), many("dynamicIndices", ANY_SIGNLESS)])
        .results(&[one("res", POINTER)])
        .attrs(&[required("rawConstantIndices", DENSE_I32_ARRAY_ATTR), ELEMENT, defaulted("noWrapFlags", I32_ATTR, || Attr::i32(0))])
        .with(Traits::PURE)
        .directives(&[&INDICES])
        .format("$base `[` custom<Indices>($dynamicIndices, $rawConstantIndices) `]` attr-dict `:` functional-type(operands, results) `,` $elem_type")
        .verify(verify_indices);
    /// Reads memory.
    LOAD "llvm.load" = ACCESS
        .operands(&[one("addr", POINTER)])
        .results(&[one("res", VALUE)])
        .format("(`volatile` $volatile_^)? $addr (`atomic` $ordering^)? attr-dict `:` type($addr) `->` type($res)");
    /// Writes memory.
    STORE "llvm.store" = ACCESS
        .operands(&[one("value", VALUE), one("addr", POINTER)])
        .format("(`volatile` $volatile_^)? $value `,` $addr (`atomic` $ordering^)? attr-dict `:` type($value) `,` type($addr)");
    /// Combines memory with a value in one step, and gives what it held.
    ATOMIC_RMW "llvm.atomicrmw" = OpSpec::NEW
        .operands(&[one("ptr", POINTER), one("val", VALUE)])
        .results(&[one("res", VALUE)])
        .attrs(&[required("bin_op", AtomicUpdate::ATTR), required("ordering", AtomicOrdering::ATTR), ALIGNMENT])
        .types(&[same(&["val", "res"])])
        .format("$bin_op $ptr `,` $val $ordering attr-dict `:` type($ptr) `,` type($val)")
        .verify(verify_update);
    /// Writes memory if it holds an expected value, in one step. Gives what it held, and whether it wrote.
    CMPXCHG "llvm.cmpxchg" = OpSpec::NEW
        .operands(&[one("ptr", POINTER), one("cmp", VALUE), one("val", VALUE)])
        .results(&[one("res", VALUE)])
        .attrs(&[required("success_ordering", AtomicOrdering::ATTR), required("failure_ordering", AtomicOrdering::ATTR), ALIGNMENT])
        .types(&[
            same(&["val", "cmp"]),
            derived("res", "val", |ty| structure(&[ty, Type::I1], false), "the result is a struct of the value and an i1"),
        ])
        .format("$ptr `,` $cmp `,` $val $success_ordering $failure_ordering attr-dict `:` type($ptr) `,` type($val)")
        .verify(|op| verify_atomic(op, op.operand_type(1).is_integer() || is_pointer(op.operand_type(1))));
    /// Orders the accesses before it with those after it.
    FENCE "llvm.fence" = OpSpec::NEW.attrs(&[required("ordering", AtomicOrdering::ATTR)]).format("$ordering attr-dict");
}

fn verify_update(op: OpRef) -> Result {
    use AtomicUpdate::*;
    let ty = op.result_type();
    verify_atomic(
        op,
        match op.attr("bin_op").and_then(AtomicUpdate::of) {
            Some(Exchange) => ty.is_scalar() || is_pointer(ty),
            Some(FAdd | FSub | FMax | FMin) => ty.element().is_float(),
            _ => ty.is_integer(),
        },
    )
}

fn verify_atomic(op: OpRef, suits_op: bool) -> Result {
    let (ty, width) = (op.operand_type(1), op.operand_type(1).element().storage_width());
    ensure!(suits_op && width >= 8 && width.is_power_of_two(), op, "cannot update a value of type '{ty}'");
    Ok(())
}

fn access_effects(op: OpRef) -> Effects {
    match op.attr("volatile_").is_none() && op.int_attr("ordering") == Some(0) {
        true => Effects { reads: op.is(&LOAD), writes: op.is(&STORE), ..Effects::NONE },
        false => Effects::UNKNOWN,
    }
}

/// Integers and values between commas.
static INDICES: Directive = Directive {
    name: "Indices",
    parse: |p, state, fields| {
        let mut values = Vec::new();
        let indices = p.list(|p| match p.at("%") {
            true => p.operand().map(|value| values.push(value)).map(|()| DYNAMIC_INDEX),
            false => p.integer::<i32>().map(i64::from),
        })?;
        state.set_uses(fields[0], &values);
        state.set_field_attr(fields[1], Attr::dense_array(Type::I32, indices));
        Ok(())
    },
    print: |p, op, fields| {
        let mut values = op.field_operands(fields[0]).iter();
        p.each(op.array_attr("rawConstantIndices"), |p, &index| {
            if index == DYNAMIC_INDEX { p.put(values.next()) } else { p.put(index) }
        });
    },
};

fn verify_indices(op: OpRef) -> Result {
    let indices = op.array_attr("rawConstantIndices");
    let dynamic = indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count();
    ensure!(!indices.is_empty(), op, "expected at least one index");
    ensure!(
        dynamic + 1 == op.operands().len(),
        op,
        "expected as many dynamic indices as specified in 'rawConstantIndices'"
    );
    let mut ty = op.attr("elem_type").and_then(Attr::as_type).unwrap_or(Type::NONE);
    for (number, &index) in indices.iter().enumerate().skip(1) {
        let inner = match LlvmType::of(ty) {
            Some(&LlvmType::Array(_, element)) => Some(element),
            Some(_) => member_type(ty, &[index]),
            None => ty.is_vector().then(|| ty.element()),
        };
        ty = inner.ok_or_else(|| op.error(format_args!("index {number} does not lead into '{ty}'")))?;
    }
    Ok(())
}
