//! What reductions do differently for the primitive numbers. The tests on types fold to constants.

use std::any::TypeId;

use fork_union_core::divide::Cuts;

use crate::iter::engine::cuts_of_total;

/// How many floats are combined with each other before they join the running total.
const GROUP: usize = 8;

macro_rules! is_one_of {
    ($type:ty: $($candidate:ty)+) => {
        $(typeid::of::<$type>() == TypeId::of::<$candidate>())||+
    };
}

#[inline]
fn is_float<T>() -> bool {
    is_one_of!(T: f32 f64)
}

#[inline]
pub(super) fn cuts_of_sum<T>() -> Cuts {
    let is_exact = is_one_of!(T: u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
    if is_exact { Cuts::Invisible } else { cuts_of_total::<T>() }
}

/// Folds `items` into a float with `absorb`, for as long as a whole group is known to be there. The
/// rest, or all for any other type of total, go to `finish`.
///
/// The compiler may regroup integer operations itself, but must make each float operation wait for
/// the last. Groups do not wait for each other.
#[inline]
pub(super) fn fold_groups<I: Iterator, S>(
    mut total: S,
    mut items: I,
    absorb: impl Fn(S, Group<'_, I>) -> S,
    finish: impl FnOnce(S, I) -> S,
) -> S {
    while is_float::<S>() && items.size_hint().0 >= GROUP {
        let mut has_ended = false;
        total = absorb(total, Group { items: &mut items, left: GROUP, has_ended: &mut has_ended });
        if has_ended {
            return total;
        }
    }
    finish(total, items)
}

/// Unlike `take`, it leaves a loop with a constant count, which unrolls.
pub(super) struct Group<'a, I> {
    items: &'a mut I,
    left: usize,
    has_ended: &'a mut bool,
}

impl<I: Iterator> Iterator for Group<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        let item = self.items.next();
        *self.has_ended |= item.is_none();
        item
    }
}
