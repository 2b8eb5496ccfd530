//! The conversion driver: one walk that reads a body and writes its replacement.
//!
//! Each op that is not legal is first folded, then offered to its patterns; if none takes it, it is copied. Patterns
//! see the source untouched. Where converted and unconverted ops meet, a `builtin.unrealized_conversion_cast` is
//! made on demand, just after the value's definition. Isolated ops are converted before the body around them, in
//! parallel.

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use spirl_ir::builtin::UNREALIZED_CAST;
use spirl_ir::verify::with_current_op;
use spirl_ir::{
    Block, BlockRef, Body, Builder, Error, Few, HashMap, Op, OpDef, OpRef, Region, RegionRef, Result, Type, Value,
};

use crate::map_inner_bodies;

/// Why a pattern does not take an op, if there is something to say.
#[derive(Clone, Debug, Default)]
pub struct Refusal(pub Option<Box<str>>);

/// The outcome of a pattern, or of a step in one.
pub type Converted<T = ()> = std::result::Result<T, Refusal>;

/// Refuses an op for this cause.
#[cold]
pub fn refuse<T>(cause: impl Display) -> Converted<T> {
    Err(Refusal(Some(cause.to_string().into())))
}

/// Writes the replacement of an op and maps its results. If it refuses, what it wrote is erased.
pub type Pattern<C> = fn(&mut Converter<C>, OpRef) -> Converted;

/// What becomes of an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Legality {
    /// It is copied.
    Legal,
    /// It is converted if it can be, and copied otherwise.
    Optional,
    /// It is converted, or that is an error.
    Illegal,
}

/// A conversion's rules, and its state for one body.
pub trait Conversion: Send + Sync + Sized + 'static {
    /// The type that a value of type `ty` gets.
    fn convert_type(&mut self, ty: Type) -> Converted<Type>;

    /// What becomes of `op`.
    fn legality(&self, op: OpRef) -> Legality;

    /// The patterns for this kind of op, in the order to try them.
    fn patterns(&self, def: &OpDef) -> &[Pattern<Self>];

    /// The state for the body of the isolated op `op`; `None` leaves that body as it is.
    fn enter(&self, op: OpRef) -> Option<Self>;

    /// Writes the new body of the isolated op `owner` from `regions`. This is where a signature changes.
    fn convert_body(cv: &mut Converter<Self>, _owner: OpRef, regions: &[RegionRef]) -> Converted {
        cv.copy_roots(regions)
    }

    /// Takes the final state of an inner body, once its op has been written as `op`.
    fn leave(_cv: &mut Converter<Self>, _inner: Self, _op: Op) {}

    /// Whether the arguments of `block` are converted though the op that holds it is copied.
    fn converts_arguments(&self, _block: BlockRef) -> bool {
        false
    }

    /// The error for an illegal op that no pattern takes.
    fn failure(&self, op: OpRef, refusal: Refusal) -> Error {
        failed_to_legalize(op, true, refusal)
    }
}

/// MLIR's error for an op that is not converted, with the cause. It is worded otherwise for one that `is_marked`.
pub fn failed_to_legalize(op: OpRef, is_marked: bool, refusal: Refusal) -> Error {
    let marked = if is_marked { " that was explicitly marked illegal" } else { "" };
    let cause = refusal.0.map(|cause| format!(": {cause}")).unwrap_or_default();
    with_current_op(op.bare_error(format_args!("failed to legalize operation '{}'{marked}{cause}", op.name())), op)
}

/// Converts `ir`, the body of `owner`, and the bodies inside it. Returns the final state.
pub fn convert<C: Conversion>(state: C, ir: &mut Body, owner: &OpRef) -> Result<C> {
    let isolated = ir.isolated_ops();
    let states = map_inner_bodies(ir, Some(owner), &isolated, |inner, op| {
        state.enter(*op).map(|state| convert(state, inner, op)).transpose()
    });
    let states = states.into_iter().collect::<Result<Vec<_>>>()?;
    let inner = isolated.into_iter().zip(states).map(|(op, state)| (op, (ir.take_inner(op), state))).collect();
    let folds = fold_ahead(&state, &mut Builder::new(ir, Some(owner)));

    let mut target = Body::with_capacity_of(ir);
    let mut cv = Converter {
        b: Builder::new(&mut target, Some(owner)),
        state,
        values: vec![None; ir.value_limit()],
        blocks: vec![None; ir.block_limit()],
        casts: HashMap::new(),
        folds,
        inner,
        failure: None,
    };
    let regions: Few<_> = ir.roots().iter().map(|&id| RegionRef { ir, id, outer: Some(owner) }).collect();
    cv.b.loc = owner.loc();
    let outcome = C::convert_body(&mut cv, *owner, &regions);
    if let Some(error) = cv.failure.take().or_else(|| outcome.err().map(|refusal| cv.state.failure(*owner, refusal))) {
        return Err(error);
    }
    let Converter { state, casts, .. } = cv;
    for cast in casts.into_values().filter_map(|value| target.defining_op(value)).collect::<Vec<_>>() {
        if target.is_unused(cast) {
            target.erase(cast);
        }
    }
    drop(regions);
    *ir = target;
    Ok(state)
}

/// Folds the ops that are not legal. New constants are left in no block, to be converted where they are needed.
fn fold_ahead<C: Conversion>(state: &C, b: &mut Builder) -> HashMap<Op, Few<Value>> {
    /// A fold that changes its op in place may enable another.
    const ATTEMPTS: usize = 4;
    let mut folds = HashMap::new();
    for op in b.walk().collect::<Vec<_>>() {
        if b.def(op).has(spirl_ir::Traits::CONSTANT) || state.legality(b.view(op)) == Legality::Legal {
            continue;
        }
        if let Some(folded) = std::iter::from_fn(|| b.fold(op)).take(ATTEMPTS).find(|folded| !folded.0.is_empty()) {
            b.loc = b.ir.loc(op);
            folds.extend(b.materialize_fold(op, &folded).map(|values| (op, values)));
        }
    }
    folds
}

/// The writer of one converted body. It derefs to a [`Builder`] on that body.
///
/// Its methods take values and blocks of the source, and return those of the new body.
pub struct Converter<'a, C> {
    /// The builder on the new body.
    pub b: Builder<'a>,
    /// The conversion's state for this body.
    pub state: C,
    values: Vec<Option<Value>>,
    blocks: Vec<Option<Block>>,
    casts: HashMap<(Value, Type), Value>,
    folds: HashMap<Op, Few<Value>>,
    /// The converted bodies of isolated ops, with their final states.
    inner: HashMap<Op, (Option<Box<Body>>, Option<C>)>,
    failure: Option<Error>,
}

impl<C: Conversion> Converter<'_, C> {
    /// The type that a value of type `ty` gets.
    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Converted<Type> {
        self.state.convert_type(ty)
    }

    /// The converted type of the first result of `op`.
    #[inline]
    pub fn result_type(&mut self, op: OpRef) -> Converted<Type> {
        self.convert_type(op.result_type())
    }

    /// The converted types of the results of `op`.
    pub fn result_types(&mut self, op: OpRef) -> Converted<Few<Type>> {
        let mut types = Few::new();
        for result in op.results() {
            types.push(self.convert_type(op.ty(result))?);
        }
        Ok(types)
    }

    /// What stands for `source`, a value beside `op`, in its converted type.
    #[inline]
    pub fn get(&mut self, op: OpRef, source: Value) -> Converted<Value> {
        let ty = self.convert_type(op.ty(source))?;
        Ok(self.get_as(source, ty))
    }

    /// What stands for each of `sources`, in its converted type.
    #[inline]
    pub fn get_all(&mut self, op: OpRef, sources: &[Value]) -> Converted<Few<Value>> {
        let mut values = Few::new();
        for &source in sources {
            values.push(self.get(op, source)?);
        }
        Ok(values)
    }

    /// What stands for each operand of `op`, in its converted type.
    #[inline]
    pub fn operands(&mut self, op: OpRef) -> Converted<Few<Value>> {
        self.get_all(op, op.operands())
    }

    /// What stands for operand `index` of `op`, in its converted type.
    #[inline]
    pub fn operand(&mut self, op: OpRef, index: usize) -> Converted<Value> {
        self.get(op, op.operand(index))
    }

    /// What stands for `source` in whatever type it has, if that is known yet.
    pub fn mapped(&self, source: Value) -> Option<Value> {
        self.values[source.index()]
    }

    /// What stands for `source`, cast to `ty` if it has another type.
    #[inline]
    pub fn get_as(&mut self, source: Value, ty: Type) -> Value {
        let value = *self.values[source.index()].get_or_insert_with(|| self.b.ir.placeholder(ty));
        self.cast(value, ty)
    }

    /// The new value `value` in type `ty`.
    #[inline]
    pub fn cast(&mut self, value: Value, ty: Type) -> Value {
        if self.b.ty(value) == ty { value } else { self.make_cast(value, ty) }
    }

    fn make_cast(&mut self, value: Value, ty: Type) -> Value {
        let known = self.casts.get(&(value, ty)).copied().filter(|&cast| self.b.defining_block(cast).is_some());
        known.unwrap_or_else(|| {
            if self.b.defining_block(value).is_none() {
                // A placeholder has no definition to follow.
                return self.b.value(&UNREALIZED_CAST, &[value], ty);
            }
            let cast = self.b.detour(self.b.after_value(value), |b| {
                b.loc = b.value_loc(value);
                b.value(&UNREALIZED_CAST, &[value], ty)
            });
            self.casts.insert((value, ty), cast);
            cast
        })
    }

    /// Makes the new value `value` stand for `source`.
    #[inline]
    pub fn map(&mut self, source: Value, value: Value) {
        if let Some(earlier) = self.values[source.index()].replace(value).filter(|&earlier| self.b.has_uses(earlier)) {
            let value = self.cast(value, self.b.ty(earlier));
            self.b.replace_uses(earlier, value);
        }
    }

    /// Makes `values` stand for the results of `op`.
    #[inline]
    pub fn replace(&mut self, op: OpRef, values: &[Value]) -> Converted {
        debug_assert_eq!(op.results().len(), values.len());
        op.results().zip(values).for_each(|(result, &value)| self.map(result, value));
        Ok(())
    }

    /// Makes the results of the new op `new` stand for those of `op`.
    #[inline]
    pub fn replace_by(&mut self, op: OpRef, new: Op) -> Converted {
        op.results().zip(self.b.results(new)).for_each(|(result, value)| self.map(result, value));
        Ok(())
    }

    /// Writes `op` as an op of kind `def` with the converted operands and result types, and no attributes.
    #[inline]
    pub fn rename(&mut self, op: OpRef, def: &'static OpDef) -> Converted<Op> {
        let (operands, types) = (self.operands(op)?, self.result_types(op)?);
        let new = self.b.op(def, &operands, &types);
        self.replace_by(op, new).map(|()| new)
    }

    /// The new block that stands for `source`.
    pub fn block_for(&self, source: Block) -> Block {
        self.blocks[source.index()].expect("the blocks of a region are declared before its ops are converted")
    }

    /// Adds a block that stands for `source` to `region`, with its arguments converted if `convert`.
    pub fn declare_block(&mut self, source: BlockRef, region: Region, convert: bool) -> Converted<Block> {
        let block = self.b.block(region, &[]);
        self.blocks[source.id.index()] = Some(block);
        for &argument in source.arguments() {
            let ty = if convert { self.convert_type(source.ir.ty(argument))? } else { source.ir.ty(argument) };
            let value = self.b.add_argument(block, ty, source.ir.value_loc(argument));
            self.map(argument, value);
        }
        Ok(block)
    }

    /// Writes the blocks of `source` at the end of `region`, with their arguments converted if `convert`.
    ///
    /// If `entry` is given, it stands for the first block, whose arguments the caller has mapped.
    pub fn convert_region(
        &mut self,
        source: RegionRef,
        region: Region,
        entry: Option<Block>,
        convert: bool,
    ) -> Converted {
        for (index, block) in source.blocks().enumerate() {
            match entry.filter(|_| index == 0) {
                Some(entry) => self.blocks[block.id.index()] = Some(entry),
                None => _ = self.declare_block(block, region, convert || self.state.converts_arguments(block))?,
            }
        }
        let saved = (self.b.at, self.b.loc);
        for block in source.blocks() {
            self.b.append_to(self.block_for(block.id));
            self.convert_ops(block.ops())?;
        }
        (self.b.at, self.b.loc) = saved;
        Ok(())
    }

    /// Writes `regions` as those of the body, with the types of their arguments unchanged.
    pub fn copy_roots(&mut self, regions: &[RegionRef]) -> Converted {
        regions.iter().try_for_each(|&source| {
            let root = self.b.add_root();
            self.convert_region(source, root, None, false)
        })
    }

    /// Writes `ops` at the builder's position. It refuses only once the whole conversion has failed.
    pub fn convert_ops<'o>(&mut self, ops: impl IntoIterator<Item = OpRef<'o>>) -> Converted {
        let loc = self.b.loc;
        for op in ops {
            let legality = self.state.legality(op);
            match self.try_convert(op, legality) {
                Ok(()) => {}
                Err(refusal) if self.failure.is_some() => return Err(refusal),
                Err(refusal) if legality == Legality::Illegal => return self.fail(self.state.failure(op, refusal)),
                Err(_) => _ = self.copy(op)?,
            }
        }
        self.b.loc = loc;
        Ok(())
    }

    /// Ends the whole conversion with `error`.
    pub fn fail<T>(&mut self, error: Error) -> Converted<T> {
        self.failure.get_or_insert(error);
        Err(Refusal::default())
    }

    #[inline]
    fn try_convert(&mut self, op: OpRef, legality: Legality) -> Converted {
        if legality == Legality::Legal {
            return self.copy(op).map(drop);
        }
        if !self.folds.is_empty() && self.attempt(op, Self::use_fold).is_ok() {
            return Ok(());
        }
        let mut refusal = Refusal::default();
        for index in 0.. {
            let Some(&pattern) = self.state.patterns(op.def()).get(index).filter(|_| self.failure.is_none()) else {
                break;
            };
            match self.attempt(op, pattern) {
                Ok(()) => return Ok(()),
                Err(Refusal(cause)) => refusal.0 = refusal.0.or(cause),
            }
        }
        Err(refusal)
    }

    #[inline]
    fn attempt(&mut self, op: OpRef, pattern: impl FnOnce(&mut Self, OpRef) -> Converted) -> Converted {
        let (first_new, position) = (self.b.op_limit(), self.b.at);
        self.b.loc = op.loc();
        let outcome = pattern(self, op);
        self.b.at = position;
        if outcome.is_err() {
            self.b.ops_since(first_new).rev().for_each(|new| self.b.ir.erase(new));
        }
        outcome
    }

    fn use_fold(&mut self, op: OpRef) -> Converted {
        for (result, value) in op.results().zip(self.folds.get(&op.id).ok_or(Refusal(None))?.clone()) {
            if let Some(constant) = op.defining(value).filter(|constant| constant.block().is_none()) {
                self.try_convert(constant, self.state.legality(constant))?;
            }
            let value = self.mapped(value).ok_or(Refusal(None))?;
            self.map(result, value);
        }
        Ok(())
    }

    /// Writes `op` as it is, apart from what is in its regions.
    pub fn copy(&mut self, op: OpRef) -> Converted<Op> {
        let (mut operands, mut successors) = (Few::from(op.operands()), Few::from(op.successors()));
        operands.iter_mut().for_each(|operand| *operand = self.get_as(*operand, op.ty(*operand)));
        successors.iter_mut().for_each(|block| *block = self.block_for(*block));
        for (index, &block) in successors.iter().enumerate() {
            for (argument, position) in op.ir.successor_range(op.id, index).unwrap_or_default().enumerate() {
                operands[position] = self.get_as(op.operand(position), self.b.ty(self.b.arguments(block)[argument]));
            }
        }
        self.b.loc = op.loc();
        let new = self.b.ir.clone_without_regions(Some(op.ir), op.id, &operands);
        self.b.place(new);
        if !op.ir.is_plain(op.id) {
            if !successors.is_empty() {
                self.b.set_successors(new, &successors);
            }
            self.adopt_body(op, new);
            for source in op.regions() {
                let region = self.b.add_region(new);
                self.convert_region(source, region, None, false)?;
            }
        }
        self.replace_by(op, new).map(|()| new)
    }

    /// The final state of the body of the isolated op `op`.
    pub fn inner_state(&self, op: OpRef) -> Option<&C> {
        self.inner.get(&op.id)?.1.as_ref()
    }

    /// Gives the new op `new` the converted body of the isolated op `op`.
    pub fn adopt_body(&mut self, op: OpRef, new: Op) {
        if let Some((Some(body), state)) = self.inner.remove(&op.id) {
            self.b.set_inner(new, body);
            state.into_iter().for_each(|state| C::leave(self, state, new));
        }
    }
}

impl<'a, C> Deref for Converter<'a, C> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.b
    }
}

impl<C> DerefMut for Converter<'_, C> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.b
    }
}
