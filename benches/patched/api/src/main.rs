//! The API suite on the facade. `pin_threads` is not Rayon's, so this builds only if the patch
//! took effect.

use bench_api::{Case, Library, inputs};
use rayon::prelude::*;

/// The facade's additions, which have no figure on Rayon.
fn additions() -> Vec<Case> {
    vec![
        Case::new(
            "extra/par-for-mut",
            inputs::integers,
            |xs| xs.iter_mut().for_each(|x| *x = x.wrapping_add(1)),
            |xs| xs.par_for_mut(|x| *x = x.wrapping_add(1)),
        ),
        Case::new(
            "extra/par-map-into",
            inputs::float_pair,
            |(xs, ys)| ys.iter_mut().zip(&*xs).for_each(|(y, x)| *y = x * 2.0),
            |(xs, ys)| xs.par_map_into(ys, |x| x * 2.0),
        ),
    ]
}

fn main() {
    let library = Library {
        outside: "facade",
        inside: "facade-inside",
        waiting: Some(("facade-waiting", |builder| builder.caller_takes_part(false))),
        pin: |builder, cores| builder.pin_threads(cores.wanted()),
    };
    let mut entries = bench_api::entries(library, bench_api::cases());
    entries.extend(bench_api::entries(library, additions()));
    bench_harness::serve(&entries)
}
