//! Locations.

use super::{AliasMode, Printer};
use crate::{Attr, Child, Loc, LocKind};

impl Printer<'_> {
    /// Prints ` loc(…)` if locations are asked for.
    #[inline]
    pub(super) fn trailing_location(&mut self, loc: Loc, is_argument: bool) {
        if self.options.debug_info {
            self.put(" ");
            // A location that is spelt out has an alias like any other.
            if (is_argument || self.options.pretty_locations) && matches!(self.aliases, AliasMode::Use(_)) {
                return self.whole_location(loc);
            }
            self.unless_pretty("loc(");
            self.aliased_location(loc, !is_argument);
            self.unless_pretty(")");
        }
    }

    pub(super) fn whole_location(&mut self, loc: Loc) {
        self.unless_pretty("loc(");
        self.location(loc);
        self.unless_pretty(")");
    }

    fn unless_pretty(&mut self, text: &str) {
        self.put((!self.options.pretty_locations).then_some(text));
    }

    fn aliased_location(&mut self, loc: Loc, deferrable: bool) {
        if !self.alias(Child::Attr(Attr::loc(loc)), deferrable) {
            self.location(loc);
        }
    }

    fn file_location(&mut self, name: &[u8], [line, column, end_line, end_column]: [u32; 4]) {
        if self.options.pretty_locations {
            self.put(String::from_utf8_lossy(name))
        } else {
            self.string(name)
        }
        self.put((":", line, ":", column));
        if (line, column) != (end_line, end_column) {
            self.put((" to ", Some(end_line).filter(|&end| end != line), ":", end_column));
        }
    }

    fn location(&mut self, loc: Loc) {
        let is_pretty = self.options.pretty_locations;
        match (loc.kind(), self.source) {
            (LocKind::Offset(offset), Some(source)) => {
                let (line, column) = source.line_column(offset);
                self.file_location(source.name().as_bytes(), [line, column, line, column]);
            }
            (LocKind::Unknown | LocKind::Offset(_), _) => self.put(if is_pretty { "[unknown]" } else { "unknown" }),
            (LocKind::File(name, range), _) => self.file_location(name.bytes(), range),
            (LocKind::Name(name, inner), _) => {
                self.string(name.bytes());
                if inner != Loc::UNKNOWN {
                    self.put("(");
                    self.aliased_location(inner, false);
                    self.put(")");
                }
            }
            (LocKind::CallSite(callee, caller), _) => {
                self.unless_pretty("callsite(");
                self.aliased_location(callee, false);
                let is_short = matches!(
                    (callee.kind(), caller.kind()),
                    (LocKind::Name(..), LocKind::File(..) | LocKind::Offset(_))
                );
                self.put(if is_pretty && !is_short { "\n at " } else { " at " });
                self.aliased_location(caller, false);
                self.unless_pretty(")");
            }
            (LocKind::Fused(parts, metadata), _) => {
                self.unless_pretty("fused");
                self.put((metadata.map(|metadata| ("<", metadata, ">")), "["));
                self.each(parts, |p, &part| p.aliased_location(part, false));
                self.put("]");
            }
        }
    }
}
