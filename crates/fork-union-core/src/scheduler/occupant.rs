//! A thread on a seat, and which seats the calling thread is on.

use std::cell::Cell;
use std::ptr;

use super::Scheduler;
use super::seat::Seat;
use super::stats::Meter;
use crate::state::deque::{Deque, Owner};
use crate::state::frame::Frame;
use crate::state::local;
use crate::sys::clock::Moment;
use crate::sys::process;
use crate::sys::sync::{AtomicBool, Relaxed, per_thread};

/// Whose thread it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The seat's own.
    Own,
    /// A caller's.
    Borrower,
    /// One that was started to run a single piece of work in place of a waiting thread.
    StandIn,
}

/// A thread's own view of a seat that it occupies.
pub(crate) struct Occupant<'a> {
    pub(crate) scheduler: &'a Scheduler,
    pub(crate) index: usize,
    pub(super) seat: &'a Seat,
    pub(super) deque: Owner<'a>,
    pub(super) role: Role,
    /// Its number among the seat's tenants.
    pub(super) tenant: usize,
    /// Whether another tenant has the seat, as far as this thread knows.
    pub(super) is_lent: Cell<bool>,
    /// Whether it is a borrower that has seen the pool close to callers, and may start no more work.
    pub(super) stays_out: Cell<bool>,
    /// Whether it is running unrelated work in a wait, so that its next wait needs no patience.
    pub(super) is_impatient: Cell<bool>,
    /// Whether it is running work that it took while one of its seats had other tenants. Later
    /// tenants may be waiting for that.
    pub(super) is_interleaved: Cell<bool>,
    /// The sleep epoch at which it last announced a `join` half, and any other job, or 0.
    pub(super) announced: [Cell<usize>; 2],
    /// The flag of a caller that is awake, and will wake threads for this one's jobs if they last.
    /// Relaxed: the caller advances the sleep epoch after it has lowered the flag.
    pub(super) watcher: Cell<*const AtomicBool>,
    /// The loop whose piece it took with nothing else on its stack, and when.
    pub(super) base_loop: Cell<Option<(Frame, Moment)>>,
    /// Where on its stack the outermost yield is, or 0.
    pub(super) first_yield: Cell<usize>,
    /// The seat that its last search ended at.
    pub(super) last_victim: Cell<usize>,
    pub(super) meter: Meter,
    /// The seat that this thread took before, in another pool.
    outer: Cell<*const Occupant<'static>>,
}

struct Seats {
    /// The seat whose pool the running code belongs to.
    current: Cell<*const Occupant<'static>>,
    /// The seat taken last.
    innermost: Cell<*const Occupant<'static>>,
}

per_thread! {
    static SEATS: Seats = Seats { current: Cell::new(ptr::null()), innermost: Cell::new(ptr::null()) };
}

/// Restores [`SEATS`] when dropped.
struct Restore([*const Occupant<'static>; 2]);

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        SEATS.with(|seats| (seats.current.set(self.0[0]), seats.innermost.set(self.0[1])));
    }
}

/// Restores the current seat when dropped.
#[must_use]
pub(super) struct Current(*const Occupant<'static>);

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        SEATS.with(|seats| seats.current.set(self.0));
    }
}

impl<'a> Occupant<'a> {
    /// # Safety
    /// `deque` belongs to seat `index`. Jobs are pushed, and broadcasts taken, only while this thread
    /// has that seat and is the only one to use that deque.
    #[inline]
    pub(super) unsafe fn new(
        scheduler: &'a Scheduler,
        index: usize,
        deque: &'a Deque,
        role: Role,
        tenant: usize,
    ) -> Self {
        Self {
            scheduler,
            index,
            seat: &scheduler.seats[index],
            // SAFETY: the deque is this thread's alone whenever it pushes, and each fork leaves it as it was.
            deque: unsafe { deque.owner() },
            role,
            tenant,
            is_lent: Cell::new(false),
            stays_out: Cell::new(false),
            is_impatient: Cell::new(false),
            is_interleaved: Cell::new(false),
            announced: [Cell::new(0), Cell::new(0)],
            watcher: Cell::new(ptr::null()),
            base_loop: Cell::new(None),
            first_yield: Cell::new(0),
            last_victim: Cell::new(index),
            meter: Meter::default(),
            outer: Cell::new(ptr::null()),
        }
    }

    /// Adds this seat, which the thread has just taken, to those it holds, and makes it current.
    #[inline]
    fn push(&self) -> Restore {
        self.scheduler.sleep.mark_active(self.index);
        let this = ptr::from_ref(self).cast();
        let outer =
            SEATS.with(|seats| [seats.current.replace(this), seats.innermost.replace(this)]);
        self.outer.set(outer[1]);
        Restore(outer)
    }

    /// Runs `body` on this seat, which the thread has just taken.
    #[inline(always)]
    pub(super) fn hold<R>(&self, body: impl FnOnce() -> R) -> R {
        let _restore = self.push();
        body()
    }

    /// Makes this seat, which the thread holds for longer, current until the result is dropped.
    #[inline(always)]
    pub(super) fn make_current(&self) -> Current {
        Current(SEATS.with(|seats| seats.current.replace(ptr::from_ref(self).cast())))
    }

    /// The seat whose pool the calling code belongs to.
    ///
    /// # Safety
    /// The reference does not outlive the calling function. The seat is held further up its stack.
    #[inline(always)]
    pub(crate) unsafe fn current() -> Option<&'a Self> {
        let current = SEATS.with(|seats| seats.current.get());
        // SAFETY: it is null, or set by a call further up this thread's stack that borrows the occupant.
        unsafe { current.cast::<Self>().as_ref() }
    }

    #[inline(always)]
    pub(crate) fn with_current<R>(body: impl FnOnce(Option<&Occupant<'_>>) -> R) -> R {
        // SAFETY: the reference cannot leave `body`.
        body(unsafe { Occupant::current() })
    }

    /// The seats that the calling thread has taken.
    ///
    /// # Safety
    /// As for [`current`](Self::current).
    #[inline(always)]
    pub(super) unsafe fn held() -> Held<'a> {
        let innermost = SEATS.with(|seats| seats.innermost.get());
        // SAFETY: it is null, or set by a call further up this thread's stack that borrows the occupant.
        Held(unsafe { innermost.cast::<Self>().as_ref() })
    }

    #[inline(always)]
    pub(super) fn with_held<R>(body: impl FnOnce(Held<'_>) -> R) -> R {
        // SAFETY: the references cannot leave `body`.
        body(unsafe { Occupant::held() })
    }

    /// Whether it may start more of its pool's work.
    #[inline(always)]
    pub(crate) fn is_usable(&self) -> bool {
        !self.stays_out.get()
    }

    #[inline(always)]
    pub(crate) fn is_in(&self, scheduler: &Scheduler) -> bool {
        ptr::eq(self.scheduler, scheduler)
    }

    /// Whether the running code belongs to this seat's pool.
    #[inline]
    pub(super) fn is_current(&self) -> bool {
        Occupant::with_current(|current| current.is_some_and(|own| own.is_in(self.scheduler)))
    }

    /// The number that its next spawn will have.
    #[inline(always)]
    pub(super) fn spawn_mark(&self) -> usize {
        self.seat.progress.spawns.load(Relaxed)
    }

    #[inline]
    pub(super) fn count_spawn(&self) -> usize {
        let number = self.spawn_mark();
        self.seat.progress.spawns.store(number.wrapping_add(1), Relaxed);
        number
    }

    /// Whether it has offered a job that nobody has taken.
    #[inline]
    pub(crate) fn has_spare_work(&self) -> bool {
        self.deque.has_offer()
    }
}

impl Occupant<'static> {
    /// Holds this seat for the rest of the thread's life.
    pub(super) fn hold_for_good(&'static self) {
        std::mem::forget(self.push());
    }
}

/// The seats that a thread has taken, innermost first. Some may be lent.
#[derive(Clone, Copy)]
pub(super) struct Held<'a>(Option<&'a Occupant<'a>>);

impl<'a> Iterator for Held<'a> {
    type Item = &'a Occupant<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let occupant = self.0?;
        // SAFETY: an outer seat is held for longer than an inner one.
        self.0 = unsafe { occupant.outer.get().cast::<Occupant<'a>>().as_ref() };
        Some(occupant)
    }
}

impl<'a> Held<'a> {
    #[inline]
    pub(super) fn is_empty(self) -> bool {
        self.0.is_none()
    }

    #[inline]
    pub(super) fn unlent(self) -> impl Iterator<Item = &'a Occupant<'a>> {
        self.filter(|occupant| !occupant.is_lent.get())
    }
}

impl Scheduler {
    /// Calls `body` with the scheduler whose work this thread is running.
    #[inline(always)]
    pub fn with_current<R>(body: impl FnOnce(Option<&Self>) -> R) -> R {
        Occupant::with_current(|current| body(current.map(|occupant| occupant.scheduler)))
    }

    /// Calls `body` with this thread's seat, if it is running this pool's work.
    #[inline(always)]
    pub(crate) fn with_occupant<R>(&self, body: impl FnOnce(Option<&Occupant<'_>>) -> R) -> R {
        Occupant::with_current(|current| body(current.filter(|occupant| occupant.is_in(self))))
    }

    /// This thread's seat, if it is running this pool's work.
    #[inline]
    pub fn thread_index(&self) -> Option<usize> {
        self.with_occupant(|occupant| occupant.map(|occupant| occupant.index))
    }

    /// Whether this thread has offered work that nobody has taken, so that splitting further feeds no one.
    #[inline]
    pub fn has_spare_work(&self) -> bool {
        self.with_occupant(|occupant| occupant.is_some_and(|occupant| occupant.has_spare_work()))
    }

    /// Whether the calling thread holds one of this pool's seats.
    pub(crate) fn is_held_by_caller(&self) -> bool {
        Occupant::with_held(|mut held| held.any(|occupant| occupant.is_in(self)))
    }

    /// Whether the calling thread holds a seat in any pool.
    pub(crate) fn is_seated() -> bool {
        Occupant::with_held(|held| !held.is_empty())
    }
}

/// Tells live threads apart, for less than `ThreadId` costs.
#[inline]
pub fn thread_mark() -> usize {
    SEATS.with(|seats| ptr::from_ref(seats).addr())
}

/// A forked child is in none of the calls that its parent's thread was in.
pub(super) extern "C" fn forget_parent() {
    process::count_fork();
    drop(Restore([ptr::null(); 2]));
    local::forget_parent();
}
