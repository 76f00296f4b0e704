//! jpeg-decoder spawns rows of blocks into a scope as it reads them, then loops over lines.
//! texpresso runs one loop over rows of blocks, whose cost follows the picture.

use bench_harness::scramble;
use jpeg_encoder::{ColorType, Encoder};
use texpresso::{Algorithm, Format, Params};

use crate::{Program, hash};

/// A square of RGBA pixels: smooth gradients, with grain that grows towards the bottom.
fn picture(side: usize) -> Vec<u8> {
    let pixel = |index: usize| {
        let (x, y) = (index % side * 192 / side, index / side * 192 / side);
        let grain = scramble(index as u64) as usize % (1 + y / 8);
        [x + grain, y + grain, (x + y) / 2, 255].map(|level| level as u8)
    };
    (0..side * side).flat_map(pixel).collect()
}

pub(super) struct Decoding {
    file: Vec<u8>,
    pixels: Vec<u8>,
}

impl Program for Decoding {
    const CRATE: &str = "jpeg-decoder";
    const ABOUT: &str = "Decoding a JPEG this many pixels square";
    // It decodes blocks on the calling thread up to 128 pixels square.
    const SIZES: &[usize] = &[160, 768];
    const MAX_SIZE: usize = 1 << 13;

    fn new(side: usize) -> Self {
        let mut file = Vec::new();
        Encoder::new(&mut file, 85)
            .encode(&picture(side), side as u16, side as u16, ColorType::Rgba)
            .expect("the picture has the size given");
        Self { file, pixels: Vec::new() }
    }

    fn step(&mut self) {
        let mut decoder = jpeg_decoder::Decoder::new(self.file.as_slice());
        self.pixels = decoder.decode().expect("the encoder wrote a valid file");
    }

    fn answer(&self) -> u64 {
        hash(&self.pixels)
    }
}

pub(super) struct Compression {
    side: usize,
    pixels: Vec<u8>,
    blocks: Vec<u8>,
}

impl Program for Compression {
    const CRATE: &str = "texpresso";
    const ABOUT: &str = "Compressing a texture this many pixels square to BC1";
    const SIZES: &[usize] = &[32, 384];
    const MAX_SIZE: usize = 1 << 13;

    fn new(side: usize) -> Self {
        let blocks = vec![0; Format::Bc1.compressed_size(side, side)];
        Self { side, pixels: picture(side), blocks }
    }

    fn step(&mut self) {
        let params = Params { algorithm: Algorithm::RangeFit, ..Params::default() };
        Format::Bc1.compress(&self.pixels, self.side, self.side, params, &mut self.blocks);
    }

    fn answer(&self) -> u64 {
        hash(&self.blocks)
    }
}
