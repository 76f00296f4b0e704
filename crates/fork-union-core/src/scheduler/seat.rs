//! A thread's hold on a seat, and the thread-locals that say where and for whom it is working.

use std::cell::Cell;
use std::{iter, ptr};

use super::Scheduler;
use crate::state::desk::Desk;
use crate::state::job::{JobRef, Origin};
use crate::state::waitlist::Waitlist;
use crate::sys::process;
use crate::sys::sync::per_thread;

/// Proof that this thread may run a pool's work under one index. It stays on its thread.
pub(crate) struct Seat<'pool> {
    pub(crate) scheduler: &'pool Scheduler,
    pub(crate) index: usize,
    pub(super) desk: &'pool Desk,
    /// Whether the holder is a caller rather than the seat's own thread.
    pub(super) borrowed: bool,
    /// The errand that the borrower is waiting for. Until it is done, the seat is its own thread's.
    pub(super) errand: Cell<Option<JobRef>>,
    /// That of the work being run.
    pub(super) origin: Cell<Origin>,
    /// How many calls of `join` that made an offer are on the stack.
    pub(super) join_depth: Cell<usize>,
    /// Whether those have shown themselves too fine to be worth a job each.
    pub(super) joins_are_fine: Cell<bool>,
    /// With this many offers untaken, a `join` runs both halves itself. 0 asks about the slot of the
    /// next offer, and so all but means never.
    pub(super) enough_offers: Cell<usize>,
    pub(super) waitlist: Waitlist,
    /// Whether a background task is running on this seat, however far up the stack.
    pub(super) in_background: Cell<bool>,
    /// How many tasks to take at the next theft.
    pub(super) haul: Cell<usize>,
    /// How often the rest of a share was taken from this seat while it ran a bite of one item.
    pub(crate) helped_items: Cell<usize>,
    /// Where the next search for work starts.
    pub(super) victim: Cell<usize>,
    /// The seat of another pool that this thread took earlier.
    outer: Cell<*const Seat<'static>>,
}

/// The seats here are alive: each is entered for the length of a call that borrows it, or is leaked.
struct Local {
    /// The seat whose work is running.
    current: Cell<*const Seat<'static>>,
    /// The seat taken last, which heads a list of all that the thread holds.
    latest: Cell<*const Seat<'static>>,
}

per_thread! {
    static LOCAL: Local = Local {
        current: Cell::new(ptr::null()),
        latest: Cell::new(ptr::null()),
    };
}

/// Runs in the child of a `fork()`, whose one thread holds no seat in any pool that still works.
pub(super) extern "C" fn forget_parent() {
    process::count_fork();
    LOCAL.with(|local| {
        local.current.set(ptr::null());
        local.latest.set(ptr::null());
    });
}

/// Not generic, so that it is not compiled again for each caller's closure.
#[inline(always)]
fn current_seat() -> *const Seat<'static> {
    LOCAL.with(|local| local.current.get())
}

/// Gives a thread-local a value until dropped.
struct Replaced<T: Copy, F: Fn(&Local) -> &Cell<T>>(F, T);

impl<T: Copy, F: Fn(&Local) -> &Cell<T>> Replaced<T, F> {
    #[inline(always)]
    fn new(field: F, value: T) -> Self {
        let previous = LOCAL.with(|local| field(local).replace(value));
        Self(field, previous)
    }
}

impl<T: Copy, F: Fn(&Local) -> &Cell<T>> Drop for Replaced<T, F> {
    #[inline(always)]
    fn drop(&mut self) {
        LOCAL.with(|local| self.0(local).set(self.1));
    }
}

impl<'pool> Seat<'pool> {
    /// The caller has taken the seat at its door, or will have whenever it runs work.
    #[inline]
    pub(super) fn new(scheduler: &'pool Scheduler, index: usize, borrowed: bool) -> Self {
        Self {
            scheduler,
            index,
            desk: &scheduler.desks[index],
            borrowed,
            errand: Cell::new(None),
            origin: Cell::new(if borrowed { Origin(index as u16) } else { Origin::NONE }),
            join_depth: Cell::new(0),
            joins_are_fine: Cell::new(false),
            enough_offers: Cell::new(0),
            waitlist: Waitlist::default(),
            in_background: Cell::new(false),
            haul: Cell::new(1),
            helped_items: Cell::new(0),
            victim: Cell::new(index),
            outer: Cell::new(ptr::null()),
        }
    }

    #[inline(always)]
    fn scheduler(&self) -> &Scheduler {
        self.scheduler
    }

    #[inline(always)]
    fn erased(&self) -> *const Seat<'static> {
        ptr::from_ref(self).cast()
    }

    /// Counts a new seat among those that this thread holds, and works on it, during `body`.
    #[inline(always)]
    pub(super) fn hold<R>(&self, body: impl FnOnce() -> R) -> R {
        let latest = Replaced::new(|local| &local.latest, self.erased());
        self.outer.set(latest.1);
        self.work_on(body)
    }

    /// Holds a seat until the thread ends.
    pub(super) fn hold_for_good(seat: &'static Seat<'static>) {
        LOCAL.with(|local| {
            local.latest.set(seat);
            local.current.set(seat);
        });
    }

    /// Makes a held seat the current one during `body`.
    #[inline(always)]
    pub(super) fn work_on<R>(&self, body: impl FnOnce() -> R) -> R {
        let _current = Replaced::new(|local| &local.current, self.erased());
        body()
    }

    /// Runs `body`, which does not unwind, as part of the call that borrowed `origin`.
    #[inline(always)]
    pub(super) fn with_origin<R>(&self, origin: Origin, body: impl FnOnce() -> R) -> R {
        let outer = self.origin.replace(origin);
        let result = body();
        self.origin.set(outer);
        result
    }

    #[inline(always)]
    pub(super) fn with_current<R>(body: impl FnOnce(Option<&Seat<'_>>) -> R) -> R {
        // SAFETY: the seat was entered further up this stack, so it outlives `body`.
        body(unsafe { current_seat().as_ref() })
    }

    /// Calls `body` with the seats that this thread can run work on, the latest first.
    #[inline(always)]
    pub(super) fn with_held<R>(body: impl FnOnce(Held<'_>) -> R) -> R {
        let latest = LOCAL.with(|local| local.latest.get());
        // SAFETY: as in `with_current`.
        body(Held(unsafe { latest.as_ref() }))
    }
}

/// The seats that a thread holds.
#[derive(Clone, Copy)]
pub(super) struct Held<'a>(Option<&'a Seat<'a>>);

impl<'a> Held<'a> {
    #[inline]
    pub(super) fn iter(self) -> impl Iterator<Item = &'a Seat<'a>> {
        // SAFETY: an outer seat was entered before the one that points to it, and is left after it.
        let all = iter::successors(self.0, |seat| unsafe { seat.outer.get().as_ref() });
        // SAFETY: an errand is set only while `delegate`, further up this stack, keeps it alive.
        all.filter(|seat| seat.errand.get().is_none_or(|errand| unsafe { errand.is_done() }))
    }

    /// Whether there is any, even one that is out on an errand.
    pub(super) fn any(self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub(super) fn of(self, scheduler: &Scheduler) -> Option<&'a Seat<'a>> {
        self.iter().find(|seat| ptr::eq(seat.scheduler, scheduler))
    }
}

impl Scheduler {
    /// Calls `body` with the scheduler whose work this thread is running, if any.
    #[inline(always)]
    pub fn with_current<R>(body: impl FnOnce(Option<&Scheduler>) -> R) -> R {
        Seat::with_current(|seat| body(seat.map(Seat::scheduler)))
    }

    #[inline(always)]
    pub(super) fn with_seat<R>(&self, body: impl FnOnce(Option<&Seat<'_>>) -> R) -> R {
        Seat::with_current(|seat| body(seat.filter(|seat| ptr::eq(seat.scheduler, self))))
    }

    /// The index of this thread's seat, if it is running this pool's work.
    #[inline]
    pub fn thread_index(&self) -> Option<usize> {
        self.with_seat(|seat| seat.map(|seat| seat.index))
    }
}
