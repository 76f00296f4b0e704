//! Tasks in a row, each taking only the words that its closure needs.
//!
//! Neighbours are mostly spawned by one loop and so share their methods, which are stored once for
//! each such *run*. The runs always describe the words exactly, and nothing here unwinds in between.

use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::iter;
use std::ops::Range;

use super::{Methods, Task, WORDS, Word};
use crate::state::frame::FrameId;

/// The most entries that an empty or nearly empty list keeps room for.
const KEPT_CAPACITY: usize = 4096;

/// Never empty.
#[derive(Clone, Copy)]
struct Run {
    methods: &'static Methods,
    count: usize,
}

#[derive(Default)]
pub(crate) struct TaskList {
    runs: VecDeque<Run>,
    /// With any tasks, a storage's worth follows the live words, so that copying one needs no loop.
    words: Vec<Word>,
    /// The words that belong to tasks.
    live: Range<usize>,
    len: usize,
}

/// Which task to take.
#[derive(Clone, Copy)]
pub(crate) enum Pick {
    Oldest,
    Latest,
    Named(FrameId),
}

/// Where a task lies.
#[derive(Clone, Copy)]
struct Place {
    position: usize,
    run: usize,
    word: usize,
}

impl TaskList {
    /// A list with room for a few dozen small tasks.
    pub(crate) fn with_some_room() -> Self {
        Self {
            runs: VecDeque::with_capacity(4),
            words: vec![Word::uninit(); 128],
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn push(&mut self, mut task: Task) {
        self.room(task.methods.words)[..WORDS].copy_from_slice(task.body.get_mut());
        self.describe(Run { methods: task.methods, count: 1 });
    }

    /// The next `words` free words, and a storage's worth more.
    #[inline]
    fn room(&mut self, words: usize) -> &mut [Word] {
        let needed = words + WORDS;
        if self.words.len() - self.live.end < needed {
            self.refit(self.words.len().max(self.live.len() / 2 * 3 + needed + 1));
        }
        &mut self.words[self.live.end..][..needed]
    }

    /// Moves the tasks to the front of a buffer of `capacity` words.
    #[cold]
    fn refit(&mut self, capacity: usize) {
        self.words.copy_within(self.live.clone(), 0);
        self.live = 0..self.live.len();
        self.words.reserve_exact(capacity.saturating_sub(self.words.len()));
        self.words.resize(capacity, Word::uninit());
        self.words.shrink_to_fit();
    }

    /// Takes in the tasks just written to the room.
    #[inline]
    fn describe(&mut self, run: Run) {
        match self.runs.back_mut() {
            Some(last) if std::ptr::eq(last.methods, run.methods) => last.count += run.count,
            _ => self.runs.push_back(run),
        }
        self.live.end += run.count * run.methods.words;
        self.len += run.count;
    }

    /// Accounts for words just removed.
    #[inline]
    fn shorten(&mut self, run: usize, count: usize) {
        self.runs[run].count -= count;
        if self.runs[run].count == 0 {
            self.runs.remove(run);
        }
        self.len -= count;
    }

    /// Takes a task, and tells how many came before it.
    #[inline]
    pub(crate) fn take(&mut self, pick: Pick) -> Option<(Task, usize)> {
        let place = match pick {
            Pick::Oldest => {
                self.runs.front().map(|_| Place { position: 0, run: 0, word: self.live.start })?
            }
            Pick::Latest => self.runs.back().map(|last| Place {
                position: self.len - 1,
                run: self.runs.len() - 1,
                word: self.live.end - last.methods.words,
            })?,
            Pick::Named(name) => self.find(name)?,
        };
        let task = self.copy(place);
        self.close_gap(place.word..place.word + task.methods.words);
        self.shorten(place.run, 1);
        Some((task, place.position))
    }

    /// Moves the words on the shorter side of `gap`, of which there are mostly none.
    #[inline]
    fn close_gap(&mut self, gap: Range<usize>) {
        let (before, after) = (self.live.start..gap.start, gap.end..self.live.end);
        let (moved, to) = if before.len() <= after.len() {
            self.live.start += gap.len();
            (before, self.live.start)
        } else {
            self.live.end -= gap.len();
            (after, gap.start)
        };
        if !moved.is_empty() {
            self.words.copy_within(moved, to);
        }
    }

    /// The copy may run only if the original is removed.
    #[inline]
    fn copy(&self, Place { run, word, .. }: Place) -> Task {
        let body = *self.words[word..].first_chunk().expect("a storage fits from each task on");
        Task { methods: self.runs[run].methods, body: UnsafeCell::new(body) }
    }

    /// Tasks that someone waits for are mostly the first or the last, so it looks from both ends.
    fn find(&self, name: FrameId) -> Option<Place> {
        let each_task =
            |(index, run): (usize, &Run)| iter::repeat_n((index, run.methods.words), run.count);
        let mut tasks = self.runs.iter().enumerate().flat_map(each_task);
        let (mut front, mut back) = (self.live.start, self.live.end);
        for step in 0.. {
            let (run, words) = tasks.next_back()?;
            back -= words;
            let place = Place { position: self.len - 1 - step, run, word: back };
            if self.copy(place).name() == name {
                return Some(place);
            }
            let (run, words) = tasks.next()?;
            let place = Place { position: step, run, word: front };
            if self.copy(place).name() == name {
                return Some(place);
            }
            front += words;
        }
        None
    }

    /// Moves up to `count` of the oldest tasks to the end of `to`.
    pub(crate) fn transfer(&mut self, mut count: usize, to: &mut Self) {
        while let Some(&oldest) = self.runs.front().filter(|_| count > 0) {
            let moved = Run { count: oldest.count.min(count), ..oldest };
            let words = moved.count * moved.methods.words;
            to.room(words)[..words].copy_from_slice(&self.words[self.live.start..][..words]);
            to.describe(moved);
            self.live.start += words;
            self.shorten(0, moved.count);
            count -= moved.count;
        }
    }

    /// Gives back the memory of a list that has mostly drained.
    #[inline]
    pub(crate) fn trim(&mut self) {
        let fit = |len: usize, capacity: usize| {
            (capacity > KEPT_CAPACITY && len < capacity / 8).then_some(KEPT_CAPACITY.max(len * 2))
        };
        fit(self.live.len(), self.words.len()).inspect(|&capacity| self.refit(capacity));
        fit(self.runs.len(), self.runs.capacity())
            .inspect(|&capacity| self.runs.shrink_to(capacity));
        if self.len == 0 {
            self.live = 0..0;
        }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use std::cell::Cell;

    use super::super::Body;
    use super::*;

    thread_local!(static LAST_RUN: Cell<usize> = const { Cell::new(0) });

    /// Every word holds the task's number, which is also its name.
    struct Numbered<const N: usize>([usize; N]);

    impl<const N: usize> Body for Numbered<N> {
        fn run(self, _: FrameId) {
            assert_eq!(self.0, [self.0[0]; N]);
            LAST_RUN.set(self.0[0]);
        }

        fn name(&self) -> FrameId {
            name(self.0[0])
        }
    }

    fn name(number: usize) -> FrameId {
        FrameId(std::ptr::without_provenance(number))
    }

    /// The number of a task with no words at all.
    const NAMELESS: usize = usize::MAX;

    fn task(number: usize, size: usize) -> (Task, usize) {
        match size {
            0 => (Task::new(|_| LAST_RUN.set(NAMELESS)), NAMELESS),
            1 => (Task::new(Numbered([number; 1])), number),
            2 => (Task::new(Numbered([number; 6])), number),
            3 => (Task::new(Numbered([number; 7])), number),
            _ => (Task::new(Numbered([number; 3])), number),
        }
    }

    #[test]
    fn an_empty_task_outlasts_a_larger_one_in_a_list_without_spare_room() {
        let mut list = TaskList::default();
        [0, 1].into_iter().for_each(|size| list.push(task(1, size).0));
        for expected in [1, NAMELESS] {
            list.take(Pick::Latest).expect("two were pushed").0.run(FrameId::NONE);
            assert_eq!(LAST_RUN.get(), expected);
        }
    }

    #[test]
    fn mixed_tasks_come_out_as_from_a_plain_queue() {
        let mut seed = 1_u64;
        let mut random = |bound: usize| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (seed >> 33) as usize % bound
        };
        let mut sides = [(); 2].map(|()| (TaskList::default(), VecDeque::new()));
        let steps = if cfg!(miri) { 300 } else { 20_000 };
        for number in 1.. {
            sides.swap(0, random(2));
            let [(list, model), (other, other_model)] = &mut sides;
            let at = random(model.len().max(1));
            let (pick, position) = match random(10) {
                _ if number > steps && model.is_empty() && other_model.is_empty() => break,
                0..5 if number <= steps => {
                    let (task, number) = task(number, random(8));
                    list.push(task);
                    model.push_back(number);
                    continue;
                }
                5 => {
                    list.transfer(at, other);
                    other_model.extend(model.drain(..at));
                    continue;
                }
                6 => (Pick::Latest, model.len().saturating_sub(1)),
                7 if model.get(at).is_some_and(|&n| n != NAMELESS) => {
                    (Pick::Named(name(model[at])), at)
                }
                _ => (Pick::Oldest, 0),
            };
            assert!(list.take(Pick::Named(name(number))).is_none());
            let ran = list.take(pick).map(|(task, position)| {
                task.run(FrameId::NONE);
                (LAST_RUN.get(), position)
            });
            assert_eq!(ran, model.remove(position).map(|number| (number, position)));
            if list.len() == 0 {
                // Lanes also start without room.
                *list = TaskList::default();
            }
            assert_eq!(list.len(), model.len());
        }
    }
}
