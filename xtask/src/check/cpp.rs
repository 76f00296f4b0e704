//! `cargo xtask ci cpp`: the tests of the C and C++ interfaces, and the example that mixes languages.

use std::process::Command;

use anyhow::{Context, Result};

use super::{cargo, execute, output_of};
use crate::workspace::root;

const BUILD: &str = "target/cmake";
const EXAMPLE: &str = "--manifest-path crates/fork-union-c/example/Cargo.toml";

/// Windows finds a DLL only beside the program or on the path, which the tests do not arrange.
const SHARED: &[&str] = if cfg!(windows) { &["OFF"] } else { &["OFF", "ON"] };

pub(crate) fn run() -> Result<()> {
    output_of(&mut tool("cmake --version")).context(
        "the C and C++ tests need CMake 4.4, pkg-config, and compilers for C23 and C++23",
    )?;
    for shared in SHARED {
        let options = "-DFORK_UNION_BUILD_TESTS=ON -DCMAKE_BUILD_TYPE=Release";
        execute(&mut tool(&format!("cmake -B {BUILD} {options} -DBUILD_SHARED_LIBS={shared}")))?;
        execute(&mut tool(&format!("cmake --build {BUILD} --config Release --parallel 4")))?;
        let options = "--build-config Release --output-on-failure --no-tests=error";
        execute(&mut tool(&format!("ctest --test-dir {BUILD} {options}")))?;
    }
    execute(&mut cargo(&format!("fmt --check {EXAMPLE}")))?;
    execute(&mut cargo(&format!("run --quiet {EXAMPLE} --target-dir target")))
}

/// A program and its arguments, separated by spaces, set to run in the workspace.
fn tool(line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words).current_dir(root());
    command
}
