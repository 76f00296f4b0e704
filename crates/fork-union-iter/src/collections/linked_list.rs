//! Parallel iterators over a [`LinkedList`], from front to back.

use super::buffer::buffered;
use crate::producers::clone_fields;
use std::collections::LinkedList;

buffered! {
    /// The elements by value.
    #[derive(Clone)]
    IntoIter[T] of T, for[T: Send] in LinkedList<T>;
    /// The elements by shared reference.
    Iter['a, T] of &'a T, for['a, T: Sync] in &'a LinkedList<T>;
    /// The elements by mutable reference.
    IterMut['a, T] of &'a mut T, for['a, T: Send] in &'a mut LinkedList<T>;
}

clone_fields!(impl[T] Iter<'_, T> { 0 });
