//! A loop with one state for each thread, rather than for each piece.

use std::sync::{Mutex, PoisonError};

use crossbeam_utils::CachePadded;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Sink, run};
use crate::runtime::{current_num_threads, current_thread_index};

pub(super) fn for_each<I: ParallelIterator, S: Send>(
    items: I,
    init: impl Fn() -> S + Sync,
    op: impl Fn(&mut S, I::Item) + Sync,
) -> Vec<S> {
    let states = States {
        own: (0..current_num_threads()).map(|_| CachePadded::default()).collect(),
        spares: Mutex::default(),
    };
    run(items, PerThread { states: &states, init, op });
    let own = states.own.into_iter().filter_map(|own| own.into_inner().into_inner().ok()?);
    own.chain(states.spares.into_inner().unwrap_or_else(PoisonError::into_inner)).collect()
}

struct States<S> {
    /// By thread index. Nobody waits for these locks: a held one means that the thread is further
    /// down its stack in `op`, and a poisoned one that the loop is about to panic.
    own: Vec<CachePadded<Mutex<Option<S>>>>,
    spares: Mutex<Vec<S>>,
}

impl<S> States<S> {
    #[inline]
    fn with(&self, init: impl Fn() -> S, body: impl FnOnce(&mut S)) {
        // A loop that cannot be cut runs on its caller, which has no index.
        let index = current_thread_index().unwrap_or(0);
        let mut own = self.own.get(index).and_then(|own| own.try_lock().ok());
        let spares = || self.spares.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = if own.is_some() { None } else { spares().pop() };
        body(own.as_deref_mut().unwrap_or(&mut spare).get_or_insert_with(init));
        if let Some(spare) = spare {
            spares().push(spare);
        }
    }
}

struct PerThread<'s, S, INIT, OP> {
    states: &'s States<S>,
    init: INIT,
    op: OP,
}

/// A piece holds no state between calls, since a `flat_map` starts other pieces inside it.
impl<T, S, INIT, OP> Sink<T> for PerThread<'_, S, INIT, OP>
where
    S: Send,
    INIT: Fn() -> S + Sync,
    OP: Fn(&mut S, T) + Sync,
{
    type Place = ();
    type State = ();
    type Output = ();
    const HAS_STATE: bool = false;

    fn start(&self, (): ()) {}

    #[inline]
    fn push(&self, (): (), item: T) {
        self.states.with(&self.init, |state| (self.op)(state, item));
    }

    #[inline]
    fn feed(&self, (): (), mut items: impl Iterator<Item = T>) {
        let Some(first) = items.next() else { return };
        self.states.with(&self.init, |state| {
            (self.op)(state, first);
            items.for_each(|item| (self.op)(state, item));
        });
    }

    fn finish(&self, (): ()) {}

    fn merge(&self, (): (), (): ()) {}
}
