//! Numbers that put the pieces of an ordered search in order, whatever the shape of the splits.
//!
//! A piece owns an interval of ranks and is known by its start. A split divides the interval, so an
//! earlier piece never has a greater rank than a later one. When an interval is too narrow to
//! divide, neighbours tie: neither stops the other, and the merge still picks the right match.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::iter::engine::Place;

pub(super) struct Ranks {
    start: Cell<u128>,
    end: u128,
}

/// The ranks given to each index, as powers of two. The first suits any source. The others serve
/// loops nested in one of its items.
const INDEX_SCALES: [u32; 3] = [64, 32, 0];

impl Ranks {
    pub(super) fn all() -> Self {
        Self { start: Cell::new(0), end: u128::MAX }
    }

    #[inline]
    pub(super) fn start(&self) -> u128 {
        self.start.get()
    }

    #[inline]
    fn take_front(&self, width: u128) -> Self {
        let start = self.start.replace(self.start() + width);
        Self { start: Cell::new(start), end: self.start() }
    }
}

impl Place for Ranks {
    /// Gives the front a width in proportion to its items. Halving would run out of bits after a
    /// hundred bites from one share.
    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        let room = self.end - self.start();
        let mut widths = INDEX_SCALES.iter().map(|scale| (index as u128) << scale);
        (self.take_front(widths.find(|&width| width < room).unwrap_or(room / 2)), self)
    }

    #[inline]
    fn split_off_left(&self) -> Self {
        self.take_front((self.end - self.start()) / 2)
    }
}

/// The least rank at which a match was found, as two halves that can be read without a lock.
///
/// A writer stores `low`, then `high` with `Release`. A reader whose `Acquire` load of `high` equals
/// its own upper half thus reads the `low` of that rank or of a lesser one. A lesser rank either has
/// the same upper half, and the comparison is exact, or beats the reader whatever `low` says.
pub(super) struct Best {
    high: AtomicU64,
    low: AtomicU64,
    writer: Mutex<()>,
}

impl Best {
    #[inline]
    pub(super) fn none() -> Self {
        Self { high: u64::MAX.into(), low: u64::MAX.into(), writer: Mutex::new(()) }
    }

    #[cold]
    pub(super) fn record(&self, rank: u128) {
        let _turn = self.writer.lock();
        if !self.beats(rank) {
            self.low.store(rank as u64, Relaxed);
            self.high.store((rank >> 64) as u64, Release);
        }
    }

    #[inline]
    pub(super) fn beats(&self, rank: u128) -> bool {
        let (best, own) = (self.high.load(Acquire), (rank >> 64) as u64);
        best <= own && (best < own || self.low.load(Relaxed) < rank as u64)
    }
}
