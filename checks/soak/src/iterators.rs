//! Operations through the facade's iterators, on values whose drops are counted.

use fastrand::Rng;
use fork_union_iter::prelude::*;

use crate::site::Site;
use crate::world::{Token, values};

/// Concatenation does not commute, so it shows the order of the merges too.
pub(crate) fn reduce(site: &Site, rng: &mut Rng) {
    let indices = (0..site.len).into_par_iter().with_min_len(rng.usize(1..4));
    let lists = indices.inspect(|&index| site.item(index)).map(|index| vec![site.token(index)]);
    let concatenate = |mut left: Vec<_>, right| {
        left.extend(right);
        left
    };
    if let Some(all) = site.outcome(|| site.anywhere(rng, || lists.reduce(Vec::new, concatenate))) {
        assert!(values(&all).eq(0..site.len));
    }
}

pub(crate) fn collect(site: &Site, rng: &mut Rng) {
    let items = site.tokens().into_par_iter().inspect(|token| site.item(token.value));
    let step = rng.usize(1..4);
    let collect = || match step {
        1 => items.collect::<Vec<_>>(),
        _ => items.filter(|token| token.value % step == 0).collect(),
    };
    if let Some(kept) = site.outcome(|| site.anywhere(rng, collect)) {
        assert!(values(&kept).eq((0..site.len).step_by(step)));
    }
}

pub(crate) fn drain(site: &Site, rng: &mut Rng) {
    let mut source = site.tokens();
    source.push(site.token(site.len));
    let sum = |token: Token| (site.item(token.value), token.value).1;
    let drain = || source.par_drain(..site.len).map(sum).sum::<usize>();
    let total = site.outcome(|| site.anywhere(rng, drain));
    assert!(total.is_none_or(|total| total == (0..site.len).sum()));
    assert!(values(&source).eq([site.len]));
}

/// A search stops early, and must drop what it never looked at.
pub(crate) fn search(site: &Site, rng: &mut Rng) {
    let (target, is_bridged) = (rng.usize(..=site.len), rng.bool());
    let work = |token: &Token| site.work(token.value, site.len);
    let found = site.anywhere(rng, || match is_bridged {
        true => site
            .tokens()
            .into_iter()
            .par_bridge()
            .inspect(work)
            .find_any(|token| token.value == target),
        false => {
            site.tokens().into_par_iter().inspect(work).find_first(|token| token.value >= target)
        }
    });
    assert_eq!(found.map(|token| token.value), (target < site.len).then_some(target));
}

/// Even if the comparator panics, the slice holds each value once.
pub(crate) fn sort(site: &Site, rng: &mut Rng) {
    let len = site.len * 10;
    let mut items: Vec<_> = (0..len).map(|value| site.token(value)).collect();
    rng.shuffle(&mut items);
    let (is_stable, poison) = (rng.bool(), site.is_doomed().then(|| rng.usize(..len)));
    let compare = |a: &Token, b: &Token| {
        if poison.is_some_and(|poison| a.value == poison || b.value == poison) {
            testkit::quiet_panic("comparator");
        }
        a.value.cmp(&b.value)
    };
    let sort = || match is_stable {
        true => items.par_sort_by(compare),
        false => items.par_sort_unstable_by(compare),
    };
    if poison.is_some() {
        assert_eq!(testkit::panic_message(|| site.anywhere(rng, sort)), "comparator");
        items.sort_by_key(|token| token.value);
    } else {
        site.anywhere(rng, sort);
    }
    assert!(values(&items).eq(0..len));
}
