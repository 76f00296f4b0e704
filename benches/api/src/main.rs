//! The API suite on Rayon itself.

use bench_api::Library;

fn main() {
    let library = Library {
        outside: "rayon",
        inside: "rayon-inside",
        waiting: None,
        pin: |builder, cores| builder.start_handler(move |index| cores.pin(index)),
    };
    bench_harness::serve(&bench_api::entries(library, bench_api::cases()))
}
