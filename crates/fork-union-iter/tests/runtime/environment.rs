//! Settings from the environment. Each case runs in a process of its own.

use std::thread;

use fork_union_iter::{self as rayon, ThreadPool, ThreadPoolBuilder};

use crate::common::*;
use crate::global::caller_takes_part;

fn lets_caller_in(pool: ThreadPool) -> bool {
    pool.install(|| thread::current().id()) == thread::current().id()
}

#[test]
fn callers_take_part_in_the_global_pool_unless_the_environment_says_no() {
    for (value, expected) in
        [("", true), ("1", true), ("0", false), ("False", false), ("maybe", true)]
    {
        isolated(&[("FORK_UNION_CALLER", value)], || assert_eq!(caller_takes_part(), expected));
    }
}

#[test]
fn the_environment_lets_callers_into_every_pool_whose_builder_made_no_choice() {
    for (value, expected) in [("1", true), (" Yes ", true), ("0", false), ("maybe", false)] {
        isolated(&[("FORK_UNION_CALLER", value)], || {
            let named = || ThreadPoolBuilder::new().num_threads(2).thread_name(|_| "named".into());
            assert_eq!(lets_caller_in(pool(2)), expected);
            assert!(lets_caller_in(open_pool(2)));
            assert!(!lets_caller_in(named().caller_takes_part(false).build().unwrap()));
            named().build_global().unwrap();
            assert_eq!(caller_takes_part(), expected);
        });
    }
}

#[test]
fn a_bad_value_gets_a_message_that_names_it_and_a_good_one_gets_none() {
    let cases = [
        ("FORK_UNION_CALLER", ["0", "ON", ""], ["2", "maybe"]),
        ("FORK_UNION_SPIN", ["200us", "1 ms", ""], ["200", "-1ms"]),
        ("FORK_UNION_STATS", ["0", "no", " "], ["table", "1 1"]),
    ];
    for (name, good, bad) in cases {
        for value in good.into_iter().chain(bad) {
            let run = || assert_eq!(rayon::join(|| 1, || 2), (1, 2));
            let Some(messages) = isolated_messages(&[(name, value)], run) else { continue };
            let complaints =
                Vec::from_iter(messages.lines().filter(|line| line.contains("fork-union")));
            assert_eq!(complaints.len(), usize::from(bad.contains(&value)), "{messages}");
            assert!(complaints.iter().all(|line| line.contains(&format!("{name} is {value:?}"))));
        }
    }
}

#[test]
fn the_report_at_exit_has_a_table_for_each_pool_even_a_dropped_one() {
    let report =
        isolated_messages(&[("FORK_UNION_STATS", "1"), ("RAYON_NUM_THREADS", "3")], || {
            rayon::join(|| (), || ());
            let named =
                ThreadPoolBuilder::new().num_threads(2).thread_name(|index| format!("io-{index}"));
            let named = named.build().unwrap();
            (0..5)
                .for_each(|_| named.install(|| thread::sleep(std::time::Duration::from_millis(1))));
            assert!(!named.stats().working.is_zero());
        });
    let Some(report) = report else { return };
    let words = Vec::from_iter(report.split_whitespace()).join(" ");
    for part in [
        "pool 1 threads 3 calls run by the caller 1 calls handed over 0 wake-ups",
        "pool 2 (io-0) threads 2 calls run by the caller 0 calls handed over 5",
        "callers stay out of this pool 5",
    ] {
        assert!(words.contains(part), "{report}");
    }
    assert_eq!(words.matches("time asleep").count(), 2);
}
