//! The Fork Union pool for C and C++: the functions behind `fork_union.h` and `fork_union.hpp`.
//!
//! C and C++ projects build it through the `CMakeLists.txt` at the root of the repository. A Rust
//! program depends on it to share its threads with the C or C++ code that it links:
//!
//! - Its build script compiles that code against the headers in `DEP_FORK_UNION_C_INCLUDE`, and links
//!   no library. This crate supplies the functions.
//! - It lends a pool through a [`Handle`], or lets that code ask for the
//!   [current one](fork_union_current_pool). In the second case, `use fork_union_c as _;` makes sure
//!   that the crate is linked.

mod handle;
mod lifetime;
mod status;
mod work;

pub use handle::{Handle, Pool, fork_union_count_threads, fork_union_current_pool};
pub use lifetime::{
    Options, fork_union_default_options, fork_union_spawn, fork_union_spawn_with,
    fork_union_spawn_without_threads, fork_union_stop,
};
pub use status::{Status, fork_union_error_message};
pub use work::{
    RangeCallback, TaskCallback, ThreadCallback, fork_union_broadcast, fork_union_for_n,
    fork_union_for_n_dynamic, fork_union_for_slices, fork_union_join,
};
