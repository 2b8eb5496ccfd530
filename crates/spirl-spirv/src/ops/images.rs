//! The image ops that MLIR has.

use spirl_ir::prelude::*;

use super::constraints::*;
use crate::syntax::{case_of, parse_quoted_attr};
use crate::*;

/// `["Flags"]`, if there are any.
static FLAGS: Directive = Directive {
    name: "ImageOperands",
    parse: |p, state, _| match p.at("[") {
        true => p.enclosed("[]", |p| parse_quoted_attr(p, state, ImageOperands::DEF, "image_operands")).map(drop),
        false => Ok(()),
    },
    print: |p, op, _| {
        p.put(op.attr("image_operands").map(|_| case_of(op, "image_operands")).as_deref().map(|it| ("[\"", it, "\"]")))
    },
};

/// A condition on the image in the first operand.
macro_rules! image_is {
    ($test:expr, $summary:expr) => {
        holds(|op| op.operand_type(0).as_image().is_some_and($test), $summary)
    };
}

const SINGLE: TypeRule = image_is!(
    |it| it.sampling == ImageSampling::Single,
    "the MS operand of the underlying image type must be SingleSampled"
);
const NOT_BUFFER: TypeRule =
    image_is!(|it| it.dim != Dim::Buffer, "the Dim operand of the underlying image must not be Buffer");
const STORAGE: TypeRule = image_is!(
    |it| it.sampler_use != SamplerUse::Needed,
    "the sampled operand of the underlying image must be SamplerUnknown or NoSampler"
);
const GIVES_TEXEL: TypeRule =
    holds(|op| is_texel(op, op.result_type()), "the result component type must match the image sampled type");
const OF_SAMPLED: &str = "type of 'result' matches image type of 'sampled_image'";

const ARGUMENTS: ValueDef = many("operand_arguments", SPIRV);

macro_rules! image_format {
    ($operands:literal, $types:literal, $result:literal) => {
        concat!(
            "$image `,` $coordinate ",
            $operands,
            " custom<ImageOperands>($image_operands) (`,` $operand_arguments^)? ",
            "attr-dict `:` type($image) `,` type($coordinate) ",
            $types,
            " (`,` type($operand_arguments)^)? ",
            $result
        )
    };
}

static ACCESS: OpSpec = OpSpec::NEW
    .attrs(&[optional_attr("image_operands", ImageOperands::ATTR)])
    .results(&[one("result", SAMPLED_TEXEL)])
    .directives(&[&FLAGS])
    .format(image_format!("", "", "`->` type($result)"))
    .verify(verify_operands);
static COMPARE: OpSpec = ACCESS.format(image_format!("`,` $dref", "`,` type($dref)", "`->` type($result)"));

ops! { DIALECT;
    /// The image in a sampled image.
    IMAGE "spirv.Image" = OpSpec::NEW
        .operands(&[one("sampled_image", SAMPLED_IMAGE)])
        .results(&[one("result", IMAGE_TYPE)])
        .types(&[
            derived("result", "sampled_image", |ty| ty.downcast::<SampledImageType>().map_or(ty, |it| it.0), OF_SAMPLED),
        ])
        .with(Traits::PURE)
        .format("$sampled_image attr-dict `:` type($sampled_image)");
    /// The size of an image without levels of detail.
    IMAGE_QUERY_SIZE "spirv.ImageQuerySize" = OpSpec::NEW
        .operands(&[one("image", IMAGE_TYPE)])
        .results(&[one("result", INTEGERS)])
        .with(Traits::PURE)
        .format("$image attr-dict `:` type($image) `->` type($result)")
        .verify(verify_query_size);
    /// Reads a texel of a storage image.
    IMAGE_READ "spirv.ImageRead" = ACCESS
        .operands(&[one("image", IMAGE_TYPE), one("coordinate", NUMBERS), ARGUMENTS])
        .results(&[one("result", NUMBERS)])
        .types(&[STORAGE, GIVES_TEXEL]);
    /// Writes a texel of a storage image.
    IMAGE_WRITE "spirv.ImageWrite" = ACCESS
        .operands(&[one("image", IMAGE_TYPE), one("coordinate", NUMBERS), one("texel", NUMBERS), ARGUMENTS])
        .results(&[])
        .types(&[
            STORAGE,
            image_is!(
                |it| it.dim != Dim::SubpassData,
                "the Dim operand of the underlying image must not be SubpassData"
            ),
            holds(|op| is_texel(op, op.operand_type(2)), "the texel component type must match the image sampled type"),
        ])
        .format(image_format!("`,` $texel", "`,` type($texel)", ""));
    /// Reads a texel of an image that is meant for sampling.
    IMAGE_FETCH "spirv.ImageFetch" = ACCESS
        .operands(&[one("image", IMAGE_TYPE), one("coordinate", INTEGERS), ARGUMENTS])
        .results(&[one("result", FETCHED_TEXEL)])
        .types(&[
            image_is!(|it| it.dim != Dim::Cube, "the Dim operand of the underlying image must not be Cube"),
            image_is!(
                |it| it.sampler_use == SamplerUse::Needed,
                "the sampled operand of the underlying image must be NeedSampler"
            ),
            GIVES_TEXEL,
        ]);
    /// Samples at the level of detail that the neighbouring fragments imply.
    IMAGE_SAMPLE_IMPLICIT_LOD "spirv.ImageSampleImplicitLod" = ACCESS
        .operands(&[one("image", SAMPLED_IMAGE), one("coordinate", FLOATS), ARGUMENTS])
        .types(&[NOT_BUFFER, SINGLE, GIVES_TEXEL]);
    /// Samples at a given level of detail, or with given gradients.
    IMAGE_SAMPLE_EXPLICIT_LOD "spirv.ImageSampleExplicitLod" = ACCESS
        .attrs(&[required("image_operands", ImageOperands::ATTR)])
        .operands(&[one("image", SAMPLED_IMAGE), one("coordinate", NUMBERS), ARGUMENTS])
        .types(&[
            NOT_BUFFER,
            SINGLE,
            GIVES_TEXEL,
            holds(
                |op| flags(op).has(ImageOperands::Lod | ImageOperands::Grad),
                "either Lod or Grad image operands must be present"
            ),
        ]);
    /// Compares with a depth at a projected coordinate, at the implied level of detail.
    IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD "spirv.ImageSampleProjDrefImplicitLod" = COMPARE
        .operands(&[one("image", SAMPLED_IMAGE), one("coordinate", NUMBERS), one("dref", FLOAT32), ARGUMENTS])
        .results(&[one("result", TEXEL_PART)])
        .types(&[
            NOT_BUFFER,
            SINGLE,
            derived("result", "image", |ty| ty.as_image().map_or(ty, |it| it.element), OF_SAMPLED),
        ]);
    /// Compares four neighbouring texels with a depth.
    IMAGE_DREF_GATHER "spirv.ImageDrefGather" = COMPARE
        .operands(&[one("image", SAMPLED_IMAGE), one("coordinate", FLOATS), one("dref", FLOAT32), ARGUMENTS])
        .types(&[
            image_is!(
                |it| matches!(it.dim, Dim::Dim2D | Dim::Cube | Dim::Rect),
                "the Dim operand of the underlying image must be Dim2D or Cube or Rect"
            ),
            SINGLE,
            GIVES_TEXEL,
        ])
        .with(Traits::PURE);
}

fn flags(op: OpRef) -> ImageOperands {
    ImageOperands::of(op.attr("image_operands")).unwrap_or(ImageOperands::None)
}

fn is_texel(op: OpRef, ty: Type) -> bool {
    op.operand_type(0).as_image().is_some_and(|image| image.element == Type::NONE || image.element == ty.element())
}

fn verify_operands(op: OpRef) -> Result {
    check_operands(op).map_err(|complaint| op.bare_error(complaint))
}

fn check_operands(op: OpRef) -> Result<(), String> {
    let need = |holds: bool, complaint: &str| if holds { Ok(()) } else { Err(complaint.to_owned()) };
    let (flags, types) = (flags(op), op.ir.types(op.group("operand_arguments")));
    let Some(image) = op.operand_type(0).as_image() else { return Ok(()) };
    let message = "the Image Operands should encode what operands follow, as per Image Operands";
    need(op.attr("image_operands").is_some() || types.is_empty(), message)?;
    let is_explicit = op.is(&IMAGE_SAMPLE_EXPLICIT_LOD);
    let is_implicit = op.is(&IMAGE_SAMPLE_IMPLICIT_LOD) || op.is(&IMAGE_SAMPLE_PROJ_DREF_IMPLICIT_LOD);
    let has_levels = |name: &str| {
        let is_plain = matches!(image.dim, Dim::Dim1D | Dim::Dim2D | Dim::Dim3D | Dim::Cube);
        let prefix = format!("{name} must only be used with an image type that has a");
        need(is_plain, &format!("{prefix} dim operand of 1D, 2D, 3D, or Cube"))?;
        need(image.sampling == ImageSampling::Single, &format!("{prefix} MS operand of 0"))
    };
    let has_both = flags.has(ImageOperands::Lod) && flags.has(ImageOperands::Grad);
    need(!has_both, "it is invalid to set both the Lod and Grad bits")?;
    let mut rest = &types[..];
    for row in ImageOperands::KIND.rows(flags.0) {
        let given = rest.split_off(..row.operands.len());
        let missing = |count| format!("{} operand requires {count}", row.name);
        match ImageOperands(row.number) {
            ImageOperands::Bias => {
                need(is_implicit, "Bias is only valid with implicit-lod instructions")?;
                need(
                    given.ok_or_else(|| missing("1 argument"))?[0].is_float(),
                    "Bias must be a floating-point type scalar",
                )?;
                has_levels("Bias")?;
            }
            ImageOperands::Lod => {
                need(is_explicit || op.is(&IMAGE_FETCH), "Lod is only valid with explicit-lod and fetch instructions")?;
                let level = given.ok_or_else(|| missing("1 argument"))?[0];
                need(
                    !is_explicit || level.is_float(),
                    "for sampling operations, Lod must be a floating-point type scalar",
                )?;
                need(is_explicit || level.is_integer(), "for fetch operations, Lod must be an integer type scalar")?;
                has_levels("Lod")?;
            }
            ImageOperands::Grad => {
                need(is_explicit, "Grad is only valid with explicit-lod instructions")?;
                let gradients = given.ok_or_else(|| missing("2 arguments (scalars or vectors)"))?;
                let coordinates = op.operand_type(1).member_count().unwrap_or(1);
                let wanted = coordinates - u32::from(image.arrayed == ImageArrayed::Arrayed && coordinates > 1);
                let vectors = gradients.iter().all(|ty| ty.is_vector());
                let scalars = gradients.iter().all(|ty| ty.is_float());
                need(vectors || scalars, "Grad arguments must be a scalar or vector of floating-point type")?;
                need(
                    gradients.iter().all(|ty| ty.member_count().unwrap_or(1) == wanted),
                    "number of components of each Grad argument must equal the number of components in coordinate, \
                    minus the array layer component, if present",
                )?;
                need(
                    gradients.iter().all(|ty| ty.element().is_float()),
                    "Grad arguments must be a vector of floating-point type",
                )?;
            }
            _ => _ = given.ok_or_else(|| missing("1 argument"))?,
        }
    }
    need(rest.is_empty(), "too many image operand arguments have been provided")
}

fn verify_query_size(op: OpRef) -> Result {
    let Some(image) = op.operand_type(0).as_image() else { return Ok(()) };
    let dimensions = match image.dim {
        Dim::Dim1D | Dim::Buffer => 1,
        Dim::Dim2D | Dim::Cube | Dim::Rect => 2,
        Dim::Dim3D => 3,
        _ => return Err(op.bare_error("the Dim operand of the image type must be 1D, 2D, 3D, Buffer, Cube, or Rect")),
    };
    let has_levels = image.sampling == ImageSampling::Single && image.sampler_use == SamplerUse::Needed;
    if has_levels && !matches!(image.dim, Dim::Buffer | Dim::Rect) {
        return Err(
            op.bare_error("if Dim is 1D, 2D, 3D, or Cube, it must also have either an MS of 1 or a Sampled of 0 or 2")
        );
    }
    let (wanted, found) = (dimensions + image.arrayed as u32, op.result_type().member_count().unwrap_or(1));
    if wanted != found {
        return Err(op.bare_error(format_args!(
            "expected the result to have {wanted} component(s), but found {found} component(s)"
        )));
    }
    Ok(())
}
