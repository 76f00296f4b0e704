//! With the `tracing` feature, work runs in the span of the code that started it.

use std::sync::{Barrier, mpsc};

use fork_union_iter::prelude::*;
use fork_union_iter::{self as rayon};
use tracing::subscriber::with_default;
use tracing::{Span, info_span};

use crate::common::*;

fn span_name() -> Option<&'static str> {
    Span::current().metadata().map(|metadata| metadata.name())
}

/// Only the calling thread has the subscriber, so that must be carried too.
fn in_request<R>(body: impl FnOnce() -> R) -> R {
    with_default(tracing_subscriber::registry(), || info_span!("request").in_scope(body))
}

#[test]
fn items_on_every_thread_are_in_the_callers_span() {
    each_pool(|pool| {
        let threads = pool.current_num_threads();
        let all = Barrier::new(threads);
        let item = |_| (all.wait(), span_name()).1;
        let names = in_request(|| {
            pool.install(|| Vec::from_par_iter((0..threads).into_par_iter().map(item)))
        });
        assert_eq!(names, vec![Some("request"); threads]);
        assert_eq!(pool.broadcast(|_| span_name()), vec![None; threads]);
    });
}

#[test]
fn a_stolen_half_is_in_the_innermost_span() {
    each_pool_from(2, |pool| {
        let both = Barrier::new(2);
        let half = || (both.wait(), span_name()).1;
        let step = || info_span!("step").in_scope(|| rayon::join(half, half));
        assert_eq!(in_request(|| pool.install(step)), (Some("step"), Some("step")));
    });
}

#[test]
fn every_kind_of_task_is_in_the_span_that_it_was_spawned_from() {
    each_pool(|pool| {
        let (sender, names) = mpsc::channel();
        let report = move || sender.send(span_name()).unwrap();
        in_request(|| {
            pool.spawn(report.clone());
            pool.spawn_fifo(report.clone());
            pool.in_place_scope(|scope| scope.spawn(|_| report()));
            pool.submit(report.clone()).wait();
            pool.broadcast(|_| report());
            pool.spawn_broadcast(move |_| report());
        });
        let expected = vec![Some("request"); 4 + 2 * pool.current_num_threads()];
        assert_eq!(Vec::from_iter(names), expected);
    });
}
