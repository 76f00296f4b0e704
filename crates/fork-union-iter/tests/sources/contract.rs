//! What other crates rely on when they take a producer and cut it themselves.

use crate::collections::wrapped;
use fork_union_iter::iter::plumbing::{Folder, Producer, ProducerCallback};
use fork_union_iter::iter::{self, Either};
use fork_union_iter::prelude::*;
use std::collections::BinaryHeap;
use std::fmt::Debug;

#[derive(Clone, Copy, Debug)]
enum Reading {
    Forwards,
    Backwards,
    FromBothEnds,
    Folded,
}

/// Cuts a producer into three pieces and checks each against the expected items.
struct Cuts<'a> {
    expected: &'a [String],
    at: (usize, usize),
    earlier_cut_first: bool,
    reading: Reading,
}

impl Cuts<'_> {
    fn apply(self, source: impl IntoParallelIterator<Item: Debug, Iter: IndexedParallelIterator>) {
        let source = source.into_par_iter();
        assert_eq!(source.len(), self.expected.len());
        source.with_producer(self);
    }
}

impl<T: Debug> ProducerCallback<T> for Cuts<'_> {
    type Output = ();

    fn callback<P: Producer<Item = T>>(self, whole: P) {
        let (start, end) = self.at;
        let pieces = if self.earlier_cut_first {
            let (front, rest) = whole.split_at(start);
            let (middle, back) = rest.split_at(end - start);
            [front, middle, back]
        } else {
            let (rest, back) = whole.split_at(end);
            let (front, middle) = rest.split_at(start);
            [front, middle, back]
        };
        let ranges = [0..start, start..end, end..self.expected.len()];
        for (piece, range) in pieces.into_iter().zip(ranges) {
            let items = read(piece, range.len(), self.reading);
            assert_eq!(items, self.expected[range.clone()], "{range:?}, {:?}", self.reading);
        }
    }
}

fn read<P: Producer<Item: Debug>>(piece: P, len: usize, reading: Reading) -> Vec<String> {
    if let Reading::Folded = reading {
        return piece.fold_with(Printed(Vec::new())).0;
    }
    let mut items = piece.into_iter();
    let (mut front, mut back) = (Vec::new(), Vec::new());
    for left in (1..=len).rev() {
        assert_eq!((items.len(), items.size_hint()), (left, (left, Some(left))));
        match (reading, left % 2) {
            (Reading::Forwards, _) | (Reading::FromBothEnds, 0) => front.extend(items.next()),
            _ => back.extend(items.next_back()),
        }
    }
    assert_eq!(items.len(), 0);
    assert!(items.next().is_none());
    printed(front.into_iter().chain(back.into_iter().rev()))
}

/// Items are compared in print, so that borrowed ones need not outlive their source.
fn printed(items: impl IntoIterator<Item: Debug>) -> Vec<String> {
    items.into_iter().map(|item| format!("{item:?}")).collect()
}

struct Printed(Vec<String>);

impl<T: Debug> Folder<T> for Printed {
    type Result = Vec<String>;

    fn consume(mut self, item: T) -> Self {
        self.0.extend(printed([item]));
        self
    }

    fn complete(self) -> Vec<String> {
        self.0
    }

    fn full(&self) -> bool {
        false
    }
}

fn check(name: &str, expected: &[String], cut: &mut dyn FnMut(Cuts<'_>)) {
    println!("checking {name}");
    let len = expected.len();
    for at in (0..=len).flat_map(|end| (0..=end).map(move |start| (start, end))) {
        for reading in
            [Reading::Forwards, Reading::Backwards, Reading::FromBothEnds, Reading::Folded]
        {
            for earlier_cut_first in [true, false] {
                cut(Cuts { expected, at, earlier_cut_first, reading });
            }
        }
    }
}

macro_rules! contract {
    ($($source:expr => $expected:expr;)*) => {$(
        check(stringify!($source), &printed($expected), &mut |cuts| {
            cuts.apply($source);
        });
    )*};
}

#[test]
fn every_indexed_source_and_adapter_can_be_cut_anywhere() {
    for len in [0, 1, 2, 6, 7] {
        sources(len);
        adapters(len);
    }
}

#[expect(clippy::chunks_exact_to_as_chunks, reason = "it is the sequential counterpart")]
fn sources(len: usize) {
    let all = || Vec::from_iter(0..len);
    let byte = len as u8;
    contract! {
        &all() => 0..len;
        &mut all() => 0..len;
        all() => 0..len;
        all().par_drain(len / 2..) => len / 2..len;
        [4, 5, 6] => 4..7;
        all().par_chunks(3) => all().chunks(3);
        all().par_rchunks(3) => all().rchunks(3);
        all().par_chunks_exact(3) => all().chunks_exact(3);
        all().par_rchunks_exact(3) => all().rchunks_exact(3);
        all().par_chunks_mut(3) => all().chunks(3);
        all().par_rchunks_mut(3) => all().rchunks(3);
        all().par_chunks_exact_mut(3) => all().chunks_exact(3);
        all().par_rchunks_exact_mut(3) => all().rchunks_exact(3);
        all().par_windows(3) => all().windows(3);
        all().par_array_windows::<2>() => all().windows(2);
        0..len => 0..len;
        255 - byte..=255 => 255 - byte..=255;
        '\u{D7FE}'..'\u{E002}' => '\u{D7FE}'..'\u{E002}';
        '\u{10FFFD}'..=char::MAX => '\u{10FFFD}'..=char::MAX;
        all().pop() => all().pop();
        &mut all().pop().ok_or(()) => all().pop();
        wrapped(0..len) => 0..len;
        &wrapped(0..len) => 0..len;
        &mut wrapped(0..len) => 0..len;
        wrapped(0..len).par_drain(..len / 2) => 0..len / 2;
        BinaryHeap::from(all()) => BinaryHeap::from(all());
        &BinaryHeap::from(all()) => BinaryHeap::from(all());
        BinaryHeap::from(all()).par_drain() => BinaryHeap::from(all());
        iter::empty::<u8>() => 0..0;
        iter::once(len) => [len];
        iter::repeat_n('x', len) => vec!['x'; len];
        (0..len, 1..6, all()) => (0..len.min(5)).map(|n| (n, n + 1, n));
        Either::<_, iter::Empty<usize>>::Left(all().into_par_iter()) => 0..len;
    }
}

fn adapters(len: usize) {
    let all = || Vec::from_iter(0..len);
    let numbers = || (0..len).into_par_iter();
    let sums = || Vec::from_iter(all().chunks(3).map(|chunk| chunk.iter().sum::<usize>()));
    let alternating = |short: usize| {
        let pair = move |n| [(n < len).then_some(n), (n < short).then_some(10 + n)];
        (0..len.max(short)).flat_map(pair)
    };
    contract! {
        numbers().chain(10..13) => (0..len).chain(10..13);
        numbers().chunks(3) => all().chunks(3);
        all().par_iter().cloned() => 0..len;
        all().par_iter().copied() => 0..len;
        numbers().enumerate() => (0..len).enumerate();
        numbers().fold_chunks(3, || 0, |sum, n| sum + n) => sums();
        numbers().fold_chunks_with(3, 0, |sum, n| sum + n) => sums();
        numbers().inspect(|_| ()) => 0..len;
        numbers().interleave(10..13) => alternating(3).flatten();
        numbers().interleave_shortest(10..13) => alternating(3).map_while(|item| item);
        numbers().intersperse(99) => (0..len).flat_map(|n| [99, n]).skip(1);
        numbers().map(|n| n + 1) => 1..=len;
        numbers().map_init(|| 1, |one, n| n + *one) => 1..=len;
        numbers().map_with(1, |one, n| n + *one) => 1..=len;
        numbers().panic_fuse() => 0..len;
        numbers().rev() => (0..len).rev();
        numbers().skip(2) => 2..len;
        numbers().step_by(3) => (0..len).step_by(3);
        numbers().take(4) => 0..len.min(4);
        numbers().update(|n| *n += 1) => 1..=len;
        numbers().with_max_len(2) => 0..len;
        numbers().with_min_len(2) => 0..len;
        numbers().zip(10..14) => (0..len).zip(10..14);
        numbers().zip_eq(all()) => (0..len).zip(0..len);
    }
}
