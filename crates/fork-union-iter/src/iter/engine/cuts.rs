//! What the parts of a chain, and so the whole, make of being cut into more pieces or fewer.

use std::mem;

use fork_union_core::divide::Cuts;

/// The most bytes that cost less to set up and merge than a piece costs anyway.
const SMALL_TOTAL_BYTES: usize = 128;

/// For a running total of type `T`, whose grouping may show in the result.
pub(crate) const fn cuts_of_total<T>() -> Cuts {
    let is_plain = size_of::<T>() <= SMALL_TOTAL_BYTES && !mem::needs_drop::<T>();
    if is_plain { Cuts::Cheap } else { Cuts::Significant }
}

/// For a chain with both parts. If cuts cost much in one and show in the other, they do both.
#[inline]
pub(crate) fn cuts_of_both(a: Cuts, b: Cuts) -> Cuts {
    match (a, b) {
        (Cuts::Invisible, other) | (other, Cuts::Invisible) => other,
        _ if a == b => a,
        _ => Cuts::Significant,
    }
}
