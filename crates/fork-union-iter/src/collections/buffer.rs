//! Reaching a collection's items through a `Vec`.

use crate::iter::plumbing::ProducerCallback;
use crate::producers::owned::move_range;
use std::mem;
use std::ops::Range;

/// Defines iterators that gather a collection's items in a vector, which can be cut anywhere.
macro_rules! buffered {
    ($(
        $(#[$attribute:meta])*
        $name:ident[$($parameter:tt)*] of $item:ty,
        for[$($bounds:tt)*] $(with $hasher:ident)? in $collection:ty;
    )*) => {$(
        $(#[$attribute])*
        #[derive(Debug)]
        pub struct $name<$($parameter)*>($crate::vec::IntoIter<$item>);

        $crate::producers::into_parallel! {
            impl[$($bounds)* $(, $hasher)?] $collection => $name<$($parameter)*>:
                |items| $name(Vec::from_iter(items).into_par_iter());
        }

        $crate::collections::buffer::buffered_items! {
            impl[$($bounds)*] $name<$($parameter)*> => $item
        }
    )*};
}

/// Implements `ParallelIterator` for a type whose first field is a `vec::IntoIter`.
macro_rules! buffered_items {
    (impl[$($bounds:tt)*] $source:ty => $item:ty) => {
        $crate::producers::unindexed! {
            impl[$($bounds)*] $source => $item {
                len: |iter| $crate::iter::IndexedParallelIterator::len(&iter.0),
                drive: |iter, consumer| iter.0.drive_unindexed(consumer),
                fold_inline: |iter, folder| iter.0.fold_inline(folder),
            }
        }
    };
}

pub(super) use {buffered, buffered_items};

/// Hands `callback` a range of the items of a collection that converts to a `Vec` in place. The
/// collection gets its allocation and its other items back, also on a panic.
pub(super) fn move_range_as_vec<T, C, CB>(
    collection: &mut C,
    range: Range<usize>,
    callback: CB,
) -> CB::Output
where
    T: Send,
    C: Default + From<Vec<T>> + Into<Vec<T>>,
    CB: ProducerCallback<T>,
{
    struct Loan<'a, T, C: From<Vec<T>>> {
        vec: Vec<T>,
        lender: &'a mut C,
    }

    impl<T, C: From<Vec<T>>> Drop for Loan<'_, T, C> {
        fn drop(&mut self) {
            *self.lender = mem::take(&mut self.vec).into();
        }
    }

    let mut loan = Loan { vec: mem::take(collection).into(), lender: collection };
    move_range(&mut loan.vec, range, callback)
}
