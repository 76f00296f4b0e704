//! Paragraphs and tables, as plain text or Markdown.

use bench_harness::protocol::Metric;
use comfy_table::{CellAlignment, Table, presets};

use super::units;
use crate::bench::results::{Row, distinct};

type Fill<'a> = dyn Fn(&Row) -> Option<String> + 'a;

/// A column with an entry for some of the rows.
pub(in crate::bench) struct Column<'a> {
    header: String,
    fill: Box<Fill<'a>>,
}

impl<'a> Column<'a> {
    pub(in crate::bench) fn new(header: &str, fill: impl Fn(&Row) -> Option<String> + 'a) -> Self {
        Self { header: header.to_owned(), fill: Box::new(fill) }
    }

    /// One backend's median, with the spread where it is a time taken more than once.
    pub(in crate::bench) fn figure(backend: &'a str, metric: Metric) -> Self {
        Self::new(backend, move |row| {
            // Every measurement has a time or an allocation count, so those tables show failures.
            let shows_failures = matches!(metric, Metric::Nanos | Metric::Allocations);
            if shows_failures && row.cell(backend)?.failure.is_some() {
                return Some("FAILED".to_owned());
            }
            let figure = row.figure(backend, metric)?;
            let median = units::value(metric, figure.median);
            Some(match (metric, figure.rounds.len()) {
                (Metric::Nanos, 2..) => format!("{median} {}", units::spread(figure.spread)),
                _ => median,
            })
        })
    }
}

pub(in crate::bench) struct Page<'a> {
    pub(in crate::bench) rows: &'a [Row],
    markdown: bool,
    text: String,
    /// The workloads whose charts the text shows.
    charted: Vec<&'static str>,
}

impl<'a> Page<'a> {
    pub(in crate::bench) fn new(rows: &'a [Row], markdown: bool) -> Self {
        Self { rows, markdown, text: String::new(), charted: Vec::new() }
    }

    pub(in crate::bench) fn finish(self) -> String {
        self.text
    }

    /// The backends of the run, in the order of their programs' lists.
    pub(in crate::bench) fn backends(&self) -> Vec<&'a str> {
        let mut fullest_first: Vec<_> = self.rows.iter().collect();
        fullest_first.sort_by_key(|row| std::cmp::Reverse(row.cells.len()));
        distinct(fullest_first.iter().flat_map(|row| &row.cells).map(|cell| cell.backend.as_str()))
    }

    /// A row's workload and size, and any other setting that varies within the run.
    pub(in crate::bench) fn label(&self, Row { point, .. }: &Row) -> String {
        let mut label = format!("{} {}", point.workload, point.size);
        if self.rows.iter().any(|row| row.point.threads != point.threads) {
            label += &format!(", threads {}", point.threads);
        }
        if let Some(blocks) = point.blocks {
            label += &format!(", blocks {blocks}");
        }
        label
    }

    pub(in crate::bench) fn paragraph(&mut self, text: &str) {
        self.text += &format!("{text}\n\n");
    }

    /// A list of sentences, if there are any.
    pub(in crate::bench) fn bullets(&mut self, lines: &[String]) {
        if !lines.is_empty() {
            self.paragraph(&format!("- {}", lines.join("\n- ")));
        }
    }

    /// Shows a chart of `workload` against its size, if it was run. `--update-docs` draws it.
    pub(in crate::bench) fn chart(&mut self, workload: &'static str, description: &str) {
        if self.rows.iter().any(|row| row.point.workload == workload) {
            self.paragraph(&format!("![{description}](charts/{workload}.svg)"));
            self.charted.push(workload);
        }
    }

    pub(in crate::bench) fn charted(&self) -> &[&'static str] {
        &self.charted
    }

    /// A table of `metric` with a column for each of `backends`.
    pub(in crate::bench) fn figures(&mut self, title: &str, metric: Metric, backends: &[&str]) {
        self.grid(title, self.rows, backends.iter().map(|backend| Column::figure(backend, metric)));
    }

    /// A table of `rows` by `columns`, without those of either that would be empty.
    pub(in crate::bench) fn grid<'c>(
        &mut self,
        title: &str,
        rows: impl IntoIterator<Item = &'a Row> + Clone,
        columns: impl IntoIterator<Item = Column<'c>>,
    ) {
        let used =
            |column: &Column<'_>| rows.clone().into_iter().any(|r| (column.fill)(r).is_some());
        let columns: Vec<_> = columns.into_iter().filter(used).collect();
        let line = |row| {
            let entries: Vec<_> = columns.iter().map(|column| (column.fill)(row)).collect();
            let any = entries.iter().any(Option::is_some);
            let entries = entries.into_iter().map(Option::unwrap_or_default);
            any.then(|| [self.label(row)].into_iter().chain(entries).collect())
        };
        let lines: Vec<Vec<_>> = rows.into_iter().filter_map(line).collect();
        let headers = columns.iter().map(|column| column.header.as_str());
        let headers: Vec<_> = ["workload, size"].into_iter().chain(headers).collect();
        self.table(title, &headers, lines, CellAlignment::Right);
    }

    /// A table of words.
    pub(in crate::bench) fn list(
        &mut self,
        title: &str,
        headers: &[&str],
        lines: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.table(title, headers, lines.into_iter().collect(), CellAlignment::Left);
    }

    fn table(
        &mut self,
        title: &str,
        headers: &[&str],
        lines: Vec<Vec<String>>,
        align: CellAlignment,
    ) {
        if lines.is_empty() {
            return;
        }
        let (mark, style) = if self.markdown {
            ("### ", presets::ASCII_MARKDOWN)
        } else {
            ("", presets::ASCII_BORDERS_ONLY_CONDENSED)
        };
        let mut table = Table::new();
        table.load_style(style).set_header(headers).add_rows(lines);
        table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(align));
        let gap = if self.markdown { "\n" } else { "" };
        self.paragraph(&format!("{mark}{title}\n{gap}{table}"));
    }
}
