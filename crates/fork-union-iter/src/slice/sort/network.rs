//! Sorting networks for short slices.
//!
//! A network makes the same comparisons on any input, so it has no branch to mispredict and an
//! inconsistent order cannot lead it astray. Reading it from a table keeps each sort's code small.

/// The longest slice that has a network.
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
