//! Stands in for the parts of `std::thread` that the scheduler uses.
#![expect(missing_docs, reason = "each item means what std's does")]

use std::io;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use crate::kernel;
use crate::sync::{Condvar, Mutex};

#[derive(Clone, Copy, Debug)]
pub struct Thread(usize);

impl Thread {
    /// Threads are numbered in the order that they were started, from 0.
    pub fn id(&self) -> usize {
        self.0
    }
}

pub fn current() -> Thread {
    Thread(kernel::with(|machine| machine.running))
}

pub fn available_parallelism() -> io::Result<NonZero<usize>> {
    NonZero::new(kernel::with(|machine| machine.setup.cores)).ok_or(io::ErrorKind::NotFound.into())
}

pub fn yield_now() {
    kernel::spend(|costs| costs.yield_now);
}

pub fn sleep(time: Duration) {
    kernel::block(time.as_nanos().try_into().ok());
}

/// Names and stack sizes are ignored.
#[derive(Debug, Default)]
pub struct Builder(());

impl Builder {
    pub fn new() -> Self {
        Self(())
    }

    pub fn name(self, _: String) -> Self {
        self
    }

    pub fn stack_size(self, _: usize) -> Self {
        self
    }

    pub fn spawn<T: 'static>(
        self,
        body: impl FnOnce() -> T + 'static,
    ) -> io::Result<JoinHandle<T>> {
        Ok(spawn(body))
    }
}

/// The thread starts as if it had been woken, at no cost to this one.
pub fn spawn<T: 'static>(body: impl FnOnce() -> T + 'static) -> JoinHandle<T> {
    let outcome = Arc::new((Mutex::new(None), Condvar::default()));
    let for_thread = Arc::clone(&outcome);
    let main = move || {
        let result = body();
        *for_thread.0.acquire() = Some(result);
        for_thread.1.notify_one();
    };
    let id = kernel::with(|machine| {
        let start = machine.thread().clock + machine.setup.costs.wake_delay;
        machine.spawn(start, main)
    });
    JoinHandle { thread: Thread(id), outcome }
}

#[derive(Debug)]
pub struct JoinHandle<T> {
    thread: Thread,
    outcome: Arc<(Mutex<Option<T>>, Condvar)>,
}

impl<T> JoinHandle<T> {
    pub fn thread(&self) -> &Thread {
        &self.thread
    }

    pub fn join(self) -> std::thread::Result<T> {
        let mut result = self.outcome.0.acquire();
        loop {
            match result.take() {
                Some(result) => return Ok(result),
                None => result = self.outcome.1.wait(result),
            }
        }
    }
}

/// A thread-local whose values are never dropped.
#[derive(Debug)]
pub struct LocalKey<T>(pub fn() -> T);

impl<T> LocalKey<T> {
    pub fn with<R>(&'static self, body: impl FnOnce(&T) -> R) -> R {
        let key = std::ptr::from_ref(self).addr();
        let value = kernel::with(|machine| {
            let locals = &mut machine.thread().locals;
            locals.iter().find(|local| local.0 == key).map(|local| local.1).unwrap_or_else(|| {
                let value = &*Box::leak(Box::new(self.0()));
                locals.push((key, value));
                value
            })
        });
        body(value.downcast_ref().expect("a key has one type"))
    }

    pub fn try_with<R>(
        &'static self,
        body: impl FnOnce(&T) -> R,
    ) -> Result<R, std::thread::AccessError> {
        Ok(self.with(body))
    }
}

/// Declares a [`LocalKey`].
#[macro_export]
macro_rules! per_thread {
    ($(#[$doc:meta])* static $name:ident: $type:ty = $value:expr;) => {
        $(#[$doc])* static $name: $crate::thread::LocalKey<$type> = $crate::thread::LocalKey(|| $value);
    };
}
