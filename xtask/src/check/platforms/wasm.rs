//! Builds `checks/wasm`, and runs it under Node.

use std::process::Command;

use anyhow::Result;

use super::{TARGET_DIR, build_std, cargo, cargo_for, execute, setting};
use crate::workspace;

pub(super) const TARGET: &str = "wasm32-unknown-unknown";

/// What `checks/wasm/run.mjs` needs to start a thread. It makes a memory of the same limit.
const THREAD_LINKER_FLAGS: [&str; 7] = [
    "--shared-memory",
    "--import-memory",
    "--max-memory=1073741824",
    "--export=__stack_pointer",
    "--export=__wasm_init_tls",
    "--export=__tls_size",
    "--export=__tls_align",
];

pub(super) fn without_threads() -> Result<()> {
    execute(&mut cargo_for(TARGET, "build --package wasm-cases"))?;
    run(TARGET_DIR)
}

/// The standard library that comes with the target has no atomics, so this one always builds its own.
pub(super) fn with_threads() -> Result<()> {
    let folder = format!("{TARGET_DIR}/threads");
    let mut build =
        cargo(&format!("build --package wasm-cases --target {TARGET} --target-dir {folder}"));
    build_std(&mut build, "std,panic_abort");
    let linker = THREAD_LINKER_FLAGS.map(|flag| format!("-Clink-arg={flag}")).join(" ");
    let flags = format!("-Ctarget-feature=+atomics,+bulk-memory {linker}");
    execute(build.env(setting(TARGET, "RUSTFLAGS"), flags))?;
    run(&folder)
}

fn run(folder: &str) -> Result<()> {
    let mut node = Command::new("node");
    node.arg("checks/wasm/run.mjs").arg(format!("{folder}/{TARGET}/debug/wasm_cases.wasm"));
    execute(node.current_dir(workspace::root()))
}
