//! Each reduction returns what its sequential twin does.

use std::num::Wrapping;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Poll;

use fork_union_iter::prelude::*;

use crate::model::for_all;

#[test]
fn strings_and_lists_are_joined_in_source_order() {
    for_all(|input| {
        let words = || input.par().map(|x| format!("{x},"));
        let text: String = input.seq().map(|x| format!("{x},")).collect();
        assert_eq!(words().reduce(String::new, |a, b| a + &b), text);
        assert_eq!(words().reduce_with(|a, b| a + &b).unwrap_or_default(), text);
        assert_eq!(words().map(Some).try_reduce(String::new, |a, b| Some(a + &b)), Some(text));

        let push = |list: Vec<u32>, x| [list, vec![x]].concat();
        let concat = |a, b| [a, b].concat();
        assert_eq!(input.par().fold(Vec::new, push).reduce(Vec::new, concat), input.values);
        assert_eq!(input.par().fold_with(Vec::new(), push).reduce(Vec::new, concat), input.values);
    });
}

#[test]
fn sums_products_and_counts_match() {
    for_all(|input| {
        let (sum, odd) = (input.seq().sum::<u32>(), |x| Wrapping(x | 1));
        assert_eq!(input.par().sum::<u32>(), sum);
        assert_eq!(input.par().map(f64::from).sum::<f64>(), f64::from(sum));
        assert_eq!(input.par().map(Some).sum::<Option<u32>>(), Some(sum));
        assert_eq!(input.par().map(odd).product::<Wrapping<u32>>(), input.seq().map(odd).product());
        assert_eq!(input.par().filter(|&x| x < 9).count(), input.seq().filter(|&x| x < 9).count());

        let seen = AtomicU32::new(0);
        input.par().for_each(|x| _ = seen.fetch_add(x, Relaxed));
        input.par().for_each_with(&seen, |seen, x| _ = seen.fetch_add(x, Relaxed));
        input.par().for_each_init(|| &seen, |seen, x| _ = seen.fetch_add(x, Relaxed));
        assert_eq!(seen.into_inner(), 3 * sum);
    });
}

#[test]
fn the_first_minimum_and_the_last_maximum_win() {
    for_all(|input| {
        let (par, seq) = (|| input.values.par_iter(), || input.values.iter());
        let place = |item: Option<&u32>| item.map(std::ptr::from_ref);
        let reversed = |a: &&u32, b: &&u32| b.cmp(a);
        assert_eq!(place(par().min()), place(seq().min()));
        assert_eq!(place(par().max()), place(seq().max()));
        assert_eq!(place(par().min_by(reversed)), place(seq().min_by(reversed)));
        assert_eq!(place(par().max_by(reversed)), place(seq().max_by(reversed)));
        assert_eq!(place(par().min_by_key(|x| *x % 7)), place(seq().min_by_key(|x| *x % 7)));
        assert_eq!(place(par().max_by_key(|x| *x % 7)), place(seq().max_by_key(|x| *x % 7)));
    });
}

#[test]
fn fallible_terminals_report_a_failure_exactly_when_there_is_one() {
    for_all(|input| {
        let check = |x: u32| if x == 13 { Err(x) } else { Ok(x) };
        let (add, step) = (|a, b| Ok(a + b), |a, x| Ok(a + check(x)?));
        let total: Result<u32, u32> = input.seq().map(check).sum();
        assert_eq!(input.par().map(check).try_reduce(|| 0, add), total);
        assert_eq!(input.par().map(check).try_reduce_with(add).unwrap_or(Ok(0)), total);
        assert_eq!(input.par().try_fold(|| 0, step).try_reduce(|| 0, add), total);
        assert_eq!(input.par().try_fold_with(0, step).try_reduce(|| 0, add), total);

        let (outcome, visit) = (total.map(drop), |x| check(x).map(drop));
        assert_eq!(input.par().try_for_each(visit), outcome);
        assert_eq!(input.par().try_for_each_with((), |(), x| visit(x)), outcome);
        assert_eq!(input.par().try_for_each_init(|| (), |(), x| visit(x)), outcome);
        let flow = |x| visit(x).map_or_else(ControlFlow::Break, ControlFlow::Continue);
        assert_eq!(input.par().try_for_each(flow).break_value(), total.err());
    });
}

#[test]
fn a_pending_poll_is_no_failure() {
    let polls = [Poll::Pending, Poll::Ready(Ok(1)), Poll::Ready(Err("lost"))];
    let later = |_, later: Poll<u8>| later.map(Ok);
    assert_eq!(polls[..2].par_iter().copied().try_reduce_with(later), Some(polls[1]));
    assert_eq!(polls.into_par_iter().try_reduce_with(later), Some(polls[2]));
}

#[test]
fn comparisons_follow_dictionary_order() {
    for_all(|input| {
        let mut changed = input.values.clone();
        changed.iter_mut().skip(input.n).for_each(|x| *x ^= 1);
        for other in [changed, input.seq().take(input.n).collect()] {
            let (own, theirs) = (&input.values, || other.clone());
            assert_eq!(input.par().cmp(theirs()), own.cmp(&other));
            assert_eq!(input.par().partial_cmp(theirs()), own.partial_cmp(&other));
            assert_eq!(input.par().eq(theirs()), *own == other);
            assert_eq!(input.par().ne(theirs()), *own != other);
            assert_eq!(input.par().lt(theirs()), *own < other);
            assert_eq!(input.par().le(theirs()), *own <= other);
            assert_eq!(input.par().gt(theirs()), *own > other);
            assert_eq!(input.par().ge(theirs()), *own >= other);
        }
    });
}

#[test]
fn float_reductions_end_on_an_iterator_that_overstates_its_length() {
    struct Boastful(std::ops::Range<u8>);
    impl Iterator for Boastful {
        type Item = f32;
        fn next(&mut self) -> Option<f32> {
            self.0.next().map(f32::from)
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (100, None)
        }
    }
    let floats = || [20].into_par_iter().flat_map_iter(|end| Boastful(0..end));
    let totals = testkit::watchdog(|| (floats().sum::<f32>(), floats().reduce(|| 0.0, f32::max)));
    assert_eq!(totals, (190.0, 19.0));
}
