//! Counts the atomic operations of one fork, on more seats than the machine may have cores.

use std::collections::HashMap;
use std::sync::{Barrier, Mutex};
use std::time::Duration;

use crate::ThreadPool;
use crate::sys::counted::{self, Operation};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    /// The caller's operations up to the start of its own share.
    caller: usize,
    /// Its read-modify-writes over the whole call.
    caller_modifies: usize,
    /// Those of all threads on the line that takes the most.
    busiest_line: usize,
}

type Fork = fn(&ThreadPool, &(dyn Fn(usize) + Sync));

const LOOP: Fork = |pool, body| pool.for_n(pool.threads(), |prong| body(prong.thread_index));
const BROADCAST: Fork = |pool, body| pool.broadcast(body);

fn modifying(operations: &[Operation]) -> impl Iterator<Item = &Operation> {
    operations.iter().filter(|operation| operation.modifies)
}

/// A barrier makes every thread take part. Each records from one run of the body to its next, which
/// spans exactly one fork.
fn measure(pool: &ThreadPool, fork: Fork) -> Cost {
    let (barrier, logs) = (Barrier::new(pool.threads()), Mutex::new(HashMap::new()));
    let body = |index| {
        let log = counted::restart();
        barrier.wait();
        logs.lock().unwrap().insert(index, log);
    };
    fork(pool, &body);
    let after = counted::restart();
    fork(pool, &body);
    let mut logs = logs.into_inner().unwrap();
    let caller = logs[&0].len();
    logs.get_mut(&0).unwrap().extend(after);
    let mut lines = HashMap::<usize, usize>::new();
    logs.values()
        .flat_map(|log| modifying(log))
        .for_each(|op| *lines.entry(op.line).or_default() += 1);
    let busiest_line = lines.into_values().max().unwrap();
    Cost { caller, caller_modifies: modifying(&logs[&0]).count(), busiest_line }
}

/// The cost on cores of their own. Where threads share a core they also rummage through each other's
/// offers, which only adds, so this takes the least of several forks.
fn cost(seats: usize, fork: Fork) -> Cost {
    let pool = ThreadPool::builder().threads(seats).spin_time(Duration::MAX).build().unwrap();
    let least = |a: Cost, b: Cost| Cost {
        caller: a.caller.min(b.caller),
        caller_modifies: a.caller_modifies.min(b.caller_modifies),
        busiest_line: a.busiest_line.min(b.busiest_line),
    };
    (0..12).map(|_| measure(&pool, fork)).reduce(least).unwrap()
}

#[test]
fn a_fork_costs_its_caller_log_n_and_contends_on_no_line() {
    testkit::watchdog(|| {
        for seats in [2_usize, 16, 64, 256] {
            let (looped, broadcast) = (cost(seats, LOOP), cost(seats, BROADCAST));
            println!("{seats:3} seats: loop {looped:?}, broadcast {broadcast:?}");
            let levels = seats.ilog2() as usize;
            for cost in [looped, broadcast] {
                assert!(cost.caller <= 24 + 8 * levels && cost.caller_modifies <= 4 + 3 * levels);
                assert!(cost.busiest_line <= 24);
            }
        }
    });
}
