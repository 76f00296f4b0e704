//! The iterators over text. Each says where a text may be cut and what a piece of it yields.

use super::pattern::{AsciiWhitespace, Pattern, Whitespace};
use crate::iter::plumbing::Folder;
use crate::producers::segments::{Feed, cut_after, drive_segments};
use crate::producers::unindexed;
use crate::slice;
use std::iter;
use std::ops::Range;

/// Defines the iterators that the named methods return.
macro_rules! text_sources {
    ($($method:ident -> $name:ident $(<$pattern:ident>)?;)*) => {$(
        #[doc = concat!(
            "Made by [`", stringify!($method), "`](super::ParallelString::", stringify!($method), ")."
        )]
        #[derive(Debug, Clone)]
        pub struct $name<'ch $(, $pattern: Pattern)?> {
            pub(super) text: &'ch str,
            $(pub(super) pattern: $pattern,)?
        }
    )*};
}

text_sources! {
    par_bytes -> Bytes;
    par_chars -> Chars;
    par_char_indices -> CharIndices;
    par_encode_utf16 -> EncodeUtf16;
    par_matches -> Matches<P>;
    par_match_indices -> MatchIndices<P>;
    par_split -> Split<P>;
    par_split_inclusive -> SplitInclusive<P>;
    par_split_terminator -> SplitTerminator<P>;
    par_lines -> Lines;
    par_split_whitespace -> SplitWhitespace;
    par_split_ascii_whitespace -> SplitAsciiWhitespace;
}

unindexed! {
    impl[] Bytes<'_> => u8 {
        len: |bytes| bytes.text.len(),
        drive: |bytes, consumer| {
            slice::Iter::new(bytes.text.as_bytes()).copied().drive_unindexed(consumer)
        },
        fold_inline: |bytes, folder| folder.consume_iter(bytes.text.bytes()),
    }
}

/// Implements `ParallelIterator` from the two arguments of [`drive_segments`] that differ.
macro_rules! segmented {
    ($($name:ident $(<$p:ident>($pattern:ident))? => $item:ty { cut: $cut:expr, feed: $feed:expr, })*) => {$(
        unindexed! {
            impl['ch $(, $p: Pattern)?] $name<'ch $(, $p)?> => $item {
                drive: |source, consumer| {
                    $(let $pattern = &source.pattern;)?
                    drive_segments(source.text, $cut, $feed, consumer)
                },
            }
        }
    )*};
}

segmented! {
    Chars => char {
        cut: after_any_character,
        feed: Decode,
    }
    CharIndices => (usize, char) {
        cut: after_any_character,
        feed: |text: &'ch str, Range { start: offset, .. }| text.char_indices().map(move |(at, it)| (offset + at, it)),
    }
    EncodeUtf16 => u16 {
        cut: after_any_character,
        feed: |text: &'ch str, _| text.encode_utf16(),
    }
    Matches<P>(pattern) => &'ch str {
        cut: after_any_character,
        feed: |text: &'ch str, _| pattern.find_all(text).map(|found| &text[found]),
    }
    MatchIndices<P>(pattern) => (usize, &'ch str) {
        cut: after_any_character,
        feed: |text: &'ch str, Range { start: offset, .. }| {
            pattern.find_all(text).map(move |found| (offset + found.start, &text[found]))
        },
    }
    Split<P>(pattern) => &'ch str {
        cut: |text, window| first_match(text, window, pattern),
        feed: |text: &'ch str, _| between(text, pattern.find_all(text), EmptyLast::Keep),
    }
    SplitInclusive<P>(pattern) => &'ch str {
        cut: |text, window| first_match(text, window, pattern).map(cut_after),
        feed: |text: &'ch str, _| {
            between(text, pattern.find_all(text).map(cut_after), EmptyLast::Skip)
        },
    }
    SplitTerminator<P>(pattern) => &'ch str {
        cut: |text, window| first_match(text, window, pattern).map(cut_after),
        feed: |text: &'ch str, _| between(text, pattern.find_all(text), EmptyLast::Skip),
    }
    Lines => &'ch str {
        cut: |text, window| first_match(text, window, &'\n').map(cut_after),
        feed: |text: &'ch str, _| {
            between(text, '\n'.find_all(text), EmptyLast::Skip)
                .map(|line| line.strip_suffix('\r').unwrap_or(line))
        },
    }
    SplitWhitespace => &'ch str {
        cut: |text, window| first_match(text, window, &Whitespace),
        feed: |text: &'ch str, _| words(text, &Whitespace),
    }
    SplitAsciiWhitespace => &'ch str {
        cut: |text, window| first_match(text, window, &AsciiWhitespace),
        feed: |text: &'ch str, _| words(text, &AsciiWhitespace),
    }
}

/// The start of the first character at or after `index`, or else the end of the text.
#[inline]
fn next_boundary(text: &str, index: usize) -> usize {
    (index..text.len()).find(|&index| text.is_char_boundary(index)).unwrap_or(text.len())
}

#[inline]
fn after_any_character(text: &&str, window: Range<usize>) -> Option<Range<usize>> {
    let boundary = next_boundary(text, window.start + 1);
    Some(boundary..boundary)
}

/// The first matching character that starts within `window`.
fn first_match(text: &str, window: Range<usize>, pattern: &impl Pattern) -> Option<Range<usize>> {
    let start = next_boundary(text, window.start);
    let found = pattern.find_all(&text[start..next_boundary(text, window.end)]).next()?;
    Some(start + found.start..start + found.end)
}

/// What to do when nothing follows the last gap.
#[derive(PartialEq)]
enum EmptyLast {
    Keep,
    Skip,
}

/// The substrings that `gaps` leave.
#[inline]
fn between(
    text: &str,
    mut gaps: impl Iterator<Item = Range<usize>>,
    empty_last: EmptyLast,
) -> impl Iterator<Item = &str> {
    let mut next_start = Some(0);
    iter::from_fn(move || {
        let start = next_start?;
        let gap = gaps.next();
        next_start = gap.as_ref().map(|gap| gap.end);
        match gap {
            Some(gap) => Some(&text[start..gap.start]),
            None => (start < text.len() || empty_last == EmptyLast::Keep).then(|| &text[start..]),
        }
    })
}

#[inline]
fn words<'ch>(text: &'ch str, space: &impl Pattern) -> impl Iterator<Item = &'ch str> {
    between(text, space.find_all(text), EmptyLast::Skip).filter(|word| !word.is_empty())
}

/// Feeds characters. Stretches of ASCII need no decoding, and the loop over them can vectorize.
struct Decode;

impl Feed<&str> for Decode {
    type Item = char;

    fn feed<F: Folder<char>>(&self, mut text: &str, _: Range<usize>, mut folder: F) -> F {
        /// Long enough to pay for starting a loop, short enough to fit between stray accents.
        const STRETCH: usize = 512;
        /// Text that is not ASCII tends to go on that way, so it is tested less often.
        const MIXED_STRETCH: usize = 8 * STRETCH;

        while !text.is_empty() && !folder.full() {
            let (stretch, rest) = text.split_at(next_boundary(text, STRETCH));
            (folder, text) = if stretch.is_ascii() {
                // The mask changes nothing, but lets the compiler drop later tests for Unicode.
                (folder.consume_iter(stretch.bytes().map(|byte| char::from(byte & 0x7F))), rest)
            } else {
                let (mixed, rest) = text.split_at(next_boundary(text, MIXED_STRETCH));
                (folder.consume_iter(mixed.chars()), rest)
            };
        }
        folder
    }
}
