//! A snapshot as a safetensors file.

use super::Snapshot;
use crate::error::{Result, ensure, error};
use crate::{ElementType, Tensor};
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process;
use tilery_parameters::{self as files, Content, Data, Element, Entry, Format, Item, TensorType};

const VERSION_KEY: &str = "tilery.state.version";
const VERSION: &str = "1";

impl Snapshot {
    /// Reads a file that [`Self::save`] wrote. The snapshot does not depend on the file afterwards.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = fs::read(path).map_err(|error| error!("cannot read {}: {error}", path.display()))?;
        Self::from_bytes(&bytes).map_err(|error| error.within(path.display()))
    }

    /// Writes a safetensors file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace(path, |file| {
            let mut out = BufWriter::new(file);
            self.write(&mut out).and_then(|()| out.flush())
        })
        .map_err(|error| error!("cannot write {}: {error}", path.display()))
    }

    /// Reads the bytes of a file.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        ensure!(Format::of(bytes) == Some(Format::Safetensors), "it is not a saved state, which is a safetensors file");
        let index = files::index(bytes).map_err(|why| error!("{why}"))?;
        let version = index.metadata.iter().find(|(key, _)| key == VERSION_KEY).map(|(_, version)| version.to_text());
        let version = version.ok_or_else(|| error!("it is not a saved state: its metadata has no {VERSION_KEY}"))?;
        ensure!(
            version == VERSION,
            "its format has version {version:?}, but this Tilery reads {VERSION:?}; open it with the one that wrote it"
        );
        let tensor = |Entry { name, ty, content, .. }| match (ty, content) {
            (Some(TensorType { element: Element::Plain(code), shape }), Content::Bytes(range)) => {
                let tensor = Tensor::from_bytes(ElementType(code), &shape, &bytes[range]);
                Ok((name.clone(), tensor.map_err(|error| error.within(format_args!("{name:?}")))?))
            }
            _ => Err(error!("{name:?} has a type that no state has")),
        };
        index.entries.into_iter().map(tensor).collect::<Result<_>>().map(Self::new)
    }

    /// Writes the bytes of a file.
    #[doc(hidden)]
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let items = self.tensors().map(|(name, tensor)| {
            Item::new(name, TensorType::plain(tensor.element_type().0, tensor.shape()), Data::Bytes(tensor.bytes()))
        });
        files::write(Format::Safetensors, &items.collect::<Vec<_>>(), &[(VERSION_KEY.into(), VERSION.into())], out)
    }
}

/// Fills a new file beside `path`, which then takes its name.
fn replace(path: &Path, fill: impl FnOnce(&File) -> io::Result<()>) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Devices and pipes must not be renamed over.
        return fill(&File::create(path)?);
    }
    // Writing through a symbolic link keeps it.
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let (temporary, file) = create_beside(&path)?;
    let outcome = existing
        .map_or(Ok(()), |existing| file.set_permissions(existing.permissions()))
        .and_then(|()| fill(&file))
        .and_then(|()| file.sync_all())
        .and_then(|()| fs::rename(&temporary, &path));
    outcome.inspect_err(|_| _ = fs::remove_file(&temporary))
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut attempt = 0u64;
    loop {
        let name = path.with_file_name(format!(".tilery-{}-{attempt}", process::id()));
        match File::create_new(&name) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => attempt += 1,
            created => return Ok((name, created?)),
        }
    }
}
