//! Holds `docs/supported.md` to the compiler's tables.

use std::fs;
use std::path::Path;

#[test]
fn the_page_of_supported_ops_is_current() {
    let (path, page) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/supported.md"), tilery_input::support::page());
    if std::env::var_os("TILERY_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap() == page, "the page is out of date; run again with TILERY_BLESS=1");
}
