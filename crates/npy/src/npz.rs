//! `.npz` files: ZIP archives of `.npy` files, stored or deflated.

use crate::Reading;
use std::io::{self, Cursor, Write};
use tilery_runtime::{ElementType, Tensor};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const ENDING: &str = ".npy";
/// Deflate cannot make more bytes of one.
const MOST_EXPANSION: u64 = 1032;

/// The place of an array that `numpy.savez` was given without a name.
pub fn position(name: &str) -> Option<usize> {
    name.strip_prefix("arr_")?.parse().ok()
}

pub struct Archive<B>(ZipArchive<Cursor<B>>);

impl<B: AsRef<[u8]>> Archive<B> {
    pub fn new(bytes: B) -> Reading<Self> {
        let archive = ZipArchive::new(Cursor::new(bytes));
        archive.map(Self).map_err(|why| format!("the archive is truncated or damaged ({why}); save it again"))
    }

    /// Those of its arrays, as they are stored.
    pub fn names(&self) -> Vec<String> {
        self.0.file_names().filter_map(|name| name.strip_suffix(ENDING).map(String::from)).collect()
    }

    /// `wanted` says what raw bytes are.
    pub fn read(&mut self, name: &str, wanted: Option<ElementType>) -> Reading<Tensor> {
        let within = |why: String| format!("its array '{name}': {why}");
        let archive_size = self.0.central_directory_start();
        let mut member = self.0.by_name(&format!("{name}{ENDING}")).map_err(|why| within(why.to_string()))?;
        let size = member.size().min(member.compressed_size().min(archive_size).saturating_mul(MOST_EXPANSION));
        let tensor = crate::read(&mut member, Some(size), wanted).map_err(within)?;
        // The checksum is compared at the member's end.
        io::copy(&mut member, &mut io::sink()).map_err(|why| within(format!("it is damaged ({why})")))?;
        Ok(tensor)
    }
}

/// Stores the arrays as `numpy.savez` does. If two have one name, all are named by their places.
pub fn write(arrays: &[(&str, &Tensor)], out: &mut dyn Write) -> io::Result<()> {
    let is_repeated = |place: usize| arrays[..place].iter().any(|earlier| earlier.0 == arrays[place].0);
    let (is_named, mut archive) = (!(0..arrays.len()).any(is_repeated), ZipWriter::new_stream(UntilFailure(Some(out))));
    for (place, (name, tensor)) in arrays.iter().enumerate() {
        let is_large = tensor.bytes().len() > i32::MAX as usize;
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(is_large);
        archive
            .start_file(if is_named { format!("{name}{ENDING}") } else { format!("arr_{place}{ENDING}") }, options)?;
        crate::write(tensor, &mut archive)?;
    }
    archive.finish()?;
    Ok(())
}

/// Fails only once. An archive that is dropped tries to finish itself, and would print a second failure.
struct UntilFailure<'a>(Option<&'a mut dyn Write>);

impl Write for UntilFailure<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let outcome = self.0.as_mut().map_or(Ok(()), |out| out.write_all(bytes));
        outcome.map(|()| bytes.len()).inspect_err(|_| self.0 = None)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |out| out.flush())
    }
}
