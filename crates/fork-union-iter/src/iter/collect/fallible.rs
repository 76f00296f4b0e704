//! Collecting into an `Option` or `Result` of a collection.

use std::sync::{Mutex, PoisonError};

use crate::iter::adapters::UntilFailure;
use crate::iter::{FromParallelIterator, IntoParallelIterator, ParallelIterator};

/// Collects the successes, or stops early and returns one of the errors, not always the first.
impl<C, T, E> FromParallelIterator<Result<T, E>> for Result<C, E>
where
    C: FromParallelIterator<T>,
    T: Send,
    E: Send,
{
    fn from_par_iter<I: IntoParallelIterator<Item = Result<T, E>>>(par_iter: I) -> Self {
        let failure = Mutex::new(None);
        let successes = UntilFailure { base: par_iter.into_par_iter(), op: divert_error(&failure) };
        let collection = C::from_par_iter(successes);
        failure.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Ok(collection), Err)
    }
}

fn divert_error<T, E>(failure: &Mutex<Option<E>>) -> impl Fn(Result<T, E>) -> Option<T> {
    move |item| item.map_err(|error| keep_first(failure, error)).ok()
}

#[cold]
fn keep_first<E>(failure: &Mutex<Option<E>>, error: E) {
    failure.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
}

/// Collects the values, or stops early and returns `None` if any is missing.
impl<C: FromParallelIterator<T>, T: Send> FromParallelIterator<Option<T>> for Option<C> {
    fn from_par_iter<I: IntoParallelIterator<Item = Option<T>>>(par_iter: I) -> Self {
        par_iter.into_par_iter().map(require).collect::<Result<C, ()>>().ok()
    }
}

fn require<T>(item: Option<T>) -> Result<T, ()> {
    item.ok_or(())
}
