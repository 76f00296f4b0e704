//! Sources of at most one item.

use super::producer;
use crate::iter::plumbing::Producer;

pub(crate) fn at_most_one<T: Send>(item: Option<T>) -> impl Producer<Item = T> {
    let split_at = |item, index| if index == 0 { (None, item) } else { (item, None) };
    producer(item, split_at, Option::into_iter)
}

/// Defines `IntoIter`, `Iter` and `IterMut` over the item that `Option` or `Result` may hold.
macro_rules! optional_sources {
    ($holder:ident<T $(, $error:ident)?>, $what:literal, $into_option:expr) => {
        #[doc = concat!("The ", $what, " by value, if there is one.")]
        #[derive(Debug, Clone)]
        pub struct IntoIter<T>(Option<T>);

        #[doc = concat!("A shared reference to the ", $what, ", if there is one.")]
        #[derive(Debug)]
        pub struct Iter<'a, T>(Option<&'a T>);

        #[doc = concat!("A mutable reference to the ", $what, ", if there is one.")]
        #[derive(Debug)]
        pub struct IterMut<'a, T>(Option<&'a mut T>);

        $crate::producers::clone_fields!(impl[T] Iter<'_, T> { 0 });

        $crate::producers::into_parallel! {
            impl[T: Send $(, $error)?] $holder<T $(, $error)?> => IntoIter<T>:
                |holder| IntoIter($into_option(holder));
            impl['a, T: Sync $(, $error)?] &'a $holder<T $(, $error)?> => Iter<'a, T>:
                |holder| Iter($into_option(holder.as_ref()));
            impl['a, T: Send $(, $error)?] &'a mut $holder<T $(, $error)?> => IterMut<'a, T>:
                |holder| IterMut($into_option(holder.as_mut()));
        }

        optional_sources!(impl[T: Send] IntoIter<T> => T);
        optional_sources!(impl['a, T: Sync] Iter<'a, T> => &'a T);
        optional_sources!(impl['a, T: Send] IterMut<'a, T> => &'a mut T);
    };
    (impl[$($generics:tt)*] $source:ty => $item:ty) => {
        $crate::producers::indexed! {
            impl[$($generics)*] $source => $item {
                len: |iter| usize::from(iter.0.is_some()),
                producer: |iter| $crate::producers::single::at_most_one(iter.0),
            }
        }
    };
}

pub(crate) use optional_sources;
