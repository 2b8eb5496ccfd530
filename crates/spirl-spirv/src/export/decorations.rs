//! Decorations and debug names.

use spirl_ir::LocKind;
use spirl_ir::prelude::*;

use super::{Exporter, Section, Words};
use crate::grammar::opcode;
use crate::grammar::operands::{self, Item};
use crate::*;

/// The name that `loc` gives.
#[inline]
pub(super) fn name_in(loc: Loc) -> Option<Sym> {
    if let LocKind::Name(name, _) = loc.kind() { Some(name) } else { None }
}

impl Exporter<'_> {
    #[inline]
    pub(super) fn name(&mut self, id: u32, name: Option<Sym>) -> Result {
        name.map_or(Ok(()), |name| self.emit_text(Section::Names, opcode::Name, &[id], name.bytes()))
    }

    /// Decorates `id` as these attributes say. Those with a dialect's prefix are not for the binary.
    #[inline]
    pub(super) fn decorate_all(&mut self, id: u32, attrs: &[(Sym, Attr)]) -> Result {
        attrs.iter().try_for_each(|&(name, value)| match Decoration::of_attr_name(name) {
            Some(kind) => self.decorate(&[id], kind, Some(value)),
            None if name.contains('.') => Ok(()),
            None => Err(self.error(format_args!(
                "non-argument attributes expected to have snake-case-ified decoration name, unhandled attribute with name : {name}"
            ))),
        })
    }

    /// Names and decorates a symbol. Its attributes that are no decorations say something else.
    pub(super) fn decorate_symbol(&mut self, id: u32, op: OpRef) -> Result {
        self.name(id, name_in(op.loc()).or(op.symbol_name()).filter(|name| !name.is_empty()))?;
        let inherent = ["location", "binding", "descriptor_set", "built_in", "linkage_attributes"];
        let attrs = op
            .ir
            .attrs(op.id)
            .filter(|(name, _)| inherent.contains(name) || op.def().attrs.iter().all(|own| own.name != *name));
        let attrs = attrs.map(|(name, value)| (Sym::new(name), value));
        let attrs: Few<_> =
            attrs.filter(|&(name, _)| op.is(&GLOBAL_VARIABLE) || Decoration::of_attr_name(name).is_some()).collect();
        self.decorate_all(id, &attrs)
    }

    /// Decorates an id, or the member that an id and an index give, once for each set of operands in `value`.
    pub(super) fn decorate(&mut self, target: &[u32], kind: Decoration, value: Option<Attr>) -> Result {
        if let (&[id], Decoration::NoContraction) = (target, kind) {
            return self.emit(Section::Decorations, opcode::Decorate, &[id, kind.0]);
        }
        let grammar = kind.row().map_or(&[][..], |row| &row.operands);
        let opcode = match (target.len(), matches!(kind, Decoration::UserSemantic | Decoration::UserTypeGOOGLE)) {
            (1, _) if kind.has_ids() => opcode::DecorateId,
            (1, true) => opcode::DecorateString,
            (1, false) => opcode::Decorate,
            _ if kind.has_ids() => opcode::MemberDecorateIdEXT,
            (_, true) => opcode::MemberDecorateString,
            (_, false) => opcode::MemberDecorate,
        };
        let mut items = self.operands_of(kind, value)?.into_iter().map(Item::Attr).peekable();
        loop {
            let pieces = match operands::write_some(grammar, &mut items) {
                Ok(pieces) if !grammar.is_empty() || items.peek().is_none() => pieces,
                Ok(_) => {
                    return Err(self.error(format_args!("expected unit attribute or decoration attribute for {kind}")));
                }
                Err(complaint) => return Err(self.error(format_args!("decoration {kind} {complaint}"))),
            };
            let mut words: Words = target.iter().copied().chain([kind.0]).collect();
            self.push_pieces(&mut words, opcode, &pieces, |_, _| 0)?;
            self.emit(Section::Decorations, opcode, &words)?;
            if items.peek().is_none() {
                return Ok(());
            }
        }
    }

    fn operands_of(&self, kind: Decoration, value: Option<Attr>) -> Result<Few<Attr>> {
        let value =
            value.filter(|&value| !matches!(value.kind(), AttrKind::Unit) && Decoration::of(value) != Some(kind));
        let items = value.and_then(Attr::as_array).unwrap_or(value.as_slice());
        if matches!(kind, Decoration::CacheControlLoadINTEL | Decoration::CacheControlStoreINTEL) {
            let is_list = value.and_then(Attr::as_array).is_some()
                && items.iter().all(|&it| Record::of(it, &kind.attr_name()).is_some());
            if !is_list || items.is_empty() {
                let wanted = if is_list { "non-empty array" } else { "array" };
                return Err(self.error(format_args!("expecting {wanted} attribute of {kind} for {kind}")));
            }
        }
        let fields =
            |item: Attr| item.downcast::<Record>().map_or(Few::from(&[item]), |record| record.values().collect());
        Ok(items.iter().copied().flat_map(fields).collect())
    }
}
