//! One-thread scaffolding that the iterators build against until the pool is connected.
#![allow(dead_code, missing_docs)]

pub fn join<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    fork(a, b)
}

pub fn current_num_threads() -> usize {
    2
}

pub fn current_thread_index() -> Option<usize> {
    Some(0)
}

/// `join` for two pieces of one parallel operation: a thread that waits for something else never runs them.
pub(crate) fn fork<A: Send, B: Send>(
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    (a(), b())
}

/// Whether this thread has offered work that nobody has taken, so that splitting further feeds no one.
pub(crate) fn has_spare_work() -> bool {
    true
}
