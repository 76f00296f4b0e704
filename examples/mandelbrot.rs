//! An uneven loop: a row through the Mandelbrot set costs many times more than one that misses it.
//! Writes `mandelbrot.png`, or the file named by the first argument.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;

use fork_union_iter::prelude::*;

const WIDTH: usize = 960;
const HEIGHT: usize = 720;
const PIXEL: f64 = 3.2 / WIDTH as f64;
const MAX_STEPS: u32 = 200;
const INSIDE: Colour = [0; 3];

type Colour = [u8; 3];

/// How long the orbit of a point takes to escape, smoothed between whole steps.
fn escape_time(re: f64, im: f64) -> Option<f64> {
    let (mut x, mut y) = (0.0, 0.0);
    (0..MAX_STEPS).find_map(|step| {
        (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        let squared: f64 = x * x + y * y;
        (squared > 256.0).then(|| f64::from(step) + 4.0 - squared.log2().log2())
    })
}

fn colour(column: usize, row: usize) -> Colour {
    let offset = |index: usize, count: usize| (index as f64 + 0.5 - count as f64 / 2.0) * PIXEL;
    escape_time(offset(column, WIDTH) - 0.7, offset(row, HEIGHT)).map_or(INSIDE, |time| {
        let heat = (time / 50.0).clamp(0.0, 1.0);
        [heat.powf(1.6), heat, 0.2 + 0.7 * heat.sqrt()].map(|share| (share * 255.0) as u8)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut image = vec![INSIDE; WIDTH * HEIGHT];
    image.par_chunks_mut(WIDTH).enumerate().for_each(|(row, pixels)| {
        pixels.iter_mut().enumerate().for_each(|(column, pixel)| *pixel = colour(column, row));
    });

    // The set is symmetric about the real axis, and its area is a little over 1.5.
    assert!(image.chunks(WIDTH).eq(image.chunks(WIDTH).rev()));
    let area = image.par_iter().filter(|&&pixel| pixel == INSIDE).count() as f64 * PIXEL * PIXEL;
    assert!((1.5..1.55).contains(&area), "the area is {area}");

    let path = std::env::args().nth(1).unwrap_or_else(|| "mandelbrot.png".to_owned());
    let file = File::create(&path).map_err(|error| format!("cannot create {path}: {error}"))?;
    let mut encoder = png::Encoder::new(BufWriter::new(file), WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.as_flattened())?;
    writer.finish()?;
    println!("wrote {path}; the set covers an area of {area:.3}");
    Ok(())
}
