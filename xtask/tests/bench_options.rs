//! Bad options are refused, with their cause, before anything is built.

use std::process::Command;

#[test]
fn bad_options_name_their_cause() {
    let cases = [
        ("--threads 0", "0 is not in 1..=1024"),
        ("--threads 2,1000000", "1000000 is not in 1..=1024"),
        ("--size many", "invalid value 'many' for '--size <N>'"),
        ("--iterations 0", "invalid value '0' for '--iterations <N>'"),
        ("--rounds 0", "invalid value '0' for '--rounds <N>'"),
        ("--suite fast", "possible values: pool, programs, api, extras, costs"),
        ("--sweep time", "possible values: size, threads, blocks"),
        ("--iterations 5 --millis 5", "cannot be used with"),
        ("--suite api --peers", "--peers applies only to --suite pool"),
        ("--sweep threads --threads 2", "give either --threads or --sweep threads"),
        ("--update-docs --list", "cannot be used with"),
        ("--suite costs --charts out", "--suite costs has no charts"),
    ];
    for (options, cause) in cases {
        let mut xtask = Command::new(env!("CARGO_BIN_EXE_xtask"));
        let output = xtask.arg("bench").args(options.split(' ')).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success(), "{options} was accepted");
        assert!(stderr.contains(cause), "{options}: {stderr}");
    }
}
