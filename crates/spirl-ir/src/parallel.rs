//! Spreads independent work over the cores. Results keep their order, so threads never show in the output.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

/// The stack that input nested [`MAX_NESTING`](crate::MAX_NESTING) deep needs, with room for unoptimized builds.
pub const STACK_SIZE: usize = 256 << 20;

/// Below this many ops, waking another thread costs more than it saves.
pub const WORTHWHILE_OPS: usize = 2000;

static ENABLED: AtomicBool = AtomicBool::new(true);

/// Turns the use of worker threads on or off for the process.
pub fn set_enabled(enabled: bool) {
    ENABLED.store(enabled, Ordering::Relaxed);
}

/// The workers, started on first use. There are none on one core or where threads cannot be made.
fn pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let start = || rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok();
    let pool = ENABLED.load(Ordering::Relaxed).then(|| POOL.get_or_init(start))?;
    pool.as_ref().filter(|pool| pool.current_num_threads() > 1)
}

/// Whether work on about `ops` ops would be spread over threads.
pub fn is_worthwhile(ops: usize) -> bool {
    ops >= WORTHWHILE_OPS && pool().is_some()
}

/// Maps `items` in order, on several threads if they hold enough `ops` between them.
pub fn map<T: Send, R: Send>(items: Vec<T>, ops: usize, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    match (items.len() > 1 && ops >= WORTHWHILE_OPS).then(pool).flatten() {
        Some(pool) => pool.install(|| items.into_par_iter().map(&work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}
