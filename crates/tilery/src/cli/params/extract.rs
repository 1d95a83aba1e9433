//! `tilery params extract`

use super::create::element_type;
use super::floats::{Losses, Retyping};
use super::pattern::Pattern;
use super::{items_of, open, pieces, printable};
use crate::cli::call::counted;
use crate::cli::{Failure, Result, files};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, slice};
use tilery_npy as npy;
use tilery_parameters::{Item, TensorType};
use tilery_runtime::{ElementType, Tensor};

#[derive(clap::Args)]
pub struct Arguments {
    /// A parameter file, an index of shards, or a folder
    #[arg(value_name = "INPUT")]
    input: PathBuf,
    /// Which parameters; * stands for any text [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<Pattern>,
    /// For one parameter a .npy file, or a .bin file for its bytes; otherwise a folder, which gets NAME.npy for each
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    #[command(flatten)]
    retyping: Retyping,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (inputs, losses, output) = (open(slice::from_ref(&arguments.input))?, Losses::default(), &arguments.output);
    let mut items: Vec<Item> = inputs.iter().flat_map(items_of).collect();
    let patterns = &arguments.patterns;
    patterns.iter().try_for_each(|pattern| pattern.require_match(&items))?;
    items.retain(|item| patterns.is_empty() || patterns.iter().any(|pattern| pattern.matches(&item.name)));
    arguments.retyping.apply(&mut items, &losses)?;

    let has_extension = |wanted: &str| output.extension().is_some_and(|extension| extension == wanted);
    let (is_raw, is_stream) = (has_extension("bin"), files::is_standard_stream(output));
    let is_one_file = is_raw || is_stream || has_extension("npy");
    if is_one_file && items.len() != 1 {
        let message = format!("{} holds one parameter, but {} are chosen", output.display(), items.len());
        return Err(Failure::new(message).help("name one after the input, or give -o a folder"));
    }
    if !is_raw {
        items.iter().try_for_each(|item| numpy_type(item).map(drop))?;
    }
    if !is_one_file {
        let cannot = |error| Failure::new(format!("cannot make the folder {}: {error}", output.display()));
        fs::create_dir_all(output).map_err(cannot)?;
    }
    let path_of = |item: &Item| if is_one_file { output.clone() } else { output.join(file_name(&item.name)) };
    for item in &items {
        inputs.iter().try_for_each(|input| files::check_output(&path_of(item), &input.path))?;
        files::check_room(&path_of(item), item.data.length() as u128)?;
    }
    for item in &items {
        write(item, &path_of(item), is_raw)?;
    }
    if !is_one_file {
        _ = writeln!(io::stderr(), "wrote {} in {}", counted(items.len(), "file"), output.display());
    }
    losses.report();
    Ok(())
}

/// Escapes, as in a URL, whatever could lead out of the folder, hide the file, or trouble a file system.
fn file_name(name: &str) -> String {
    let escaped = |(place, c): (usize, char)| match c {
        _ if c.is_ascii_control() || r#"%/\:*?"<>|"#.contains(c) || (place, c) == (0, '.') => {
            format!("%{:02X}", c as u8)
        }
        _ => c.into(),
    };
    name.char_indices().map(escaped).collect::<String>() + ".npy"
}

fn numpy_type(item: &Item) -> Result<(TensorType, ElementType)> {
    let ty = item.type_or_bytes();
    let element = element_type(ty.element).ok_or_else(|| {
        let message = format!("'{}' is {}, which NumPy does not have", printable(&item.name), ty.element);
        Failure::new(message).help("--type=f32 converts it, and a .bin file takes its bytes")
    })?;
    Ok((ty, element))
}

fn write(item: &Item, path: &Path, is_raw: bool) -> Result<()> {
    if is_raw {
        return files::write_atomically(path, |out| item.data.write_to(out));
    }
    let (ty, element) = numpy_type(item)?;
    let ((per_block, unit), mut left) = (ty.element.block(), ty.count().unwrap_or(0));
    let bits = 8 / per_block;
    files::write_atomically(path, |out| {
        npy::write_header(element, &ty.shape, out)?;
        if usize::from(element.bits()) == 8 * unit {
            return item.data.write_to(out);
        }
        pieces::for_each(&item.data, unit, |piece| {
            let fields = |&byte: &u8| (0..per_block).map(move |place| byte >> (place * bits) & u8::MAX >> (8 - bits));
            let bytes: Vec<u8> = piece.iter().flat_map(fields).take(left * unit).collect();
            left -= bytes.len() / unit;
            let tensor = Tensor::from_bytes(element, &[bytes.len() / unit], &bytes).map_err(io::Error::other)?;
            npy::write_elements(&tensor, out)
        })
    })
}
