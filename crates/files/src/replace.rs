//! Replaces a file in one step, once its new content is whole.

use crate::temporary::Temporary;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Follows symbolic links, so that writing through one keeps it.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Puts the new content in place. If it is dropped instead, the file stays as it was.
pub type Commit = Box<dyn FnOnce() -> io::Result<()>>;

/// Gives `path` these bytes. If that fails, an earlier file stays as it was.
pub fn write(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    prepare(path.as_ref(), |file| file.write_all(bytes))?()
}

/// Has `fill` write the new content of `path` into a file beside it.
pub fn prepare(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<Commit> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Devices and pipes, such as /dev/null, must not be renamed over.
        fill(&mut File::create(path)?)?;
        return Ok(Box::new(|| Ok(())));
    }
    let path = resolve(path)?;
    let folder = path.parent().unwrap_or(&path).to_owned();
    let fill = |file: &mut File| {
        existing.map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))?;
        fill(file)
    };
    #[cfg(target_os = "linux")]
    if let Some(mut file) = nameless::create(&folder) {
        fill(&mut file)?;
        return Ok(Box::new(move || Temporary::make(&folder, |name| nameless::link(&file, name))?.0.rename(&path)));
    }
    prepare_with_name(path, &folder, fill)
}

fn prepare_with_name(
    path: PathBuf,
    folder: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<Commit> {
    let (temporary, mut file) = Temporary::make(folder, |name| File::create_new(name))?;
    fill(&mut file)?;
    // Network file systems come this way, and may tell of a full disk only now.
    file.sync_all()?;
    Ok(Box::new(move || temporary.rename(&path)))
}

#[test]
fn a_named_file_that_fails_or_is_dropped_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out");
    let state = || (folder.path().read_dir().unwrap().count(), fs::read_to_string(&path).unwrap());
    let prepare = |outcome: io::Result<()>| {
        prepare_with_name(path.clone(), folder.path(), |file| file.write_all(b"new").and(outcome))
    };
    fs::write(&path, "old").unwrap();
    assert!(prepare(Err(io::ErrorKind::StorageFull.into())).is_err());
    drop(prepare(Ok(())).unwrap());
    assert_eq!(state(), (1, "old".into()));
    prepare(Ok(())).unwrap()().unwrap();
    assert_eq!(state(), (1, "new".into()));
}

/// A file that has no name while it is written leaves nothing behind even if the program is killed.
#[cfg(target_os = "linux")]
mod nameless {
    use super::*;
    use rustix::fs::{AtFlags, CWD, Mode, OFlags};
    use std::os::fd::AsRawFd;

    fn handle(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    /// `None` where the system cannot make such a file, or could not name it later.
    pub fn create(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?.into();
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }

    #[test]
    fn nothing_shows_in_the_folder_until_the_file_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (path, count) = (folder.path().join("out"), || folder.path().read_dir().unwrap().count());
        let expected = usize::from(create(folder.path()).is_none());
        let fill = |out: &mut File| {
            assert_eq!(count(), expected);
            out.write_all(b"whole")
        };
        prepare(&path, fill).unwrap()().unwrap();
        assert_eq!((count(), fs::read(path).unwrap()), (1, b"whole".into()));
    }
}
