//! The same `program.rs` on Fork Union.

// A real project does this in its manifest: `rayon = { package = "fork-union-iter", ... }`.
extern crate fork_union_iter as rayon;

mod program;

fn main() {
    program::run();
}
