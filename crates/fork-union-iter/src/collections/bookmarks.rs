//! Cutting a hash table without copying out a reference to each entry.
//!
//! Stepping a table's iterator reads only its control bytes. One quick pass keeps a copy of the
//! iterator every so often, and each piece resumes from the copy nearest before it.

use crate::iter::plumbing::{Consumer, Folder, Producer, bridge_producer_consumer};
use std::ops::Range;
use std::vec;

/// Items from one bookmark to the next, and so the most that a piece skips before it starts.
const SPACING: usize = 64;

pub(super) fn drive_bookmarked<I, C>(mut items: I, consumer: C) -> C::Result
where
    I: ExactSizeIterator + Clone + Sync,
    C: Consumer<I::Item>,
{
    let len = items.len();
    let mut bookmarks = Vec::with_capacity(len / SPACING + 1);
    bookmarks.push(items.clone());
    for _ in 0..len / SPACING {
        items.nth(SPACING - 1);
        bookmarks.push(items.clone());
    }
    bridge_producer_consumer(len, Bookmarked { bookmarks: &bookmarks, range: 0..len }, consumer)
}

struct Bookmarked<'a, I> {
    bookmarks: &'a [I],
    range: Range<usize>,
}

impl<I: Iterator + Clone> Bookmarked<'_, I> {
    fn items(self) -> impl Iterator<Item = I::Item> {
        let mut items = self.bookmarks[self.range.start / SPACING].clone();
        if let Some(last_skipped) = (self.range.start % SPACING).checked_sub(1) {
            items.nth(last_skipped);
        }
        items.take(self.range.len())
    }
}

impl<I: Iterator + Clone + Sync> Producer for Bookmarked<'_, I> {
    type Item = I::Item;
    type IntoIter = vec::IntoIter<I::Item>;

    /// A table cannot be read backwards, so this has to buffer. The bridge uses `fold_with`.
    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.items()).into_iter()
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let Range { start, end } = self.range;
        (Self { range: start..start + index, ..self }, Self { range: start + index..end, ..self })
    }

    fn fold_with<F: Folder<I::Item>>(self, folder: F) -> F {
        folder.consume_iter(self.items())
    }
}
