//! The Vulkan device. The system's loader is opened at run time, so building needs no SDK.

#![allow(unsafe_code)]

mod dispatch;
mod features;

use ash::vk;

use self::features::Features;

/// An open device with a compute queue.
pub struct Vulkan {
    /// Keeps the loader in memory.
    _entry: ash::Entry,
    instance: ash::Instance,
    device: ash::Device,
    name: String,
    family: u32,
    features: Features,
    properties: vk::PhysicalDeviceProperties,
    memory: vk::PhysicalDeviceMemoryProperties,
}

impl Vulkan {
    /// Opens the best device with Vulkan 1.2 or later, with every feature that it has.
    pub fn open() -> Result<Self, String> {
        // SAFETY: the calls follow the Vulkan specification, and every structure outlives the call that reads it.
        unsafe {
            let entry = ash::Entry::load()
                .map_err(|error| format!("cannot load Vulkan; install its loader and a driver ({error})"))?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let instance =
                entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None);
            let instance =
                instance.map_err(|error| format!("cannot start Vulkan; is a driver installed? ({error})"))?;
            let candidates =
                instance.enumerate_physical_devices().unwrap_or_default().into_iter().filter_map(|physical| {
                    let families = instance.get_physical_device_queue_family_properties(physical);
                    let family =
                        families.iter().position(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE))?;
                    let properties = instance.get_physical_device_properties(physical);
                    (properties.api_version >= vk::API_VERSION_1_2).then_some((physical, family as u32, properties))
                });
            let kinds = [vk::PhysicalDeviceType::DISCRETE_GPU, vk::PhysicalDeviceType::INTEGRATED_GPU];
            let best = candidates.min_by_key(|(.., properties)| {
                kinds.iter().position(|&kind| kind == properties.device_type).unwrap_or(kinds.len())
            });
            let (physical, family, properties) = best.ok_or("there is no device with Vulkan 1.2 or later")?;

            let offered = instance.enumerate_device_extension_properties(physical).unwrap_or_default();
            let offered: Vec<_> = offered.iter().filter_map(|it| it.extension_name_as_c_str().ok()).collect();
            let (mut features, mut subgroups) = (Features::default(), vk::PhysicalDeviceSubgroupProperties::default());
            instance.get_physical_device_properties2(
                physical,
                &mut vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups),
            );
            let (mut chain, extensions) = features.chain(properties.api_version, &offered);
            instance.get_physical_device_features2(physical, &mut chain);
            let (core, queues) = (
                chain.features,
                [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])],
            );
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queues)
                .enabled_extension_names(&extensions)
                .push_next(&mut chain);
            let device = instance
                .create_device(physical, &info, None)
                .map_err(|error| format!("cannot open the Vulkan device: {error}"))?;
            Ok(Self {
                name: properties
                    .device_name_as_c_str()
                    .map(|name| name.to_string_lossy().into_owned())
                    .unwrap_or_default(),
                features: Features { core, subgroup_operations: subgroups.supported_operations, ..features },
                memory: instance.get_physical_device_memory_properties(physical),
                _entry: entry,
                instance,
                device,
                family,
                properties,
            })
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: every object made on the device has been destroyed by the dispatch that made it.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
