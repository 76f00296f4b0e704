//! `cargo xtask mutate`: shows that the loom models notice each fault in [`FAULTS`].
//!
//! A copy of the core gets every fault at once, each behind a switch, so one build serves them all.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use wait_timeout::ChildExt;
use walkdir::WalkDir;

mod faults;
mod plant;

use self::faults::{FAULTS, Fault, Verdict};
use super::{cargo, loom, output_of};
use crate::workspace::root;

const CORE: &str = "crates/fork-union-core";

/// Many times what the slowest model takes.
const PATIENCE: Duration = Duration::from_secs(300);

#[derive(Args)]
pub(crate) struct Options {
    /// Try only the faults whose line in the report contains this
    #[arg(default_value = "")]
    filter: String,
    /// Try each model whose path contains this, in place of the one that the fault names
    #[arg(long, value_name = "FILTER")]
    models: Option<String>,
}

pub(crate) fn run(Options { filter, models: candidates }: &Options) -> Result<()> {
    let is_chosen = |(_, fault): &(usize, &Fault)| fault.to_string().contains(filter);
    let chosen: Vec<_> = FAULTS.iter().enumerate().filter(is_chosen).collect();
    ensure!(!chosen.is_empty(), "no fault matches `{filter}`");
    let models = Models::build()?;
    let mut sound = Vec::new();
    let (mut caught, mut survivors) = (0, 0);
    for &(number, fault) in &chosen {
        let failed = match (candidates, &fault.verdict) {
            (Some(filter), _) => models.first_to_fail(number, |path| path.contains(filter))?,
            (None, Verdict::NoticedBy(model)) => {
                models.first_to_fail(number, |path| path.rsplit("::").next() == Some(model))?
            }
            (None, Verdict::Unnoticed(reason)) => {
                println!("unnoticed {fault}: {reason}");
                continue;
            }
        };
        let Some(model) = failed else {
            println!("SURVIVED  {fault}");
            survivors += 1;
            continue;
        };
        if !sound.contains(&model) {
            ensure!(models.passes(model, None)?, "{model} fails without any fault");
            sound.push(model);
        }
        println!("caught    {fault}: {model}");
        caught += 1;
    }
    ensure!(survivors == 0, "{survivors} of {} faults survived", chosen.len());
    println!(
        "the models notice {caught} of {} faults, and the list says why not the rest",
        chosen.len()
    );
    Ok(())
}

/// The test program of the faulty copy.
struct Models {
    program: PathBuf,
    names: Vec<String>,
}

impl Models {
    fn build() -> Result<Self> {
        let copy = root().join("target/mutants");
        copy_core(&copy).context("cannot copy the core")?;
        let mut build = cargo("test --package fork-union-core --lib --release --no-run");
        build.arg("--message-format=json-render-diagnostics").current_dir(&copy);
        let messages = output_of(loom::configure(&mut build))?;
        let executable = |line| {
            let message: serde_json::Value = serde_json::from_str(line).ok()?;
            message["executable"].as_str().map(PathBuf::from)
        };
        let program = messages.lines().find_map(executable).context("Cargo named no executable")?;
        let tests = output_of(Command::new(&program).arg("--list"))?;
        let name = |line: &str| Some(line.strip_suffix(": test")?.to_owned());
        Ok(Self { names: tests.lines().filter_map(name).collect(), program })
    }

    fn first_to_fail(
        &self,
        fault: usize,
        is_candidate: impl Fn(&str) -> bool,
    ) -> Result<Option<&str>> {
        for name in self.names.iter().filter(|name| is_candidate(name)) {
            if !self.passes(name, Some(fault))? {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    fn passes(&self, model: &str, fault: Option<usize>) -> Result<bool> {
        let mut test = Command::new(&self.program);
        test.args(["--exact", model]).env("RUST_BACKTRACE", "0");
        test.envs(fault.map(|number| (plant::SWITCH, number.to_string())));
        let mut test = test.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let status = test.wait_timeout(PATIENCE)?;
        test.kill()?;
        Ok(status.with_context(|| format!("{model} does not end"))?.success())
    }
}

/// Makes a workspace of the core and its test helpers, with the faults planted.
fn copy_core(copy: &Path) -> Result<()> {
    let sources = root().join(CORE).join("src");
    for package in [CORE, "crates/testkit"] {
        for entry in WalkDir::new(root().join(package)) {
            let path = entry?.into_path();
            if path.is_file() {
                let content = match path.strip_prefix(&sources) {
                    Ok(file) => plant::faults_in(file, &fs::read_to_string(&path)?)?.into_bytes(),
                    Err(_) => fs::read(&path)?,
                };
                write_if_changed(&copy.join(path.strip_prefix(root())?), &content)?;
            }
        }
    }
    let manifest = fs::read_to_string(root().join("Cargo.toml"))?;
    let shared = manifest.find("[workspace.").context("the manifest has no shared settings")?;
    let manifest =
        format!("[workspace]\nresolver = \"3\"\nmembers = [\"{CORE}\"]\n{}", &manifest[shared..]);
    write_if_changed(&copy.join("Cargo.toml"), manifest.as_bytes())?;
    write_if_changed(&copy.join("Cargo.lock"), &fs::read(root().join("Cargo.lock"))?)
}

/// Spares Cargo a rebuild.
fn write_if_changed(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).ok().as_deref() != Some(content) {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, content)?;
    }
    Ok(())
}

#[test]
fn every_fault_still_has_its_place_and_its_model() {
    let source = |file: &str| fs::read_to_string(root().join(CORE).join("src").join(file)).unwrap();
    let models = fs::read_dir(root().join(CORE).join("src/verification")).unwrap();
    let models: String =
        models.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let complaint =
        |fault: &Fault| match (plant::locate(fault.pattern, &source(fault.file)), &fault.verdict) {
            (Err(error), _) => Some(format!("{fault}: {error}\n")),
            (_, Verdict::NoticedBy(model)) if !models.contains(&format!("fn {model}()")) => {
                Some(format!("{fault}: there is no model {model}\n"))
            }
            _ => None,
        };
    let complaints: String = FAULTS.iter().filter_map(complaint).collect();
    assert!(complaints.is_empty(), "update check/mutate/faults.rs:\n{complaints}");
}
