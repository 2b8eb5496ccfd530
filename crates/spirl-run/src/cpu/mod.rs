//! The CPU device: kernels as machine code, which the system's LLVM makes, on all cores.

#![allow(unsafe_code)]

mod jit;
mod library;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use spirl_ir::parallel;
use spirl_ir::prelude::*;
use spirl_llvm::dispatch::{self, MOST_BUFFER_BYTES};

use self::jit::Jit;
use crate::interface::{EntryPoint, Inputs};
use crate::program::{stated_subgroup_size, timed};

/// How many shares of a dispatch there are for each thread, so that uneven workgroups even out.
const SHARES_PER_THREAD: u64 = 64;
/// The fewest invocations in a share.
const LEAST_SHARE: u64 = 256;

/// `struct spirl_buffer`.
#[repr(C)]
struct Buffer {
    place: [u32; 2],
    data: *mut u8,
    size: u64,
}

/// `struct spirl_dispatch`.
#[repr(C)]
struct Dispatch {
    buffers: *const Buffer,
    buffer_count: u64,
    push: *const u8,
    push_size: u64,
    groups: [u32; 3],
}

// SAFETY: only kernels use the pointers, and they are meant to share the buffers.
unsafe impl Sync for Dispatch {}

type Kernel = unsafe extern "C" fn(dispatch: *const Dispatch, first: u64, count: u64, scratch: *mut u8);

fn describe(entry: &EntryPoint, subgroup_size: u32) -> dispatch::Entry {
    dispatch::Entry { name: entry.name, function: entry.function, size: entry.size, subgroup_size }
}

/// The LLVM IR of a function for each compute entry point of the specialized `spirv.module` `module`.
pub fn compile_to_llvm_ir(module: OpRef) -> Result<String> {
    let entries: Vec<_> = EntryPoint::all(module).iter().map(|it| describe(it, stated_subgroup_size(module))).collect();
    if entries.is_empty() {
        return Err(module.bare_error("there is no compute entry point"));
    }
    llvm_ir(module, &entries)
}

fn llvm_ir(module: OpRef, entries: &[dispatch::Entry]) -> Result<String> {
    spirl_llvm::to_llvm_ir(dispatch::compile(module, entries)?.op())
}

/// Runs `entry` of the specialized `spirv.module` `module`, and returns the median time without that of compiling.
pub(crate) fn run(
    module: OpRef,
    entry: &EntryPoint,
    (groups, subgroup_size): ([u32; 3], u32),
    inputs: &mut Inputs,
    repeats: usize,
) -> Result<Duration> {
    let failed = |problem: String| Error::new(Loc::UNKNOWN, problem);
    if inputs.buffers.iter().any(|(_, bytes)| bytes.len() as u64 > MOST_BUFFER_BYTES) {
        return Err(failed("the CPU device allows buffers of up to 2 GiB".into()));
    }
    let total = groups.iter().try_fold(1u64, |total, &count| total.checked_mul(count.into()));
    let total = total.filter(|&total| total < 1 << 63).ok_or_else(|| failed("there are too many workgroups".into()))?;
    let described = [describe(entry, subgroup_size)];
    let jit = Jit::new(&llvm_ir(module, &described)?).map_err(failed)?;
    let [kernel, scratch] = [described[0].symbol(), described[0].scratch_symbol()].map(|name| jit.find(&name));
    // SAFETY: the module defines these two with these types.
    let (kernel, scratch) = unsafe {
        (
            std::mem::transmute::<*const u8, Kernel>(kernel.map_err(failed)?),
            scratch.map_err(failed)?.cast::<u64>().read(),
        )
    };
    let threads = parallel::thread_count() as u64;
    let least = LEAST_SHARE.div_ceil(entry.size.iter().map(|&size| u64::from(size)).product());
    let share = (total / (threads * SHARES_PER_THREAD)).next_multiple_of(least).max(least);
    let mut scratches: Vec<_> = (0..threads.min(total.div_ceil(share))).map(|_| vec![0u8; scratch as usize]).collect();
    // As on Vulkan, the buffers start on a cache line and are filled before the clock starts.
    let mut memory: Vec<_> = inputs.buffers.iter().map(|(_, bytes)| vec![0u8; bytes.len() + 63]).collect();
    timed(repeats, inputs, |inputs| {
        let copies = memory.iter_mut().zip(&inputs.buffers).map(|(memory, (place, bytes))| {
            let start = memory.as_ptr().align_offset(64);
            memory[start..][..bytes.len()].copy_from_slice(bytes);
            Buffer { place: *place, data: memory[start..].as_mut_ptr(), size: bytes.len() as u64 }
        });
        let buffers: Vec<_> = copies.collect();
        let (push, push_size) = (inputs.push.as_ptr(), inputs.push.len() as u64);
        let dispatch =
            &Dispatch { buffers: buffers.as_ptr(), buffer_count: buffers.len() as u64, push, push_size, groups };
        let (taken, start) = (AtomicU64::new(0), Instant::now());
        parallel::map(scratches.iter_mut().collect(), usize::MAX, |scratch| {
            while let first = taken.fetch_add(share, Ordering::Relaxed)
                && first < total
            {
                // SAFETY: the kernel stays within the sizes that it is told, and this scratch memory is its own.
                unsafe { kernel(dispatch, first, share.min(total - first), scratch.as_mut_ptr()) };
            }
        });
        let time = start.elapsed();
        for (buffer, (_, bytes)) in buffers.iter().zip(&mut inputs.buffers) {
            // SAFETY: the copy is as long as the buffer, and no kernel is running.
            unsafe { buffer.data.copy_to(bytes.as_mut_ptr(), bytes.len()) };
        }
        Ok(time)
    })
}
