//! The build time and binary size of one program with 50 pipelines, on each library.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bench_harness::protocol::{Metric, Sample};

use super::build::{executable, release_build, scratch};
use super::options::Options;
use super::results::{Cell, Point, Row};
use crate::workspace::{cargo, root};

const PIPELINES: usize = 50;

/// Two rows: a build from nothing, and a rebuild of the program alone.
pub(super) fn rows(options: &Options) -> Result<Vec<Row>> {
    let facade = root().join("crates/fork-union-iter");
    let libraries = [
        ("rayon", r#""1.12""#.to_owned()),
        ("facade", format!(r#"{{ package = "fork-union-iter", path = {} }}"#, quoted(&facade)?)),
    ];
    let mut rows = vec![
        row("build/clean", "A release build of this many pipelines, library included"),
        row("build/program", "The same with the library already built"),
    ];
    let mut digests = Vec::new();
    for (backend, dependency) in libraries.iter().filter(|(name, _)| options.wants_backend(name)) {
        let package = scratch().join("pipelines").join(backend);
        write_package(&package, dependency)?;
        for row in &mut rows {
            row.cells.push(Cell::new(backend));
        }
        for _ in 0..options.rounds() {
            eprintln!("building {PIPELINES} pipelines on {backend}");
            for (row, clean) in rows.iter_mut().zip([&[][..], &["--package", "pipelines"]]) {
                let (sample, digest) = timed_build(&package, clean)?;
                row.cells.last_mut().expect("a cell was just added").add(sample);
                digests.push(digest);
            }
        }
    }
    ensure!(digests.windows(2).all(|pair| pair[0] == pair[1]), "the pipelines' results differ");
    Ok(rows)
}

fn row(workload: &str, about: &str) -> Row {
    let threads = super::machine::available_cores();
    let point = Point { workload: workload.to_owned(), size: PIPELINES, threads, blocks: None };
    Row { point, about: about.to_owned(), cells: Vec::new() }
}

/// A JSON string is also a TOML one.
fn quoted(path: &Path) -> Result<String> {
    Ok(serde_json::to_string(path)?)
}

fn write_package(package: &Path, dependency: &str) -> Result<()> {
    let source = quoted(&root().join("benches/api/pipelines.rs"))?;
    let manifest = format!(
        "[workspace]\n\
         [package]\nname = \"pipelines\"\nedition = \"2024\"\n\
         [[bin]]\nname = \"pipelines\"\npath = {source}\n\
         [dependencies]\nrayon = {dependency}\n\
         [profile.release]\nstrip = true\n"
    );
    fs::create_dir_all(package)?;
    fs::write(package.join("Cargo.toml"), manifest)?;
    fs::copy(root().join("Cargo.lock"), package.join("Cargo.lock"))?;
    // Resolving and downloading are no part of the build time.
    succeed(cargo().args(["fetch"]).current_dir(package)).map(drop)
}

/// Cleans what `clean` selects, builds, and returns the cost with what the program prints.
fn timed_build(package: &Path, clean: &[&str]) -> Result<(Sample, Vec<u8>)> {
    // Named outright, so that `CARGO_TARGET_DIR` cannot point the clean at a shared directory.
    let target = ["--target-dir", "target"];
    succeed(cargo().args(["clean", "--release"]).args(target).args(clean).current_dir(package))?;
    let start = Instant::now();
    let program = executable(release_build().args(target).current_dir(package))?;
    let values = BTreeMap::from([
        (Metric::Nanos, start.elapsed().as_nanos() as f64),
        (Metric::BinaryBytes, program.metadata()?.len() as f64),
    ]);
    Ok((Sample { values, ..Sample::default() }, succeed(&mut Command::new(program))?))
}

fn succeed(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed: {stderr}");
    Ok(output.stdout)
}
