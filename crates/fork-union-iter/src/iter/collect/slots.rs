//! Writing items straight into a vector's spare capacity, from many threads.
//!
//! Safety rests on ownership rather than on what a producer claims. [`Slots`] owns a range of the
//! spare capacity and can only be divided. [`Filled`] owns a range together with the items at its
//! front, and drops them unless it is merged into a neighbour or handed to the vector. So a source
//! that lies about its length causes a panic, and a panic drops each written item once.

use std::marker::PhantomData;
use std::mem::{self, MaybeUninit};
use std::ptr::{self, NonNull};
use std::slice;

use crate::iter::engine::{Place, Sink, SinkConsumer};

pub(super) type SlotConsumer<'v, T> = SinkConsumer<'v, Writing<'v>, Slots<'v, T>>;

/// Appends the items that `drive` sends to its consumer, which has room for `room` of them, and
/// closes the gaps that pieces with too few items leave. Returns how many there were.
pub(super) fn append_with<T: Send>(
    vec: &mut Vec<T>,
    room: usize,
    drive: impl for<'v> FnOnce(SlotConsumer<'v, T>) -> Filled<'v, T>,
) -> usize {
    let base = NonNull::from(&mut vec.spare_capacity_mut()[..room]).cast();
    let slots = Slots { base, start: 0, end: room, brand: PhantomData };
    let filled = drive(SinkConsumer { sink: &Writing(PhantomData), place: slots });
    assert!(filled.slots.start == 0 || filled.len == 0, "{OUT_OF_ORDER}");
    let added = filled.len;
    mem::forget(filled);
    // SAFETY: the brand shows that `filled` came from this vector's spare capacity. It starts there
    // and owned `added` items, which now belong to the vector alone.
    unsafe { vec.set_len(vec.len() + added) };
    added
}

const OUT_OF_ORDER: &str = "a parallel iterator lost or reordered the pieces of a collection";

/// Sole access to the uninitialised slots `start..end`, counted from `base`.
pub(super) struct Slots<'v, T> {
    base: NonNull<T>,
    start: usize,
    end: usize,
    /// Invariant in `'v`, which is unique to one call of `append_with`, so that all values of one
    /// type share one `base`.
    brand: PhantomData<(&'v mut &'v (), *mut T)>,
}

// SAFETY: like `&mut [T]`, it is the only way to reach its slots.
unsafe impl<T: Send> Send for Slots<'_, T> {}

impl<T: Send> Place for Slots<'_, T> {
    #[inline]
    fn split_at(self, index: usize) -> (Self, Self) {
        assert!(index <= self.end - self.start, "a parallel iterator was split past its length");
        let middle = self.start + index;
        (Self { end: middle, ..self }, Self { start: middle, ..self })
    }

    fn split_off_left(&self) -> Self {
        panic!("a parallel iterator that reports a length must split by index")
    }
}

/// Slots of which the first `len` hold items.
pub(super) struct Filled<'v, T> {
    slots: Slots<'v, T>,
    len: usize,
}

impl<T> Filled<'_, T> {
    fn slot(&self, offset: usize) -> *mut T {
        self.slots.base.as_ptr().wrapping_add(self.slots.start + offset)
    }

    fn vacant(&mut self) -> (&mut [MaybeUninit<T>], &mut usize) {
        let room = self.slots.end - self.slots.start - self.len;
        // SAFETY: these are the owned slots after the items, inside the vector's allocation.
        (unsafe { slice::from_raw_parts_mut(self.slot(self.len).cast(), room) }, &mut self.len)
    }
}

impl<T> Drop for Filled<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the first `len` slots hold items that nothing else owns.
        unsafe { ptr::slice_from_raw_parts_mut(self.slot(0), self.len).drop_in_place() }
    }
}

pub(super) struct Writing<'v>(PhantomData<&'v ()>);

impl<'v, T: Send> Sink<T> for Writing<'v> {
    type Place = Slots<'v, T>;
    type State = Filled<'v, T>;
    type Output = Filled<'v, T>;
    const HAS_STATE: bool = false;
    const STORES: bool = true;

    fn start(&self, slots: Slots<'v, T>) -> Filled<'v, T> {
        Filled { slots, len: 0 }
    }

    #[inline]
    fn push(&self, mut filled: Filled<'v, T>, item: T) -> Filled<'v, T> {
        let (vacant, len) = filled.vacant();
        vacant.first_mut().unwrap_or_else(|| overfull()).write(item);
        *len += 1;
        filled
    }

    #[inline]
    fn feed(&self, mut filled: Filled<'v, T>, items: impl Iterator<Item = T>) -> Filled<'v, T> {
        let (vacant, len) = filled.vacant();
        fill(vacant, len, items);
        filled
    }

    fn finish(&self, filled: Filled<'v, T>) -> Filled<'v, T> {
        filled
    }

    fn merge(&self, mut left: Filled<'v, T>, mut right: Filled<'v, T>) -> Filled<'v, T> {
        if left.slots.end != right.slots.start {
            // Only pieces that were skipped after a stop may lie between the two.
            assert!(right.len == 0, "{OUT_OF_ORDER}");
            return left;
        }
        let moved = mem::take(&mut right.len);
        if left.slots.start + left.len != right.slots.start {
            // SAFETY: the two own one unbroken range, which holds both the source and the target.
            // `right` has given its items up, and nothing unwinds before `left` has them.
            unsafe { ptr::copy(right.slot(0), left.slot(left.len), moved) };
        }
        left.slots.end = right.slots.end;
        left.len += moved;
        left
    }
}

/// Writes `items` to the front of `vacant` and adds their number to `len`, also on a panic.
///
/// As a parameter, `vacant` is known to overlap nothing that the items are computed from, which the
/// loop needs in order to vectorize. Inlining would lose that.
#[inline(never)]
fn fill<T>(vacant: &mut [MaybeUninit<T>], len: &mut usize, items: impl Iterator<Item = T>) {
    let mut tally = Tally { written: 0, len };
    items.for_each(|item| {
        vacant.get_mut(tally.written).unwrap_or_else(|| overfull()).write(item);
        tally.written += 1;
    });
}

struct Tally<'a> {
    written: usize,
    len: &'a mut usize,
}

impl Drop for Tally<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.len += self.written;
    }
}

#[cold]
fn overfull() -> ! {
    panic!("a parallel iterator yielded too many values for the length it reported")
}
