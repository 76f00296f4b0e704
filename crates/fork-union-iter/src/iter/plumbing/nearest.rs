//! Running a search from the end that it wants, so that no thread works far beyond the match.
//!
//! Every thread takes its next bite from that end of what is left. Nobody waits for a bite to
//! finish, so a slow item holds up only its own.

use std::sync::{Mutex, MutexGuard, PoisonError};

use fork_union_core::clock::Moment;
use fork_union_core::divide::{Cuts, Divisible};

use crate::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use crate::runtime::current_num_threads;

/// One end of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// That of its first item.
    Front,
    /// That of its last item.
    Back,
}

/// The front of some work, the back, their seam, and the length of the front.
pub(super) type Cut<W> = (W, W, <W as Divisible>::Seam, usize);

/// Runs `work`, whose results merge in any order. `cut` cuts it at an index, or near one.
pub(super) fn nearest_first<W: Divisible>(
    end: End,
    len: usize,
    work: W,
    cut: impl Fn(W, usize) -> Cut<W> + Sync,
) -> W::Output {
    let menu = Menu::new(len, work.piece_limits(), work.cuts());
    let (rest, total) = (Mutex::new(Some((work, len))), Mutex::new(None));
    let take_bite = |wanted: usize| {
        let mut rest = lock(&rest);
        let (work, left) = rest.take()?;
        // Work that no longer matters goes in one last bite, which only drops it.
        let size = if work.is_moot() { left } else { menu.size(wanted, left) };
        let (front, back, seam, at) = cut(work, if end == End::Front { size } else { left - size });
        let (bite, size, others) =
            if end == End::Front { (front, at, back) } else { (back, left - at, front) };
        *rest = (size < left).then_some((others, left - size));
        Some((bite, size, seam))
    };
    on_each_thread(menu.threads, &|| {
        let (mut own, mut pace) = (None, menu.pace());
        while let Some((bite, size, seam)) = take_bite(pace.wanted) {
            own = Some((absorb::<W>(own, bite.run(0)), seam));
            pace.note(size);
        }
        if let Some((own, seam)) = own {
            let mut total = lock(&total);
            *total = Some(absorb::<W>(total.take().map(|total| (total, seam)), own));
        }
    });
    let total = total.into_inner().unwrap_or_else(PoisonError::into_inner);
    total.expect("the first thread to come takes a bite")
}

fn absorb<W: Divisible>(earlier: Option<(W::Output, W::Seam)>, next: W::Output) -> W::Output {
    match earlier {
        Some((earlier, seam)) => W::merge(seam, earlier, next),
        None => next,
    }
}

/// A panic under either lock leaves it holding `None`, and reaches the caller through the pool.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Not generic, so that it is compiled once.
fn on_each_thread(threads: usize, body: &(dyn Fn() + Sync)) {
    // A loop of one item would stay out of the pool.
    (0..threads.max(2)).into_par_iter().with_max_len(1).for_each(|_| body());
}

/// About the time between two bites of any threads. It dwarfs passing the lock between cores.
const NANOS_BETWEEN_BITES: u64 = 4_000;

/// A few cheap items say little about many.
const MAX_GROWTH: usize = 32;

/// However cheap the first items, each thread's share makes this many bites: costly ones may follow.
const MIN_BITES: usize = 4;

/// Where each bite sets up state, the first is at least this fraction of a thread's share. That keeps
/// a thread within 16 bites.
const FIRST_COSTLY_FRACTION: usize = 4096;

/// The sizes that a search's bites may have.
struct Menu {
    len: usize,
    threads: usize,
    min: usize,
    max: usize,
    is_costly: bool,
}

impl Menu {
    fn new(len: usize, (min, max): (usize, usize), cuts: Cuts) -> Self {
        let threads = current_num_threads();
        let max = max.min(len.div_ceil(MIN_BITES * threads));
        Self { len, threads, min: min.max(1), max, is_costly: cuts == Cuts::Costly }
    }

    fn size(&self, wanted: usize, left: usize) -> usize {
        let wanted = match self.is_costly {
            true => (self.len - left).max(self.len / FIRST_COSTLY_FRACTION) / self.threads,
            false => wanted,
        };
        let size = wanted.min(self.max).max(self.min);
        if left.saturating_sub(size) < self.min { left } else { size }
    }

    fn pace(&self) -> Pace {
        Pace { wanted: 1, began: Moment::now(), nanos: NANOS_BETWEEN_BITES * self.threads as u64 }
    }
}

/// How large a thread's next bite should be to last `nanos`.
struct Pace {
    wanted: usize,
    began: Moment,
    nanos: u64,
}

impl Pace {
    fn note(&mut self, size: usize) {
        let now = Moment::now();
        let growth = self.nanos as f32 / now.nanos_since(self.began).max(1) as f32;
        self.wanted = (size as f32 * growth.min(MAX_GROWTH as f32)) as usize;
        self.began = now;
    }
}
