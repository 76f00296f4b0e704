//! Inputs that repeat from run to run. Each takes the number of items.

use bench_harness::scramble;

/// Random integers below 2³², so that their sum fits.
pub fn integers(len: usize) -> Vec<u64> {
    (0..len as u64).map(|index| scramble(index) >> 32).collect()
}

/// Random floats from -2 to 2, all whole, so that sums are exact in any order.
pub fn floats(len: usize) -> Vec<f32> {
    seeded_floats(len, 0)
}

/// Two unrelated vectors like [`floats`].
pub fn float_pair(len: usize) -> (Vec<f32>, Vec<f32>) {
    (floats(len), seeded_floats(len, 1 << 40))
}

fn seeded_floats(len: usize, seed: u64) -> Vec<f32> {
    (0..len as u64).map(|index| (scramble(seed + index) % 5) as f32 - 2.0).collect()
}

/// [`integers`] in about as many rows as columns.
pub fn rows(len: usize) -> Vec<Vec<u64>> {
    integers(len).chunks(len.isqrt()).map(<[u64]>::to_vec).collect()
}

/// That many characters of words and lines, a few of them not ASCII.
pub fn text(len: usize) -> String {
    let character = |index| match scramble(index) % 64 {
        0 => '\n',
        1..=10 => ' ',
        11 => 'é',
        letter => char::from(b'a' + (letter % 8) as u8),
    };
    (0..len as u64).map(character).collect()
}
