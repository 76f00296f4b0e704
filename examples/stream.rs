//! Numbers the lines of a text file and gives each its count of distinct words, in parallel, in
//! order and in bounded memory. Ctrl-C stops it after a whole line.
//!
//! `stream FILE > OUT` prints the lines. With no argument it checks itself on a file that it makes.

use std::collections::HashSet;
use std::env;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use fork_union_iter::extras::*;
use indicatif::{ProgressBar, ProgressStyle};

/// The most lines that are in memory at once.
const WINDOW: usize = 256;

fn annotate(number: usize, line: &str) -> String {
    let words: HashSet<_> = line.split_whitespace().map(str::to_lowercase).collect();
    format!("{number}\t{}\t{line}", words.len())
}

/// Passes `emit` each annotated line of the file. Fails with [`Cancelled`] if it did not get all.
fn stream(
    path: &Path,
    token: &CancelToken,
    mut emit: impl FnMut(&str) -> io::Result<()>,
) -> Result<()> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?;
    let bar = ProgressBar::new(file.metadata()?.len()).with_style(style);
    let lines = BufReader::new(bar.wrap_read(file)).lines().zip(1..);

    let map = |(line, number): (io::Result<String>, usize)| -> Result<String> {
        Ok(annotate(number, &line.with_context(|| format!("cannot read line {number}"))?))
    };
    lines.par_map_ordered(WINDOW, map, |results| {
        for line in results {
            token.check()?;
            emit(&line?)?;
        }
        Ok(())
    })
}

fn check_on_a_sample() -> Result<()> {
    const LINES: usize = 20_000;
    let text = |number: usize| "To be or NOT to be ".repeat(number % 9);
    let sample = tempfile::NamedTempFile::new()?;
    let mut writer = BufWriter::new(&sample);
    (1..=LINES).try_for_each(|number| writeln!(writer, "{}", text(number)))?;
    writer.flush()?;

    for cancel_after in [None, Some(LINES / 2)] {
        let (token, mut number) = (CancelToken::new(), 0);
        let outcome = stream(sample.path(), &token, |line| {
            number += 1;
            assert_eq!(line, annotate(number, &text(number)));
            if Some(number) == cancel_after {
                token.cancel();
            }
            Ok(())
        });
        match cancel_after {
            None => outcome?,
            Some(_) => ensure!(outcome.is_err_and(|error| error.is::<Cancelled>())),
        }
        ensure!(number == cancel_after.unwrap_or(LINES));
        println!("{number} of {LINES} lines came in order");
    }
    Ok(())
}

fn main() -> Result<()> {
    let Some(path) = env::args_os().nth(1) else { return check_on_a_sample() };
    let token = CancelToken::new();
    let on_interrupt = token.clone();
    ctrlc::set_handler(move || on_interrupt.cancel())?;

    let mut out = BufWriter::new(io::stdout().lock());
    let outcome = stream(path.as_ref(), &token, |line| writeln!(out, "{line}"));
    out.flush()?;
    outcome
}
