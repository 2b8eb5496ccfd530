//! The types of views: what a slice, a reshape, a transposition or a cast does to sizes, strides and offset.

use spirl_ir::prelude::*;
use spirl_ir::{MemRefType, Strided};

use super::{Groups, Slice};
use crate::mixed::{self, Mixed, size_product, size_sum};

/// The strides and offset of a memref type, if its layout can be put that way.
pub fn strided(ty: Type) -> Option<Strided> {
    ty.as_memref()?.strided()
}

/// The memory space of a memref type, unless it is the default one.
pub fn space(ty: Type) -> Option<Attr> {
    ty.as_memref()?.space
}

/// Whether `ty` is a memref type with the default, row-major layout.
pub fn is_identity(ty: Type) -> bool {
    ty.as_memref().is_some_and(|memref| memref.layout.is_none())
        || strided(ty).is_some_and(|layout| layout.offset == 0 && *layout.strides == [1])
}

/// How many numbers in the layout of a memref type are left for its allocation to give.
pub fn symbol_count(ty: Type) -> usize {
    match ty.as_memref().and_then(|memref| memref.layout).map(Attr::kind) {
        Some(AttrKind::AffineMap(map)) => map.symbols as usize,
        Some(AttrKind::Strided(layout)) => {
            mixed::dynamic_count(&layout.strides) + usize::from(layout.offset == DYNAMIC)
        }
        _ => 0,
    }
}

/// A memref type with the elements and memory space of `ty`, and this shape and layout.
pub fn relaid(ty: Type, shape: &[i64], layout: Option<Strided>) -> Type {
    Type::memref(shape, ty.element(), layout.map(|layout| Attr::new(AttrKind::Strided(layout))), space(ty))
}

/// The memref type `ty` with another shape and the same layout.
pub fn resized(ty: Type, shape: &[i64]) -> Type {
    Type::memref(shape, ty.element(), ty.as_memref().and_then(|memref| memref.layout), space(ty))
}

/// The type of a subview of `source` that drops no dimension.
pub fn sliced(source: Type, slice: &Slice) -> Option<Type> {
    let Strided { strides, offset } = strided(source)?;
    let scaled = |(index, &stride): (&Mixed, &i64)| size_product(index.size(), stride);
    let offset = slice.offsets.iter().zip(&strides).map(scaled).fold(offset, size_sum);
    let strides = slice.strides.iter().zip(&strides).map(scaled).collect();
    Some(relaid(source, &mixed::sizes(&slice.sizes), Some(Strided { strides, offset })))
}

/// Whether `reduced` is `shape` without some dimensions of size one.
pub fn is_reduction(shape: &[i64], reduced: &[i64]) -> bool {
    let mut rest = reduced.iter().peekable();
    shape.iter().all(|size| rest.next_if_eq(&size).is_some() || *size == 1) && rest.peek().is_none()
}

/// Which dimensions of the slice type `full` are missing from `reduced`. Strides tell those of size one apart.
pub fn dropped_dimensions(full: Type, reduced: Type) -> Option<Few<bool>> {
    let (from, to) = (strided(full)?, strided(reduced)?);
    let mut rest = reduced.dims().iter().zip(&to.strides).rev().peekable();
    // Of equal candidates, the outer ones go.
    let dimensions = full.dims().iter().zip(&from.strides).rev();
    let dropped = dimensions.map(|own| rest.next_if_eq(&own).map_or((*own.0 == 1).then_some(true), |_| Some(false)));
    let dropped: Few<_> = dropped.collect::<Option<_>>()?;
    rest.peek().is_none().then(|| dropped.into_iter().rev().collect())
}

/// Which dimensions of its source a `memref.subview` drops.
pub fn dropped_by(subview: OpRef) -> Option<Few<bool>> {
    dropped_dimensions(sliced(subview.operand_type(0), &Slice::of(subview))?, subview.result_type())
}

/// The items that are not `dropped`.
pub fn kept<T: Copy>(items: &[T], dropped: &[bool]) -> Few<T> {
    items.iter().zip(dropped).filter(|(_, dropped)| !**dropped).map(|(&item, _)| item).collect()
}

/// The strided type `ty` without the `dropped` dimensions.
pub fn reduced(ty: Type, dropped: &[bool]) -> Option<Type> {
    let Strided { strides, offset } = strided(ty)?;
    Some(relaid(ty, &kept(ty.dims(), dropped), Some(Strided { strides: kept(&strides, dropped)[..].into(), offset })))
}

/// The type of `source` expanded to `shape`.
pub fn expanded(source: Type, shape: &[i64], groups: &Groups) -> Option<Type> {
    if is_identity(source) {
        return Some(relaid(source, shape, None));
    }
    let layout = strided(source)?;
    let mut strides = vec![1; shape.len()];
    for (group, &stride) in groups.iter().zip(&layout.strides) {
        group.iter().rev().fold(stride, |stride, &dimension| {
            strides[dimension] = stride;
            size_product(stride, shape[dimension])
        });
    }
    Some(relaid(source, shape, Some(Strided { strides: strides.into(), offset: layout.offset })))
}

/// The size of each group of dimensions of `shape`.
pub fn collapsed_shape(shape: &[i64], groups: &Groups) -> Few<i64> {
    let size = |group: &Few<usize>| match group.iter().any(|&dimension| shape[dimension] == DYNAMIC) {
        true => DYNAMIC,
        false => group.iter().map(|&dimension| shape[dimension]).fold(1, size_product),
    };
    groups.iter().map(size).collect()
}

/// The type of `source` collapsed, unless the dimensions of a group are known not to be contiguous.
pub fn collapsed(source: Type, groups: &Groups) -> Option<Type> {
    let (shape, result) = (source.dims(), collapsed_shape(source.dims(), groups));
    if is_identity(source) {
        return Some(relaid(source, &result, None));
    }
    let layout = strided(source)?;
    let stride_of = |group: &Few<usize>| {
        // The stride of a dimension of size one means nothing.
        let last = group.iter().rposition(|&dimension| shape[dimension] != 1).unwrap_or(0);
        let innermost = *group.get(last)?;
        let own = if shape[innermost] == DYNAMIC && last > 0 { DYNAMIC } else { layout.strides[innermost] };
        let mut stride = own;
        for pair in group.windows(2).rev() {
            stride = size_product(stride, shape[pair[1]]);
            let outer = layout.strides[pair[0]];
            require!(shape[pair[0]] == 1 || may_equal(stride, outer));
        }
        Some(own)
    };
    let strides = groups.iter().map(stride_of).collect::<Option<_>>()?;
    Some(relaid(source, &result, Some(Strided { strides, offset: layout.offset })))
}

/// The type of `source` with dimension `permutation[i]` as dimension `i`.
pub fn transposed(source: Type, permutation: &[usize]) -> Option<Type> {
    let Strided { strides, offset } = strided(source)?;
    let permuted = |items: &[i64]| permutation.iter().map(|&dimension| items[dimension]).collect::<Box<_>>();
    Some(relaid(source, &permuted(source.dims()), Some(Strided { strides: permuted(&strides), offset })))
}

/// Whether two sizes could be equal at run time.
pub fn may_equal(a: i64, b: i64) -> bool {
    a == b || a == DYNAMIC || b == DYNAMIC
}

/// Whether a `memref.cast` can go from one type to the other.
pub fn can_cast(from: Type, to: Type) -> bool {
    let (Some(a), Some(b)) = (from.as_memref(), to.as_memref()) else { return false };
    let has_like_strides = |(x, y): (Strided, Strided)| {
        let is_unit = |dimension: usize| from.dims()[dimension] == 1 || to.dims()[dimension] == 1;
        may_equal(x.offset, y.offset)
            && x.strides.iter().zip(&y.strides).enumerate().all(|(index, (&x, &y))| is_unit(index) || may_equal(x, y))
    };
    (a.element, a.space) == (b.element, b.space)
        && from.has_compatible_shape(to)
        && match (&a.shape, &b.shape) {
            (Some(_), Some(_)) => a.layout == b.layout || a.strided().zip(b.strided()).is_some_and(has_like_strides),
            (a, b) => a.is_some() || b.is_some(),
        }
}

/// Whether a `memref.memory_space_cast` can go from one type to the other.
pub fn differ_in_space_alone(from: Type, to: Type) -> bool {
    from.as_memref().zip(to.as_memref()).is_some_and(|(a, b)| MemRefType { space: b.space, ..a.clone() } == *b)
}

/// Whether the ranked type `to` says nothing that `from` does not, so a user of the cast can take its source.
pub fn only_forgets(from: Type, to: Type) -> bool {
    let all = |ty: Type| strided(ty).map(|layout| [ty.dims(), &layout.strides, &[layout.offset]].concat());
    all(from)
        .zip(all(to))
        .is_some_and(|(from, to)| from.iter().zip(to).all(|(&from, to)| from == to || from != DYNAMIC))
}

/// Whether neighbours along the last dimension are known to be neighbours in memory.
pub fn has_dense_rows(ty: Type) -> bool {
    is_identity(ty) || strided(ty).is_some_and(|layout| layout.strides.last().is_none_or(|&stride| stride == 1))
}
