//! Whatever panics or stops, each value is dropped exactly once and the pool goes on working.

use std::collections::LinkedList;
use std::sync::Mutex;
use std::thread;

use fork_union_iter::prelude::*;

use crate::common::{each_pool, panic_message, quiet_panic, scaled};

/// Records every value made and dropped.
#[derive(Default)]
pub(crate) struct Ledger {
    made: Mutex<Vec<usize>>,
    dropped: Mutex<Vec<usize>>,
    drop_panics_at: Option<usize>,
}

pub(crate) struct Tracked<'l>(usize, &'l Ledger);

impl Ledger {
    pub(crate) fn make(&self, id: usize) -> Tracked<'_> {
        self.made.lock().unwrap().push(id);
        Tracked(id, self)
    }

    fn values(&self, len: usize) -> impl IndexedParallelIterator<Item = Tracked<'_>> {
        Vec::from_iter((0..len).map(|id| self.make(id))).into_par_iter()
    }
}

impl Drop for Tracked<'_> {
    fn drop(&mut self) {
        self.1.dropped.lock().unwrap().push(self.0);
        panic_if(self.1.drop_panics_at == Some(self.0) && !thread::panicking());
    }
}

/// Runs `scenario` in each pool, and then checks the ledger and the pool.
pub(crate) fn balanced(drop_panics_at: Option<usize>, scenario: impl Fn(&Ledger) + Sync) {
    each_pool(|pool| {
        let ledger = Ledger { drop_panics_at, ..Ledger::default() };
        pool.install(|| scenario(&ledger));
        let [made, dropped] = [ledger.made, ledger.dropped].map(|ids| {
            let mut ids = ids.into_inner().unwrap();
            ids.sort_unstable();
            ids
        });
        assert!(!made.is_empty() && made == dropped);
        assert_eq!(pool.install(|| (0..100).into_par_iter().sum::<i32>()), 4950);
    });
}

/// Either side of the size up to which a filter's items are written in place.
const LENS: [usize; 2] = [scaled(300) + 4, scaled(3000) + 4];

fn panic_if(condition: bool) {
    if condition {
        quiet_panic("planned");
    }
}

fn fails<R>(body: impl FnOnce() -> R) {
    assert_eq!(panic_message(body), "planned");
}

#[test]
fn an_item_panics_during_a_collect() {
    for (len, at) in LENS.into_iter().flat_map(|len| [(len, 0), (len, len / 2), (len, len - 1)]) {
        balanced(None, |ledger| {
            let items = || ledger.values(len).inspect(|x| panic_if(x.0 == at));
            fails(|| items().collect::<Vec<_>>());
            fails(|| items().filter(|x| x.0 % 3 == 0).collect::<Vec<_>>());
            fails(|| items().map(Some).collect::<Option<Vec<_>>>());
            fails(|| items().flat_map(|x| [ledger.make(x.0), x]).collect::<LinkedList<_>>());
            fails(|| items().zip(ledger.values(len)).unzip::<_, _, Vec<_>, Vec<_>>());
            fails(|| items().partition::<Vec<_>, Vec<_>, _>(|x| x.0 % 2 == 0));
            fails(|| items().chunks(7).rev().panic_fuse().collect::<Vec<_>>());
        });
    }
}

#[test]
fn a_panicking_extend_leaves_the_old_elements() {
    balanced(None, |ledger| {
        let mut kept = vec![ledger.make(1000)];
        let items = ledger.values(50).inspect(|x| panic_if(x.0 == 30));
        fails(|| kept.par_extend(items));
        assert!(kept.iter().map(|x| x.0).eq([1000]));
    });
}

#[test]
fn a_destructor_panics() {
    let len = LENS[0];
    balanced(Some(len / 2), |ledger| {
        fails(|| ledger.values(len).for_each(drop));
        fails(|| ledger.values(len).filter(|x| x.0 != len / 2).collect::<Vec<_>>());
        fails(|| ledger.values(len).skip(len - 1).collect::<Vec<_>>());
        fails(|| ledger.values(len).take(1).collect::<Vec<_>>());
        fails(|| ledger.values(len).max_by_key(|x| x.0));
    });
}

#[test]
fn a_merge_panics() {
    balanced(None, |ledger| {
        let lists = ledger.values(LENS[0].max(16)).with_max_len(2).map(|x| vec![x]);
        fails(|| {
            lists.reduce(Vec::new, |mut left, right| {
                panic_if(right.len() > 2);
                left.extend(right);
                left
            })
        });
    });
}

#[test]
fn a_chain_stops_early() {
    for len in LENS {
        balanced(None, |ledger| {
            let (items, at) = (|| ledger.values(len), len / 3);
            assert_eq!(items().find_first(|x| x.0 >= at).map(|x| x.0), Some(at));
            assert_eq!(items().find_last(|x| x.0 <= at).map(|x| x.0), Some(at));
            assert_eq!(items().take_any(at).collect::<Vec<_>>().len(), at);
            assert_eq!(items().zip(items().step_by(len)).count(), 1);
            let failing = items().map(|x| if x.0 % at == at - 1 { Err(x) } else { Ok(x) });
            assert!(failing.collect::<Result<Vec<_>, _>>().is_err());
        });
    }
}
