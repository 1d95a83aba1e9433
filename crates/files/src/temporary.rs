//! Files and folders that are removed when they are dropped, or when the program is interrupted.
//!
//! A library must not take over its host's signals, so this only keeps the list. The program calls [`remove_all`].

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::{env, fs, io, process};

struct Ledger {
    paths: Vec<PathBuf>,
    uninterrupted_steps: usize,
}

static LEDGER: Mutex<Ledger> = Mutex::new(Ledger { paths: Vec::new(), uninterrupted_steps: 0 });
static STEP_ENDED: Condvar = Condvar::new();
static WATCH: OnceLock<fn()> = OnceLock::new();

fn ledger() -> MutexGuard<'static, Ledger> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has `watch` called before anything that an interrupt must not cut short. A run that writes nothing pays nothing.
pub fn set_watch(watch: fn()) {
    _ = WATCH.set(watch);
}

fn watched_ledger() -> MutexGuard<'static, Ledger> {
    WATCH.get().inspect(|watch| watch());
    ledger()
}

/// Runs a short step, such as the renaming of files that belong together. [`remove_all`] waits for it.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    struct Step;
    impl Drop for Step {
        fn drop(&mut self) {
            ledger().uninterrupted_steps -= 1;
            STEP_ENDED.notify_all();
        }
    }
    watched_ledger().uninterrupted_steps += 1;
    let _step = Step;
    step()
}

/// Removes every [`Temporary`], and lets no thread make another until `end` has returned.
pub fn remove_all(end: impl FnOnce()) {
    let ledger = STEP_ENDED.wait_while(ledger(), |ledger| ledger.uninterrupted_steps > 0);
    let ledger = ledger.unwrap_or_else(PoisonError::into_inner);
    ledger.paths.iter().for_each(|path| remove(path));
    end();
}

fn remove(path: &Path) {
    /// Another thread, or the linker, may be adding to a folder.
    const ATTEMPTS: usize = 10;
    _ = fs::remove_file(path).is_ok() || (0..ATTEMPTS).any(|_| !path.is_dir() || fs::remove_dir_all(path).is_ok());
}

pub struct Temporary(PathBuf);

impl Temporary {
    /// Has `create` make something under a new name in `folder`. It must fail if the name is taken.
    pub(crate) fn make<T>(folder: &Path, mut create: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(Self, T)> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let mut ledger = watched_ledger();
        loop {
            let path = folder.join(format!(".tilery-{}-{}", process::id(), COUNT.fetch_add(1, Ordering::Relaxed)));
            match create(&path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
                Ok(made) => {
                    ledger.paths.push(path.clone());
                    return Ok((Self(path), made));
                }
            }
        }
    }

    /// A folder among the system's temporary files, which only this user can open.
    pub fn folder() -> io::Result<Self> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        Self::make(&std::path::absolute(env::temp_dir())?, |path| builder.create(path)).map(|(folder, ())| folder)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Gives it a name that lasts.
    pub(crate) fn rename(self, path: &Path) -> io::Result<()> {
        let mut ledger = ledger();
        fs::rename(&self.0, path).map(|()| ledger.paths.retain(|known| *known != self.0))
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut ledger = ledger();
        if let Some(place) = ledger.paths.iter().position(|path| *path == self.0) {
            remove(&ledger.paths.swap_remove(place));
        }
    }
}
