//! A set of seat indices that any thread may change.
//!
//! A change releases what came before it, and a read acquires it.

use crate::sys::sync::{AcqRel, Acquire, AtomicUsize};

const BITS: usize = usize::BITS as usize;

/// Keeps other allocations off the words' cache lines.
#[derive(Default)]
#[repr(align(64))]
struct Line([AtomicUsize; WORDS_A_LINE]);

const WORDS_A_LINE: usize = if cfg!(loom) { 1 } else { 64 / size_of::<usize>() };

pub(crate) struct SeatSet {
    lines: Box<[Line]>,
    words: usize,
}

impl SeatSet {
    pub(crate) fn new(seats: usize) -> Self {
        let words = seats.div_ceil(BITS);
        Self { lines: (0..words.div_ceil(WORDS_A_LINE)).map(|_| Line::default()).collect(), words }
    }

    #[inline]
    fn word(&self, index: usize) -> &AtomicUsize {
        &self.lines[index / WORDS_A_LINE].0[index % WORDS_A_LINE]
    }

    #[inline]
    pub(crate) fn contains(&self, seat: usize) -> bool {
        self.word(seat / BITS).load(Acquire) & 1 << (seat % BITS) != 0
    }

    pub(crate) fn insert(&self, seat: usize) {
        self.word(seat / BITS).fetch_or(1 << (seat % BITS), AcqRel);
    }

    /// Tells whether it was there. Of several threads that try at once, one succeeds.
    pub(crate) fn remove(&self, seat: usize) -> bool {
        let bit = 1 << (seat % BITS);
        self.word(seat / BITS).fetch_and(!bit, AcqRel) & bit != 0
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        (0..self.words).map(|index| self.word(index).load(Acquire).count_ones() as usize).sum()
    }

    /// The highest member below `end`.
    #[inline]
    fn last_below(&self, end: usize) -> Option<usize> {
        let last = end.min(self.words * BITS).checked_sub(1)?;
        let mut mask = usize::MAX >> (BITS - 1 - last % BITS);
        for index in (0..=last / BITS).rev() {
            let bits = self.word(index).load(Acquire) & mask;
            if bits != 0 {
                return Some(index * BITS + bits.ilog2() as usize);
            }
            mask = usize::MAX;
        }
        None
    }

    /// The members from the highest down.
    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        self.below(usize::MAX)
    }

    #[inline]
    fn below(&self, mut end: usize) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || self.last_below(end).inspect(|&seat| end = seat))
    }

    /// The members downward from just below `start`, wrapping around to end with it.
    #[inline]
    pub(crate) fn around(&self, start: usize) -> impl Iterator<Item = usize> {
        self.below(start).chain(self.iter().take_while(move |&seat| seat >= start))
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;

    #[test]
    fn a_tour_meets_each_member_once_and_the_nearest_below_first() {
        let set = SeatSet::new(700);
        [0, 63, 64, 130, 699].into_iter().for_each(|seat| set.insert(seat));
        assert!(set.around(64).eq([63, 0, 699, 130, 64]));
        assert!(set.remove(130) && !set.remove(130));
        assert!(set.around(0).eq([699, 64, 63, 0]));
    }
}
