//! The scheduler that serves loops, `join`, scopes and detached tasks.
//!
//! Programs use it through [`ThreadPool`](crate::ThreadPool). It is public for libraries that put
//! their own interface on a pool, as `fork-union-iter` does.

mod attention;
mod broadcast;
mod detached;
mod enter;
mod execute;
mod find;
mod fork;
mod scope;
mod seat;
mod sentry;
mod throttle;
mod wait;
mod wake;
mod worker;
mod yielding;

use std::any::Any;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;

pub use crate::state::queue::Order;
pub use scope::Scope;
pub use yielding::Search;

pub(crate) use fork::{Offer, in_turn};
pub(crate) use seat::Seat;
pub(crate) use wait::Wait;

use crate::state::bulletin::Bulletin;
use crate::state::desk::Desk;
use crate::state::queue::Queue;
use crate::state::sleepers::{Guests, SeatSet};
use crate::sys::memory::{Memory, Placed};
use crate::sys::process::{self, Process};
use crate::sys::sync::{AtomicBool, AtomicUsize, Relaxed};

type ThreadHook = Arc<dyn Fn(usize) + Send + Sync>;
type PanicHook = Arc<dyn Fn(Box<dyn Any + Send>) + Send + Sync>;

/// Which threads stand behind the seats.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Staffing {
    /// Each seat has a thread of the pool's.
    #[default]
    Workers,
    /// Seat 0 belongs to the thread that built the pool.
    BuilderAndWorkers,
    /// There is one seat, and callers do everything.
    Callers,
    /// Like `Callers`, in place of a pool whose threads stayed behind in a parent process.
    ForkedChild,
}

#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub(crate) staffing: Staffing,
    pub(crate) spin: Duration,
    pub(crate) callers_stay_out: bool,
    pub(crate) breadth_first: bool,
    pub(crate) fixed_pieces: Option<usize>,
    pub(crate) on_start: Option<ThreadHook>,
    pub(crate) on_exit: Option<ThreadHook>,
    pub(crate) on_panic: Option<PanicHook>,
}

/// A pool's seats and the work offered at them.
pub struct Scheduler {
    desks: Placed<Desk>,
    pub(crate) settings: Settings,
    pub(crate) process: Process,
    callers_stay_out: AtomicBool,
    /// Seats whose own thread is asleep.
    idle: SeatSet,
    /// Seats whose holder is asleep, waiting for something.
    waiting: SeatSet,
    guests: CachePadded<Guests>,
    /// Threads that have been woken and have yet to look around. See `wake.rs`.
    waking: CachePadded<AtomicUsize>,
    sentry: CachePadded<sentry::Post>,
    /// Tasks from threads that hold no seat.
    shared: Queue,
    bulletin: Bulletin,
    detached: detached::Ledger,
}

impl Scheduler {
    pub(crate) fn place(
        seats: usize,
        settings: Settings,
        memory: &impl Memory,
    ) -> Option<Placed<Self>> {
        process::on_fork(seat::forget_parent);
        let scheduler = Self {
            desks: memory.place((0..seats).map(|_| Desk::default()))?,
            process: Process::current(),
            callers_stay_out: AtomicBool::new(settings.callers_stay_out),
            settings,
            idle: SeatSet::new(seats),
            waiting: SeatSet::new(seats),
            guests: CachePadded::default(),
            waking: CachePadded::default(),
            sentry: CachePadded::default(),
            shared: Queue::default(),
            bulletin: Bulletin::new(seats),
            detached: detached::Ledger::default(),
        };
        // No work may run on a seat before its start hook has, nor ever on the builder's.
        let reserved = match scheduler.settings {
            Settings { on_start: Some(_), .. } => seats,
            Settings { staffing: Staffing::BuilderAndWorkers, .. } => 1,
            _ => 0,
        };
        scheduler.desks[..reserved].iter().for_each(|desk| _ = desk.door.try_occupy());
        if !scheduler.has_threads() {
            // Whoever would wake the seat's thread does its work instead.
            scheduler.idle.insert(0);
        }
        memory.place(std::iter::once(scheduler))
    }

    /// The number of seats: the most threads that run work at once.
    #[inline]
    pub fn threads(&self) -> usize {
        self.desks.len()
    }

    /// From now on, runs work only on the pool's own threads, for the sake of state kept on them.
    pub fn keep_callers_out(&self) {
        if self.has_threads() && !self.callers_stay_out() {
            self.callers_stay_out.store(true, Relaxed);
        }
    }

    /// Relaxed: only work that comes after the change has to see it, and whatever orders the two
    /// publishes it.
    #[inline]
    fn callers_stay_out(&self) -> bool {
        self.callers_stay_out.load(Relaxed)
    }

    #[inline]
    fn has_threads(&self) -> bool {
        matches!(self.settings.staffing, Staffing::Workers | Staffing::BuilderAndWorkers)
    }

    #[inline]
    pub(crate) fn address(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn queues(&self) -> impl Iterator<Item = &Queue> {
        self.desks.iter().map(|desk| &desk.queue).chain([&self.shared])
    }
}

impl fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scheduler").field("threads", &self.threads()).finish_non_exhaustive()
    }
}
