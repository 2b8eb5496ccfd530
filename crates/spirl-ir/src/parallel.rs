//! Spreads independent work over the cores. Results keep their order, so threads never show in the output.
//!
//! Without the feature `threads`, all work stays on the caller's thread.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

/// The stack that input nested [`MAX_NESTING`](crate::MAX_NESTING) deep needs.
pub const STACK_SIZE: usize = if cfg!(debug_assertions) { 256 << 20 } else { 64 << 20 };

/// Below this many ops, waking another thread costs more than it saves.
pub const WORTHWHILE_OPS: usize = 2000;

static ENABLED: AtomicBool = AtomicBool::new(true);

/// Turns the use of worker threads on or off for the process.
pub fn set_enabled(enabled: bool) {
    ENABLED.store(enabled, Ordering::Relaxed);
}

/// The workers, started on first use. There are none on one core or where threads cannot be made.
///
/// Nor are there for a worker of another pool. While it waited it would start more of its own jobs, each deeper in its
/// stack than the last.
#[cfg(feature = "threads")]
fn pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: std::sync::OnceLock<Option<rayon::ThreadPool>> = std::sync::OnceLock::new();
    let start = || rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build().ok();
    let pool = ENABLED.load(Ordering::Relaxed).then(|| POOL.get_or_init(start))?;
    pool.as_ref()
        .filter(|pool| pool.current_num_threads() > 1 && pool.current_thread_index() == rayon::current_thread_index())
}

/// How many threads work is spread over.
pub fn thread_count() -> usize {
    #[cfg(feature = "threads")]
    if let Some(pool) = pool() {
        return pool.current_num_threads();
    }
    1
}

/// Whether work on about `ops` ops would be spread over threads.
pub fn is_worthwhile(ops: usize) -> bool {
    ops >= WORTHWHILE_OPS && thread_count() > 1
}

/// Maps `items` in order, on several threads if they hold enough `ops` between them.
pub fn map<T: Send, R: Send>(items: Vec<T>, ops: usize, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    if items.len() > 1 && is_worthwhile(ops) {
        #[cfg(feature = "threads")]
        if let Some(pool) = pool() {
            use rayon::prelude::*;
            return pool.install(|| items.into_par_iter().map(&work).collect());
        }
    }
    items.into_iter().map(work).collect()
}

/// Maps `items` on several threads, and gives `consume` each result in order as soon as it can, so that few are held.
pub fn stream<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync, consume: impl FnMut(R) + Send) {
    let workers = vec![(); items.len().min(thread_count())];
    let (queue, done) = (Mutex::new(items.into_iter().enumerate()), Mutex::new((0, BTreeMap::new(), consume)));
    let take = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    map(workers, usize::MAX, |()| {
        while let Some((index, item)) = take() {
            let result = work(item);
            let (next, waiting, consume) = &mut *done.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(index, result);
            while let Some(result) = waiting.remove(next) {
                consume(result);
                *next += 1;
            }
        }
    });
}

#[cfg(feature = "threads")]
#[test]
fn a_worker_of_another_pool_works_alone() {
    let other = rayon::ThreadPoolBuilder::new().num_threads(2).build().expect("threads can be made");
    assert_eq!(other.install(thread_count), 1);
}
