//! Collecting into strings.

use std::borrow::{Borrow, Cow};
use std::ffi::{OsStr, OsString};

use super::chunks::text_chunks;
use super::collections::from_empty;
use super::vec::append_all;
use crate::iter::{FromParallelIterator, IntoParallelIterator, ParallelExtend, ParallelIterator};

macro_rules! text_from {
    ($target:ty, $append:ident: $([$($lifetime:lifetime)?] $item:ty),+) => {$(
        impl<$($lifetime)?> ParallelExtend<$item> for $target {
            fn par_extend<I: IntoParallelIterator<Item = $item>>(&mut self, par_iter: I) {
                $append(self, par_iter.into_par_iter());
            }
        }

        from_empty!([$($lifetime)?] $target: $item;);
    )+};
}

macro_rules! strings_from {
    ($append:ident: $([$($lifetime:lifetime)?] $item:ty),+) => {
        text_from!(String, $append: $([$($lifetime)?] $item),+);

        $(impl<$($lifetime)?> FromParallelIterator<$item> for Box<str> {
            fn from_par_iter<I: IntoParallelIterator<Item = $item>>(par_iter: I) -> Self {
                String::from_par_iter(par_iter).into()
            }
        })+
    };
}

strings_from!(append_chars: [] char, ['a] &'a char);
strings_from!(append_strings: ['a] &'a str, ['a] Cow<'a, str>, [] Box<str>, [] String);
text_from!(OsString, append_os_strings: ['a] &'a OsStr, ['a] Cow<'a, OsStr>, [] OsString);

fn append_strings<I: ParallelIterator>(text: &mut String, parts: I)
where
    String: Extend<I::Item>,
{
    let chunks = text_chunks(parts);
    // SAFETY: each chunk is a whole string, and the length grows only by whole chunks.
    append_all(unsafe { text.as_mut_vec() }, chunks);
}

fn append_chars(text: &mut String, chars: impl ParallelIterator<Item: Borrow<char>>) {
    append_strings(text, chars.map(Buffered::new));
}

/// A character that reaches its string in a run with others, which spares each a look at the capacity.
struct Buffered(char);

impl Buffered {
    fn new(character: impl Borrow<char>) -> Self {
        Self(*character.borrow())
    }
}

impl Extend<Buffered> for String {
    #[inline]
    fn extend<I: IntoIterator<Item = Buffered>>(&mut self, chars: I) {
        const RUN_BYTES: usize = 128;
        let mut buffer = [0; RUN_BYTES + size_of::<char>()];
        // SAFETY: it is given only whole characters.
        let mut flush = |run: &[u8]| self.push_str(unsafe { str::from_utf8_unchecked(run) });
        let len = chars.into_iter().fold(0, |len, Buffered(character)| {
            // The length is below this anyway, and saying so removes the bounds checks.
            let len = len % RUN_BYTES;
            let len = len + character.encode_utf8(&mut buffer[len..][..size_of::<char>()]).len();
            if len < RUN_BYTES {
                return len;
            }
            flush(&buffer[..len]);
            0
        });
        flush(&buffer[..len]);
    }
}

fn append_os_strings(text: &mut OsString, parts: impl ParallelIterator<Item: AsRef<OsStr>>) {
    let push = |mut piece: OsString, part| {
        piece.push(part);
        piece
    };
    let pieces: Vec<_> = parts.fold(OsString::new, push).collect();
    text.reserve(pieces.iter().map(|piece| piece.len()).sum());
    text.extend(pieces);
}
