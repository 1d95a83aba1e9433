//! `tilery params list`

use super::needs;
use super::output::size_text;
use super::pattern::Selection;
use super::{File, items_of, open, printable};
use crate::cli::Result;
use crate::cli::call::counted;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use tilery_parameters::{Content, Entry, Metadatum, Need, TensorType};

/// Longer metadata, such as a vocabulary, is cut short except in JSON.
const LONGEST_VALUE: usize = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// Parameter files, indexes of shards or folders; or one .vmfb module
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    /// Print one JSON object, with nothing cut short
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (mut out, selection) = (BufWriter::new(io::stdout().lock()), &arguments.selection);
    let listing = match &arguments.inputs[..] {
        [module] if needs::is_module(module) => {
            Listing::of_module(needs::read(module)?.iter().filter(|need| selection.takes(&need.key)))
        }
        paths => {
            let files = open(paths)?;
            selection.check(&files.iter().flat_map(items_of).collect::<Vec<_>>())?;
            Listing::of_files(&files, selection)
        }
    };
    if arguments.json { writeln!(out, "{}", listing.to_json()) } else { listing.print(&mut out) }?;
    Ok(out.flush()?)
}

struct Row {
    name: String,
    ty: Option<TensorType>,
    type_text: String,
    bytes: Option<usize>,
    remark: String,
    /// The members of the JSON object that only one kind of listing has.
    details: Value,
}

#[derive(Default)]
struct Listing {
    files: Vec<Value>,
    metadata: BTreeMap<String, Metadatum>,
    rows: Vec<Row>,
}

fn entry_row(entry: &Entry, file: &File, names_file: bool) -> Row {
    let path = file.path.display().to_string();
    let mut remarks = Vec::new();
    let mut details = json!({"file": path});
    match &entry.content {
        Content::Bytes(range) => details["offset"] = range.start.into(),
        Content::Splat(splat) => {
            let digits: String = splat.pattern().iter().map(|byte| format!("{byte:02x}")).collect();
            remarks.push(format!("splat of bytes {digits}"));
            details["splat"] = digits.into();
        }
    }
    if !entry.note.is_empty() {
        details["note"] = String::from_utf8_lossy(&entry.note).into();
    }
    remarks.extend(file.path.file_name().filter(|_| names_file).map(|name| name.display().to_string()));
    let (type_text, bytes) = (entry.ty.as_ref().map(TensorType::to_string).unwrap_or_default(), Some(entry.length()));
    Row { name: entry.name.clone(), ty: entry.ty.clone(), type_text, bytes, remark: remarks.join(", "), details }
}

/// Orders `layer.2` before `layer.10`.
fn natural_key(name: &str) -> Vec<(u8, usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|first, second| first.is_ascii_digit() && second.is_ascii_digit());
    runs.map(|run| (if run[0].is_ascii_digit() { b'0' } else { run[0] }, run.len(), run.to_vec())).collect()
}

impl Listing {
    fn of_files(files: &[File], selection: &Selection) -> Self {
        let mut listing = Self::default();
        for file in files {
            let (path, format) = (file.path.display().to_string(), file.index.format.to_string());
            listing.files.push(json!({"path": path, "format": format, "bytes": file.bytes.len()}));
            // Of the parts of one file, the first speaks for all.
            for (key, value) in &file.index.metadata {
                listing.metadata.entry(key.clone()).or_insert_with(|| value.clone());
            }
            let entries = file.index.entries.iter().filter(|entry| selection.takes(&entry.name));
            listing.rows.extend(entries.map(|entry| entry_row(entry, file, files.len() > 1)));
        }
        listing.rows.sort_by_cached_key(|row| natural_key(&row.name));
        listing
    }

    fn of_module<'a>(needs: impl Iterator<Item = &'a Need>) -> Self {
        let row = |need: &Need| {
            let (access, ty) = (if need.writes { "write" } else { "read" }, need.fixed_type());
            Row {
                name: need.key.clone(),
                type_text: if need.shape.is_none() && need.element.is_some() {
                    format!("*x{need}")
                } else {
                    need.to_string()
                },
                bytes: ty.as_ref().and_then(|ty| ty.byte_length().ok()),
                ty,
                remark: if need.scope.is_empty() { access.into() } else { format!("{access}, scope {}", need.scope) },
                details: json!({"access": access, "scope": need.scope}),
            }
        };
        Self { rows: needs.map(row).collect(), ..Self::default() }
    }

    /// Values and bytes, as far as they are known.
    fn totals(&self) -> (u128, u128) {
        let values = self.rows.iter().filter_map(|row| row.ty.as_ref()?.count());
        let bytes = self.rows.iter().filter_map(|row| row.bytes);
        (values.map(|count| count as u128).sum(), bytes.map(|count| count as u128).sum())
    }

    fn to_json(&self) -> String {
        let parameter = |row: &Row| {
            let mut object = row.details.clone();
            object["name"] = row.name.as_str().into();
            object["type"] = Some(row.type_text.as_str()).filter(|text| !text.is_empty()).into();
            object["element"] = row.ty.as_ref().map(|ty| ty.element.to_string()).into();
            object["shape"] = row.ty.as_ref().map(|ty| ty.shape.clone()).into();
            object["bytes"] = row.bytes.into();
            object
        };
        // Parsing the metadata into a `Value` could change its floats.
        let member = |(key, value): (&String, &Metadatum)| format!("{}:{}", json!(key), value.to_json());
        let metadata = self.metadata.iter().map(member).collect::<Vec<_>>().join(",");
        let [values, bytes] = <[u128; 2]>::from(self.totals()).map(|total| u64::try_from(total).ok());
        let total = json!({"parameters": self.rows.len(), "values": values, "bytes": bytes});
        let (files, parameters) = (json!(self.files), Value::from_iter(self.rows.iter().map(parameter)));
        format!(r#"{{"files":{files},"metadata":{{{metadata}}},"parameters":{parameters},"total":{total}}}"#)
    }

    fn print(&self, out: &mut dyn Write) -> io::Result<()> {
        for file in &self.files {
            let [path, format] = ["path", "format"].map(|key| printable(file[key].as_str().unwrap_or_default()));
            writeln!(out, "{path}: {format}")?;
        }
        for (key, value) in &self.metadata {
            let text = value.to_json();
            let kept = &text[..text.floor_char_boundary(LONGEST_VALUE)];
            writeln!(out, "  {} = {}{}", printable(key), printable(kept), if kept == text { "" } else { "..." })?;
        }
        let cells = |row: &Row| {
            let size = row.bytes.map_or("?".into(), |bytes| size_text(bytes as u128));
            let ty = if row.type_text.is_empty() { "(no type)" } else { &row.type_text };
            [&row.name, ty, &size, &row.remark].map(printable)
        };
        let table: Vec<[String; 4]> = self.rows.iter().map(cells).collect();
        let [names, types, sizes] = [0, 1, 2].map(|column| {
            table.iter().map(|row| row[column].chars().count()).filter(|&width| width < 200).max().unwrap_or(0)
        });
        for [name, ty, size, remark] in &table {
            writeln!(out, "{}", format!("{name:names$}  {ty:types$}  {size:>sizes$}  {remark}").trim_end())?;
        }
        let (values, bytes) = self.totals();
        let are_all_typed = self.rows.iter().all(|row| row.ty.is_some());
        let values = if are_all_typed { format!(", {values} values") } else { String::new() };
        let bound = if self.rows.iter().all(|row| row.bytes.is_some()) { "" } else { "at least " };
        writeln!(out, "{}{values}, {bound}{}", counted(self.rows.len(), "parameter"), size_text(bytes))
    }
}
