//! An inclusive scan in place, in two passes.
//!
//! The first block can be scanned at once, and nothing needs the total of the last. So with one
//! block more than there are threads, each pass has one block for each thread:
//!
//! | | First block | Middle blocks | Last block |
//! |---|---|---|---|
//! | Pass 1 | Scan | Total | |
//! | Pass 2 | | Scan | Scan |

use crate::prelude::*;
use crate::runtime::{current_num_threads, fork};

/// A total is a new value only if its block has two elements, and `T` need not be `Clone`.
const MIN_BLOCK: usize = 2;

pub(super) fn scan<T: Send>(v: &mut [T], op: &(impl Fn(&T, &T) -> T + Sync)) {
    let block = v.len().div_ceil(current_num_threads() + 1).max(MIN_BLOCK);
    let middle_blocks = v.len().div_ceil(block).saturating_sub(2);
    if middle_blocks == 0 {
        return scan_alone(v, op);
    }
    let (first, rest) = v.split_at_mut(block);
    let (middle, last) = rest.split_at_mut(middle_blocks * block);

    let ((), mut carries): (_, Vec<T>) = fork(
        || scan_alone(first, op),
        || middle.par_chunks_mut(block).map(|block| total(block, op)).collect(),
    );
    let first_carry = &mut first[block - 1];
    scan_after(first_carry, &mut carries, op);

    // The middle is the second half again, so that it meets the caches that hold it.
    let (last_carry, carries) = carries.split_last_mut().expect("there is a middle block");
    let carries = crate::iter::once(first_carry).chain(carries);
    let blocks = carries.zip(middle.par_chunks_mut(block));
    fork(
        move || scan_after(last_carry, last, op),
        || blocks.for_each(|(carry, block)| scan_after(carry, block, op)),
    );
}

fn scan_alone<T>(v: &mut [T], op: &impl Fn(&T, &T) -> T) {
    if let [first, rest @ ..] = v {
        scan_after(first, rest, op);
    }
}

/// Scans `v` as if it followed `carry`.
fn scan_after<T>(carry: &T, v: &mut [T], op: &impl Fn(&T, &T) -> T) {
    let mut previous = carry;
    for element in v {
        *element = op(previous, element);
        previous = element;
    }
}

fn total<T>(block: &[T], op: &impl Fn(&T, &T) -> T) -> T {
    block[MIN_BLOCK..].iter().fold(op(&block[0], &block[1]), |total, element| op(&total, element))
}
