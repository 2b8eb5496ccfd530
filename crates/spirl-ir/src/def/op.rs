//! The descriptor of one kind of op.

use std::any::Any;
use std::sync::OnceLock;

use super::constraint::ANY_ATTR;
use super::{AttrDef, Directive, Layout, RegionDef, SuccessorDef, TypeRule, ValueDef, optional_attr};
use crate::intern::{by_address, interner};
use crate::print::Namer;
use crate::{
    Attr, Builder, Dialect, Effects, Eval, Few, Folded, Op, OpRef, OpState, Parser, Printer, Result, Scalar, Traits,
    Type,
};

/// The one inherent attribute of an unregistered op: whatever stood between its angle brackets.
pub(crate) const PROPERTIES: &str = "<properties>";

/// A check of one op.
pub type Check = fn(OpRef) -> Result;

/// A rewrite of one op, with the builder placed before it. It returns `None`, having changed nothing, if it does
/// not apply.
pub type Rewrite = fn(&mut Builder, Op) -> Option<()>;

type Infer = fn(&[Type], &dyn Fn(&str) -> Option<Attr>) -> Result<Few<Type>, String>;

macro_rules! op_spec {
    (
        lists { $($(#[$list_doc:meta])* $list:ident: $item:ty,)* }
        hooks { $($(#[$hook_doc:meta])* $hook:ident: $hook_type:ty,)* }
    ) => {
        /// What an op declares, apart from its name. A family of ops shares one and each member adjusts a copy.
        #[derive(Clone, Copy)]
        pub struct OpSpec {
            /// Its traits.
            pub traits: Traits,
            $($(#[$list_doc])* pub $list: &'static [$item],)*
            $($(#[$hook_doc])* pub $hook: Option<$hook_type>,)*
        }

        impl OpSpec {
            /// An op with nothing declared.
            pub const NEW: Self = Self { traits: Traits::NONE, $($list: &[],)* $($hook: None,)* };

            $(
                $(#[$list_doc])*
                pub const fn $list(mut self, $list: &'static [$item]) -> Self {
                    self.$list = $list;
                    self
                }
            )*
            $(
                $(#[$hook_doc])*
                pub const fn $hook(mut self, $hook: $hook_type) -> Self {
                    self.$hook = Some($hook);
                    self
                }
            )*
        }
    };
}

op_spec! {
    lists {
        /// Its operand groups. If several vary in length, it gets an `operandSegmentSizes` attribute.
        operands: ValueDef,
        /// Its result groups. If there are several, their names name the printed values.
        results: ValueDef,
        /// Its inherent attributes.
        attrs: AttrDef,
        /// Its regions.
        regions: RegionDef,
        /// Its successors.
        successors: SuccessorDef,
        /// The relations between its types.
        types: TypeRule,
        /// The names of the ops that may hold it; any, if there are none.
        parents: &'static str,
        /// The custom directives that its format uses.
        directives: &'static Directive,
        /// Its canonicalizations, tried in order.
        rewrites: Rewrite,
        /// Facts for other crates, found by their Rust type with [`OpDef::interface`].
        interfaces: &'static (dyn Any + Sync),
    }
    hooks {
        /// Its custom form, in the notation of MLIR's assembly formats.
        format: &'static str,
        /// The parser of a custom form that no format can describe.
        parse: fn(&mut Parser, &mut OpState) -> Result,
        /// The printer of a custom form that no format can describe. It prints what follows the op's name.
        print: fn(&mut Printer, OpRef),
        /// Its result types, from its operand types and attributes, where no [`TypeRule`] gives them.
        infer: Infer,
        /// Its own checks, run after the declared ones and before those of the ops in it.
        verify: Check,
        /// Its checks that run after those of the ops in it.
        verify_regions: Check,
        /// Its checks of the symbols it names, run once the whole symbol table has been checked.
        verify_symbols: Check,
        /// Its fold: it may change the op in place but makes no new one.
        fold: fn(&mut Builder, Op) -> Option<Folded>,
        /// Its meaning on scalars, which folds scalar, splat and dense constants. `None` means undefined.
        evaluate: fn(&Eval) -> Option<Scalar>,
        /// Its effects, where they depend on the op.
        effects: fn(OpRef) -> Effects,
        /// Whether it can be speculated, where that depends on the op.
        speculatable: fn(OpRef) -> bool,
        /// Names its results in print.
        names: fn(OpRef, &mut Namer),
        /// The terminator that its custom form may leave out.
        terminator: &'static OpDef,
        /// The dialect whose prefix the ops in its regions may leave out.
        default_dialect: &'static str,
    }
}

impl OpSpec {
    /// Adds traits.
    pub const fn with(mut self, traits: Traits) -> Self {
        self.traits = self.traits.and(traits);
        self
    }

    /// Removes traits.
    pub const fn without(mut self, traits: Traits) -> Self {
        self.traits = self.traits.without(traits);
        self
    }

    /// Sets both halves of a custom form, in place of any format.
    pub const fn syntax(
        mut self,
        parse: fn(&mut Parser, &mut OpState) -> Result,
        print: fn(&mut Printer, OpRef),
    ) -> Self {
        self.format = None;
        self.parse(parse).print(print)
    }
}

/// A kind of op. Each is a static, and its address is its identity.
pub struct OpDef {
    /// Its full name.
    pub name: &'static str,
    /// One line on what it does.
    pub summary: &'static str,
    /// Its dialect; the builtin one for an unregistered op.
    pub dialect: &'static Dialect,
    spec: OpSpec,
    layout: OnceLock<Box<Layout>>,
    memo: OnceLock<Box<dyn Any + Send + Sync>>,
}

by_address!(OpDef, def => def);

impl OpDef {
    /// A descriptor. [`ops!`](crate::ops) is the usual way to make one.
    pub const fn new(name: &'static str, summary: &'static str, dialect: &'static Dialect, spec: OpSpec) -> Self {
        Self { name, summary, dialect, spec, layout: OnceLock::new(), memo: OnceLock::new() }
    }

    /// The descriptor shared by all unregistered ops called `name`.
    pub fn unregistered(name: &str) -> &'static Self {
        interner!(UNREGISTERED: OpDef);
        static SPEC: OpSpec = OpSpec::NEW.with(Traits::UNREGISTERED).attrs(&[optional_attr(PROPERTIES, ANY_ATTR)]);
        let make = |name: &str| Self::new(name.to_owned().leak(), "", &crate::builtin::DIALECT, SPEC);
        UNREGISTERED.intern(name, |def, name| def.name == *name, make)
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.any(traits)
    }

    /// Whether it has any of `traits`, or is unregistered and so might.
    #[inline]
    pub fn might_have(&self, traits: Traits) -> bool {
        self.has(traits.and(Traits::UNREGISTERED))
    }

    /// The `T` among its interfaces.
    pub fn interface<T: Any>(&self) -> Option<&'static T> {
        self.interfaces.iter().find_map(|&interface| (interface as &dyn Any).downcast_ref())
    }

    /// One thing that its own dialect works out about it on first use. `None` if that was not a `T`.
    #[inline]
    pub fn memo<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Option<&T> {
        self.memo.get_or_init(|| Box::new(make())).downcast_ref()
    }

    /// What follows from its declaration, worked out on first use.
    ///
    /// # Panics
    /// If the declaration is inconsistent, such as a format that names no field.
    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Box::new(Layout::new(self)))
    }

    /// Checks the declaration now rather than on first use, for a dialect's tests.
    ///
    /// # Panics
    /// If it is inconsistent.
    pub fn assert_consistent(&self) {
        self.layout();
    }
}

impl std::ops::Deref for OpDef {
    type Target = OpSpec;

    #[inline]
    fn deref(&self) -> &OpSpec {
        &self.spec
    }
}

impl std::fmt::Debug for OpDef {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Declares ops of one dialect: a static [`OpDef`] for each, and `OPS`, the list of them.
///
/// ```
/// use spirl_ir::prelude::*;
///
/// pub static DIALECT: Dialect = Dialect::new("demo", &[OPS]);
/// static UNARY: OpSpec = OpSpec::NEW
///     .operands(&[one("input", ANY_FLOAT)])
///     .results(&[one("result", ANY_FLOAT)])
///     .with(Traits::PURE.and(Traits::SAME_TYPES))
///     .format("$input attr-dict `:` type($result)");
///
/// ops! { DIALECT;
///     /// The reciprocal.
///     RECIP "demo.recip" = UNARY;
///     /// The negation.
///     NEG "demo.neg" = UNARY.with(Traits::INVOLUTION);
/// }
/// ```
#[macro_export]
macro_rules! ops {
    ($dialect:path; $($(#[doc = $doc:literal])+ $static:ident $name:literal = $spec:expr;)*) => {
        $(
            $(#[doc = $doc])+
            pub static $static: $crate::OpDef = $crate::OpDef::new($name, concat!($($doc),+), &$dialect, $spec);
        )*
        pub(crate) static OPS: &[&$crate::OpDef] = &[$(&$static),*];
    };
}
