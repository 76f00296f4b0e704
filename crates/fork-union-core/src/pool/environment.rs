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

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::ThreadPool;

    #[test]
    fn the_spin_time_has_many_spellings_and_yields_to_the_builder() {
        let spellings = [
            ("200us", 200),
            ("200 µs", 200),
            ("200μs", 200),
            (" 1 MS ", 1_000),
            ("1.5ms", 1_500),
            ("0", 0),
        ];
        for (text, micros) in spellings {
            testkit::isolated(&[("FORK_UNION_SPIN", text)], || {
                let spin = |builder: crate::Builder| builder.build().unwrap().shared.settings.spin;
                assert_eq!(spin(ThreadPool::builder()), Duration::from_micros(micros));
                assert_eq!(spin(ThreadPool::builder().spin_time(Duration::MAX)), Duration::MAX);
            });
        }
    }
}
