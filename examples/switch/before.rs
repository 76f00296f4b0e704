//! `program.rs` on Rayon.

mod program;

fn main() {
    program::run();
}
