//! The parallel iterator that drains a `String`. Borrowing ones are in [`str`](mod@crate::str).

use crate::iter::ParallelDrainRange;
use crate::producers::{drain_range, unindexed};
use crate::str::ParallelString;
use std::ops::{Range, RangeBounds};

/// The characters of part of a string. They leave the string even if this is dropped unused.
#[derive(Debug)]
pub struct Drain<'a> {
    string: &'a mut String,
    range: Range<usize>,
}

impl<'a> ParallelDrainRange<usize> for &'a mut String {
    type Iter = Drain<'a>;
    type Item = char;

    #[track_caller]
    fn par_drain<R: RangeBounds<usize>>(self, range: R) -> Self::Iter {
        let range = drain_range(range, self.len());
        let whole_characters = self.get(range.clone()).is_some();
        assert!(whole_characters, "cannot drain {range:?}: the range cuts through a character");
        Drain { string: self, range }
    }
}

unindexed! {
    impl[] Drain<'_> => char {
        drive: |drain, consumer| {
            drain.string[drain.range.clone()].par_chars().drive_unindexed(consumer)
        },
    }
}

impl Drop for Drain<'_> {
    fn drop(&mut self) {
        self.string.drain(self.range.clone());
    }
}
