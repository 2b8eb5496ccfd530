//! The `dlti` dialect: attributes that describe a target's data layout.

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectAttr};

/// The `dlti` dialect.
pub static DIALECT: Dialect = Dialect::new("dlti", &[]).attrs(parse_attr).verify_attr(verify_attr);

/// `#dlti.dl_entry<key, value>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    /// A string, or a type as an attribute.
    pub key: Attr,
    /// What is said of it.
    pub value: Attr,
}

/// A list of entries, such as `#dlti.dl_spec<index = 32 : i32>`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Spec {
    /// One of `dl_spec`, `map`, `target_device_spec` and `target_system_spec`.
    pub kind: &'static str,
    /// Its entries, no two with one key.
    pub entries: Vec<Entry>,
}

/// `#dlti.function_pointer_alignment<bits, function_dependent = flag>`.
#[derive(Debug, PartialEq, Eq, Hash)]
struct FunctionPointerAlignment(u64, bool);

impl DialectAttr for Entry {
    fn print(&self, p: &mut Printer) {
        p.put(("#dlti.dl_entry<", self.key, ", ", self.value, ">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        [self.key, self.value].into_iter().for_each(|attr| visit(Child::Attr(attr)));
    }
}

impl DialectAttr for Spec {
    fn print(&self, p: &mut Printer) {
        p.put(("#dlti.", self.kind, "<", List(self.entries.iter().map(|entry| (entry.key, " = ", entry.value))), ">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        self.entries.iter().for_each(|entry| entry.for_each_child(visit));
    }
}

impl DialectAttr for FunctionPointerAlignment {
    fn print(&self, p: &mut Printer) {
        p.put(("#dlti.function_pointer_alignment<", self.0, ", function_dependent = ", self.1, ">"));
    }
}

/// Whether `attr` is a [`Spec`] of this kind.
pub fn is_spec(attr: Attr, kind: &str) -> bool {
    attr.downcast::<Spec>().is_some_and(|spec| spec.kind == kind)
}

/// The width of `index` that the nearest `dlti.dl_spec` around `op` gives.
pub fn index_width(op: OpRef) -> Option<u32> {
    let specs = op.ancestors().filter_map(|op| op.attr("dlti.dl_spec")?.downcast::<Spec>());
    let entry = specs.flat_map(|spec| &spec.entries).find(|entry| entry.key.as_type() == Some(Type::INDEX))?;
    entry.value.as_i64()?.try_into().ok()
}

fn parse_pair(p: &mut Parser, separator: &str) -> Result<Entry> {
    let key = match p.at("\"") {
        true => Attr::string(p.string()?),
        false if p.at_type() => Attr::of_type(p.ty()?),
        false => return Err(p.unexpected("expected a type or a quoted string")),
    };
    p.expect(separator)?;
    Ok(Entry { key, value: p.attr()? })
}

fn parse_spec(p: &mut Parser, kind: &'static str) -> Result<Spec> {
    let at = p.pos();
    let entries = p.delimited("<>", |p| match p.at("#") {
        true => p.attr()?.downcast().copied().ok_or_else(|| p.error(at, "invalid kind of attribute specified")),
        false => parse_pair(p, "="),
    })?;
    let (mut seen, is_system) = (HashSet::new(), kind == "target_system_spec");
    for &Entry { key, value } in &entries {
        return Err(match key.as_str() {
            None if kind.starts_with("target") => p.error(at, format_args!("type as DLTI key is not allowed: {key}")),
            Some(text) if text.is_empty() => p.error(at, "empty string as DLTI key is not allowed"),
            _ if !seen.insert(key) => p.error(at, format_args!("repeated DLTI key: {key}")),
            _ if is_system && !is_spec(value, "target_device_spec") => {
                p.error(at, format_args!("value associated with key {key} is not a DLTI device spec"))
            }
            _ => continue,
        });
    }
    Ok(Spec { kind, entries })
}

fn parse_alignment(p: &mut Parser) -> Result<FunctionPointerAlignment> {
    let bits = p.integer()?;
    [",", "function_dependent", "="].into_iter().try_for_each(|token| p.expect(token))?;
    let is_dependent = p.eat("true") || p.expect("false").map(|()| false)?;
    Ok(FunctionPointerAlignment(bits, is_dependent))
}

fn parse_attr(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    let kind = ["dl_spec", "map", "target_device_spec", "target_system_spec"].into_iter().find(|kind| *kind == name);
    Ok(Some(match (name, kind) {
        (_, Some(kind)) => Attr::dialect(parse_spec(p, kind)?),
        ("dl_entry", _) => Attr::dialect(p.enclosed("<>", |p| parse_pair(p, ","))?),
        ("function_pointer_alignment", _) => Attr::dialect(p.enclosed("<>", parse_alignment)?),
        _ => return Ok(None),
    }))
}

fn verify_attr(op: OpRef, name: Sym, value: Attr) -> Result {
    let layouts = op.discardable_attrs().iter().filter(|entry| is_spec(entry.1, "dl_spec"));
    ensure!(layouts.count() < 2, op, "expects at most one data layout attribute");
    match &name["dlti.".len()..] {
        kind @ ("dl_spec" | "map" | "target_system_spec") if is_spec(value, kind) => Ok(()),
        "dl_spec" | "map" | "target_system_spec" => {
            Err(op.bare_error(format_args!("'{name}' is expected to be a #{name} attribute")))
        }
        _ => Err(op.bare_error(format_args!("attribute '{name}' not supported by dialect"))),
    }
}
