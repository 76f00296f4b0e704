use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fork_union_iter::current_num_threads;
use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::*;
use crate::for_all;

#[test]
fn an_untouched_token_changes_no_result() {
    for_all(20, vec(any::<u16>(), 0..500), |values| {
        let (token, items) = (CancelToken::new(), || values.par_iter().copied());
        assert_eq!(items().cancellable(&token, |items| items.collect()), Ok(values.clone()));
        assert_eq!(items().cancellable(&token, |items| items.max()), Ok(items().max()));
        let first_odd = items().cancellable(&token, |items| items.find_first(|n| n % 2 == 1));
        assert_eq!(first_odd, Ok(values.iter().copied().find(|n| n % 2 == 1)));
    });
}

/// Cancels at the `fatal`th item, and checks that no thread starts more than one after that.
fn assert_prompt<R>(
    fatal: usize,
    run: impl FnOnce(&CancelToken, &(dyn Fn() + Sync)) -> Result<R, Cancelled>,
) {
    let (token, started, late) = (CancelToken::new(), AtomicUsize::new(0), AtomicUsize::new(0));
    let item = || {
        late.fetch_add(token.is_cancelled().into(), Relaxed);
        if started.fetch_add(1, Relaxed) == fatal {
            token.cancel();
        }
    };
    assert_eq!(run(&token, &item).err(), Some(Cancelled));
    let late = late.into_inner();
    assert!(late < current_num_threads(), "{late} items started after the cancellation");
}

#[test]
fn each_thread_stops_within_one_item() {
    for_all(10, 0..scaled(3000), |fatal| {
        let all = || (0..1_000_000).into_par_iter();
        assert_prompt(fatal, |token, item| all().cancellable(token, |n| n.for_each(|_| item())));
        assert_prompt(fatal, |token, item| all().map(|_| item()).cancellable(token, |n| n.count()));
        assert_prompt(fatal, |token, item| {
            all().cancellable(token, |n| n.filter(|_| (item(), true).1).collect::<Vec<_>>())
        });
        assert_prompt(fatal, |token, item| {
            all().cancellable(token, |n| n.map(|_| (item(), 0.5).1).sum::<f64>())
        });
        assert_prompt(fatal, |token, item| {
            (0_u64..).par_bridge().cancellable(token, |n| n.for_each(|_| item()))
        });
        assert_prompt(fatal, |token, item| {
            all().flat_map_iter(|_| 0_u64..).cancellable(token, |n| n.for_each(|_| item()))
        });
    });
}

#[test]
fn a_nested_loop_stops_and_its_ignored_error_still_fails_the_outer_one() {
    for_all(10, 0..scaled(3000), |fatal| {
        assert_prompt(fatal, |token, item| {
            let inner = |_| {
                let items = (0..1000).into_par_iter().inspect(|_| item());
                items.cancellable(token, |items| items.count()).unwrap_or(0)
            };
            (0..4).into_par_iter().cancellable(token, |outer| outer.map(inner).sum::<usize>())
        });
    });
}

#[test]
fn a_cancelled_token_starts_nothing() {
    let token = CancelToken::new();
    token.cancel();
    assert_eq!(
        (0..9).into_par_iter().cancellable(&token, |_| unreachable!()),
        Err::<(), _>(Cancelled)
    );
}

#[test]
fn what_never_ran_and_what_was_collected_are_dropped() {
    each_pool(|pool| {
        let (token, value) = (CancelToken::new(), Arc::new(()));
        let items = vec![Arc::clone(&value); 500].into_par_iter().enumerate();
        let items = items.inspect(|&(index, _)| _ = (index == 100).then(|| token.cancel()));
        let all = pool.install(|| items.cancellable(&token, |items| items.collect::<Vec<_>>()));
        assert_eq!((all, Arc::strong_count(&value)), (Err(Cancelled), 1));
    });
}

#[test]
fn a_filter_that_passes_nothing_stops_too() {
    for_all(10, 0..scaled(3000), |fatal| {
        assert_prompt(fatal, |token, item| {
            let none = (0..1_000_000).into_par_iter().filter(|_| (item(), false).1);
            none.cancellable(token, |none| none.count())
        });
    });
}
