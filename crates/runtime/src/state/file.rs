//! A snapshot as a safetensors file.

use super::Snapshot;
use crate::error::{Result, ensure, error};
use crate::{ElementType, Tensor};
use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tilery_files::Kind;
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
        tilery_files::prepare(path, |file| {
            let mut out = BufWriter::new(&*file);
            self.write(&mut out).and_then(|()| out.flush())?;
            if file.metadata()?.is_file() { file.sync_all() } else { Ok(()) }
        })
        .and_then(|commit| commit())
        .map_err(|error| error!("cannot write {}: {error}", path.display()))
    }

    /// Reads the bytes of a file.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        if let Some(kind) = Kind::of(bytes).filter(|kind| kind.is_failed_download()) {
            return Err(error!("it is not a saved state: {kind}"));
        }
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
