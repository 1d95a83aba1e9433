//! What a compilation found outside its source, and what it gave.

use super::{Digest, digest};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::{fs, io};
use tilery_passes::outside::Witness;

/// By each path as the compiler spelled it, the digest of what was there.
type Dependencies = BTreeMap<String, String>;

pub struct Record {
    pub module: Digest,
    pub warnings: Vec<String>,
    dependencies: Dependencies,
}

impl Record {
    /// Whether a compilation would find the same again.
    pub fn still_holds(&self) -> bool {
        self.dependencies.iter().all(|(path, known)| state(Path::new(path)).as_ref() == Some(known))
    }

    /// A line of JSON after its checksum, which also ties it to its key.
    pub fn to_text(&self, key: Digest) -> String {
        let json = serde_json::json!([self.module.to_string(), self.warnings, self.dependencies]).to_string();
        format!("{}\n{json}", blake3::keyed_hash(key.as_bytes(), json.as_bytes()))
    }

    /// `None` if it is damaged.
    pub fn parse(text: &str, key: Digest) -> Option<Self> {
        let (checksum, json) = text.split_once('\n')?;
        (checksum == blake3::keyed_hash(key.as_bytes(), json.as_bytes()).to_string()).then_some(())?;
        let (module, warnings, dependencies): (String, _, _) = serde_json::from_str(json).ok()?;
        Some(Self { module: module.parse().ok()?, warnings, dependencies })
    }
}

/// `None` for what cannot be read twice, such as a pipe. Where links lead counts, since some are refused.
fn state(path: &Path) -> Option<String> {
    let metadata = match fs::metadata(path) {
        Err(why) if matches!(why.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Some("absent".into());
        }
        outcome => outcome.ok()?,
    };
    let content = if metadata.is_dir() {
        let names = path.read_dir().ok()?.map(|entry| Some(entry.ok()?.file_name()));
        let mut names: Vec<_> = names.collect::<Option<_>>()?;
        names.sort();
        digest(format!("{names:?}").as_bytes())
    } else {
        digest(&metadata.is_file().then(|| tilery_input::map_file(path))?.ok()?)
    };
    let parts = (metadata.is_dir(), path.canonicalize().ok()?, content.to_hex());
    Some(digest(format!("{parts:?}").as_bytes()).to_string())
}

/// Follows one compilation.
#[derive(Default)]
pub struct Journal {
    dependencies: Mutex<Dependencies>,
    /// Why it must not be cached.
    objection: OnceLock<String>,
}

impl Journal {
    fn dependencies(&self) -> std::sync::MutexGuard<'_, Dependencies> {
        self.dependencies.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn record(&self, module: Digest, warnings: &[String]) -> Result<Record, String> {
        self.objection.get().map_or(Ok(()), |why| Err(why.clone()))?;
        Ok(Record { module, warnings: warnings.into(), dependencies: self.dependencies().clone() })
    }
}

impl Witness for Journal {
    fn depends_on(&self, path: &Path) {
        if path.to_str().is_some_and(|name| self.dependencies().contains_key(name)) {
            return;
        }
        match path.to_str().zip(state(path)) {
            Some((name, state)) => _ = self.dependencies().entry(name.into()).or_insert(state),
            None => _ = self.objection.set(format!("{} cannot be checked for changes", path.display())),
        }
    }

    fn has_output(&self) {
        _ = self.objection.set("its compilation prints or writes something else too".into());
    }
}
