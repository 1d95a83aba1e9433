//! `tilery inspect`. It makes no context, so no code of the module is loaded or run.

mod constants;
mod disassemble;
mod facts;
mod gpu;
mod graph;
mod summary;

use super::params::printable;
use super::{Failure, Result, files};
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use tilery_abi::module as format;
use tilery_ir::Blob;
use tilery_runtime::Module;

#[derive(clap::Args)]
pub struct Arguments {
    /// A .vmfb module of Tilery's or IREE's, or - for standard input; with --graph, also a model
    module: PathBuf,
    /// Print one JSON object, with nothing left out
    #[arg(long)]
    json: bool,
    /// Print the bytecode instead: of all functions, of the one with this name or number, or of a VMVX kernel
    #[arg(long, value_name = "FUNCTION", require_equals = true, conflicts_with = "json")]
    disassemble: Option<Option<String>>,
    #[command(flatten)]
    graph: graph::Arguments,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    let (path, name) = (&arguments.module, files::input_name(&arguments.module));
    let is_mapped = !files::is_standard_stream(path) && path.is_file();
    let file = match is_mapped {
        true => tilery_compiler::map_file(path).map_err(|why| Failure::new(format!("cannot read {name}: {why}")))?,
        false => Blob::new(files::read(path)?),
    };
    if arguments.graph.graph.is_some() {
        return arguments.graph.execute(path, &file);
    } else if arguments.graph.has_switches() {
        return Err(Failure::usage("passes can be switched only for a graph").help("add --graph"));
    }
    let refuse = |why: &dyn Display| Failure::new(format!("{name}: {why}"));
    let verified = match is_mapped {
        true => Module::open(path).map_err(Failure::from),
        false => Module::from_bytes(file.to_vec()).map_err(|why| refuse(&why)),
    };
    let module = match format::Module::read(&file) {
        Ok(module) => module,
        // The runtime's message also says what else the file is.
        Err(why) => return Err(verified.err().unwrap_or_else(|| refuse(&why))),
    };

    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(function) = &arguments.disassemble {
        // Bytecode that the verifier refuses is the kind that most needs to be read.
        let has = |module: &format::Module| module.exports.iter().any(|export| Some(&export.name) == function.as_ref());
        match constants::vmvx_modules(&module).into_iter().find(|kernels| has(kernels) && !has(&module)) {
            Some(kernels) => disassemble::print(&kernels, None, function.as_deref(), &mut out)?,
            None => disassemble::print(&module, format::DebugReader::new(&file), function.as_deref(), &mut out)?,
        }
        out.flush()?;
        return verified.map(drop);
    }
    let facts = facts::gather(&module, &verified?, &file);
    if arguments.json {
        // JSON itself escapes only the control characters below U+20.
        let escape =
            |letter: char| if letter.is_control() { format!("\\u{:04x}", letter as u32) } else { letter.into() };
        writeln!(out, "{}", facts.to_string().chars().map(escape).collect::<String>())?;
    } else {
        summary::lines(&facts).iter().try_for_each(|line| writeln!(out, "{}", printable(line)))?;
    }
    Ok(out.flush()?)
}

/// Writes the signature string `0iCrID_i` as `(i32, (ref, i64)...) -> (i32)`.
fn signature_text(signature: &str) -> String {
    let side = |letters: &str| {
        let mut text = String::new();
        for letter in letters.chars().filter(|&letter| letter != 'v') {
            if letter != 'D' && !text.is_empty() && !text.ends_with('(') {
                text += ", ";
            }
            text += match letter {
                'C' => "(",
                'D' => ")...",
                _ => tilery_abi::isa::Kind::from_letter(letter).map_or("?", |kind| kind.name()),
            };
        }
        text
    };
    let letters = signature.strip_prefix('0').unwrap_or(signature);
    let (arguments, results) = letters.split_once('_').unwrap_or((letters, ""));
    format!("({}) -> ({})", side(arguments), side(results))
}
