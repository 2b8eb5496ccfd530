//! Builtin types.

use super::Printer;
use super::attrs::Typing;
use crate::{Child, DYNAMIC, Signedness, Sym, Type, TypeKind};

impl Printer<'_> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) {
        if !ty.summary().contextual {
            self.out.push_snippet(ty.text());
        } else if !self.alias(Child::Type(ty), false) {
            self.type_in_full(ty);
        }
    }

    pub(crate) fn type_in_full(&mut self, ty: Type) {
        match ty.kind() {
            TypeKind::Integer(width, Signedness::Signless) => self.put(("i", width)),
            TypeKind::Integer(width, Signedness::Signed) => self.put(("si", width)),
            TypeKind::Integer(width, Signedness::Unsigned) => self.put(("ui", width)),
            TypeKind::Index => self.put("index"),
            TypeKind::Float(kind) => self.put(kind.name()),
            TypeKind::None => self.put("none"),
            TypeKind::Complex(part) => self.put(("complex<", part, ">")),
            TypeKind::Tuple(types) => self.put(("tuple<", &types[..], ">")),
            TypeKind::Function(function) => self.function_type(&function.inputs, &function.results),
            TypeKind::Vector(vector) => {
                self.put("vector<");
                for (size, &scalable) in vector.shape.iter().zip(&vector.scalable) {
                    self.put(if scalable { ("[", size, "]x") } else { ("", size, "x") });
                }
                self.put((vector.element, ">"));
            }
            TypeKind::Tensor(tensor) => {
                self.put("tensor<");
                self.shape(tensor.shape.as_deref());
                self.put((tensor.element, tensor.encoding.map(|encoding| (", ", encoding)), ">"));
            }
            TypeKind::MemRef(memref) => {
                self.put("memref<");
                self.shape(memref.shape.as_deref());
                self.put(memref.element);
                for attr in [memref.layout, memref.space].into_iter().flatten() {
                    self.put(", ");
                    self.attr_as(attr, Typing::UnlessDefault);
                }
                self.put(">");
            }
            TypeKind::Opaque(dialect, data) => self.opaque("!", *dialect, data),
            TypeKind::Dialect(payload) => payload.print(self),
        }
    }

    /// Prints a size, stride or offset, or `?`.
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.put("?") } else { self.put(size) }
    }

    /// Prints each size followed by `x`, or `*x` for no rank.
    pub fn shape(&mut self, shape: Option<&[i64]>) {
        let Some(shape) = shape else { return self.put("*x") };
        for &size in shape {
            self.size(size);
            self.put("x");
        }
    }

    /// Prints `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.put(("(", inputs, ") -> "));
        self.result_types(results);
    }

    /// Prints what follows the arrow of a function type.
    pub fn result_types(&mut self, results: &[Type]) {
        match results {
            [only] if only.as_function().is_none() => self.put(only),
            _ => self.put(("(", results, ")")),
        }
    }

    /// Prints ` -> results` if there are any.
    pub fn optional_arrow_types(&mut self, results: &[Type]) {
        if !results.is_empty() {
            self.put(" -> ");
            self.result_types(results);
        }
    }

    pub(super) fn opaque(&mut self, sigil: &str, dialect: Sym, data: &str) {
        let rest = data.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_one_group =
            || rest.starts_with('<') && crate::parse::balanced_end(rest, 0).is_ok_and(|end| end == rest.len());
        // A final `-` and the closing `>` would read as an arrow.
        let is_pretty = data.ends_with('-')
            || data.starts_with(|c: char| c.is_ascii_alphabetic()) && (rest.is_empty() || is_one_group());
        self.put(if is_pretty { (sigil, dialect, ".", data, "") } else { (sigil, dialect, "<", data, ">") });
    }
}
