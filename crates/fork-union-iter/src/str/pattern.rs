//! Finding the characters that match a pattern.

use std::ops::Range;

/// A set of characters: a `char`, an array or slice of them, or a `Fn(char) -> bool`.
pub trait Pattern: Sized + Sync + Send {
    /// The byte range of each character of `text` that is in the set, in order.
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>>;
}

/// Implements [`Pattern`] from an expression over the pattern and the text.
macro_rules! patterns {
    ($(impl[$($generics:tt)*] $pattern:ty: |$this:pat_param, $text:ident| $find_all:expr;)*) => {$(
        impl<$($generics)*> Pattern for $pattern {
            #[inline]
            fn find_all(&self, $text: &str) -> impl Iterator<Item = Range<usize>> {
                let $this = self;
                $find_all
            }
        }
    )*};
}

pub(super) struct Whitespace;
pub(super) struct AsciiWhitespace;

patterns! {
    impl[] char: |one, text| find_listed(text, [*one]);
    impl[const N: usize] [char; N]: |list, text| find_listed(text, *list);
    impl[const N: usize] &[char; N]: |list, text| find_listed(text, **list);
    impl[] &[char]: |list, text| find_in_slice(text, list);
    impl[F: Fn(char) -> bool + Sync + Send] F: |wanted, text| find_where(text, wanted);
    impl[] AsciiWhitespace: |_, text| find_listed(text, [' ', '\t', '\n', '\x0C', '\r']);
    impl[] Whitespace: |_, text| find_starting(text, may_start_whitespace, char::is_whitespace);
}

/// Written without branches, so that a block of bytes is tested with vector instructions.
#[inline]
fn may_start_whitespace(byte: u8) -> bool {
    (byte == b' ') | (9..=13).contains(&byte) | (byte == 0xC2) | (0xE1..=0xE3).contains(&byte)
}

/// Looks for the last byte of each listed character, since a whole script may share the first.
#[inline]
fn find_listed<const N: usize>(text: &str, list: [char; N]) -> impl Iterator<Item = Range<usize>> {
    let last_bytes = list.map(|it| it.encode_utf8(&mut [0; 4]).as_bytes()[it.len_utf8() - 1]);
    let may_end = move |byte| last_bytes.iter().fold(false, |any, &last| any | (last == byte));
    Positions::new(text, may_end).filter_map(move |last| {
        let end = last + 1;
        if text.as_bytes()[last].is_ascii() {
            return Some(last..end);
        }
        let found = text.get(..end)?.chars().next_back().filter(|it| list.contains(it))?;
        Some(end - found.len_utf8()..end)
    })
}

/// The length of the list is unknown, so its ASCII characters go into a bit set.
#[inline]
fn find_in_slice(text: &str, list: &[char]) -> impl Iterator<Item = Range<usize>> {
    let bit = |character: char| 1_u128 << u32::from(character);
    let ascii = list.iter().filter(|it| it.is_ascii()).fold(0, |set, &it| set | bit(it));
    find_where(
        text,
        move |it| if it.is_ascii() { ascii & bit(it) != 0 } else { list.contains(&it) },
    )
}

#[inline]
fn find_where(
    text: &str,
    wanted: impl Fn(char) -> bool + Copy,
) -> impl Iterator<Item = Range<usize>> {
    /// The least byte that starts a character of several bytes.
    const FIRST_LEAD: u8 = 0xC2;

    let may_start = move |byte: u8| (byte >= FIRST_LEAD) | (byte.is_ascii() && wanted(byte.into()));
    find_starting(text, may_start, wanted)
}

/// The `wanted` characters. For an ASCII character, `may_start` alone decides.
#[inline]
fn find_starting(
    text: &str,
    may_start: impl Fn(u8) -> bool,
    wanted: impl Fn(char) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    Positions::new(text, may_start).filter_map(move |start| {
        if text.as_bytes()[start].is_ascii() {
            return Some(start..start + 1);
        }
        let found = text[start..].chars().next().filter(|&it| wanted(it))?;
        Some(start..start + found.len_utf8())
    })
}

/// How many bytes are tested at once: one for each bit of a mask.
const BLOCK: usize = u64::BITS as usize;

/// The offsets of the bytes that pass a test.
///
/// It tests a block at a time into a bit mask. A search per match, as std does it, spends most of
/// its time starting up and mispredicting its end when matches are a word or a line apart.
struct Positions<'a, F> {
    bytes: &'a [u8],
    test: F,
    /// The end of the block that `mask` describes.
    block_end: usize,
    /// A bit for each byte of that block that passed and has not been yielded.
    mask: u64,
}

impl<'a, F: Fn(u8) -> bool> Positions<'a, F> {
    #[inline]
    fn new(text: &'a str, test: F) -> Self {
        Self { bytes: text.as_bytes(), test, block_end: 0, mask: 0 }
    }

    /// The mask of the first block of `bytes`, which may be short.
    #[inline]
    fn mask_of(&self, bytes: &[u8]) -> u64 {
        /// Multiplying by this gathers the low bit of each byte of a word in its top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;

        let Some(block) = bytes.first_chunk::<BLOCK>() else {
            return bytes.iter().rfold(0, |mask, &byte| mask << 1 | u64::from((self.test)(byte)));
        };
        let mut passed = [0; BLOCK];
        for (flag, &byte) in passed.iter_mut().zip(block) {
            *flag = u8::from((self.test)(byte));
        }
        let (words, _) = passed.as_chunks();
        let gather = |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56;
        words.iter().rfold(0, |mask, word| mask << 8 | gather(word))
    }
}

impl<F: Fn(u8) -> bool> Iterator for Positions<'_, F> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        while self.mask == 0 {
            self.mask = self.mask_of(self.bytes.get(self.block_end..)?);
            self.block_end += BLOCK;
        }
        let position = self.block_end - BLOCK + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        Some(position)
    }
}
