//! Atomics and barriers.

use spirl_ir::prelude::*;

use super::constraints::*;
use crate::{DIALECT, MemorySemantics, Scope, SpirvType};

const SCOPE: AttrDef = required("memory_scope", Scope::ATTR);
const BARRIER: [AttrDef; 3] =
    [required("execution_scope", Scope::ATTR), SCOPE, required("memory_semantics", MemorySemantics::ATTR)];

macro_rules! pointee {
    ($name:literal) => {
        derived($name, "pointer", Type::pointee, concat!("`", $name, "` type matches pointee type of `pointer`"))
    };
}

static COUNT: OpSpec = OpSpec::NEW
    .attrs(&[SCOPE, required("semantics", MemorySemantics::ATTR)])
    .operands(&[one("pointer", POINTER)])
    .results(&[one("result", INTEGER)])
    .types(&[pointee!("result")])
    .format("$memory_scope $semantics $pointer attr-dict `:` type($pointer)")
    .verify(verify_semantics);

static UPDATE: OpSpec = COUNT
    .operands(&[one("pointer", POINTER), one("value", INTEGER)])
    .types(&[pointee!("value"), pointee!("result")])
    .format("$memory_scope $semantics $pointer `,` $value attr-dict `:` type($pointer)");

static COMPARE: OpSpec = OpSpec::NEW
    .attrs(&[
        SCOPE,
        required("equal_semantics", MemorySemantics::ATTR),
        required("unequal_semantics", MemorySemantics::ATTR),
    ])
    .operands(&[one("pointer", POINTER), one("value", INTEGER), one("comparator", INTEGER)])
    .results(&[one("result", INTEGER)])
    .types(&[pointee!("result"), pointee!("value"), pointee!("comparator")])
    .format(
        "$memory_scope $equal_semantics $unequal_semantics $pointer `,` $value `,` $comparator attr-dict `:` \
        type($pointer)",
    );

/// A scope, with the second error that MLIR gives for a wrong one.
static SCOPE_CASE: Directive = Directive {
    name: "Scope",
    parse: |p, state, fields| {
        let second = "failed to parse SPIRV_ScopeAttr parameter 'value' which is to be a `::mlir::spirv::Scope`";
        let scope = p.enum_attr(Scope::DEF).map_err(|error| error.and(p.op_error(p.pos(), second)))?;
        state.set_field_attr(fields[0], scope);
        Ok(())
    },
    print: |p, op, fields| p.field(op, fields[0]),
};

static SPLIT_BARRIER: OpSpec =
    OpSpec::NEW.attrs(&BARRIER).format("$execution_scope $memory_scope $memory_semantics attr-dict");

ops! { DIALECT;
    /// Clears bits in memory, giving the old value.
    ATOMIC_AND "spirv.AtomicAnd" = UPDATE;
    /// Sets bits in memory, giving the old value.
    ATOMIC_OR "spirv.AtomicOr" = UPDATE;
    /// Flips bits in memory, giving the old value.
    ATOMIC_XOR "spirv.AtomicXor" = UPDATE;
    /// Adds to an integer in memory, giving the old value.
    ATOMIC_I_ADD "spirv.AtomicIAdd" = UPDATE;
    /// Subtracts from an integer in memory, giving the old value.
    ATOMIC_I_SUB "spirv.AtomicISub" = UPDATE;
    /// Keeps the lesser signed integer in memory, giving the old value.
    ATOMIC_S_MIN "spirv.AtomicSMin" = UPDATE;
    /// Keeps the greater signed integer in memory, giving the old value.
    ATOMIC_S_MAX "spirv.AtomicSMax" = UPDATE;
    /// Keeps the lesser unsigned integer in memory, giving the old value.
    ATOMIC_U_MIN "spirv.AtomicUMin" = UPDATE;
    /// Keeps the greater unsigned integer in memory, giving the old value.
    ATOMIC_U_MAX "spirv.AtomicUMax" = UPDATE;
    /// Adds one to an integer in memory, giving the old value.
    ATOMIC_I_INCREMENT "spirv.AtomicIIncrement" = COUNT;
    /// Subtracts one from an integer in memory, giving the old value.
    ATOMIC_I_DECREMENT "spirv.AtomicIDecrement" = COUNT;
    /// Stores a number, giving the old value.
    ATOMIC_EXCHANGE "spirv.AtomicExchange" =
        UPDATE.operands(&[one("pointer", POINTER), one("value", NUMBER)]).results(&[one("result", NUMBER)]);
    /// Adds to a float in memory, giving the old value.
    EXT_ATOMIC_F_ADD "spirv.EXT.AtomicFAdd" = UPDATE
        .operands(&[one("pointer", POINTER), one("value", FLOAT)])
        .results(&[one("result", FLOAT)])
        .types(&[pointee!("result"), pointee!("value")]);
    /// Stores an integer if memory holds the comparator, giving the old value.
    ATOMIC_COMPARE_EXCHANGE "spirv.AtomicCompareExchange" = COMPARE;
    /// The older spelling of `spirv.AtomicCompareExchange`.
    ATOMIC_COMPARE_EXCHANGE_WEAK "spirv.AtomicCompareExchangeWeak" = COMPARE;
    /// Waits for the other invocations of a group, and orders memory.
    CONTROL_BARRIER "spirv.ControlBarrier" = SPLIT_BARRIER
        .directives(&[&SCOPE_CASE])
        .format("custom<Scope>($execution_scope) `,` custom<Scope>($memory_scope) `,` $memory_semantics attr-dict")
        .verify(verify_semantics);
    /// Orders memory.
    MEMORY_BARRIER "spirv.MemoryBarrier" = OpSpec::NEW
        .attrs(&[SCOPE, BARRIER[2]])
        .directives(&[&SCOPE_CASE])
        .format("custom<Scope>($memory_scope) `,` $memory_semantics attr-dict")
        .verify(verify_semantics);
    /// Announces arrival at a barrier without waiting.
    INTEL_CONTROL_BARRIER_ARRIVE "spirv.INTEL.ControlBarrierArrive" = SPLIT_BARRIER;
    /// Waits for all arrivals at a barrier.
    INTEL_CONTROL_BARRIER_WAIT "spirv.INTEL.ControlBarrierWait" = SPLIT_BARRIER;
}

fn verify_semantics(op: OpRef) -> Result {
    use MemorySemantics as It;
    let orders = It::Acquire | It::Release | It::AcquireRelease | It::SequentiallyConsistent;
    if op.ir.slots(op.id).iter().filter_map(|&attr| It::of(attr)).all(|it| (it.0 & orders.0).count_ones() <= 1) {
        return Ok(());
    }
    Err(op.bare_error(
        "expected at most one of these four memory constraints to be set: `Acquire`, `Release`,`AcquireRelease` or \
        `SequentiallyConsistent`",
    ))
}
