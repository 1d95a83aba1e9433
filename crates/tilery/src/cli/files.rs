//! Reads inputs, and writes outputs whole or not at all. The path `-` is standard input or output.

use super::{Failure, Result};
use clap_lex::OsStrExt;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::sync::OnceLock;
use tilery_files::{Commit, prepare, resolve, temporary};

/// What diagnostics call standard input.
const STANDARD_INPUT_NAME: &str = "<stdin>";

/// Kept, as it can be read only once and diagnostics quote it.
static STANDARD_INPUT: OnceLock<Vec<u8>> = OnceLock::new();

/// The words of the command line that are not UTF-8. Locations spell such a path in a way that cannot be opened.
static ODD_WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

pub fn remember_names(words: &[OsString]) {
    _ = ODD_WORDS.set(words.iter().filter(|word| word.to_str().is_none()).cloned().collect());
}

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name of an input in locations and messages.
pub fn input_name(path: &Path) -> String {
    if is_standard_stream(path) { STANDARD_INPUT_NAME.into() } else { path.display().to_string() }
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let cannot = |error: io::Error| Failure::new(format!("cannot read {}: {error}", input_name(path)));
    if !is_standard_stream(path) {
        return fs::read(path).map_err(cannot);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(cannot)?;
    Ok(STANDARD_INPUT.get_or_init(|| bytes).clone())
}

/// The input that a location names, if it can be read again.
pub fn read_again(name: &str) -> Option<Vec<u8>> {
    if name == STANDARD_INPUT_NAME {
        return STANDARD_INPUT.get().cloned();
    }
    let words = ODD_WORDS.get().into_iter().flatten();
    let mut paths = words.flat_map(|word| [&**word, word.split_once("=").map_or(word, |(_, value)| value)]);
    let path = Path::new(paths.find(|path| path.to_string_lossy() == name).unwrap_or(name.as_ref()));
    path.is_file().then(|| fs::read(path).ok())?
}

/// Whether writing to one path would replace what the other names. Neither need exist yet.
pub fn are_one_file(first: &Path, second: &Path) -> bool {
    let is_replaced = |path: &Path| !is_standard_stream(path) && (path.is_file() || !path.exists());
    is_replaced(first) && is_replaced(second) && resolve(first).is_ok_and(|path| resolve(second).ok() == Some(path))
}

/// Catches the common mistakes in the name of an output, before work that may be long.
pub fn check_output(path: &Path, input: &Path) -> Result<()> {
    if are_one_file(path, input) {
        let message = format!("the output would replace the input, {}", path.display());
        return Err(Failure::usage(message).help("choose another file"));
    }
    if is_standard_stream(path) { Ok(()) } else { check_writable(path) }
}

fn check_writable(path: &Path) -> Result<()> {
    let problem = match path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
        _ if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") => "it is a folder",
        Some(folder) if !folder.is_dir() => "its folder does not exist",
        _ => return Ok(()),
    };
    Err(Failure::new(format!("cannot write {}: {problem}", path.display())))
}

/// Refuses an output that is sure to fill its disk.
pub fn check_room(path: &Path, bytes: u128) -> Result<()> {
    let is_stored = !is_standard_stream(path) && (path.is_file() || !path.exists());
    let room = resolve(path).ok().filter(|_| is_stored).and_then(|path| free_bytes(path.parent()?));
    let Some(room) = room.filter(|&room| room < bytes) else { return Ok(()) };
    Err(Failure::new(format!("cannot write {}: it takes {bytes} bytes, and its disk has {room} free", path.display())))
}

#[cfg(target_os = "linux")]
fn free_bytes(folder: &Path) -> Option<u128> {
    // Some file systems do not know their size, and say zero.
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(u128::from(disk.f_bfree) * u128::from(disk.f_frsize))
}

#[cfg(not(target_os = "linux"))]
fn free_bytes(_folder: &Path) -> Option<u128> {
    None
}

const HUGE_PAGE: usize = 2 << 20;

/// Writes whole huge pages, so that the system caches the file in them and a module's weights stream faster.
struct HugePageWriter<'a>(BufWriter<&'a mut dyn Write>);

impl Write for HugePageWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = HUGE_PAGE - self.0.buffer().len() % HUGE_PAGE;
        self.0.write(&bytes[..bytes.len().min(room)])
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Gives `path` what `fill` writes. If that fails, an earlier file stays as it was.
/// A compiler's error that `fill` wraps is reported as it is.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    stage(path, fill)?()
}

/// The step that gives a file its new content.
pub type Staged = Box<dyn FnOnce() -> Result<()>>;

/// Replaces files that belong together. An interrupt comes before the first or after the last.
pub fn commit_all(staged: impl IntoIterator<Item = Staged>) -> Result<()> {
    let mut staged = staged.into_iter().peekable();
    if staged.peek().is_none() { Ok(()) } else { temporary::uninterrupted(|| staged.try_for_each(|commit| commit())) }
}

/// Writes as [`write_atomically`] does, but leaves the last step to the function that it returns.
pub fn stage(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Staged> {
    let fill = |file: &mut dyn Write| {
        let mut buffered = HugePageWriter(BufWriter::with_capacity(HUGE_PAGE, file));
        fill(&mut buffered).and_then(|()| buffered.flush())
    };
    let outcome = if is_standard_stream(path) {
        fill(&mut io::stdout().lock()).map(|()| Box::new(|| Ok(())) as Commit)
    } else {
        check_writable(path)?;
        prepare(path, |file: &mut File| fill(file))
    };
    let (commit, path) = (outcome.map_err(|error| write_failure(path, error))?, path.to_owned());
    Ok(Box::new(move || commit().map_err(|error| write_failure(&path, error))))
}

fn write_failure(path: &Path, error: io::Error) -> Failure {
    match error.downcast::<tilery_ir::Error>() {
        Ok(own) => own.into(),
        Err(error) if is_standard_stream(path) || error.kind() == io::ErrorKind::BrokenPipe => error.into(),
        Err(error) => Failure::new(format!("cannot write {}: {error}", path.display())),
    }
}
