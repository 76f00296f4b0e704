//! Who is asleep, and how to wake them.
//!
//! Three kinds of thread sleep: a seat's own thread with nothing to do, a seat's holder that waits
//! for something, and a *guest*, which waits without holding a seat of this pool.
//!
//! # Memory orderings
//! A sleeper enters itself here, issues a `SeqCst` fence, and looks once more for a reason to stay
//! awake. Whoever makes such a reason does so with a `SeqCst` write or fence and then reads this
//! state with `SeqCst` loads. One of the two must see the other, so no wake-up is lost.

use crossbeam_utils::CachePadded;

use super::frame::{Frame, FrameId};
use crate::sys::sync::thread::{self, Thread};
use crate::sys::sync::{AtomicPtr, AtomicU64, AtomicUsize, Mutex, Relaxed, SeqCst};

/// Words to a cache line, or pair of lines.
const WORDS: usize = if cfg!(loom) { 1 } else { 16 };

/// A set of seats. It changes only when a thread sleeps or wakes, so warm code reads it from cache.
pub(crate) struct SeatSet {
    lines: Box<[CachePadded<[AtomicU64; WORDS]>]>,
    words: usize,
}

impl SeatSet {
    pub(crate) fn new(seats: usize) -> Self {
        let words = seats.div_ceil(64);
        Self { lines: (0..words.div_ceil(WORDS)).map(|_| Default::default()).collect(), words }
    }

    #[inline]
    fn word(&self, index: usize) -> &AtomicU64 {
        &self.lines[index / WORDS][index % WORDS]
    }

    #[inline]
    fn bit(seat: usize) -> u64 {
        1 << (seat % 64)
    }

    pub(crate) fn insert(&self, seat: usize) {
        self.word(seat / 64).fetch_or(Self::bit(seat), SeqCst);
    }

    /// True for the one thread that takes the seat out.
    pub(crate) fn remove(&self, seat: usize) -> bool {
        self.word(seat / 64).fetch_and(!Self::bit(seat), SeqCst) & Self::bit(seat) != 0
    }

    #[inline]
    pub(crate) fn contains(&self, seat: usize) -> bool {
        self.word(seat / 64).load(SeqCst) & Self::bit(seat) != 0
    }

    #[inline]
    pub(crate) fn any(&self) -> bool {
        self.any_but(usize::MAX)
    }

    #[inline]
    pub(crate) fn any_but(&self, seat: usize) -> bool {
        self.others(0, seat) != 0 || (1..self.words).any(|index| self.others(index, seat) != 0)
    }

    pub(crate) fn count_but(&self, seat: usize) -> usize {
        (0..self.words).map(|index| self.others(index, seat).count_ones() as usize).sum()
    }

    #[inline]
    fn others(&self, index: usize, seat: usize) -> u64 {
        let excepted = if index == seat / 64 { Self::bit(seat) } else { 0 };
        self.word(index).load(SeqCst) & !excepted
    }

    /// The seats in the set, highest first.
    pub(crate) fn iter(&self) -> impl Iterator<Item = usize> {
        (0..self.words).rev().flat_map(|index| {
            let mut bits = self.word(index).load(SeqCst);
            std::iter::from_fn(move || {
                let highest = bits.checked_ilog2()?;
                bits ^= 1 << highest;
                Some(index * 64 + highest as usize)
            })
        })
    }
}

/// A thread that may need waking.
#[derive(Default)]
pub(crate) struct Sleeper(Mutex<Option<Thread>>);

impl Sleeper {
    pub(crate) fn set_to_current(&self) {
        *self.0.lock() = Some(thread::current());
    }

    pub(crate) fn unpark(&self) {
        // Outside the lock, which the thread may want as soon as it wakes.
        let thread = self.0.lock().clone();
        thread.inspect(Thread::unpark);
    }
}

/// The sleepers of one seat.
#[derive(Default)]
pub(crate) struct Bed {
    pub(crate) own_thread: Sleeper,
    pub(crate) holder: Sleeper,
    /// What the holder waits for. Relaxed: entering the set of waiting seats publishes it.
    awaited: AtomicPtr<Frame>,
}

impl Bed {
    pub(crate) fn awaited(&self) -> FrameId {
        FrameId(self.awaited.load(Relaxed))
    }

    pub(crate) fn set_awaited(&self, frame: FrameId) {
        self.awaited.store(frame.0.cast_mut(), Relaxed);
    }
}

/// Sleeping threads that hold no seat of this pool, with what they wait for.
#[derive(Default)]
pub(crate) struct Guests {
    count: AtomicUsize,
    list: Mutex<Vec<(FrameId, Thread)>>,
}

impl Guests {
    pub(crate) fn enter(&self, awaited: FrameId) {
        let mut list = self.list.lock();
        list.push((awaited, thread::current()));
        self.count.store(list.len(), SeqCst);
    }

    pub(crate) fn leave(&self) {
        let me = thread::current().id();
        let mut list = self.list.lock();
        list.retain(|(_, guest)| guest.id() != me);
        self.count.store(list.len(), SeqCst);
    }

    #[inline]
    pub(crate) fn any(&self) -> bool {
        self.count.load(SeqCst) != 0
    }

    #[cold]
    pub(crate) fn wake(&self, finished: FrameId) {
        let list = self.list.lock();
        list.iter()
            .filter(|(awaited, _)| *awaited == finished)
            .for_each(|(_, guest)| guest.unpark());
    }
}
