//! Running the threads in the order of their clocks.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ptr;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use rustc_hash::FxHashMap;

use crate::Costs;
use crate::cache::{Line, MOST_CORES};

const STACK_BYTES: usize = 256 << 10;

/// A run that is still going after a virtual minute never ends.
const TIME_LIMIT: u64 = 60_000_000_000;

/// All that a run depends on.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The first thread runs on core 0, and those that it starts on cores 0, 1, 2 and so on. Threads
    /// on one core share its cache, but do not wait for each other.
    pub cores: usize,
    /// What it charges.
    pub costs: Costs,
    /// Varies each transfer and wake-up by up to an eighth.
    pub seed: u64,
}

/// Why a run did not end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// Each thread that is left sleeps, and nothing will wake it.
    AllAsleep,
    /// Some thread is still running after a virtual minute.
    Endless,
}

pub(crate) struct Thread {
    pub(crate) clock: u64,
    pub(crate) core: usize,
    /// When its stores and prefetches will all be done.
    pub(crate) settled_at: u64,
    /// The values of its thread-locals, by the address of each key.
    pub(crate) locals: Vec<(usize, &'static dyn Any)>,
    /// The time of the one entry in the queue that counts, if it has any.
    due: Option<u64>,
    is_asleep: bool,
    /// When it loses its core, and for how long.
    absence: Option<(u64, u64)>,
    coroutine: Option<Coroutine<(), (), ()>>,
    yielder: *const Yielder<(), ()>,
}

impl Thread {
    pub(crate) fn fence(&mut self, costs: &Costs) {
        self.clock = self.clock.max(self.settled_at) + costs.locked;
    }
}

pub(crate) struct Machine {
    pub(crate) setup: Setup,
    pub(crate) random: fastrand::Rng,
    pub(crate) lines: FxHashMap<usize, Line>,
    pub(crate) threads: Vec<Thread>,
    pub(crate) running: usize,
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    barrier_free_at: u64,
}

thread_local! {
    static MACHINE: RefCell<Option<Machine>> = const { RefCell::new(None) };
}

#[inline]
pub(crate) fn with<R>(body: impl FnOnce(&mut Machine) -> R) -> R {
    MACHINE.with_borrow_mut(|machine| body(machine.as_mut().expect("no simulation is running")))
}

impl Machine {
    pub(crate) fn thread(&mut self) -> &mut Thread {
        &mut self.threads[self.running]
    }

    /// How far the running thread is ahead of the one that is furthest behind.
    pub(crate) fn lead(&self) -> u64 {
        let clock = self.threads[self.running].clock;
        self.queue.peek().map_or(0, |Reverse((due, _))| clock.saturating_sub(*due))
    }

    fn schedule(&mut self, id: usize, due: u64) {
        self.threads[id].due = Some(due);
        self.queue.push(Reverse((due, id)));
    }

    /// Adds a thread that runs `body` at time `start`.
    pub(crate) fn spawn(&mut self, start: u64, body: impl FnOnce() + 'static) -> usize {
        let stack = DefaultStack::new(STACK_BYTES).expect("no room for a stack");
        let coroutine = Coroutine::with_stack(stack, |yielder: &Yielder<(), ()>, ()| {
            with(|machine| machine.thread().yielder = yielder);
            body();
        });
        let id = self.threads.len();
        self.threads.push(Thread {
            clock: start,
            core: id.saturating_sub(1) % self.setup.cores,
            settled_at: 0,
            locals: Vec::new(),
            due: None,
            is_asleep: false,
            absence: None,
            coroutine: Some(coroutine),
            yielder: ptr::null(),
        });
        self.schedule(id, start);
        id
    }

    /// Has the running thread pay for waking thread `id`.
    pub(crate) fn wake(&mut self, id: usize) {
        let Costs { wake, wake_delay: delay, .. } = self.setup.costs;
        let due = self.thread().clock + self.random.u64(delay - delay / 8..=delay + delay / 8);
        self.thread().clock += wake;
        if self.threads[id].is_asleep && self.threads[id].due.is_none_or(|timeout| due < timeout) {
            self.schedule(id, due);
        }
    }

    /// Takes the thread that is furthest behind.
    fn next(&mut self) -> Option<Coroutine<(), (), ()>> {
        loop {
            let Reverse((due, id)) = self.queue.pop()?;
            let thread = &mut self.threads[id];
            if thread.due != Some(due) {
                continue;
            }
            if let Some((_, nanos)) = thread.absence.take_if(|(start, _)| *start <= due) {
                self.schedule(id, due + nanos);
                continue;
            }
            (thread.clock, thread.due, thread.is_asleep, self.running) = (due, None, false, id);
            return thread.coroutine.take();
        }
    }

    fn put_back(&mut self, coroutine: Coroutine<(), (), ()>) {
        self.thread().coroutine = Some(coroutine);
        if !self.thread().is_asleep {
            self.schedule(self.running, self.threads[self.running].clock);
        }
    }
}

/// Runs `main` as the first thread, until it and all that it starts have ended.
///
/// # Panics
/// If `main` does, or the setup has too many cores.
pub fn run<R: 'static>(setup: Setup, main: impl FnOnce() -> R + 'static) -> Result<R, Failure> {
    assert!((1..=MOST_CORES).contains(&setup.cores), "the model has 1 to {MOST_CORES} cores");
    MACHINE.set(Some(Machine {
        setup,
        random: fastrand::Rng::with_seed(setup.seed),
        lines: FxHashMap::default(),
        threads: Vec::new(),
        running: 0,
        queue: BinaryHeap::new(),
        barrier_free_at: 0,
    }));
    let result = Rc::new(Cell::new(None));
    let for_main = Rc::clone(&result);
    with(|machine| machine.spawn(0, move || for_main.set(Some(main()))));
    let mut failure = Failure::AllAsleep;
    while let Some(mut coroutine) = with(Machine::next) {
        if let CoroutineResult::Yield(()) = coroutine.resume(()) {
            with(|machine| machine.put_back(coroutine));
        }
        if with(|machine| machine.thread().clock > TIME_LIMIT) {
            failure = Failure::Endless;
            break;
        }
    }
    // Dropping a coroutine would unwind its stack, which other threads may point into.
    let threads = MACHINE.take().into_iter().flat_map(|machine| machine.threads);
    let unfinished = threads.filter_map(|thread| thread.coroutine).map(std::mem::forget).count();
    result.take().filter(|_| unfinished == 0).ok_or(failure)
}

/// Lets the threads that are behind this one catch up.
pub(crate) fn suspend() {
    let yielder = with(|machine| machine.thread().yielder);
    // SAFETY: it is the running coroutine's, and lives as long as that does.
    unsafe { &*yielder }.suspend(());
}

/// Sleeps until another thread wakes this one, or for `timeout` nanoseconds.
pub(crate) fn block(timeout: Option<u64>) {
    with(|machine| {
        machine.thread().is_asleep = true;
        if let Some(due) = timeout.and_then(|nanos| machine.thread().clock.checked_add(nanos)) {
            machine.schedule(machine.running, due);
        }
    });
    suspend();
}

/// Spends the time that `nanos` picks, and returns the thread's clock.
pub(crate) fn spend(nanos: impl FnOnce(&Costs) -> u64) -> u64 {
    let is_ahead = with(|machine| {
        machine.thread().clock += nanos(&machine.setup.costs);
        machine.lead() > machine.setup.costs.near
    });
    if is_ahead {
        suspend();
    }
    with(|machine| machine.thread().clock)
}

/// Computes for this many nanoseconds.
pub fn work(nanos: u64) {
    spend(|_| nanos);
}

/// Reads the clock: the nanoseconds since the run began.
pub fn now() -> u64 {
    spend(|costs| costs.clock)
}

/// A process-wide barrier, as `membarrier` is. It always succeeds.
pub fn interrupt_all() -> bool {
    suspend();
    with(|machine| {
        let Costs { barrier, interrupt, .. } = machine.setup.costs;
        for id in 0..machine.threads.len() {
            if let Thread { is_asleep: false, due: Some(due), .. } = machine.threads[id] {
                machine.schedule(id, due + interrupt);
            }
        }
        machine.barrier_free_at = machine.barrier_free_at.max(machine.thread().clock) + barrier;
        machine.thread().clock = machine.barrier_free_at;
    });
    true
}

/// Takes the core from thread `id` for `nanos`, at its first pause from time `start` on. Threads are
/// numbered in the order that they were started.
pub fn deschedule(id: usize, start: u64, nanos: u64) {
    with(|machine| machine.threads[id].absence = Some((start, nanos)));
}
