//! The global variables and the arguments of a kernel: buffers, built-ins and the rest.

use spirl_ir::prelude::*;
use spirl_spirv::{self as spirv, BuiltIn, SpirvType, StorageClass};

use super::addresses::area_of;
use super::collectives::lanes_below;
use super::flatten::{Flattener, unsupported};
use super::kernel::{Id, Input, Kind, Storage};
use super::scalars;
use crate::dialect as llvm;

impl Flattener<'_> {
    /// An OpenCL kernel's argument i is the buffer at binding i, or the value in it.
    pub fn kernel_arguments(&mut self, function: OpRef) -> Result<Vec<Vec<Id>>> {
        let source = self.source.member(self.entry.function).and_then(OpRef::signature);
        if source
            .iter()
            .flat_map(|it| &it.inputs)
            .any(|&ty| spirv::types::storage_of(ty) == Some(StorageClass::Workgroup))
        {
            return Err(unsupported(function, "a kernel that takes workgroup memory as an argument"));
        }
        let argument = |(ty, binding)| {
            let buffer = self.k.area(Storage::Buffer { place: [0, binding], may_alias: true }, 0);
            if llvm::is_pointer(ty) { Ok(vec![buffer]) } else { self.transfer(function, buffer, ty, None) }
        };
        function.region(0).argument_types().into_iter().zip(0..).map(argument).collect()
    }

    /// The result of the `llvm.mlir.addressof` `op`.
    pub fn global(&mut self, op: OpRef) -> Result<Id> {
        let name = op.attr("global_name").and_then(Attr::as_symbol).unwrap_or_else(|| Sym::new(""));
        if let Some(&known) = self.globals.get(&name) {
            return Ok(known);
        }
        let source = self.source;
        let parts = source.member(name).zip(self.symbol(name)).and_then(|(variable, global)| {
            Some((
                variable,
                global,
                spirv::variable_type(variable)?.as_pointer()?,
                global.attr("global_type")?.as_type()?,
            ))
        });
        let (variable, global, pointer, ty) =
            parts.ok_or_else(|| unsupported(op, format_args!("what uses @{name}")))?;
        let members = pointer.pointee.as_struct().map_or(&[][..], |block| &block.members);
        let is_volatile = variable.attr("volatile").is_some()
            || members.iter().flat_map(|member| &member.decorations).any(|it| it.kind == spirv::Decoration::Volatile);
        let has_initializer = !global.region(0).is_empty();
        let storage = match (pointer.storage, variable.int_attr("binding")) {
            (_, Some(_)) if pointer.pointee.as_array().is_some_and(|array| array.element.as_struct().is_some()) => {
                return Err(unsupported(variable, "a kernel with an array of buffers"));
            }
            (_, Some(binding)) => Storage::Buffer {
                place: [variable.int_attr("descriptor_set").unwrap_or(0) as u32, binding as u32],
                may_alias: is_volatile || variable.attr("aliased").is_some(),
            },
            (StorageClass::PushConstant, _) => Storage::Push,
            (StorageClass::Workgroup, _) => Storage::Workgroup { is_zeroed: has_initializer },
            (StorageClass::Private | StorageClass::Input | StorageClass::UniformConstant, _) => Storage::Private,
            (other, _) => return Err(unsupported(variable, format_args!("a kernel with an unbound {other} variable"))),
        };
        let is_private = storage == Storage::Private;
        let is_given = matches!(storage, Storage::Buffer { .. } | Storage::Push);
        let size = if is_given { 0 } else { llvm::size_and_alignment(ty).0 };
        let is_block = pointer.pointee.as_struct().is_some_and(|block| block.has(spirv::Decoration::Block));
        let address = match pointer.storage {
            StorageClass::Workgroup if is_block => self.shared_block(storage, size),
            _ => self.k.area(storage, size),
        };
        self.globals.insert(name, address);
        self.volatile.extend(area_of(&self.k, address).filter(|_| is_volatile));
        let resumed = std::mem::replace(&mut self.k.at, 0);
        let initial = match variable.attr("built_in").and_then(Attr::as_str) {
            Some(name) => Some(self.built_in(variable, &name, &scalars::types(variable, ty)?)?),
            None => (is_private && has_initializer).then(|| self.inline(global, Vec::new())).transpose()?,
        };
        initial.map(|scalars| self.transfer(variable, address, ty, Some(&scalars))).transpose()?;
        self.k.at = resumed;
        Ok(address)
    }

    /// Variables with one binding overlap, whether or not they say so.
    pub fn note_aliases(&mut self) {
        let mut counts = HashMap::<_, usize>::new();
        for area in &self.k.areas {
            if let Storage::Buffer { place, .. } = area.storage {
                *counts.entry(place).or_default() += 1;
            }
        }
        for area in &mut self.k.areas {
            if let Storage::Buffer { place, may_alias } = &mut area.storage {
                *may_alias |= counts[place] > 1;
            }
        }
    }

    /// The pointer to the one area that all the blocks of a workgroup share, which grows to hold this one.
    fn shared_block(&mut self, storage: Storage, size: u64) -> Id {
        let address = *self.shared_blocks.get_or_insert_with(|| self.k.area(storage.clone(), 0));
        if let Kind::Base(index) = self.k[address].kind {
            let area = &mut self.k.areas[index];
            area.size = area.size.max(size);
            if storage == (Storage::Workgroup { is_zeroed: true }) {
                area.storage = storage;
            }
        }
        address
    }

    /// The value of the built-in `name`, as scalars of these types.
    fn built_in(&mut self, variable: OpRef, name: &str, types: &[Type]) -> Result<Vec<Id>> {
        let (k, size, lanes) = (&mut self.k, self.entry.size, self.entry.subgroup_size);
        let lacking = || unsupported(variable, format_args!("a kernel with this variable for the built-in {name}"));
        k.sees_subgroups |= name.contains("Subgroup");
        let mut scalar = |(index, &ty): (usize, &Type)| {
            let (dimension, lane) = (Some(index).filter(|&index| index < 3), k.input(Input::Lane));
            let number = match BuiltIn::named(name).filter(|_| ty.is_integer())? {
                BuiltIn::LocalInvocationId => k.input(Input::Local(dimension?)),
                BuiltIn::GlobalInvocationId => k.input(Input::Global(dimension?)),
                BuiltIn::WorkgroupId => k.input(Input::Group(dimension?)),
                BuiltIn::NumWorkgroups => k.input(Input::Groups(dimension?)),
                BuiltIn::LocalInvocationIndex => k.input(Input::Index),
                BuiltIn::WorkgroupSize | BuiltIn::EnqueuedWorkgroupSize => k.int(Type::I32, size[dimension?]),
                BuiltIn::GlobalSize => {
                    let groups = k.input(Input::Groups(dimension?));
                    k.with(&llvm::MUL, groups, size[index])
                }
                BuiltIn::GlobalOffset | BuiltIn::DeviceIndex => k.int(Type::I32, 0),
                BuiltIn::WorkDim => k.int(Type::I32, 3),
                BuiltIn::SubgroupLocalInvocationId => lane,
                BuiltIn::SubgroupId => k.input(Input::Gang),
                BuiltIn::SubgroupSize | BuiltIn::SubgroupMaxSize => k.int(Type::I32, lanes),
                BuiltIn::NumSubgroups | BuiltIn::NumEnqueuedSubgroups => {
                    k.int(Type::I32, size.iter().product::<u32>().div_ceil(lanes.max(1)))
                }
                which => {
                    let (zero, next, end) = (k.int(Type::I32, 0), k.with(&llvm::ADD, lane, 1), k.int(Type::I32, lanes));
                    let bounds = match which {
                        BuiltIn::SubgroupEqMask => [lane, next],
                        BuiltIn::SubgroupGeMask => [lane, end],
                        BuiltIn::SubgroupGtMask => [next, end],
                        BuiltIn::SubgroupLeMask => [zero, next],
                        BuiltIn::SubgroupLtMask => [zero, lane],
                        _ => return None,
                    };
                    let bounds = bounds.map(|bound| lanes_below(k, bound));
                    let mask = k.op(&llvm::XOR, &bounds);
                    if index < 2 { k.with(&llvm::LSHR, mask, 32 * index as u32) } else { zero }
                }
            };
            Some(k.resize(number, ty, false))
        };
        types.iter().enumerate().map(|it| scalar(it).ok_or_else(lacking)).collect()
    }
}
