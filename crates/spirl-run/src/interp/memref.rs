//! Memrefs: allocations, views and accesses.

use spirl_dialects::arith::AtomicKind;
use spirl_dialects::gpu::AddressSpace;
use spirl_dialects::memref::{self, Slice, layout};
use spirl_dialects::mixed::Mixed;
use spirl_dialects::vector::{Kind, shape};
use spirl_ir::prelude::*;
use spirl_spirv::StorageClass;

use super::scalar::{by_lane, lane_count};
use super::value::{Memory, Ran, Val, View, trap};
use super::{Cx, Name, Row, World, address};

pub(super) static HANDLERS: &[Row] = &[
    (&memref::LOAD, |cx| {
        let (view, position) = element(cx, 0)?;
        cx.give(cx.world.load(&view, position, cx.op.result_type())?)
    }),
    (&memref::STORE, |cx| {
        let (view, position) = element(cx, 1)?;
        cx.world.store(&view, position, cx.op.operand_type(0), cx.operand(0))
    }),
    (&memref::ATOMIC_RMW, |cx| {
        let (ty, kind) = (cx.op.result_type(), cx.op.attr("kind").and_then(AtomicKind::of));
        update(cx, 1, |cx, old| match kind.and_then(Kind::of_atomic).and_then(|kind| kind.op(ty)) {
            Some(def) => cx.world.combine(def, cx.op, old, cx.operand(0).clone(), ty),
            None => Ok(cx.operand(0).clone()),
        })
    }),
    (&memref::GENERIC_ATOMIC_RMW, |cx| {
        update(cx, 0, |cx, old| Ok(cx.run_region(vec![old])?.pop().unwrap_or_default()))
    }),
    (&memref::COPY, copy),
    (&memref::ALLOC, allocate),
    (&memref::ALLOCA, allocate),
    (&memref::DEALLOC, |_| Ok(())),
    (&memref::PREFETCH, |_| Ok(())),
    (&memref::GET_GLOBAL, get_global),
    (&memref::DIM, |cx| match cx.operand(0).view()?.sizes.get(cx.operand(1).number()? as usize) {
        Some(&size) => cx.give(cx.index(size)),
        None => trap("the memref has no such dimension"),
    }),
    (&memref::RANK, |cx| cx.give(cx.index(cx.operand(0).view()?.sizes.len() as i64))),
    (&memref::EXTRACT_STRIDED_METADATA, |cx| {
        let view = cx.operand(0).view()?;
        let numbers: Vec<_> =
            [view.offset].iter().chain(&view.sizes).chain(&view.strides).map(|&number| cx.index(number)).collect();
        cx.give_all([View::whole(view.memory.clone(), &[]).into()].into_iter().chain(numbers))
    }),
    (&memref::CAST, alias),
    (&memref::MEMORY_SPACE_CAST, alias),
    (&memref::ASSUME_ALIGNMENT, alias),
    (&memref::DISTINCT_OBJECTS, alias),
    (&memref::SUBVIEW, subview),
    (&memref::REINTERPRET_CAST, |cx| {
        let [offsets, sizes, strides] = slice(cx)?;
        cx.give(View { memory: cx.operand(0).view()?.memory.clone(), offset: offsets[0], sizes, strides })
    }),
    (&memref::TRANSPOSE, |cx| {
        let (view, order) = (cx.operand(0).view()?, memref::permutation(cx.op));
        let [sizes, strides] = [&view.sizes, &view.strides].map(|list| order.iter().map(|&dim| list[dim]).collect());
        cx.give(View { sizes, strides, ..(*view).clone() })
    }),
    (&memref::COLLAPSE_SHAPE, collapse),
    (&memref::EXPAND_SHAPE, expand),
    (&memref::RESHAPE, |cx| {
        let (view, shape, ty) = (cx.operand(0).view()?, cx.operand(1).view()?, cx.op.operand_type(1).element());
        let sizes = (0..shape.sizes[0])
            .map(|dim| cx.world.load(&shape, shape.position(&[dim]), ty)?.number())
            .collect::<Ran<Few<_>>>()?;
        cx.give(View { offset: view.offset, ..View::whole(view.memory.clone(), &sizes) })
    }),
];

/// Whether a memref of type `ty` lies in workgroup memory.
fn is_workgroup(ty: Type) -> bool {
    layout::space(ty).is_some_and(|space| {
        space.as_i64() == Some(3)
            || AddressSpace::of(space) == Some(AddressSpace::Workgroup)
            || StorageClass::of(space) == Some(StorageClass::Workgroup)
    })
}

/// The scalars from one element of type `element` to the next.
fn lanes(element: Type) -> u64 {
    lane_count(element).unwrap_or(1).next_power_of_two() as u64
}

impl World<'_> {
    /// The step at which `lane` of the element at `position` lies.
    fn step_of(&self, view: &View, position: i64, element: Type, lane: usize) -> u64 {
        (position as u64)
            .saturating_mul(lanes(element))
            .saturating_add(lane as u64)
            .saturating_mul(view.memory.step(self.width(element.element())))
    }

    /// The element of type `element` at `position`.
    pub(super) fn load(&self, view: &View, position: i64, element: Type) -> Ran<Val> {
        by_lane(element, |lane| {
            view.memory.read(
                self.step_of(view, position, element, lane),
                element.element(),
                self.width(element.element()),
            )
        })
    }

    /// Writes the element of type `element` at `position`.
    pub(super) fn store(&self, view: &View, position: i64, element: Type, value: &Val) -> Ran {
        let mut lanes = 0..lane_count(element).unwrap_or(1);
        lanes.try_for_each(|lane| {
            view.memory.write(
                self.step_of(view, position, element, lane),
                self.width(element.element()),
                value.lane(lane),
            )
        })
    }

    /// A new memref of type `ty` with these sizes. A kernel finds poison in it, and the host zeros.
    pub(super) fn allocate(&self, ty: Type, sizes: &[i64]) -> Ran<View> {
        let scalar = ty.element().element();
        let fill = if self.host.is_some() { self.narrowed(Scalar::of(scalar, 0), scalar) } else { Val::Poison };
        let mut view = View::whole(Memory::cells(0, Val::Poison)?, sizes);
        if let Some(layout) =
            layout::strided(ty).filter(|layout| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC))
        {
            (view.offset, view.strides) = (layout.offset, layout.strides[..].into());
        }
        let reach =
            |(&size, &stride): (&i64, &i64)| (size as u64).saturating_sub(1).saturating_mul(stride.max(0) as u64);
        let end = sizes.iter().zip(&view.strides).map(reach).fold(view.offset.max(0) as u64 + 1, u64::saturating_add);
        let count = if sizes.contains(&0) { 0 } else { end };
        Ok(View { memory: Memory::cells(count.saturating_mul(lanes(ty.element())), fill)?, ..view })
    }

    /// The memref that `name` stands for: the workgroup's if its type says so, and otherwise a new one.
    pub(super) fn variable(&mut self, name: Name, ty: Type, sizes: &[i64]) -> Ran<Val> {
        if let Some(known) = self.shared.get(&name) {
            return Ok(known.clone());
        }
        let view = Val::from(self.allocate(ty, sizes)?);
        self.shared.extend((is_workgroup(ty) && self.host.is_none()).then(|| (name, view.clone())));
        Ok(view)
    }
}

/// The memref that is operand `first`, and the position of the element that the indices after it name.
fn element(cx: &Cx, first: usize) -> Ran<(std::rc::Rc<View>, i64)> {
    let view = cx.operand(first).view()?;
    let position = view.checked_position(&cx.numbers(&cx.op.operands()[first + 1..])?)?;
    Ok((view, position))
}

fn update(cx: &mut Cx, first: usize, change: impl FnOnce(&mut Cx, Val) -> Ran<Val>) -> Ran {
    let ((view, position), ty) = (element(cx, first)?, cx.op.result_type());
    let old = cx.world.load(&view, position, ty)?;
    let new = change(cx, old.clone())?;
    cx.world.store(&view, position, ty, &new)?;
    cx.give(old)
}

/// Copies each element of type `element`.
pub(super) fn copy_elements(worlds: [&World; 2], from: &View, to: &View, element: Type) -> Ran {
    if from.sizes != to.sizes {
        return trap(format_args!("a copy goes from the sizes [{}] to [{}]", List(&from.sizes), List(&to.sizes)));
    }
    shape::positions(&from.sizes).try_for_each(|at| {
        worlds[1].store(to, to.position(&at), element, &worlds[0].load(from, from.position(&at), element)?)
    })
}

fn copy(cx: &mut Cx) -> Ran {
    copy_elements([cx.world; 2], &*cx.operand(0).view()?, &*cx.operand(1).view()?, cx.op.operand_type(0).element())
}

/// The sizes of the memref that the op makes, where `dynamic` has those that its type leaves open.
pub(super) fn allocated_sizes(cx: &Cx, dynamic: &[Value]) -> Ran<Few<i64>> {
    let (dims, mut dynamic) = (cx.op.result_type().dims(), cx.numbers(dynamic)?.into_iter());
    let sizes: Few<_> =
        dims.iter().map(|&size| if size == DYNAMIC { dynamic.next().unwrap_or(0) } else { size }).collect();
    if sizes.iter().any(|&size| size < 0) { trap("the size of an allocation is negative") } else { Ok(sizes) }
}

fn allocate(cx: &mut Cx) -> Ran {
    let (ty, sizes) = (cx.op.result_type(), allocated_sizes(cx, cx.op.operands())?);
    let view = cx.world.variable(Name::Value(address(cx.op.ir), cx.op.result(0)), ty, &sizes)?;
    cx.give(view)
}

fn get_global(cx: &mut Cx) -> Ran {
    let (ty, name) = (cx.op.result_type(), cx.op.attr("name").and_then(Attr::as_symbol).unwrap_or(Sym::new("")));
    if let Some(known) = cx.world.globals.get(&name) {
        return cx.give(known.clone());
    }
    let value = cx.world.variable(Name::Symbol(name), ty, ty.dims())?;
    if !is_workgroup(ty) {
        let (view, initial) =
            (value.view()?, cx.world.module.member(name).and_then(|global| global.attr("initial_value")?.as_dense()));
        for (position, scalar) in initial.into_iter().flat_map(Dense::iter).enumerate() {
            cx.world.store(&view, position as i64, ty.element(), &cx.world.narrowed(scalar, ty.element()))?;
        }
        cx.world.globals.insert(name, value.clone());
    }
    cx.give(value)
}

fn alias(cx: &mut Cx) -> Ran {
    cx.give_all(cx.all(cx.op.operands()))
}

pub(super) fn mixed(cx: &Cx, list: &[Mixed]) -> Ran<Few<i64>> {
    list.iter().map(|item| item.as_dynamic().map_or(Ok(item.size()), |value| cx.get(value).number())).collect()
}

fn slice(cx: &Cx) -> Ran<[Few<i64>; 3]> {
    let Slice { offsets, sizes, strides } = Slice::of(cx.op);
    Ok([mixed(cx, &offsets)?, mixed(cx, &sizes)?, mixed(cx, &strides)?])
}

fn subview(cx: &mut Cx) -> Ran {
    let (view, [offsets, sizes, steps]) = (cx.operand(0).view()?, slice(cx)?);
    if !sizes.contains(&0) {
        view.checked_position(&offsets)?;
        view.checked_position(
            &(0..sizes.len())
                .map(|dim| offsets[dim].saturating_add((sizes[dim] - 1).saturating_mul(steps[dim])))
                .collect::<Few<_>>(),
        )?;
    }
    let strides: Few<_> = steps.iter().zip(&view.strides).map(|(step, stride)| step.wrapping_mul(*stride)).collect();
    let dropped = layout::dropped_by(cx.op).unwrap_or_default();
    cx.give(View {
        memory: view.memory.clone(),
        offset: view.position(&offsets),
        sizes: layout::kept(&sizes, &dropped),
        strides: layout::kept(&strides, &dropped),
    })
}

fn collapse(cx: &mut Cx) -> Ran {
    let (view, groups) = (cx.operand(0).view()?, memref::groups(cx.op));
    let stride = |group: &Few<usize>| {
        group.iter().rfind(|&&dim| view.sizes[dim] != 1).or(group.last()).map_or(1, |&dim| view.strides[dim])
    };
    cx.give(View {
        sizes: layout::collapsed_shape(&view.sizes, &groups),
        strides: groups.iter().map(stride).collect(),
        ..(*view).clone()
    })
}

fn expand(cx: &mut Cx) -> Ran {
    let (view, sizes) = (cx.operand(0).view()?, mixed(cx, &memref::output_shape(cx.op))?);
    let mut strides: Few<_> = std::iter::repeat_n(1, sizes.len()).collect();
    for (group, &stride) in memref::groups(cx.op).iter().zip(&view.strides) {
        group.iter().rev().fold(stride, |stride, &dim| {
            strides[dim] = stride;
            stride.wrapping_mul(sizes[dim])
        });
    }
    cx.give(View { sizes, strides, ..(*view).clone() })
}
