//! Switches the core's `sys` layer to the simulated machine.

fn main() {
    println!("cargo::rustc-cfg=simulated");
    // The core's optional features, which stay off.
    println!("cargo::rustc-check-cfg=cfg(feature, values(any()))");
    println!("cargo::rerun-if-changed=build.rs");
}
