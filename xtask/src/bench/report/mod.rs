//! The tables that a run prints.

mod gains;
mod page;
pub(crate) mod units;

pub(super) use self::gains::{Contest, Gains, INSIDE, OUTSIDE, SERIAL};
pub(super) use self::page::{Column, Page};
use super::options::Options;
use super::plan::Offer;
use super::results::{Results, distinct};

/// Everything that a run found.
pub(super) fn render(results: &Results, options: &Options) -> String {
    let mut page = opening(results, options.markdown);
    for skipped in &results.skipped {
        page.paragraph(&format!("Skipped {}: {}", skipped.backend, skipped.reason));
    }
    (options.suite.report)(&mut page);
    page.finish()
}

/// What the docs keep of it.
pub(super) fn summary<'a>(results: &'a Results, options: &Options) -> Page<'a> {
    let mut page = opening(results, true);
    // Without the reasons, which hold paths of this machine.
    let skipped: Vec<_> = results.skipped.iter().map(|skipped| skipped.backend).collect();
    if !skipped.is_empty() {
        page.paragraph(&format!("Could not be built: {}.", skipped.join(", ")));
    }
    (options.suite.summary)(&mut page);
    page
}

fn opening(results: &Results, markdown: bool) -> Page<'_> {
    let mut page = Page::new(&results.rows, markdown);
    page.paragraph(&format!("{}\n{}", results.machine, method(results)));
    page
}

fn method(results: &Results) -> String {
    let threads = distinct(results.rows.iter().map(|row| row.point.threads.to_string()));
    let unpinned = results.cells().filter(|cell| cell.unpinned).map(|cell| cell.backend.as_str());
    let pinning = match distinct(unpinned).join(", ") {
        _ if !results.pinning => "not pinned".to_owned(),
        none if none.is_empty() => "pinned".to_owned(),
        some => format!("pinned, but could not be for {some}"),
    };
    let figures = match results.rounds {
        1 => "Figures are from one round".to_owned(),
        rounds => format!("Figures are medians of {rounds} rounds ± half the interquartile range"),
    };
    format!("Threads: {}, {pinning}. {figures}, each in a fresh process.", threads.join(", "))
}

/// What `--list` prints.
pub(super) fn catalog(offers: &[Offer], workloads: &[&str], options: &Options) -> String {
    let line = |workload: &&str| {
        let listings = offers.iter().map(|offer| &offer.listing);
        let listings: Vec<_> = listings.filter(|listing| listing.workload == *workload).collect();
        let sizes = distinct(listings.iter().flat_map(|listing| &listing.sizes));
        let sizes: Vec<_> = sizes.into_iter().map(usize::to_string).collect();
        let backends: Vec<_> = listings.iter().map(|listing| listing.backend.as_str()).collect();
        let about = listings.first().map_or("", |listing| &listing.about);
        [*workload, &sizes.join(","), &backends.join(","), about].map(str::to_owned).to_vec()
    };
    let mut page = Page::new(&[], options.markdown);
    page.list("Workloads", &["name", "sizes", "backends", "about"], workloads.iter().map(line));
    page.finish()
}
