//! Broadcasts: their list, and how they reach each seat.

use std::ptr::NonNull;

use super::harness::{Data, Gate, Pool, asleep, counts, model, on_thief, pair, pool, race, settle};
use crate::state::broadcasts::{Broadcasts, Cursor, Notice};

/// The list, and the cursors of two seats.
type List = (Broadcasts, [Cursor; 2]);

fn post((broadcasts, _): &List) {
    let notice = Box::leak(Box::new(Notice::new(&|_| (), None, false, 2)));
    // SAFETY: the notice and its body are never freed, and it has no group.
    unsafe { broadcasts.post(NonNull::from(notice)) };
}

/// The addresses of the notices that `seat` finds, up to `most`.
fn follow((broadcasts, cursors): &List, seat: usize, most: usize) -> Vec<usize> {
    // SAFETY: each seat is followed by one thread at a time.
    let turns = std::iter::from_fn(|| unsafe { broadcasts.take_next(&cursors[seat], seat) });
    turns.take(most).map(|turn| std::ptr::from_ref(turn.notice()).addr()).collect()
}

#[test]
fn seats_that_have_fallen_behind_take_every_notice_in_one_order() {
    model(3, || {
        let (list, mut early) = (List::default(), Vec::new());
        post(&list);
        let post_and_follow = |list: &List| {
            (0..2).for_each(|_| post(list));
            early = follow(list, 0, 3);
        };
        let late = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
        let found = std::sync::Arc::clone(&late);
        let list = race(list, post_and_follow, move |list| {
            let notices = follow(list, 1, 3);
            *found.lock().unwrap() = notices;
        });
        let rest = follow(&list, 1, 3);
        assert_eq!((early.len(), [late.lock().unwrap().clone(), rest].concat()), (3, early));
    });
}

#[test]
fn a_broadcast_meets_on_every_seat() {
    model(2, || {
        let (pool, gates, data) = (pair(), <[Gate; 2]>::default(), <[Data; 2]>::default());
        pool.broadcast(|seat| (gates[seat].open(), gates[1 - seat].pass(), data[seat].bump()).2);
        assert_eq!(counts(&data), [1, 1]);
    });
}

#[test]
fn a_broadcast_from_outside_wakes_every_thread() {
    model(2, || {
        let (pool, gates) = (asleep(2), <[Gate; 2]>::default());
        pool.scheduler().broadcast(|seat| (gates[seat].open(), gates[1 - seat].pass()).1);
    });
}

#[test]
fn a_broadcast_reaches_a_borrowed_seat() {
    model(1, || {
        let broadcast = |(pool, data): &(Pool, Data)| pool.scheduler().broadcast(|_| data.bump());
        let borrow = |(pool, data): &(Pool, Data)| pool.install(|| data.bump());
        assert_eq!(race((pool(1), Data::default()), broadcast, borrow).1.get(), 2);
    });
}

#[test]
fn a_broadcast_reaches_a_waiting_seat() {
    model(1, || {
        let (pool, data) = (pair(), <[Data; 2]>::default());
        settle();
        on_thief(&pool, || pool.broadcast(|seat| data[seat].bump()));
        assert_eq!(counts(&data), [1, 1]);
    });
}

#[test]
fn a_scope_outlasts_its_broadcasts() {
    model(2, || {
        let (pool, data) = (pool(1), Data::default());
        pool.scheduler().in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| data.bump());
            scope.spawn_broadcast(|_, _| assert_eq!(data.get(), 1));
        });
        data.bump();
    });
}
