//! The description of the machine that goes with every result.

use std::{env, fmt, process, thread};

use serde::Serialize;
use sysinfo::{CpuRefreshKind, RefreshKind, System};

#[derive(Debug, Default, Serialize)]
pub(super) struct Machine {
    cpu: String,
    physical_cores: usize,
    logical_cores: usize,
    available_cores: usize,
    system: String,
    compiler: String,
}

/// How many threads can run at once, within the affinity mask and any quota.
pub(super) fn available_cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

impl Machine {
    pub(super) fn describe() -> Self {
        let system =
            System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        let cpus = system.as_ref().map_or(&[][..], System::cpus);
        let mut rustc = process::Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
        let version = rustc.arg("--version").output().map(|output| output.stdout);
        Self {
            cpu: cpus.first().map_or("unknown CPU", |cpu| cpu.brand().trim()).to_owned(),
            physical_cores: num_cpus::get_physical(),
            logical_cores: cpus.len(),
            available_cores: available_cores(),
            system: format!(
                "{} on {}",
                System::long_os_version().unwrap_or(env::consts::OS.to_owned()),
                env::consts::ARCH
            ),
            compiler: String::from_utf8_lossy(&version.unwrap_or_default()).trim().to_owned(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cpu, physical_cores, logical_cores, available_cores, system, compiler } = self;
        write!(
            f,
            "{cpu}: {physical_cores} physical cores, {logical_cores} logical, \
             {available_cores} available. {system}, {compiler}."
        )
    }
}
