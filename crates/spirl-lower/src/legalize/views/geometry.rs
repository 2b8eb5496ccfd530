//! What each kind of view does to the offset, sizes and strides.

use spirl_dialects::arith;
use spirl_dialects::memref::{self, Slice, layout};
use spirl_dialects::mixed::{self, Mixed};
use spirl_ir::prelude::*;

use super::Folder;

/// What a view looks into.
#[derive(Clone, Copy, Debug)]
pub(super) enum Buffer {
    /// A memref that is no view.
    Known(Value),
    /// The carried buffer with this number, which has elements of this type.
    Numbered(Value, Type),
    /// A memref of bytes, from this byte on, as elements of this type.
    Bytes(Value, Mixed, Type),
}

/// Where the elements of a memref lie in a buffer, counted in elements.
#[derive(Clone, Debug)]
pub(super) struct View {
    pub buffer: Buffer,
    pub offset: Mixed,
    pub sizes: Few<Mixed>,
    pub strides: Few<Mixed>,
}

/// The strides of dimensions of these sizes that lie one inside the other, the innermost `stride` apart.
fn nested_strides(b: &mut Builder, sizes: &[Mixed], stride: Mixed) -> Few<Mixed> {
    let mut strides: Few<_> = std::iter::repeat_n(stride, sizes.len()).collect();
    (1..sizes.len()).rev().for_each(|inner| strides[inner - 1] = strides[inner].times(b, sizes[inner]));
    strides
}

impl View {
    /// The view with the offset, sizes and strides in `numbers`.
    pub fn of(buffer: Buffer, numbers: &[Mixed]) -> Self {
        let (sizes, strides) = numbers[1..].split_at(numbers.len() / 2);
        Self { buffer, offset: numbers[0], sizes: sizes.into(), strides: strides.into() }
    }

    /// Its offset, sizes and strides.
    pub fn numbers(&self) -> Vec<Mixed> {
        [&[self.offset], &self.sizes[..], &self.strides[..]].concat()
    }

    /// The position in the buffer of the element at `indices`.
    pub fn position(&self, b: &mut Builder, indices: impl IntoIterator<Item = Mixed>) -> Mixed {
        indices.into_iter().zip(&self.strides).fold(self.offset, |sum, (index, &stride)| {
            let term = index.times(b, stride);
            sum.plus(b, term)
        })
    }

    /// A row-major view with these sizes from the same start.
    fn reshaped(self, b: &mut Builder, sizes: Few<Mixed>) -> Self {
        Self { strides: nested_strides(b, &sizes, Mixed::Static(1)), sizes, ..self }
    }

    fn sliced(self, b: &mut Builder, op: Op) -> Self {
        let (slice, dropped) = (Slice::of(b.view(op)), layout::dropped_by(b.view(op)).unwrap_or_default());
        let strides: Few<_> =
            self.strides.iter().zip(slice.strides).map(|(stride, step)| stride.times(b, step)).collect();
        let (sizes, strides) = (layout::kept(&slice.sizes, &dropped), layout::kept(&strides, &dropped));
        Self { offset: self.position(b, slice.offsets), sizes, strides, ..self }
    }

    fn expanded(self, b: &mut Builder, op: Op) -> Self {
        let (sizes, groups) = (memref::output_shape(b.view(op)), memref::groups(b.view(op)));
        let split = |(group, &stride): (&Few<usize>, _)| nested_strides(b, &sizes[group[0]..][..group.len()], stride);
        let mut strides: Few<_> = groups.iter().zip(&self.strides).flat_map(split).collect();
        strides.resize(sizes.len(), Mixed::Static(1));
        Self { sizes, strides, ..self }
    }

    fn collapsed(self, b: &mut Builder, op: Op) -> Self {
        let groups = memref::groups(b.view(op));
        let merge = |group: &Few<usize>| {
            let size = group.iter().fold(Mixed::Static(1), |size, &dimension| size.times(b, self.sizes[dimension]));
            // The stride of a dimension of size one means nothing, and that may only show at run time.
            let stride =
                group[1..].iter().fold(self.strides[group[0]], |outer, &dimension| match self.sizes[dimension] {
                    Mixed::Static(1) => outer,
                    Mixed::Dynamic(size) if !layout::is_identity(b.ty(b.operand(op, 0))) => {
                        let [one, outer, own] =
                            [Mixed::Static(1), outer, self.strides[dimension]].map(|number| number.value(b));
                        let is_unit = arith::cmpi(b, arith::IntPredicate::Eq, size, one);
                        Mixed::Dynamic(arith::select(b, is_unit, outer, own))
                    }
                    _ => self.strides[dimension],
                });
            (size, stride)
        };
        let (sizes, strides) = groups.iter().map(merge).unzip();
        Self { sizes, strides, ..self }
    }
}

impl Folder<'_> {
    /// The first result of the view op `op`, whose first operand is `source`.
    pub(super) fn derive(&self, b: &mut Builder, op: Op, source: View) -> Result<View> {
        let (def, ty) = (b.def(op), b.result_type(op));
        Ok(match def {
            _ if *def == memref::SUBVIEW => source.sliced(b, op),
            _ if *def == memref::EXPAND_SHAPE => source.expanded(b, op),
            _ if *def == memref::COLLAPSE_SHAPE => source.collapsed(b, op),
            _ if *def == memref::EXTRACT_STRIDED_METADATA => View::of(source.buffer, &[Mixed::Static(0)]),
            _ if *def == memref::REINTERPRET_CAST => {
                let Slice { offsets, sizes, strides } = Slice::of(b.view(op));
                View { offset: offsets[0], sizes, strides, ..source }
            }
            _ if *def == memref::TRANSPOSE => {
                let permuted =
                    |list: &[Mixed]| memref::permutation(b.view(op)).iter().map(|&dimension| list[dimension]).collect();
                View { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source }
            }
            _ if *def == memref::RESHAPE => {
                ensure!(ty.shape().is_some(), b.view(op), "cannot give a memref of unknown rank in a kernel");
                let shape = self.view(b, b.operand(op, 1))?;
                let size = |(dimension, &size): (i64, &i64)| {
                    let loaded =
                        (size == DYNAMIC).then(|| self.load(b, &shape, &[Mixed::Static(dimension)])).transpose()?;
                    let index = |size| {
                        if b.ty(size).is_index() { size } else { b.value(&arith::INDEX_CAST, &[size], Type::INDEX) }
                    };
                    Ok(loaded.map(index).map_or(Mixed::Static(size), Mixed::Dynamic))
                };
                let sizes = (0..).zip(ty.dims()).map(size).collect::<Result<_>>()?;
                source.reshaped(b, sizes)
            }
            _ if *def == memref::VIEW => {
                let Buffer::Known(bytes) = source.buffer else {
                    return Err(b.view(op).error("must look directly into a buffer"));
                };
                let start = source.offset.plus(b, Mixed::Dynamic(b.operand(op, 1)));
                View::of(Buffer::Bytes(bytes, start, ty.element()), &[Mixed::Static(0)])
                    .reshaped(b, mixed::merge(ty.dims(), b.group(op, "sizes")))
            }
            // A cast may know numbers that its source does not.
            _ => match super::stated(ty).filter(|stated| stated.len() == 1 + 2 * source.sizes.len()) {
                Some(stated) => {
                    let best =
                        |(own, stated): (Mixed, i64)| if stated == DYNAMIC { own } else { Mixed::Static(stated) };
                    View::of(source.buffer, &source.numbers().into_iter().zip(stated).map(best).collect::<Vec<_>>())
                }
                None => source,
            },
        })
    }
}
