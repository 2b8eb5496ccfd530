//! What a host must know of a SPIR-V module: its entry points, their workgroup sizes and their buffers.

use spirl_ir::prelude::*;
use spirl_spirv::{
    self as spirv, Decoration, ExecutionMode, ExecutionModel, MatrixType, Member, PointerType, SpirvType, StorageClass,
};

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
    /// The size in bytes of its workgroup memory.
    pub shared_size: u64,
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

/// The bytes that a value spans, by its explicit layout where it has one.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent {
    /// To the end of its last scalar, without any array of unknown length.
    pub size: u64,
    /// With the padding after that.
    pub padded: u64,
    alignment: u64,
    /// The stride of the array of unknown length.
    stride: Option<u32>,
}

impl Extent {
    pub(crate) fn of(ty: Type) -> Self {
        Self::within(ty, None)
    }

    /// The extent of a `ty` that is or is in `member`, whose decorations lay out any matrix.
    fn within(ty: Type, member: Option<&Member>) -> Self {
        let decoration = |kind| member?.decorations.iter().find(|decoration| decoration.kind == kind);
        if let Some(structure) = ty.as_struct() {
            let all = structure.members.iter().fold(Self::default(), |all, member| {
                let own = Self::within(member.ty, Some(member));
                let offset = member.offset.map_or(all.padded, u64::from);
                Self {
                    size: all.size.max(offset.saturating_add(own.size)),
                    padded: all.padded.max(offset.saturating_add(own.padded)),
                    alignment: all.alignment.max(own.alignment),
                    stride: all.stride.or(own.stride),
                }
            });
            return Self { padded: all.padded.checked_next_multiple_of(all.alignment).unwrap_or(all.padded), ..all };
        }
        if let Some(array) = ty.as_array() {
            let element = Self::within(array.element, member);
            let open = Self { size: 0, padded: 0, stride: Some(array.stride), ..element };
            return ty.member_count().map_or(open, |count| element.repeated(count, array.stride.into()));
        }
        if let Some(matrix) = ty.downcast::<MatrixType>() {
            let stride = decoration(Decoration::MatrixStride).and_then(|it| it.value?.as_i64()).unwrap_or(0);
            let (count, line) = match decoration(Decoration::RowMajor) {
                Some(_) => (matrix.rows(), Type::vector(&[matrix.columns.into()], matrix.column.element())),
                None => (matrix.columns, matrix.column),
            };
            return Self::of(line).repeated(count, stride as u64);
        }
        let (each, lanes) = (u64::from(ty.element().storage_width().div_ceil(8)), ty.member_count().unwrap_or(1));
        let padded = each * u64::from(lanes.next_power_of_two());
        Self { size: each * u64::from(lanes), padded, alignment: padded, stride: None }
    }

    /// The extent of `count` of these, `stride` bytes apart or, if that is zero, side by side.
    fn repeated(self, count: u32, stride: u64) -> Self {
        let stride = if stride == 0 { self.padded } else { stride };
        let before = stride.saturating_mul(count.saturating_sub(1).into());
        Self { size: before.saturating_add(self.size), padded: before.saturating_add(stride.max(self.size)), ..self }
    }
}

/// A global variable.
#[derive(Clone, Copy)]
struct Variable {
    pointer: &'static PointerType,
    place: Option<[u32; 2]>,
}

impl Variable {
    fn of(op: OpRef) -> Option<Self> {
        let set = op.int_attr("descriptor_set").unwrap_or(0);
        let place = op.int_attr("binding").map(|binding| [set as u32, binding as u32]);
        Some(Self { pointer: spirv::variable_type(op)?.as_pointer()?, place })
    }

    fn is_uniform(self) -> bool {
        self.pointer.storage == StorageClass::Uniform
            && self.pointer.pointee.as_struct().is_some_and(|block| !block.has(Decoration::BufferBlock))
    }

    /// The most bytes that a host may give for it.
    ///
    /// A block of one number or one packed array, as `compile` writes it, has the size of the argument that it stands
    /// for. Any other may be the start of a longer buffer, as Vulkan allows.
    fn most_bytes(self) -> u64 {
        let is_packed = |ty: Type| match ty.as_array() {
            Some(array) => array.element.is_scalar() && array.stride == array.element.storage_width() / 8,
            None => ty.is_scalar(),
        };
        let extent = Extent::of(self.pointer.pointee);
        match self.pointer.pointee.as_struct().map(|block| &*block.members) {
            Some([only]) if is_packed(only.ty) && extent.stride.is_none() && !self.is_uniform() => {
                extent.padded.next_multiple_of(4)
            }
            _ => u64::MAX,
        }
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

/// The values that these texts spell for the specialization constants of `module` with these ids.
pub(crate) fn specializations(module: OpRef, texts: &[(u32, String)]) -> Result<Vec<(u32, Scalar)>> {
    let value = |(id, text): &(u32, String)| {
        let constant = module.children().find(|op| op.int_attr("spec_id") == Some((*id).into()));
        let constant =
            constant.ok_or_else(|| module.bare_error(format_args!("no specialization constant has the id {id}")))?;
        let ty = spirv::referenced_type(constant).unwrap_or(Type::I32);
        let bits = parse_scalar(text, ty)
            .map_err(|problem| constant.bare_error(format_args!("specialization constant {id}: {problem}")))?;
        Ok((*id, Scalar::from_bits(ty, bits)))
    };
    texts.iter().rev().map(value).collect()
}

fn workgroup_size(module: &OpRef, function: Sym) -> Option<[u32; 3]> {
    let mode = module.children().find(|op| {
        op.attr("fn").and_then(Attr::as_symbol) == Some(function)
            && ExecutionMode::of(op.attr("execution_mode")) == Some(ExecutionMode::LocalSize)
    })?;
    let sizes = mode.attr("values")?.as_array()?.iter().map(|size| Some(size.as_i64()? as u32));
    sizes.collect::<Option<Vec<_>>>()?.try_into().ok()
}

fn stage(op: OpRef) -> Option<ExecutionModel> {
    ExecutionModel::of(op.attr("execution_model"))
}

fn is_compute(stage: ExecutionModel) -> bool {
    matches!(stage, ExecutionModel::GLCompute | ExecutionModel::Kernel)
}

impl EntryPoint {
    /// The compute entry points of the `spirv.module` `module`, which has been through [`spirv::specialize`].
    pub fn all(module: OpRef) -> Vec<Self> {
        module
            .children()
            .filter(|&op| stage(op).is_some_and(is_compute))
            .filter_map(|op| Self::new(&module, op))
            .collect()
    }

    fn new(module: &OpRef, op: OpRef) -> Option<Self> {
        let function = op.attr("fn")?.as_symbol()?;
        let (name, size) = (spirv::entry_point_name(op), workgroup_size(module, function).unwrap_or([1; 3]));
        let mut entry = Self { name, function, size, resources: Vec::new(), push_size: 0, shared_size: 0, other: None };
        let mut used = Vec::new();
        for_each_reachable(module, function, |op| used.extend(op.attr("variable").and_then(Attr::as_symbol)));
        used.sort_by_key(|name| name.bytes());
        used.dedup();
        for (name, variable) in used.into_iter().filter_map(|name| Some((name, Variable::of(module.member(name)?)?))) {
            let Extent { size, stride, .. } = Extent::of(variable.pointer.pointee);
            match (variable.pointer.storage, variable.pointer.pointee.as_struct()) {
                (StorageClass::PushConstant, _) => entry.push_size = size,
                // Blocks share their memory.
                (StorageClass::Workgroup, Some(block)) if block.has(Decoration::Block) => {
                    entry.shared_size = entry.shared_size.max(size);
                }
                (StorageClass::Workgroup, _) => entry.shared_size = entry.shared_size.saturating_add(size),
                (StorageClass::StorageBuffer | StorageClass::Uniform, Some(_)) => {
                    let (place, is_uniform) = (variable.place.unwrap_or_default(), variable.is_uniform());
                    entry.resources.push(Resource { name, place, is_uniform, size, stride });
                }
                _ => entry.other = entry.other.or(variable.place.and(Some(name))),
            }
        }
        entry.resources.sort_by_key(|resource| resource.place);
        Some(entry)
    }

    /// The entry point called `name`, or the only one.
    pub(crate) fn find(module: OpRef, name: Option<&str>) -> Result<Self> {
        let mut all = Self::all(module);
        let is_wanted = |own: Sym| name.is_none_or(|name| *own == *name);
        let other = module
            .children()
            .find_map(|op| Some((stage(op)?, spirv::entry_point_name(op))).filter(|it| is_wanted(it.1)));
        if let Some((stage, name)) = other.filter(|_| !all.iter().any(|entry| is_wanted(entry.name))) {
            return Err(module.bare_error(format_args!("{name} is a {stage} shader, and only compute shaders can run")));
        }
        crate::program::choose(module, all.drain(..).map(|entry| (entry.name, entry)).collect(), name)
    }

    /// Checks that a device can be given what it uses, and that `inputs`, which start with `arguments` buffers that
    /// are given by position, are that.
    pub(crate) fn check(&self, module: OpRef, inputs: &Inputs, arguments: usize) -> Result {
        let error = |name, problem: String| Err(module.member(name).unwrap_or(module).bare_error(problem));
        if let Some(name) = self.other {
            let kinds = "an image, a sampler, an acceleration structure or an array of resources";
            return error(name, format!("@{name} is {kinds}, and only buffers can be bound"));
        }
        if self.size.contains(&0) {
            return error(self.function, format!("a workgroup of size ({}) has no invocations", List(self.size)));
        }
        let mut follows_address = false;
        for_each_reachable(&module, self.function, |op| {
            follows_address |= op
                .operands()
                .iter()
                .any(|&operand| spirv::types::storage_of(op.ty(operand)) == Some(StorageClass::PhysicalStorageBuffer));
        });
        if follows_address {
            return error(self.function, "the kernel uses the addresses of buffers, which cannot be given".into());
        }
        let declared: Vec<_> = module.children().filter_map(Variable::of).collect();
        let parameters = module.member(self.function).and_then(|it| it.signature()).map_or(0, |it| it.inputs.len());
        let bindings = declared.iter().filter_map(|variable| variable.place.filter(|place| place[0] == 0));
        let wanted = bindings.fold(parameters, |count, place| count.max(place[1] as usize + 1));
        if arguments > wanted || arguments < parameters {
            return error(self.function, format!("the kernel takes {wanted} arguments; {arguments} are given"));
        }
        let mut given = HashMap::new();
        for &(place @ [set, binding], ref bytes) in &inputs.buffers {
            let most = declared.iter().filter(|it| it.place == Some(place)).map(|it| it.most_bytes()).max();
            let length = bytes.len() as u64;
            if given.insert(place, length).is_some() {
                return error(self.function, format!("buffer {set}:{binding} is given twice"));
            } else if let Some(most) = most.filter(|&most| length > most) {
                let problem = format!("buffer {set}:{binding} has {length} bytes, but the kernel declares {most}");
                return error(self.function, problem);
            }
        }
        for &Resource { name, place: place @ [set, binding], size, .. } in &self.resources {
            match given.get(&place) {
                None => return error(name, format!("buffer {set}:{binding} is not given")),
                Some(&length) if length < size => {
                    return error(
                        name,
                        format!("buffer {set}:{binding} has {length} bytes, but the kernel needs {size}"),
                    );
                }
                Some(_) => {}
            }
        }
        let pushed = declared.iter().filter(|variable| variable.pointer.storage == StorageClass::PushConstant);
        let most = pushed.map(|it| Extent::of(it.pointer.pointee).padded.saturating_add(3) & !3).max().unwrap_or(0);
        let length = inputs.push.len() as u64;
        if (self.push_size..=most).contains(&length) {
            return Ok(());
        }
        let wanted = if length > most { most } else { self.push_size };
        error(self.function, format!("the kernel takes {wanted} bytes of push constants; --push gives {length}"))
    }
}
