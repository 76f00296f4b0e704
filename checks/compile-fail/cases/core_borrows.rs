use fork_union_core::ThreadPool;

fn a_background_task_borrows_a_local(pool: &ThreadPool, local: String) {
    pool.detach(|| drop(local.clone())); //~ E0373
}

fn a_task_with_a_handle_borrows_a_local(pool: &ThreadPool, local: String) {
    pool.submit(|| local.len()).wait(); //~ E0373
}

fn blocks_borrow_a_local(pool: &ThreadPool, local: String) {
    pool.submit_blocks(0..8, 2, |_| local.len()).wait(); //~ E0373
}

fn a_scoped_task_borrows_from_the_body(pool: &ThreadPool) {
    pool.scope(|scope| {
        let local = String::new();
        scope.spawn(|_| drop(local.clone())); //~ E0373
    });
}

fn a_scoped_task_borrows_from_another(pool: &ThreadPool) {
    pool.scope(|scope| {
        scope.spawn(|scope| {
            let local = String::new();
            scope.spawn(|_| drop(local.clone())); //~ E0373
        });
    });
}

fn the_scope_escapes(pool: &ThreadPool) {
    let mut escaped = None;
    pool.scope(|scope| escaped = Some(scope)); //~ E0521
}

fn the_current_scheduler_escapes() {
    let mut escaped = None;
    fork_union_core::scheduler::Scheduler::with_current(|current| escaped = current); //~ E0521
}

fn main() {}
