//! Builtin attributes.

use super::{AliasMode, Printer};
use crate::def::EnumStyle;
use crate::{Attr, AttrKind, Child, Dense, DenseArray, EnumDef, Float, Int, Scalar, Type};

/// Whether a constant's type follows it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Typing {
    Always,
    /// Not if it is the `i64` or `f64` that a bare number has.
    UnlessDefault,
    Never,
}

impl Printer<'_> {
    pub(super) fn attr(&mut self, attr: Attr) {
        self.attr_as(attr, Typing::Always);
    }

    /// Prints an attribute without the `: type` after it.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.attr_as(attr, Typing::Never);
    }

    pub(super) fn attr_as(&mut self, attr: Attr, typing: Typing) {
        if !(attr.summary().contextual && self.alias(Child::Attr(attr), false)) {
            self.attr_in_full(attr, typing);
        }
    }

    pub(super) fn attr_in_full(&mut self, attr: Attr, typing: Typing) {
        let mut is_default = false;
        match attr.kind() {
            AttrKind::Unit => self.put("unit"),
            AttrKind::Poison => self.put("#ub.poison"),
            AttrKind::Int(ty, int) if *ty == Type::I1 => return self.put(!int.is_zero()),
            AttrKind::Int(ty, int) => {
                self.int(int, !ty.is_unsigned());
                is_default = *ty == Type::I64;
            }
            AttrKind::Float(ty, float) => is_default = self.float(*float) && *ty == Type::F64,
            AttrKind::Str(text, _) => self.string(text.bytes()),
            AttrKind::Type(ty) => self.put(ty),
            AttrKind::Array(items) => {
                self.put("[");
                self.each(items, |p, &item| p.attr_as(item, Typing::UnlessDefault));
                self.put("]");
            }
            AttrKind::Dict(entries) => self.dict(entries.iter().map(|(name, value)| (name.bytes(), *value))),
            AttrKind::Symbol(path) => {
                for (index, &name) in path.iter().enumerate() {
                    self.put(if index == 0 { "" } else { "::" });
                    self.symbol(name);
                }
            }
            AttrKind::DenseArray(array) => {
                self.put(("array<", array.element, if array.words.is_empty() { "" } else { ": " }));
                self.dense_array_values(array);
                self.put(">");
            }
            AttrKind::Dense(_) | AttrKind::DenseStrings(..) | AttrKind::Sparse(..) => self.elements(attr),
            AttrKind::Resource(_, name) => {
                self.put("dense_resource<");
                self.keyword_or_string(name.bytes());
                self.put(">");
            }
            AttrKind::AffineMap(map) => self.affine_map(map),
            AttrKind::IntegerSet(set) => self.integer_set(set),
            AttrKind::Strided(layout) => {
                self.put("strided<[");
                self.each(&layout.strides, |p, &stride| p.size(stride));
                self.put("]");
                if layout.offset != 0 {
                    self.put(", offset: ");
                    self.size(layout.offset);
                }
                self.put(">");
            }
            AttrKind::Loc(loc) => self.whole_location(*loc),
            AttrKind::Distinct(id, referenced) => {
                let id = if let AliasMode::Use(aliases) = self.aliases { aliases.distinct_id(attr) } else { *id };
                self.put(("distinct[", id, "]<", Some(referenced).filter(|&&inner| inner != Attr::unit()), ">"));
            }
            AttrKind::Enum(def, value) => {
                let (dialect, name) = def.name.split_once('.').unwrap_or_default();
                let is_bare = def.style == EnumStyle::Bare;
                self.put(if is_bare { ("#", dialect, "<", name, " ") } else { ("#", dialect, ".", name, "<") });
                self.enum_value(def, *value);
                self.put(">");
            }
            AttrKind::Opaque(dialect, data, _) => self.opaque("#", *dialect, data),
            AttrKind::Dialect(payload) => return payload.print(self),
        }
        let is_wanted = typing == Typing::Always || typing == Typing::UnlessDefault && !is_default;
        self.put(attr.ty().filter(|&ty| is_wanted && ty != Type::NONE).map(|ty| (" : ", ty)));
    }

    /// Prints a case of an enumeration, or flags between its separators.
    pub fn enum_value(&mut self, def: &EnumDef, value: u32) {
        let text = def.spell(value);
        if text.starts_with(|c: char| c.is_ascii_digit()) { self.string(text.as_bytes()) } else { self.put(text) }
    }

    /// Prints `{name = value, …}` in the order given.
    pub fn dict<'n>(&mut self, entries: impl IntoIterator<Item = (&'n [u8], Attr)>) {
        self.put("{");
        self.each(entries, |p, (name, value)| {
            p.keyword_or_string(name);
            p.put((!matches!(value.kind(), AttrKind::Unit)).then_some((" = ", value)));
        });
        self.put("}");
    }

    /// Returns false if it had to be printed in hex.
    pub(super) fn float(&mut self, float: Float) -> bool {
        let mut text = String::with_capacity(32);
        let is_decimal = float.write(&mut text);
        self.put(text);
        is_decimal
    }

    fn int(&mut self, int: &Int, signed: bool) {
        match (int.width(), signed) {
            (..=64, true) => self.put(int.low_i64()),
            (..=64, false) => self.put(int.low_u64()),
            _ => self.put(format_args!("{}", int.to_big(signed))),
        }
    }

    fn element(&mut self, scalar: Scalar, ty: Type) {
        match scalar {
            Scalar::Int(int) if int.width() == 1 => self.put(!int.is_zero()),
            Scalar::Int(int) => self.int(&int, !ty.is_unsigned()),
            Scalar::Float(float) => self.put(float),
        }
    }

    pub(super) fn dense_array_values(&mut self, array: &DenseArray) {
        let width = array.element.storage_width();
        if array.element.is_signless() && (2..=64).contains(&width) {
            return self.put(&array.words[..]);
        }
        self.each(array.words.chunks(width.div_ceil(64) as usize), |p, words| {
            let bytes: smallvec::SmallVec<u8, 16> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
            p.element(Scalar::from_bits(array.element, Int::from_le_bytes(width, &bytes)), array.element);
        });
    }

    fn elements(&mut self, attr: Attr) {
        let count = attr.ty().and_then(Type::element_count).unwrap_or_default() as usize;
        let is_splat = attr.as_dense().is_some_and(Dense::is_splat);
        if self.options.elide_elements_over.is_some_and(|limit| count > limit && !is_splat) {
            return self.put("dense_resource<__elided__>");
        }
        match attr.kind() {
            AttrKind::Sparse(_, indices, _) if indices.as_dense().is_some_and(Dense::is_empty) => self.put("sparse<"),
            AttrKind::Sparse(_, indices, values) => {
                self.put("sparse<");
                self.literal(*indices, false);
                self.put(", ");
                self.literal(*values, true);
            }
            _ => {
                self.put("dense<");
                self.literal(attr, true);
            }
        }
        self.put(">");
    }

    fn literal(&mut self, attr: Attr, allow_hex: bool) {
        match attr.kind() {
            AttrKind::DenseStrings(ty, strings) => {
                self.nest(if strings.len() == 1 { &[] } else { ty.dims() }, |p, index| {
                    p.string(strings[index].bytes())
                });
            }
            AttrKind::Dense(dense) => {
                let is_large = self.options.hex_elements_over.is_some_and(|limit| dense.len() > limit);
                if matches!(self.aliases, AliasMode::Collect) {
                    return;
                }
                if allow_hex && is_large && !dense.is_splat() {
                    return self.hex(dense);
                }
                let (scalar, is_complex) =
                    (Dense::scalar_type(dense.ty()), dense.ty().element().as_complex().is_some());
                self.nest(if dense.is_splat() { &[] } else { dense.ty().dims() }, |p, index| {
                    if !is_complex {
                        return p.element(dense.get(index), scalar);
                    }
                    for (before, part) in [("(", 2 * index), (",", 2 * index + 1)] {
                        p.put(before);
                        p.element(dense.get(part), scalar);
                    }
                    p.put(")");
                });
            }
            _ => {}
        }
    }

    fn hex(&mut self, dense: &Dense) {
        let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
        let packed: Option<Vec<u8>> =
            (dense.ty().element().width() == Some(1)).then(|| dense.bytes().chunks(8).map(pack).collect());
        self.put("\"0x");
        for bytes in packed.as_deref().unwrap_or(dense.bytes()).chunks(1 << 14) {
            self.put(faster_hex::hex_string_upper(bytes));
            self.spill();
        }
        self.put("\"");
    }

    /// Prints each element of `shape` with `print`, in nested brackets.
    fn nest(&mut self, shape: &[i64], mut print: impl FnMut(&mut Self, usize)) {
        let count = if shape.contains(&0) { 0 } else { shape.iter().product::<i64>() as usize };
        // How many lists begin at an index, which is also how many end just before it.
        let boundaries = |index: usize| {
            let spans = shape
                .iter()
                .rev()
                .scan(1, |span, &size| Some(std::mem::replace(span, *span * size as usize) * size as usize));
            spans.take_while(|span| index.is_multiple_of(*span)).count()
        };
        self.each(0..count, |p, index| {
            (0..boundaries(index)).for_each(|_| p.out.push(b'['));
            print(p, index);
            (0..boundaries(index + 1)).for_each(|_| p.out.push(b']'));
            p.spill();
        });
    }
}
