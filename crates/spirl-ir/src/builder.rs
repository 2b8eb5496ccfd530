//! Building and rewriting ops at a position.

use std::ops::{Deref, DerefMut};

use crate::def::{Arity, OPERAND_SEGMENTS};
use crate::{Attr, Block, Body, Dialect, Few, Loc, Op, OpDef, OpRef, Position, Region, Type, Value};

/// A body, with a position and a location for new ops. It derefs to the [`Body`].
pub struct Builder<'a> {
    /// The body being edited.
    pub ir: &'a mut Body,
    /// The isolated op whose body this is. That op's regions are out of reach through it.
    pub outer: Option<&'a OpRef<'a>>,
    /// Where new ops go. With `None` they are left in no block.
    pub at: Option<Position>,
    /// The location of new ops.
    pub loc: Loc,
}

/// Repeats [`Body`]'s editing methods, since through `DerefMut` their arguments could not read the body.
macro_rules! edits {
    ($($name:ident($($argument:ident: $ty:ty),*) $(-> $result:ty)?;)*) => {$(
        #[doc = concat!("See [`Body::", stringify!($name), "`].")]
        #[inline]
        pub fn $name(&mut self, $($argument: $ty),*) $(-> $result)? {
            self.ir.$name($($argument),*)
        }
    )*};
}

impl<'a> Builder<'a> {
    /// A builder with no position yet.
    pub fn new(ir: &'a mut Body, outer: Option<&'a OpRef<'a>>) -> Self {
        Self { ir, outer, at: None, loc: Loc::UNKNOWN }
    }

    /// A read-only view of `op`.
    #[inline]
    pub fn view(&self, op: Op) -> OpRef<'_> {
        OpRef { ir: self.ir, id: op, outer: self.outer }
    }

    /// Places new ops before `op`, with its location.
    #[inline]
    pub fn before(&mut self, op: Op) -> &mut Self {
        (self.at, self.loc) = (Some(Position::Before(op)), self.ir.loc(op));
        self
    }

    /// Places new ops at `position`.
    #[inline]
    pub fn seek(&mut self, position: Position) -> &mut Self {
        self.at = Some(position);
        self
    }

    /// Places new ops at the end of `block`.
    pub fn append_to(&mut self, block: Block) -> &mut Self {
        self.seek(Position::End(block))
    }

    /// Runs `build` at `position`, then returns to the current position and location.
    pub fn detour<T>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.at.replace(position), self.loc);
        let result = build(self);
        (self.at, self.loc) = saved;
        result
    }

    /// Puts `op`, which is in no block, at the position.
    #[inline]
    pub fn place(&mut self, op: Op) -> Op {
        if let Some(position) = self.at {
            self.ir.insert(op, position);
        }
        op
    }

    /// A new op. Its declared regions are there, and empty.
    #[inline]
    pub fn op(&mut self, def: &'static OpDef, operands: &[Value], results: &[Type]) -> Op {
        self.op_with(def, operands, results, &[])
    }

    /// A new op with attributes.
    #[inline]
    pub fn op_with(&mut self, def: &'static OpDef, operands: &[Value], results: &[Type], attrs: &[(&str, Attr)]) -> Op {
        let op = self.ir.create(def, self.loc, operands, results);
        attrs.iter().for_each(|&(name, value)| self.ir.set_attr(op, name, value));
        self.place(op)
    }

    /// A new op with a list of operands for each declared group, from which any segment sizes follow.
    pub fn op_groups(
        &mut self,
        def: &'static OpDef,
        groups: &[&[Value]],
        results: &[Type],
        attrs: &[(&str, Attr)],
    ) -> Op {
        let mut operands = smallvec::SmallVec::<Value, 8>::new();
        groups.iter().copied().flatten().for_each(|&operand| operands.push(operand));
        let op = self.op_with(def, &operands, results, attrs);
        if def.layout().operands.segments.is_some() {
            let sizes = Attr::dense_array(Type::I32, groups.iter().map(|group| group.len() as i64));
            self.ir.set_attr(op, OPERAND_SEGMENTS, sizes);
        }
        op
    }

    /// A new terminator with `operands` for its leading groups, and its successors with their arguments.
    pub fn branch(&mut self, def: &'static OpDef, operands: &[Value], targets: &[(Block, &[Value])]) -> Op {
        let single = def.successors.iter().filter(|successor| !successor.variadic).count().min(targets.len());
        let (single, variadic) = targets.split_at(single);
        let flattened: Vec<_> = variadic.iter().flat_map(|target| target.1).copied().collect();
        let mut groups = Few::new();
        operands.chunks(1).for_each(|operand| groups.push(operand));
        single.iter().for_each(|target| groups.push(target.1));
        let mut attrs = Few::new();
        if let Some(Arity::Nested(sizes)) = def.operands.last().map(|group| group.arity) {
            groups.push(&flattened);
            attrs.push((*sizes, Attr::dense_array(Type::I32, variadic.iter().map(|target| target.1.len() as i64))));
        }
        let op = self.op_groups(def, &groups, &[], &attrs);
        self.ir.set_successors(op, &targets.iter().map(|target| target.0).collect::<Few<_>>());
        op
    }

    /// The result of a new op that has one.
    #[inline]
    pub fn value(&mut self, def: &'static OpDef, operands: &[Value], ty: Type) -> Value {
        self.value_with(def, operands, ty, &[])
    }

    /// The result of a new op with attributes that has one.
    #[inline]
    pub fn value_with(&mut self, def: &'static OpDef, operands: &[Value], ty: Type, attrs: &[(&str, Attr)]) -> Value {
        let op = self.op_with(def, operands, &[ty], attrs);
        self.ir.result(op, 0)
    }

    /// The result of a new op of the type of its first operand.
    #[inline]
    pub fn apply(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        self.value(def, operands, self.ir.ty(operands[0]))
    }

    /// A new constant op, if `dialect` has one for this value.
    pub fn materialize(&mut self, dialect: &Dialect, value: Attr, ty: Type) -> Option<Value> {
        let op = dialect.constant?(self, value, ty)?;
        Some(self.ir.result(op, 0))
    }

    /// Adds a block with arguments of these types at the end of `region`.
    pub fn block(&mut self, region: Region, arguments: &[Type]) -> Block {
        self.ir.add_block(region, arguments, self.loc)
    }

    /// Replaces the results of `op` with `values` and erases it. Returns what a rewrite that applied returns.
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Option<()> {
        self.step_over(op);
        self.ir.replace_op(op, values);
        Some(())
    }

    /// Replaces `op` with a new op that has the same result types.
    pub fn replace_with(
        &mut self,
        op: Op,
        def: &'static OpDef,
        operands: &[Value],
        attrs: &[(&str, Attr)],
    ) -> Option<()> {
        let new = self.op_with(def, operands, &self.ir.types(self.ir.results(op)), attrs);
        self.replace_by(op, new)
    }

    /// Replaces the results of `op` with those of `new`, and erases it.
    pub fn replace_by(&mut self, op: Op, new: Op) -> Option<()> {
        self.replace(op, &self.ir.results(new).to_few())
    }

    /// Erases `op`. A position before it moves to the place it leaves.
    pub fn erase(&mut self, op: Op) {
        self.step_over(op);
        self.ir.erase(op);
    }

    fn step_over(&mut self, op: Op) {
        if self.at == Some(Position::Before(op)) {
            self.at = Some(self.ir.after(op));
        }
    }

    edits! {
        move_op(op: Op, position: Position);
        set_attr(op: Op, name: &str, value: impl Into<Option<Attr>>);
        set_operand(op: Op, index: usize, value: Value);
        set_operands(op: Op, values: &[Value]);
        set_group(op: Op, name: &str, values: &[Value]);
        set_successor(op: Op, index: usize, block: Block);
        set_type(value: Value, ty: Type);
        replace_uses(old: Value, new: Value);
        add_argument(block: Block, ty: Type, loc: Loc) -> Value;
        move_blocks(from: Region, region: Region, before: Option<Block>);
        inline_block(block: Block, position: Position, values: &[Value]);
        erase_block(block: Block);
    }
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.ir
    }
}
