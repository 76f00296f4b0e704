//! Stopping loops from any thread.

use std::error::Error;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use crossbeam_utils::CachePadded;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Stage, through_stage};
use crate::iter::plumbing::Folder;

/// A switch that stops the loops that were given it. Clones share the switch, and it stays off for
/// good. See [`cancellable`](super::ParallelIteratorExtras::cancellable).
///
/// ```
/// use fork_union_iter::extras::{CancelToken, Cancelled};
///
/// let token = CancelToken::new();
/// assert_eq!(token.check(), Ok(()));
/// token.clone().cancel();
/// assert_eq!(token.check(), Err(Cancelled));
/// ```
// Padded because every item reads it, and a neighbour on the heap may be written as often.
#[derive(Clone, Default)]
pub struct CancelToken(Arc<CachePadded<AtomicBool>>);

impl CancelToken {
    /// Makes a token that has not been cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Cancels it, and returns without waiting for any loop. It is one atomic store, so a signal
    /// handler may call it.
    pub fn cancel(&self) {
        // Pairs with `is_cancelled`, so that whoever stops can read why.
        self.0.store(true, Release);
    }

    /// Whether it, or a clone of it, has been cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Acquire)
    }

    /// [`is_cancelled`](Self::is_cancelled) as an error, for `?` in a long item or a plain loop.
    #[inline]
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.is_cancelled() { Err(Cancelled) } else { Ok(()) }
    }
}

impl fmt::Debug for CancelToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CancelToken").field("is_cancelled", &self.is_cancelled()).finish()
    }
}

/// The error of work whose [`CancelToken`] was cancelled. Any of its items may have run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancelled;

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the work was cancelled")
    }
}

impl Error for Cancelled {}

/// The items that [`cancellable`](super::ParallelIteratorExtras::cancellable) lends.
#[must_use = "a parallel iterator does nothing until it is consumed"]
#[derive(Clone, Debug)]
pub struct UntilCancelled<'t, I> {
    pub(super) base: I,
    pub(super) token: &'t CancelToken,
}

impl<I: ParallelIterator> ParallelIterator for UntilCancelled<'_, I> {
    type Item = I::Item;
    through_stage!(AtMostOne, |this| Watching(this.token));
}

struct Watching<'t>(&'t CancelToken);

impl<T> Stage<T> for Watching<'_> {
    type Out = T;
    const CAN_STOP: bool = true;

    fn feed<F: Folder<T>>(&self, (): (), items: impl Iterator<Item = T>, next: F) -> ((), F) {
        ((), next.consume_iter(crate::iter::until(items, || self.0.is_cancelled())))
    }

    fn full(&self) -> bool {
        self.0.is_cancelled()
    }
}
