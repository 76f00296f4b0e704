//! A Wine installation of the tests' own.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::{TARGET_DIR, execute};
use crate::workspace;

pub(super) const COMPILER: &str = "x86_64-w64-mingw32-gcc";

/// Sets up Wine under the target directory, and points `tests` at it.
pub(super) fn prepare(tests: &mut Command) -> Result<()> {
    let folder = workspace::root().join(TARGET_DIR).join("wine");
    fs::create_dir_all(&folder)?;
    let mut compile = Command::new(COMPILER);
    compile.arg(workspace::root().join("xtask/src/check/platforms/bcryptprimitives.c"));
    execute(compile.args(["-shared", "-o"]).arg(folder.join("bcryptprimitives.dll")))?;

    // Windows looks along the path last, so a Wine that has the library uses its own.
    tests.env("WINEPATH", &folder).env("WINEPREFIX", folder.join("prefix"));
    // Without these, a new prefix offers to download Mono and Gecko, and adds desktop menus.
    tests.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=").env("WINEDEBUG", "-all");
    Ok(())
}
