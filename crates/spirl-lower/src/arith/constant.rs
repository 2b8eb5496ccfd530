//! Constants.

use spirl_dialects::{index, tensor};
use spirl_ir::prelude::*;
use spirl_pass::convert::{Converted, refuse};

use crate::Cv;
use crate::expr::constant;

/// Lowers any op that is a constant of numbers.
pub fn lower_constant(cv: &mut Cv, op: OpRef) -> Converted {
    let (ty, value) = (cv.result_type(op)?, op.ir.constant(op.result(0)).unwrap_or_else(Attr::unit));
    let element = cv.convert_type(op.result_type().element())?;
    let ty = if is_lone_element(cv, op) { element } else { ty };
    // The index dialect defines its constants as cut to the target's width, and folds on that footing.
    let value = match value.as_splat().filter(|_| op.is(&index::CONSTANT)) {
        Some(number) => Attr::splat(ty, number.to_bits().resize(ty.storage_width(), true)),
        None => value,
    };
    let is_ready = value.ty() == Some(ty) && !matches!(value.kind(), AttrKind::Resource(..));
    let value = if is_ready { value } else { convert_constant(cv, op, value, ty, element)? };
    let result = if value.ty() == Some(ty) {
        constant(cv, value)
    } else {
        cv.value_with(&spirl_spirv::CONSTANT, &[], ty, &[("value", value)])
    };
    cv.replace(op, &[result])
}

/// Whether `op` gives a tensor of one element that is only indexed, for which that element can stand.
fn is_lone_element(cv: &Cv, op: OpRef) -> bool {
    let ty = op.result_type();
    ty.is_tensor()
        && ty.element_count() == Some(1)
        && op.ir.users(op.result(0)).all(|user| op.ir.is(user, &tensor::EXTRACT) && cv.state.converts(&tensor::EXTRACT))
}

/// The constant `value`, of `op`, as one of the converted type `ty`, with scalars of type `element`.
pub fn convert_constant(cv: &mut Cv, op: OpRef, value: Attr, ty: Type, element: Type) -> Converted<Attr> {
    let Some(source) = value.ty().filter(|ty| ty.is_shaped()) else {
        return Ok(Attr::splat(ty, convert_scalar(value.as_splat().ok_or_else(Default::default)?, ty)?));
    };
    let resource;
    let dense = match value.kind() {
        AttrKind::Dense(dense) if source.element().is_scalar() => dense,
        AttrKind::Resource(_, name) => {
            resource = resource_elements(cv, op, source, *name)?;
            &resource
        }
        _ => return refuse("only dense constants of numbers are lowered"),
    };
    let stored = dense.iter().take(if dense.is_splat() { 1 } else { usize::MAX });
    let scalars = stored.map(|scalar| convert_scalar(scalar, element)).collect::<Converted<Vec<_>>>()?;
    Ok(match &scalars[..] {
        [only] if ty.is_scalar() => Attr::splat(ty, only.clone()),
        _ if ty.is_vector() => Attr::dense(ty, scalars),
        _ => Attr::dense(Type::tensor(&[dense.len() as i64], element), scalars),
    })
}

fn convert_scalar(scalar: Scalar, ty: Type) -> Converted<Scalar> {
    let width = ty.storage_width();
    Ok(match (scalar, ty.as_float()) {
        (Scalar::Float(float), Some(kind)) => float.convert(kind).0.into(),
        (Scalar::Int(int), _)
            if int.width() > width && int.active_bits() > width && int.not().active_bits() >= width =>
        {
            return refuse(format_args!("{} does not fit in an index of {width} bits", int.to_big(true)));
        }
        (scalar, _) => {
            let bits = scalar.to_bits();
            bits.resize(width, bits.width() > 1).into()
        }
    })
}

fn resource_elements(cv: &mut Cv, op: OpRef, ty: Type, name: Sym) -> Converted<Dense> {
    let blob = cv.state.resources.iter().find(|resource| resource.name == name).and_then(|resource| resource.blob());
    let sizes = [
        Some(Dense::element_size(ty)),
        ty.element_count().and_then(|count| Dense::element_size(ty).checked_mul(count as usize)),
    ];
    let problem = match blob {
        Some(bytes) if sizes.contains(&Some(bytes.len())) => return Ok(Dense::from_bytes(ty, bytes)),
        Some(_) => "resource is not a valid buffer",
        None => "could not find resource blob",
    };
    let error = op.bare_error(problem).and(spirl_pass::convert::Conversion::failure(&cv.state, op, Default::default()));
    cv.fail(error)
}
