//! `cargo xtask platforms`: runs the tests on other platforms from an x86-64 Linux machine, and
//! type-checks the libraries for those that cannot run there.

mod needs;
mod wasm;
mod wine;

use std::process::Command;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};

use super::{LIBRARIES, cargo, execute};
use needs::Need;

/// Relative to the workspace, which is where Cargo is run.
const TARGET_DIR: &str = "target/platforms";

/// Hwloc is left out, since it would have to be built for each target.
const FEATURES: &str = "--features fork-union-core/allocator-api2";

const AARCH64: &str = "aarch64-unknown-linux-gnu";
const I686: &str = "i686-unknown-linux-gnu";
const WINDOWS: &str = "x86_64-pc-windows-gnu";

/// PowerPC has no 64-bit atomics, and WASI has threads that no stable `cfg` shows.
const TYPE_CHECKED: [&str; 4] = [
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "powerpc-unknown-linux-gnu",
    "wasm32-wasip1-threads",
];

#[derive(Args)]
pub(crate) struct Options {
    /// The platforms to check [default: all]
    platforms: Vec<Platform>,
    /// On aarch64, i686 and Windows, run only this test program, such as pool or runtime
    #[arg(long, value_name = "NAME")]
    test: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Platform {
    /// The libraries' tests on 64-bit ARM Linux, under QEMU
    Aarch64,
    /// The libraries' tests on 32-bit x86 Linux
    I686,
    /// The libraries' tests on Windows, under Wine
    Windows,
    /// The cases of checks/wasm without threads, under Node
    Wasm,
    /// The same with shared memory and workers
    WasmThreads,
    /// The tests of the hwlocality feature
    Hwloc,
    /// The MPI example on two ranks of this machine
    Mpi,
    /// A type-check for macOS, MSVC, PowerPC and WASI with threads
    TypeCheck,
}

/// Names all that is missing before it builds anything, and goes on after a failure.
pub(crate) fn run(Options { platforms, test }: &Options) -> Result<()> {
    let platforms = if platforms.is_empty() { Platform::value_variants() } else { platforms };
    let mut missing = String::new();
    for platform in platforms {
        for remedy in platform.needs().iter().filter_map(Need::remedy) {
            missing += &format!("\n  {platform:?}: {remedy}");
        }
    }
    ensure!(missing.is_empty(), "some tools are missing:{missing}");

    let programs = test.as_ref().map_or("--tests".to_owned(), |name| format!("--test {name}"));
    let failure = |platform: &Platform| {
        Some(format!("\n  {platform:?}: {:#}", platform.check(&programs).err()?))
    };
    let failures: String = platforms.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "these platforms failed:{failures}");
    eprintln!("passed: {platforms:?}");
    Ok(())
}

impl Platform {
    fn needs(self) -> Vec<Need> {
        use Need::{File, Program, Std, StdSource};
        match self {
            Self::Aarch64 => vec![
                Std(AARCH64),
                Program("qemu-aarch64", "qemu-user"),
                Program("aarch64-linux-gnu-gcc", "gcc-aarch64-linux-gnu"),
                File("/usr/aarch64-linux-gnu/lib/libc.so", "libc6-dev-arm64-cross"),
            ],
            Self::I686 => vec![
                Std(I686),
                Program("i686-linux-gnu-gcc", "gcc-i686-linux-gnu"),
                File("/usr/i686-linux-gnu/lib/libc.so", "libc6-dev-i386-cross"),
                File("/lib/ld-linux.so.2", "libc6-i386 lib32gcc-s1"),
            ],
            Self::Windows => vec![
                Std(WINDOWS),
                Program(wine::COMPILER, "gcc-mingw-w64-x86-64-win32"),
                Program("wine", "wine wine64"),
            ],
            Self::Wasm => vec![Std(wasm::TARGET), Program("node", "nodejs")],
            Self::WasmThreads => vec![StdSource, Program("node", "nodejs")],
            Self::Hwloc => vec![
                Program("pkg-config", "pkg-config"),
                Need::Library("hwloc", "libhwloc-dev"),
                Need::Library("libudev", "libudev-dev"),
            ],
            Self::Mpi => vec![
                Program("mpirun", "openmpi-bin"),
                Program("pkg-config", "pkg-config"),
                Need::Library("ompi", "libopenmpi-dev libclang-dev"),
            ],
            Self::TypeCheck => TYPE_CHECKED.map(Std).into(),
        }
    }

    fn check(self, programs: &str) -> Result<()> {
        let test = format!("test {LIBRARIES} {FEATURES} {programs} --no-fail-fast");
        match self {
            Self::Aarch64 => aarch64(&test),
            Self::I686 => {
                let mut test = cargo_for(I686, &test);
                execute(test.env(setting(I686, "LINKER"), "i686-linux-gnu-gcc"))
            }
            Self::Windows => {
                let mut test = cargo_for(WINDOWS, &test);
                wine::prepare(&mut test)?;
                execute(test.env(setting(WINDOWS, "RUNNER"), "wine"))
            }
            Self::Wasm => wasm::without_threads(),
            Self::WasmThreads => wasm::with_threads(),
            Self::Hwloc => hwloc(),
            Self::Mpi => mpi(),
            Self::TypeCheck => TYPE_CHECKED.iter().try_for_each(|target| {
                let mut check = cargo_for(target, &format!("check {LIBRARIES} {FEATURES}"));
                // Code that one platform leaves unused shows only as a warning.
                execute(check.env(setting(target, "RUSTFLAGS"), "-D warnings"))
            }),
        }
    }
}

/// Cargo for `target`, which builds the standard library too if the toolchain lacks it.
fn cargo_for(target: &str, arguments: &str) -> Command {
    let mut cargo = cargo(&format!("{arguments} --target {target} --target-dir {TARGET_DIR}"));
    if !needs::has_std(target) {
        build_std(&mut cargo, if target.starts_with("wasm") { "std,panic_abort" } else { "std" });
    }
    cargo
}

fn build_std(cargo: &mut Command, crates: &str) {
    // Lets a stable toolchain take the unstable flag.
    cargo.arg(format!("-Zbuild-std={crates}")).env("RUSTC_BOOTSTRAP", "1");
}

/// The variable that sets Cargo's `key` for `target`.
fn setting(target: &str, key: &str) -> String {
    format!("CARGO_TARGET_{}_{key}", target.to_uppercase().replace('-', "_"))
}

fn aarch64(test: &str) -> Result<()> {
    // Emulated and unoptimized, the tests would outlast their watchdogs.
    let mut test = cargo_for(AARCH64, &format!("{test} --profile checked"));
    test.env(setting(AARCH64, "LINKER"), "aarch64-linux-gnu-gcc");
    test.env(setting(AARCH64, "RUNNER"), "qemu-aarch64").env("TESTKIT_EMULATOR", "qemu-aarch64");
    // QEMU's default CPU has pointer authentication, which is slow to emulate.
    test.env("QEMU_CPU", "cortex-a72").env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu");
    // QEMU ignores the limit on address space with which this test makes threads fail to start.
    test.args(["--", "--skip", "the_implicit_pool_runs_on_the_threads_that_start"]);
    // QEMU fails an assertion of its own when the child of a threaded process starts a thread.
    test.args(["--skip", "children_forked_at_any_moment_of_the_global_pools_start_can_use_it"]);
    // Emulated, starting this many threads outlasts the watchdog.
    execute(test.args(["--skip", "a_hundred_thousand_pools_leave_no_thread_behind"]))
}

fn hwloc() -> Result<()> {
    let selection = format!("{LIBRARIES} --features hwlocality --target-dir {TARGET_DIR}");
    execute(&mut cargo(&format!("test {selection} --lib --test runtime -- topology placement")))?;
    execute(&mut cargo(&format!("test {selection} --doc -- topology")))
}

fn mpi() -> Result<()> {
    let manifest = "--manifest-path examples/mpi/Cargo.toml";
    execute(&mut cargo(&format!("build {manifest} --target-dir {TARGET_DIR}")))?;
    let mut mpirun = Command::new("mpirun");
    mpirun.current_dir(crate::workspace::root());
    // Two ranks of three threads, which talk only through shared memory and the loopback device.
    let local = "--host localhost:2 --mca btl self,vader --mca oob_tcp_if_include lo --mca pml ob1";
    mpirun.args(local.split(' ')).args(["-np", "2", "--bind-to", "none", "--timeout", "120"]);
    mpirun.arg(format!("{TARGET_DIR}/debug/nbody-mpi")).env("RAYON_NUM_THREADS", "3");
    // Containers often have no user but root.
    mpirun.env("OMPI_ALLOW_RUN_AS_ROOT", "1").env("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");
    execute(&mut mpirun)
}
