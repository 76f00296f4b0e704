//! The only code that is compiled again for each loop: cutting its work, forking, and merging the
//! results. Every decision is left to a [`Plan`].

use super::Divisible;
use super::boxed::{Boxed, LARGEST_ON_STACK};
use super::pace::Pace;
use super::plan::{Cut, Plan, Request};
use crate::scheduler::{Occupant, Scheduler, Second};
use crate::state::frame::{Child, Traits};
use crate::state::job::Run;
use crate::state::local::{self, Entered};

impl Scheduler {
    /// Runs `work`, which has `len` items, in parallel pieces.
    ///
    /// A panic ends its own piece, and comes out once the other pieces have run.
    #[inline]
    pub fn divide<W: Divisible>(&self, len: usize, work: W) -> W::Output {
        // SAFETY: the reference stays in this function.
        match unsafe { Occupant::current() } {
            Some(occupant) if occupant.is_in(self) && occupant.is_usable() => {
                run_loop(occupant, len, work)
            }
            _ => enter_and_run(self, len, work),
        }
    }

    /// [`divide`](Self::divide) on the scheduler whose work this thread is running, or else on the
    /// one that `otherwise` returns.
    #[inline]
    pub fn divide_on_current<W: Divisible>(
        otherwise: fn() -> &'static Self,
        len: usize,
        work: W,
    ) -> W::Output {
        // SAFETY: the reference stays in this function.
        match unsafe { Occupant::current() } {
            Some(occupant) if occupant.is_usable() => run_loop(occupant, len, work),
            current => {
                let scheduler = if let Some(own) = current { own.scheduler } else { otherwise() };
                enter_and_run(scheduler, len, work)
            }
        }
    }
}

#[inline(never)]
fn enter_and_run<W: Divisible>(scheduler: &Scheduler, len: usize, work: W) -> W::Output {
    scheduler.enter(move |occupant| run_loop(occupant, len, work))
}

#[inline]
fn run_loop<W: Divisible>(occupant: &Occupant<'_>, len: usize, work: W) -> W::Output {
    let request =
        Request { len, grain: W::GRAIN, cuts: work.cuts(), piece_limits: work.piece_limits() };
    let (plan, _frame) = begin(occupant, &request);
    if const { size_of::<W::Output>() > LARGEST_ON_STACK } {
        *run_part(occupant, Boxed(work), plan, &mut Pace::new())
    } else {
        run_part(occupant, work, plan, &mut Pace::new())
    }
}

/// Plans a loop, and enters its frame.
#[inline(never)]
fn begin(occupant: &Occupant<'_>, request: &Request) -> (Plan, Entered) {
    let child = local::frame().child();
    let crowding = if request.is_crowding(occupant.scheduler.threads()) {
        Traits::CROWDED
    } else {
        Traits::NONE
    };
    (
        request.plan(occupant, child.traits),
        local::enter(Child { traits: child.traits.with(crowding), ..child }),
    )
}

#[inline(always)]
fn run_part<W: Divisible>(
    occupant: &Occupant<'_>,
    work: W,
    plan: Plan,
    pace: &mut Pace,
) -> W::Output {
    if plan.is_whole() { run_piece(occupant, work) } else { cut_up(occupant, work, plan, pace) }
}

/// Out of line, as the one copy of the loop over items.
#[inline(never)]
fn run_piece<W: Divisible>(occupant: &Occupant<'_>, work: W) -> W::Output {
    let output = work.run(occupant.index);
    occupant.let_call_pass();
    output
}

#[inline(never)]
fn cut_up<W: Divisible>(
    occupant: &Occupant<'_>,
    mut work: W,
    mut plan: Plan,
    pace: &mut Pace,
) -> W::Output {
    // The result of the bites so far. Biting is a loop, since a share can have millions.
    let mut bitten = None;
    let absorb = |bitten: Option<_>, next| match bitten {
        Some((earlier, seam)) => W::merge(seam, earlier, next),
        None => next,
    };
    let last = loop {
        let cut =
            if work.is_moot() { None } else { plan.cut(min_len(&work), occupant.index, pace) };
        let Some(Cut { left: left_plan, right: right_plan, label }) = cut else {
            break run_piece(occupant, work);
        };
        let (left, right, seam) = match work.split_at(left_plan.len()) {
            Ok(sides) => sides,
            Err(whole) => break run_piece(occupant, whole),
        };
        let run_left = || run_part(occupant, left, left_plan, pace);
        let (left, right) =
            match occupant.fork(label, run_left, Part { work: right, plan: right_plan }) {
                (left, Second::Unstarted(rest)) if rest.plan.is_rest() => {
                    (bitten, work, plan) =
                        (Some((absorb(bitten, left), seam)), rest.work, rest.plan);
                    continue;
                }
                (left, Second::Unstarted(right)) => {
                    (left, run_part(occupant, right.work, right.plan.returned(), pace))
                }
                (left, Second::Done(right)) => (left, right),
            };
        break W::merge(seam, left, right);
    };
    absorb(bitten, last)
}

#[inline(always)]
fn min_len<W: Divisible>(work: &W) -> usize {
    work.piece_limits().0.max(1)
}

/// The right side of a cut.
struct Part<W> {
    work: W,
    plan: Plan,
}

impl<W: Divisible> Run for Part<W> {
    type Output = W::Output;

    #[inline]
    fn run(self) -> W::Output {
        // SAFETY: the reference stays in this function.
        let occupant = unsafe { Occupant::current() }.expect("jobs run on a seat");
        let plan = self.plan.stolen(occupant, min_len(&self.work));
        run_part(occupant, self.work, plan, &mut Pace::new())
    }
}
