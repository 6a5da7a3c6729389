//! Work on several threads, with results in the order of the work.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, LazyLock};

/// Evaluation recurses as far as its budget allows, which must never be the end of the stack.
const DEEP_STACK: usize = 64 << 20;
/// As much as a main thread has. The C library keeps a stack of this size for the next thread.
const STACK: usize = 8 << 20;

/// The threads for this much work, in units that each outweigh the start of a thread. `allowed` is the user's choice.
pub fn threads_for(allowed: Option<usize>, work: usize) -> usize {
    const MOST: usize = 8;
    static AVAILABLE: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |count| count.get().min(MOST)));
    if work < 2 { 1 } else { allowed.unwrap_or_else(|| *AVAILABLE).min(work) }
}

/// Each thread gets one of `seeds`, and makes its own state from it. The calling thread is one of them.
pub fn map_with<S: Send, W, T: Sync, R: Send>(
    mut seeds: Vec<S>,
    items: &[T],
    start: impl Fn(S) -> W + Sync,
    work: impl Fn(&mut W, &T) -> R + Sync,
) -> Vec<R> {
    seeds.truncate(items.len());
    let own = seeds.pop();
    on_threads(own, seeds, items, start, work)
}

pub fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    map_with(vec![(); threads.max(1)], items, drop, |(), item| work(item))
}

/// Hands each thread an equal share of the items.
pub fn in_shares<T: Send>(threads: usize, items: &mut [T], work: impl Fn(&mut [T]) + Sync) {
    let mut shares = Vec::from_iter(items.chunks_mut(items.len().div_ceil(threads).max(1)));
    let own = shares.pop();
    on_threads(own, shares, &[], work, |(), &()| ());
}

/// Like `map`, for work that needs a deep stack.
pub fn map_deep<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    on_threads(None, vec![(); threads.max(1).min(items.len())], items, drop, |(), item| work(item))
}

fn on_threads<S: Send, W, T: Sync, R: Send>(
    own: Option<S>,
    seeds: Vec<S>,
    items: &[T],
    start: impl Fn(S) -> W + Sync,
    work: impl Fn(&mut W, &T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    // Linux often queues a new thread behind its parent for milliseconds, but wakes a waiting one on an idle core.
    let threads = seeds.len() + usize::from(own.is_some());
    let all_started = Barrier::new(threads);
    let take_turns = |seed: S| {
        if threads > 1 {
            all_started.wait();
        }
        let (mut worker, indices) = (start(seed), std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)));
        let turns = indices.map_while(|index| Some((index, items.get(index)?)));
        turns.map(|(index, item)| (index, work(&mut worker, item))).collect::<Vec<_>>()
    };
    let stack = if own.is_some() { STACK } else { DEEP_STACK };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let spawn = |seed| {
            let thread = std::thread::Builder::new().stack_size(stack);
            thread.spawn_scoped(scope, || take_turns(seed)).expect("the system refused to start a thread")
        };
        let threads: Vec<_> = seeds.into_iter().map(spawn).collect();
        let mut results = own.map(take_turns).unwrap_or_default();
        for thread in threads {
            results.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
