//! Adapters that turn each piece into one item.

use std::fmt::{self, Debug};
use std::marker::PhantomData;
use std::ops::ControlFlow::{self, Break, Continue};

use fork_union_core::divide::Cuts;

use crate::iter::ParallelIterator;
use crate::iter::engine::{Init, Seed, Stage, With, adapter, cuts_of_total, through_stage};
use crate::iter::fallible::Try;
use crate::iter::plumbing::Folder;

adapter! {
    /// The iterator of [`ParallelIterator::fold`].
    Fold<I, ID, F> { base: I; identity: ID, op: F }
}

impl<U, I, ID, F> ParallelIterator for Fold<I, ID, F>
where
    I: ParallelIterator,
    F: Fn(U, I::Item) -> U + Sync + Send,
    ID: Fn() -> U + Sync + Send,
    U: Send,
{
    type Item = U;
    through_stage!(Any, |this| Folding(this.op), Init(&this.identity));
}

adapter! {
    /// The iterator of [`ParallelIterator::fold_with`].
    FoldWith<I, U, F> { base: I, init: U; op: F }
}

impl<U, I, F> ParallelIterator for FoldWith<I, U, F>
where
    I: ParallelIterator,
    F: Fn(U, I::Item) -> U + Sync + Send,
    U: Send + Clone,
{
    type Item = U;
    through_stage!(Any, |this| Folding(this.op), With(this.init));
}

struct Folding<F>(F);

impl<In, U, F: Fn(U, In) -> U + Sync> Stage<In, U> for Folding<F> {
    type Out = U;
    const WITHHOLDS: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_total::<U>()
    }

    #[inline]
    fn feed<G: Folder<U>>(&self, total: U, items: impl Iterator<Item = In>, next: G) -> (U, G) {
        (items.fold(total, &self.0), next)
    }

    fn finish<G: Folder<U>>(&self, total: U, next: G) -> G {
        next.consume(total)
    }
}

adapter! {
    /// The iterator of [`ParallelIterator::try_fold`].
    TryFold<I, U, ID, F> { base: I; identity: ID, op: F, item: PhantomData<U> }
}

impl<U, I, ID, F> ParallelIterator for TryFold<I, U, ID, F>
where
    I: ParallelIterator,
    F: Fn(U::Output, I::Item) -> U + Sync + Send,
    ID: Fn() -> U::Output + Sync + Send,
    U: Try + Send,
{
    type Item = U;
    through_stage!(Any, |this| TryFolding(this.op), Unfailed::<_, U>::new(Init(&this.identity)));
}

/// The iterator of [`ParallelIterator::try_fold_with`].
#[must_use = "a parallel iterator does nothing until it is consumed"]
#[derive(Clone)]
pub struct TryFoldWith<I, U: Try, F> {
    pub(in crate::iter) base: I,
    pub(in crate::iter) init: U::Output,
    pub(in crate::iter) op: F,
}

impl<I: Debug, U: Try<Output: Debug>, F> Debug for TryFoldWith<I, U, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TryFoldWith").field("base", &self.base).field("init", &self.init).finish()
    }
}

impl<U, I, F> ParallelIterator for TryFoldWith<I, U, F>
where
    I: ParallelIterator,
    F: Fn(U::Output, I::Item) -> U + Sync + Send,
    U: Try<Output: Clone + Send> + Send,
{
    type Item = U;
    through_stage!(Any, |this| TryFolding(this.op), Unfailed::<_, U>::new(With(this.init)));
}

/// A fallible fold's total so far, or why it stopped.
type Progress<U> = ControlFlow<<U as Try>::Residual, <U as Try>::Output>;

/// Starts a piece's [`Progress`] from the state of the seed `D`.
struct Unfailed<D, U>(D, PhantomData<fn() -> U>);

impl<D, U> Unfailed<D, U> {
    fn new(seed: D) -> Self {
        Self(seed, PhantomData)
    }
}

impl<D: Clone, U> Clone for Unfailed<D, U> {
    fn clone(&self) -> Self {
        Self::new(self.0.clone())
    }
}

impl<D: Seed, U: Try<Output = D::State>> Seed for Unfailed<D, U> {
    type State = Progress<U>;

    fn grow(self) -> Progress<U> {
        Continue(self.0.grow())
    }
}

struct TryFolding<F>(F);

impl<In, E, T, U, F> Stage<In, ControlFlow<E, T>> for TryFolding<F>
where
    U: Try<Output = T, Residual = E>,
    F: Fn(T, In) -> U + Sync,
{
    type Out = U;
    const WITHHOLDS: bool = true;
    const CAN_STOP: bool = true;

    fn cuts(&self) -> Cuts {
        cuts_of_total::<T>()
    }

    fn feed<G: Folder<U>>(
        &self,
        progress: Progress<U>,
        mut items: impl Iterator<Item = In>,
        next: G,
    ) -> (Progress<U>, G) {
        let Continue(total) = progress else { return (progress, next) };
        (items.try_fold(total, |total, item| (self.0)(total, item).branch()), next)
    }

    fn finish<G: Folder<U>>(&self, progress: Progress<U>, next: G) -> G {
        next.consume(match progress {
            Continue(total) => U::from_output(total),
            Break(failure) => U::from_residual(failure),
        })
    }

    fn piece_full(&self, progress: &Progress<U>) -> bool {
        progress.is_break()
    }
}
