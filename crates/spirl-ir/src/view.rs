//! Read-only views that pair an id with its body and can look outward across isolated ops.

use std::fmt;

use crate::def::Field;
use crate::{Attr, Block, Body, Error, Few, Loc, Op, OpDef, Region, Sym, Traits, Type, Value, ValueRange};

/// An op, with the way to everything around it.
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    /// The body that holds it.
    pub ir: &'a Body,
    /// Its id there.
    pub id: Op,
    /// The isolated op whose body `ir` is.
    pub outer: Option<&'a OpRef<'a>>,
}

/// A region, with the way to everything around it.
#[derive(Clone, Copy)]
pub struct RegionRef<'a> {
    /// The body that holds it.
    pub ir: &'a Body,
    /// Its id there.
    pub id: Region,
    /// The isolated op whose body `ir` is.
    pub outer: Option<&'a OpRef<'a>>,
}

/// A block, with the way to everything around it.
#[derive(Clone, Copy)]
pub struct BlockRef<'a> {
    /// The body that holds it.
    pub ir: &'a Body,
    /// Its id there.
    pub id: Block,
    /// The isolated op whose body `ir` is.
    pub outer: Option<&'a OpRef<'a>>,
}

/// Defines the methods that are the [`Body`]'s of the same name, applied to this op.
macro_rules! from_body {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[doc = concat!("See [`Body::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(self, $($argument: $ty),*) -> $result {
            self.ir.$name(self.id, $($argument),*)
        }
    )*};
}

impl<'a> OpRef<'a> {
    from_body! {
        def() -> &'static OpDef;
        is(def: &OpDef) -> bool;
        loc() -> Loc;
        operands() -> &'a [Value];
        operand(index: usize) -> Value;
        group(name: &str) -> &'a [Value];
        results() -> ValueRange;
        result(index: usize) -> Value;
        result_type() -> Type;
        attr(name: &str) -> Option<Attr>;
        discardable_attrs() -> &'static [(Sym, Attr)];
        symbol_name() -> Option<Sym>;
        successors() -> &'a [Block];
        successor_operands(index: usize) -> &'a [Value];
    }

    /// Another op of the same body.
    #[inline]
    pub fn with(self, id: Op) -> Self {
        Self { id, ..self }
    }

    /// Its full name.
    pub fn name(self) -> &'static str {
        self.def().name
    }

    /// The type of a value of the same body.
    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.ir.ty(value)
    }

    /// The type of operand `index`.
    #[inline]
    pub fn operand_type(self, index: usize) -> Type {
        self.ty(self.operand(index))
    }

    /// The types of its operands.
    pub fn operand_types(self) -> Few<Type> {
        self.ir.types(self.operands())
    }

    /// The types of its results.
    pub fn result_types(self) -> Few<Type> {
        self.ir.types(self.results())
    }

    /// The value of the integer attribute `name`.
    pub fn int_attr(self, name: &str) -> Option<i64> {
        self.attr(name)?.as_i64()
    }

    /// The values of the dense array attribute `name`; none if it is absent.
    pub fn array_attr(self, name: &str) -> &'static [i64] {
        self.attr(name).and_then(Attr::as_dense_array).unwrap_or_default()
    }

    /// The operands that `field` names; none if it names something else.
    #[inline]
    pub fn field_operands(self, field: Field) -> &'a [Value] {
        match field {
            Field::Operand(group) | Field::OperandType(group) => {
                &self.operands()[self.ir.operand_range(self.id, group)]
            }
            Field::OperandTypes => self.operands(),
            _ => &[],
        }
    }

    /// The attribute that `field` names.
    #[inline]
    pub fn field_attr(self, field: Field) -> Option<Attr> {
        if let Field::Attr(slot) = field { self.ir.slots(self.id)[slot] } else { None }
    }

    /// The types of the operands, results or attribute that `field` names.
    #[inline]
    pub fn field_types(self, field: Field) -> impl Iterator<Item = Type> + Clone {
        let results = match field {
            Field::ResultType(group) => self.ir.result_group(self.id, group),
            Field::ResultTypes => self.results(),
            _ => ValueRange::default(),
        };
        let values = self.field_operands(field).iter().copied().chain(results);
        values.map(move |value| self.ty(value)).chain(self.field_attr(field).and_then(Attr::ty))
    }

    /// The type of what `field` names, if that is declared as one value and comes before any variadic group.
    #[inline]
    pub(crate) fn single_type(self, field: Field) -> Option<Type> {
        let layout = self.def().layout();
        match field {
            Field::OperandType(group) if group < layout.operands.leading => self.operands().get(group).copied(),
            Field::ResultType(group) if group < layout.results.leading => self.results().get(group),
            _ => None,
        }
        .map(|value| self.ty(value))
    }

    /// The op that defines a value of the same body.
    pub fn defining(self, value: Value) -> Option<Self> {
        self.ir.defining_op(value).map(|op| self.with(op))
    }

    /// The block that holds it.
    pub fn block(self) -> Option<BlockRef<'a>> {
        Some(BlockRef { ir: self.ir, id: self.ir.block_of(self.id)?, outer: self.outer })
    }

    /// The op that holds it.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        self.ir.parent(self.id).map(|op| self.with(op)).or(self.outer.copied())
    }

    /// It, then the ops that hold it, innermost first.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |op| op.parent())
    }

    /// The isolated ops that hold it, innermost first.
    pub fn isolated_ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.outer, |op| op.outer).copied()
    }

    /// The nearest op of this kind that holds it.
    pub fn enclosing(self, def: &OpDef) -> Option<Self> {
        if def.has(Traits::ISOLATED) {
            return self.isolated_ancestors().find(|op| op.is(def));
        }
        self.ancestors().skip(1).find(|op| op.is(def))
    }

    /// Its regions, isolated or not.
    #[inline]
    pub fn regions(&self) -> impl ExactSizeIterator<Item = RegionRef<'_>> + DoubleEndedIterator + Clone {
        let (ir, ids, outer) = match self.ir.inner(self.id) {
            Some(inner) => (inner, inner.roots(), Some(self)),
            None => (self.ir, self.ir.regions(self.id), self.outer),
        };
        ids.iter().map(move |&id| RegionRef { ir, id, outer })
    }

    /// Region `index`.
    pub fn region(&self, index: usize) -> RegionRef<'_> {
        self.regions().nth(index).expect("the op has this region")
    }

    /// The ops directly in its regions.
    pub fn children(&self) -> impl Iterator<Item = OpRef<'_>> {
        self.regions().flat_map(RegionRef::blocks).flat_map(BlockRef::ops)
    }

    /// Visits the ops in it at any depth, isolated ones too, each before those in it, until `visit` fails.
    pub fn try_walk<E>(&self, visit: &mut impl FnMut(OpRef) -> Result<(), E>) -> Result<(), E> {
        self.children().try_for_each(|child| {
            visit(child)?;
            if child.ir.is_plain(child.id) { Ok(()) } else { child.try_walk(visit) }
        })
    }

    /// Visits the ops in it at any depth, isolated ones too, each before those in it.
    pub fn walk(&self, mut visit: impl FnMut(OpRef)) {
        let Ok(()) = self.try_walk::<std::convert::Infallible>(&mut |op| {
            visit(op);
            Ok(())
        });
    }

    /// An error at this op that reads `'name' op message`.
    #[cold]
    pub fn error(self, message: impl fmt::Display) -> Error {
        Error::new(self.loc(), format_args!("'{}' op {message}", self.name()))
    }

    /// An error at this op without its name.
    #[cold]
    pub fn bare_error(self, message: impl fmt::Display) -> Error {
        Error::new(self.loc(), message)
    }
}

impl<'a> RegionRef<'a> {
    /// Its blocks.
    pub fn blocks(self) -> impl Iterator<Item = BlockRef<'a>> + Clone {
        self.ir.blocks(self.id).map(move |id| BlockRef { ir: self.ir, id, outer: self.outer })
    }

    /// Its first block.
    pub fn entry(self) -> Option<BlockRef<'a>> {
        self.blocks().next()
    }

    /// Whether it has no blocks.
    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    /// The arguments of its first block.
    pub fn arguments(self) -> &'a [Value] {
        self.entry().map_or(&[], BlockRef::arguments)
    }

    /// The types of the arguments of its first block.
    pub fn argument_types(self) -> Few<Type> {
        self.ir.types(self.arguments())
    }

    /// The last op of its first block.
    pub fn terminator(self) -> Option<OpRef<'a>> {
        self.entry()?.last()
    }
}

impl<'a> BlockRef<'a> {
    fn op(self, id: Op) -> OpRef<'a> {
        OpRef { ir: self.ir, id, outer: self.outer }
    }

    /// Its arguments.
    pub fn arguments(self) -> &'a [Value] {
        self.ir.arguments(self.id)
    }

    /// Its ops.
    #[inline]
    pub fn ops(self) -> impl Iterator<Item = OpRef<'a>> + Clone {
        self.ir.ops(self.id).map(move |id| self.op(id))
    }

    /// Its last op.
    pub fn last(self) -> Option<OpRef<'a>> {
        self.ir.last_op(self.id).map(|id| self.op(id))
    }
}
