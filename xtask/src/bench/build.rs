//! Building the benchmark programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::options::Options;
use super::program::Program;
use crate::workspace::{cargo, root};

/// The programs of a suite.
pub(super) struct Built {
    pub(super) programs: Vec<Program>,
    pub(super) skipped: Vec<Skipped>,
}

/// A peer that could not be built.
#[derive(Debug, Serialize)]
pub(super) struct Skipped {
    pub(super) backend: &'static str,
    pub(super) reason: String,
}

impl From<Vec<Program>> for Built {
    fn from(programs: Vec<Program>) -> Self {
        Self { programs, skipped: Vec::new() }
    }
}

impl Built {
    /// Builds those of the suite's peers that the options ask for. One that fails is skipped.
    pub(super) fn add_peers(&mut self, options: &Options, build: fn(&str) -> Result<Program>) {
        self.add_optional(options.suite.peers, options, build);
    }

    /// The same for any backends that are built only for `--peers`, or when named.
    pub(super) fn add_optional(
        &mut self,
        backends: &[&'static str],
        options: &Options,
        build: fn(&str) -> Result<Program>,
    ) {
        let asked_for = options.peers || !options.backend.is_empty();
        for &backend in backends.iter().filter(|peer| asked_for && options.wants_backend(peer)) {
            eprintln!("building {backend}");
            match build(backend) {
                Ok(program) => self.programs.push(program),
                Err(error) => {
                    eprintln!("skipping {backend}: {error:#}");
                    self.skipped.push(Skipped { backend, reason: format!("{error:#}") });
                }
            }
        }
    }
}

/// The program of the workspace's package `name`.
pub(super) fn member(name: &str) -> Result<Program> {
    let mut build = release_build();
    build.args(["--package", name, "--bin", name]).stderr(Stdio::inherit());
    executable(&mut build).map(Program::new).with_context(|| format!("cannot build {name}"))
}

/// The program of the package at `directory` in `benches`, which is a workspace of its own.
pub(super) fn outsider(directory: &str) -> Result<Program> {
    let manifest = root().join("benches").join(directory).join("Cargo.toml");
    let mut build = release_build();
    build.arg("--manifest-path").arg(manifest).stderr(Stdio::inherit());
    // Shared, so that a crate which does not depend on Rayon is built once for both libraries.
    build.arg("--target-dir").arg(scratch().join("outsiders"));
    let program = executable(&mut build).map(Program::new);
    program.with_context(|| format!("cannot build benches/{directory}"))
}

/// The twin of `benches/NAME` on the facade, with the versions that `lock_file` gives the original.
pub(super) fn patched(name: &str, lock_file: &str) -> Result<Program> {
    let directory = format!("patched/{name}");
    // Cargo swaps Rayon out of the copy, and keeps every other version.
    let original = root().join(lock_file);
    let copy = root().join("benches").join(&directory).join("Cargo.lock");
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if modified(&copy) < modified(&original) {
        fs::write(&copy, fs::read(&original)?).context("cannot copy Cargo.lock")?;
    }
    outsider(&directory)
}

/// The program `name` of `benches/peers`.
pub(super) fn peer(name: &str) -> Result<Program> {
    let mut build = release_build();
    build.args(["--package", "bench-peers", "--bin", name, "--features", name]);
    executable(&mut build).map(Program::new)
}

/// Where the builds that are not the workspace's own go.
pub(super) fn scratch() -> PathBuf {
    root().join("target/bench")
}

pub(super) fn release_build() -> Command {
    let mut build = cargo();
    build.args(["build", "--release", "--message-format=json-render-diagnostics"]);
    // Set in the environment, it would cut the code into more units and so change what is inlined.
    build.env("CARGO_INCREMENTAL", "0");
    build
}

/// Runs a [`release_build`] of one program, and returns where Cargo put it.
pub(super) fn executable(build: &mut Command) -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Message {
        executable: Option<PathBuf>,
    }

    let output = build.output().context("cannot run Cargo")?;
    ensure!(output.status.success(), "{}", complaint(&String::from_utf8_lossy(&output.stderr)));
    let mut messages = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Message>();
    messages.find_map(|message| message.ok()?.executable).context("Cargo named no executable")
}

/// Cargo's first error, and its last line, which for a build script holds the cause.
fn complaint(stderr: &str) -> String {
    let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
    match (lines.find(|line| line.starts_with("error")), lines.next_back()) {
        (Some(first), Some(last)) => format!("{first} ({last})"),
        (Some(first), None) => first.to_owned(),
        (None, _) => "Cargo failed".to_owned(),
    }
}
