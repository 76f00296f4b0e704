//! Every atomic, lock, thread and thread-local that the scheduler uses, so that a model can put its
//! own in their place and run the real code.
//!
//! No atomic operation is `SeqCst`. Where a write must precede a read, a fence stands between them,
//! which loom models exactly.

use std::ptr;
use std::sync::PoisonError;
use std::time::Duration;

pub(crate) use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

pub(crate) use implementation::*;

/// For counters that no decision depends on, and that a model need not see.
pub(crate) mod plain {
    #[cfg(not(target_has_atomic = "64"))]
    pub(crate) use portable_atomic::AtomicU64;
    #[cfg(target_has_atomic = "64")]
    pub(crate) use std::sync::atomic::AtomicU64;
}

#[cfg(not(any(all(test, loom), simulated)))]
mod implementation {
    pub(crate) use super::plain::AtomicU64;
    pub(super) use std::cell::UnsafeCell as RawUnsafeCell;
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, fence};
    pub(super) use std::sync::{Condvar as RawCondvar, Mutex as RawMutex};
    pub(crate) use std::{hint::spin_loop, sync::MutexGuard, thread};

    macro_rules! per_thread {
        ($(#[$doc:meta])* static $name:ident: $type:ty = $value:expr;) => {
            std::thread_local!($(#[$doc])* static $name: $type = const { $value });
        };
    }
    pub(crate) use per_thread;
}

#[cfg(all(test, loom))]
mod implementation {
    pub(super) use loom::cell::UnsafeCell as RawUnsafeCell;
    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
    pub(super) use loom::sync::{Condvar as RawCondvar, Mutex as RawMutex};
    pub(crate) use loom::{hint::spin_loop, sync::MutexGuard, thread};

    macro_rules! per_thread {
        ($(#[$doc:meta])* static $name:ident: $type:ty = $value:expr;) => {
            loom::thread_local!($(#[$doc])* static $name: $type = $value);
        };
    }
    pub(crate) use per_thread;
}

/// The machine of `checks/simulate`.
#[cfg(simulated)]
mod implementation {
    pub(crate) use machine::sync::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
    pub(super) use machine::sync::{
        Condvar as RawCondvar, Mutex as RawMutex, UnsafeCell as RawUnsafeCell,
    };
    pub(crate) use machine::{per_thread, sync::MutexGuard, sync::spin_loop, thread};
}

/// A cell whose accesses loom checks for races. Use each pointer at once.
pub(crate) struct UnsafeCell<T>(RawUnsafeCell<T>);

impl<T> UnsafeCell<T> {
    #[inline(always)]
    pub(crate) fn new(value: T) -> Self {
        Self(RawUnsafeCell::new(value))
    }

    #[inline(always)]
    pub(crate) fn for_reading(&self) -> *const T {
        #[cfg(any(all(test, loom), simulated))]
        return self.0.with(|pointer| pointer);
        #[cfg(not(any(all(test, loom), simulated)))]
        self.0.get()
    }

    #[inline(always)]
    pub(crate) fn for_writing(&self) -> *mut T {
        #[cfg(any(all(test, loom), simulated))]
        return self.0.with_mut(|pointer| pointer);
        #[cfg(not(any(all(test, loom), simulated)))]
        self.0.get()
    }
}

/// An atomic `Option<&'static T>`. Its loads acquire what its stores release, so `T` is initialised.
pub(crate) struct AtomicRef<T: Sync + 'static>(AtomicPtr<T>);

impl<T: Sync> Default for AtomicRef<T> {
    fn default() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }
}

impl<T: Sync> AtomicRef<T> {
    #[inline(always)]
    pub(crate) fn get(&self) -> Option<&'static T> {
        // SAFETY: it holds null or a `&'static T`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: Option<&'static T>) {
        self.0.store(Self::pointer(value), Release);
    }

    /// Like `set`, but leaves the cache line shared if nothing changes. For a single writer.
    #[inline(always)]
    pub(crate) fn update(&self, value: Option<&'static T>) {
        if self.0.load(Relaxed) != Self::pointer(value) {
            self.set(value);
        }
    }

    #[inline(always)]
    fn pointer(value: Option<&T>) -> *mut T {
        value.map_or(ptr::null(), ptr::from_ref).cast_mut()
    }
}

/// A mutex without poisoning: the pool runs no user code while it holds one.
#[derive(Default)]
pub(crate) struct Mutex<T>(RawMutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(RawMutex::new(value))
    }

    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        self.0.try_lock().ok()
    }
}

#[derive(Default)]
pub(crate) struct Condvar(RawCondvar);

impl Condvar {
    /// In a model a timeout passes at once, after the other threads have had a turn.
    pub(crate) fn wait<T>(&self, guard: MutexGuard<'_, T>, timeout: Option<Duration>) {
        match timeout {
            None => drop(self.0.wait(guard)),
            Some(_) if cfg!(loom) => (drop(guard), thread::yield_now()).1,
            Some(timeout) => drop(self.0.wait_timeout(guard, timeout)),
        }
    }

    pub(crate) fn notify_one(&self) {
        self.0.notify_one();
    }
}
