//! The facade's additions to Rayon's API.

use std::iter;

use fastrand::Rng;
use fork_union_iter::extras::*;
use fork_union_iter::prelude::*;

use crate::site::{Site, Visits};
use crate::world::{Token, values};

/// The items' work is done by the source, the map or the consumer, which may stop early.
pub(crate) fn ordered(site: &Site, rng: &mut Rng) {
    let (window, worker) = (rng.usize(1..40), rng.u8(..4));
    let taken = if site.is_doomed() || rng.bool() { site.len } else { rng.usize(..=site.len) };
    let pass =
        |place| move |token: &Token| _ = (place == worker.min(2)).then(|| site.item(token.value));
    let stream = || {
        site.tokens().into_iter().inspect(pass(0)).par_map_ordered(
            window,
            |token| (pass(2)(&token), token).1,
            |results| results.take(taken).inspect(pass(1)).collect::<Vec<_>>(),
        )
    };
    if let Some(results) = site.outcome(|| site.anywhere(rng, stream)) {
        assert!(values(&results).eq(0..taken));
    }
}

/// Each value is a range of indices, and only neighbours in the right order may be joined.
pub(crate) fn scan(site: &Site, rng: &mut Rng) {
    let mut ranges: Vec<_> = site.tokens().into_iter().map(|last| (last.value, last)).collect();
    let join = |(first, end): &(usize, Token), (next, last): &(usize, Token)| {
        assert_eq!(end.value + 1, *next);
        site.work(*next, site.len);
        (*first, site.token(last.value))
    };
    site.anywhere(rng, || ranges.par_scan(join));
    assert!(
        ranges
            .iter()
            .map(|(first, last)| (*first, last.value))
            .eq(iter::repeat(0).zip(0..site.len))
    );
}

pub(crate) fn select(site: &Site, rng: &mut Rng) {
    let mut items: Vec<_> = (0..=site.len * 20).map(|value| site.token(value)).collect();
    rng.shuffle(&mut items);
    let index = rng.usize(..items.len());
    site.anywhere(rng, || _ = items.par_select_nth_unstable_by_key(index, |token| token.value));
    assert!(
        values(&items).enumerate().all(|(place, value)| place.cmp(&index) == value.cmp(&index))
    );
}

/// A loop that no item cancels must be whole.
pub(crate) fn cancel(site: &Site, rng: &mut Rng) {
    let (switch, trigger) = (CancelToken::new(), rng.usize(..=2 * site.len));
    let items = site.tokens().into_par_iter().inspect(|token| {
        site.work(token.value, site.len);
        if token.value == trigger {
            switch.cancel();
        }
    });
    match site.anywhere(rng, || items.cancellable(&switch, |items| items.collect::<Vec<_>>())) {
        Ok(all) => assert!(trigger >= site.len && values(&all).eq(0..site.len)),
        Err(Cancelled) => assert!(trigger < site.len),
    }
}

pub(crate) fn per_thread(site: &Site, rng: &mut Rng) {
    let gather = || {
        site.tokens().into_par_iter().for_each_per_thread(Vec::new, |state, token| {
            site.item(token.value);
            state.push(token);
        })
    };
    if let Some(states) = site.outcome(|| site.anywhere(rng, gather)) {
        let visits = Visits::new(site.len);
        states.iter().flatten().for_each(|token| visits.record(token.value));
        visits.assert_complete();
    }
}
