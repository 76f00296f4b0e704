//! Finding the characters that match a pattern.

use std::ops::Range;

/// A set of characters: a `char`, an array or slice of them, or a `Fn(char) -> bool`.
pub trait Pattern: Sized + Sync + Send {
    /// The byte range of each character of `text` that is in the set, in order.
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>>;
}

impl Pattern for char {
    #[inline]
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let (wanted, width) = (*self, self.len_utf8());
        // Most characters of a script share their first byte, so the last says more.
        let last_byte = wanted.encode_utf8(&mut [0; 4]).as_bytes()[width - 1];
        Positions::new(text, move |byte| byte == last_byte)
            .map(move |last| (last + 1).saturating_sub(width)..last + 1)
            .filter(move |found| {
                width == 1 || text.get(found.clone()).is_some_and(|it| it.chars().eq([wanted]))
            })
    }
}

impl<F: Fn(char) -> bool + Sync + Send> Pattern for F {
    #[inline]
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        find_where(text, self)
    }
}

macro_rules! listed_characters {
    ($(impl[$($generics:tt)*] $list:ty;)*) => {$(
        impl<$($generics)*> Pattern for $list {
            #[inline]
            fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
                find_where(text, |character| self.contains(&character))
            }
        }
    )*};
}

listed_characters! {
    impl[] &[char];
    impl[const N: usize] [char; N];
    impl[const N: usize] &[char; N];
}

#[inline]
fn find_where(text: &str, wanted: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(wanted).map(|(start, found)| start..start + found.len())
}

pub(super) struct AsciiWhitespace;

impl Pattern for AsciiWhitespace {
    #[inline]
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        // Written without branches, so that it vectorizes. 0x0B is not ASCII white space.
        let is_space = |byte| (byte == b' ') | ((9..=13).contains(&byte) & (byte != 0x0B));
        Positions::new(text, is_space).map(|start| start..start + 1)
    }
}

pub(super) struct Whitespace;

impl Pattern for Whitespace {
    #[inline]
    fn find_all(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        // The bytes with which white space can start, again without branches.
        let may_be_space = |byte| {
            (byte == b' ')
                | (9..=13).contains(&byte)
                | (byte == 0xC2)
                | (0xE1..=0xE3).contains(&byte)
        };
        Positions::new(text, may_be_space).filter_map(|start| {
            if text.as_bytes()[start].is_ascii() {
                return Some(start..start + 1);
            }
            let space = text[start..].chars().next().filter(|it| it.is_whitespace())?;
            Some(start..start + space.len_utf8())
        })
    }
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
