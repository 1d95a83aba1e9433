//! Replaces a file in one step, once its new content is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Follows symbolic links, so that writing through one keeps it.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path))
}

/// Puts the new content in place. If it is dropped instead, the file stays as it was.
pub type Commit = Box<dyn FnOnce() -> io::Result<()>>;

pub fn prepare(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<Commit> {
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
    let mut names = tempfile::Builder::new();
    names.prefix(".tilery-");
    #[cfg(target_os = "linux")]
    if let Some(mut file) = nameless::create(&folder) {
        fill(&mut file)?;
        return Ok(Box::new(move || {
            let temporary = names.make_in(folder, |name| nameless::link(&file, name))?;
            Ok(temporary.into_temp_path().persist(&path)?)
        }));
    }
    // Created as any other file is: the default for temporary files would hide it from other users.
    let mut temporary = names.make_in(folder, |name| File::create_new(name))?;
    fill(temporary.as_file_mut())?;
    Ok(Box::new(move || Ok(temporary.into_temp_path().persist(&path)?)))
}

/// A file that has no name while it is written leaves nothing behind if the program is interrupted.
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
        let fill = |out: &mut dyn Write| {
            assert_eq!(count(), expected);
            out.write_all(b"whole")
        };
        prepare(&path, fill).unwrap()().unwrap();
        assert_eq!((count(), fs::read(path).unwrap()), (1, b"whole".into()));
    }
}
