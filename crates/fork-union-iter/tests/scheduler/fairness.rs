//! One caller's long loop does not keep the others waiting.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crate::pools::everywhere;
use crate::shapes::{FOR_EACH, JOINS, LOOPS, SCOPE, Shape, linger};

const NESTED: Shape = |len, body| FOR_EACH(len / 4, &|_| FOR_EACH(4, body));

#[test]
fn short_calls_finish_early_in_a_long_loop() {
    everywhere(|pool| {
        for (long, short) in [(FOR_EACH, JOINS), (LOOPS[2], SCOPE), (NESTED, FOR_EACH)] {
            let (len, begun) = (1_000 * pool.threads, AtomicUsize::new(0));
            let (is_served, ran) = (AtomicBool::new(false), AtomicUsize::new(0));
            let item = |_| {
                if !is_served.load(SeqCst) {
                    begun.fetch_add(1, SeqCst);
                    linger();
                }
            };
            thread::scope(|threads| {
                threads.spawn(|| pool.run(|| long(len, &item)));
                while begun.load(SeqCst) < 2 * pool.threads {
                    thread::sleep(Duration::from_micros(200));
                }
                (0..2).for_each(|_| pool.run(|| short(5, &|_| _ = ran.fetch_add(1, SeqCst))));
                is_served.store(true, SeqCst);
            });
            assert_eq!(ran.into_inner(), 10);
            assert!(begun.load(SeqCst) < len / 4, "{begun:?} of {len} items came first");
        }
    });
}

#[test]
fn callers_that_never_pause_do_not_starve_a_task_or_each_other() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        let turns = Arc::new([0; 4].map(AtomicUsize::new));
        let have_all_had_turns = || turns.iter().all(|count| count.load(SeqCst) >= 20);
        thread::scope(|threads| {
            for own in &turns[1..] {
                threads.spawn(|| {
                    while !have_all_had_turns() {
                        pool.run(|| own.fetch_add(1, SeqCst));
                    }
                });
            }
            for turns in std::iter::repeat_n(turns.clone(), 20) {
                pool.spawn(move || _ = turns[0].fetch_add(1, SeqCst));
            }
        });
        assert_eq!(turns[0].load(SeqCst), 20);
    });
}
