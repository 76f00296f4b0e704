//! Collecting into strings.

use std::borrow::Cow;
use std::collections::LinkedList;
use std::ffi::{OsStr, OsString};

use super::collections::from_empty;
use super::pieces::pieces;
use super::vec::append_all;
use crate::iter::{FromParallelIterator, IntoParallelIterator, ParallelExtend};

macro_rules! text_from {
    ($target:ty, $append:ident: $([$($lifetime:lifetime)?] $item:ty),+) => {$(
        impl<$($lifetime)?> ParallelExtend<$item> for $target {
            fn par_extend<I: IntoParallelIterator<Item = $item>>(&mut self, par_iter: I) {
                $append(self, pieces(par_iter.into_par_iter()));
            }
        }

        from_empty!([$($lifetime)?] $target: $item;);
    )+};
}

macro_rules! strings_from {
    ($([$($lifetime:lifetime)?] $item:ty),+) => {
        text_from!(String, append_strings: $([$($lifetime)?] $item),+);

        $(impl<$($lifetime)?> FromParallelIterator<$item> for Box<str> {
            fn from_par_iter<I: IntoParallelIterator<Item = $item>>(par_iter: I) -> Self {
                String::from_par_iter(par_iter).into()
            }
        })+
    };
}

strings_from!([] char, ['a] &'a char, ['a] &'a str, ['a] Cow<'a, str>, [] Box<str>, [] String);
text_from!(OsString, append_os_strings: ['a] &'a OsStr, ['a] Cow<'a, OsStr>, [] OsString);

fn append_strings(text: &mut String, parts: LinkedList<String>) {
    // SAFETY: only whole strings are appended, and the length never covers part of one.
    let bytes = unsafe { text.as_mut_vec() };
    append_all(bytes, parts.into_iter().map(String::into_bytes).collect());
}

fn append_os_strings(text: &mut OsString, parts: LinkedList<OsString>) {
    text.reserve(parts.iter().map(|part| part.len()).sum());
    text.extend(parts);
}
