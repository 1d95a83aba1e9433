//! One parameter, and tables of them by name.

use super::convert::Conversion;
use crate::error::{Result, ensure, error};
use crate::hal::View;
use crate::memory::{Buffer, Target};
use crate::packing::Packing;
use crate::{ElementType, Tensor};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use tilery_parameters::{self as files, Content, Element, Item, Splat, TensorType};

/// The scope is empty if there is none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name<'a> {
    pub scope: &'a str,
    pub key: &'a str,
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let printable = |text: &str| text.replace(char::is_control, "\u{fffd}");
        match self.scope {
            "" => write!(f, "'{}'", printable(self.key)),
            scope => write!(f, "'{}'::'{}'", printable(scope), printable(self.key)),
        }
    }
}

/// In the order of their names. They are few, and each kind of tree adds much code to the runtime.
#[derive(Clone, Default)]
pub struct Scopes(Vec<(String, BTreeMap<String, Entry>)>);

impl Scopes {
    fn place(&self, scope: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|known| known.0.as_str().cmp(scope))
    }

    pub fn get(&self, name: Name) -> Option<&Entry> {
        self.0[self.place(name.scope).ok()?].1.get(name.key)
    }

    pub fn get_mut(&mut self, name: Name) -> Option<&mut Entry> {
        let place = self.place(name.scope).ok()?;
        self.0[place].1.get_mut(name.key)
    }

    pub fn insert(&mut self, name: Name, entry: Entry) {
        let (Ok(place) | Err(place)) =
            self.place(name.scope).inspect_err(|&place| self.0.insert(place, (name.scope.into(), BTreeMap::new())));
        self.0[place].1.insert(name.key.into(), entry);
    }

    /// Of the scopes that hold something.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|scope| scope.0.as_str())
    }

    pub fn entries<'a>(&'a self, scope: &str) -> impl Iterator<Item = (&'a str, &'a Entry)> + use<'a> {
        self.place(scope).into_iter().flat_map(|place| &self.0[place].1).map(|(key, entry)| (key.as_str(), entry))
    }
}

#[derive(Clone)]
pub struct Entry {
    pub ty: Option<TensorType>,
    pub data: Data,
    /// The path by which it was added.
    pub origin: Option<Arc<str>>,
    /// What another tool attached to it, kept for when it is saved.
    pub note: Vec<u8>,
}

#[derive(Clone)]
pub enum Data {
    Bytes(Buffer),
    Splat(Splat),
    /// Floats that are converted as they are read.
    Converted(Buffer, Conversion),
}

impl Entry {
    pub fn in_file(found: files::Entry, file: &Buffer, origin: &Arc<str>) -> Result<Self> {
        let data = match found.content {
            Content::Bytes(range) => Data::Bytes(file.part(range.start as i64, range.len() as i64)?),
            Content::Splat(splat) => Data::Splat(splat),
        };
        Ok(Self { ty: found.ty, data, origin: Some(origin.clone()), note: found.note })
    }

    pub fn of_tensor(tensor: &Tensor) -> Result<Self> {
        let ty = Some(TensorType::plain(tensor.element_type().0, tensor.shape()));
        Ok(Self {
            ty,
            data: Data::Bytes(Packing::SharedBytes.view(tensor)?.buffer.frozen()),
            origin: None,
            note: Vec::new(),
        })
    }

    /// Follows "in", in a message.
    pub fn place(&self) -> &str {
        self.origin.as_deref().unwrap_or("memory")
    }

    /// In bytes.
    pub fn length(&self) -> usize {
        match &self.data {
            Data::Bytes(bytes) => bytes.len(),
            Data::Splat(splat) => splat.length(),
            Data::Converted(bytes, conversion) => bytes.len() / conversion.from.size() * conversion.to.size(),
        }
    }

    /// The same values as another float type. Those of a splat are converted at once, and others when they are read.
    pub fn converted(&self, conversion: Conversion) -> Result<Self> {
        let Conversion { from, to } = conversion;
        let data = match &self.data {
            Data::Splat(splat) => {
                let mut pattern = vec![0; splat.pattern().len().max(from.size())];
                splat.fill(0, &mut pattern);
                let mut converted = vec![0; pattern.len() / from.size() * to.size()];
                conversion.apply(&pattern, &mut converted)?;
                let splat = Splat::new(&converted, (splat.length() / from.size()).saturating_mul(to.size()));
                Data::Splat(splat.map_err(|why| error!("{why}"))?)
            }
            Data::Bytes(bytes) | Data::Converted(bytes, _) => Data::Converted(bytes.clone(), conversion),
        };
        let ty = self.ty.as_ref().map(|ty| TensorType::plain(to.0, &ty.shape));
        Ok(Self { ty, data, origin: self.origin.clone(), note: Vec::new() })
    }

    /// The stored bytes behind a range that lies within the entry. A splat has none.
    pub fn source(&self, offset: usize, length: usize) -> Result<Option<Buffer>> {
        let (bytes, range) = match &self.data {
            Data::Splat(_) => return Ok(None),
            Data::Bytes(bytes) => (bytes, [offset, length]),
            Data::Converted(bytes, Conversion { from, to }) => {
                let is_whole = (offset | length).is_multiple_of(to.size());
                ensure!(is_whole, "{length} bytes at offset {offset} split an element of {to}");
                (bytes, [offset, length].map(|count| count / to.size() * from.size()))
            }
        };
        bytes.part(range[0] as i64, range[1] as i64).map(Some)
    }

    /// Fills `target` with a range that lies within the entry.
    pub fn read(&self, offset: usize, target: Target) -> Result<()> {
        match (&self.data, self.source(offset, target.region().len())?) {
            (Data::Splat(splat), _) => target.edit(|bytes| splat.fill(offset, bytes)),
            (Data::Converted(_, conversion), Some(source)) => {
                ensure!(!source.whole().overlaps(target.region()), "it cannot be converted in place");
                target.edit(|bytes| conversion.apply(source.bytes(), bytes))?;
            }
            (_, source) => source.iter().for_each(|source| target.copy_from(source.whole())),
        }
        Ok(())
    }

    /// All of it, in memory of its own.
    pub fn copy(&self) -> Result<Buffer> {
        let copy = Buffer::zeroed(self.length())?;
        self.read(0, copy.whole().writable()?).map(|()| copy)
    }

    pub fn to_tensor(&self) -> Result<Tensor> {
        let (element_type, shape) = match &self.ty {
            Some(TensorType { element: Element::Plain(code), shape }) => (ElementType(*code), shape.as_slice().into()),
            _ => (ElementType::U8, [self.length()].into()),
        };
        let buffer = if let Data::Bytes(bytes) = &self.data { bytes.frozen() } else { self.copy()? };
        Packing::SharedBytes.tensor(&View { buffer: Arc::new(buffer), element_type, shape })
    }

    pub fn to_item(&self, key: &str) -> Item<'_> {
        let data = match &self.data {
            Data::Bytes(bytes) => files::Data::Bytes(bytes.bytes()),
            Data::Splat(splat) => files::Data::Splat(splat.clone()),
            Data::Converted(..) => unreachable!("only a context's store has converted entries"),
        };
        Item { note: &self.note, ..Item::new(key, self.ty.clone(), data) }
    }
}
