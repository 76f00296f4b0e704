//! Compiles the C++ program for the backend whose feature is on.

fn main() {
    println!("cargo::rerun-if-changed=src");
    #[cfg(feature = "compile")]
    compile();
}

#[cfg(feature = "compile")]
fn compile() {
    use std::{env, process};

    let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let backends: Vec<_> = features.split(',').filter(|name| name.starts_with("cpp")).collect();
    let [backend] = backends[..] else { panic!("choose one backend, not {backends:?}") };
    println!("cargo::rustc-env=BACKEND={backend}");

    let mut build = cc::Build::new();
    // Without `errno` a square root is one instruction, as in Rust.
    build.cpp(true).std("c++23").flag("-fno-math-errno").define("NDEBUG", None);
    build.define(&backend.to_uppercase().replace('-', "_"), None).file("src/workloads.cpp");
    for headers in ["DEP_FORK_UNION_C_INCLUDE", "DEP_FORKUNION_INCLUDE"].map(env::var) {
        let Ok(headers) = headers else { continue };
        println!("cargo::rerun-if-changed={headers}");
        build.include(headers);
    }
    println!("cargo::rerun-if-env-changed=CMAKE_PREFIX_PATH");
    for prefix in env::var_os("CMAKE_PREFIX_PATH").iter().flat_map(env::split_paths) {
        // After the system's, where the library is that will be linked.
        build.flag("-idirafter").flag(prefix.join("include"));
    }

    let (library, needs) = match backend {
        "cpp-openmp" => (Some("gomp"), "GCC's OpenMP"),
        "cpp-onetbb" => (Some("tbb"), "oneTBB, such as Debian's libtbb-dev"),
        "cpp-taskflow" => (None, "Taskflow 4, installed for the system or under CMAKE_PREFIX_PATH"),
        _ => (None, "its standard library"),
    };
    if library == Some("gomp") {
        build.flag("-fopenmp");
    }
    if let Err(error) = build.try_compile("workloads") {
        // `cargo xtask bench` shows the last line.
        eprintln!("{error}\n{backend} needs a C++23 compiler and {needs}");
        process::exit(1);
    }
    library.inspect(|library| println!("cargo::rustc-link-lib={library}"));
}
