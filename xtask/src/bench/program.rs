//! Running a benchmark program under a time limit.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{self, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use bench_harness::protocol::Command;
use serde::de::DeserializeOwned;

#[derive(Clone, Debug)]
pub(super) struct Program(PathBuf);

impl Program {
    pub(super) fn new(path: PathBuf) -> Self {
        Self(path)
    }

    /// Starts a fresh process for `command` and returns its answer.
    pub(super) fn ask<T: DeserializeOwned>(&self, command: &Command, limit: Duration) -> Result<T> {
        let mut process = process::Command::new(&self.0);
        let answer = output_within(process.arg(serde_json::to_string(command)?), limit)?;
        serde_json::from_str(&answer).with_context(|| format!("unreadable answer {answer:?}"))
    }
}

fn output_within(command: &mut process::Command, limit: Duration) -> Result<String> {
    // The program exits when its input closes, which happens even if this process is killed.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
    let stdout = drain(child.stdout.take().expect("it is piped"));
    let stderr = drain(child.stderr.take().expect("it is piped"));

    let Ok(answer) = stdout.recv_timeout(limit) else {
        child.kill()?;
        child.wait()?;
        bail!("no answer within {limit:.0?}: it hangs, or needs a longer --timeout");
    };
    // Held across the wait, which would close it and so race with the program's own exit.
    let _lifeline = child.stdin.take();
    let status = child.wait()?;
    ensure!(status.success(), "{} ({status})", stderr.recv()??.trim());
    Ok(answer?)
}

/// Reads a pipe to its end on another thread.
fn drain(pipe: impl Read + Send + 'static) -> Receiver<io::Result<String>> {
    let (sender, text) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(pipe)).is_ok());
    text
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, limit: Duration) -> Result<String> {
        output_within(process::Command::new("sh").args(["-c", script]), limit)
    }

    #[test]
    fn a_failure_is_reported_with_its_message() {
        let error = shell("echo wrong answer >&2; exit 1", Duration::from_secs(60)).unwrap_err();
        assert_eq!(error.to_string(), "wrong answer (exit status: 1)");
    }

    #[test]
    fn a_crash_is_reported_with_its_signal() {
        let error = shell("kill -9 $$", Duration::from_secs(60)).unwrap_err();
        assert!(error.to_string().contains("SIGKILL"), "{error}");
    }

    #[test]
    fn a_hang_is_cut_short() {
        let error = shell("read never", Duration::from_millis(20)).unwrap_err();
        assert!(error.to_string().starts_with("no answer within"), "{error}");
    }
}
