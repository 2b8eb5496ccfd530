//! One dispatch on a Vulkan device.

use std::ffi::CString;
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::vk;
use spirl_ir::prelude::*;
use spirl_spirv::{Vce, Version};

use super::Vulkan;
use crate::interface::{EntryPoint, Inputs};
use crate::program::timed;

/// The objects of a dispatch, which are destroyed with it. Destroying a null handle does nothing.
struct Objects<'a> {
    device: &'a ash::Device,
    /// Each buffer with its memory, and where that is mapped.
    buffers: Vec<(vk::Buffer, vk::DeviceMemory, *mut u8)>,
    set_layouts: Vec<vk::DescriptorSetLayout>,
    shader: vk::ShaderModule,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    descriptors: vk::DescriptorPool,
    commands: vk::CommandPool,
}

impl Drop for Objects<'_> {
    fn drop(&mut self) {
        let device = self.device;
        // SAFETY: the device is idle, and nothing else holds these handles.
        unsafe {
            let _ = device.device_wait_idle();
            device.destroy_command_pool(self.commands, None);
            device.destroy_descriptor_pool(self.descriptors, None);
            device.destroy_pipeline(self.pipeline, None);
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_shader_module(self.shader, None);
            self.set_layouts.iter().for_each(|&layout| device.destroy_descriptor_set_layout(layout, None));
            for &(buffer, memory, _) in &self.buffers {
                device.destroy_buffer(buffer, None);
                device.free_memory(memory, None);
            }
        }
    }
}

impl Vulkan {
    /// What keeps this device from running `entry`, if anything does.
    fn obstacle(&self, module: OpRef, entry: &EntryPoint, groups: [u32; 3], inputs: &Inputs) -> Option<String> {
        let limits = &self.properties.limits;
        let vce = Vce::of(module.attr("vce_triple"))?;
        let exceeds = |sizes: [u32; 3], most: [u32; 3]| sizes.iter().zip(most).any(|(&size, most)| size > most);
        let lacking = vce.capabilities.iter().find_map(|&capability| self.features.lacking(capability));
        let is_long_uniform = |(place, bytes): &([u32; 2], Vec<u8>)| {
            bytes.len() > limits.max_uniform_buffer_range as usize
                && entry.resources.iter().any(|resource| resource.is_uniform && resource.place == *place)
        };
        if lacking.is_some() {
            lacking
        } else if vce.version > Version(5) && self.properties.api_version < vk::API_VERSION_1_3 {
            Some(format!("lacks Vulkan 1.3, which SPIR-V {} needs", vce.version))
        } else if entry.shared_size > limits.max_compute_shared_memory_size.into() {
            Some(format!("allows {} bytes of workgroup memory", limits.max_compute_shared_memory_size))
        } else if inputs.buffers.iter().any(is_long_uniform) {
            Some(format!("allows uniform buffers of {} bytes", limits.max_uniform_buffer_range))
        } else if exceeds(entry.size, limits.max_compute_work_group_size)
            || entry.size.iter().fold(1u32, |count, &size| count.saturating_mul(size))
                > limits.max_compute_work_group_invocations
        {
            Some(format!(
                "allows at most {} invocations in a workgroup, and ({}) by dimension",
                limits.max_compute_work_group_invocations,
                List(limits.max_compute_work_group_size)
            ))
        } else if exceeds(groups, limits.max_compute_work_group_count) {
            Some(format!("allows at most ({}) workgroups", List(limits.max_compute_work_group_count)))
        } else if inputs.buffers.iter().any(|([set, _], bytes)| {
            *set >= limits.max_bound_descriptor_sets || bytes.len() > limits.max_storage_buffer_range as usize
        }) {
            Some(format!(
                "allows {} descriptor sets, and buffers of {} bytes",
                limits.max_bound_descriptor_sets, limits.max_storage_buffer_range
            ))
        } else {
            (inputs.push.len() > limits.max_push_constants_size as usize)
                .then(|| format!("allows {} bytes of push constants", limits.max_push_constants_size))
        }
    }

    /// Runs `entry` of the `spirv.module` `module`, and returns the median time from submission to completion.
    pub fn run(
        &self,
        module: OpRef,
        entry: &EntryPoint,
        groups: [u32; 3],
        inputs: &mut Inputs,
        repeats: usize,
    ) -> Result<Duration> {
        let failed =
            |problem: String| Error::new(Loc::UNKNOWN, format_args!("the Vulkan device '{}' {problem}", self.name));
        self.obstacle(module, entry, groups, inputs).map_or(Ok(()), |obstacle| Err(failed(obstacle)))?;
        let (words, device) = (spirl_spirv::export(module)?, &self.device);
        let (buffers, set_layouts, shader, layout, pipeline, descriptors, commands) = Default::default();
        let mut objects = Objects { device, buffers, set_layouts, shader, layout, pipeline, descriptors, commands };
        // SAFETY: the module has been verified, and each mapping is as long as the buffer that is copied through it.
        unsafe {
            let recorded = self
                .build(&mut objects, &words, entry, inputs)
                .and_then(|sets| self.record(&mut objects, &sets, groups, inputs));
            let recorded = [recorded.map_err(|error| failed(format!("cannot set up the kernel: {error}")))?];
            let queue = device.get_device_queue(self.family, 0);
            timed(repeats, inputs, |inputs| {
                let mappings = objects.buffers.iter().map(|buffer| buffer.2);
                mappings
                    .clone()
                    .zip(&inputs.buffers)
                    .for_each(|(mapped, (_, bytes))| mapped.copy_from(bytes.as_ptr(), bytes.len()));
                let start = Instant::now();
                let submitted = device.queue_submit(
                    queue,
                    &[vk::SubmitInfo::default().command_buffers(&recorded)],
                    vk::Fence::null(),
                );
                submitted
                    .and_then(|()| device.queue_wait_idle(queue))
                    .map_err(|error| failed(format!("failed while running: {error}")))?;
                let time = start.elapsed();
                mappings
                    .zip(&mut inputs.buffers)
                    .for_each(|(mapped, (_, bytes))| mapped.copy_to(bytes.as_mut_ptr(), bytes.len()));
                Ok(time)
            })
        }
    }

    /// Adds a mapped buffer, in the device's own memory if the host can reach that.
    unsafe fn add_buffer(&self, objects: &mut Objects, size: u64) -> VkResult<vk::Buffer> {
        use vk::MemoryPropertyFlags as Flags;
        let (device, usage) =
            (&self.device, vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::UNIFORM_BUFFER);
        unsafe {
            let buffer = device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None)?;
            let (needs, slot) = (device.get_buffer_memory_requirements(buffer), objects.buffers.len());
            objects.buffers.push((buffer, vk::DeviceMemory::null(), std::ptr::null_mut()));
            let shared = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
            let kinds = [shared | Flags::DEVICE_LOCAL, shared].into_iter().flat_map(|flags| {
                let fits = move |&kind: &u32| {
                    needs.memory_type_bits >> kind & 1 == 1
                        && self.memory.memory_types[kind as usize].property_flags.contains(flags)
                };
                (0..self.memory.memory_type_count).filter(fits)
            });
            let mut allocations = kinds.map(|kind| {
                device.allocate_memory(
                    &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(kind),
                    None,
                )
            });
            let memory = allocations.find_map(Result::ok).ok_or(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)?;
            objects.buffers[slot].1 = memory;
            device.bind_buffer_memory(buffer, memory, 0)?;
            objects.buffers[slot].2 = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?.cast();
            Ok(buffer)
        }
    }

    /// Makes the pipeline and the buffers, and returns the descriptor sets.
    unsafe fn build(
        &self,
        objects: &mut Objects,
        words: &[u32],
        entry: &EntryPoint,
        inputs: &Inputs,
    ) -> VkResult<Vec<vk::DescriptorSet>> {
        let (device, stage) = (&self.device, vk::ShaderStageFlags::COMPUTE);
        let is_uniform =
            |place: &[u32; 2]| entry.resources.iter().any(|resource| resource.place == *place && resource.is_uniform);
        let kind = |place| {
            if is_uniform(place) { vk::DescriptorType::UNIFORM_BUFFER } else { vk::DescriptorType::STORAGE_BUFFER }
        };
        unsafe {
            for set in 0..=inputs.buffers.iter().map(|(place, _)| place[0]).max().unwrap_or(0) {
                let binding = |place| {
                    vk::DescriptorSetLayoutBinding::default()
                        .descriptor_type(kind(place))
                        .binding(place[1])
                        .descriptor_count(1)
                        .stage_flags(stage)
                };
                let bindings: Vec<_> = inputs
                    .buffers
                    .iter()
                    .map(|(place, _)| place)
                    .filter(|place| place[0] == set)
                    .map(binding)
                    .collect();
                objects.set_layouts.push(device.create_descriptor_set_layout(
                    &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
                    None,
                )?);
            }
            let ranges = [vk::PushConstantRange {
                stage_flags: stage,
                offset: 0,
                size: self.properties.limits.max_push_constants_size,
            }];
            objects.layout = device.create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default()
                    .set_layouts(&objects.set_layouts)
                    .push_constant_ranges(&ranges),
                None,
            )?;
            objects.shader = device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;

            let name = CString::new(entry.name.bytes()).unwrap_or_default();
            let shader = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(objects.shader).name(&name);
            let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(objects.layout);
            objects.pipeline = device
                .create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
                .map_err(|failure| failure.1)?[0];

            let sizes = [vk::DescriptorType::UNIFORM_BUFFER, vk::DescriptorType::STORAGE_BUFFER]
                .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: inputs.buffers.len() as u32 + 1 });
            objects.descriptors = device.create_descriptor_pool(
                &vk::DescriptorPoolCreateInfo::default().max_sets(objects.set_layouts.len() as u32).pool_sizes(&sizes),
                None,
            )?;
            let sets = device.allocate_descriptor_sets(
                &vk::DescriptorSetAllocateInfo::default()
                    .descriptor_pool(objects.descriptors)
                    .set_layouts(&objects.set_layouts),
            )?;
            for (place, bytes) in &inputs.buffers {
                let whole = [vk::DescriptorBufferInfo {
                    buffer: self.add_buffer(objects, bytes.len() as u64)?,
                    offset: 0,
                    range: vk::WHOLE_SIZE,
                }];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(sets[place[0] as usize])
                    .dst_binding(place[1])
                    .descriptor_type(kind(place));
                device.update_descriptor_sets(&[write.buffer_info(&whole)], &[]);
            }
            Ok(sets)
        }
    }

    unsafe fn record(
        &self,
        objects: &mut Objects,
        sets: &[vk::DescriptorSet],
        [x, y, z]: [u32; 3],
        inputs: &Inputs,
    ) -> VkResult<vk::CommandBuffer> {
        let (device, compute) = (&self.device, vk::PipelineBindPoint::COMPUTE);
        unsafe {
            objects.commands = device
                .create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(self.family), None)?;
            let commands = device.allocate_command_buffers(
                &vk::CommandBufferAllocateInfo::default().command_pool(objects.commands).command_buffer_count(1),
            )?[0];
            device.begin_command_buffer(commands, &vk::CommandBufferBeginInfo::default())?;
            device.cmd_bind_pipeline(commands, compute, objects.pipeline);
            device.cmd_bind_descriptor_sets(commands, compute, objects.layout, 0, sets, &[]);
            device.cmd_push_constants(
                commands,
                objects.layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                &crate::binding::padded(&inputs.push),
            );
            device.cmd_dispatch(commands, x, y, z);
            let visible = [vk::MemoryBarrier::default()
                .src_access_mask(vk::AccessFlags::SHADER_WRITE)
                .dst_access_mask(vk::AccessFlags::HOST_READ)];
            device.cmd_pipeline_barrier(
                commands,
                vk::PipelineStageFlags::COMPUTE_SHADER,
                vk::PipelineStageFlags::HOST,
                vk::DependencyFlags::empty(),
                &visible,
                &[],
                &[],
            );
            device.end_command_buffer(commands).map(|()| commands)
        }
    }
}
