//! The parser of the dialect's types.

use std::sync::LazyLock;

use spirl_ir::prelude::*;

use super::*;
use crate::grammar::operands::{self, Item};

pub fn parse(p: &mut Parser, name: &str) -> Result<Option<Type>> {
    let parse = match name {
        "array" => array,
        "rtarray" => |p: &mut Parser| array_rest(p, Length::Runtime),
        "ptr" => pointer,
        "struct" => structure,
        "matrix" => matrix,
        "coopmatrix" => cooperative_matrix,
        "image" => image,
        "sampled_image" => sampled_image,
        "arm.tensor" => tensor,
        _ => return other(p, name),
    };
    p.enclosed("<>", parse).map(Some)
}

/// A type that others can be made of.
fn part(p: &mut Parser) -> Result<Type> {
    let (at, ty) = (p.pos(), p.ty()?);
    let complaint = match (ty.kind(), ty.dims()) {
        _ if is_part(ty) => return Ok(ty),
        (TypeKind::Integer(..), _) => format!("only 1/8/16/32/64-bit integer type allowed but found '{ty}'"),
        (TypeKind::Vector(_), [1..=4]) => format!("vector element type must be a SPIR-V scalar type but found '{ty}'"),
        (TypeKind::Vector(_), [n]) => format!("vector length has to be less than or equal to 4 but found {n}"),
        (TypeKind::Vector(_), _) => format!("only 1-D vector allowed but found '{ty}'"),
        _ => format!("cannot use '{ty}' to compose SPIR-V types"),
    };
    Err(p.error(at, complaint))
}

/// `, Case`.
fn next_case(p: &mut Parser, def: &EnumDef) -> Result<u32> {
    p.expect(",")?;
    let (at, name) = (p.pos(), p.keyword()?);
    def.case(name).ok_or_else(|| match def.name {
        "spirv.storage_class" => p.error(at, format_args!("unknown storage class: {name}")),
        "spirv.scope" => p.error(at, format_args!("invalid scope <id> attribute specification: {name}")),
        "spirv.coop_matrix_use_khr" => p.error(at, format_args!("invalid use <id> attribute specification: {name}")),
        _ => p.error(at, format_args!("unknown attribute: '{name}'")),
    })
}

fn decoration(p: &mut Parser) -> Result<Decorated> {
    let (at, name) = (p.pos(), p.keyword()?);
    let kind = Decoration::named(name).ok_or_else(|| p.error(at, format_args!("unknown attribute: '{name}'")))?;
    let value = p.eat("=").then(|| p.attr()).transpose()?;
    Ok(Decorated {
        kind,
        value: value.map(|value| value.as_i64().filter(|_| !kind.has_ids()).map_or(value, Attr::i64)),
    })
}

/// `, stride=N` and other decorations, if they are next.
fn stride(p: &mut Parser) -> Result<(u32, Box<[Decorated]>)> {
    let (mut stride, mut decorations) = (0, Vec::new());
    while p.eat(",") {
        if !p.eat("stride") {
            decorations.push(decoration(p)?);
            continue;
        }
        p.expect("=")?;
        let at = p.pos();
        stride = p.integer()?;
        if stride == 0 {
            return Err(p.error(at, "ArrayStride must be greater than zero"));
        }
    }
    Ok((stride, decorations.into()))
}

fn array(p: &mut Parser) -> Result<Type> {
    let at = p.pos();
    if let Some(name) = p.optional_symbol_name()? {
        p.dimension_separator()?;
        return array_rest(p, Length::Spec(name));
    }
    match *p.dimensions(false)? {
        [0] => Err(p.error(at, "expected array length greater than 0")),
        [count] if count <= u32::MAX.into() => array_rest(p, Length::Fixed(count as u32)),
        [_] => Err(p.error(at, "expected array length that fits in 32 bits")),
        _ => Err(p.error(at, "expected single integer for array element count")),
    }
}

fn array_rest(p: &mut Parser, length: Length) -> Result<Type> {
    let (element, (stride, decorations)) = (part(p)?, stride(p)?);
    Ok(Type::dialect(ArrayType { element, length, stride, decorations }))
}

fn pointer(p: &mut Parser) -> Result<Type> {
    // A pointer to void or to a function is for OpenCL.
    let pointee = if p.at("none") || p.at("(") { p.ty()? } else { part(p)? };
    let storage = StorageClass(next_case(p, StorageClass::DEF)?);
    let (stride, decorations) = stride(p)?;
    Ok(Type::dialect(PointerType { pointee, storage, stride, decorations }))
}

fn member(p: &mut Parser) -> Result<Member> {
    let mut member = Member::new(p.ty()?, None);
    if p.eat("[") {
        member.offset = p.optional_integer()?;
        if !p.at("]") {
            member.offset.map_or(Ok(()), |_| p.expect(","))?;
            member.decorations = p.list(decoration)?;
        }
        p.expect("]")?;
    }
    Ok(member)
}

fn structure(p: &mut Parser) -> Result<Type> {
    let (at, name) = (p.pos(), p.optional_keyword_or_string()?);
    if let Some(name) = name {
        match (p.at(">"), p.open_types.contains(&name)) {
            (true, true) => return Ok(Type::dialect(StructRef(name))),
            (true, false) => return Err(p.error(at, "recursive struct reference not nested in struct definition")),
            (false, true) => return Err(p.error(at, "identifier already used for an enclosing struct")),
            (false, false) => p.expect(",")?,
        }
    }
    p.expect("(")?;
    p.open_types.extend(name);
    let members = if p.at(")") { Ok(Vec::new()) } else { p.list(member) };
    name.inspect(|_| _ = p.open_types.pop());
    let members = members?;
    if members.iter().any(|member| member.offset.is_some() != members[0].offset.is_some()) {
        return Err(p.error(at, "offset specification must be given for all members"));
    }
    p.expect(")")?;
    let decorations = if p.eat(",") { p.list(decoration)? } else { Vec::new() };
    let ty = StructType::new(name, members, decorations).intern();
    if name.is_some() && p.open_types.is_empty() {
        super::check_finite(ty).map_err(|complaint| p.error(at, complaint))?;
    }
    // How much of a cycle is spelt out depends on where it is entered, so only closed bodies are compared.
    let closed = name.filter(|_| p.open_types.is_empty() || !super::structs::leads_to_reference(ty));
    match closed.map(|name| (name, p.declare(Attr::of_type(Type::dialect(StructRef(name))), Attr::of_type(ty)))) {
        Some((name, first)) if first != Attr::of_type(ty) => {
            Err(p.error(at, format_args!("struct '{name}' was already defined with another body: {first}")))
        }
        _ => Ok(ty),
    }
}

fn matrix(p: &mut Parser) -> Result<Type> {
    let at = p.pos();
    let is_integer = p.peek().is_ascii_digit() && p.optional_integer::<i64>().is_ok_and(|count| count.is_some());
    p.seek(at);
    let columns = match *if is_integer { p.dimensions(false)? } else { Vec::new() } {
        [columns @ 2..=4] => columns as u32,
        [_] => return Err(p.error(at, "matrix is expected to have 2, 3, or 4 columns")),
        _ => return Err(p.error(at, "expected single unsigned integer for number of columns")),
    };
    let (at, column) = (p.pos(), p.ty()?);
    let complaint = match column.dims() {
        _ if !column.is_vector() => format!("matrix must be composed using vector type, got '{column}'"),
        [2..=4] if column.element().is_float() => return Ok(Type::dialect(MatrixType { column, columns })),
        [2..=4] => format!("matrix columns' elements must be of Float type, got '{}'", column.element()),
        [size] => format!(
            "matrix columns size has to be less than or equal to 4 and greater than or equal 2, but found {size}"
        ),
        _ => format!("only 1-D vector allowed but found '{column}'"),
    };
    Err(p.error(at, complaint))
}

fn cooperative_matrix(p: &mut Parser) -> Result<Type> {
    let at = p.pos();
    let shape = p.dimensions(false)?.try_into().map_err(|_| p.error(at, "expected row and column count"))?;
    let (element, scope) = (part(p)?, Scope(next_case(p, Scope::DEF)?));
    let usage = CooperativeMatrixUse(next_case(p, CooperativeMatrixUse::DEF)?);
    Ok(Type::dialect(CooperativeMatrixType { shape, element, scope, usage }))
}

fn image(p: &mut Parser) -> Result<Type> {
    let (at, element) = (p.pos(), if p.eat("none") { Type::NONE } else { part(p)? });
    let defs = [Dim::DEF, ImageDepth::DEF, ImageArrayed::DEF, ImageSampling::DEF, SamplerUse::DEF, ImageFormat::DEF];
    let mut words = defs.into_iter().map(|def| next_case(p, def)).collect::<Result<Vec<_>>>()?;
    if p.at(",") {
        words.push(next_case(p, AccessQualifier::DEF)?);
    }
    ImageType::from_words(element, &words).map(Type::dialect).ok_or_else(|| p.error(at, "invalid image type"))
}

impl ImageType {
    /// The image whose instruction has these operands after the sampled type.
    pub(crate) fn from_words(element: Type, words: &[u32]) -> Option<Self> {
        let (&[dim, depth, arrayed, sampling, sampler_use, format], access) = words.split_first_chunk()?;
        let valid = |def: &'static EnumDef, word| def.is_valid(word).then(|| def.attr(word));
        Some(Self {
            element,
            dim: Dim::of(valid(Dim::DEF, dim))?,
            depth: ImageDepth::of(ImageDepth::DEF.attr(depth))?,
            arrayed: ImageArrayed::of(ImageArrayed::DEF.attr(arrayed))?,
            sampling: ImageSampling::of(ImageSampling::DEF.attr(sampling))?,
            sampler_use: SamplerUse::of(SamplerUse::DEF.attr(sampler_use))?,
            format: ImageFormat::of(valid(ImageFormat::DEF, format))?,
            access: match *access {
                [] => None,
                [access] => Some(AccessQualifier::of(valid(AccessQualifier::DEF, access))?),
                _ => return None,
            },
        })
    }
}

fn sampled_image(p: &mut Parser) -> Result<Type> {
    let (at, ty) = (p.pos(), p.ty()?);
    match ty.downcast::<ImageType>().map(|image| image.dim) {
        None => Err(p.error(at, format_args!("sampled image must be composed using image type, got '{ty}'"))),
        Some(dim @ (Dim::SubpassData | Dim::Buffer)) => {
            Err(p.error(at, format_args!("sampled image Dim must not be SubpassData or Buffer, got {dim}")))
        }
        Some(_) => Ok(Type::dialect(SampledImageType(ty))),
    }
}

fn tensor(p: &mut Parser) -> Result<Type> {
    let (at, shape) = (p.pos(), p.shape()?);
    let complaint = match shape.as_deref() {
        Some([]) => "arm.tensors do not support rank zero",
        Some(sizes) if sizes.contains(&0) => "arm.tensors do not support zero dimensions",
        Some(sizes) if sizes.iter().any(|&size| (size == DYNAMIC) != (sizes[0] == DYNAMIC)) => {
            "arm.tensor shape dimensions must be either fully dynamic or completed shaped"
        }
        _ => return Ok(Type::dialect(TensorArmType { shape, element: part(p)? })),
    };
    Err(p.error(at, complaint))
}

fn other(p: &mut Parser, name: &str) -> Result<Option<Type>> {
    static NAMES: LazyLock<HashMap<String, &str>> =
        LazyLock::new(|| CORE.names().filter_map(|name| Some((OtherType::mnemonic(name)?, name))).collect());
    let row = NAMES.get(name).and_then(|name| CORE.named(name)).filter(|row| row.has_result);
    let (at, Some(row)) = (p.pos(), row) else { return Ok(None) };
    let (mut operands, mut decorations) = (Vec::new(), Vec::new());
    if p.eat("<") {
        if !p.at("[") {
            operands = p.list(Parser::attr)?;
        }
        if p.at("[") {
            decorations = p.delimited("[]", decoration)?;
        }
        p.expect(">")?;
    }
    operands::write(&row.operands, operands.iter().copied().map(Item::Attr))
        .map_err(|complaint| p.error(at, format_args!("'!spirv.{name}' {complaint}")))?;
    Ok(Some(Type::dialect(OtherType {
        opcode: row.number,
        operands: operands.into(),
        decorations: decorations.into(),
    })))
}
