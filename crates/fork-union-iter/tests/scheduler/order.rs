//! The order in which one thread runs its tasks while the others are busy.

use std::sync::mpsc::{self, Sender};

use fork_union_iter::{self as rayon, Yield};

use crate::pools::everywhere;

fn say(log: &Sender<char>, letter: char) -> impl FnOnce() + Send + use<> {
    let log = log.clone();
    move || log.send(letter).unwrap()
}

/// Capitals go through `spawn_fifo`, and the rest through `spawn`.
fn spawn_letters(log: &Sender<char>, letters: &str) {
    for letter in letters.chars() {
        match letter.is_uppercase() {
            true => rayon::spawn_fifo(say(log, letter)),
            false => rayon::spawn(say(log, letter)),
        }
    }
}

#[test]
fn a_fifo_task_takes_the_newest_turn_for_the_oldest_of_its_kind() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(1);
        for (spawned, expected) in [("aBcD", "BcDa"), ("ABcd", "dcAB"), ("aBCdEf", "fBdCEa")] {
            let (log, heard) = mpsc::channel();
            pool.run(move || spawn_letters(&log, spawned));
            assert_eq!(String::from_iter(heard), expected);

            let (log, heard) = mpsc::channel();
            pool.run(move || {
                spawn_letters(&log, spawned);
                while rayon::yield_local() == Some(Yield::Executed) {}
                assert_eq!(String::from_iter(heard.try_iter()), expected);
            });
        }
    });
}

#[test]
fn tasks_from_outside_start_in_order_and_before_a_later_call() {
    everywhere(|pool| {
        let (_blocked, (log, heard)) = (pool.leave_free(1), mpsc::channel());
        ('a'..='y').for_each(|letter| pool.spawn(say(&log, letter)));
        pool.run(say(&log, 'z'));
        assert!(heard.try_iter().eq('a'..='z'));
    });
}

#[test]
fn nested_fifo_scopes_each_keep_their_own_order() {
    everywhere(|pool| {
        let (_blocked, (log, heard)) = (pool.leave_free(1), mpsc::channel());
        let log = &log;
        pool.run(|| {
            rayon::scope_fifo(|outer| {
                outer.spawn_fifo(|_| say(log, 'a')());
                rayon::scope_fifo(|inner| {
                    inner.spawn_fifo(|_| say(log, 'x')());
                    outer.spawn_fifo(|_| say(log, 'b')());
                    inner.spawn_fifo(|_| say(log, 'y')());
                });
                outer.spawn_fifo(|_| say(log, 'c')());
            });
        });
        assert_eq!(String::from_iter(heard.try_iter()), "xaybc");
    });
}

#[test]
fn thieves_start_a_stream_of_tiny_tasks_in_order() {
    everywhere(|pool| {
        let _blocked = pool.leave_free(pool.threads.min(3));
        let feed = |spawn: &dyn Fn(Box<dyn FnOnce() + Send>)| {
            let (report, reports) = mpsc::channel();
            for _ in 0..300 {
                (0..40).for_each(|_| spawn(Box::new(|| ())));
                let ((send, receive), report) = (mpsc::channel(), report.clone());
                spawn(Box::new(move || report.send(receive.recv().unwrap()).unwrap()));
                spawn(Box::new(move || send.send(1).unwrap()));
            }
            assert_eq!(reports.iter().take(300).sum::<u32>(), 300);
        };
        feed(&|task| pool.spawn(task));
        if pool.threads > 2 {
            pool.run(|| feed(&|task| rayon::spawn(task)));
        }
    });
}
