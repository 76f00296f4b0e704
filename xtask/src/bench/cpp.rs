//! The part of `--peers` that is written in C++: `benches/cpp` on each of its backends.

use std::{env, fs};

use anyhow::{Context, Result};
use bench_harness::protocol::Metric;

use super::build::{self, Built};
use super::options::Options;
use super::program::Program;
use super::report::{Column, Contest, Page, units};
use super::results::{Point, Results, Row};

/// Starts the name of each of its workloads, and of each backend but the header.
const PREFIX: &str = "cpp-";
const HEADER: &str = "cpp";
const SERIAL: &str = "cpp-serial";

/// Each is a feature of `benches/cpp`.
const BACKENDS: &[&str] =
    &[SERIAL, HEADER, "cpp-forkunion", "cpp-openmp", "cpp-onetbb", "cpp-taskflow"];

pub(super) fn add_programs(built: &mut Built, options: &Options) {
    built.add_optional(BACKENDS, options, program);
}

fn program(backend: &str) -> Result<Program> {
    let mut cargo = build::release_build();
    let built = build::executable(cargo.args(["--package", "bench-cpp", "--features", backend]))?;
    // The next backend's build takes its place.
    let kept = build::scratch().join(backend).with_extension(env::consts::EXE_EXTENSION);
    let copied = fs::create_dir_all(build::scratch()).and_then(|()| fs::copy(built, &kept));
    copied.with_context(|| format!("cannot write {}", kept.display()))?;
    Ok(Program::new(kept))
}

/// Takes the C++ rows, which come last, off the page. Their backends fit none of its other tables.
pub(super) fn take_rows<'a>(page: &mut Page<'a>) -> &'a [Row] {
    let start = page.rows.partition_point(|row| !row.point.workload.starts_with(PREFIX));
    let (others, cpp) = page.rows.split_at(start);
    page.rows = others;
    cpp
}

pub(super) fn report<'a>(page: &mut Page<'a>, rows: &'a [Row]) {
    let in_rust = std::mem::replace(&mut page.rows, rows);
    page.figures("Time per step in C++", Metric::Nanos, BACKENDS);

    let rivals = BACKENDS.iter().filter(|backend| **backend != HEADER);
    let over = rivals.map(|rival| Contest::new(&rival[PREFIX.len()..], HEADER, rival).column());
    // The serial loops show how much of the difference is the two compilers'.
    let over_rust = |header, cpp_backend, rust_backend| {
        Column::new(header, move |row| {
            let twin = twin_of(&row.point, in_rust)?;
            let nanos = |row: &Row, backend| Some(row.figure(backend, Metric::Nanos)?.median);
            Some(units::times(nanos(twin, rust_backend)? / nanos(row, cpp_backend)?))
        })
    };
    let languages = [
        over_rust("the core from Rust", HEADER, "core"),
        over_rust("(serial C++ over serial Rust)", SERIAL, "serial"),
    ];
    page.grid("Speed-up of the C++ header over", rows, over.chain(languages));
    page.rows = in_rust;
}

/// The figures for `docs/cpp.md`, if the run has any C++ rows.
pub(super) fn summary(results: &Results) -> Option<String> {
    let mut page = Page::new(&results.rows, true);
    let rows = Some(take_rows(&mut page)).filter(|rows| !rows.is_empty())?;
    page.paragraph(
        "The machine and the run are those of [the pool's figures](benchmarks.md#the-pool).",
    );
    report(&mut page, rows);
    Some(page.finish())
}

fn twin_of<'a>(point: &Point, in_rust: &'a [Row]) -> Option<&'a Row> {
    let wanted = (point.workload.strip_prefix(PREFIX)?, point.size, point.threads, None);
    in_rust.iter().find(|Row { point, .. }| {
        (point.workload.as_str(), point.size, point.threads, point.blocks) == wanted
    })
}
