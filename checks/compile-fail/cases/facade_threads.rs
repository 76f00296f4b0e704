use std::cell::Cell;
use std::rc::Rc;

use fork_union_iter::prelude::*;

fn for_each_shares_a_cell(items: &mut [u8], cell: Cell<u8>) {
    items.par_iter().for_each(|&item| cell.set(item)); //~ E0277
}

fn map_shares_a_cell(items: &mut [u8], cell: Cell<u8>) {
    items.par_iter().map(|_| cell.get()); //~ E0277
}

fn par_for_shares_a_cell(items: &mut [u8], cell: Cell<u8>) {
    items.par_for(|&item| cell.set(item)); //~ E0277
}

fn a_sort_shares_a_cell(items: &mut [u8], cell: Cell<u8>) {
    items.par_sort_by_key(|item| item ^ cell.get()); //~ E0277
}

fn broadcast_shares_a_cell(cell: Cell<u8>) {
    fork_union_iter::broadcast(|_| cell.set(1)); //~ E0277
}

fn items_cannot_cross(mut rcs: Vec<Rc<u8>>, cells: &[Cell<u8>]) {
    cells.par_iter(); //~ E0599
    rcs.par_iter_mut(); //~ E0599
    rcs.par_sort(); //~ E0599
    rcs.into_par_iter(); //~ E0599
    rcs.into_iter().par_bridge(); //~ E0599
}

fn an_rc_goes_into_for_each_with(items: &[u8], rc: Rc<u8>) {
    items.par_iter().for_each_with(rc, |_, _| ()); //~ E0277
}

fn an_rc_goes_into_join(rc: Rc<u8>) {
    fork_union_iter::join(|| (), move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_spawn(rc: Rc<u8>) {
    fork_union_iter::spawn(move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_a_scoped_task(rc: Rc<u8>) {
    fork_union_iter::in_place_scope(|scope| scope.spawn(move |_| drop(rc))); //~ E0277
}

fn an_rc_comes_out(items: &[u8]) {
    items.par_iter().map(|&item| Rc::new(item)); //~ E0277
    items.par_iter().fold(|| Rc::new(0), |rc, _| rc); //~ E0277
    fork_union_iter::join(|| (), || Rc::new(0)); //~ E0277
    fork_union_iter::broadcast(|_| Rc::new(0)); //~ E0277
}

fn main() {}
