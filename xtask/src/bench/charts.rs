//! SVG charts of speed-ups.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use plotters::coord::combinators::BindKeyPoints;
use plotters::prelude::*;

use super::options::Axis;
use super::report::units;
use super::results::{Point, Results, Row, distinct, geometric_mean};
use super::suites::{Charts, Suite};

const CANVAS: (u32, u32) = (860, 480);
const LETTER_WIDTH: u32 = 8;
const FONT: &str = "sans-serif";
const SPEED_UP: &str = "speed-up over the serial loop";

/// The title, and the words on the horizontal and the vertical axis.
type Labels<'a> = [&'a str; 3];

/// A colour for each backend, the same in every chart. This project's are the strong ones.
const COLOURS: [(&str, RGBColor); 16] = [
    ("core", RGBColor(0, 114, 178)),
    ("facade", RGBColor(0, 158, 115)),
    ("facade-inside", RGBColor(86, 180, 233)),
    ("facade-waiting", RGBColor(0, 90, 70)),
    ("rayon", RGBColor(213, 94, 0)),
    ("rayon-inside", RGBColor(230, 159, 0)),
    ("perfect", RGBColor(60, 60, 60)),
    ("forkunion", RGBColor(204, 121, 167)),
    ("micropool", RGBColor(136, 34, 85)),
    ("paralight", RGBColor(153, 153, 51)),
    ("chili", RGBColor(200, 30, 50)),
    ("openmp", RGBColor(110, 80, 190)),
    ("onetbb", RGBColor(40, 40, 140)),
    ("tokio", RGBColor(140, 100, 70)),
    ("smol", RGBColor(150, 170, 200)),
    ("std-threads", RGBColor(170, 170, 170)),
];

struct Line<'a> {
    name: &'a str,
    colour: RGBColor,
    points: Vec<(f64, f64)>,
}

/// Draws a chart for each set of rows that differ along one axis only, and returns the files.
pub(super) fn draw(results: &Results, suite: &Suite, directory: &Path) -> Result<Vec<PathBuf>> {
    let charted = || results.rows.iter().filter(|row| row.case_set().is_some());
    let mut paths = Vec::new();
    for axis in [Axis::Size, Axis::Threads, Axis::Blocks] {
        let subject_of = |row: &Row| subject(&row.point, axis, suite);
        for subject in distinct(charted().map(subject_of)) {
            let rows: Vec<_> = charted().filter(|r| subject_of(r) == subject).collect();
            let lines = lines(&rows, axis);
            if !lines.is_empty() {
                let words = subject.split([' ', ',']).filter(|word| !word.is_empty());
                let name: Vec<_> = words.chain(["by", axis_name(axis)]).collect();
                let path = directory.join(name.join("-") + ".svg");
                save(&path, [&title(&subject, &rows), axis_name(axis), SPEED_UP], &lines)?;
                paths.push(path);
            }
        }
    }
    Ok(paths)
}

/// Draws one workload against its size.
pub(super) fn draw_by_size(results: &Results, workload: &str, path: &Path) -> Result<()> {
    let rows: Vec<_> = results.rows.iter().filter(|row| row.point.workload == workload).collect();
    let lines = lines(&rows, Axis::Size);
    let first = rows.first().filter(|_| !lines.is_empty());
    let first =
        first.with_context(|| format!("`{workload}` needs two sizes and the serial loop"))?;
    save(path, [&first.about, axis_name(Axis::Size), SPEED_UP], &lines)
}

/// Draws each named series of ratios that has any points.
pub(crate) fn draw_ratios<'a>(
    path: &Path,
    labels: Labels,
    series: impl Iterator<Item = (&'a str, Vec<(f64, f64)>)>,
) -> Result<()> {
    let series = series.filter(|(_, points)| !points.is_empty());
    let colours = COLOURS.iter().step_by(2).map(|&(_, colour)| colour).cycle();
    let line = |((name, points), colour)| Line { name, colour, points };
    let lines: Vec<_> = series.zip(colours).map(line).collect();
    ensure!(!lines.is_empty(), "nothing to chart");
    save(path, labels, &lines)
}

fn save(path: &Path, labels: Labels, lines: &[Line]) -> Result<()> {
    let directory = path.parent().map_or(Ok(()), fs::create_dir_all).map_err(anyhow::Error::from);
    let drawn = directory.and_then(|()| plot(path, labels, lines));
    drawn.with_context(|| format!("cannot draw {}", path.display()))
}

fn axis_name(axis: Axis) -> &'static str {
    match axis {
        Axis::Size => "size",
        Axis::Threads => "threads",
        Axis::Blocks => "blocks",
    }
}

fn coordinate(point: &Point, axis: Axis) -> Option<usize> {
    match axis {
        Axis::Size => Some(point.size),
        Axis::Threads => Some(point.threads),
        Axis::Blocks => point.blocks,
    }
}

/// Everything about `point` that stays fixed along `axis`.
fn subject(point: &Point, axis: Axis, suite: &Suite) -> String {
    let mut subject =
        if suite.charts == Charts::Mean { suite.name } else { &point.workload }.to_owned();
    for other in [Axis::Size, Axis::Threads, Axis::Blocks].into_iter().filter(|&a| a != axis) {
        if let Some(value) = coordinate(point, other) {
            subject += &format!(", {} {value}", axis_name(other));
        }
    }
    subject
}

fn title(subject: &str, rows: &[&Row]) -> String {
    match distinct(rows.iter().map(|row| &row.point.workload)).len() {
        1 => subject.to_owned(),
        cases => format!("{subject}: geometric mean of {cases} cases"),
    }
}

fn lines(rows: &[&Row], axis: Axis) -> Vec<Line<'static>> {
    let mut xs = distinct(rows.iter().filter_map(|row| coordinate(&row.point, axis)));
    xs.sort_unstable();
    let line = |(backend, colour)| {
        let point = |&x: &usize| {
            let here = rows.iter().filter(|row| coordinate(&row.point, axis) == Some(x));
            Some((x as f64, geometric_mean(here.filter_map(|r| r.speed_up(backend, "serial")))?))
        };
        Line { name: backend, colour, points: xs.iter().filter_map(point).collect() }
    };
    COLOURS.into_iter().map(line).filter(|line| line.points.len() > 1).collect()
}

/// Round ratios from just below `low` to just above `high`: finer when the two are close.
fn ratio_ticks(low: f64, high: f64) -> Vec<f64> {
    let steps: &[f64] =
        if high / low > 20.0 { &[1.0, 2.0, 5.0] } else { &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0] };
    let all: Vec<f64> =
        (-9..9).flat_map(|e| steps.iter().map(move |s| s * 10_f64.powi(e))).collect();
    let first = all.iter().rposition(|&tick| tick < low).unwrap_or(0);
    let last = all.iter().position(|&tick| tick > high).unwrap_or(all.len() - 1);
    all[first..=last].to_vec()
}

fn plot(path: &Path, [title, across, up]: Labels, lines: &[Line]) -> Result<()> {
    let points = || lines.iter().flat_map(|line| &line.points);
    let mut xs = distinct(points().map(|point| point.0));
    xs.sort_unstable_by(f64::total_cmp);
    let (left, right) = (xs[0] / 1.15, xs[xs.len() - 1] * 1.15);
    let (low, high) = points().fold((1.0, 1.0), |(low, high), p| (p.1.min(low), p.1.max(high)));
    let ys = ratio_ticks(low, high);

    let canvas = SVGBackend::new(path, CANVAS).into_drawing_area();
    canvas.fill(&WHITE)?;
    let letters = lines.iter().map(|line| line.name.len()).max().unwrap_or(0);
    let legend_width = 38 + LETTER_WIDTH * u32::try_from(letters)?;
    let (area, legend) = canvas.split_horizontally(CANVAS.0 - legend_width);
    let mut chart = ChartBuilder::on(&area)
        .caption(title, (FONT, 22))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(80)
        .build_cartesian_2d(
            (left..right).log_scale().with_key_points(xs),
            (ys[0]..ys[ys.len() - 1]).log_scale().with_key_points(ys),
        )?;
    chart
        .configure_mesh()
        .x_desc(across)
        .y_desc(up)
        .x_label_formatter(&|x| units::short_count(*x))
        .y_label_formatter(&|y| format!("{}×", *y as f32))
        .label_style((FONT, 16))
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .draw()?;
    chart.draw_series(LineSeries::new([(left, 1.0), (right, 1.0)], BLACK.mix(0.6)))?;

    // Last to first, so that where lines coincide this project's stay visible.
    for (place, Line { name, colour, points }) in lines.iter().enumerate().rev() {
        let style = colour.filled().stroke_width(2);
        chart.draw_series(LineSeries::new(points.iter().copied(), style).point_size(3))?;
        let y = 60 + 24 * i32::try_from(place)?;
        legend.draw(&PathElement::new([(0, y + 6), (22, y + 6)], colour.stroke_width(3)))?;
        legend.draw(&Text::new(*name, (30, y), (FONT, 16)))?;
    }
    Ok(canvas.present()?)
}
