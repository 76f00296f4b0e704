//! Compiles the OpenMP loops, when that peer is asked for.

fn main() {
    println!("cargo::rerun-if-changed=src/bin/openmp.c");
    #[cfg(feature = "openmp")]
    {
        cc::Build::new().file("src/bin/openmp.c").flag("-fopenmp").compile("openmp_loops");
        println!("cargo::rustc-link-lib=gomp");
    }
}
