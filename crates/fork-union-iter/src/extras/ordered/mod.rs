//! Mapping a sequential iterator in parallel, with the results in order.
//!
//! Items pass through a ring, the [`window`]. Tasks called *helpers* pull items from the source
//! into the ring and map them. A helper ends when it has nothing to do, so a slow consumer occupies
//! no thread but its own. The consumer takes results from the front, and maps items while it lacks
//! the next one, so it never depends on a helper that has yet to start.
//!
//! The source's `next` may block until any earlier result has been consumed. Three rules keep that
//! from becoming a deadlock:
//!
//! - Helpers are invitations, so none starts on top of an item or a consumer that is waiting.
//! - The consumer's thread pulls only when nothing is in flight.
//! - A helper puts each item in the ring before it pulls another, and pulls ahead of what it will
//!   map itself only if the consumer can map the rest.

mod alarm;
mod stream;
mod window;

use std::ops::Range;
use std::{fmt, panic};

use fork_union_core::scheduler::Scope;

use crate::runtime::with_scheduler;
use stream::Stream;

pub(super) fn run<I, U, R>(
    source: I,
    window: usize,
    map: impl Fn(I::Item) -> U + Sync,
    consume: impl FnOnce(OrderedResults<'_, U>) -> R,
) -> R
where
    I: Iterator<Item: Send> + Send,
    U: Send,
{
    let left = source.size_hint();
    let stream = &Stream::new(source, window, map);
    let result = with_scheduler(|scheduler| {
        scheduler.in_place_scope(|scope| {
            consume(OrderedResults(&mut Consumer { stream, scope, front: 0, bite: 0..0, left }))
        })
    });
    stream.resume_unseen_panic();
    result
}

/// The results that [`par_map_ordered`](super::IteratorExtras::par_map_ordered) lends, in source
/// order. It can itself be the source of another `par_map_ordered`.
#[must_use = "nothing is mapped until the results are asked for"]
pub struct OrderedResults<'a, U>(&'a mut (dyn Iterator<Item = U> + Send));

impl<U> Iterator for OrderedResults<'_, U> {
    type Item = U;

    fn next(&mut self) -> Option<U> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl<U> std::iter::FusedIterator for OrderedResults<'_, U> {}

impl<U> fmt::Debug for OrderedResults<'_, U> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OrderedResults").finish_non_exhaustive()
    }
}

/// The consumer's end of a stream. Dropping it stops the helpers.
struct Consumer<'a, 's, I: Iterator, U, M> {
    stream: &'s Stream<I, U, M>,
    scope: &'a Scope<'s>,
    /// The position of the next result.
    front: u64,
    bite: Range<u64>,
    /// The source's size hint, less the results so far.
    left: (usize, Option<usize>),
}

impl<I, U, M> Iterator for Consumer<'_, '_, I, U, M>
where
    I: Iterator<Item: Send> + Send,
    U: Send,
    M: Fn(I::Item) -> U + Sync,
{
    type Item = U;

    fn next(&mut self) -> Option<U> {
        let outcome = self.stream.outcome_at(self.front, &mut self.bite, self.scope)?;
        self.front += 1;
        self.left = (self.left.0.saturating_sub(1), self.left.1.map(|most| most.saturating_sub(1)));
        Some(outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.left
    }
}

impl<I: Iterator, U, M> Drop for Consumer<'_, '_, I, U, M> {
    fn drop(&mut self) {
        self.stream.stop();
        self.scope.run_open_invitations();
    }
}
