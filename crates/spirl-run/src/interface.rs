//! What a host must know of a SPIR-V module: its entry points, their workgroup sizes and their buffers.

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, ExecutionMode, ExecutionModel, Length, SpirvType, StorageClass};

use crate::array::parse_scalar;

/// A buffer that an entry point uses.
#[derive(Clone, Debug)]
pub struct Resource {
    /// The name of its variable.
    pub name: Sym,
    /// Its descriptor set and its binding.
    pub place: [u32; 2],
    /// Whether it is a uniform buffer rather than a storage buffer.
    pub is_uniform: bool,
    /// Its size in bytes, without any array of unknown length at its end.
    pub size: u64,
    /// The stride of that array, if there is one.
    pub stride: Option<u32>,
}

/// A compute entry point.
#[derive(Clone, Debug)]
pub struct EntryPoint {
    /// The name that the host knows it by.
    pub name: Sym,
    /// The name of its function.
    pub function: Sym,
    /// The size of its workgroups.
    pub size: [u32; 3],
    /// The buffers that it uses, by set and binding.
    pub resources: Vec<Resource>,
    /// The size in bytes of its push constants.
    pub push_size: u64,
    /// The specialization constants that are given a value, by id.
    pub(crate) specializations: Vec<(u32, Int)>,
    /// The first variable that it uses that is no buffer, such as an image.
    other: Option<Sym>,
}

/// The data for a dispatch.
#[derive(Clone, Default)]
pub(crate) struct Inputs {
    /// Each buffer by set and binding.
    pub buffers: Vec<([u32; 2], Vec<u8>)>,
    pub push: Vec<u8>,
}

/// The bytes that a value of type `ty` spans by its explicit layout, and the stride of any open array at its end.
fn extent(ty: Type) -> (u64, Option<u32>) {
    if let Some(last) = ty.as_struct().and_then(|members| members.members.iter().max_by_key(|member| member.offset)) {
        let (size, stride) = extent(last.ty);
        return (u64::from(last.offset.unwrap_or(0)) + size, stride);
    }
    match (ty.as_array(), ty.member(0).zip(ty.member_count())) {
        (Some(array), _) if !matches!(array.length, Length::Fixed(_)) => (0, Some(array.stride)),
        (Some(array), Some((element, count))) => {
            (u64::from(array.stride) * u64::from(count.saturating_sub(1)) + extent(element).0, None)
        }
        (_, Some((member, count))) => (extent(member).0 * u64::from(count), None),
        _ => (u64::from(ty.storage_width().div_ceil(8)), None),
    }
}

/// Visits the ops of `function` and of the functions that it calls.
pub(crate) fn for_each_reachable(module: &OpRef, function: Sym, mut visit: impl FnMut(OpRef)) {
    let (mut seen, mut pending) = (HashSet::from([function]), vec![function]);
    while let Some(function) = pending.pop().and_then(|name| module.member(name)) {
        function.walk(|op| {
            pending.extend(op.attr("callee").and_then(Attr::as_symbol).filter(|&callee| seen.insert(callee)));
            visit(op);
        });
    }
}

/// The value of the specialization constant `name`: the one that is `given` for its id, or else its default.
pub(crate) fn specialized(module: &OpRef, name: Sym, given: &[(u32, Int)]) -> Option<Scalar> {
    let constant = module.member(name)?;
    let default = constant.attr("default_value")?;
    let bits = given.iter().find(|(id, _)| constant.int_attr("spec_id") == Some((*id).into()));
    bits.map_or_else(|| default.as_splat(), |(_, bits)| Some(Scalar::from_bits(default.ty()?, bits.clone())))
}

fn workgroup_size(module: &OpRef, function: Sym, given: &[(u32, Int)]) -> Option<[u32; 3]> {
    let number = |part: &Attr| {
        part.as_splat()
            .or_else(|| specialized(module, part.as_symbol()?, given))
            .map(|scalar| scalar.to_bits().low_u64() as u32)
    };
    let parts =
        |op: OpRef, name| op.attr(name)?.as_array()?.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok();
    // A constant with this built-in outranks the execution mode.
    let built_in = module
        .children()
        .filter(|op| op.attr("built_in").and_then(Attr::as_str).is_some_and(|name| &*name == "WorkgroupSize"));
    let is_size = |op: &OpRef| {
        matches!(
            ExecutionMode::of(op.attr("execution_mode")),
            Some(ExecutionMode::LocalSize | ExecutionMode::LocalSizeId)
        )
    };
    let modes =
        module.children().filter(|op| op.attr("fn").and_then(Attr::as_symbol) == Some(function)).filter(is_size);
    built_in.filter_map(|op| parts(op, "constituents")).chain(modes.filter_map(|op| parts(op, "values"))).next()
}

impl EntryPoint {
    /// The compute entry points of the `spirv.module` `module`.
    pub fn all(module: OpRef) -> Vec<Self> {
        let is_compute = |op: &OpRef| {
            matches!(
                ExecutionModel::of(op.attr("execution_model")),
                Some(ExecutionModel::GLCompute | ExecutionModel::Kernel)
            )
        };
        module.children().filter(is_compute).filter_map(|op| Self::new(&module, op)).collect()
    }

    fn new(module: &OpRef, op: OpRef) -> Option<Self> {
        let function = op.attr("fn")?.as_symbol()?;
        let (name, size) = (spirv::entry_point_name(op), workgroup_size(module, function, &[]).unwrap_or([1; 3]));
        let mut entry = Self {
            name,
            function,
            size,
            resources: Vec::new(),
            push_size: 0,
            specializations: Vec::new(),
            other: None,
        };
        let mut used = Vec::new();
        for_each_reachable(module, function, |op| used.extend(op.attr("variable").and_then(Attr::as_symbol)));
        used.sort_by_key(|name| name.bytes());
        used.dedup();
        for (name, variable) in used.into_iter().filter_map(|name| Some((name, module.member(name)?))) {
            let pointer = spirv::variable_type(variable)?.as_pointer()?;
            let ((size, stride), is_block) = (
                extent(pointer.pointee),
                pointer.pointee.as_struct().map(|block| block.has(spirv::Decoration::BufferBlock)),
            );
            let place = ["descriptor_set", "binding"].map(|name| variable.int_attr(name).unwrap_or(0) as u32);
            match (pointer.storage, is_block) {
                (StorageClass::PushConstant, _) => entry.push_size = size,
                (StorageClass::StorageBuffer | StorageClass::Uniform, Some(is_old_storage)) => {
                    let is_uniform = pointer.storage == StorageClass::Uniform && !is_old_storage;
                    entry.resources.push(Resource { name, place, is_uniform, size, stride });
                }
                _ => entry.other = entry.other.or(variable.attr("binding").and(Some(name))),
            }
        }
        entry.resources.sort_by_key(|resource| resource.place);
        Some(entry)
    }

    /// The entry point called `name`, or the only one, with values as text for specialization constants.
    pub(crate) fn find(module: OpRef, name: Option<&str>, specializations: &[(u32, String)]) -> Result<Self> {
        let mut entry = crate::program::choose(
            module,
            Self::all(module).into_iter().map(|entry| (entry.name, entry)).collect(),
            name,
        )?;
        for (id, text) in specializations {
            let constant = module.children().find(|op| op.int_attr("spec_id") == Some((*id).into()));
            let constant = constant
                .ok_or_else(|| module.bare_error(format_args!("no specialization constant has the id {id}")))?;
            let ty = constant.attr("default_value").and_then(Attr::ty).unwrap_or(Type::I32);
            entry.specializations.push((*id, parse_scalar(text, ty).map_err(|problem| constant.bare_error(problem))?));
        }
        entry.size = workgroup_size(&module, entry.function, &entry.specializations).unwrap_or(entry.size);
        Ok(entry)
    }

    /// Checks that `inputs` are what it needs.
    pub(crate) fn check(&self, module: OpRef, inputs: &Inputs) -> Result {
        let error = |name, problem: String| module.member(name).unwrap_or(module).bare_error(problem);
        if let Some(name) = self.other {
            return Err(error(
                name,
                format!("@{name} is an image, a sampler or an array of resources, and only buffers can be bound"),
            ));
        }
        if let Some((_, ([set, binding], _))) = inputs
            .buffers
            .iter()
            .enumerate()
            .find(|(index, own)| inputs.buffers[..*index].iter().any(|other| other.0 == own.0))
        {
            return Err(module.bare_error(format_args!("buffer {set}:{binding} is given twice")));
        }
        for &Resource { name, place: [set, binding], size, .. } in &self.resources {
            let given =
                inputs.buffers.iter().find(|(place, _)| *place == [set, binding]).map(|(_, bytes)| bytes.len() as u64);
            let given = given.ok_or_else(|| error(name, format!("buffer {set}:{binding} is not given")))?;
            if given < size {
                return Err(error(
                    name,
                    format!("buffer {set}:{binding} has {given} bytes, but the kernel needs {size}"),
                ));
            }
        }
        if (inputs.push.len() as u64) < self.push_size {
            return Err(error(
                self.function,
                format!("the kernel needs {} bytes of push constants; give them with --push", self.push_size),
            ));
        }
        Ok(())
    }
}
