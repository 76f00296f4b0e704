//! Merging two sorted sequences into a third place.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::super::IsLess;
use super::super::pieces::{fork_if, min_sort_fork};

/// The shortest merge that repays a binary search.
const MIN_HALVED_LEN: usize = 128;

/// The longest merge done element by element without searching for stretches to copy.
const MAX_STEPPED_LEN: usize = 4096;

/// A merge with one side this many times shorter than the whole is mostly copying.
const LOPSIDED_RATIO: usize = 16;

/// What remains of a merge.
///
/// It copies each element once, never compares it afterwards and never writes to its input, so after
/// a panic the input is whole and up to date. No position depends on the order being consistent.
pub(super) struct Merge<T> {
    left: Range<*mut T>,
    right: Range<*mut T>,
    out: Range<*mut T>,
}

// SAFETY: a merge has sole access to its three ranges, like three `&mut [T]`.
unsafe impl<T: Send> Send for Merge<T> {}

fn count<T>(range: &Range<*mut T>) -> usize {
    (range.end.addr() - range.start.addr()) / size_of::<T>()
}

fn cut<T>(range: Range<*mut T>, at: usize) -> (Range<*mut T>, Range<*mut T>) {
    let mid = range.start.wrapping_add(at);
    (range.start..mid, mid..range.end)
}

impl<T: Send> Merge<T> {
    /// The merge of the first `mid` of `len` elements at `input` with the rest.
    ///
    /// # Safety
    ///
    /// `T` has a size and `mid <= len`. `input` holds `len` elements and `out` has room for as many.
    /// The two do not overlap, and nothing else uses them while the merge exists.
    pub(super) unsafe fn new(input: *mut T, mid: usize, len: usize, out: *mut T) -> Self {
        let (left, right) = cut(input..input.wrapping_add(len), mid);
        Self { left, right, out: out..out.wrapping_add(len) }
    }

    /// Merges, sharing the work among threads in pieces of about `grain` elements.
    pub(super) fn run(self, grain: usize, is_less: &impl IsLess<T>) {
        let len = count(&self.out);
        let is_lopsided = self.shorter_side() < len / LOPSIDED_RATIO;
        let min_halved = if is_lopsided { MIN_HALVED_LEN / 2 } else { MIN_HALVED_LEN };
        if len < min_halved || self.shorter_side() == 0 {
            return self.finish(is_less);
        }
        let (mut low, mut high) = self.halve(is_less);
        // Repeated halving also finds the stretches that come from one side and only need copying.
        let is_shared = len > grain.max(4 * min_sort_fork::<T>());
        if is_shared || is_lopsided || len > MAX_STEPPED_LEN {
            return fork_if(is_shared, || low.run(grain, is_less), || high.run(grain, is_less));
        }
        // Each step waits for the comparison before it. Four independent ends hide that wait.
        while let steps @ 4.. = low.shorter_side().min(high.shorter_side()) / 2 {
            for _ in 0..steps {
                for merge in [&mut low, &mut high] {
                    // SAFETY: both sides had two elements for each round, and a round takes two.
                    unsafe { merge.take_first(is_less) };
                    // SAFETY: this is the second of the two elements that the round may take.
                    unsafe { merge.take_last(is_less) };
                }
            }
        }
        low.run(grain, is_less);
        high.run(grain, is_less);
    }

    fn finish(mut self, is_less: &impl IsLess<T>) {
        while self.has_both_sides() {
            // SAFETY: checked just above.
            unsafe { self.take_first(is_less) };
            if !self.has_both_sides() {
                break;
            }
            // SAFETY: checked just above.
            unsafe { self.take_last(is_less) };
        }
        let rest = select_unpredictable(self.left.is_empty(), self.right.start, self.left.start);
        // SAFETY: one side is empty, so the other is as long as the room that is left.
        unsafe { self.out.start.copy_from_nonoverlapping(rest, count(&self.out)) };
    }

    fn has_both_sides(&self) -> bool {
        !self.left.is_empty() && !self.right.is_empty()
    }

    fn shorter_side(&self) -> usize {
        count(&self.left).min(count(&self.right))
    }

    /// The merges that give the lower and the upper half of the output.
    fn halve(self, is_less: &impl IsLess<T>) -> (Self, Self) {
        let half = count(&self.out) / 2;
        // Bounds on how many of the lower half come from the left side.
        let mut fewest = half.saturating_sub(count(&self.right));
        let mut most = half.min(count(&self.left));
        while fewest < most {
            let guess = fewest.midpoint(most);
            let left = self.left.start.wrapping_add(guess);
            let right = self.right.start.wrapping_add(half - guess - 1);
            // SAFETY: the bounds keep `guess` inside the left side and its match inside the right.
            let enough = unsafe { compare(right, left, is_less) };
            fewest = select_unpredictable(enough, fewest, guess + 1);
            most = select_unpredictable(enough, guess, most);
        }
        let (left, right, out) =
            (cut(self.left, fewest), cut(self.right, half - fewest), cut(self.out, half));
        (
            Self { left: left.0, right: right.0, out: out.0 },
            Self { left: left.1, right: right.1, out: out.1 },
        )
    }

    /// Moves the least element to the output.
    ///
    /// # Safety
    ///
    /// Neither side is empty.
    #[inline(always)]
    unsafe fn take_first(&mut self, is_less: &impl IsLess<T>) {
        let (left, right) = (self.left.start, self.right.start);
        // SAFETY: each side has a first element.
        let from_right = unsafe { compare(right, left, is_less) };
        let least = select_unpredictable(from_right, right, left);
        // SAFETY: the output has room for all that remains of both sides.
        unsafe { self.out.start.copy_from_nonoverlapping(least, 1) };
        self.left.start = left.wrapping_add(usize::from(!from_right));
        self.right.start = right.wrapping_add(usize::from(from_right));
        self.out.start = self.out.start.wrapping_add(1);
    }

    /// Moves the greatest element to the output.
    ///
    /// # Safety
    ///
    /// Neither side is empty.
    #[inline(always)]
    unsafe fn take_last(&mut self, is_less: &impl IsLess<T>) {
        let (left, right) = (self.left.end.wrapping_sub(1), self.right.end.wrapping_sub(1));
        // SAFETY: each side has a last element.
        let from_left = unsafe { compare(right, left, is_less) };
        let greatest = select_unpredictable(from_left, left, right);
        self.out.end = self.out.end.wrapping_sub(1);
        // SAFETY: the output has room for all that remains of both sides.
        unsafe { self.out.end.copy_from_nonoverlapping(greatest, 1) };
        self.left.end = left.wrapping_add(usize::from(!from_left));
        self.right.end = right.wrapping_add(usize::from(from_left));
    }
}

/// # Safety
///
/// Both point to elements that no other thread is using.
#[inline(always)]
unsafe fn compare<T>(a: *const T, b: *const T, is_less: &impl IsLess<T>) -> bool {
    // SAFETY: the caller's promise.
    let element = |pointer: *const T| unsafe { &*pointer };
    is_less(element(a), element(b))
}
