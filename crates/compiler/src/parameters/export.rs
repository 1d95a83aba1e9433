//! Replaces the weights that a program holds by named parameters, and writes them to a file.

use super::{layout, weights};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use tilery_dialects::arith;
use tilery_dialects::parameter::{LIKELY_RANGE_KEY, Named};
use tilery_ir::{Attr, Attrs, Dense, Error, HashMap, Ir, Op, Result, Signedness, Type};
use tilery_parameters::{Data, Format, Item, TensorType};

/// Smaller weights stay in the caches whatever their type, so they keep their own.
const FEWEST_NARROWED: usize = 1 << 12;

/// The type that large weights of f32 get, if they are exact in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Storage {
    #[default]
    Original,
    Bf16,
    F16,
}

impl Storage {
    pub const NAMES: [&str; 3] = ["original", "bf16", "f16"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    fn element(self) -> Type {
        [Type::F32, Type::BF16, Type::F16][self as usize].clone()
    }
}

impl FromStr for Storage {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = [Self::Original, Self::Bf16, Self::F16].into_iter().find(|storage| storage.name() == name);
        known.ok_or_else(|| {
            Error::new(format!("there is no storage named '{name}'")).help("choose original, bf16 or f16")
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Export {
    /// Empty for none.
    pub scope: String,
    /// Its extension tells the format.
    pub path: PathBuf,
    pub storage: Storage,
    /// Weights of fewer bytes stay in the module.
    pub fewest_bytes: usize,
}

struct Entry {
    key: String,
    dense: Dense,
    /// Of the elements in the file.
    stored: Type,
    ty: TensorType,
    can_be_narrowed: bool,
}

/// The weights that were taken out of a program. Their bytes are still those of the model.
pub struct Exported {
    format: Format,
    entries: Vec<Entry>,
}

impl Export {
    pub fn format_of(path: &Path) -> Result<Format> {
        let unknown = || Error::new(format!("the name {} says no format for parameters", path.display()));
        Format::of_path(path).ok_or_else(|| unknown().help("end it in .safetensors, .gguf or .irpa"))
    }

    pub(super) fn apply(&self, ir: &mut Ir, module: Op) -> Result<Exported> {
        let mut exported = Exported { format: Self::format_of(&self.path)?, entries: Vec::new() };
        self.spare_parameters(&weights::external_keys(ir, module))?;
        let mut values = HashMap::<String, Attr>::default();
        for weight in weights::find(ir, module) {
            let Some(dense) = weight.value.as_dense() else { continue };
            if !values.contains_key(&weight.key) {
                let Some(entry) = self.entry(&weight.key, dense, weight.can_be_computed()) else { continue };
                if !exported.format.holds(&entry.ty) {
                    let message = format!("{} cannot hold '{}', which is {}", exported.format, entry.key, entry.ty);
                    return Err(Error::new(message).help("export the parameters to an .irpa file"));
                }
                let named = Named { scope: &self.scope, key: &entry.key, config: Some(&likely_range(dense)) };
                values.insert(entry.key.clone(), named.with_type(dense.ty().with_element(entry.stored.clone())));
                exported.entries.push(entry);
            }
            weight.replace(ir, &values[&weight.key], |b, stored| match b.ty(stored) == dense.ty() {
                true => stored,
                false => b.op(&arith::EXTF).operand(stored).value(dense.ty().clone()),
            });
        }
        Ok(exported)
    }

    /// Refuses to replace a file from which the program gets parameters, since nothing else has their values.
    fn spare_parameters(&self, needed: &[Option<String>]) -> Result<()> {
        let old = self.path.is_file().then(|| tilery_parameters::index(&tilery_input::map_file(&self.path).ok()?).ok());
        let entries = old.flatten().map(|old| old.entries).unwrap_or_default();
        let has = |key: &&String| entries.iter().any(|entry| entry.name == **key);
        let Some(key) = needed.iter().flatten().find(has) else { return Ok(()) };
        let message =
            format!("exporting to {} would lose '{key}', which the model reads from outside", self.path.display());
        Err(Error::new(message).help("export to another file, and run the module with both"))
    }

    fn entry(&self, key: &str, dense: &Dense, can_be_computed: bool) -> Option<Entry> {
        let (own, narrow) = (dense.ty().element(), self.storage.element());
        layout::file_type(dense.ty())?.byte_length().ok().filter(|&bytes| bytes >= self.fewest_bytes)?;
        let can_be_narrowed = can_be_computed && *own == Type::F32 && dense.len() >= FEWEST_NARROWED;
        let stored =
            if can_be_narrowed && narrow != *own && layout::is_exact(dense, &narrow) { narrow } else { own.clone() };
        let ty = layout::file_type(&dense.ty().with_element(stored.clone()))?;
        Some(Entry { key: key.into(), dense: dense.clone(), stored, ty, can_be_narrowed })
    }
}

/// Products of bytes have a faster kernel if the weights, less their zero points, are in a certain range.
fn likely_range(dense: &Dense) -> Attrs {
    let Type::Int(8, sign) = dense.ty().element() else { return Attrs::default() };
    let flip = if *sign == Signedness::Unsigned { 0 } else { 0x80 };
    let (least, greatest) = dense
        .data()
        .iter()
        .fold((u8::MAX, 0), |(least, greatest), byte| (least.min(byte ^ flip), greatest.max(byte ^ flip)));
    Attrs::default()
        .with(LIKELY_RANGE_KEY, Attr::i64_array([least, greatest].map(|end| i64::from(end) - i64::from(flip))))
}

impl Exported {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn bytes(&self) -> usize {
        self.entries.iter().map(Entry::length).sum()
    }

    /// How many weights are stored in 16 bits, and how many could be if they were exact there.
    pub fn narrowed(&self) -> (usize, usize) {
        let candidates = self.entries.iter().filter(|entry| entry.can_be_narrowed);
        (candidates.clone().filter(|entry| entry.stored != Type::F32).count(), candidates.count())
    }

    /// The storage in which most of the large weights of f32 are exact, if there is one.
    pub fn narrower_storage(&self) -> Option<Storage> {
        let wide = || self.entries.iter().filter(|entry| entry.can_be_narrowed && entry.stored == Type::F32);
        let saves_much = |storage: &Storage| {
            let exact = wide().filter(|entry| layout::is_exact(&entry.dense, &storage.element()));
            2 * exact.map(Entry::length).sum::<usize>() > self.bytes()
        };
        [Storage::Bf16, Storage::F16].into_iter().find(saves_much)
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let items = self.entries.iter().map(|entry| {
            let data = Data::produced(entry.length(), move |out| layout::write(&entry.dense, &entry.stored, out));
            Item::new(&entry.key, entry.ty.clone(), data)
        });
        tilery_parameters::write(self.format, &items.collect::<Vec<_>>(), &[], out)
    }
}

impl Entry {
    fn length(&self) -> usize {
        self.ty.byte_length().expect("it was checked")
    }
}
