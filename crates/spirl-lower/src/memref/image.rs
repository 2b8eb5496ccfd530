//! Memrefs in the `Image` storage class, which are sampled images of one channel.

use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, Refusal, refuse};
use spirl_spirv::types::pointer;
use spirl_spirv::types::{ImageArrayed, ImageDepth, ImageSampling, ImageType, SampledImageType, SamplerUse};
use spirl_spirv::{self as spirv, Dim, ImageFormat, StorageClass};

use super::Buffer;
use crate::Cv;
use crate::expr::emit;

fn image_type(ty: Type) -> Converted<Type> {
    let dim = match ty.dims().len() {
        1 => Dim::Dim1D,
        2 => Dim::Dim2D,
        3 => Dim::Dim3D,
        _ => return refuse("an image has one to three dimensions"),
    };
    let format = match (ty.element().as_float(), ty.element().as_integer()) {
        (Some(FloatKind::F32), _) => ImageFormat::R32f,
        (Some(FloatKind::F16), _) => ImageFormat::R16f,
        (_, Some((32, Signedness::Unsigned))) => ImageFormat::R32ui,
        (_, Some((16, Signedness::Unsigned))) => ImageFormat::R16ui,
        (_, Some((32, _))) => ImageFormat::R32i,
        (_, Some((16, _))) => ImageFormat::R16i,
        _ => return refuse(format_args!("no image format holds {}", ty.element())),
    };
    Ok(Type::dialect(ImageType {
        element: ty.element(),
        dim,
        depth: ImageDepth::Unknown,
        arrayed: ImageArrayed::NonArrayed,
        sampling: ImageSampling::Single,
        sampler_use: SamplerUse::Needed,
        format,
        access: None,
    }))
}

pub(super) fn buffer(ty: Type) -> Converted<Buffer> {
    let pointee = Type::dialect(SampledImageType(image_type(ty)?));
    let (pointer, class, unit) = (pointer(pointee, StorageClass::UniformConstant), StorageClass::Image, ty.element());
    Ok(Buffer {
        pointer,
        pointee,
        class,
        unit,
        unit_pointer: pointer,
        length: None,
        is_array: false,
        is_wrapped: false,
        is_non_private: false,
        packed_bits: None,
        lanes: 1,
    })
}

pub(super) fn lower_load(cv: &mut Cv, op: OpRef) -> Converted {
    let (ty, operands) = (op.operand_type(0), cv.operands(op)?);
    let (image, sampled) = (image_type(ty)?, cv.state.buffer_of(ty)?.pointee);
    let rank = ty.dims().len();
    let order: Few<_> = match ty.as_memref().and_then(|memref| memref.layout) {
        None => (0..rank).collect(),
        Some(layout) => {
            let results = &layout.as_affine_map().ok_or(Refusal(None))?.results;
            results.iter().filter_map(|result| result.as_dim()).map(|dim| dim as usize).collect()
        }
    };
    if !(0..rank).all(|dim| order.contains(&dim)) || order.len() != rank {
        return refuse("the layout of an image must be a permutation");
    }
    let texel = emit(cv, |e| {
        let image = e.op(&spirv::IMAGE, &[e.op(&spirv::LOAD, &[e.of(operands[0])], sampled)], image);
        // The dimension that varies fastest is x.
        let parts: Few<_> = order.iter().rev().map(|&dim| e.of(operands[1 + dim])).collect();
        let coordinates = if rank == 1 {
            parts[0]
        } else {
            e.op(&spirv::COMPOSITE_CONSTRUCT, &parts, Type::vector(&[rank as i64], parts[0].ty))
        };
        e.op(&spirv::IMAGE_FETCH, &[image, coordinates], Type::vector(&[4], ty.element()))
            .extract(0, ty.element())
            .value
    });
    cv.replace(op, &[texel])
}
