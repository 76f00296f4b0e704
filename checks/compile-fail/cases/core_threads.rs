use std::cell::Cell;
use std::rc::Rc;

use fork_union_core::ThreadPool;

fn for_n_shares_a_cell(pool: &ThreadPool, cell: Cell<usize>) {
    pool.for_n(8, |_| cell.set(1)); //~ E0277
}

fn for_n_dynamic_shares_a_cell(pool: &ThreadPool, cell: Cell<usize>) {
    pool.for_n_dynamic(8, |_| cell.set(1)); //~ E0277
}

fn for_slices_shares_a_cell(pool: &ThreadPool, cell: Cell<usize>) {
    pool.for_slices(8, |_, _| cell.set(1)); //~ E0277
}

fn broadcast_shares_a_cell(pool: &ThreadPool, cell: Cell<usize>) {
    pool.broadcast(|_| cell.set(1)); //~ E0277
}

fn an_rc_goes_into_install(pool: &ThreadPool, rc: Rc<u8>) {
    pool.install(move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_a_first_half(pool: &ThreadPool, rc: Rc<u8>) {
    pool.join(move || drop(rc), || ()); //~ E0277
}

fn an_rc_goes_into_a_second_half(pool: &ThreadPool, rc: Rc<u8>) {
    pool.join(|| (), move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_detach(pool: &ThreadPool, rc: Rc<u8>) {
    pool.detach(move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_submit(pool: &ThreadPool, rc: Rc<u8>) {
    pool.submit(move || drop(rc)); //~ E0277
}

fn an_rc_goes_into_a_scoped_task(pool: &ThreadPool) {
    pool.scope(|scope| {
        let rc = Rc::new(0);
        scope.spawn(move |_| drop(rc)); //~ E0277
    });
}

fn an_rc_comes_out(pool: &ThreadPool) {
    pool.install(|| Rc::new(0)); //~ E0277
    pool.join(|| (), || Rc::new(0)); //~ E0277
    pool.submit(|| Rc::new(0)); //~ E0277
    pool.submit_blocks(0..8, 2, |_| Rc::new(0)); //~ E0277
}

fn main() {}
