//! Each file in `cases` must fail with exactly the errors that its `//~ E0277` comments mark. Only
//! codes and lines are compared, since the wording changes with the compiler.

use std::collections::BTreeSet;
use std::{env, fs};

type Errors<'a> = BTreeSet<(usize, &'a str)>;

fn marked(source: &str) -> Errors<'_> {
    let lines = source.lines().zip(1..);
    lines.filter_map(|(line, number)| Some((number, line.split_once("//~ ")?.1))).collect()
}

/// An error starts with `error[E0277]: ...`, and its next line is `--> file:line:column`.
fn reported(stderr: &str) -> Errors<'_> {
    let pairs = stderr.lines().zip(stderr.lines().skip(1));
    let errors =
        pairs.filter(|(heading, _)| heading.starts_with("error")).map(|(heading, place)| {
            let line = place.rsplit(':').nth(1).and_then(|line| line.parse().ok());
            (line.unwrap_or(0), heading.split(['[', ']']).nth(1).unwrap_or(heading))
        });
    errors.collect()
}

#[test]
#[ignore = "run by `cargo xtask compile-fail`"]
fn unsound_programs_are_rejected_for_the_right_reason() {
    assert_eq!(env::var("TRYBUILD").as_deref(), Ok("overwrite"), "run `cargo xtask compile-fail`");
    trybuild::TestCases::new().compile_fail("cases/*.rs");
    for entry in fs::read_dir("cases").unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(&path).unwrap();
            let stderr = fs::read_to_string(path.with_extension("stderr")).unwrap();
            assert_eq!(reported(&stderr), marked(&source), "{}:\n{stderr}", path.display());
        }
    }
}
