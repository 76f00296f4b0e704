//! The checks. `docs/testing.md` says what each one shows.

use std::env;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace;

pub(crate) mod ci;
mod cpp;
pub(crate) mod loom;
pub(crate) mod miri;
pub(crate) mod mutate;
pub(crate) mod platforms;
pub(crate) mod soak;
pub(crate) mod tsan;

const LIBRARIES: &str = "--package fork-union-core --package fork-union-iter";

/// Cargo in the workspace, with arguments that are separated by spaces.
pub(crate) fn cargo(arguments: &str) -> Command {
    let mut cargo = workspace::cargo();
    cargo.args(arguments.split_whitespace());
    cargo
}

/// Shows `command`, runs it, and fails if it does.
pub(crate) fn execute(command: &mut Command) -> Result<()> {
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    let program = Path::new(command.get_program()).file_stem().unwrap_or_default();
    let line = format!("{} {}", program.display(), arguments.join(" "));
    eprintln!("$ {line}");
    let status = command.status().with_context(|| format!("cannot run `{line}`"))?;
    ensure!(status.success(), "`{line}` failed ({status})");
    Ok(())
}

/// What `command` prints. Its complaints go to the terminal.
pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// What `rustc --print` says to `query`.
fn ask_rustc(query: &str) -> Result<String> {
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
    Ok(output_of(rustc.arg("--print").args(query.split_whitespace()))?.trim().to_owned())
}
