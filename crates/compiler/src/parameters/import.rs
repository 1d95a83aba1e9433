//! Gives a program's parameters, and the weights that it holds, the values in files.

use super::layout;
use super::weights::{self, Weight};
use std::path::PathBuf;
use tilery_dialects::parameter::{Named, Writes};
use tilery_ir::{Attr, Blob, Dense, Error, FloatKind, HashMap, Ir, Op, Result, Type};
use tilery_parameters::{Content, Entry, File, Fit, Need, TensorType};
use tilery_passes::outside;

/// A splat takes no room in its file, so nothing else bounds what spelling it out would take.
const LONGEST_SPLAT: usize = 1 << 32;

#[derive(Clone, Debug, Default)]
pub struct Import {
    /// Each with its scope, which is empty for none. Of two with one key, the later counts.
    pub files: Vec<(String, PathBuf)>,
    /// If there are any, only these keys are imported, each as `key` or `scope::key`.
    pub keys: Vec<String>,
    /// Larger parameters stay outside.
    pub most_bytes: Option<usize>,
    /// The module gets the files anyway, so they are imported only into a program that has no parameters.
    pub is_also_supplied: bool,
}

/// An entry, its file, and the position among [`Import::files`] of what led to that.
type Found<'a> = (&'a Entry, &'a File<Blob>, usize);

impl Import {
    /// Returns warnings.
    pub(super) fn apply(&self, ir: &mut Ir, module: Op) -> Result<Vec<String>> {
        if self.files.is_empty() || (self.is_also_supplied && !weights::external_keys(ir, module).is_empty()) {
            return Ok(Vec::new());
        }
        let open = |(_, path): &(String, PathBuf)| {
            outside::depends_on(path);
            let files = tilery_parameters::open(path, |path| {
                outside::depends_on(path);
                tilery_input::map_file(path)
            });
            files.map_err(|why| Error::new(why.to_string()))
        };
        let sources: Vec<Vec<File<Blob>>> = self.files.iter().map(open).collect::<Result<_>>()?;
        // A weight that the program holds has no scope, and is found in any.
        let mut entries = HashMap::<(Option<&str>, &str), Found>::default();
        for (number, files) in sources.iter().enumerate() {
            for (file, entry) in files.iter().flat_map(|file| file.index.entries.iter().map(move |entry| (file, entry)))
            {
                entries.extend(
                    [None, Some(&*self.files[number].0)].map(|scope| ((scope, &*entry.name), (entry, file, number))),
                );
            }
        }
        let (writes, mut is_used) = (Writes::within(ir, module), vec![false; sources.len()]);
        let (mut errors, mut left_out) = (Vec::new(), Vec::new());
        for weight in weights::find(ir, module) {
            let scope = Named::of(&weight.value).map(|named| named.scope);
            if !self.wants(&weight, scope) || (scope.is_some() && writes.may_change(Some(&weight.key))) {
                continue;
            }
            let Some(&(entry, file, number)) = entries.get(&(scope, &*weight.key)) else {
                left_out.extend((!left_out.contains(&weight.key)).then_some(weight.key));
                continue;
            };
            is_used[number] = true;
            match value_for(&weight, entry, &file.bytes) {
                Ok(value) => weight.replace(ir, &value, |_, value| value),
                Err(why) => {
                    errors.push(ir.error(weight.op, format!("'{}' in {} {why}", weight.key, file.path.display())))
                }
            }
        }
        Error::all(errors)?;
        let unused = self.files.iter().zip(&is_used).filter(|(_, is_used)| !**is_used);
        let mut warnings: Vec<String> = unused
            .map(|((_, path), _)| format!("nothing is imported from {}: no key and scope match", path.display()))
            .collect();
        if let Some(first) = left_out.first().filter(|_| is_used.contains(&true)) {
            let others = if left_out.len() > 1 { format!(" and {} more", left_out.len() - 1) } else { String::new() };
            warnings.push(format!("no imported file has '{first}'{others}, which the model keeps as they were"));
        }
        Ok(warnings)
    }

    fn wants(&self, weight: &Weight, scope: Option<&str>) -> bool {
        let is_named = |key: &String| *key == weight.key || *key == format!("{}::{}", scope.unwrap_or(""), weight.key);
        let bytes = weight.value.ty().as_ref().and_then(tilery_dialects::parameter::byte_length).unwrap_or(0) as usize;
        (self.keys.is_empty() || self.keys.iter().any(is_named)) && self.most_bytes.is_none_or(|most| bytes <= most)
    }
}

/// `Err` follows the weight's name.
fn value_for(weight: &Weight, entry: &Entry, file: &Blob) -> Result<Attr, String> {
    let ty = weight.value.ty().expect("a weight has a type");
    let tensor = Type::tensor(ty.shape(), ty.element().clone());
    let wanted = layout::file_type(&tensor).ok_or_else(|| format!("cannot be a {ty}"))?;
    let part = Named::of(&weight.value).filter(|named| named.is_part()).map(|named| named.offset() as usize);
    let mut bytes = match &entry.content {
        Content::Bytes(range) => file.slice(range.clone()).expect("an entry lies within its file"),
        Content::Splat(splat) if splat.length() > LONGEST_SPLAT => return Err("is a splat too large to embed".into()),
        Content::Splat(splat) => Blob::new(splat.pattern().repeat(splat.length() / splat.pattern().len())),
    };
    if let Some(found) = &entry.ty {
        bytes = converted(bytes, found, &wanted, part.is_some())?;
    }
    let (start, length) = (part.unwrap_or(0), wanted.byte_length().map_err(|why| why.to_string())?);
    let used = bytes.slice(start..start.saturating_add(length)).filter(|_| part.is_some() || bytes.len() == length);
    let place = part.map(|start| format!(" from byte {start} on")).unwrap_or_default();
    let used =
        used.ok_or_else(|| format!("has {} bytes, but the model needs {length}{place}, for {wanted}", bytes.len()))?;
    let dense: Dense = layout::read(used, &tensor);
    match ty.is_tensor() {
        true => Ok(dense.named(&weight.key).into()),
        false => Ok(dense.element(0)),
    }
}

/// The bytes of `found` as those of `wanted`, if they would fit when loaded and no value changes.
fn converted(bytes: Blob, found: &TensorType, wanted: &TensorType, is_part: bool) -> Result<Blob, String> {
    let mismatch = || format!("is {found}, but the model needs {wanted}");
    let (name, shape) = (wanted.element, (!is_part).then(|| wanted.shape.iter().copied().map(Some).collect()));
    let need = Need { writes: false, element: Some(wanted.element), shape, scope: String::new(), key: String::new() };
    match Fit::of(Some(found), bytes.len(), &[&need]) {
        Fit::AsItIs => return Ok(bytes),
        Fit::Unfit(_) => return Err(mismatch()),
        Fit::Converted(..) => {}
    }
    let floats = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];
    let kind = |ty: &TensorType| floats.into_iter().find(|kind| kind.name() == ty.element.to_string());
    let (from, to) = kind(found).zip(kind(wanted)).ok_or_else(mismatch)?;
    layout::convert_floats(&bytes, from, to)
        .map_err(|value| format!("is {found}, and {name} cannot hold its value {value}"))
}
