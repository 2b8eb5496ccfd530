//! A file's kernels and host program, and the way from a request to a device.

use std::time::{Duration, Instant};

use spirl_dialects::gpu;
use spirl_ir::prelude::*;
use spirl_ir::{Context, Module, nearest};
use spirl_lower::compile::{self, Options, abi};
use spirl_spirv as spirv;
use spirl_spirv::{INTERFACE_VAR_ABI_ATTR, InterfaceVarAbi, TargetEnv};

use crate::binding::padded;
use crate::interface::{EntryPoint, Inputs, specializations};
use crate::interp::{self, Dispatch, host};
use crate::{Array, Binding};

/// Where kernels run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The interpreter, which needs nothing installed and stops at undefined behaviour.
    #[default]
    Interpreter,
    /// The system's Vulkan driver.
    #[cfg(feature = "vulkan")]
    Vulkan,
    /// This machine's cores and SIMD lanes, through the system's LLVM.
    #[cfg(feature = "cpu")]
    Cpu,
}

/// One dispatch to run.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The kernel's name, unless there is only one.
    pub entry: Option<String>,
    /// The number of workgroups.
    pub groups: [u32; 3],
    /// The kernel's arguments, which are bindings 0, 1 and so on of set 0. They hold the results afterwards.
    pub arguments: Vec<Array>,
    /// Further buffers, by set and binding. They hold the results afterwards.
    pub bound: Vec<([u32; 2], Array)>,
    /// The push constants of a SPIR-V module.
    pub push: Vec<u8>,
    /// The values of specialization constants by id, as text.
    pub specializations: Vec<(u32, String)>,
    /// How many times to run it, each from the initial buffers; once if zero.
    pub repeats: usize,
}

/// A module that is ready to run.
pub struct Program<'a> {
    context: &'a Context,
    module: Module,
    options: Options,
    /// Where its kernels run.
    pub device: Device,
    /// The size of a subgroup in the interpreter and on the CPU, if not the target's.
    pub subgroup_size: Option<u32>,
    #[cfg(feature = "vulkan")]
    vulkan: std::cell::OnceCell<Result<crate::vulkan::Vulkan, String>>,
}

/// Runs `work` `repeats` times, each from the first state of `data`, and returns the median time.
pub(crate) fn timed<T: Clone>(
    repeats: usize,
    data: &mut T,
    mut work: impl FnMut(&mut T) -> Result<Duration>,
) -> Result<Duration> {
    let mut times = (1..repeats).map(|_| work(&mut data.clone())).collect::<Result<Vec<_>>>()?;
    times.push(work(data)?);
    times.sort();
    Ok(times[times.len() / 2])
}

/// The size of a subgroup on the target of the module `op`.
pub(crate) fn stated_subgroup_size(op: OpRef) -> u32 {
    compile::target_of(op).unwrap_or_else(|| TargetEnv::lookup(op)).limit("subgroup_size").unwrap_or(32) as u32
}

fn stopwatch(work: impl FnOnce() -> Result) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

/// The one of `found` that is called `name`, or the only one.
pub(crate) fn choose<T>(top: OpRef, mut found: Vec<(Sym, T)>, name: Option<&str>) -> Result<T> {
    let names: Vec<_> = found.iter().map(|(name, _)| name.as_str()).collect();
    found.retain(|(own, _)| name.is_none_or(|name| **own == *name));
    let message = match (found.pop(), name) {
        (Some((_, only)), _) if found.is_empty() => return Ok(only),
        _ if names.is_empty() => "there is no kernel to run".into(),
        (Some(_), None) => format!("choose one of the kernels {} with --entry", List(&names)),
        (Some(_), Some(name)) => format!("several modules have a kernel called {name}; choose one with --module"),
        (None, name) => {
            let near =
                nearest(name.unwrap_or_default(), names.iter().copied()).map(|near| format!("; did you mean {near}?"));
            format!(
                "there is no kernel called {}{}",
                name.unwrap_or_default(),
                near.unwrap_or(format!("; there are {}", List(&names)))
            )
        }
    };
    Err(top.bare_error(message))
}

impl<'a> Program<'a> {
    /// Gets the verified `module` ready, with `options` for the devices that need it compiled.
    pub fn new(context: &'a Context, mut module: Module, options: Options) -> Result<Self> {
        compile::outline(&mut module)?;
        Ok(Self {
            context,
            module,
            options,
            device: Device::default(),
            subgroup_size: None,
            #[cfg(feature = "vulkan")]
            vulkan: Default::default(),
        })
    }

    /// Runs one dispatch, and returns the median time that it takes.
    pub fn run(&self, job: &mut Job) -> Result<Duration> {
        let (top, mut kernels) = (self.module.op(), Vec::new());
        top.walk(|op| {
            let module = op
                .outer
                .and_then(|module| module.symbol_name())
                .filter(|name| self.options.module.as_ref().is_none_or(|only| **name == **only));
            kernels.extend(
                op.symbol_name()
                    .zip(module)
                    .filter(|_| op.is(&gpu::FUNC) && gpu::is_kernel(op))
                    .map(|(name, module)| (name, [module, name])),
            );
        });
        if kernels.is_empty() {
            return self.run_spirv_module(job);
        }
        with_kernel(top, &choose(top, kernels, job.entry.as_deref())?, &mut |module, kernel| {
            let inputs = kernel.signature().map_or(&[][..], |signature| &signature.inputs);
            if inputs.len() != job.arguments.len()
                || !job.bound.is_empty()
                || !job.push.is_empty()
                || !job.specializations.is_empty()
            {
                return Err(kernel.bare_error(format_args!(
                    "the kernel takes {} arguments, each given with --arg, and nothing else; {} are given",
                    inputs.len(),
                    job.arguments.len()
                )));
            }
            let bind = |(position, (array, &ty))| {
                Binding::new(array, ty)
                    .map_err(|problem| kernel.bare_error(format_args!("argument {position} {problem}")))
            };
            let mut bindings = job.arguments.iter().zip(inputs).enumerate().map(bind).collect::<Result<Vec<_>>>()?;
            let time = self.launch(module, kernel, (job.groups, None), &mut bindings, job.repeats)?;
            job.arguments.iter_mut().zip(bindings).for_each(|(array, binding)| take_back(array, &binding.bytes));
            Ok(time)
        })
    }

    /// Runs `@main` as a host program, and hands what it prints to `print`.
    pub fn run_main(&self, print: &dyn Fn(&str)) -> Result {
        let mut module = self.module.clone();
        compile::simplify_for_interpreter(&mut module)?;
        let top = module.op();
        let main = top.member(Sym::new("main")).filter(|main| main.is(&spirl_dialects::func::FUNC));
        let main =
            main.ok_or_else(|| top.bare_error("there is no func.func @main to run; to run a kernel, give --groups"))?;
        let launch = |host::Launch { kernel, groups, size, bindings }: host::Launch| {
            with_kernel(self.module.op(), kernel, &mut |module, kernel| {
                self.launch(module, kernel, (groups, Some(size)), bindings, 1).map(drop)
            })
        };
        host::run_main(&top, main, &launch, print)
    }

    fn dispatch(&self, op: OpRef, groups: [u32; 3], size: [u32; 3]) -> Dispatch {
        Dispatch {
            groups,
            size,
            subgroup: self.subgroup_size.unwrap_or_else(|| stated_subgroup_size(op)).max(1),
            index_bits: if self.options.wide_index { 64 } else { 32 },
        }
    }

    /// Runs a `gpu.func`. The workgroup size that it states outranks that of a launch, as it does once compiled.
    fn launch(
        &self,
        module: &OpRef,
        kernel: OpRef,
        (groups, size): ([u32; 3], Option<[u32; 3]>),
        bindings: &mut [Binding],
        repeats: usize,
    ) -> Result<Duration> {
        let size = compile::stated_size(kernel).map(|size| size.map(|size| size as u32)).or(size);
        let size = size.ok_or_else(|| compile::missing_size(kernel))?;
        let mut alone = isolate(&self.module, *module, kernel, size);
        if self.device == Device::Interpreter {
            compile::simplify_for_interpreter(&mut alone)?;
            let (top, dispatch, mut data) = (alone.op(), self.dispatch(*module, groups, size), bindings.to_vec());
            let kernel = kernel.symbol_name().and_then(|name| top.member(name)).unwrap_or(kernel);
            let time =
                timed(repeats, &mut data, |data| stopwatch(|| interp::run_gpu_kernel(&top, kernel, dispatch, data)))?;
            bindings.swap_with_slice(&mut data);
            return Ok(time);
        }
        let compiled = compile::compile(self.context, alone, &self.options)?.module;
        let signature = kernel.signature().map_or(&[][..], |signature| &signature.inputs);
        let mut inputs = Inputs::default();
        for abi::PushConstant { argument, parameter } in abi::push_constants(signature) {
            inputs.push.extend(
                &bindings[argument].parameter(parameter).to_le_bytes()[..if self.options.wide_index { 8 } else { 4 }],
            );
        }
        for (position, binding) in bindings.iter_mut().enumerate() {
            let stated = InterfaceVarAbi::of(
                kernel.argument_attrs(position).and_then(|attrs| attrs.get(INTERFACE_VAR_ABI_ATTR)),
            );
            inputs.buffers.push((
                stated.map_or([0, position as u32], |abi| [abi.set, abi.binding]),
                std::mem::take(&mut binding.bytes),
            ));
        }
        let time =
            self.run_entry(compiled.op(), &EntryPoint::find(compiled.op(), None)?, groups, &mut inputs, repeats)?;
        bindings.iter_mut().zip(inputs.buffers).for_each(|(binding, (_, bytes))| binding.bytes = bytes);
        Ok(time)
    }

    fn run_spirv_module(&self, job: &mut Job) -> Result<Duration> {
        let mut module = compile::compile(self.context, self.module.clone(), &self.options)?.module;
        let (values, count) = (specializations(module.op(), &job.specializations)?, job.arguments.len());
        spirv::specialize(&mut module, &values)?;
        let entry = EntryPoint::find(module.op(), job.entry.as_deref())?;
        let positional = job.arguments.iter_mut().zip(0..).map(|(array, binding)| ([0, binding], array));
        let mut arrays: Vec<_> = positional.chain(job.bound.iter_mut().map(|(place, array)| (*place, array))).collect();
        let mut inputs = Inputs {
            buffers: arrays.iter().map(|(place, array)| (*place, padded(&array.bytes))).collect(),
            push: job.push.clone(),
        };
        entry.check(module.op(), &inputs, count)?;
        let time = self.run_entry(module.op(), &entry, job.groups, &mut inputs, job.repeats)?;
        arrays.iter_mut().zip(inputs.buffers).for_each(|((_, array), (_, bytes))| take_back(array, &bytes));
        Ok(time)
    }

    fn run_entry(
        &self,
        module: OpRef,
        entry: &EntryPoint,
        groups: [u32; 3],
        inputs: &mut Inputs,
        repeats: usize,
    ) -> Result<Duration> {
        debug_assert!(module.is(&spirv::MODULE));
        match self.device {
            Device::Interpreter => {
                let dispatch = self.dispatch(module, groups, entry.size);
                timed(repeats, inputs, |inputs| {
                    stopwatch(|| interp::run_spirv_kernel(&module, entry, dispatch, inputs))
                })
            }
            #[cfg(feature = "cpu")]
            Device::Cpu => crate::cpu::run(
                module,
                entry,
                (groups, self.dispatch(module, groups, entry.size).subgroup),
                inputs,
                repeats,
            ),
            #[cfg(feature = "vulkan")]
            Device::Vulkan => {
                let vulkan = self
                    .vulkan
                    .get_or_init(crate::vulkan::Vulkan::open)
                    .as_ref()
                    .map_err(|problem| Error::new(Loc::UNKNOWN, problem))?;
                vulkan.run(module, entry, groups, inputs, repeats)
            }
        }
    }
}

fn take_back(array: &mut Array, bytes: &[u8]) {
    let length = array.bytes.len();
    array.bytes.copy_from_slice(&bytes[..length]);
}

/// Calls `work` with the GPU module and the kernel that `path` names, in `op` or in a module inside it.
fn with_kernel<T>(op: OpRef, path: &[Sym], work: &mut dyn FnMut(&OpRef, OpRef) -> Result<T>) -> Result<T> {
    let mut outcome = None;
    let mut visit = |module: OpRef| {
        let kernel = path
            .last()
            .filter(|_| outcome.is_none() && module.is(&gpu::MODULE) && module.symbol_name().as_ref() == path.first());
        if let Some(kernel) = kernel.and_then(|&name| module.member(name)) {
            outcome = Some(work(&module, kernel));
        }
    };
    op.walk(&mut visit);
    outcome.unwrap_or_else(|| Err(op.bare_error(format_args!("there is no gpu.func at @{}", List(path)))))
}

/// A copy of the GPU module `module` with its target, in which `kernel` is the only kernel and has this size.
fn isolate(whole: &Module, module: OpRef, kernel: OpRef, size: [u32; 3]) -> Module {
    let alone = Module::build(|ir| {
        let top = ir.clone_op(Some(module.ir), module.id, &mut CloneMap::default());
        ir.set_attr(top, spirl_spirv::TARGET_ENV_ATTR, compile::target_of(module).map(TargetEnv::attr));
        let body = ir.inner_mut(top);
        body.set_attr(kernel.id, "known_block_size", Attr::dense_array(Type::I32, size.map(i64::from)));
        let others = module.children().filter(|&other| other.id != kernel.id && gpu::is_kernel(other));
        others.for_each(|other| body.erase(other.id));
        top
    });
    Module { source: whole.source.clone(), resources: whole.resources.clone(), ..alone }
}
