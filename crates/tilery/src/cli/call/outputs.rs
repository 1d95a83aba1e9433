//! What becomes of a call's results: they are printed, written or compared.

use super::assign::{arrange, spread};
use super::counted;
use crate::cli::tensors::{self, TensorFile, Tolerance, Written};
use crate::cli::{Failure, Result, files};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use tilery_runtime::{Parameter, Signature, Tensor, Value};

/// Results with more numbers than this are printed as their first and last few.
const PRINTED_WHOLE: usize = 256;
const PRINTED_AT_EACH_END: usize = 6;

/// A file stays open until it has its name, and a process may have only so many open.
const MOST_FILES_AT_ONCE: usize = 200;

#[derive(Clone)]
enum Place {
    Nowhere,
    Printed,
    File(TensorFile),
}

pub struct Outputs {
    parameters: Vec<Parameter>,
    places: Vec<Place>,
    expected: Vec<Option<Tensor>>,
    tolerance: Tolerance,
}

fn place(flag: &Written) -> Result<Place> {
    match &flag.file {
        Some(file) if flag.text.is_empty() && !file.path.as_os_str().is_empty() => Ok(Place::File(file.clone())),
        None if flag.is("-") => Ok(Place::Printed),
        None if flag.is("") => Ok(Place::Nowhere),
        _ => Err(Failure::usage(format!("'{flag}' is not a place for a result")).help("write --output=@file.npy")),
    }
}

impl Outputs {
    pub fn new(function: &Signature, places: &[Written], expected: &[Written], tolerance: Tolerance) -> Result<Self> {
        let parameters = function.outputs().to_vec();
        let mut places = places.iter().map(place).collect::<Result<Vec<_>>>()?;
        if let [Place::File(file)] = &places[..]
            && file.has_extension("npz")
            && file.array.is_none()
            && parameters.len() > 1
        {
            places = vec![places[0].clone(); parameters.len()];
        }
        let expected = expected.iter().map(|flag| spread(&parameters, flag)).collect::<Result<Vec<_>>>()?.concat();
        for (flag, given) in [("--output", places.len()), ("--expected_output", expected.len())] {
            if given != 0 && given != parameters.len() {
                let (name, results) = (function.name(), counted(parameters.len(), "result"));
                let message = format!("{name} has {results}, but {flag} is given {}", counted(given, "time"));
                return Err(Failure::new(message).help(format!("give one for each result of {function}")));
            }
        }
        let read = |(text, output): (Written, &Parameter)| {
            let tensor = (!text.is("(ignored)")).then(|| tensors::read(&text, output)).transpose();
            tensor.map_err(|why| Failure::new(format!("the expected '{}': {why}", output.name())))
        };
        let expected = arrange(&parameters, "expected result", expected)?;
        let expected = expected.into_iter().flatten().zip(&parameters).map(read).collect::<Result<_>>()?;
        Ok(Self { parameters, places, expected, tolerance })
    }

    /// Each file with the places and names of its results. Only an archive has several.
    fn files(&self) -> Vec<(&TensorFile, Vec<(usize, &str)>)> {
        let mut files: Vec<(&TensorFile, Vec<_>)> = Vec::new();
        for (index, place) in self.places.iter().enumerate() {
            let Place::File(file) = place else { continue };
            let result = (index, file.array.as_deref().unwrap_or(self.parameters[index].name()));
            match files.iter_mut().find(|(other, _)| file.has_extension("npz") && other.path == file.path) {
                Some((_, results)) => results.push(result),
                None => files.push((file, vec![result])),
            }
        }
        files
    }

    /// Refuses files that cannot be written, or that would replace `module` or each other.
    pub fn check_files(&self, module: &Path) -> Result<()> {
        let mut earlier: Vec<&Path> = Vec::new();
        for (TensorFile { path, .. }, _) in self.files() {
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
        // No file is replaced until all are whole. A device or a pipe is written at once, in its turn.
        let (mut files, mut staged) = (self.files().into_iter().peekable(), Vec::new());
        for (index, ((name, result), place)) in outputs().zip(&self.places).enumerate() {
            let outcome = if let Some((file, held)) = files.next_if(|(_, held)| held[0].0 == index) {
                let held: Vec<_> = held.into_iter().map(|(index, name)| (name, &results[index])).collect();
                files::stage(&file.path, |out| tensors::file::write(file, &held, out)).map(|commit| staged.push(commit))
            } else if matches!(place, Place::Printed) {
                files::write_atomically("-".as_ref(), |out| writeln!(out, "{name}: {result:#}"))
            } else {
                Ok(())
            };
            // A reader that has had enough must not cost the other results.
            outcome.or_else(|failure| if matches!(failure, Failure::ClosedPipe) { Ok(()) } else { Err(failure) })?;
            if staged.len() == MOST_FILES_AT_ONCE {
                files::commit_all(staged.drain(..))?;
            }
        }
        files::commit_all(staged)?;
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
