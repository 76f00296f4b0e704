use fork_union_iter::prelude::*;

fn a_spawned_task_borrows_a_local(local: String) {
    fork_union_iter::spawn(|| drop(local.clone())); //~ E0373
    fork_union_iter::spawn_fifo(|| drop(local.clone())); //~ E0373
    fork_union_iter::spawn_broadcast(|_| drop(local.clone())); //~ E0373
}

fn a_scoped_task_borrows_from_the_body() {
    fork_union_iter::scope(|scope| {
        let local = String::new();
        scope.spawn(|_| drop(local.clone())); //~ E0373
        scope.spawn_broadcast(|_, _| drop(local.clone())); //~ E0373
    });
    fork_union_iter::in_place_scope_fifo(|scope| {
        let local = String::new();
        scope.spawn_fifo(|_| drop(local.clone())); //~ E0373
    });
}

fn the_scope_escapes() {
    let mut escaped = None;
    fork_union_iter::scope(|scope| escaped = Some(scope)); //~ E0521
}

fn items_outlive_their_source(source: Vec<u8>) {
    let items: Vec<&u8> = source.par_iter().collect();
    drop(source); //~ E0505
    drop(items);
}

fn a_drain_outlives_its_source(mut source: Vec<u8>) {
    let drain = source.par_drain(..);
    drop(source); //~ E0505
    drain.count();
}

fn main() {}
