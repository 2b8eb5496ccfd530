//! The conversion to the spirv dialect: its options, and its state in one body.

use std::sync::Arc;

use spirl_dialects::arith::FastMath;
use spirl_dialects::{cf, func, gpu};
use spirl_ir::Resource;
use spirl_ir::builtin::UNREALIZED_CAST;
use spirl_ir::prelude::*;
use spirl_pass::convert::{Conversion, Converted, Legality, Pattern, Refusal, failed_to_legalize};
use spirl_pass::greedy::Table;
use spirl_spirv::TargetEnv;
use spirl_spirv::{self as spirv, BuiltIn, Capability, MemorySemantics};

use crate::memref::{Buffer, Layout};
use crate::{Cv, Row};

/// How types and ops are lowered.
#[derive(Clone, Debug)]
pub struct Options {
    /// The width of `index`.
    pub index_bits: u32,
    /// The bits that an `i1` takes in a buffer.
    pub bool_bits: u32,
    /// Whether 8-bit and 16-bit types that the target lacks are emulated.
    pub emulates_narrow: bool,
    /// Whether 8-bit floats are carried as their bits.
    pub emulates_small_floats: bool,
    /// Whether memory spaces become storage classes on the way.
    pub maps_spaces: bool,
    /// Whether this is for `spirl compile`, which need not keep MLIR's limits or the exact shape of its output.
    pub is_complete: bool,
    /// Whether every op has every fast-math flag.
    pub fast_math: bool,
    /// The element types whose buffers must hold words, for atomics that only words have.
    pub stored_as_words: Few<Type>,
    /// Whether the module is under the Vulkan memory model, where an access says that others may see it.
    pub vulkan_memory: bool,
    /// The ops that must be converted.
    pub illegal: Illegal,
}

/// The ops that a pass must convert.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Illegal {
    /// None.
    Nothing,
    /// Those of one dialect.
    Dialect(&'static str),
    /// All that are not spirv ops.
    Everything,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            index_bits: 32,
            bool_bits: 8,
            emulates_narrow: true,
            emulates_small_floats: true,
            maps_spaces: false,
            is_complete: false,
            fast_math: false,
            stored_as_words: Few::new(),
            vulkan_memory: false,
            illegal: Illegal::Nothing,
        }
    }
}

/// The patterns of a conversion, by the kind of op.
pub type Patterns = Arc<Table<Pattern<Lowering>>>;

/// The table of these lists of patterns.
pub fn patterns(lists: &[&[Row]]) -> Patterns {
    Arc::new(Table::new(lists.iter().copied().flatten().copied()))
}

/// What is the same in every body.
pub struct Setting {
    pub options: Options,
    pub target: &'static TargetEnv,
    pub is_shader: bool,
    pub is_kernel: bool,
    pub resources: Arc<[Resource]>,
    /// The attributes that keep a float op from being fused, if they are to be given.
    pub no_contraction: Option<Attr>,
    /// Zero in the type that `index` becomes, which nearly every access needs.
    pub zero_index: Attr,
    patterns: Patterns,
}

impl Setting {
    /// The fast-math flags that hold for `op`.
    pub fn allowed(&self, op: OpRef) -> FastMath {
        if self.options.fast_math { FastMath::FAST } else { FastMath::of(op) }
    }

    /// The semantics that order the accesses to these kinds of `memory` before an op with those after it.
    pub fn ordering(&self, memory: u32) -> Attr {
        let published = MemorySemantics::MakeAvailable.0 | MemorySemantics::MakeVisible.0;
        let published = if self.options.vulkan_memory { published } else { 0 };
        MemorySemantics(MemorySemantics::AcquireRelease.0 | memory | published).attr()
    }

    /// Whether `compile` must make up for what a shader's instruction leaves open: `allowed` lacks the `excuse`.
    pub fn is_careful(&self, allowed: FastMath, excuse: FastMath) -> bool {
        self.options.is_complete && self.is_shader && !allowed.has(excuse)
    }
}

/// What a function needs of the module around it.
pub enum Global {
    BuiltIn(BuiltIn),
    /// A variable of its own, with the stem of its name.
    Fresh(&'static str),
    /// The bytes of a format string.
    Text(Sym),
}

/// The state of the conversion in one body.
pub struct Lowering {
    setting: Arc<Setting>,
    types: HashMap<Type, Converted<Type>>,
    pub buffers: HashMap<Type, Converted<Buffer>>,
    /// The sizes, offset and strides of each source memref for which they are only known at run time.
    pub layouts: HashMap<Value, Layout>,
    /// The constants at the start of the function, where they are shared.
    pub constants: HashMap<Attr, Value>,
    /// Each variable that is needed, with the op that takes its address and is yet to be given its name.
    pub globals: Vec<(Global, Op)>,
    /// How many variables this body has been given.
    pub global_count: usize,
    /// The converted signature of the function that this is the body of.
    pub signature: Converted<Type>,
    /// Whether this body writes to a buffer, once a barrier has asked.
    pub writes_buffers: Option<bool>,
    /// Why the formula being written cannot be used.
    pub refusal: Option<String>,
    /// Whether the float ops being written must not be fused.
    pub is_precise: bool,
    /// The fast-math flags of the op that a formula is being written for.
    pub flags: FastMath,
}

impl std::ops::Deref for Lowering {
    type Target = Setting;

    #[inline]
    fn deref(&self) -> &Setting {
        &self.setting
    }
}

impl Lowering {
    /// The state for an outermost body.
    pub fn new(options: Options, target: &'static TargetEnv, patterns: Patterns, resources: &Arc<[Resource]>) -> Self {
        let is_shader = target.has(Capability::Shader);
        let is_kernel = target.has(Capability::Kernel) && !is_shader;
        let is_strict = options.is_complete && is_shader && !options.fast_math;
        let no_contraction = is_strict.then(|| Attr::dict([(Sym::new("no_contraction"), Attr::unit())]));
        Self::within(Arc::new(Setting {
            zero_index: Attr::int(Type::int(options.index_bits), 0),
            options,
            target,
            is_shader,
            is_kernel,
            resources: resources.clone(),
            no_contraction,
            patterns,
        }))
    }

    fn within(setting: Arc<Setting>) -> Self {
        Self {
            setting,
            types: HashMap::new(),
            buffers: HashMap::new(),
            layouts: HashMap::new(),
            constants: HashMap::new(),
            globals: Vec::new(),
            global_count: 0,
            signature: Err(Refusal(None)),
            writes_buffers: None,
            refusal: None,
            is_precise: false,
            flags: FastMath(0),
        }
    }

    /// The state for another body.
    pub fn fresh(&self) -> Self {
        Self::within(self.setting.clone())
    }

    /// Whether there is a pattern for this kind of op.
    pub fn converts(&self, def: &OpDef) -> bool {
        !self.patterns.get(def).is_empty()
    }
}

impl Conversion for Lowering {
    #[inline]
    fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        if ty == Type::F32 || ty == Type::I32 || ty == Type::I1 {
            return Ok(ty);
        }
        self.types.entry(ty).or_insert_with(|| self.setting.value_type(ty)).clone()
    }

    #[inline]
    fn legality(&self, op: OpRef) -> Legality {
        let dialect = op.def().dialect;
        match self.options.illegal {
            _ if std::ptr::eq(dialect, &spirl_spirv::DIALECT) => Legality::Legal,
            Illegal::Everything => Legality::Illegal,
            _ if op.is(&UNREALIZED_CAST) => Legality::Legal,
            Illegal::Dialect(name) if name == dialect.name => Legality::Illegal,
            _ => Legality::Optional,
        }
    }

    #[inline]
    fn patterns(&self, def: &OpDef) -> &[Pattern<Self>] {
        self.setting.patterns.get(def)
    }

    fn enter(&self, op: OpRef) -> Option<Self> {
        (!op.is(&spirv::MODULE)).then(|| self.fresh())
    }

    fn convert_body(cv: &mut Cv, owner: OpRef, regions: &[RegionRef]) -> Converted {
        if [&func::FUNC, &gpu::FUNC].contains(&owner.def()) && cv.state.converts(owner.def()) {
            crate::control::convert_function_body(cv, owner, regions[0])
        } else {
            cv.copy_roots(regions)
        }
    }

    fn leave(cv: &mut Cv, inner: Self, op: Op) {
        crate::gpu::declare_globals(cv, inner.globals, op);
    }

    fn converts_arguments(&self, block: BlockRef) -> bool {
        let (ir, branches) = (block.ir, block.ir.branches_to(block.id));
        !branches.is_empty()
            && branches
                .iter()
                .all(|&branch| [&cf::BR, &cf::COND_BR].contains(&ir.def(branch)) && self.converts(ir.def(branch)))
            && block.arguments().iter().all(|&argument| self.value_type(ir.ty(argument)).is_ok())
    }

    fn failure(&self, op: OpRef, refusal: Refusal) -> Error {
        match refusal.0 {
            Some(cause) if self.options.is_complete => op.bare_error(cause),
            None if self.options.is_complete => {
                op.bare_error(format_args!("'{}' cannot be compiled to SPIR-V", op.name()))
            }
            _ => failed_to_legalize(op, self.options.illegal != Illegal::Everything, refusal),
        }
    }
}
