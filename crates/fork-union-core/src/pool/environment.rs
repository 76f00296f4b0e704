//! Settings that come from the environment, so that a program can be tuned without a source edit.
//! A bad value gets a message, and counts as none.

use std::env;
use std::time::Duration;

fn read<T>(name: &str, expected: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
    let value = env::var_os(name)?;
    let text = value.to_string_lossy().trim().to_lowercase();
    let parsed = if text.is_empty() { return None } else { parse(&text) };
    if parsed.is_none() {
        eprintln!("fork-union: {name} is {value:?}, not {expected}; ignoring it");
    }
    parsed
}

/// The variable `name`, if it says yes or no.
pub fn switch(name: &str) -> Option<bool> {
    read(name, "0 or 1", |text| match text {
        "1" | "true" | "yes" | "on" => Some(true),
        "0" | "false" | "no" | "off" => Some(false),
        _ => None,
    })
}

pub(super) fn spin_time() -> Option<Duration> {
    // Keyboards have two characters for "micro".
    let parse = |text: &str| humantime::parse_duration(&text.replace(['µ', 'μ'], "u")).ok();
    read("FORK_UNION_SPIN", "a time such as 200us or 1 ms", parse)
}

pub(super) fn reports_stats() -> bool {
    switch("FORK_UNION_STATS") == Some(true)
}
