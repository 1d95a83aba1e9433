//! What the cache asks of the operating system. Only on Linux can it identify the build, so elsewhere it is not used.

#[cfg(not(target_os = "linux"))]
pub use elsewhere::*;
#[cfg(target_os = "linux")]
pub use linux::*;

#[cfg(target_os = "linux")]
mod linux {
    use rustix::process::{Resource, geteuid, getrlimit};
    use std::fs::{self, DirBuilder, Metadata};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::path::{Path, PathBuf};
    use std::sync::OnceLock;

    /// Changes whenever the file does, even if its time of modification is put back. For files too large to read.
    pub fn stamp(path: &Path) -> Option<String> {
        let it = fs::metadata(path).ok()?;
        Some(format!("{:?}", (it.dev(), it.ino(), it.size(), it.mtime(), it.mtime_nsec(), it.ctime(), it.ctime_nsec())))
    }

    /// The stamp of the program or library that holds this code. `None` if that was replaced since it was loaded.
    pub fn own_build() -> Option<&'static str> {
        static BUILD: OnceLock<Option<String>> = OnceLock::new();
        let find = || {
            let path = own_file()?;
            stamp(&path).filter(|_| own_file() == Some(path))
        };
        BUILD.get_or_init(find).as_deref()
    }

    /// The system appends ` (deleted)` to the name of a file that is gone.
    fn own_file() -> Option<PathBuf> {
        let (maps, code) = (fs::read("/proc/self/maps").ok()?, (own_file as *const ()).addr());
        String::from_utf8_lossy(&maps).lines().find_map(|line| {
            let (start, end) = line.split_once(' ')?.0.split_once('-')?;
            let range = usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?;
            line.find('/').filter(|_| range.contains(&code)).map(|place| line[place..].into())
        })
    }

    pub fn create_private_folder(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub fn others_may_write(metadata: &Metadata) -> bool {
        metadata.uid() != geteuid().as_raw() || metadata.mode() & 0o022 != 0
    }

    pub fn free_bytes(folder: &Path) -> u64 {
        // Some file systems do not know their size, and say zero.
        let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0);
        disk.map_or(u64::MAX, |disk| disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    pub fn largest_file() -> u64 {
        getrlimit(Resource::Fsize).current.unwrap_or(u64::MAX)
    }
}

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use std::fs::Metadata;
    use std::io;
    use std::path::Path;

    pub fn stamp(_path: &Path) -> Option<String> {
        None
    }

    pub fn own_build() -> Option<&'static str> {
        None
    }

    pub fn create_private_folder(_path: &Path) -> io::Result<()> {
        Err(io::Error::other("the cache needs Linux"))
    }

    pub fn others_may_write(_metadata: &Metadata) -> bool {
        false
    }

    pub fn free_bytes(_folder: &Path) -> u64 {
        0
    }

    pub fn largest_file() -> u64 {
        0
    }
}
