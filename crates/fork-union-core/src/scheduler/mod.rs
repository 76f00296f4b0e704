//! The scheduler that serves loops, `join`, scopes and detached tasks.
//!
//! Programs use it through [`ThreadPool`](crate::ThreadPool). It is public only for the crates that
//! are released with this one, and changes without notice.
//!
//! | To see | Read |
//! |---|---|
//! | How a call gets a seat | `enter`, `occupant` |
//! | How work is offered | `fork`, `scope`, `detached`, `broadcast` |
//! | How it is found and run | `search`, `execute` |
//! | What a thread does without any | `worker`, `wait`, `lend`, `spin`, `sleep` |

mod bell;
mod broadcast;
mod detached;
mod enter;
mod execute;
mod fork;
mod lend;
mod occupant;
mod scope;
mod search;
mod seat;
mod settings;
mod sleep;
mod spin;
mod stats;
mod thief;
mod wait;
mod worker;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub use crate::state::queue::Order;
pub use crate::sys::unwind::abort;
pub use bell::Bell;
pub use execute::Search;
pub use occupant::thread_mark;
pub use scope::Scope;
pub use settings::Callers;
pub use stats::{HandOvers, Stats};
pub use wait::isolate;

pub(crate) use detached::SharedBacklog;
pub(crate) use fork::Second;
pub(crate) use occupant::Occupant;
pub(crate) use settings::{Settings, Threads};
pub(crate) use stats::report_at_exit;

use crate::state::broadcasts::Broadcasts;
use crate::state::latch::Latch;
use crate::state::queue::Queue;
use crate::sys::barrier;
use crate::sys::memory::{Memory, Placed, WeakPlaced};
use crate::sys::process::{self, Process};
use crate::sys::sync::AtomicBool;
use seat::Seat;

/// A pool's seats and the work offered at them.
pub struct Scheduler {
    seats: Placed<Seat>,
    pub(crate) settings: Settings,
    pub(crate) process: Process,
    /// Whether a broadcast has shown that the program keeps state on the pool's own threads.
    /// Relaxed: only work that comes after it has to see this, and whatever orders the two publishes it.
    has_thread_state: AtomicBool,
    sleep: sleep::Sleep,
    /// Tasks and calls from threads that hold no seat.
    injector: Queue,
    /// Tasks that are taken as a loop's pieces are: never as a waiting thread's unrelated work.
    invitations: Queue,
    broadcasts: Broadcasts,
    detached: detached::Detached,
    pub(crate) counters: Arc<stats::Counters>,
    /// Counts the threads that have yet to start.
    unstarted: Latch,
    this: OnceLock<WeakPlaced<Self>>,
}

/// A scheduler that a pool shares with its threads.
#[derive(Clone)]
pub(crate) struct Shared(Placed<Scheduler>);

impl std::ops::Deref for Shared {
    type Target = Scheduler;

    #[inline]
    fn deref(&self) -> &Scheduler {
        &self.0[0]
    }
}

impl Scheduler {
    pub(crate) fn place(
        seats: usize,
        mut settings: Settings,
        memory: &impl Memory,
    ) -> Option<Shared> {
        process::on_fork(occupant::forget_parent);
        let allows_private = barrier::register();
        let scheduler = Self {
            seats: memory.place((0..seats).map(|index| Seat::new(index, seats, allows_private)))?,
            process: Process::current(),
            has_thread_state: AtomicBool::new(false),
            sleep: sleep::Sleep::new(seats, settings.threads),
            injector: Queue::default(),
            invitations: Queue::default(),
            broadcasts: Broadcasts::default(),
            detached: detached::Detached::new(settings.inherited_backlog.take()),
            counters: Arc::new(stats::Counters::new(seats, settings.times_threads)),
            unstarted: Latch::new(settings.threads.to_start(seats).len()),
            this: OnceLock::new(),
            settings,
        };
        // No work may run on a seat before its start hook has, nor ever on the builder's.
        let reserved = match scheduler.settings {
            Settings { on_start: Some(_), .. } => seats,
            Settings { threads: Threads::BuilderAndOwn, .. } => 1,
            _ => 0,
        };
        scheduler.seats[..reserved].iter().for_each(|seat| _ = seat.occupancy.try_take());
        let shared = Shared(memory.place(std::iter::once(scheduler))?);
        _ = shared.this.set(shared.0.downgrade());
        shared.claim_new_backlog();
        Some(shared)
    }

    /// The number of seats: the most threads that run work at once.
    #[inline]
    pub fn threads(&self) -> usize {
        self.seats.len()
    }

    #[inline]
    fn has_threads(&self) -> bool {
        self.settings.threads.exist()
    }

    fn share(&self) -> Shared {
        let this = self.this.get().and_then(WeakPlaced::upgrade);
        Shared(this.expect("a scheduler is used only through a `Shared`"))
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("threads", &self.threads()).finish_non_exhaustive()
    }
}
