//! `fork_union.h` is what cbindgen makes of the source.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_matches_the_source() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(package.join("src/lib.rs"));
    let mut generated = Vec::new();
    builder.generate().unwrap().write(&mut generated);

    let header = package.join("include/fork_union.h");
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    // By lines, since Git may have changed their endings.
    let (generated, stored) = (String::from_utf8(generated), fs::read_to_string(header));
    assert!(
        generated.unwrap().lines().eq(stored.unwrap().lines()),
        "fork_union.h is out of date: run `UPDATE_HEADER=1 cargo test -p fork-union-c --test header`"
    );
}
