//! What becomes of a call's results: they are printed, written or compared.

use super::counted;
use crate::cli::tensors::{self, Tolerance};
use crate::cli::{Failure, Result, files};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use tilery_runtime::{Parameter, Signature, Tensor, Value};

/// Results with more numbers than this are printed as their first and last few.
const PRINTED_WHOLE: usize = 256;
const PRINTED_AT_EACH_END: usize = 6;

enum Place {
    Nowhere,
    Printed,
    File(PathBuf),
}

pub struct Outputs {
    parameters: Vec<Parameter>,
    places: Vec<Place>,
    expected: Vec<Option<Tensor>>,
    tolerance: Tolerance,
}

fn place(flag: &str) -> Result<Place> {
    match flag.strip_prefix('@') {
        Some(path) if !path.is_empty() => Ok(Place::File(path.into())),
        None if flag == "-" => Ok(Place::Printed),
        None if flag.is_empty() => Ok(Place::Nowhere),
        _ => Err(Failure::usage(format!("'{flag}' is not a place for a result")).help("write --output=@file.npy")),
    }
}

impl Outputs {
    pub fn new(function: &Signature, places: &[String], expected: &[String], tolerance: Tolerance) -> Result<Self> {
        let parameters = function.outputs().to_vec();
        for (flag, given) in [("--output", places.len()), ("--expected_output", expected.len())] {
            if given != 0 && given != parameters.len() {
                let (name, results) = (function.name(), counted(parameters.len(), "result"));
                let message = format!("{name} has {results}, but {flag} is given {}", counted(given, "time"));
                return Err(Failure::new(message).help(format!("give one for each result of {function}")));
            }
        }
        let read = |(text, output): (&String, &Parameter)| {
            let tensor = (text != "(ignored)").then(|| tensors::read(text, output)).transpose();
            tensor.map_err(|why| Failure::new(format!("the expected '{}': {why}", output.name())))
        };
        Ok(Self {
            places: places.iter().map(|flag| place(flag)).collect::<Result<_>>()?,
            expected: expected.iter().zip(&parameters).map(read).collect::<Result<_>>()?,
            parameters,
            tolerance,
        })
    }

    /// Refuses files that cannot be written, or that would replace `module` or each other.
    pub fn check_files(&self, module: &Path) -> Result<()> {
        let mut earlier: Vec<&Path> = Vec::new();
        for place in &self.places {
            let Place::File(path) = place else { continue };
            files::check_output(path, module)?;
            if earlier.iter().any(|other| files::are_one_file(path, other)) {
                let message = format!("two results would be written to {}", path.display());
                return Err(Failure::usage(message).help("give each --output its own file"));
            }
            earlier.push(path);
        }
        Ok(())
    }

    /// Does what the flags ask. If they ask nothing, prints the results.
    pub fn deliver(&self, results: &[Value]) -> Result<()> {
        if !self.places.is_empty() || !self.expected.is_empty() {
            return self.deliver_as_asked(results);
        }
        let mut out = BufWriter::new(io::stdout().lock());
        for (output, result) in self.parameters.iter().zip(results) {
            let text = match result {
                Value::List(_) | Value::Object(_) | Value::Null => result.to_string(),
                _ => shortened(&tensors::from_value(result)?),
            };
            writeln!(out, "{}: {text}", output.name())?;
        }
        Ok(out.flush()?)
    }

    pub fn deliver_as_asked(&self, results: &[Value]) -> Result<()> {
        let results = results.iter().map(tensors::from_value).collect::<Result<Vec<_>>>()?;
        let outputs = || self.parameters.iter().map(Parameter::name).zip(&results);
        for ((name, result), place) in outputs().zip(&self.places) {
            match place {
                Place::Nowhere => {}
                Place::Printed => files::write_atomically("-".as_ref(), |out| writeln!(out, "{name}: {result:#}"))?,
                Place::File(path) => files::write_atomically(path, |out| tensors::write(path, result, out))?,
            }
        }
        let difference = |((name, result), expected): ((&str, &Tensor), &Option<Tensor>)| {
            Some(format!("the result '{name}' {}", self.tolerance.difference(result, expected.as_ref()?)?))
        };
        let differences: Vec<String> = outputs().zip(&self.expected).filter_map(difference).collect();
        if !differences.is_empty() {
            return Err(Failure::new(differences.join("\n")));
        }
        if !self.expected.is_empty() {
            _ = writeln!(io::stderr(), "the results are as expected");
        }
        Ok(())
    }
}

fn shortened(tensor: &Tensor) -> String {
    let count = tensor.numbers().len();
    if count <= PRINTED_WHOLE {
        return format!("{tensor:#}");
    }
    let from = |start| {
        let numbers = tensor.numbers().skip(start).take(PRINTED_AT_EACH_END);
        numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
    };
    format!("{tensor}={} ... {}", from(0), from(count - PRINTED_AT_EACH_END))
}
