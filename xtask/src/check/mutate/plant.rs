//! Finding a fault's place in the source, whatever its layout, and putting the fault behind a switch.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::faults::FAULTS;

/// The environment variable that holds the number of the active fault.
pub(super) const SWITCH: &str = "MUTANT";

/// `source`, the text of the core's `file`, with its faults planted.
pub(super) fn faults_in(file: &Path, source: &str) -> Result<String> {
    let mut insertions = Vec::new();
    for (number, fault) in
        FAULTS.iter().enumerate().filter(|(_, fault)| file == Path::new(fault.file))
    {
        let place = locate(fault.pattern, source);
        let place = place.with_context(|| format!("update check/mutate/faults.rs for {fault}"))?;
        let switch = format!("(if crate::is_mutant({number}) {{ {} }} else {{ ", fault.instead);
        insertions.extend([(place.start, switch), (place.end, " })".to_owned())]);
    }
    insertions.sort();
    let mut planted = source.to_owned();
    insertions.iter().rev().for_each(|(position, text)| planted.insert_str(*position, text));
    if file == Path::new("lib.rs") {
        planted.insert_str(0, "#![allow(unused_parens)]\n");
        planted += &format!(
            "fn is_mutant(number: usize) -> bool {{
                static ACTIVE: std::sync::OnceLock<Option<usize>> = std::sync::OnceLock::new();
                *ACTIVE.get_or_init(|| std::env::var({SWITCH:?}).ok()?.parse().ok()) == Some(number)
            }}"
        );
    }
    Ok(planted)
}

/// The bytes of `source` that match the part of `pattern` between `«` and `»`.
pub(super) fn locate(pattern: &str, source: &str) -> Result<Range<usize>> {
    let (before, rest) = pattern.split_once('«').context("the pattern has no «")?;
    let (marked, after) = rest.split_once('»').context("the pattern has no »")?;
    let [before, marked, after] = [before, marked, after].map(|part| essence(part).0);
    let (code, positions) = essence(source);
    let whole = [&*before, &marked, &after].concat();
    let matches: Vec<_> = code.match_indices(&whole).collect();
    let [(start, _)] = matches[..] else { bail!("its pattern matches {} times", matches.len()) };
    let start = start + before.len();
    Ok(positions[start]..positions[start + marked.len() - 1] + 1)
}

/// The code without comments and what rustfmt adds or removes, and where each remaining byte was.
fn essence(source: &str) -> (String, Vec<usize>) {
    let (mut code, mut positions, mut offset) = (String::new(), Vec::new(), 0);
    for line in source.split_inclusive('\n') {
        let uncommented = line.split_once("//").map_or(line, |(code, _)| code);
        for (column, character) in uncommented.char_indices() {
            if character.is_ascii_graphic() && !",;{}".contains(character) {
                code.push(character);
                positions.push(offset + column);
            }
        }
        offset += line.len();
    }
    (code, positions)
}

#[test]
fn a_pattern_ignores_layout_and_must_match_once() {
    let source = "flag.store(\n    true, // Release\n    Release,\n);\nother.store(true, Release);";
    let place = locate("flag.store(true, «Release»)", source).unwrap();
    assert_eq!((&source[place.clone()], &source[place.end..][..3]), ("Release", ",\n)"));
    let complaint = |pattern| locate(pattern, source).unwrap_err().to_string();
    assert!(complaint("store(true, «Release»)").contains("2 times"));
    assert!(complaint("load(«Acquire»)").contains("0 times"));
}
