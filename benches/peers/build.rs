//! Compiles the OpenMP and oneTBB loops, when those peers are asked for.

fn main() {
    for source in ["range_body.h", "bin/openmp.c", "bin/onetbb.cpp"] {
        println!("cargo::rerun-if-changed=src/{source}");
    }
    #[cfg(feature = "openmp")]
    {
        cc::Build::new()
            .std("c23")
            .file("src/bin/openmp.c")
            .flag("-fopenmp")
            .compile("openmp_loops");
        println!("cargo::rustc-link-lib=gomp");
    }
    #[cfg(feature = "onetbb")]
    {
        cc::Build::new().cpp(true).std("c++23").file("src/bin/onetbb.cpp").compile("onetbb_loops");
        println!("cargo::rustc-link-lib=tbb");
    }
}
