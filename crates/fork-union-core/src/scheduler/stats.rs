//! Counting what a pool does, and where its threads' time goes.
//!
//! Everything here is `Relaxed`, since it only informs.

use std::cell::Cell;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crossbeam_utils::CachePadded;

use super::Scheduler;
use super::occupant::Occupant;
use crate::sys::clock::{self, Moment};
use crate::sys::process::{self, Process};
use crate::sys::sync::Relaxed;
use crate::sys::sync::plain::AtomicU64;

/// What a pool has done since it was built. Its `Display` is a short table.
///
/// The counts are always kept. The times are zero unless the pool was built with
/// [`time_threads`](crate::Builder::time_threads) or `FORK_UNION_STATS=1`, since reading the clock adds to each
/// call. They are summed over the seats, and accurate to some tens of percent.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The pool's thread count.
    pub threads: usize,
    /// Calls from outside the pool that their caller ran itself.
    pub calls_by_caller: u64,
    /// Calls from outside that the pool's threads ran, by the reason.
    pub calls_handed_over: HandOvers,
    /// How often a sleeping thread was woken for new work.
    pub wake_ups: u64,
    /// Time spent running work.
    pub working: Duration,
    /// The part of `working` that was spent on pieces, halves and scoped tasks that a thread took
    /// from a queue or from another thread.
    pub helping: Duration,
    /// Time spent looking for work, or waiting for it to end.
    pub spinning: Duration,
    /// The rest of the time.
    pub asleep: Duration,
}

/// Why callers handed their calls over.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HandOvers {
    /// The pool keeps callers out, by its builder's choice or default.
    pub callers_stay_out: u64,
    /// The global pool has had a broadcast.
    pub after_broadcast: u64,
    /// The caller was inside an async runtime.
    pub inside_runtime: u64,
    /// No seat was free, or earlier work was queued.
    pub no_free_seat: u64,
}

impl HandOvers {
    /// All of them together.
    pub fn total(&self) -> u64 {
        self.callers_stay_out + self.after_broadcast + self.inside_runtime + self.no_free_seat
    }
}

impl Stats {
    /// The fraction of the working time that was [`helping`](Self::helping).
    pub fn shared_fraction(&self) -> f64 {
        if self.working.is_zero() { 0.0 } else { self.helping.div_duration_f64(self.working) }
    }
}

impl fmt::Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let handed = self.calls_handed_over;
        let mut row = |name: &str, value: &dyn fmt::Display| {
            writeln!(f, "  {name:<32}{:>12}", value.to_string())
        };
        row("threads", &self.threads)?;
        row("calls run by the caller", &self.calls_by_caller)?;
        row("calls handed over", &handed.total())?;
        let reasons = [
            ("  callers stay out of this pool", handed.callers_stay_out),
            ("  after a broadcast", handed.after_broadcast),
            ("  inside an async runtime", handed.inside_runtime),
            ("  no free seat", handed.no_free_seat),
        ];
        reasons
            .iter()
            .filter(|reason| reason.1 > 0)
            .try_for_each(|(name, count)| row(name, count))?;
        row("wake-ups", &self.wake_ups)?;
        row("work run by other threads", &format_args!("{:.0}%", 100.0 * self.shared_fraction()))?;
        let times = [
            ("time working", self.working),
            ("time spinning", self.spinning),
            ("time asleep", self.asleep),
        ];
        times.iter().try_for_each(|(name, time)| row(name, &format_args!("{time:.1?}")))
    }
}

#[derive(Clone, Copy)]
pub(super) enum HandOver {
    ByChoice,
    AfterBroadcast,
    InRuntime,
    NoSeat,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Activity {
    Working,
    Helping,
    Spinning,
    /// Asleep, or counted elsewhere.
    #[default]
    Away,
}

#[derive(Default)]
struct SeatCounters {
    calls: AtomicU64,
    /// By [`Activity`].
    nanos: [AtomicU64; 4],
}

pub(crate) struct Counters {
    seats: Box<[CachePadded<SeatCounters>]>,
    hand_overs: CachePadded<[AtomicU64; 4]>,
    wake_ups: CachePadded<AtomicU64>,
    began: Moment,
    /// How long the pool lived, once it is gone.
    lifetime: AtomicU64,
    is_timed: bool,
}

impl Counters {
    pub(super) fn new(seats: usize, is_timed: bool) -> Self {
        Self {
            seats: (0..seats).map(|_| CachePadded::default()).collect(),
            hand_overs: CachePadded::default(),
            wake_ups: CachePadded::default(),
            began: Moment::now(),
            lifetime: AtomicU64::new(u64::MAX),
            is_timed: is_timed && clock::RUNS,
        }
    }

    /// For the occupant of seat `index`.
    #[inline]
    pub(super) fn count_call(&self, index: usize) {
        let calls = &self.seats[index].calls;
        calls.store(calls.load(Relaxed) + 1, Relaxed);
    }

    pub(super) fn count_hand_over(&self, reason: HandOver) {
        self.hand_overs[reason as usize].fetch_add(1, Relaxed);
    }

    pub(super) fn count_wake_up(&self) {
        self.wake_ups.fetch_add(1, Relaxed);
    }

    fn age(&self) -> u64 {
        Moment::now().nanos_since(self.began).min(self.lifetime.load(Relaxed))
    }

    fn read(&self) -> Stats {
        let total = |field: &dyn Fn(&SeatCounters) -> &AtomicU64| {
            self.seats.iter().map(|seat| field(seat).load(Relaxed)).sum()
        };
        let time = |activity: Activity| {
            Duration::from_nanos(total(&|seat| &seat.nanos[activity as usize]))
        };
        let (helping, spinning) = (time(Activity::Helping), time(Activity::Spinning));
        let working = time(Activity::Working) + helping;
        let all = Duration::from_nanos(if self.is_timed { self.age() } else { 0 })
            * self.seats.len() as u32;
        let [callers_stay_out, after_broadcast, inside_runtime, no_free_seat] =
            self.hand_overs.each_ref().map(|count| count.load(Relaxed));
        Stats {
            threads: self.seats.len(),
            calls_by_caller: total(&|seat| &seat.calls),
            calls_handed_over: HandOvers {
                callers_stay_out,
                after_broadcast,
                inside_runtime,
                no_free_seat,
            },
            wake_ups: self.wake_ups.load(Relaxed),
            working,
            helping,
            spinning,
            asleep: all.saturating_sub(working + spinning),
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.counters.lifetime.store(self.counters.age(), Relaxed);
    }
}

impl Scheduler {
    /// What this pool has done so far.
    pub fn stats(&self) -> Stats {
        self.counters.read()
    }
}

/// What an occupant is doing, and since when.
pub(super) struct Meter(Cell<(Activity, Moment)>);

impl Default for Meter {
    #[inline]
    fn default() -> Self {
        Self(Cell::new((Activity::Away, Moment::ZERO)))
    }
}

impl Occupant<'_> {
    /// Counts the time from now on as `activity`, and returns the one before.
    #[inline(always)]
    pub(super) fn switch_to(&self, activity: Activity) -> Activity {
        if self.scheduler.settings.times_threads { self.read_meter(activity) } else { activity }
    }

    #[cold]
    fn read_meter(&self, activity: Activity) -> Activity {
        let now = Moment::now();
        let (before, since) = self.meter.0.replace((activity, now));
        let nanos = &self.scheduler.counters.seats[self.index].nanos[before as usize];
        nanos.fetch_add(now.nanos_since(since), Relaxed);
        before
    }
}

/// The pools to report on, with their names and the process that built them.
static REPORTED: Mutex<Vec<(String, Arc<Counters>, Process)>> = Mutex::new(Vec::new());

/// Prints the table of `scheduler` when the process exits.
pub(crate) fn report_at_exit(scheduler: &Scheduler, name: Option<String>) {
    extern "C" fn report() {
        use std::io::Write;
        let Ok(pools) = REPORTED.try_lock() else { return };
        for (name, counters, _) in pools.iter().filter(|pool| pool.2.is_current()) {
            _ = write!(std::io::stderr(), "fork-union: {name}\n{}", counters.read());
        }
    }
    let mut pools = REPORTED.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.is_empty() {
        process::on_exit(report);
    }
    let name = format!(
        "pool {}{}",
        pools.len() + 1,
        name.map(|name| format!(" ({name})")).unwrap_or_default()
    );
    pools.push((name, Arc::clone(&scheduler.counters), scheduler.process));
}
