//! The cache's folder: `KEY.record` and `DIGEST.vmfb`.
//!
//! It needs no lock. Files appear whole and never change, each is checked before use, and any may be removed at any
//! time. Their times of modification say when they were last used.

use super::record::Record;
use super::{Digest, digest, system};
use crate::parse_bytes;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use tilery_files::temporary::uninterrupted;

const FOLDER_VARIABLE: &str = "TILERY_CACHE_DIR";
const SIZE_VARIABLE: &str = "TILERY_CACHE_SIZE";
const DEFAULT_LIMIT: u64 = 8 << 30;

const MODULE: &str = "vmfb";
const RECORD: &str = "record";
/// A file that is being written, or whose writer was killed.
const PART: &str = "part";
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// What even the smallest file takes of a disk.
const BLOCK: u64 = 4096;
/// Left free on the disk, for the results of the run.
const HEADROOM: u64 = 256 << 20;

pub struct Store {
    folder: PathBuf,
    limit: u64,
}

pub struct Usage {
    pub modules: usize,
    pub bytes: u64,
}

struct Entry {
    used: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl Entry {
    fn is(&self, kind: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension == kind)
    }
}

impl Store {
    /// `None` for a user without a home.
    pub fn from_environment() -> Result<Option<Self>, String> {
        let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty());
        let limit = variable(SIZE_VARIABLE).map_or(Ok(DEFAULT_LIMIT), |text| {
            let text = text.to_string_lossy();
            parse_bytes(&text)
                .map(|bytes| bytes as u64)
                .map_err(|why| format!("{SIZE_VARIABLE} is '{text}', but {why}"))
        })?;
        let usual = || {
            let caches = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
            let in_home = || Some(std::env::home_dir().filter(|home| home.is_absolute())?.join(".cache"));
            Some(caches.or_else(in_home)?.join("tilery"))
        };
        // A folder of our own making, so that it is private wherever the user points.
        let root = variable(FOLDER_VARIABLE).map(PathBuf::from).or_else(usual);
        Ok(root.map(|root| Self { folder: root.join("modules"), limit }))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// In bytes. Zero means that the cache is off.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    pub(super) fn create(&self) -> io::Result<()> {
        system::create_private_folder(&self.folder).map_err(|why| self.cannot_write(why))
    }

    /// A module is a program, so whoever can write one here could run it as this user.
    pub fn check_privacy(&self) -> Result<(), String> {
        if !fs::metadata(&self.folder).is_ok_and(|metadata| system::others_may_write(&metadata)) {
            return Ok(());
        }
        let folder = self.folder.display();
        Err(format!("another user can write to {folder}; remove it, or set {FOLDER_VARIABLE} to a folder of your own"))
    }

    fn cannot_write(&self, why: io::Error) -> io::Error {
        io::Error::other(format!("cannot write into {}: {why}", self.folder.display()))
    }

    fn path(&self, name: Digest, kind: &str) -> PathBuf {
        self.folder.join(format!("{name}.{kind}"))
    }

    pub(super) fn record(&self, key: Digest) -> Option<Record> {
        Record::parse(&fs::read_to_string(self.path(key, RECORD)).ok()?, key)
    }

    /// The file of a module, if it is here and undamaged.
    pub(super) fn module(&self, name: Digest) -> Option<PathBuf> {
        Some(self.path(name, MODULE))
            .filter(|path| tilery_input::map_file(path).is_ok_and(|bytes| digest(&bytes) == name))
    }

    pub(super) fn mark_as_used(&self, key: Digest, record: &Record) {
        let now = SystemTime::now();
        for path in [self.path(record.module, MODULE), self.path(key, RECORD)] {
            _ = File::open(path).and_then(|file| file.set_modified(now));
        }
    }

    pub(super) fn check_room(&self, module_bytes: u64) -> io::Result<()> {
        let why = if module_bytes.next_multiple_of(BLOCK) + BLOCK > self.limit {
            format!("it is larger than {SIZE_VARIABLE} allows")
        } else if module_bytes.saturating_add(HEADROOM) > system::free_bytes(&self.folder) {
            format!("the disk of {} is nearly full", self.folder.display())
        } else {
            return Ok(());
        };
        Err(io::Error::other(why))
    }

    pub(super) fn keep(&self, key: Digest, record: &Record, module: &[u8]) -> io::Result<()> {
        let text = record.to_text(key);
        let files = [(self.path(record.module, MODULE), module), (self.path(key, RECORD), text.as_bytes())];
        let needed: u64 = files.iter().map(|(_, bytes)| (bytes.len() as u64).next_multiple_of(BLOCK)).sum();
        _ = self.shrink_to(self.limit.saturating_sub(needed));
        let written = uninterrupted(|| files.iter().try_for_each(|(path, bytes)| self.write(path, bytes)));
        self.mark_as_used(key, record);
        // Others may have written meanwhile.
        _ = self.shrink_to(self.limit);
        written.map_err(|why| self.cannot_write(why))
    }

    /// Unlike a user's output, it is private, and what a killed writer leaves is named so that it is cleared away.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        // Passing this limit would kill the process.
        if bytes.len() as u64 > system::largest_file() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let (prefix, suffix) = (path.file_name().unwrap_or_default(), format!(".{PART}"));
        let mut file = tempfile::Builder::new().prefix(prefix).suffix(&suffix).tempfile_in(&self.folder)?;
        file.write_all(bytes)?;
        Ok(file.into_temp_path().persist(path)?)
    }

    /// The least recently used first. Files that we did not name are left out.
    fn entries(&self) -> Vec<Entry> {
        let entry = |found: fs::DirEntry| {
            found.file_name().to_str()?.split_once('.')?.0.parse::<Digest>().ok()?;
            let metadata = found.metadata().ok()?;
            let bytes = metadata.len().next_multiple_of(BLOCK);
            Some(Entry { used: metadata.modified().ok()?, path: found.path(), bytes })
        };
        let found = self.folder.read_dir().into_iter().flatten().flatten().filter_map(entry);
        let mut entries: Vec<Entry> =
            found.filter(|it| [MODULE, RECORD, PART].iter().any(|kind| it.is(kind))).collect();
        entries.sort_by_key(|entry| (entry.used, entry.is(RECORD)));
        entries
    }

    pub fn usage(&self) -> Usage {
        let entries = self.entries();
        let modules = entries.iter().filter(|entry| entry.is(MODULE)).count();
        Usage { modules, bytes: entries.iter().map(|entry| entry.bytes).sum() }
    }

    /// Removes the least recently used files until the others fit.
    pub fn shrink_to(&self, limit: u64) -> io::Result<()> {
        let entries = self.entries();
        let (mut total, mut outcome) = (entries.iter().map(|entry| entry.bytes).sum::<u64>(), Ok(()));
        for entry in entries {
            let is_abandoned = entry.is(PART) && entry.used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER);
            if total > limit || limit == 0 || is_abandoned {
                match fs::remove_file(&entry.path) {
                    Err(why) if why.kind() != io::ErrorKind::NotFound => outcome = Err(why),
                    _ => total -= entry.bytes,
                }
            }
        }
        outcome
    }
}
