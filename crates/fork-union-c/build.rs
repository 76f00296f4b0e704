//! Gives the build scripts of dependents the headers' directory, as `DEP_FORK_UNION_C_INCLUDE`.

fn main() {
    let package = std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets it for build scripts");
    println!("cargo::metadata=include={package}/include");
    println!("cargo::rerun-if-changed=build.rs");
}
