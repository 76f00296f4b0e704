//! Building the benchmark programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::options::{Options, Suite};
use super::program::Program;
use crate::workspace::{cargo, root};

/// Each is a feature, a program and a backend of `benches/peers`.
pub(super) const PEERS: [&str; 8] =
    ["forkunion", "micropool", "paralight", "chili", "openmp", "tokio", "smol", "std-threads"];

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

pub(super) fn programs(options: &Options) -> Result<Built> {
    let mut built = Built { programs: Vec::new(), skipped: Vec::new() };
    if options.suite != Suite::Api {
        built.programs.push(member("bench-pool")?);
    }
    if options.suite != Suite::Pool {
        built.programs.extend([member("bench-api")?, patched_api()?]);
        return Ok(built);
    }
    let asked_for = options.peers || !options.backend.is_empty();
    for backend in PEERS.into_iter().filter(|peer| asked_for && options.wants_backend(peer)) {
        eprintln!("building {backend}");
        match peer(backend) {
            Ok(program) => built.programs.push(program),
            Err(error) => {
                eprintln!("skipping {backend}: {error:#}");
                built.skipped.push(Skipped { backend, reason: format!("{error:#}") });
            }
        }
    }
    Ok(built)
}

fn member(name: &str) -> Result<Program> {
    let mut build = release_build();
    build.args(["--package", name, "--bin", name]).stderr(Stdio::inherit());
    executable(&mut build).map(Program::new).with_context(|| format!("cannot build {name}"))
}

fn patched_api() -> Result<Program> {
    let package = root().join("benches/patched");
    // Cargo swaps Rayon out of the copy, and keeps every other version as the workspace has it.
    let (original, copy) = (root().join("Cargo.lock"), package.join("Cargo.lock"));
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    if modified(&copy) < modified(&original) {
        fs::write(&copy, fs::read(&original)?).context("cannot copy Cargo.lock")?;
    }
    let mut build = release_build();
    build.arg("--manifest-path").arg(package.join("Cargo.toml"));
    build.arg("--target-dir").arg(scratch().join("patched")).stderr(Stdio::inherit());
    executable(&mut build).map(Program::new).context("cannot build the API suite on the facade")
}

fn peer(name: &str) -> Result<Program> {
    let mut build = release_build();
    build.args(["--package", "bench-peers", "--bin", name, "--features", name]);
    // micropool needs takecell 0.1.2, which declares Rust 1.96 but builds on 1.95.
    executable(build.arg("--ignore-rust-version")).map(Program::new)
}

/// Where the builds that are not the workspace's own go.
pub(super) fn scratch() -> PathBuf {
    root().join("target/bench")
}

pub(super) fn release_build() -> Command {
    let mut build = cargo();
    build.args(["build", "--release", "--message-format=json-render-diagnostics"]);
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
