//! LLVM IR as text, from the llvm dialect.

mod constants;
mod instructions;

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use spirl_ir::builtin;
use spirl_ir::prelude::*;

pub(crate) use self::instructions::mangled;
use crate::dialect::{self as llvm, Access, CallingConvention, Linkage, LlvmType, MemoryEffects};

/// The LLVM IR of the verified `module`. The functions and globals of the modules inside it join its own.
pub fn to_llvm_ir(module: OpRef) -> Result<String> {
    let mut writer = Writer::default();
    writer.symbol(module)?;
    for (name, declaration) in std::mem::take(&mut writer.declarations) {
        if !writer.defined.contains(&Sym::new(&name)) {
            writer.line(format_args!("{declaration}"));
        }
    }
    Ok(writer.text)
}

#[derive(Default)]
struct Writer {
    text: String,
    defined: HashSet<Sym>,
    /// The functions without a body, by name. Several modules may declare one.
    declarations: BTreeMap<String, String>,
}

/// A type as LLVM spells it.
#[derive(Clone, Copy)]
struct Spelt(Type);

impl Display for Spelt {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |types: &'static [Type]| List(types.iter().map(|&ty| Spelt(ty)));
        match (LlvmType::of(self.0), self.0.as_float()) {
            (Some(LlvmType::Void), _) => f.write_str("void"),
            (Some(LlvmType::Pointer(0)), _) => f.write_str("ptr"),
            (Some(LlvmType::Pointer(space)), _) => write!(f, "ptr addrspace({space})"),
            (Some(&LlvmType::Array(count, element)), _) => write!(f, "[{count} x {}]", Spelt(element)),
            (Some(LlvmType::Struct { members, is_packed: true }), _) => write!(f, "<{{ {} }}>", list(members)),
            (Some(LlvmType::Struct { members, .. }), _) => write!(f, "{{ {} }}", list(members)),
            (Some(LlvmType::Function(result, inputs)), _) => write!(f, "{} ({})", Spelt(*result), list(inputs)),
            (_, Some(kind)) => f.write_str(match kind {
                FloatKind::F16 => "half",
                FloatKind::BF16 => "bfloat",
                FloatKind::F32 => "float",
                FloatKind::F64 => "double",
                FloatKind::F80 => "x86_fp80",
                _ => "fp128",
            }),
            _ if self.0.is_vector() => {
                let scale = if self.0.is_scalable() { "vscale x " } else { "" };
                write!(f, "<{scale}{} x {}>", self.0.dims()[0], Spelt(self.0.element()))
            }
            _ => write!(f, "i{}", self.0.storage_width()),
        }
    }
}

/// Bytes between quotes.
struct Quoted<'a>(&'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b' '..=b'~' if !b"\"\\".contains(&byte) => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

/// The name of a function or a global.
struct Global(Sym);

impl Display for Global {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bytes = self.0.bytes();
        let is_plain = bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_.$".contains(byte))
            && bytes.first().is_some_and(|first| !first.is_ascii_digit());
        if is_plain { write!(f, "@{}", self.0) } else { write!(f, "@{}", Quoted(bytes)) }
    }
}

/// The symbol that the attribute `name` of `op` refers to.
fn referenced(op: OpRef, name: &str) -> Global {
    Global(op.attr(name).and_then(Attr::as_symbol).unwrap_or_else(|| Sym::new("")))
}

/// The calling convention of a function or a call, with a space after it, unless it is C's.
fn convention(op: OpRef) -> &'static str {
    match op.attr("CConv").and_then(CallingConvention::of) {
        Some(CallingConvention::Fast) => "fastcc ",
        Some(CallingConvention::Cold) => "coldcc ",
        Some(CallingConvention::SpirFunction) => "spir_func ",
        Some(CallingConvention::SpirKernel) => "spir_kernel ",
        _ => "",
    }
}

/// The attributes of a function or a call, each after a space.
fn promises(op: OpRef) -> String {
    let flags = ["always_inline", "no_inline", "convergent", "no_unwind", "will_return"];
    let flags = flags.into_iter().filter(|name| op.attr(name).is_some());
    let mut text: String = flags.map(|name| format!(" {}", name.replace('_', ""))).collect();
    if let Some(MemoryEffects(effects)) = op.attr("memory_effects").and_then(Attr::downcast) {
        let [other, arguments, hidden, ..] = effects.map(Access::name);
        text += &format!(" memory({other}, argmem: {arguments}, inaccessiblemem: {hidden})");
    }
    for entry in op.attr("passthrough").and_then(Attr::as_array).unwrap_or_default() {
        let parts = entry.as_array().unwrap_or(std::slice::from_ref(entry)).iter().filter_map(|part| part.as_str());
        text += &format!(" {}", parts.map(|part| Quoted(part.bytes()).to_string()).collect::<Vec<_>>().join("="));
    }
    text
}

/// The attributes of argument `index` of a function, each after a space.
fn argument_promises(op: OpRef, index: usize) -> String {
    let attr = |name: &str| op.argument_attrs(index)?.get(&format!("llvm.{name}"));
    let flags = ["noalias", "noundef", "nonnull", "readonly", "signext", "zeroext"].into_iter();
    let flags = flags.filter(|name| attr(name).is_some()).map(|name| format!(" {name}"));
    let numbers = ["align", "dereferenceable"].into_iter();
    flags.chain(numbers.filter_map(|name| Some(format!(" {name}({})", attr(name)?.as_i64()?)))).collect()
}

fn linkage(op: OpRef) -> Linkage {
    op.attr("linkage").and_then(Linkage::of).unwrap_or(Linkage::External)
}

impl Writer {
    fn line(&mut self, line: fmt::Arguments) {
        // Writing to a string cannot fail.
        _ = writeln!(self.text, "{line}");
    }

    fn symbol(&mut self, op: OpRef) -> Result {
        if op.is(&builtin::MODULE) {
            return op.children().try_for_each(|child| self.symbol(child));
        }
        let name = op.symbol_name().filter(|_| op.is(&llvm::FUNC) || op.is(&llvm::GLOBAL));
        let name = name.ok_or_else(|| instructions::foreign(op))?;
        ensure!(!name.is_empty() && !name.bytes().contains(&0), op, "has a name that LLVM cannot hold");
        if op.is(&llvm::GLOBAL) || !op.region(0).is_empty() {
            ensure!(!name.starts_with("llvm."), op, "has a name that LLVM keeps for itself");
            ensure!(self.defined.insert(name), op, "defines {}, which another module defines", Global(name));
        }
        if op.is(&llvm::FUNC) { self.function(op, name) } else { self.global(op, name) }
    }

    fn global(&mut self, op: OpRef, name: Sym) -> Result {
        let ty = op.attr("global_type").and_then(Attr::as_type).filter(|&ty| llvm::is_value_type(ty));
        let (ty, linkage) = (ty.ok_or_else(|| op.error("has a type that LLVM lacks"))?, linkage(op));
        let is_declared = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        let value = match (op.attr("value"), op.region(0).terminator()) {
            (Some(value), _) => format!(" {}", constants::of_attr(op, value, ty)?),
            (_, Some(end)) if end.is(&llvm::RETURN) => format!(" {}", constants::computed(end, end.operand(0))?),
            (_, Some(end)) => return Err(instructions::foreign(end)),
            _ => if is_declared { "" } else { " undef" }.to_owned(),
        };
        let is_plain = linkage == Linkage::External && !value.is_empty();
        let linkage = if is_plain { String::new() } else { format!("{} ", linkage.name()) };
        let space = op.int_attr("addr_space").filter(|&space| space != 0).map(|space| format!("addrspace({space}) "));
        let kind = if op.attr("constant").is_some() { "constant" } else { "global" };
        let (space, alignment) = (space.unwrap_or_default(), instructions::alignment(op)?);
        self.line(format_args!("{} = {linkage}{space}{kind} {}{value}{alignment}", Global(name), Spelt(ty)));
        Ok(())
    }

    fn function(&mut self, op: OpRef, name: Sym) -> Result {
        let (Some((inputs, result)), body) = (llvm::signature_of(op), op.region(0)) else { return Ok(()) };
        let parameters = inputs.iter().enumerate().map(|(index, &ty)| {
            let name = body.arguments().get(index).map(|value| format!(" %v{}", value.index()));
            format!("{}{}{}", Spelt(ty), argument_promises(op, index), name.unwrap_or_default())
        });
        let result = result.map_or("void".to_owned(), |ty| Spelt(ty).to_string());
        let head = format!("{}{result} {}({}){}", convention(op), Global(name), List(parameters), promises(op));
        let linkage = Some(linkage(op)).filter(|&linkage| linkage != Linkage::External);
        let linkage = linkage.map(|linkage| format!("{} ", linkage.name())).unwrap_or_default();
        if body.is_empty() {
            ensure!(matches!(&*linkage, "" | "extern_weak "), op, "without a body must have external linkage");
            self.declarations.insert(name.to_string(), format!("declare {linkage}{head}"));
            return Ok(());
        }
        self.line(format_args!("define {linkage}{head} {{"));
        self.body(body)?;
        self.line(format_args!("}}\n"));
        Ok(())
    }
}
