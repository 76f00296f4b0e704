//! What reductions do differently for the primitive numbers. The tests on types fold to constants.

use std::any::type_name;

use fork_union_core::divide::Cuts;

/// How many floats are combined with each other before they join the running total.
const GROUP: usize = 8;

#[inline]
pub(super) fn is_float<T>() -> bool {
    matches!(type_name::<T>(), "f32" | "f64")
}

#[inline]
pub(super) fn cuts_of_sum<T>() -> Cuts {
    match type_name::<T>() {
        "u8" | "u16" | "u32" | "u64" | "u128" | "usize" => Cuts::Invisible,
        "i8" | "i16" | "i32" | "i64" | "i128" | "isize" => Cuts::Invisible,
        _ if is_float::<T>() => Cuts::Cheap,
        _ => Cuts::Significant,
    }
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
