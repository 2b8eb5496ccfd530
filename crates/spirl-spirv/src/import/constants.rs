//! The values of constants, and which of them are made again at each use.

use spirl_ir::prelude::*;

use super::binary::Inst;
use super::globals::Globals;
use super::types::Extent;
use crate::grammar::{CORE, opcode};
use crate::*;

/// The number of type `ty` that `words` hold.
pub fn number(ty: Type, words: &[u32]) -> Option<Scalar> {
    let width = ty.width().filter(|width| *width > 1 && width.div_ceil(32) as usize == words.len())?;
    Some(Scalar::from_bits(ty, Int::from_le_bytes(width, &to_bytes(words)[..width.div_ceil(8) as usize])))
}

/// The value of a scalar constant, or the default of a scalar specialization constant.
pub fn scalar(inst: Inst, ty: Type) -> Result<Attr> {
    let ty = types::literal_type(ty);
    let value = match (inst.opcode(), inst.operands) {
        (opcode::Constant | opcode::SpecConstant, words) => number(ty, words).map(|number| Attr::splat(ty, number)),
        (opcode, []) if ty == Type::I1 => {
            Some(Attr::bool(matches!(opcode, opcode::ConstantTrue | opcode::SpecConstantTrue)))
        }
        _ => None,
    };
    value.ok_or_else(|| inst.error(format_args!("holds no value of type '{ty}'")))
}

/// Whether MLIR holds a constant of this type as its scalars.
fn is_dense(ty: Type) -> bool {
    ty.is_shaped() && ty.element_count().is_some()
}

impl Globals<'_> {
    /// The value and type of `id`, which `user` names, if it is a constant that an attribute can hold.
    pub fn resolve_constant(&mut self, id: u32, user: Inst) -> Result<Option<(Attr, Type)>> {
        use opcode::*;
        if let Some(known) = self.constants.get(id) {
            return Ok(Some(known));
        }
        let inst = self.binary.defining(id, user)?;
        let is_composite = matches!(inst.opcode(), ConstantComposite | ConstantCompositeReplicateEXT);
        if !is_composite && !matches!(inst.opcode(), ConstantTrue | ConstantFalse | Constant | ConstantNull | Undef) {
            return Ok(None);
        }
        let ty = self.resolve_type(inst.ty, inst)?;
        let value = match inst.opcode() {
            ConstantNull if ty.is_scalar() || is_dense(ty) => Some(Attr::splat_of(ty, 0)),
            ConstantNull => Some(Special::Null.attr()),
            Undef => Some(Special::Undef.attr()),
            _ if is_composite => self.composite(inst, ty)?,
            _ => Some(scalar(inst, ty)?),
        };
        Ok(value.map(|value| (value, ty)).inspect(|&constant| self.constants.insert(id, constant)))
    }

    /// Whether `inst` is a constant that is made again at each use, rather than given a symbol.
    pub fn resolve_constant_of(&mut self, inst: Inst) -> Result<bool> {
        let Some((value, _)) = (if inst.row.has_type { self.resolve_constant(inst.id, inst)? } else { None }) else {
            return Ok(false);
        };
        let notes = self.notes.of(inst.id);
        // glslang repeats the `LocalSize` as a built-in constant, which says nothing new unless it is used.
        let repeats_size = || {
            let modes = self.binary.global_instructions().filter(|mode| mode.opcode() == opcode::ExecutionMode);
            let mut sizes =
                modes.filter_map(|mode| mode.operands.get(1..)?.strip_prefix(&[ExecutionMode::LocalSize.0])).peekable();
            let own: Few<_> = value
                .as_dense()
                .into_iter()
                .flat_map(Dense::iter)
                .take(4)
                .map(|it| it.to_bits().low_u64() as u32)
                .collect();
            sizes.peek().is_some() && sizes.all(|size| *size == *own) && !self.is_named_in_code(inst.id)
        };
        let is_size = matches!(notes, [note] if note.inst(self.binary).operands == [Decoration::BuiltIn.0, BuiltIn::WorkgroupSize.0]);
        Ok(notes.is_empty() || inst.opcode() == opcode::Undef || is_size && repeats_size())
    }

    fn is_named_in_code(&self, id: u32) -> bool {
        let mut code = self.binary.functions.iter().flat_map(|span| span.clone()).map(|index| self.binary.get(index));
        code.any(|inst| inst.opcode() != opcode::Line && inst.operands.contains(&id))
    }

    /// Whether `inst` is an `OpSpecConstantOp` that a `spirv.SpecConstantOperation` can make again at each use.
    pub fn is_inline_operation(&mut self, inst: Inst) -> bool {
        let Some((&number, operands)) = inst.operands.split_first().filter(|_| inst.opcode() == opcode::SpecConstantOp)
        else {
            return false;
        };
        let own = CORE
            .get(number)
            .and_then(|row| instruction::own_op(&CORE, row))
            .filter(|&def| ops::constants::can_specialize(def));
        let values = operands.iter().take(match number {
            opcode::CompositeExtract => 1,
            opcode::CompositeInsert => 2,
            _ => 3,
        });
        let definitions: Option<Few<_>> =
            values.map(|&id| self.binary.defining(id, inst).ok().filter(|it| it.at < inst.at)).collect();
        let Some((def, definitions)) = own.zip(definitions).filter(|_| self.notes.of(inst.id).is_empty()) else {
            return false;
        };
        let extent =
            Extent::of(inst, definitions.iter().map(|it| self.extents.get(&it.id).copied().unwrap_or(Extent::LEAF)));
        let Some(extent) = extent.ok().filter(|extent| extent.is_small()) else { return false };
        self.extents.insert(inst.id, extent);
        let types: Option<Few<_>> = definitions.iter().chain([&inst]).map(|it| self.types.get(it.ty)).collect();
        let Some((&ty, inputs)) = types.as_deref().and_then(<[_]>::split_last) else { return false };
        let mut trial = Body::default();
        let values: Few<_> = inputs.iter().map(|&ty| trial.placeholder(ty)).collect();
        let id = trial.create(def, Loc::UNKNOWN, &values, &[ty]);
        if operands.len() > values.len() {
            trial.set_attr(id, "indices", words_attr(operands[values.len()..].iter().map(|&word| word as i32)));
        }
        let is_plain = trial.discardable_attrs(id).is_empty();
        is_plain && spirl_ir::verify::verify_alone(self.context, OpRef { ir: &trial, id, outer: None }).is_ok()
    }

    fn composite(&mut self, inst: Inst, ty: Type) -> Result<Option<Attr>> {
        // The parts come first in the binary, so they are known. One with decorations has to keep its own id.
        let part = |&id: &u32| self.constants.get(id).filter(|_| self.notes.of(id).is_empty());
        let Some(parts) =
            inst.operands.iter().map(part).collect::<Option<Vec<_>>>().filter(|_| types::is_composite(ty))
        else {
            return Ok(None);
        };
        let extent =
            Extent::of(inst, inst.operands.iter().map(|id| self.extents.get(id).copied().unwrap_or(Extent::LEAF)))?;
        self.extents.insert(inst.id, extent);
        if let (opcode::ConstantCompositeReplicateEXT, &[(value, part)]) = (inst.opcode(), &parts[..]) {
            return Ok(Some(match value.downcast::<Replicated>() {
                Some(_) => value,
                None if ops::constants::spells(value, part) => Replicated(value).attr(),
                None => Replicated(Typed::attr(part, value)).attr(),
            }));
        }
        let count = ty.element_count().filter(|&count| count <= 1 << 22).unwrap_or(0) as usize;
        let mut scalars = Vec::new();
        let is_flat = parts.iter().all(|&(value, part)| {
            match value.as_dense() {
                Some(dense) => scalars.extend(dense.iter().take(count + 1 - scalars.len().min(count))),
                None => scalars.extend(value.as_splat()),
            }
            value.ty().is_some() && part.element() == ty.element()
        });
        if is_dense(ty) && is_flat && scalars.len() == if ty.is::<CooperativeMatrixType>() { 1 } else { count } {
            return Ok(Some(Attr::dense(ty, scalars)));
        }
        let has_members = (0..).zip(&parts).all(|(index, part)| ty.member(index) == Some(part.1));
        Ok((has_members && inst.opcode() == opcode::ConstantComposite)
            .then(|| Attr::array(parts.iter().map(|part| part.0))))
    }
}
