//! Holds the documentation to the product. `docs/extending.md` says how a page marks its blocks.
//!
//! - The shell commands of each page run, in a scratch folder: see [`commands`].
//! - Links lead to files and headings that exist, and the README leads to every page: see [`links`].
//! - `docs/reference` is what the compiler's tables say: see [`reference`].

mod commands;
mod links;
mod page;
mod reference;

use libtest_mimic::{Arguments, Failed, Trial};
use page::Page;
use std::path::{Path, PathBuf};

type Outcome<T = ()> = Result<T, Failed>;

fn main() {
    let mut trials = vec![Trial::test("reference", reference::check), Trial::test("index", links::check_index)];
    for path in pages() {
        let name = path.strip_prefix(root()).expect("a page is in the repository").display().to_string();
        let again = path.clone();
        trials.push(Trial::test(format!("links/{name}"), move || links::check(&Page::read(&again)?)));
        // The tests of each example run the commands of its own page.
        let is_example = name.starts_with("examples");
        trials.push(Trial::test(format!("page-commands/{name}"), move || {
            let page = Page::read(&path)?;
            if is_example { commands::check_flags(&page) } else { commands::run(&page) }
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize().expect("the repository exists")
}

/// What a folder holds, in order. One that does not exist holds nothing.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Every page that is written by hand.
fn pages() -> Vec<PathBuf> {
    let folders =
        [root(), root().join("docs"), root().join("fuzz")].into_iter().chain(entries(&root().join("examples")));
    folders.flat_map(|folder| entries(&folder)).filter(|path| is_page(path)).collect()
}

fn is_page(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}
