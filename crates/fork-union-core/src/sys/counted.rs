//! Atomics that can record their operations, for the test of how a fork's cost grows with the pool.

use std::cell::RefCell;
use std::sync::atomic::{self, Ordering};

/// One atomic operation.
#[derive(Clone, Copy)]
pub(crate) struct Operation {
    /// The address of its cache line.
    pub(crate) line: usize,
    /// Whether it is a read-modify-write.
    pub(crate) modifies: bool,
}

thread_local!(static LOG: RefCell<Option<Vec<Operation>>> = const { RefCell::new(None) });

/// Starts this thread's record afresh, and returns what it held.
pub(crate) fn restart() -> Vec<Operation> {
    LOG.replace(Some(Vec::new())).unwrap_or_default()
}

fn record<T>(atomic: &T, modifies: bool) -> &T {
    let line = std::ptr::from_ref(atomic).addr() / 64;
    LOG.with_borrow_mut(|log| log.as_mut().map(|log| log.push(Operation { line, modifies })));
    atomic
}

macro_rules! counted {
    ($name:ident $(<$param:ident>)?, $value:ty $(, $modify:ident)*) => {
        pub(crate) struct $name$(<$param>)?(atomic::$name$(<$param>)?);

        impl$(<$param>)? Default for $name$(<$param>)? {
            fn default() -> Self {
                Self(Default::default())
            }
        }

        #[allow(dead_code, reason = "not every type needs every operation")]
        impl$(<$param>)? $name$(<$param>)? {
            pub(crate) fn new(value: $value) -> Self {
                Self(value.into())
            }

            pub(crate) fn load(&self, order: Ordering) -> $value {
                record(&self.0, false).load(order)
            }

            pub(crate) fn store(&self, value: $value, order: Ordering) {
                // A `SeqCst` store is a swap on x86.
                record(&self.0, order == Ordering::SeqCst).store(value, order)
            }

            pub(crate) fn compare_exchange(
                &self, old: $value, new: $value, success: Ordering, failure: Ordering,
            ) -> Result<$value, $value> {
                record(&self.0, true).compare_exchange(old, new, success, failure)
            }

            $(pub(crate) fn $modify(&self, value: $value, order: Ordering) -> $value {
                record(&self.0, true).$modify(value, order)
            })*
        }
    };
}

counted!(AtomicBool, bool, swap);
counted!(AtomicPtr<T>, *mut T, swap);
counted!(AtomicU64, u64, swap, fetch_add, fetch_sub, fetch_or, fetch_and);
counted!(AtomicUsize, usize, swap, fetch_add, fetch_sub);
