//! Finds and loads HIP's shared library.

use super::api::{self, OwnApi};
use crate::streams::table::{self, Api, path_in};
use std::path::{Path, PathBuf};
use tilery_runtime::Result;
use tilery_runtime::driver::error;

const LIBRARY_VARIABLE: &str = "TILERY_HIP";
const NAMES: [&str; 4] = ["libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];

pub fn load() -> Result<(Api, OwnApi)> {
    if let Some(path) = path_in(LIBRARY_VARIABLE) {
        let unusable =
            |why| error(format!("{LIBRARY_VARIABLE} names {}, which is no HIP library: {why}", path.display()));
        return open(&path).map_err(unusable);
    }
    // The empty folder stands for the system's search.
    let folders =
        [path_in("ROCM_PATH").map(|root| root.join("lib")), Some(PathBuf::new()), Some("/opt/rocm/lib".into())];
    let mut problem = None;
    for path in folders.iter().flatten().flat_map(|folder| NAMES.map(|name| folder.join(name))) {
        match open(&path) {
            Ok(api) => return Ok(api),
            Err(why) if path.is_absolute() && path.exists() => {
                _ = problem.get_or_insert(format!("{}: {why}", path.display()))
            }
            Err(_) => {}
        }
    }
    let problem = problem
        .unwrap_or_else(|| format!("{} is not in $ROCM_PATH/lib, the system's folders or /opt/rocm/lib", NAMES[0]));
    Err(error(format!(
        "AMD's HIP library cannot be loaded ({problem}); install ROCm, or set {LIBRARY_VARIABLE} to the library's path"
    )))
}

fn open(path: &Path) -> Result<(Api, OwnApi)> {
    // SAFETY: a library with all these names is HIP's, and it is never closed.
    table::open(path, |symbols| unsafe { api::bind(symbols) })
}
