//! Declaring constants, each once.

use spirl_ir::prelude::*;

use super::{Exporter, Words};
use crate::grammar::opcode;
use crate::*;

/// The words of a literal number of type `ty`. One narrower than a word is extended as its type's sign says.
pub(super) fn number_words(bits: &Int, ty: Type) -> Words {
    let is_signed = types::literal_type(ty).as_integer().is_some_and(|(_, sign)| sign == Signedness::Signed);
    if bits.width() <= 32 {
        return Words::from(&[if is_signed { bits.low_i64() as u32 } else { bits.low_u64() as u32 }]);
    }
    let (count, mut bytes) = (bits.width().div_ceil(32), Vec::new());
    bits.resize(count * 32, is_signed).write_le_bytes(count as usize * 4, &mut bytes);
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

/// The number and the type of the parts that a binary makes a constant of type `ty` from, if they are all alike.
fn uniform_parts(ty: Type) -> Option<(u32, Type)> {
    match ty.downcast::<TensorArmType>().and_then(|tensor| tensor.shape.as_deref()) {
        Some(&[count]) => Some((count.try_into().ok()?, ty.element())),
        Some([count, rest @ ..]) => Some((
            (*count).try_into().ok()?,
            Type::dialect(TensorArmType { shape: Some(rest.into()), element: ty.element() }),
        )),
        _ if ty.is::<CooperativeMatrixType>() => Some((1, ty.element())),
        _ => ty.member_count().zip(ty.member(0)),
    }
}

impl Exporter<'_> {
    /// The id of an `i32` constant.
    pub(super) fn word_id(&mut self, word: u32) -> Result<u32> {
        self.constant_id(Attr::i32(word as i32), Type::I32)
    }

    #[inline]
    pub(super) fn constant_id(&mut self, value: Attr, ty: Type) -> Result<u32> {
        match self.constants.get(&(value, ty)) {
            Some(&id) => Ok(id),
            None => self.declare_constant(value, ty).inspect(|&id| _ = self.constants.insert((value, ty), id)),
        }
    }

    fn declare_constant(&mut self, value: Attr, ty: Type) -> Result<u32> {
        let (opcode, operands) = self.constant_instruction(value, ty)?;
        self.unique_value(opcode, ty, &operands)
    }

    pub(super) fn unique_value(&mut self, opcode: u32, ty: Type, operands: &[u32]) -> Result<u32> {
        let mut words = Words::from(&[self.type_id(ty)?]);
        words.extend(operands);
        Ok(self.unique(opcode, 1, &words, None)?.0)
    }

    /// The opcode of a constant, and its operands after the type and the id.
    pub(super) fn constant_instruction(&mut self, value: Attr, ty: Type) -> Result<(u32, Words)> {
        let parts = match value.kind() {
            AttrKind::Int(_, bit) if ty == Type::I1 => {
                return Ok((if bit.is_zero() { opcode::ConstantFalse } else { opcode::ConstantTrue }, Words::new()));
            }
            AttrKind::Int(..) | AttrKind::Float(..) if let Some(number) = value.as_splat() => {
                return Ok((opcode::Constant, number_words(&number.to_bits(), ty)));
            }
            AttrKind::Dense(dense) if ty.is::<TensorArmType>() && dense.bytes().iter().all(|&byte| byte == 0) => {
                return Ok((opcode::ConstantNull, Words::new()));
            }
            AttrKind::Dense(dense) if dense.is_splat() || !ty.is::<CooperativeMatrixType>() => {
                self.dense_parts(dense, ty, 0, dense.len())?
            }
            AttrKind::Array(items) => {
                let wanted =
                    if ty.is::<StructType>() { ty.member_count() } else { uniform_parts(ty).map(|parts| parts.0) };
                if wanted.is_some_and(|wanted| wanted as usize != items.len()) {
                    return Err(self.error(format_args!("cannot serialize {} constituents as '{ty}'", items.len())));
                }
                let members = items.iter().zip((0..).map_while(|index| ty.member(index)));
                members.map(|(&item, member)| self.constant_id(item, member)).collect::<Result<_>>()?
            }
            _ if let Some(typed) = value.downcast::<Typed>() => {
                ops::constants::check_value(typed.value, typed.ty, true).map_err(|complaint| self.error(complaint))?;
                return self.constant_instruction(typed.value, typed.ty);
            }
            _ if let Some(&special) = value.downcast::<Special>() => {
                return Ok((if special == Special::Null { opcode::ConstantNull } else { opcode::Undef }, Words::new()));
            }
            _ if let Some(replicated) = value.downcast::<Replicated>() => {
                let (_, part) = uniform_parts(ty)
                    .or(ty.member(0).map(|part| (0, part)))
                    .ok_or_else(|| self.error("cannot replicate a scalar"))?;
                let is_whole = ops::constants::spells(replicated.0, part);
                let part = self.constant_id(if is_whole { replicated.0 } else { value }, part)?;
                return Ok((opcode::ConstantCompositeReplicateEXT, Words::from(&[part])));
            }
            _ => return Err(self.error(format_args!("cannot serialize attribute: {value}"))),
        };
        Ok((opcode::ConstantComposite, parts))
    }

    /// The ids of the parts of the constant of type `ty` that is `length` elements of `dense` from `start` on.
    fn dense_parts(&mut self, dense: &Dense, ty: Type, start: usize, length: usize) -> Result<Words> {
        let (count, part) =
            uniform_parts(ty).ok_or_else(|| self.error(format_args!("cannot serialize a constant of type '{ty}'")))?;
        if count >= if self.has_long_composites { 1 << 24 } else { u16::MAX.into() } {
            return Err(self.too_long());
        }
        let (each, mut ids) = (length / count as usize, Words::new());
        for at in (0..count as usize).map(|index| start + index * each) {
            let id = match ids.first() {
                Some(&first) if dense.is_splat() => first,
                _ if part.is_scalar() => self.constant_id(Attr::splat(part, dense.get(at)), part)?,
                _ => self
                    .dense_parts(dense, part, at, each)
                    .and_then(|parts| self.unique_value(opcode::ConstantComposite, part, &parts))?,
            };
            ids.push(id);
        }
        Ok(ids)
    }

    /// The id of the composite of type `ty` that has `value` in every place, at whatever depth its type fits.
    pub(super) fn replicated_id(&mut self, value: Attr, ty: Type) -> Result<u32> {
        let is_zero_tensor = ty.is::<TensorArmType>() && value.as_splat().is_some_and(|it| it.to_bits().is_zero());
        self.constant_id(if is_zero_tensor { Special::Null.attr() } else { Replicated(value).attr() }, ty)
    }
}
