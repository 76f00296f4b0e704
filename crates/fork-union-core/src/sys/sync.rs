//! Every atomic, lock, thread-local and park that the scheduler uses, so that the loom models and
//! the operation counts run the real code.

use std::sync::{PoisonError, TryLockError};

pub(crate) use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};

pub(crate) use implementation::*;

#[cfg(not(all(test, loom)))]
mod implementation {
    #[cfg(test)]
    pub(crate) use crate::sys::counted::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
    #[cfg(not(test))]
    pub(crate) use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};

    pub(crate) use std::sync::{MutexGuard, atomic::fence};
    pub(crate) use std::thread::{self, park_timeout};
    pub(super) use std::{cell::UnsafeCell as RawUnsafeCell, sync::Mutex as RawMutex};

    /// Marks a `SeqCst` write that must precede the `SeqCst` load after it. The language already
    /// promises that; loom models it only for fences.
    #[inline(always)]
    pub(crate) fn write_then_read() {}

    macro_rules! per_thread {
        (static $name:ident: $type:ty = $value:expr;) => {
            std::thread_local!(static $name: $type = const { $value });
        };
    }
    pub(crate) use per_thread;
}

#[cfg(all(test, loom))]
mod implementation {
    pub(crate) use loom::sync::MutexGuard;
    pub(crate) use loom::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize, fence};
    pub(super) use loom::{cell::UnsafeCell as RawUnsafeCell, sync::Mutex as RawMutex};

    /// Loom forgets a thread's park token when that thread waits for a lock or yields, which looks
    /// like a lost wake-up. This keeps a copy where loom does not see it.
    pub(crate) mod thread {
        use std::sync::Arc;
        use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

        pub(crate) use loom::thread::{Builder, JoinHandle, ThreadId, yield_now};

        loom::thread_local!(static TOKEN: Arc<AtomicBool> = Arc::default());

        #[derive(Clone)]
        pub(crate) struct Thread(loom::thread::Thread, Arc<AtomicBool>);

        impl Thread {
            pub(crate) fn id(&self) -> ThreadId {
                self.0.id()
            }

            pub(crate) fn unpark(&self) {
                self.1.store(true, Relaxed); // A model has one real thread.
                self.0.unpark();
            }
        }

        pub(crate) fn current() -> Thread {
            Thread(loom::thread::current(), TOKEN.with(Arc::clone))
        }

        pub(crate) fn park() {
            let Thread(_, token) = current();
            if !token.load(Relaxed) {
                loom::thread::park();
            }
            token.store(false, Relaxed);
        }
    }

    pub(crate) fn write_then_read() {
        fence(super::SeqCst);
    }

    /// Never times out, so that a model fails where only a timeout would hide a lost wake-up.
    pub(crate) fn park_timeout(_: std::time::Duration) {
        thread::park();
    }

    macro_rules! per_thread {
        (static $name:ident: $type:ty = $value:expr;) => {
            loom::thread_local!(static $name: $type = $value);
        };
    }
    pub(crate) use per_thread;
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
        #[cfg(all(test, loom))]
        return self.0.with(|pointer| pointer);
        #[cfg(not(all(test, loom)))]
        self.0.get()
    }

    #[inline(always)]
    pub(crate) fn for_writing(&self) -> *mut T {
        #[cfg(all(test, loom))]
        return self.0.with_mut(|pointer| pointer);
        #[cfg(not(all(test, loom)))]
        self.0.get()
    }
}

/// A mutex without poisoning: the pool runs no user code while it holds one.
#[derive(Default)]
pub(crate) struct Mutex<T>(RawMutex<T>);

impl<T> Mutex<T> {
    #[inline]
    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}
