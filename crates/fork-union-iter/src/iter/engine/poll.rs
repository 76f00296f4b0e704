//! How often a piece looks at what other pieces have found. A look at shared memory costs as much as
//! a cheap item, and keeps the loop from being unrolled.

/// How many items of a long piece pass between two looks.
pub(super) const GROUP: usize = 16;

/// The items that a piece takes singly first, so that a group never adds much to its time.
const TAKEN_SINGLY: usize = 2 * GROUP;

/// Whether the next items should go as a group, after `singles` went alone. Only items known to be
/// there make one, since asking for others might block.
#[inline]
pub(super) fn is_group_due(singles: usize, items: &impl Iterator) -> bool {
    singles >= TAKEN_SINGLY && items.size_hint().0 >= GROUP
}
