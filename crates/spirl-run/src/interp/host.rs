//! Host programs: `@main`, its launches, and the printing and filling helpers of MLIR's runners.

use std::cell::RefCell;
use std::fmt::Write;

use spirl_dialects::vector::{self, Punctuation, shape};
use spirl_dialects::{gpu, memref};
use spirl_ir::Strided;
use spirl_ir::prelude::*;
use spirl_lower::compile::abi::element_bits;

use super::memref::{allocated_sizes, copy_elements};
use super::value::{Memory, Ran, Val, View, trap};
use super::{Cx, Dispatch, Invocation, Row, World};
use crate::Binding;
use crate::array::{check_element, format_scalar};

/// A launch of a kernel by a host program.
pub struct Launch<'a> {
    /// The GPU module's name and the kernel's.
    pub kernel: &'a [Sym],
    /// The number of workgroups.
    pub groups: [u32; 3],
    /// The size of each.
    pub size: [u32; 3],
    /// One for each argument.
    pub bindings: &'a mut [Binding],
}

/// What a host program talks to.
pub struct Host<'a> {
    launch: &'a dyn Fn(Launch) -> Result,
    print: &'a dyn Fn(&str),
    /// The error of a launch, which has a location of its own.
    error: RefCell<Option<Error>>,
}

impl Host<'_> {
    pub(super) fn take_error(&self) -> Option<Error> {
        self.error.take()
    }
}

/// Runs the function `main` of `module`, with `launch` for its kernels and `print` for its output.
pub fn run_main(module: &OpRef, main: OpRef, launch: &dyn Fn(Launch) -> Result, print: &dyn Fn(&str)) -> Result {
    let host = Host { launch, print, error: RefCell::default() };
    let (mut world, mut it) =
        (World { host: Some(&host), ..World::new(module, 64, Dispatch::default()) }, Invocation::default());
    let body = main.ir.inner(main.id).filter(|_| main.region(0).arguments().is_empty());
    it.enter(body.ok_or_else(|| main.bare_error("@main must take no arguments"))?, Vec::new())
        .map_err(|trap| world.error(&it, main, trap))?;
    world.run(&mut it, None)
}

pub(super) static HANDLERS: &[Row] = &[
    (&gpu::LAUNCH_FUNC, launch),
    (&vector::PRINT, print_vector),
    (&gpu::HOST_REGISTER, |_| Ok(())),
    (&gpu::HOST_UNREGISTER, |_| Ok(())),
    (&gpu::WAIT, |_| Ok(())),
    (&gpu::DEALLOC, |_| Ok(())),
    (&gpu::ALLOC, |cx| {
        let sizes = allocated_sizes(cx, cx.op.group("dynamicSizes"))?;
        cx.give(cx.world.allocate(cx.op.result_type(), &sizes)?)
    }),
    (&gpu::MEMCPY, |cx| {
        let [to, from] = ["dst", "src"].map(|name| cx.op.group(name)[0]);
        copy_elements([cx.world; 2], &*cx.get(from).view()?, &*cx.get(to).view()?, cx.op.ty(to).element())
    }),
    (&gpu::MEMSET, |cx| {
        let [to, value] = ["dst", "value"].map(|name| cx.op.group(name)[0]);
        fill(cx, &*cx.get(to).view()?, cx.op.ty(value), cx.get(value))
    }),
];

fn host<'m>(cx: &Cx<'_, 'm>) -> Ran<&'m Host<'m>> {
    cx.world.host.map_or_else(|| trap(format_args!("'{}' is only for host programs", cx.op.name())), Ok)
}

/// A memref with a layout is passed with all the memory around it, and any other as just its elements.
fn passed_view(value: &Val, ty: Type) -> Ran<View> {
    let view = value.view()?;
    if memref::layout::is_identity(ty) {
        return Ok((*view).clone());
    }
    let lanes = ty.element().element_count().map_or(1, |count| (count as u64).next_power_of_two());
    Ok(View::whole(view.memory.clone(), &[(view.memory.steps() / lanes) as i64]))
}

fn launch(cx: &mut Cx) -> Ran {
    let (host, sizes, arguments) = (host(cx)?, cx.numbers(gpu::launch_sizes(cx.op))?, cx.op.group("kernelOperands"));
    let device = World::new(cx.world.module, 32, Dispatch::default());
    let packed = |view: &View, bytes| View::whole(Memory::bytes(bytes), &view.sizes);
    let (mut bindings, mut views) = (Vec::new(), Vec::new());
    for &argument in arguments {
        let (ty, value) = (cx.op.ty(argument), cx.get(argument));
        let element = if ty.is_memref() { ty.element() } else { ty };
        let view = if ty.is_memref() {
            check_element(element).or_else(trap)?;
            passed_view(value, ty)?
        } else {
            cx.world.allocate(Type::memref(&[], ty, None, None), &[])?
        };
        if !ty.is_memref() {
            cx.world.store(&view, 0, ty, value)?;
        }
        let copy = packed(
            &view,
            vec![0; (shape::product(&view.sizes) as u64 * element_bits(element)).div_ceil(32) as usize * 4],
        );
        copy_elements([cx.world, &device], &view, &copy, element)?;
        let own =
            value.view().ok().filter(|_| !memref::layout::is_identity(ty)).map_or(copy.clone(), |own| (*own).clone());
        let bytes = copy.memory.take_bytes();
        bindings.push(Binding {
            bytes: bytes.clone(),
            sizes: own.sizes.to_vec(),
            layout: Strided { offset: own.offset, strides: own.strides[..].into() },
        });
        views.push((view, element, bytes));
    }
    let [groups, size] = [0, 3].map(|first| std::array::from_fn(|dim| sizes[first + dim] as u32));
    let kernel = cx.op.attr("kernel").and_then(Attr::as_symbol_path).unwrap_or_default();
    if let Err(error) = (host.launch)(Launch { kernel, groups, size, bindings: &mut bindings }) {
        host.error.replace(Some(error.note(cx.op.loc(), "launched from here")));
        return trap("the launch failed");
    }
    // Arguments may share memory, so one that the kernel left alone must not undo what it wrote through another.
    for (binding, (view, element, before)) in bindings.into_iter().zip(views) {
        let (bits, changes) = (element_bits(element), before.iter().zip(&binding.bytes).map(|(old, new)| old ^ new));
        let changes: Vec<_> = changes.collect();
        let copy = packed(&view, binding.bytes);
        for (index, at) in (0..).zip(shape::positions(&view.sizes)) {
            if !(index * bits..(index + 1) * bits).any(|bit| changes[bit as usize / 8] >> (bit % 8) & 1 == 1) {
                continue;
            }
            let widened = match device.load(&copy, copy.position(&at), element)? {
                Val::Scalar(scalar) => cx.world.narrowed(scalar, element),
                other => other,
            };
            cx.world.store(&view, view.position(&at), element, &widened)?;
        }
    }
    Ok(())
}

fn fill(cx: &Cx, view: &View, element: Type, value: &Val) -> Ran {
    shape::positions(&view.sizes).try_for_each(|at| cx.world.store(view, view.position(&at), element, value))
}

fn scalar_text(value: &Val, ty: Type) -> String {
    if let Val::Scalar(scalar) = value { format_scalar(scalar, ty) } else { "poison".into() }
}

/// The elements of `shape` from lane `first` on, each level within `marks`: its opening, separator and closing.
fn nested(
    out: &mut String,
    shape: &[i64],
    first: i64,
    marks: &dyn Fn(usize) -> [String; 3],
    element: &dyn Fn(i64) -> Ran<String>,
) -> Ran {
    let Some((&size, inner)) = shape.split_first() else { return element(first).map(|text| out.push_str(&text)) };
    let [open, separator, close] = marks(inner.len());
    out.push_str(&open);
    for index in 0..size {
        out.push_str(if index == 0 { "" } else { &separator });
        nested(out, inner, first + index * shape::product(inner), marks, element)?;
    }
    out.push_str(&close);
    Ok(())
}

fn print_vector(cx: &mut Cx) -> Ran {
    let mut text = cx.op.attr("stringLiteral").and_then(Attr::as_str).map(|text| text.to_string()).unwrap_or_default();
    if let Some(&value) = cx.op.operands().first() {
        let ty = cx.op.ty(value);
        let shape = if ty.is_vector() && ty.dims().is_empty() { &[1] } else { ty.dims() };
        nested(&mut text, shape, 0, &|_| ["( ", ", ", " )"].map(String::from), &|lane| {
            Ok(scalar_text(&cx.get(value).lane(lane as usize), ty.element()))
        })?;
    }
    text += match cx.op.attr("punctuation").and_then(Punctuation::of).map(Punctuation::name) {
        _ if cx.op.attr("stringLiteral").is_some() => "",
        Some("comma") => ", ",
        Some("open") => "( ",
        Some("close") => " )",
        Some("no_punctuation") => "",
        _ => "\n",
    };
    (host(cx)?.print)(&text);
    Ok(())
}

fn print_memref(cx: &Cx, view: &View, ty: Type) -> Ran<String> {
    let (rank, mut text) = (view.sizes.len(), String::new());
    let _ = writeln!(
        text,
        "Unranked Memref base@ = 0x0 rank = {rank} offset = {} sizes = [{}] strides = [{}] data = ",
        view.offset,
        List(&view.sizes),
        List(&view.strides)
    );
    let marks = |inner: usize| {
        [
            "[".into(),
            if inner == 0 { format!(", {:rank$}", "") } else { format!(", \n{:1$}", "", rank - inner) },
            "]".into(),
        ]
    };
    let element =
        |lane| Ok(scalar_text(&cx.world.load(view, view.position(&shape::delinear(&view.sizes, lane)), ty)?, ty));
    nested(&mut text, if rank == 0 { &[1] } else { &view.sizes }, 0, &marks, &element)?;
    Ok(text + "\n")
}

/// Runs a function that has no body, if it is one of the helpers of MLIR's runners.
pub(super) fn call_external(cx: &mut Cx, name: &str, arguments: &[Val]) -> Ran {
    let element = || cx.op.operand_type(0).element();
    let text = match (name, arguments) {
        (_, [memref, value])
            if ["fillResource", "fillF32Buffer", "fillI32Buffer"].iter().any(|stem| name.starts_with(stem)) =>
        {
            return fill(cx, &*memref.view()?, element(), value);
        }
        (_, [memref]) if name.starts_with("printMemref") => print_memref(cx, &*memref.view()?, element())?,
        ("printI64" | "printU64" | "printF32" | "printF64", [value]) => scalar_text(value, element()),
        ("printNewline", []) => "\n".into(),
        _ => return trap(format_args!("@{name} has no body")),
    };
    (host(cx)?.print)(&text);
    Ok(())
}
