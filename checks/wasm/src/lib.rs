//! What the libraries must do on bare WebAssembly, where the standard test harness cannot run: there
//! is no clock, no output and no `thread::spawn`, and a panic is a trap. `run.mjs` is the harness.
#![cfg(target_family = "wasm")]

/// Exports each function as a case, which `run.mjs` calls in a new instance.
macro_rules! cases {
    ($(fn $name:ident() $body:block)*) => {$(
        #[unsafe(export_name = concat!("case_", stringify!($name)))]
        extern "C" fn $name() $body
    )*};
}

mod everywhere;
mod host;
#[cfg_attr(target_feature = "atomics", path = "with_threads.rs")]
#[cfg_attr(not(target_feature = "atomics"), path = "without_threads.rs")]
mod setup;
