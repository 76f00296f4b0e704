//! Broadcasts: their list, and how they reach each seat.

use std::ptr::NonNull;
use std::sync::Arc;

use super::harness::{
    Data, Gate, Pool, asleep, beside, counts, model, on_thief, pair, pool, race, settle,
};
use crate::state::broadcasts::{Broadcasts, Cursor, Notice};

/// The list, and the cursors of two seats.
type List = (Broadcasts, [Cursor; 2]);

fn post((broadcasts, _): &List, seats: usize) -> usize {
    let notice = NonNull::from(Box::leak(Box::new(Notice::new(&|_| (), None, false, seats))));
    // SAFETY: the notice and its body are never freed, and it has no group.
    unsafe { broadcasts.post(notice, false) };
    notice.addr().get()
}

/// The addresses of the notices that `seat` finds.
fn follow((broadcasts, cursors): &List, seat: usize) -> Vec<usize> {
    let cursor = &cursors[seat];
    // SAFETY: each seat is followed by one thread at a time.
    let take = || unsafe { broadcasts.take_next(cursor, seat) }.unwrap();
    let turns = std::iter::from_fn(|| broadcasts.has_next(cursor).then(take));
    turns.map(|turn| std::ptr::from_ref(turn.notice()).addr()).collect()
}

#[test]
fn seats_that_have_fallen_behind_take_every_notice_in_order() {
    model(3, || {
        let list = Arc::new(List::default());
        let (first, other) = (post(&list, 2), Arc::clone(&list));
        let early = beside(move || follow(&other, 1));
        let posted = [first, post(&list, 2), post(&list, 2)];
        assert_eq!(follow(&list, 0), posted);
        assert_eq!([early.join().unwrap(), follow(&list, 1)].concat(), posted);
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

#[test]
fn the_last_seat_of_a_cluster_reports_for_all_of_it() {
    model(2, || {
        let (list, data) = (List::default(), <[Data; 2]>::default());
        // The second cluster is seats 16 and 17.
        post(&list, 18);
        let end_turn = |seat: usize| {
            move |((broadcasts, cursors), data): &(List, [Data; 2])| {
                // SAFETY: each cursor has its own thread.
                let turn = unsafe { broadcasts.take_next(&cursors[seat], 16 + seat) }.unwrap();
                data[seat].bump();
                turn.end().inspect(|_| data.iter().for_each(Data::bump));
            }
        };
        assert_eq!(counts(&race((list, data), end_turn(0), end_turn(1)).1), [2, 2]);
    });
}
