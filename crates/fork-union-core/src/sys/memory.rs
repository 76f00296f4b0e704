//! Fallible allocation, in a form that keeps the allocator out of the pool's type.

use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::{Arc, Weak};

/// Somewhere to put a pool's state.
pub(crate) trait Memory {
    /// Moves `items` into a new allocation, or returns `None` if there is no room.
    fn place<T: Send + Sync + 'static>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Option<Placed<T>>;
}

/// An immutable slice that lives as long as any clone of this.
pub(crate) struct Placed<T> {
    items: NonNull<[T]>,
    owner: Arc<dyn Send + Sync>,
}

// SAFETY: this is an `Arc<Vec<T>>`, in an allocator that is `Send + Sync`.
unsafe impl<T: Send + Sync> Send for Placed<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send + Sync> Sync for Placed<T> {}

impl<T> Clone for Placed<T> {
    fn clone(&self) -> Self {
        Self { items: self.items, owner: Arc::clone(&self.owner) }
    }
}

impl<T> Deref for Placed<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the owning vector is untouched until `self` drops, so its buffer stays in place.
        unsafe { self.items.as_ref() }
    }
}

impl<T> Placed<T> {
    pub(crate) fn downgrade(&self) -> WeakPlaced<T> {
        WeakPlaced { items: self.items, owner: Arc::downgrade(&self.owner) }
    }
}

/// A [`Placed`] that does not keep its items alive.
pub(crate) struct WeakPlaced<T> {
    items: NonNull<[T]>,
    owner: Weak<dyn Send + Sync>,
}

// SAFETY: this is a `Weak<Vec<T>>`, in an allocator that is `Send + Sync`.
unsafe impl<T: Send + Sync> Send for WeakPlaced<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send + Sync> Sync for WeakPlaced<T> {}

impl<T> WeakPlaced<T> {
    pub(crate) fn upgrade(&self) -> Option<Placed<T>> {
        Some(Placed { items: self.items, owner: self.owner.upgrade()? })
    }
}

macro_rules! fill {
    ($vector:expr, $items:expr) => {{
        let mut vector = $vector;
        vector.try_reserve_exact($items.len()).ok()?;
        vector.extend($items);
        let owner = Arc::new(vector);
        Some(Placed { items: NonNull::from(owner.as_slice()), owner })
    }};
}

/// The global allocator.
pub(crate) struct Heap;

impl Memory for Heap {
    fn place<T: Send + Sync + 'static>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Option<Placed<T>> {
        fill!(Vec::new(), items)
    }
}

/// An allocator of the user's.
#[cfg(feature = "allocator-api2")]
pub(crate) struct Custom<A>(pub(crate) A);

#[cfg(feature = "allocator-api2")]
impl<A: allocator_api2::alloc::Allocator + Clone + Send + Sync + 'static> Memory for Custom<A> {
    fn place<T: Send + Sync + 'static>(
        &self,
        items: impl ExactSizeIterator<Item = T>,
    ) -> Option<Placed<T>> {
        fill!(allocator_api2::vec::Vec::new_in(self.0.clone()), items)
    }
}
