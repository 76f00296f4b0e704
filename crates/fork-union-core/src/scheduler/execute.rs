//! Running work that a thread has taken.

use super::Scheduler;
use super::occupant::{Current, Occupant};
use super::search::{Lead, Wanted};
use super::spin::Step;
use super::stats::Activity;
use crate::state::backlog::Entry;
use crate::state::broadcasts::Turn;
use crate::state::deque::Kind;
use crate::state::frame::{Ancestor, Child, Frame, Traits};
use crate::state::job::Claimed;
use crate::state::latch::{Finished, Group, Member};
use crate::state::local::{self, Entered};
use crate::state::task::Task;
use crate::sys::sync::Relaxed;
use crate::sys::unwind::{self, Payload};

/// Something that a thread has taken, and must run or pass to a deputy.
pub(super) enum Work {
    /// With the frame that it was offered from.
    Job(Claimed, Frame, Kind),
    Task(Task),
    Broadcast(Turn),
    Background(Entry),
}

impl Work {
    /// Whether whatever waits for `ancestor` also waits for this.
    pub(super) fn is_under(&self, ancestor: Ancestor) -> bool {
        match self {
            Self::Job(_, frame, _) => frame.descends_from(ancestor),
            Self::Task(task) => task.is_under(ancestor),
            Self::Broadcast(_) | Self::Background(_) => false,
        }
    }
}

/// How a thread has come by some work.
#[derive(Clone, Copy, Default)]
pub(super) struct How {
    /// Whether a wait has taken it for lack of a free thread.
    pub(super) is_unrelated: bool,
    /// Whether to go on with the seat's newest tasks while they are of the same scope.
    pub(super) takes_siblings: bool,
}

/// What running some work has changed about its occupant, as it was before.
struct Outer {
    current: Current,
    activity: Activity,
    is_impatient: bool,
    is_interleaved: bool,
}

/// Where [`Scheduler::run_one`] looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// At what this thread has queued or offered, and at broadcasts.
    Own,
    /// In the whole pool.
    Everywhere,
}

/// Enters `child`, with the restrictions of the code that it runs on top of.
#[inline]
pub(super) fn enter(child: Child) -> Entered {
    local::enter(Child { traits: child.traits.with(local::frame().traits().of_stack()), ..child })
}

/// Enters the frame of a loop or a group, likewise.
#[inline]
fn enter_shared(frame: Frame) -> Entered {
    let restrictions = local::frame().traits().of_stack();
    if restrictions == Traits::NONE || frame.traits().has(restrictions) {
        local::join(frame)
    } else {
        enter(frame.child())
    }
}

impl Occupant<'_> {
    /// Takes `work` out of its place, and runs it on this seat, which this thread holds. It never unwinds.
    ///
    /// A recursion passes through here, so the work is not copied on the way to the function for its kind.
    #[inline(never)]
    pub(super) fn execute(&self, work: &mut Option<Work>, how: How) -> Finished {
        let outer = self.begin(work.as_ref(), how);
        let finished = match work {
            Some(Work::Job(..)) => run_job(work),
            _ => self.run_queued(work, how.takes_siblings),
        };
        self.end(outer);
        finished
    }

    #[inline(never)]
    fn begin(&self, work: Option<&Work>, how: How) -> Outer {
        self.forget_announcements();
        let is_root = match work {
            Some(Work::Task(task)) => task.is_root(),
            other => matches!(other, Some(Work::Background(_))),
        };
        let is_shared =
            Occupant::with_held(|mut held| held.any(|own| own.seat.tenancy.is_shared()));
        Outer {
            current: self.make_current(),
            activity: self.switch_to(if is_root { Activity::Working } else { Activity::Helping }),
            is_impatient: self.is_impatient.replace(how.is_unrelated || self.is_impatient.get()),
            is_interleaved: self.is_interleaved.replace(is_shared || self.is_interleaved.get()),
        }
    }

    #[inline]
    fn end(&self, outer: Outer) {
        self.forget_announcements();
        self.switch_to(outer.activity);
        self.is_impatient.set(outer.is_impatient);
        self.is_interleaved.set(outer.is_interleaved);
        drop(outer.current);
    }

    /// The count of a task and its siblings is taken down once for all.
    #[inline(never)]
    fn run_queued(&self, work: &mut Option<Work>, takes_siblings: bool) -> Finished {
        let mut finished = Finished::UNAWAITED;
        loop {
            finished.absorb(match work.take() {
                Some(Work::Task(Task { body, member })) => {
                    let group = member.as_ref().map(Member::pointer);
                    self.run_in(member.as_ref().map(Member::group), || body.run(group));
                    self.scheduler.finish(member)
                }
                Some(Work::Broadcast(turn)) => self.run_broadcast(turn),
                Some(Work::Background(task)) => self.run_background(&task, Frame::ROOT),
                _ => return finished,
            });
            if takes_siblings {
                self.pop_sibling(&finished, work);
            }
        }
    }

    /// Runs part of `group`, or of a detached task, and keeps its panic.
    #[inline(always)]
    pub(super) fn run_in(&self, group: Option<&Group>, body: impl FnOnce()) {
        let _frame = match group {
            Some(group) => enter_shared(group.frame),
            None => enter(Child { task_pool: self.scheduler.task_pool(), ..Frame::ROOT.child() }),
        };
        if let Err(payload) = unwind::catch(body) {
            match group {
                Some(group) => group.keep_panic(payload),
                None => self.scheduler.report_panic(payload),
            }
        }
    }

    #[inline(never)]
    fn pop_sibling(&self, finished: &Finished, work: &mut Option<Work>) {
        *work = self.pop_task_of(|member| finished.is_with(member)).map(Work::Task);
    }

    /// The latest task, if `is_of_group` accepts it and nothing must come first.
    #[inline]
    pub(super) fn pop_task_of(&self, is_of_group: impl FnOnce(&Member) -> bool) -> Option<Task> {
        (self.is_usable() && !self.scheduler.has_broadcast_for(self.seat)).then_some(())?;
        self.seat.queue.pop_newest(|_, member| member.is_some_and(is_of_group))
    }

    /// The latest task, if this thread has spawned it since `mark` and is not isolated.
    pub(super) fn pop_spawned_since(&self, mark: usize, takes_detached: bool) -> Option<Work> {
        (!local::frame().traits().has(Traits::ISOLATED)).then_some(())?;
        let is_later = |number: usize, member: Option<&Member>| {
            number.wrapping_sub(mark).cast_signed() >= 0 && (takes_detached || member.is_some())
        };
        self.seat.queue.pop_newest(is_later).map(Work::Task)
    }

    /// Runs one piece of pending work, whatever it belongs to, and tells whether there was any.
    pub(super) fn run_one(&self, search: Search) -> bool {
        loop {
            let newest_offer = || self.deque.deque().first().offers().last().map(Lead::Offer);
            let others = || {
                (search == Search::Everywhere).then(|| self.search(Wanted::Pending, Step::Last))?
            };
            let own = self.search_own().or_else(newest_offer);
            let Some(lead) = own.or_else(others) else { return false };
            if let Some(work) = self.take(lead, Wanted::Anything) {
                self.yield_to(work, own.is_none());
                return true;
            }
        }
    }
}

#[inline(never)]
fn run_job(work: &mut Option<Work>) -> Finished {
    let Some(Work::Job(job, frame, kind)) = work.take() else { return Finished::UNAWAITED };
    let _frame = match kind {
        Kind::Piece => enter_shared(frame),
        Kind::Half | Kind::Part => enter(Child { id: job.address(), ..frame.child() }),
    };
    job.run()
}

impl Scheduler {
    /// Runs one piece of pending work, whatever it belongs to, and tells whether there was any.
    /// `None` if this thread is not running this pool's work.
    pub fn run_one(&self, search: Search) -> Option<bool> {
        self.with_occupant(|occupant| occupant.map(|occupant| occupant.run_one(search)))
    }

    /// [`run_one`](Self::run_one) for a thread that holds a lock which the work might wait for.
    pub fn run_one_under_lock(&self, search: Search) -> Option<bool> {
        self.with_occupant(|occupant| {
            let yields = &occupant?.seat.progress.yields_under_lock;
            yields.store(yields.load(Relaxed) + 1, Relaxed);
            let has_run = occupant?.run_one(search);
            yields.store(yields.load(Relaxed) - 1, Relaxed);
            Some(has_run)
        })
    }

    /// Whether this thread has a seat from one that is in [such a call](Self::run_one_under_lock).
    pub fn stands_in_under_lock() -> bool {
        let is_lent_by_yield = |own: &Occupant<'_>| {
            own.seat.tenancy.is_shared() && own.seat.progress.yields_under_lock.load(Relaxed) > 0
        };
        Occupant::with_held(|held| held.unlent().any(is_lent_by_yield))
    }

    /// Whether this thread has queued or offered work that has not started. `None` if it is not
    /// running this pool's work.
    pub fn has_own_work(&self) -> Option<bool> {
        let has_offer =
            |occupant: &Occupant<'_>| occupant.deque.deque().first().offers().next().is_some();
        self.with_occupant(|own| own.map(|own| own.seat.queue.has_tasks() || has_offer(own)))
    }

    /// Ends part of a group, or of a detached task.
    #[inline]
    pub(super) fn finish(&self, member: Option<Member>) -> Finished {
        match member {
            Some(member) => member.finish(),
            None => {
                self.finish_detached();
                Finished::UNAWAITED
            }
        }
    }

    /// Passes on a panic that nobody waits for.
    #[cold]
    pub(super) fn report_panic(&self, payload: Payload) {
        match &self.settings.on_panic {
            Some(hook) => unwind::catch(|| hook(payload)).unwrap_or_else(unwind::discard),
            None => unwind::discard(payload),
        }
    }

    /// Does the work of a pool without threads, or leaves it to the caller that is in there now.
    #[cold]
    pub(super) fn work_without_threads(&self) {
        let occupancy = &self.seats[0].occupancy;
        while !occupancy.mark_missed() {
            if occupancy.try_take() {
                let drain = |occupant: &Occupant<'_>| while occupant.run_one(Search::Everywhere) {};
                return self.borrow(0, &mut crate::sys::once::Once::new(drain));
            }
        }
    }
}
