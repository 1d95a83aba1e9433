//! Writes a parameter file, or a set of shards, whole or not at all.

use super::some_of;
use crate::cli::call::counted;
use crate::cli::{Failure, Result, files, report};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use tilery_parameters::shards::{self, INDEX_SUFFIX};
use tilery_parameters::{Data, Format, Item, Metadatum, write};

const DEFAULT_SHARD_BYTES: usize = 5_000_000_000;

#[derive(clap::Args)]
#[group(skip)]
pub struct Output {
    /// A .safetensors, .gguf or .irpa file, or a .safetensors.index.json with shards beside it
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// safetensors, gguf or irpa [default: by the extension of the output]
    #[arg(long, value_name = "F", value_parser = parse_format)]
    format: Option<Format>,
    /// Spread safetensors or GGUF over files with at most this much data, such as 2GB or 512MiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    shard_size: Option<usize>,
    /// Record this text in the file
    #[arg(long, value_name = "KEY=TEXT", value_parser = parse_metadatum)]
    metadata: Vec<(String, Metadatum)>,
}

fn parse_format(text: &str) -> Result<Format, &'static str> {
    Format::named(text).ok_or("it must be safetensors, gguf or irpa")
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = text[number.len()..].to_ascii_lowercase();
    let unit = unit.strip_suffix('b').unwrap_or(&unit);
    let (prefix, base) = unit.strip_suffix('i').map_or((unit, 1000f64), |prefix| (prefix, 1024.0));
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == prefix);
    let bytes = number.trim().parse().ok().zip(power).map(|(number, power): (f64, _)| number * base.powi(power as i32));
    bytes.filter(|&bytes| bytes >= 1.0).map(|bytes| bytes as usize).ok_or("write a size such as 2GB or 512MiB")
}

fn parse_metadatum(text: &str) -> Result<(String, Metadatum), String> {
    let (key, text) = text.split_once('=').ok_or("write KEY=TEXT")?;
    if Metadatum::is_about_layout(key) {
        return Err(format!("{key} follows from the layout of the file"));
    }
    Ok((key.into(), text.into()))
}

/// Adds a piece of metadata, or replaces the one with its key.
pub fn record(metadata: &mut Vec<(String, Metadatum)>, pair: &(String, Metadatum)) {
    match metadata.iter_mut().find(|known| known.0 == pair.0) {
        Some(known) => known.clone_from(pair),
        None => metadata.push(pair.clone()),
    }
}

/// A number of bytes as people read it.
pub fn size_text(bytes: u128) -> String {
    let power = (1..=4).rev().find(|&power| bytes >= 1000u128.pow(power));
    let scaled = |power| format!("{:.1} {}B", bytes as f64 / 1000f64.powi(power), &" kMGT"[power as usize..][..1]);
    power.map_or_else(|| format!("{bytes} B"), |power| scaled(power as i32))
}

impl Output {
    pub fn path(&self) -> &Path {
        &self.output
    }

    /// What comes before `.safetensors.index.json`, if the output is so named.
    fn index_stem(&self) -> Option<&str> {
        self.output.file_name()?.to_str()?.strip_suffix(INDEX_SUFFIX)
    }

    /// Refuses flags that do not go together.
    pub fn format(&self) -> Result<Format> {
        let (is_index, is_stream) = (self.index_stem().is_some(), files::is_standard_stream(&self.output));
        let by_name = if is_index { Some(Format::Safetensors) } else { Format::of_path(&self.output) };
        let refuse = |message: &str, help: &str| Err(Failure::usage(message).help(help));
        let Some(format) = self.format.or(by_name) else {
            return refuse(
                "the name of the output says no format",
                "end it in .safetensors, .gguf or .irpa, or give --format",
            );
        };
        match format {
            _ if by_name.is_some_and(|named| named != format) => {
                refuse("--format and the name of the output disagree", "leave out --format")
            }
            _ if is_stream && io::stdout().is_terminal() => refuse("the output is a terminal", "name a file with -o"),
            _ if self.shard_size.is_none() => Ok(format),
            Format::Safetensors if is_index => Ok(format),
            Format::Gguf if by_name.is_some() => Ok(format),
            _ => refuse("this output cannot have shards", "end its name in .safetensors.index.json or .gguf"),
        }
    }

    pub fn write(&self, items: &[Item], mut metadata: Vec<(String, Metadatum)>) -> Result<()> {
        let format = self.format()?;
        self.metadata.iter().for_each(|pair| record(&mut metadata, pair));
        let names = |wanted: &dyn Fn(&Item) -> bool| -> Vec<String> {
            items
                .iter()
                .filter(|item| wanted(item))
                .map(|item| format!("{} ({})", item.name, item.type_or_bytes()))
                .collect()
        };
        let unfit = names(&|item| !format.holds(&item.type_or_bytes()));
        if !unfit.is_empty() {
            let help = "write an .irpa file, which holds every type; --type=f32 converts floats and quantised blocks";
            return Err(Failure::new(format!("{format} cannot hold {}", some_of(&unfit))).help(help));
        }
        let is_spelled_out = |item: &&Item| format != Format::Irpa || !matches!(item.data, Data::Splat(_));
        let bytes = items.iter().filter(is_spelled_out).map(|item| item.data.length() as u128).sum();
        files::check_room(&self.output, bytes)?;

        let written = if self.shard_size.is_some() || self.index_stem().is_some() {
            self.write_shards(format, items, &metadata)?
        } else {
            files::write_atomically(&self.output, |out| write(format, items, &metadata, out))?;
            self.output.display().to_string()
        };
        let untyped = names(&|item| item.ty.is_none() && format != Format::Irpa);
        if !untyped.is_empty() {
            let mend = "--for=MODULE takes types from a module";
            report::warning(&format!("these have no type and are written as bytes: {}; {mend}", some_of(&untyped)));
        }
        if !files::is_standard_stream(&self.output) {
            _ = writeln!(io::stderr(), "wrote {written}: {}, {}", counted(items.len(), "parameter"), size_text(bytes));
        }
        Ok(())
    }

    /// Returns what to tell the user. No file gets its name until all are whole.
    fn write_shards(&self, format: Format, items: &[Item], metadata: &[(String, Metadatum)]) -> Result<String> {
        let stem = self.index_stem().or_else(|| self.output.file_stem()?.to_str());
        let stem = stem.ok_or_else(|| Failure::usage("the name of the output is not UTF-8"))?;
        let shards = shards::divide(format, stem, items, metadata, self.shard_size.unwrap_or(DEFAULT_SHARD_BYTES))?;
        let (mut staged, mut entrance) = (Vec::new(), self.output.with_file_name(&shards[0].name));
        for shard in &shards {
            let path = self.output.with_file_name(&shard.name);
            staged.push(files::stage(&path, |out| write(format, shard.items, &shard.metadata, out))?);
        }
        if format == Format::Safetensors {
            staged.push(files::stage(&self.output, |out| out.write_all(shards::index_text(&shards).as_bytes()))?);
            entrance.clone_from(&self.output);
        }
        files::commit_all(staged)?;
        Ok(format!("{} ({})", entrance.display(), counted(shards.len(), "shard")))
    }
}

#[test]
fn sizes_have_decimal_or_binary_units() {
    let sizes = ["7", "7B", "1.5kB", "2 MiB", "5G"].map(|text| parse_size(text).unwrap());
    assert_eq!(sizes, [7, 7, 1500, 2 << 20, 5_000_000_000]);
    assert!(["", "0", "-1GB", "GB", "1XB", "nan"].iter().all(|text| parse_size(text).is_err()));
    assert_eq!([999, 1000, 269_030_016].map(size_text), ["999 B", "1.0 kB", "269.0 MB"]);
}
