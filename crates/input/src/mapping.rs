//! Maps files into memory, so that weights are never copied.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use tilery_ir::Blob;

/// The bytes of a file. What cannot be mapped, such as a pipe, is read.
pub fn map_file(path: impl AsRef<Path>) -> io::Result<Blob> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.len() > 0 {
        // SAFETY: the mapping is only read, and is sound as long as no other process changes the file meanwhile.
        // Like a linker, we require that of input files.
        #[allow(unsafe_code)]
        if let Ok(mapping) = unsafe { memmap2::Mmap::map(&file) } {
            return Ok(Blob::new(mapping));
        }
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Blob::new(bytes))
}
