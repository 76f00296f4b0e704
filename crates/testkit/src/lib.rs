//! What the tests of both libraries share.

use std::panic::{self, AssertUnwindSafe};
use std::process::{self, Command, Output};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{any, env, io, thread};

/// One thread, the fewest that run in parallel, an odd count, and more than most test machines have.
pub const THREAD_COUNTS: [usize; 4] = [1, 2, 3, if cfg!(miri) { 4 } else { 8 }];

const PATIENCE: Duration = Duration::from_secs(if cfg!(miri) { 1 << 20 } else { 120 });

/// Runs `test`, and ends the process if it hangs.
pub fn watchdog<R, F: FnOnce() -> R>(test: F) -> R {
    let (_running, stopped) = mpsc::channel::<()>();
    let name = any::type_name::<F>();
    let watcher = thread::spawn(move || {
        if stopped.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            // Past the harness's capture, which an abort would lose.
            _ = io::Write::write_all(&mut io::stderr(), format!("{name} hangs\n").as_bytes());
            process::abort();
        }
    });
    let result = test();
    drop(_running);
    watcher.join().unwrap();
    result
}

/// `full`, or a hundredth of it under Miri.
pub const fn scaled(full: usize) -> usize {
    if cfg!(miri) { full.div_ceil(100) } else { full }
}

/// Yields until `condition` holds.
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        thread::yield_now();
    }
}

/// The message of the panic that `body` must raise.
#[track_caller]
pub fn panic_message<R>(body: impl FnOnce() -> R) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(body)).err().expect("there was no panic");
    let literal = payload.downcast_ref::<&str>().map(|message| message.to_string());
    literal.or_else(|| payload.downcast_ref().cloned()).expect("the payload is not text")
}

/// Panics without running the panic hook, whose backtraces are slow and noisy.
pub fn quiet_panic(message: &'static str) -> ! {
    panic::resume_unwind(Box::new(message))
}

/// Runs `test` in a process of its own with `variables` set, for tests of what is global to a process.
/// It must be a closure written directly in the `#[test]` function, which that process runs again.
pub fn isolated<F: FnOnce()>(variables: &[(&str, &str)], test: F) {
    isolated_for::<F>(variables, test);
}

/// Like [`isolated`], for a helper that wraps the closure `F` of a `#[test]` function in `test`.
pub fn isolated_for<F>(variables: &[(&str, &str)], test: impl FnOnce()) {
    run_again::<F>(variables, test).inspect(|output| assert_passed(variables, output));
}

/// Like [`isolated`], and returns what the process wrote to its standard error. `None` inside that
/// process or under Miri.
pub fn isolated_messages<F: FnOnce()>(variables: &[(&str, &str)], test: F) -> Option<String> {
    let output = run_isolated(variables, test)?;
    assert_passed(variables, &output);
    Some(String::from_utf8_lossy(&output.stderr).into_owned())
}

fn assert_passed(variables: &[(&str, &str)], Output { status, stdout, stderr }: &Output) {
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(
        status.success() && stdout.contains("1 passed"),
        "{variables:?}: {status}\n{stdout}{stderr}"
    );
}

/// Like [`isolated`], but returns how the process ended, and `None` inside that process or under Miri.
pub fn run_isolated<F: FnOnce()>(variables: &[(&str, &str)], test: F) -> Option<Output> {
    run_again::<F>(variables, test)
}

fn run_again<F>(variables: &[(&str, &str)], test: impl FnOnce()) -> Option<Output> {
    let path = any::type_name::<F>();
    // One test may start several processes, each for its own variables.
    let case = format!("{path} {variables:?}");
    if let Ok(chosen) = env::var("ISOLATED_TEST") {
        return (chosen == case).then(|| watchdog(test)).and(None);
    }
    let name = path.split_once("::").unwrap().1.trim_end_matches("::{{closure}}");
    let mut command = if cfg!(miri) { return None } else { this_program() };
    command.args(["--exact", name, "--nocapture"]).env("ISOLATED_TEST", case);
    for name in ["RAYON_NUM_THREADS", "FORK_UNION_CALLER", "FORK_UNION_SPIN", "FORK_UNION_STATS"] {
        command.env_remove(name);
    }
    Some(command.envs(variables.iter().copied()).output().unwrap())
}

/// Starts this test program again, through `TESTKIT_EMULATOR` if it is for another processor.
fn this_program() -> Command {
    let program = env::current_exe().unwrap();
    let Some(emulator) = env::var_os("TESTKIT_EMULATOR") else { return Command::new(program) };
    let mut command = Command::new(emulator);
    command.arg(program);
    command
}

/// Runs `child` in a forked process, and asserts that it succeeds.
#[cfg(target_os = "linux")]
pub fn in_forked_child(child: impl FnOnce()) {
    // SAFETY: glibc keeps its allocator usable in the child, and the child takes no other shared lock.
    let process = unsafe { libc::fork() };
    if process == 0 {
        // SAFETY: it takes no pointer. The signal ends a child that hangs.
        unsafe { libc::alarm(100) };
        let failed = panic::catch_unwind(AssertUnwindSafe(child)).is_err();
        // SAFETY: it takes no pointer.
        unsafe { libc::_exit(failed.into()) };
    }
    let mut status = -1;
    // SAFETY: `status` outlives the call.
    unsafe { libc::waitpid(process, &mut status, 0) };
    assert_eq!(status, 0);
}
