//! The values of constants.

use spirl_ir::prelude::*;

use super::binary::Inst;
use super::globals::Globals;
use super::types::Extent;
use crate::grammar::opcode;
use crate::*;

/// The number of type `ty` that `words` hold.
pub fn number(ty: Type, words: &[u32]) -> Option<Scalar> {
    let width = ty.width().filter(|width| *width > 1 && width.div_ceil(32) as usize == words.len())?;
    Some(Scalar::from_bits(ty, Int::from_le_bytes(width, &to_bytes(words)[..width.div_ceil(8) as usize])))
}

/// The value of a scalar constant, or the default of a scalar specialization constant.
pub fn scalar(inst: Inst, ty: Type) -> Result<Attr> {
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
