//! How an idle thread takes tasks from a queue without getting in the way of those who fill it.
//!
//! Like all that a thread learns, this changes only how soon it looks: its last look before sleep
//! waits for the lock.

use super::spin::{MOVE_NANOS, SWEEP_NANOS, Step};
use crate::state::queue::{Contended, Queue, Stolen};
use crate::state::task::Task;
use crate::sys::clock::{self, Moment};
use crate::sys::sync::spin_loop;

pub(super) struct Thief {
    /// When it stole its last task, if that got in the way of the thread that is spawning them.
    last_intrusion: Option<Moment>,
    /// When it last found a lock held, and for how many nanoseconds it then leaves all queues alone.
    retreat: Option<(Moment, u64)>,
    /// The longest that its next retreat may be. It doubles with each, and halves with each success.
    backoff: u64,
    /// With this much, the whole pool makes about one attempt for each move.
    most_backoff: u64,
    random: u64,
}

impl Thief {
    /// A few polls, which a lone rival needs to leave the lock.
    const LEAST_BACKOFF: u64 = MOVE_NANOS / 8;

    pub(super) fn new(index: usize, threads: usize) -> Self {
        Self {
            last_intrusion: None,
            retreat: None,
            backoff: Self::LEAST_BACKOFF,
            most_backoff: threads as u64 * MOVE_NANOS,
            random: index as u64,
        }
    }

    #[inline]
    pub(super) fn is_retreating(&self, step: Step) -> bool {
        step < Step::Last
            && self.retreat.is_some_and(|(since, nanos)| Moment::now().nanos_since(since) < nanos)
    }

    /// Takes the oldest task. After one that was not worth moving, it leaves their owner alone for a sweep.
    pub(super) fn steal(&mut self, queue: &Queue, step: Step) -> Option<Task> {
        if let Some(last) =
            self.last_intrusion.take().filter(|_| clock::RUNS && !queue.starts_with_call())
        {
            let elapsed = || Moment::now().nanos_since(last);
            let was_tiny = elapsed() < MOVE_NANOS;
            while was_tiny && elapsed() < SWEEP_NANOS {
                spin_loop();
            }
        }
        let must_wait = step == Step::Last || !clock::RUNS;
        let attempt = if must_wait { Ok(queue.pop_oldest()) } else { queue.try_pop_oldest() };
        let stolen = attempt.map_err(|Contended| self.back_off()).ok()?;
        (self.retreat, self.backoff) = (None, Self::LEAST_BACKOFF.max(self.backoff / 2));
        let Stolen { task, is_in_use } = stolen?;
        self.last_intrusion = is_in_use.then(Moment::now);
        Some(task)
    }

    /// For a random time, so that threads which met at the lock do not meet again.
    fn back_off(&mut self) {
        // Knuth's MMIX generator, whose high bits are the good ones.
        self.random =
            self.random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.retreat = Some((Moment::now(), (self.random >> 32) % self.backoff));
        self.backoff = self.most_backoff.min(2 * self.backoff);
    }
}
