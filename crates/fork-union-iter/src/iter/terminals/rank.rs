//! Numbers that put the pieces of an ordered search in order, whatever the shape of the splits.
//!
//! A piece owns an interval of ranks and is known by its start. A split divides the interval, so an
//! earlier piece never has a greater rank than a later one. When an interval is too narrow to
//! divide, neighbours tie: neither stops the other, and the merge still picks the right match.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::iter::engine::Place;

pub(super) struct Ranks {
    start: Cell<u128>,
    end: u128,
    /// How many earlier parts have been split off without an index.
    parts: Cell<usize>,
}

/// The ranks given to each index, as powers of two. The first suits any source. The others serve
/// loops nested in one of its items.
const INDEX_SCALES: [u32; 3] = [64, 32, 0];

impl Ranks {
    pub(super) fn all() -> Self {
        Self { start: Cell::new(0), end: u128::MAX, parts: Cell::new(0) }
    }

    #[inline]
    pub(super) fn start(&self) -> u128 {
        self.start.get()
    }

    #[inline]
    fn take_front(&self, width: u128) -> Self {
        let start = self.start.replace(self.start() + width);
        Self { start: Cell::new(start), end: self.start(), parts: Cell::new(0) }
    }
}

impl Place for Ranks {
    /// Gives the front a width in proportion to its items. Halving would run out of bits after a
    /// hundred bites from one share.
    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let room = self.end - self.start();
        let mut widths = INDEX_SCALES.iter().map(|scale| (index as u128) << scale);
        (self.take_front(widths.find(|&width| width <= room).unwrap_or(room / 2)), self)
    }

    /// Gives the first part a half, and later ones less and less, since any number may follow.
    #[inline]
    fn split_off_left(&self) -> Self {
        self.parts.set(self.parts.get().saturating_add(1));
        self.take_front((self.end - self.start()) >> (1 + self.parts.get().ilog2()))
    }

    #[inline]
    fn tells_apart(&self, len: usize) -> bool {
        (len as u128) << INDEX_SCALES[0] <= self.end - self.start()
    }
}

const WORDS: usize = (u128::BITS / usize::BITS) as usize;

/// The least rank at which a match was found, as words that can be read without a lock.
///
/// A writer stores them from the lowest up with `Release`, and a reader loads them from the highest
/// down with `Acquire`. So each word read is of the same rank as the one before, or of a lesser rank.
/// That either has the same higher words, and the comparison is exact, or beats the reader anyway.
pub(super) struct Best {
    /// Spares each item the comparison until there is a match. `Relaxed`: the words decide.
    is_set: AtomicBool,
    lowest_first: [AtomicUsize; WORDS],
    writer: Mutex<()>,
}

#[inline]
fn word(rank: u128, index: usize) -> usize {
    (rank >> (index as u32 * usize::BITS)) as usize
}

impl Best {
    #[inline]
    pub(super) fn none() -> Self {
        Self {
            is_set: AtomicBool::new(false),
            lowest_first: [const { AtomicUsize::new(usize::MAX) }; WORDS],
            writer: Mutex::new(()),
        }
    }

    #[cold]
    pub(super) fn record(&self, rank: u128) {
        let _turn = self.writer.lock();
        if !self.beats(rank) {
            for (index, slot) in self.lowest_first.iter().enumerate() {
                slot.store(word(rank, index), Release);
            }
            self.is_set.store(true, Relaxed);
        }
    }

    #[inline]
    pub(super) fn beats(&self, rank: u128) -> bool {
        self.is_set.load(Relaxed) && self.is_less_than(rank)
    }

    #[cold]
    fn is_less_than(&self, rank: u128) -> bool {
        for index in (0..WORDS).rev() {
            let (best, own) = (self.lowest_first[index].load(Acquire), word(rank, index));
            if best != own {
                return best < own;
            }
        }
        false
    }
}
