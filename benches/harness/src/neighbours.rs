//! Other processes that keep every core busy.

use std::io::Read;
use std::process::{self, Child, Stdio};
use std::{env, hint, thread};

use anyhow::{Context, Result};

use crate::Cores;
use crate::protocol::Command;

/// Spinning copies of this program. They end when this is dropped or the process dies, since
/// either closes their standard input.
pub(crate) struct Neighbours(Vec<Child>);

impl Neighbours {
    /// Returns once all of them are spinning.
    pub(crate) fn start(per_core: usize, pin: bool) -> Result<Self> {
        let mut neighbours = Self(Vec::new());
        for core in 0..per_core * thread::available_parallelism()?.get() {
            let child = process::Command::new(env::current_exe()?)
                .arg(serde_json::to_string(&Command::Spin { core: pin.then_some(core) })?)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::null())
                .spawn();
            neighbours.0.push(child.context("cannot start a busy neighbour")?);
        }
        for stdout in neighbours.0.iter_mut().filter_map(|child| child.stdout.as_mut()) {
            stdout.read_exact(&mut [0]).context("a busy neighbour ended early")?;
        }
        Ok(neighbours)
    }
}

impl Drop for Neighbours {
    fn drop(&mut self) {
        for child in &mut self.0 {
            // `wait` closes the child's input first. An error means that it has gone already.
            let _ = child.wait();
        }
    }
}

/// The life of a neighbour.
pub(crate) fn spin(core: Option<usize>) -> ! {
    Cores::new(core.is_some()).pin(core.unwrap_or(0));
    println!();
    // Real work, not `spin_loop`: a hypervisor may take a pause as leave to deschedule the core.
    let mut state = 0;
    loop {
        state = hint::black_box(crate::scramble(state));
    }
}
