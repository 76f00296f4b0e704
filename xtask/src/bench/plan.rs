//! From what the programs offer and what the options ask, to rows waiting to be measured.

use std::iter::successors;
use std::time::Duration;

use anyhow::{Result, ensure};
use bench_harness::protocol::{Command, Listing};

use super::machine::available_cores;
use super::options::{Axis, Options};
use super::program::Program;
use super::results::{Cell, Point, Row, distinct};
use super::suites::OwnWorkload;

const LISTING_LIMIT: Duration = Duration::from_secs(30);
/// A sweep of sizes starts this many times below a workload's smallest usual size.
const SWEEP_BELOW: usize = 16;
const MAX_SWEPT_BLOCKS: usize = 4_096;

/// One workload on one backend, and the program that runs it.
pub(super) struct Offer {
    pub(super) listing: Listing,
    pub(super) program: Program,
}

/// Where two programs offer the same thing, the first one runs it.
pub(super) fn offers(programs: &[Program], options: &Options) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    for program in programs {
        for listing in program.ask::<Vec<Listing>>(&Command::List, LISTING_LIMIT)? {
            let known = find(&offers, &listing.workload, &listing.backend).is_some();
            if !known && listing.probes.contains(&options.suite.probe) {
                offers.push(Offer { listing, program: program.clone() });
            }
        }
    }
    Ok(offers)
}

pub(super) fn find<'a>(offers: &'a [Offer], workload: &str, backend: &str) -> Option<&'a Offer> {
    offers
        .iter()
        .find(|Offer { listing, .. }| listing.workload == workload && listing.backend == backend)
}

/// The names of the workloads that the options select.
pub(super) fn workloads<'a>(offers: &'a [Offer], options: &Options) -> Result<Vec<&'a str>> {
    let mut all = distinct(offers.iter().map(|offer| offer.listing.workload.as_str()));
    all.extend(options.suite.own_workload.map(|own| own.name));
    let selects = |pattern: &str, name: &str| {
        if all.contains(&pattern) { name == pattern } else { name.contains(pattern) }
    };
    for pattern in &options.workload {
        let found = all.iter().any(|name| selects(pattern, name));
        ensure!(found, "no workload matches `{pattern}`. This suite has: {}", all.join(", "));
    }
    let wanted = |name: &&str| {
        options.workload.is_empty() || options.workload.iter().any(|pattern| selects(pattern, name))
    };
    Ok(all.iter().copied().filter(wanted).collect())
}

/// The workload that xtask measures itself, if it is among `workloads`.
pub(super) fn own_workload(workloads: &[&str], options: &Options) -> Option<OwnWorkload> {
    options.suite.own_workload.filter(|own| workloads.contains(&own.name))
}

/// A row for each combination of workload, size, threads and blocks, with empty cells.
pub(super) fn rows(offers: &[Offer], workloads: &[&str], options: &Options) -> Result<Vec<Row>> {
    check_backends(offers, options)?;
    let mut rows = Vec::new();
    for workload in workloads {
        let listings: Vec<_> = (offers.iter().map(|offer| &offer.listing))
            .filter(|listing| listing.workload == *workload && runs(&listing.backend, options))
            .collect();
        let Some(first) = listings.first() else { continue };
        for point in points(first, options)? {
            let cells = listings.iter().map(|listing| Cell::new(&listing.backend)).collect();
            rows.push(Row { point, about: first.about.clone(), cells });
        }
    }
    if own_workload(workloads, options).is_none() {
        ensure!(!rows.is_empty(), "none of these backends can run any of these workloads");
    }
    if !options.blocks.is_empty() || options.sweep.contains(&Axis::Blocks) {
        let applies = rows.iter().any(|row| row.point.blocks.is_some());
        ensure!(applies, "none of these workloads is cut into blocks: try --workload sum");
    }
    Ok(rows)
}

fn runs(backend: &str, options: &Options) -> bool {
    let by_default = !options.suite.on_request.contains(&backend);
    options.wants_backend(backend) && (by_default || !options.backend.is_empty())
}

fn check_backends(offers: &[Offer], options: &Options) -> Result<()> {
    let peers = options.suite.peers.iter().copied();
    let known = distinct(offers.iter().map(|offer| offer.listing.backend.as_str()).chain(peers));
    for name in &options.backend {
        let found = known.contains(&name.as_str());
        ensure!(found, "no backend is called `{name}`. This suite has: {}", known.join(", "));
    }
    Ok(())
}

fn points(listing: &Listing, options: &Options) -> Result<Vec<Point>> {
    let axis = |axis, given: &[usize], swept: Vec<usize>, usual: &[usize]| match given {
        [] if options.sweep.contains(&axis) => swept,
        [] => usual.to_vec(),
        given => distinct(given.iter().copied()),
    };
    let Listing { workload, max_size, sizes: usual, .. } = listing;
    let swept = ladder(usual[0].div_ceil(SWEEP_BELOW), usual[usual.len() - 1], 4);
    let sizes = axis(Axis::Size, &options.size, swept, usual);
    let cores = available_cores();
    // One step past the cores shows what oversubscription costs.
    let swept = ladder(1, cores, 2).into_iter().chain([cores * 2]).collect();
    let threads = axis(Axis::Threads, &options.threads, swept, &[cores]);
    let blocks = axis(Axis::Blocks, &options.blocks, ladder(1, MAX_SWEPT_BLOCKS, 2), &[]);
    let blocks: Vec<_> = if listing.takes_blocks && !blocks.is_empty() {
        blocks.into_iter().map(Some).collect()
    } else {
        vec![None]
    };

    let mut points = Vec::new();
    for size in sizes {
        ensure!(size <= *max_size, "`{workload}` takes a size of at most {max_size}, not {size}");
        for &threads in &threads {
            let point = |&blocks| Point { workload: workload.clone(), size, threads, blocks };
            points.extend(blocks.iter().map(point));
        }
    }
    Ok(points)
}

/// From `first` up by `factor` at a time, ending on `last`.
fn ladder(first: usize, last: usize, factor: usize) -> Vec<usize> {
    let rungs = successors(Some(first), |rung| rung.checked_mul(factor));
    rungs.take_while(|&rung| rung < last).chain([last]).collect()
}
