//! Work on several threads, with results in the order of the work.
//!
//! Each result is consumed as soon as those before it are, and each thread owns an arena. A pool that collects its
//! results would hold every parsed job at once.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, LazyLock, Mutex};

/// Evaluation recurses as far as its budget allows, which must never be the end of the stack.
const DEEP_STACK: usize = 64 << 20;
/// As much as a main thread has. The C library keeps a stack of this size for the next thread.
const STACK: usize = 8 << 20;

/// The threads for this much work, in units that each outweigh the start of a thread. `allowed` is the user's choice.
pub fn threads_for(allowed: Option<usize>, work: usize) -> usize {
    const MOST: usize = 8;
    static AVAILABLE: LazyLock<usize> = LazyLock::new(|| {
        std::thread::available_parallelism().map_or(1, |count| count.get().min(MOST))
    });
    if work < 2 {
        1
    } else {
        allowed.unwrap_or_else(|| *AVAILABLE).min(work)
    }
}

/// Each thread gets one of `seeds`, and makes its own state from it. The calling thread is one of them.
/// A result is consumed as soon as those before it are, so they are not all held at once.
pub fn fold_with<S: Send, W, T: Sync, R: Send>(
    mut seeds: Vec<S>,
    items: &[T],
    start: impl Fn(S) -> W + Sync,
    work: impl Fn(&mut W, &T) -> R + Sync,
    consume: impl FnMut(R) + Send,
) {
    seeds.truncate(items.len());
    let own = seeds.pop();
    let turns = Turns::new(items, consume);
    on_threads(own, seeds, |seed| turns.take(start(seed), &work));
}

pub fn map<T: Sync, R: Send>(threads: usize, items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    fold_with(
        vec![(); threads.max(1)],
        items,
        drop,
        |(), item| work(item),
        |result| results.push(result),
    );
    results
}

/// Hands each thread an equal share of the items.
pub fn in_shares<T: Send>(threads: usize, items: &mut [T], work: impl Fn(&mut [T]) + Sync) {
    let mut shares = Vec::from_iter(items.chunks_mut(items.len().div_ceil(threads).max(1)));
    let own = shares.pop();
    on_threads(own, shares, work);
}

/// Like `map`, for work that needs a deep stack.
pub fn map_deep<T: Sync, R: Send>(
    threads: usize,
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    let turns = Turns::new(items, |result| results.push(result));
    on_threads(None, vec![(); threads.max(1).min(items.len())], |()| {
        turns.take((), |(), item| work(item))
    });
    drop(turns);
    results
}

/// Items that threads take one by one.
struct Turns<'t, T, R, C> {
    items: &'t [T],
    taken: AtomicUsize,
    results: Mutex<InOrder<R, C>>,
}

struct InOrder<R, C> {
    consume: C,
    consumed: usize,
    /// By the index of their item.
    early: BTreeMap<usize, R>,
}

impl<'t, T, R, C: FnMut(R)> Turns<'t, T, R, C> {
    fn new(items: &'t [T], consume: C) -> Self {
        let results = Mutex::new(InOrder {
            consume,
            consumed: 0,
            early: BTreeMap::new(),
        });
        Turns {
            items,
            taken: AtomicUsize::new(0),
            results,
        }
    }

    fn take<W>(&self, mut worker: W, work: impl Fn(&mut W, &T) -> R) {
        while let index = self.taken.fetch_add(1, Ordering::Relaxed)
            && let Some(item) = self.items.get(index)
        {
            let result = work(&mut worker, item);
            let results = &mut *self
                .results
                .lock()
                .unwrap_or_else(|poison| poison.into_inner());
            results.early.insert(index, result);
            while let Some(next) = results.early.remove(&results.consumed) {
                (results.consume)(next);
                results.consumed += 1;
            }
        }
    }
}

/// Without a part of its own, the calling thread waits, and the others get deep stacks.
fn on_threads<P: Send>(own: Option<P>, others: Vec<P>, work: impl Fn(P) + Sync) {
    if others.is_empty() {
        return own.into_iter().for_each(work);
    }
    // Linux often queues a new thread behind its parent for milliseconds, but wakes a waiting one on an idle core.
    let all_started = Barrier::new(others.len() + usize::from(own.is_some()));
    let run = |part: P| {
        all_started.wait();
        work(part)
    };
    let stack = if own.is_some() { STACK } else { DEEP_STACK };
    std::thread::scope(|scope| {
        let spawn = |part| {
            let thread = std::thread::Builder::new().stack_size(stack);
            thread
                .spawn_scoped(scope, || run(part))
                .expect("the system refused to start a thread")
        };
        let threads = Vec::from_iter(others.into_iter().map(spawn));
        own.into_iter().for_each(run);
        // The scope alone would not wait until their stacks and heaps can be used again.
        for thread in threads {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
    });
}
