//! A value that a closure cuts into pieces.

use crate::iter::plumbing::{Folder, UnindexedProducer, bridge_unindexed};
use crate::producers::{debug_fields, unindexed};
use std::fmt::Debug;

/// Cuts `data` into enough pieces to keep the threads busy, and yields the pieces in order.
///
/// `splitter` returns an earlier and a later part, or its argument and `None` if that cannot be
/// cut. How often it is called varies from run to run, so a piece may be of any size.
///
/// ```
/// # use fork_union_iter::{iter, prelude::*};
/// let values = [3, 1, 4, 1, 5, 9, 2, 6];
/// let pieces = iter::split(&values[..], |piece| match piece.split_at(piece.len() / 2) {
///     ([], whole) => (whole, None),
///     (front, back) => (front, Some(back)),
/// });
/// assert_eq!(pieces.map(|piece| piece.iter().sum::<i32>()).sum::<i32>(), 31);
/// ```
pub fn split<D, S>(data: D, splitter: S) -> Split<D, S>
where
    D: Send,
    S: Fn(D) -> (D, Option<D>) + Sync,
{
    Split { data, splitter }
}

/// Made by [`split`].
#[derive(Clone)]
pub struct Split<D, S> {
    data: D,
    splitter: S,
}

debug_fields!(impl[D: Debug, S] Split[D, S] { data });

unindexed! {
    impl[D: Send, S: Fn(D) -> (D, Option<D>) + Sync + Send] Split<D, S> => D {
        drive: |Split { data, splitter }, consumer| {
            bridge_unindexed(Piece { data, splitter: &splitter }, consumer)
        },
    }
}

struct Piece<'a, D, S> {
    data: D,
    splitter: &'a S,
}

impl<D: Send, S: Fn(D) -> (D, Option<D>) + Sync> UnindexedProducer for Piece<'_, D, S> {
    type Item = D;

    fn split(self) -> (Self, Option<Self>) {
        let piece = |data| Self { data, splitter: self.splitter };
        let (front, back) = (self.splitter)(self.data);
        (piece(front), back.map(piece))
    }

    fn fold_with<F: Folder<D>>(self, folder: F) -> F {
        folder.consume(self.data)
    }
}
