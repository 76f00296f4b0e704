//! Tuples of indexed sources, zipped into flat tuples of items.

use crate::iter::{
    IndexedParallelIterator, IntoParallelIterator, IntoParallelRefIterator,
    IntoParallelRefMutIterator, ParallelIterator,
};
use crate::producers::indexed;

/// Steps through a tuple of up to twelve indexed sources together, until the shortest ends.
///
/// `into_par_iter`, `par_iter` and `par_iter_mut` on the tuple apply that method to each member.
///
/// ```
/// # use fork_union_iter::prelude::*;
/// let (mut totals, prices, counts) = ([0; 3], [5, 7, 9], [2, 0, 1]);
/// (&mut totals, &prices, counts).into_par_iter().for_each(|(total, price, count)| {
///     *total = price * count;
/// });
/// assert_eq!(totals, [10, 0, 9]);
/// ```
#[derive(Debug, Clone)]
pub struct MultiZip<T> {
    sources: T,
}

/// `a.zip(b.zip(c))`.
macro_rules! zip_all {
    ($last:ident) => { $last };
    ($first:ident $($rest:ident)+) => { $first.zip(zip_all!($($rest)+)) };
}

/// `(a, (b, c))`, the pattern of an item of `zip_all`.
macro_rules! nested {
    ($last:ident) => { $last };
    ($first:ident $($rest:ident)+) => { ($first, nested!($($rest)+)) };
}

/// Converts a tuple, or a reference to one, by calling `$method` on each member.
macro_rules! convert {
    ([$($lifetime:lifetime)?] $tuple:ty, $into:ident::$method:ident, $($T:ident $value:ident)+) => {
        convert!(@impl [$($lifetime,)?] $tuple, $into<$($lifetime,)? Iter: IndexedParallelIterator>, $method, $($T $value)+);
    };
    (@impl [$($lifetime:tt)*] $tuple:ty, $into:path, $method:ident, $($T:ident $value:ident)+) => {
        impl<$($lifetime)* $($T: $into),+> IntoParallelIterator for $tuple {
            type Item = ($($T::Item,)+);
            type Iter = MultiZip<($($T::Iter,)+)>;

            fn into_par_iter(self) -> Self::Iter {
                let ($($value,)+) = self;
                MultiZip { sources: ($($value.$method(),)+) }
            }
        }
    };
}

/// Implements everything for a tuple of these members, and then for each shorter one.
macro_rules! tuples {
    () => {};
    ($T:ident $value:ident $($rest:tt)*) => {
        tuples!(@one $T $value $($rest)*);
        tuples!($($rest)*);
    };
    (@one $($T:ident $value:ident)+) => {
        convert!([] ($($T,)+), IntoParallelIterator::into_par_iter, $($T $value)+);
        convert!(['a] &'a ($($T,)+), IntoParallelRefIterator::par_iter, $($T $value)+);
        convert!(['a] &'a mut ($($T,)+), IntoParallelRefMutIterator::par_iter_mut, $($T $value)+);

        impl<$($T: IndexedParallelIterator),+> MultiZip<($($T,)+)> {
            fn zipped(self) -> impl IndexedParallelIterator<Item = ($($T::Item,)+)> {
                let ($($value,)+) = self.sources;
                zip_all!($($value)+).map(|nested!($($value)+)| ($($value,)+))
            }
        }

        indexed! {
            impl[$($T: IndexedParallelIterator),+] MultiZip<($($T,)+)> => ($($T::Item,)+) {
                len: |MultiZip { sources: ($($value,)+) }| usize::MAX$(.min($value.len()))+,
                with_producer: |tuple, callback| tuple.zipped().with_producer(callback),
            }
        }
    };
}

tuples!(T1 a T2 b T3 c T4 d T5 e T6 f T7 g T8 h T9 i T10 j T11 k T12 l);
