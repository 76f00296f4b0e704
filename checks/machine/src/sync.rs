//! Stands in for the atomics, cells and locks that the scheduler uses. Atomics and cells are as large
//! as std's, so that the same things share a cache line.
#![expect(missing_docs, reason = "each item means what std's does")]

use std::ops::{Deref, DerefMut};
use std::sync::atomic::{self, Ordering, Ordering::Relaxed};
use std::sync::{LockResult, PoisonError, TryLockError, TryLockResult};
use std::time::Duration;

use crate::cache::{self, Access};
use crate::kernel;

pub fn spin_loop() {
    kernel::spend(|costs| costs.pause);
}

pub fn fence(_: Ordering) {
    kernel::with(|machine| machine.threads[machine.running].fence(&machine.setup.costs));
}

/// Reclaims its cache line when dropped. It has no type parameter, which would burden the drop check.
#[derive(Debug, Default)]
struct Reclaim;

impl Drop for Reclaim {
    fn drop(&mut self) {
        cache::reclaim(self);
    }
}

macro_rules! atomic {
    ($name:ident $(<$item:ident>)?, $value:ty, $($update:ident)*) => {
        #[derive(Debug)]
        #[repr(C)]
        pub struct $name $(<$item>)? (Reclaim, atomic::$name $(<$item>)?);

        impl $(<$item>)? Default for $name $(<$item>)? {
            fn default() -> Self {
                Self(Reclaim, Default::default())
            }
        }

        impl $(<$item>)? $name $(<$item>)? {
            pub const fn new(value: $value) -> Self {
                Self(Reclaim, atomic::$name::new(value))
            }

            pub fn load(&self, order: Ordering) -> $value {
                cache::access(self, Access::Load);
                self.1.load(order)
            }

            pub fn store(&self, value: $value, order: Ordering) {
                cache::access(self, Access::Store);
                self.1.store(value, order);
            }

            pub fn compare_exchange(
                &self,
                current: $value,
                new: $value,
                success: Ordering,
                failure: Ordering,
            ) -> Result<$value, $value> {
                cache::access(self, Access::Update);
                self.1.compare_exchange(current, new, success, failure)
            }

            $(pub fn $update(&self, value: $value, order: Ordering) -> $value {
                cache::access(self, Access::Update);
                self.1.$update(value, order)
            })*
        }
    };
}

atomic!(AtomicBool, bool, swap fetch_and fetch_or);
atomic!(AtomicPtr<T>, *mut T, swap);
atomic!(AtomicU64, u64, swap fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_max fetch_min);
atomic!(AtomicUsize, usize, swap fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_max fetch_min);

#[derive(Debug)]
#[repr(C)]
pub struct UnsafeCell<T>(Reclaim, std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    pub fn new(value: T) -> Self {
        Self(Reclaim, std::cell::UnsafeCell::new(value))
    }

    pub fn with<R>(&self, body: impl FnOnce(*const T) -> R) -> R {
        cache::access(self, Access::Load);
        body(self.1.get())
    }

    pub fn with_mut<R>(&self, body: impl FnOnce(*mut T) -> R) -> R {
        cache::access(self, Access::Store);
        body(self.1.get())
    }
}

/// A thread that finds it locked spins.
#[derive(Debug, Default)]
pub struct Mutex<T> {
    is_locked: AtomicBool,
    value: std::cell::UnsafeCell<T>,
}

// SAFETY: only the guard reaches the value, and `is_locked` allows one guard at a time.
unsafe impl<T: Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    pub fn new(value: T) -> Self {
        Self { is_locked: AtomicBool::new(false), value: value.into() }
    }

    pub fn lock(&self) -> LockResult<MutexGuard<'_, T>> {
        Ok(self.acquire())
    }

    pub fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
        let is_held = self.is_locked.swap(true, Ordering::Acquire);
        if is_held { Err(TryLockError::WouldBlock) } else { Ok(MutexGuard(self)) }
    }

    pub(crate) fn acquire(&self) -> MutexGuard<'_, T> {
        while self.is_locked.swap(true, Ordering::Acquire) {
            while self.is_locked.load(Relaxed) {
                spin_loop();
            }
        }
        MutexGuard(self)
    }
}

#[derive(Debug)]
pub struct MutexGuard<'a, T>(&'a Mutex<T>);

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: this is the mutex's only guard.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the mutex's only guard.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    fn drop(&mut self) {
        self.0.is_locked.swap(false, Ordering::Release);
    }
}

/// For one waiter at a time.
#[derive(Debug, Default)]
pub struct Condvar(std::sync::Mutex<Option<usize>>);

impl Condvar {
    pub fn wait<'a, T>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        self.wait_timeout(guard, Duration::MAX)
    }

    pub fn wait_timeout<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        time: Duration,
    ) -> MutexGuard<'a, T> {
        let mutex = guard.0;
        // No other thread runs between the unlocking write and the sleep.
        drop(guard);
        let earlier = self.replace_waiter(Some(crate::thread::current().id()));
        assert!(earlier.is_none(), "two threads wait on one condition variable");
        crate::thread::sleep(time);
        self.replace_waiter(None);
        mutex.acquire()
    }

    pub fn notify_one(&self) {
        if let Some(id) = self.replace_waiter(None) {
            kernel::with(|machine| machine.wake(id));
        }
    }

    fn replace_waiter(&self, waiter: Option<usize>) -> Option<usize> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), waiter)
    }
}
