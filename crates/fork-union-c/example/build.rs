//! Compiles the C++ half. It links no library for the pool: the `fork-union-c` crate is that.

fn main() {
    let headers = std::env::var("DEP_FORK_UNION_C_INCLUDE").expect("fork-union-c sets it");
    cc::Build::new().cpp(true).std("c++23").include(&headers).file("src/rows.cpp").compile("rows");
    println!("cargo::rerun-if-changed=src/rows.cpp");
    println!("cargo::rerun-if-changed={headers}");
}
