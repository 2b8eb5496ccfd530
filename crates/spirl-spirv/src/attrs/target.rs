//! What a module requires, and what a target offers.

use std::fmt;
use std::sync::LazyLock;

use spirl_ir::DialectAttr;
use spirl_ir::prelude::*;

use super::Record;
use crate::{AddressingModel, Capability, ExecutionModel, Extension, MemoryModel};

/// The attribute that holds the [`TargetEnv`] of the ops inside.
pub const TARGET_ENV_ATTR: &str = "spirv.target_env";

/// SPIR-V 1.N.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u8);

impl Version {
    /// The newest that the grammar knows.
    pub const LATEST: Self = Self(6);

    /// The version written as in `1.3`.
    pub fn from_digits(text: &str) -> Option<Self> {
        Some(Self(text.strip_prefix("1.")?.parse().ok()?)).filter(|&version| version <= Self::LATEST)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "v1.{}", self.0)
    }
}

/// A keyword that `find` knows.
pub(super) fn case<T>(p: &mut Parser, what: &str, find: impl Fn(&str) -> Option<T>) -> Result<T> {
    let (at, name) = (p.pos(), p.keyword()?);
    find(name).ok_or_else(|| p.error(at, format_args!("unknown {what}: {name}")))
}

/// `#spirv.vce<version, [capabilities], [extensions]>`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Vce {
    /// The version.
    pub version: Version,
    /// The capabilities.
    pub capabilities: Vec<Capability>,
    /// The extensions.
    pub extensions: Vec<Extension>,
    /// The extensions that the grammar does not know, which are written in quotes.
    pub other_extensions: Vec<Sym>,
}

impl Vce {
    /// The contents of `attr`.
    pub fn of(attr: impl Into<Option<Attr>>) -> Option<&'static Self> {
        attr.into()?.downcast()
    }

    /// The attribute.
    pub fn attr(self) -> Attr {
        Attr::dialect(self)
    }

    pub(super) fn parse(p: &mut Parser) -> Result<Self> {
        let version = case(p, "version", |name| Version::from_digits(name.strip_prefix('v')?))?;
        p.expect(",")?;
        let capabilities = p.delimited("[]", |p| case(p, "capability", Capability::named))?;
        p.expect(",")?;
        let mut vce = Self { version, capabilities, ..Self::default() };
        p.delimited("[]", |p| match p.at("\"") {
            true => p.string().map(|name| vce.other_extensions.push(name)),
            false => case(p, "extension", Extension::named).map(|extension| vce.extensions.push(extension)),
        })?;
        Ok(vce)
    }
}

impl DialectAttr for Vce {
    fn print(&self, p: &mut Printer) {
        let others = self.other_extensions.iter().map(|&name| Attr::string(name).to_string());
        let extensions = List(self.extensions.iter().map(Extension::to_string).chain(others));
        p.put(&*format!("#spirv.vce<{}, [{}], [{extensions}]>", self.version, List(&self.capabilities)));
    }
}

enumeration! {
    /// The API that runs a module.
    pub enum ClientApi("spirv.client_api", "::mlir::spirv::ClientAPI", "recognized SPIR-V client APIs", Angled) {
        Metal "Metal" = 0, OpenCL "OpenCL" = 1, Vulkan "Vulkan" = 2, WebGPU "WebGPU" = 3, Unknown "Unknown" = 4,
    }
    /// Who made a device.
    pub enum Vendor("spirv.vendor", "::mlir::spirv::Vendor", "recognized SPIR-V vendor strings", Angled) {
        Amd "AMD" = 0, Apple "Apple" = 1, Arm "ARM" = 2, Broadcom "Broadcom" = 3, Imagination "Imagination" = 4,
        Intel "Intel" = 5, Nvidia "NVIDIA" = 6, Qualcomm "Qualcomm" = 7, SwiftShader "SwiftShader" = 8,
        Unknown "Unknown" = 9,
    }
    /// The kind of a device.
    pub enum DeviceType("spirv.device_type", "::mlir::spirv::DeviceType", "valid SPIR-V device types", Angled) {
        Cpu "CPU" = 0, Discrete "DiscreteGPU" = 1, Integrated "IntegratedGPU" = 2, Other "Other" = 3,
        Unknown "Unknown" = 4,
    }
}

/// The extensions that each version made part of the core.
const ABSORBED: &[(Version, &[Extension])] = &[
    (
        Version(3),
        &[
            Extension::SPV_KHR_shader_draw_parameters,
            Extension::SPV_KHR_16bit_storage,
            Extension::SPV_KHR_device_group,
            Extension::SPV_KHR_multiview,
            Extension::SPV_KHR_storage_buffer_storage_class,
            Extension::SPV_KHR_variable_pointers,
        ],
    ),
    (
        Version(4),
        &[
            Extension::SPV_KHR_no_integer_wrap_decoration,
            Extension::SPV_GOOGLE_decorate_string,
            Extension::SPV_GOOGLE_hlsl_functionality1,
            Extension::SPV_KHR_float_controls,
        ],
    ),
    (
        Version(5),
        &[
            Extension::SPV_KHR_8bit_storage,
            Extension::SPV_EXT_descriptor_indexing,
            Extension::SPV_EXT_shader_viewport_index_layer,
            Extension::SPV_EXT_physical_storage_buffer,
            Extension::SPV_KHR_physical_storage_buffer,
            Extension::SPV_KHR_vulkan_memory_model,
        ],
    ),
    (
        Version(6),
        &[
            Extension::SPV_KHR_non_semantic_info,
            Extension::SPV_KHR_integer_dot_product,
            Extension::SPV_KHR_terminate_invocation,
            Extension::SPV_EXT_demote_to_helper_invocation,
        ],
    ),
];

impl Capability {
    /// Those that declaring this one also declares, directly.
    pub fn implied(self) -> &'static [Self] {
        self.row().map_or(&[], |row| &row.capabilities)
    }
}

/// Adds to `capabilities` all that they imply, each once.
pub fn add_implied(capabilities: &mut Vec<Capability>, implied: impl Fn(Capability) -> &'static [Capability]) {
    fn add(all: &mut Vec<Capability>, of: Capability, implied: &impl Fn(Capability) -> &'static [Capability]) {
        for &next in implied(of) {
            if !all.contains(&next) {
                all.push(next);
                add(all, next, implied);
            }
        }
    }
    (0..capabilities.len()).for_each(|index| add(capabilities, capabilities[index], &implied));
}

/// `#spirv.target_env<vce, api=…, vendor:type:id, limits>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TargetEnv {
    /// The version, capabilities and extensions as they were written.
    pub vce: Vce,
    /// The API.
    pub api: ClientApi,
    /// Who made the device.
    pub vendor: Vendor,
    /// The kind of the device.
    pub device_type: DeviceType,
    /// The device's id.
    pub device_id: Option<u32>,
    /// The `#spirv.resource_limits`.
    pub limits: Attr,
    /// The capabilities with those that they imply, sorted.
    capabilities: Vec<Capability>,
    /// The extensions with those that the version implies, sorted.
    extensions: Vec<Extension>,
}

impl TargetEnv {
    /// The target with this version, these capabilities and extensions, and the default limits.
    pub fn new(vce: Vce) -> Self {
        let mut capabilities = vce.capabilities.clone();
        add_implied(&mut capabilities, |capability| match capability {
            // A device with these has more than the grammar says that declaring them declares.
            Capability::GraphARM => &[Capability::TensorsARM],
            Capability::TensorsARM => &[Capability::Int8],
            _ => capability.implied(),
        });
        let absorbed = ABSORBED.iter().filter(|entry| entry.0 <= vce.version).flat_map(|entry| entry.1);
        let mut extensions: Vec<_> = absorbed.chain(&vce.extensions).copied().collect();
        capabilities.sort_unstable();
        extensions.sort_unstable();
        let (api, vendor, device_type) = (ClientApi::Unknown, Vendor::Unknown, DeviceType::Unknown);
        let limits = Record::attr("resource_limits", []);
        Self { vce, api, vendor, device_type, device_id: None, limits, capabilities, extensions }
    }

    /// The contents of `attr`.
    pub fn of(attr: impl Into<Option<Attr>>) -> Option<&'static Self> {
        attr.into()?.downcast()
    }

    /// The target of the nearest symbol table that is or holds `op` and has one.
    pub fn find(op: OpRef) -> Option<&'static Self> {
        let tables = std::iter::once(op).chain(op.isolated_ancestors()).filter(|op| op.def().has(Traits::SYMBOL_TABLE));
        tables.into_iter().find_map(|table| Self::of(table.attr(TARGET_ENV_ATTR)))
    }

    /// As [`TargetEnv::find`], or else SPIR-V 1.0 with `Shader` alone.
    pub fn lookup(op: OpRef) -> &'static Self {
        static DEFAULT: LazyLock<TargetEnv> =
            LazyLock::new(|| TargetEnv::new(Vce { capabilities: vec![Capability::Shader], ..Vce::default() }));
        Self::find(op).unwrap_or_else(|| &DEFAULT)
    }

    /// The attribute.
    pub fn attr(&self) -> Attr {
        Attr::dialect(self.clone())
    }

    /// The newest version that it runs.
    pub fn version(&self) -> Version {
        self.vce.version
    }

    /// Whether it has this capability, or one that implies it.
    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.binary_search(&capability).is_ok()
    }

    /// Whether it has this extension, or a version that took it in.
    #[inline]
    pub fn has_extension(&self, extension: Extension) -> bool {
        self.extensions.binary_search(&extension).is_ok()
    }

    /// The integer field `name` of its resource limits, or the field's default.
    pub fn limit(&self, name: &str) -> Option<i64> {
        self.limits.downcast::<Record>()?.int(name)
    }

    /// The first of `Kernel` and `Shader` that it lists, or else implies.
    fn flavour(&self) -> Option<Capability> {
        let mut all = self.vce.capabilities.iter().chain(&self.capabilities).copied();
        all.find(|&capability| capability == Capability::Kernel || capability == Capability::Shader)
    }

    /// Whether an entry point's arguments become bound variables, as in Vulkan, or stay, as in OpenCL.
    pub fn needs_interface_vars(&self) -> bool {
        self.flavour() == Some(Capability::Shader)
    }

    /// The addressing model of a module for it.
    pub fn addressing_model(&self, use_64_bits: bool) -> AddressingModel {
        let physical = if use_64_bits { AddressingModel::Physical64 } else { AddressingModel::Physical32 };
        let model = self.vce.capabilities.iter().find_map(|&capability| match capability {
            Capability::Kernel => Some(physical),
            Capability::PhysicalStorageBufferAddresses => Some(AddressingModel::PhysicalStorageBuffer64),
            _ => None,
        });
        model.unwrap_or(AddressingModel::Logical)
    }

    /// The execution model of a compute kernel for it.
    pub fn execution_model(&self) -> Option<ExecutionModel> {
        self.flavour()
            .map(|it| if it == Capability::Kernel { ExecutionModel::Kernel } else { ExecutionModel::GLCompute })
    }

    /// The memory model of a module for it.
    pub fn memory_model(&self) -> Option<MemoryModel> {
        self.flavour().map(|it| if it == Capability::Kernel { MemoryModel::OpenCL } else { MemoryModel::GLSL450 })
    }

    pub(super) fn parse(p: &mut Parser) -> Result<Self> {
        let wrong_kind = |p: &Parser, at| p.error(at, "invalid kind of attribute specified");
        let (at, vce) = (p.pos(), p.attr()?);
        let mut target = Self::new(Vce::of(vce).ok_or_else(|| wrong_kind(p, at))?.clone());
        p.expect(",")?;
        if p.eat("api") {
            p.expect("=")?;
            target.api = case(p, "client API", |name| ClientApi::of(ClientApi::DEF.attr(ClientApi::DEF.case(name)?)))?;
            p.expect(",")?;
        }
        if !p.peek_keyword().is_empty() {
            target.vendor = case(p, "vendor", |name| Vendor::of(Vendor::DEF.attr(Vendor::DEF.case(name)?)))?;
            if p.eat(":") {
                let find = |name: &str| DeviceType::of(DeviceType::DEF.attr(DeviceType::DEF.case(name)?));
                target.device_type = case(p, "device type", find)?;
                target.device_id = p.eat(":").then(|| p.integer()).transpose()?;
            }
            p.expect(",")?;
        }
        let (at, limits) = (p.pos(), p.attr()?);
        Record::of(limits, "resource_limits").ok_or_else(|| wrong_kind(p, at))?;
        Ok(Self { limits, ..target })
    }
}

impl DialectAttr for TargetEnv {
    fn print(&self, p: &mut Printer) {
        p.put("#spirv.target_env<");
        self.vce.print(p);
        p.put((self.api != ClientApi::Unknown).then_some((", api=", self.api.name())));
        if self.vendor != Vendor::Unknown {
            p.put((", ", self.vendor.name()));
            if self.device_type != DeviceType::Unknown {
                p.put((":", self.device_type.name(), self.device_id.map(|id| (":", id))));
            }
        }
        p.put((", ", self.limits, ">"));
    }
}
