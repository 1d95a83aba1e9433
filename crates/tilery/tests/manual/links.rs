//! Follows the links within the repository. Those that leave it are not tried.

use crate::page::Page;
use crate::{Outcome, entries, is_page, root};
use std::path::{Path, PathBuf};

pub fn check(page: &Page) -> Outcome {
    let mut faults = Vec::new();
    for (line, link) in &page.links {
        let Some((path, anchor)) = target_of(&page.path, link) else { continue };
        if !path.exists() {
            faults.push(format!("{}: there is no {link}", page.place(*line)));
        } else if is_page(&path)
            && !anchor.is_empty()
            && !Page::read(&path)?.anchors.iter().any(|known| known == anchor)
        {
            faults.push(format!("{}: no heading fits {link}", page.place(*line)));
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
}

pub fn check_index() -> Outcome {
    let readme = Page::read(&root().join("README.md"))?;
    let listed: Vec<PathBuf> =
        readme.links.iter().filter_map(|(_, link)| Some(target_of(&readme.path, link)?.0)).collect();
    let mut missing = entries(&root().join("docs"));
    missing.retain(|path| is_page(path) && !listed.contains(path));
    if missing.is_empty() { Ok(()) } else { Err(format!("README.md has no link to {missing:?}").into()) }
}

/// The file and the anchor that a link on the page `from` names, unless it leaves the repository.
fn target_of<'a>(from: &Path, link: &'a str) -> Option<(PathBuf, &'a str)> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { from.into() } else { from.with_file_name(file) };
    (!file.contains(':')).then_some((path, anchor))
}
