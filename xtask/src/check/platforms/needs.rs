//! What a platform's check needs, and how to get it.

use std::env;
use std::path::Path;
use std::process::Command;

use super::super::ask_rustc;

/// Where there are two fields, the second lists the Debian packages that provide the first.
pub(super) enum Need {
    /// The standard library of a target, or else the source to build it from.
    Std(&'static str),
    StdSource,
    Program(&'static str, &'static str),
    File(&'static str, &'static str),
    /// A library, by its name in pkg-config.
    Library(&'static str, &'static str),
}

impl Need {
    /// What to do about it, unless it is met.
    pub(super) fn remedy(&self) -> Option<String> {
        let (met, name, packages) = match *self {
            Self::Std(target) => {
                let remedy = format!("run `rustup target add {target}`, or add rust-src");
                return (!has_std(target) && !has_std_source()).then_some(remedy);
            }
            Self::StdSource => {
                return (!has_std_source()).then(|| "run `rustup component add rust-src`".into());
            }
            Self::Program(name, packages) => (is_on_path(name), name, packages),
            Self::File(path, packages) => (Path::new(path).exists(), path, packages),
            Self::Library(name, packages) => {
                let status = Command::new("pkg-config").args(["--exists", name]).status();
                (status.is_ok_and(|status| status.success()), name, packages)
            }
        };
        (!met).then(|| format!("there is no {name}: on Debian, run `apt-get install {packages}`"))
    }
}

pub(super) fn has_std(target: &str) -> bool {
    let folder = ask_rustc(&format!("target-libdir --target {target}"));
    folder.is_ok_and(|folder| Path::new(&folder).is_dir())
}

fn has_std_source() -> bool {
    ask_rustc("sysroot").is_ok_and(|root| Path::new(&root).join("lib/rustlib/src/rust").is_dir())
}

fn is_on_path(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).any(|folder| folder.join(program).is_file())
}
