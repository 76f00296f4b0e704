//! `--update-docs`: keeping a suite's figures in its page of the docs.

use std::{env, fs};

use anyhow::{Context, Result};

use super::options::Options;
use super::results::Results;
use super::suites::Suite;
use super::{charts, cpp, report};
use crate::workspace::root;

const END: &str = "<!-- end of figures -->";

/// Fails if the page has no place for the suite, which is better known before a long run.
pub(super) fn check(options: &Options) -> Result<()> {
    updated(options.suite.page, &marker(options.suite), "").map(drop)
}

/// Replaces the suite's figures with those of `results`.
pub(super) fn update(results: &Results, options: &Options) -> Result<()> {
    let summary = report::summary(results, options);
    for workload in summary.charted() {
        let path = root().join("docs/charts").join(workload).with_extension("svg");
        charts::draw_by_size(results, workload, &path)?;
    }
    if let Some(figures) = cpp::summary(results) {
        put("docs/cpp.md", "--peers", &figures)?;
    }
    put(options.suite.page, &marker(options.suite), &summary.finish())
}

fn marker(suite: &Suite) -> String {
    format!("--suite {}", suite.name)
}

/// Replaces the figures that `marker` names in `page`, and says which command took them.
pub(crate) fn put(page: &str, marker: &str, figures: &str) -> Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    let figures = format!("```sh\ncargo xtask {}\n```\n\n{figures}", arguments.join(" "));
    let text = updated(page, marker, &figures)?;
    fs::write(root().join(page), text).with_context(|| format!("cannot write {page}"))?;
    eprintln!("updated {page}");
    Ok(())
}

fn updated(page: &str, marker: &str, figures: &str) -> Result<String> {
    let text =
        fs::read_to_string(root().join(page)).with_context(|| format!("cannot read {page}"))?;
    replace(&text, marker, figures).with_context(|| format!("cannot update {page}"))
}

fn replace(page: &str, marker: &str, figures: &str) -> Result<String> {
    let start = format!("<!-- figures of {marker} -->");
    let around =
        page.split_once(&start).and_then(|(head, rest)| Some((head, rest.split_once(END)?)));
    let (head, (_, tail)) =
        around.with_context(|| format!("it has no lines `{start}` and `{END}`"))?;
    Ok(format!("{head}{start}\n\n{figures}{END}{tail}"))
}

#[cfg(test)]
mod tests {
    use super::{END, replace};

    #[test]
    fn only_the_suites_own_figures_are_replaced() {
        let section = |suite, text| format!("<!-- figures of --suite {suite} -->\n\n{text}{END}\n");
        let page = |text| format!("intro\n{}{}", section("pool", text), section("api", "kept\n"));
        assert_eq!(replace(&page("old\n"), "--suite pool", "new\n").unwrap(), page("new\n"));
        let error = replace(&page("old\n"), "--suite costs", "").unwrap_err().to_string();
        assert!(error.contains("has no lines `<!-- figures of --suite costs -->`"), "{error}");
    }
}
