//! The program behind `cargo xtask bench --suite extras`.

mod callers;
mod loops;
mod ordered;
mod slices;
mod trial;

use bench_harness::Entry;

fn entries() -> Vec<Entry> {
    [ordered::entries(), slices::entries(), loops::entries(), callers::entries()]
        .into_iter()
        .flatten()
        .collect()
}

fn main() {
    bench_harness::serve(&entries())
}

#[cfg(test)]
mod tests {
    use bench_harness::measure;
    use bench_harness::protocol::Request;

    #[test]
    fn every_backend_gets_every_answer_right() {
        for entry in &super::entries() {
            let request = Request::new(entry.spec.name, entry.backend, 17, 3);
            let sample = measure(entry, &Request { iterations: Some(2), ..request });
            sample.unwrap_or_else(|error| panic!("{entry:?}: {error:#}"));
        }
    }
}
