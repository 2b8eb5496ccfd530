//! The attributes that hold compiled kernels.

use spirl_ir::prelude::*;
use spirl_ir::{Child, DialectAttr};

enumeration! {
    /// How far an object has been compiled.
    pub enum ObjectFormat("gpu.format", "::mlir::gpu::CompilationTarget", "GPU object format", Bare) {
        Offload "offload" = 1, Assembly "assembly" = 2, Binary "bin" = 3, Fatbin "fatbin" = 4,
    }
}

/// Whether `attr` names something to compile for: SPIR-V, or a target of a dialect that is not registered.
pub(super) fn is_target(attr: Attr) -> bool {
    matches!(attr.kind(), AttrKind::Opaque(..)) || attr.to_string().starts_with("#spirv.target_env")
}

fn visit_all(attrs: impl IntoIterator<Item = Option<Attr>>, visit: &mut dyn FnMut(Child)) {
    attrs.into_iter().flatten().for_each(|attr| visit(Child::Attr(attr)));
}

/// `#gpu.object<…>`: kernels compiled for one target.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Object {
    /// The target.
    pub target: Attr,
    /// What kind of bytes it holds.
    pub format: ObjectFormat,
    /// The bytes.
    pub bytes: Sym,
    /// A dictionary about it.
    pub properties: Option<Attr>,
    /// The table of its kernels.
    pub kernels: Option<Attr>,
}

impl DialectAttr for Object {
    fn print(&self, p: &mut Printer) {
        p.put(("#gpu.object<", self.target, ", ", self.properties.map(|dict| ("properties = ", dict, ", "))));
        if let Some(table) = self.kernels.and_then(Attr::downcast::<KernelTable>) {
            p.put("kernels = ");
            table.print_entries(p);
            p.put(", ");
        }
        p.put((self.format != ObjectFormat::Fatbin).then(|| (self.format.name(), " = ")));
        p.put((Attr::string(self.bytes), ">"));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit_all([Some(self.target), self.properties, self.kernels], visit);
    }
}

/// `#gpu.select_object<…>`: embeds the object with this index or target, or else the first.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct SelectObject(pub Option<Attr>);

impl DialectAttr for SelectObject {
    fn print(&self, p: &mut Printer) {
        p.put(("#gpu.select_object", self.0.map(|target| ("<", target, ">"))));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit_all([self.0], visit);
    }
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct KernelMetadata {
    name: Sym,
    signature: Type,
    arg_attrs: Option<Attr>,
    metadata: Option<Attr>,
}

impl DialectAttr for KernelMetadata {
    fn print(&self, p: &mut Printer) {
        p.put(("#gpu.kernel_metadata<", Attr::string(self.name), ", ", self.signature));
        p.put((
            self.arg_attrs.map(|attr| (", arg_attrs = ", attr)),
            self.metadata.map(|attr| (", metadata = ", attr)),
            ">",
        ));
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit(Child::Type(self.signature));
        visit_all([self.arg_attrs, self.metadata], visit);
    }
}

/// Kernels' metadata, sorted by name.
#[derive(Debug, PartialEq, Eq, Hash)]
struct KernelTable(Vec<Attr>);

impl KernelTable {
    fn print_entries(&self, p: &mut Printer) {
        p.put(("<", (!self.0.is_empty()).then(|| ("[", &self.0[..], "]")), ">"));
    }
}

impl DialectAttr for KernelTable {
    fn print(&self, p: &mut Printer) {
        p.put("#gpu.kernel_table");
        self.print_entries(p);
    }

    fn for_each_child(&self, visit: &mut dyn FnMut(Child)) {
        visit_all(self.0.iter().copied().map(Some), visit);
    }
}

/// Parses an attribute that must pass `test`.
fn checked(p: &mut Parser, test: impl Fn(Attr) -> bool, message: &str) -> Result<Attr> {
    let (at, attr) = (p.pos(), p.attr()?);
    if test(attr) { Ok(attr) } else { Err(p.error(at, message)) }
}

const WRONG_KIND: &str = "invalid kind of attribute specified";

fn parse_table(p: &mut Parser) -> Result<Attr> {
    if p.at("#") {
        return checked(p, |attr| attr.downcast::<KernelTable>().is_some(), WRONG_KIND);
    }
    let name = |attr: &Attr| attr.downcast::<KernelMetadata>().map(|kernel| kernel.name.bytes());
    let entry = |p: &mut Parser| checked(p, |attr| name(&attr).is_some(), WRONG_KIND);
    let at = p.pos();
    let mut kernels = p.enclosed("<>", |p| if p.at("[") { p.delimited("[]", entry) } else { Ok(Vec::new()) })?;
    kernels.sort_by_key(name);
    if kernels.windows(2).any(|pair| name(&pair[0]) == name(&pair[1])) {
        return Err(p.error(at, "expected all kernels to be uniquely named"));
    }
    Ok(Attr::dialect(KernelTable(kernels)))
}

fn parse_metadata(p: &mut Parser) -> Result<Attr> {
    let (at, name) = (p.pos(), p.string()?);
    if name.is_empty() {
        return Err(p.error(at, "the kernel name can't be empty"));
    }
    p.expect(",")?;
    let mut kernel = KernelMetadata { name, signature: p.ty()?, arg_attrs: None, metadata: None };
    while p.eat(",") {
        let (at, key) = (p.pos(), p.keyword()?);
        p.expect("=")?;
        let not_dicts = "all attributes in the array must be a dictionary attribute";
        match key {
            "arg_attrs" => kernel.arg_attrs = Some(checked(p, DICT_ARRAY_ATTR.test, not_dicts)?),
            "metadata" => kernel.metadata = Some(Attr::dict(p.dict()?)),
            _ => return Err(p.error(at, format_args!("duplicate or unknown struct parameter name: {key}"))),
        }
    }
    Ok(Attr::dialect(kernel))
}

fn parse_object(p: &mut Parser) -> Result<Attr> {
    let target =
        checked(p, is_target, "the target attribute must implement or promise the `gpu::TargetAttrInterface`")?;
    p.expect(",")?;
    let mut entry = |name, parse: fn(&mut Parser) -> Result<Attr>| {
        let rest = |p: &mut Parser| p.expect("=").and_then(|()| parse(p)).and_then(|attr| p.expect(",").map(|()| attr));
        p.eat(name).then(|| rest(p)).transpose()
    };
    let (properties, kernels) = (entry("properties", |p| p.dict().map(Attr::dict))?, entry("kernels", parse_table)?);
    let mut format = None;
    if !p.at("\"") {
        format = ObjectFormat::of(p.enum_attr(ObjectFormat::DEF)?);
        p.expect("=")?;
    }
    Ok(Attr::dialect(Object {
        target,
        format: format.unwrap_or(ObjectFormat::Fatbin),
        bytes: p.string()?,
        properties,
        kernels,
    }))
}

fn parse_choice(p: &mut Parser) -> Result<Attr> {
    let (at, choice) = (p.pos(), p.attr()?);
    match choice.as_int() {
        Some(index) if index.is_negative() => Err(p.error(at, "the object index must be positive")),
        None if !is_target(choice) => Err(p.error(at, "the target attribute must be a GPU Target attribute")),
        _ => Ok(choice),
    }
}

pub(super) fn parse(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    Ok(Some(match name {
        "object" => p.enclosed("<>", parse_object)?,
        "select_object" => Attr::dialect(SelectObject(p.at("<").then(|| p.enclosed("<>", parse_choice)).transpose()?)),
        "kernel_metadata" => p.enclosed("<>", parse_metadata)?,
        "kernel_table" => parse_table(p)?,
        _ => return Ok(None),
    }))
}
