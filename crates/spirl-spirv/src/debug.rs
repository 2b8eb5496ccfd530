//! The debug information that MLIR's text has no place for, kept in locations so that it prints only with them.

use spirl_ir::prelude::*;
use spirl_ir::{LocKind, Source};

/// What the location of a module holds, as the metadata of a fused location.
#[derive(Default)]
pub struct DebugInfo {
    /// Structs, with the name of each member, or `unit` for none.
    pub member_names: Vec<(Type, &'static [Attr])>,
    /// `OpSource` and its like, by name, with their operands.
    pub sources: Vec<(Sym, &'static [Attr])>,
}

impl DebugInfo {
    pub fn of(loc: Loc) -> Self {
        let LocKind::Fused(_, Some(metadata)) = loc.kind() else { return Self::default() };
        let rows = |name| {
            let rows = metadata.get(name).and_then(Attr::as_array).unwrap_or_default();
            rows.iter().filter_map(|row| row.as_array()?.split_first())
        };
        Self {
            member_names: rows("member_names").filter_map(|(ty, names)| Some((ty.as_type()?, names))).collect(),
            sources: rows("sources").filter_map(|(name, operands)| Some((name.as_str()?, operands))).collect(),
        }
    }

    pub fn loc(&self) -> Loc {
        let row = |first: Attr, rest: &[Attr]| Attr::array([&[first], rest].concat());
        let member_names = Attr::array(self.member_names.iter().map(|&(ty, names)| row(Attr::of_type(ty), names)));
        let sources = Attr::array(self.sources.iter().map(|&(name, operands)| row(Attr::string(name), operands)));
        let entries = [("member_names", member_names), ("sources", sources)].map(|(name, rows)| (Sym::new(name), rows));
        match Attr::dict(entries.into_iter().filter(|entry| entry.1.as_array() != Some(&[]))) {
            metadata if metadata.as_dict() == Some(&[]) => Loc::UNKNOWN,
            metadata => Loc::new(LocKind::Fused(&[Loc::UNKNOWN], Some(metadata))),
        }
    }
}

/// The first file, line and column that `loc` names, which without `source` are never those of the IR's own text.
pub fn file_position(loc: Loc, source: Option<&Source>) -> Option<(Sym, u32, u32)> {
    match loc.kind() {
        LocKind::File(file, [line, column, ..]) => Some((file, line, column)),
        LocKind::Name(_, inner) | LocKind::CallSite(inner, _) => file_position(inner, source),
        LocKind::Fused(parts, _) => parts.iter().find_map(|&part| file_position(part, source)),
        _ => loc.resolve(source?).map(|(file, line, column)| (Sym::new(file), line, column)),
    }
}
