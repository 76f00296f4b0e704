//! Sorting networks for short slices.
//!
//! A network makes the same comparisons on any input, so it has no branch to mispredict and an
//! inconsistent order cannot lead it astray. Reading it from a table keeps each sort's code small.

use std::hint::select_unpredictable;

use super::IsLess;

/// The longest slice that has a network. A power of two, so `% MAX_LEN` replaces a bounds check.
pub(super) const MAX_LEN: usize = 32;

/// The size of the network for `MAX_LEN` elements.
const MAX_PAIRS: usize = 191;

struct Network {
    pairs: [[u8; 2]; MAX_PAIRS],
    size: u8,
}

static NETWORKS: [Network; MAX_LEN + 1] = {
    let mut networks = [const { merge_exchange(0) }; MAX_LEN + 1];
    let mut len = 2;
    while len <= MAX_LEN {
        networks[len] = merge_exchange(len);
        len += 1;
    }
    networks
};

/// Batcher's merge exchange network for `len` elements.
const fn merge_exchange(len: usize) -> Network {
    let mut network = Network { pairs: [[0; 2]; MAX_PAIRS], size: 0 };
    let top_bit = len.next_power_of_two() / 2;
    let mut bit = top_bit;
    while bit > 0 {
        let (mut distance, mut wanted, mut span) = (bit, 0, top_bit);
        while span * 2 > bit {
            let mut low = 0;
            while low + distance < len {
                if low & bit == wanted {
                    network.pairs[network.size as usize] = [low as u8, (low + distance) as u8];
                    network.size += 1;
                }
                low += 1;
            }
            (distance, wanted, span) = (span - bit, bit, span / 2);
        }
        bit /= 2;
    }
    network
}

/// The positions to put in order, in turn, to sort `len` elements. In each pair `low < high < len`.
#[inline]
pub(super) fn pairs(len: usize) -> impl Iterator<Item = (usize, usize)> {
    let network = &NETWORKS[len];
    network.pairs[..network.size.into()].iter().map(|&[low, high]| (low.into(), high.into()))
}

/// A permutation of `0..len`: for each position, where its element comes from.
pub(super) struct Order {
    sources: [u32; MAX_LEN],
    len: usize,
}

impl Order {
    #[inline]
    pub(super) fn sources(&self) -> &[u32] {
        &self.sources[..self.len]
    }
}

/// The order that sorts `v` stably, found by running the network on positions instead of elements.
#[inline]
pub(super) fn stable_order<T>(v: &[T], is_less: &impl IsLess<T>) -> Order {
    let mut sources: [u32; MAX_LEN] = std::array::from_fn(|position| position as u32);
    for (low, high) in pairs(v.len()) {
        let (low, high) = (low % MAX_LEN, high % MAX_LEN);
        let (earlier, later) = (sources[low].min(sources[high]), sources[low].max(sources[high]));
        let inverted = is_less(&v[later as usize], &v[earlier as usize]);
        sources[low] = select_unpredictable(inverted, later, earlier);
        sources[high] = select_unpredictable(inverted, earlier, later);
    }
    Order { sources, len: v.len() }
}

/// Sorts `v` stably with at most one swap an element.
pub(super) fn sort_indirectly<T>(v: &mut [T], is_less: &impl IsLess<T>) {
    let mut order = stable_order(v, is_less);
    permute(v, &mut order.sources, |source| source);
}

/// A position in a slice, stored in as few bytes as the slice's length allows.
pub(super) trait Position: Copy + Ord + Send {
    fn new(position: usize) -> Self;
    fn get(self) -> usize;
}

macro_rules! positions {
    ($($int:ty),*) => {$(
        impl Position for $int {
            #[inline]
            fn new(position: usize) -> Self {
                position as Self
            }

            #[inline]
            fn get(self) -> usize {
                self as usize
            }
        }
    )*};
}

positions!(u32, usize);

/// Moves to each position of `v` the element that the matching entry names as its `source`.
pub(super) fn permute<T, E, P: Position>(
    v: &mut [T],
    entries: &mut [E],
    source: impl Fn(&mut E) -> &mut P,
) {
    for start in 0..v.len() {
        let mut position = start;
        loop {
            // An entry that names itself is in place, so each cycle is walked once.
            let next = std::mem::replace(source(&mut entries[position]), P::new(position)).get();
            if next == start {
                break;
            }
            v.swap(position, next);
            position = next;
        }
    }
}
