//! The flags and enumerations of the ops.

use spirl_ir::DialectAttr;
use spirl_ir::def::EnumStyle;
use spirl_ir::prelude::*;

/// `#llvm.fastmath<…>`.
pub static FAST_MATH: EnumDef = EnumDef {
    name: "llvm.fastmath",
    cpp_name: "::mlir::LLVM::FastmathFlags",
    summary: "LLVM fastmath flags",
    style: EnumStyle::Angled,
    separator: Some(", "),
    cases: &[
        ("none", 0),
        ("nnan", 1),
        ("ninf", 2),
        ("nsz", 4),
        ("arcp", 8),
        ("contract", 16),
        ("afn", 32),
        ("reassoc", 64),
        ("fast", 127),
    ],
};

const FAST_MATH_ATTR: &AttrConstraint = &AttrConstraint::of_enum(&FAST_MATH);
pub(super) const FAST_MATH_FLAGS: AttrDef = defaulted("fastmathFlags", FAST_MATH_ATTR, || FAST_MATH.attr(0));

/// The ways in which wrapping is poison, with the values of `#arith.overflow`.
pub static OVERFLOW: EnumDef = EnumDef {
    name: "llvm.overflow",
    cpp_name: "::mlir::LLVM::IntegerOverflowFlags",
    summary: "LLVM integer overflow flags",
    style: EnumStyle::Integer(32),
    separator: Some(", "),
    cases: &[("none", 0), ("nsw", 1), ("nuw", 2)],
};

enumeration! {
    /// Who can refer to a global or a function, and how the linker merges it.
    pub enum Linkage("llvm.linkage", "::mlir::LLVM::linkage::Linkage", "LLVM Linkage specification", Angled) {
        External "external" = 0, AvailableExternally "available_externally" = 1, Linkonce "linkonce" = 2,
        LinkonceOdr "linkonce_odr" = 3, Weak "weak" = 4, WeakOdr "weak_odr" = 5, Appending "appending" = 6,
        Internal "internal" = 7, Private "private" = 8, ExternWeak "extern_weak" = 9, Common "common" = 10,
    }

    /// How a function takes its arguments.
    pub enum CallingConvention("llvm.cconv", "::mlir::LLVM::cconv::CConv", "LLVM Calling Convention specification", Angled) {
        C "ccc" = 0, Fast "fastcc" = 8, Cold "coldcc" = 9, SpirFunction "spir_funccc" = 75, SpirKernel "spir_kernelcc" = 76,
    }

    /// Whether a call reuses its caller's frame.
    pub enum TailCall("llvm.tailcallkind", "::mlir::LLVM::tailcallkind::TailCallKind", "LLVM Calling Convention specification", Angled) {
        None "none" = 0, Tail "tail" = 1, MustTail "musttail" = 2, NoTail "notail" = 3,
    }

    /// How an atomic access is ordered with others.
    pub enum AtomicOrdering("llvm.ordering", "::mlir::LLVM::AtomicOrdering", "Atomic ordering for LLVM's memory model", Integer(64)) {
        NotAtomic "not_atomic" = 0, Unordered "unordered" = 1, Monotonic "monotonic" = 2, Acquire "acquire" = 4,
        Release "release" = 5, AcquireRelease "acq_rel" = 6, Sequential "seq_cst" = 7,
    }

    /// How an atomic update combines two values.
    pub enum AtomicUpdate("llvm.bin_op", "::mlir::LLVM::AtomicBinOp", "llvm.atomicrmw binary operations", Integer(64)) {
        Exchange "xchg" = 0, Add "add" = 1, Sub "sub" = 2, And "_and" = 3, Nand "nand" = 4, Or "_or" = 5, Xor "_xor" = 6,
        Max "max" = 7, Min "min" = 8, UMax "umax" = 9, UMin "umin" = 10, FAdd "fadd" = 11, FSub "fsub" = 12,
        FMax "fmax" = 13, FMin "fmin" = 14,
    }

    /// What a function may do to some memory.
    pub enum Access("llvm.access", "::mlir::LLVM::ModRefInfo", "LLVM ModRefInfo", Integer(64)) {
        None "none" = 0, Read "read" = 1, Write "write" = 2, ReadWrite "readwrite" = 3,
    }

    /// How a constrained intrinsic rounds.
    pub enum Rounding("llvm.rounding", "::mlir::LLVM::RoundingMode", "LLVM Rounding Mode", Integer(64)) {
        TowardZero "towardzero" = 0, NearestEven "tonearest" = 1, Upward "upward" = 2, Downward "downward" = 3,
        NearestAway "tonearestaway" = 4, Dynamic "dynamic" = 7,
    }

    /// Whether a constrained intrinsic may raise exceptions.
    pub enum Exceptions("llvm.exceptions", "::mlir::LLVM::FPExceptionBehavior", "LLVM Exception Behavior", Integer(64)) {
        Ignore "ignore" = 0, MayTrap "maytrap" = 1, Strict "strict" = 2,
    }
}

const MEMORY_KINDS: [&str; 6] = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];

/// `#llvm.memory_effects<…>`: what a function may do to each kind of memory.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects(pub [Access; MEMORY_KINDS.len()]);

impl DialectAttr for MemoryEffects {
    fn print(&self, p: &mut Printer) {
        let entries = MEMORY_KINDS.iter().zip(self.0).map(|(kind, access)| (kind, " = ", access.name()));
        p.put(("#llvm.memory_effects<", List(entries), ">"));
    }
}

pub(super) fn parse_attr(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    if name != "memory_effects" {
        return Ok(None);
    }
    let mut effects = MemoryEffects([Access::ReadWrite; MEMORY_KINDS.len()]);
    p.delimited("<>", |p| {
        let kind = MEMORY_KINDS
            .iter()
            .position(|kind| p.eat(kind))
            .ok_or_else(|| p.unexpected("expected a kind of memory"))?;
        p.expect("=")?;
        effects.0[kind] = Access::of(p.enum_attr(Access::DEF)?).unwrap_or(Access::ReadWrite);
        Ok(())
    })?;
    Ok(Some(Attr::dialect(effects)))
}

/// Sets the attribute `name` to the case of `def` that is next, if one is.
pub(super) fn parse_optional_case(p: &mut Parser, state: &mut OpState, name: &str, def: &'static EnumDef) {
    if let Some(&(_, value)) = def.cases.iter().find(|case| p.eat(case.0)) {
        state.set_attr(name, def.attr(value));
    }
}

/// Prints ` case` for the attribute `name`, unless it is the case 0.
pub(super) fn print_optional_case(p: &mut Printer, op: OpRef, name: &str, def: &EnumDef) {
    p.put(
        op.attr(name).and_then(|attr| def.value(attr)).filter(|&value| value != 0).map(|value| (" ", def.spell(value))),
    );
}
