//! What ops and types need of a target: a version, capabilities and extensions.

use spirl_ir::prelude::*;

use crate::grammar::operands::Item;
use crate::grammar::{Count, Enumeration, Kind, Row, opcode};
use crate::instruction::Step;
use crate::*;

/// One thing that a target must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// At least this version.
    Version(Version),
    /// At most this version.
    LastVersion(Version),
    /// One of these capabilities.
    Capability(&'static [Capability]),
    /// One of these extensions, or else the version in which they became part of the core.
    Extension(&'static [Extension], Option<Version>),
}

type Visit<'a> = &'a mut dyn FnMut(Need);

impl Row {
    /// Visits what it needs.
    #[inline]
    pub fn needs(&'static self, visit: Visit) {
        match self.version {
            _ if !self.extensions.is_empty() => visit(Need::Extension(&self.extensions, self.version)),
            // The extension that brings its capability brings it too.
            _ if !self.capabilities.is_empty() && self.capabilities.iter().all(comes_by_extension) => {}
            Some(version) if version > Version(0) => visit(Need::Version(version)),
            _ => {}
        }
        self.last_version.into_iter().for_each(|last| visit(Need::LastVersion(last)));
        if !self.capabilities.is_empty() {
            visit(Need::Capability(&self.capabilities));
        }
    }
}

fn comes_by_extension(capability: &Capability) -> bool {
    capability.row().is_some_and(|row| !row.extensions.is_empty())
}

fn enumerant_needs(kind: &'static Enumeration, value: u32, visit: Visit) {
    match kind.def.separator {
        None => kind.row(value).into_iter().for_each(|row| row.needs(visit)),
        Some(_) => kind.rows(value).for_each(|row| row.needs(visit)),
    }
}

impl Extension {
    /// The oldest version that a module with it can have.
    pub fn first_version(self) -> Version {
        Version(match self {
            Self::SPV_KHR_vulkan_memory_model | Self::SPV_KHR_subgroup_rotate => 3,
            Self::SPV_EXT_mesh_shader | Self::SPV_KHR_ray_tracing | Self::SPV_KHR_workgroup_memory_explicit_layout => 4,
            _ => 0,
        })
    }
}

/// Visits what a value of type `ty` needs, or with a storage class, what memory of that type needs there.
pub fn type_needs(ty: Type, storage: Option<StorageClass>, visit: Visit) {
    use Capability as Can;
    if ty.is_scalar() {
        return scalar_needs(ty, storage, visit);
    }
    let inner = |ty, visit: Visit| type_needs(ty, storage, visit);
    if let Some(vector) = ty.as_vector() {
        if vector.shape.first().is_some_and(|&size| size > 4) {
            visit(Need::Capability(&[Can::Vector16, Can::LongVectorEXT]));
        }
        inner(vector.element, visit);
    } else if let Some(pointer) = ty.as_pointer() {
        let storage = if pointer.leads_to_buffer_block() { StorageClass::StorageBuffer } else { pointer.storage };
        type_needs(pointer.pointee, Some(storage), visit);
        enumerant_needs(StorageClass::KIND, pointer.storage.0, visit);
    } else if let Some(structure) = ty.as_struct() {
        structure.members.iter().for_each(|member| inner(member.ty, visit));
    } else if let Some(array) = ty.as_array() {
        if array.length == Length::Runtime {
            visit(Need::Capability(&[Can::Shader]));
        }
        inner(array.element, visit);
    } else if let Some(matrix) = ty.downcast::<MatrixType>() {
        visit(Need::Capability(&[Can::Matrix]));
        inner(matrix.column, visit);
    } else if let Some(image) = ty.as_image() {
        image_needs(image, visit);
        inner(image.element, visit);
    } else if ty.is::<CooperativeMatrixType>() {
        inner(ty.element(), visit);
        visit(Need::Capability(&[Can::CooperativeMatrixKHR]));
        visit(Need::Extension(&[Extension::SPV_KHR_cooperative_matrix], None));
    } else if ty.is::<TensorArmType>() {
        type_needs(ty.element(), None, visit);
        visit(Need::Capability(&[Can::TensorsARM]));
        visit(Need::Extension(&[Extension::SPV_ARM_tensors], None));
    } else if let Some(other) = ty.downcast::<OtherType>() {
        grammar::CORE.get(other.opcode).into_iter().for_each(|row| row.needs(visit));
        other.operands.iter().filter_map(|operand| operand.as_type()).for_each(|ty| inner(ty, visit));
    }
}

fn image_needs(image: &ImageType, visit: Visit) {
    use Capability as Can;
    let is_storage = image.sampler_use == SamplerUse::NoSampler;
    let either = |both: &'static [Can; 2]| Need::Capability(if is_storage { &both[..1] } else { both });
    match (image.dim, image.arrayed) {
        (Dim::Dim1D, _) => visit(either(&[Can::Image1D, Can::Sampled1D])),
        (Dim::Rect, _) => visit(either(&[Can::ImageRect, Can::SampledRect])),
        (Dim::Buffer, _) => visit(either(&[Can::ImageBuffer, Can::SampledBuffer])),
        (Dim::Cube, ImageArrayed::Arrayed) => visit(either(&[Can::ImageCubeArray, Can::SampledCubeArray])),
        (dim, _) => enumerant_needs(Dim::KIND, dim.0, visit),
    }
    enumerant_needs(ImageFormat::KIND, image.format.0, visit);
    if is_storage && image.sampling == ImageSampling::Multi && image.dim != Dim::SubpassData {
        visit(Need::Capability(&[Can::StorageImageMultisample]));
        if image.arrayed == ImageArrayed::Arrayed {
            visit(Need::Capability(&[Can::ImageMSArray]));
        }
    }
}

fn scalar_needs(ty: Type, storage: Option<StorageClass>, visit: Visit) {
    use {Capability as Can, StorageClass as Class};
    let width = ty.storage_width();
    if width == 32 {
        return;
    }
    if ty == Type::BF16 {
        visit(Need::Extension(&[Extension::SPV_KHR_bfloat16], None));
    }
    let stored: &[Can] = match (storage, width) {
        (Some(Class::PushConstant), 8) => &[Can::StoragePushConstant8],
        (Some(Class::PushConstant), 16) => &[Can::StoragePushConstant16],
        (Some(Class::StorageBuffer), 8) => &[Can::StorageBuffer8BitAccess],
        (Some(Class::StorageBuffer), 16) => &[Can::StorageBuffer16BitAccess],
        (Some(Class::Uniform), 8) => &[Can::UniformAndStorageBuffer8BitAccess],
        (Some(Class::Uniform), 16) => &[Can::StorageUniform16],
        (Some(Class::Input | Class::Output), 16) => &[Can::StorageInputOutput16],
        _ => &[],
    };
    if !stored.is_empty() {
        visit(Need::Capability(stored));
        return visit(match width {
            8 => Need::Extension(&[Extension::SPV_KHR_8bit_storage], Some(Version(5))),
            _ => Need::Extension(&[Extension::SPV_KHR_16bit_storage], Some(Version(3))),
        });
    }
    visit(Need::Capability(match (ty.is_float(), width) {
        _ if ty == Type::BF16 => &[Can::BFloat16TypeKHR],
        (false, 8) => &[Can::Int8],
        (false, 16) => &[Can::Int16],
        (false, 64) => &[Can::Int64],
        (true, 16) => &[Can::Float16],
        (true, 64) => &[Can::Float64],
        _ => return,
    }));
}

/// Whether `op` does no more with a number than a target that can only store it allows.
pub(crate) fn only_moves(op: OpRef) -> bool {
    [&LOAD, &STORE, &S_CONVERT, &U_CONVERT, &F_CONVERT].contains(&op.def())
}

/// Visits what the operand or result type `ty` of `op` needs. A narrow number that is only moved or converted needs
/// no more than a way to store it.
pub fn value_needs(op: OpRef, ty: Type, visit: Visit) {
    use Capability as Can;
    type_needs(ty, None, &mut |need| {
        visit(match need {
            Need::Capability([Can::Int8]) if only_moves(op) => {
                Need::Capability(&[Can::Int8, Can::StorageBuffer8BitAccess, Can::StoragePushConstant8])
            }
            Need::Capability([Can::Int16]) if only_moves(op) => Need::Capability(&[
                Can::Int16,
                Can::StorageBuffer16BitAccess,
                Can::StoragePushConstant16,
                Can::StorageInputOutput16,
            ]),
            Need::Capability([Can::Float16]) if only_moves(op) => Need::Capability(&[
                Can::Float16,
                Can::StorageBuffer16BitAccess,
                Can::StoragePushConstant16,
                Can::StorageInputOutput16,
            ]),
            need => need,
        });
    });
}

/// Visits what `op` needs for its instruction, attributes and decorations, but not for its types.
pub fn op_needs(op: OpRef, visit: Visit) {
    let slots = op.ir.slots(op.id);
    match Instruction::of(op.def()) {
        Some(instruction) => {
            instruction_needs(op, instruction, visit);
            if instruction.is_regular() {
                literal_needs(op, instruction.row, visit);
            }
        }
        None if op.is(&ARM_GRAPH_OUTPUTS) => {
            visit(Need::Capability(&[Capability::GraphARM]));
            visit(Need::Extension(&[Extension::SPV_ARM_graph], None));
        }
        None if op.is(&GLOBAL) => ops::structure::global_instruction(op).into_iter().for_each(|it| it.0.needs(visit)),
        None => {}
    }
    for attr in slots.iter().flatten() {
        if let AttrKind::Enum(def, value) = attr.kind()
            && (*value != 0 || def.separator.is_none())
            && let Some(kind) =
                Instruction::of(op.def()).and_then(|it| it.enumeration(def)).or_else(|| Enumeration::of(def))
        {
            enumerant_needs(kind, *value, visit);
            if Scope::of(*attr) == Some(Scope::Device) && has_vulkan_memory_model(op) {
                visit(Need::Capability(&[Capability::VulkanMemoryModelDeviceScope]));
            }
        }
    }
    if op.is(&GLOBAL_VARIABLE) || op.is(&FUNC) {
        let built_in = op.attr("built_in").and_then(Attr::as_str).and_then(|name| BuiltIn::named(&name));
        built_in.into_iter().for_each(|built_in| enumerant_needs(BuiltIn::KIND, built_in.0, visit));
        if let Some(linkage) = Linkage::of(op.attr("linkage_attributes")) {
            enumerant_needs(LinkageType::KIND, linkage.kind.0, visit);
        }
    }
    for &(name, _) in op.discardable_attrs() {
        Decoration::of_attr_name(name).into_iter().for_each(|it| enumerant_needs(Decoration::KIND, it.0, visit));
    }
}

fn is_constant(op: OpRef, value: Value) -> bool {
    op.defining(value).is_some_and(|it| is_module_level_value(it.def()))
}

fn has_vulkan_memory_model(op: OpRef) -> bool {
    op.enclosing(&MODULE)
        .is_some_and(|module| MemoryModel::of(module.attr("memory_model")) == Some(MemoryModel::Vulkan))
}

impl Instruction {
    fn enumeration(&self, def: &EnumDef) -> Option<&'static Enumeration> {
        self.steps.as_deref()?.iter().find_map(|step| match *step {
            Step::Constant(_, kind) | Step::Enum(_, kind) if kind.def == def => Some(kind),
            _ => None,
        })
    }
}

/// The enumerants among the literals of a regular op, as far as their places are plain.
fn literal_needs(op: OpRef, row: &Row, visit: Visit) {
    let placed = row.operands.iter().take_while(|operand| operand.1 != Count::Many);
    for (&(kind, _), item) in placed.zip(ops::regular::items(op)) {
        let (kind, value) = match (kind, item) {
            (Kind::Enum(kind), Item::Attr(name)) => (kind, name.as_str().and_then(|name| kind.def.parse(&name))),
            (Kind::IdOf(kind), Item::Value(value)) => (kind, constant_index(op.ir, value)),
            _ => continue,
        };
        value.into_iter().for_each(|value| enumerant_needs(kind, value, visit));
    }
}

fn instruction_needs(op: OpRef, instruction: &'static Instruction, visit: Visit) {
    use {crate::Capability as Can, opcode::*};
    let row = instruction.row;
    let first = || op.operands().first().map_or(Type::NONE, |&value| op.ty(value));
    let mut can = |capabilities| visit(Need::Capability(capabilities));
    match if instruction.table.is_core() { row.number } else { Nop } {
        Dot if first().element() == Type::BF16 => can(&[Can::BFloat16DotProductKHR]),
        SDot..=SUDotAccSat => {
            can(&[Can::DotProduct]);
            can(match (first().dims(), first().element().storage_width()) {
                ([], _) => &[Can::DotProductInput4x8BitPacked],
                ([4], 8) => &[Can::DotProductInput4x8Bit],
                _ => &[Can::DotProductInputAll],
            });
        }
        AtomicFAddEXT => can(match first().pointee().storage_width() {
            _ if first().pointee().is_vector() => &[Can::AtomicFloat16VectorNV],
            16 => &[Can::AtomicFloat16AddEXT],
            32 => &[Can::AtomicFloat32AddEXT],
            _ => &[Can::AtomicFloat64AddEXT],
        }),
        AtomicLoad..=AtomicXor if first().pointee().is_integer() && first().pointee().storage_width() == 64 => {
            can(&[Can::Int64Atomics]);
        }
        ImageRead | ImageWrite
            if first().as_image().is_some_and(|it| it.format == ImageFormat::Unknown && it.dim != Dim::SubpassData) =>
        {
            can(match row.number {
                ImageRead => &[Can::StorageImageReadWithoutFormat, Can::Kernel],
                _ => &[Can::StorageImageWriteWithoutFormat, Can::Kernel],
            });
        }
        Select if !first().is_vector() && op.results().any(|result| types::is_composite(op.ty(result))) => {
            visit(Need::Version(Version(4)));
        }
        GroupNonUniformBroadcast if op.operands().last().is_some_and(|&id| !is_constant(op, id)) => {
            visit(Need::Version(Version(5)));
        }
        GroupNonUniformRotateKHR => visit(Need::Version(Version(3))),
        CooperativeMatrixLoadKHR..=CooperativeMatrixLengthKHR if TargetEnv::find(op).is_some() => {
            visit(Need::Version(Version(6)))
        }
        _ => {}
    }
    row.needs(visit);
}

impl TargetEnv {
    /// Whether it has what is needed.
    #[inline]
    pub fn meets(&self, need: Need) -> bool {
        match need {
            Need::Version(first) => self.version() >= first,
            Need::LastVersion(last) => self.version() <= last,
            Need::Capability(any) => any.iter().any(|&capability| self.has(capability)),
            Need::Extension(any, core) => {
                core.is_some_and(|core| self.version() >= core) || any.iter().any(|&it| self.has_extension(it))
            }
        }
    }

    /// The first of the needs that `visit_needs` visits which it does not meet.
    #[inline]
    pub fn unmet(&self, visit_needs: impl FnOnce(Visit)) -> Option<Need> {
        let mut unmet = None;
        visit_needs(&mut |need| unmet = unmet.or(Some(need).filter(|&need| !self.meets(need))));
        unmet
    }

    /// Whether it has values of type `ty`, or with a storage class, memory of that type there.
    pub fn allows_type(&self, ty: Type, storage: Option<StorageClass>) -> bool {
        self.unmet(|visit| type_needs(ty, storage, visit)).is_none()
    }

    /// The first thing that `op` or one of its types needs and it lacks.
    pub fn lacks_for(&self, op: OpRef) -> Option<Need> {
        self.unmet(|visit| {
            op_needs(op, visit);
            let types = op.operands().iter().copied().chain(op.results()).map(|value| op.ty(value));
            types.chain(variable_type(op)).filter(|&ty| !needs_nothing(ty)).for_each(|ty| value_needs(op, ty, visit));
        })
    }

    /// Whether it has `op`, with its attributes and types.
    pub fn allows(&self, op: OpRef) -> bool {
        self.lacks_for(op).is_none()
    }
}

/// Whether `ty` is one of the common types that every target has.
#[inline]
pub(crate) fn needs_nothing(ty: Type) -> bool {
    ty == Type::I32 || ty == Type::F32 || ty == Type::I1
}

impl std::fmt::Display for Need {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match *self {
            Self::Version(version) => write!(f, "min version {version}"),
            Self::LastVersion(version) => write!(f, "max version {version}"),
            Self::Capability(any) => write!(f, "at least one capability in [{}]", List(any)),
            Self::Extension(any, _) => write!(f, "at least one extension in [{}]", List(any)),
        }
    }
}
