//! Matches `--input` flags to a function's inputs, by name or by order.

use super::assign::{Given, arrange, spread};
use super::counted;
use crate::cli::tensors::{self, Written};
use crate::cli::{Failure, Result, state_hint};
use tilery_runtime::{Parameter, Signature, Tensor, Value};

/// The input that a flag names, and the rest of the flag.
fn named<'a>(function: &Signature, flag: &'a str) -> Result<Option<(usize, &'a str)>> {
    let rest = |input: &Parameter| flag.strip_prefix(input.name())?.strip_prefix('=');
    let found = function.inputs().iter().enumerate().filter_map(|(index, input)| Some((index, rest(input)?)));
    let found = found.min_by_key(|(_, rest)| rest.len());
    match flag.split_once('=') {
        Some((name, _)) if found.is_none() && !tensors::starts_a_value(name) => {
            Err(Failure::new(format!("{} has no input '{name}'", function.name())).help(format!("it is {function}")))
        }
        _ => Ok(found),
    }
}

fn given(function: &Signature, flags: &[Written]) -> Result<Vec<Given>> {
    let mut given = Vec::new();
    for flag in flags {
        match named(function, &flag.text)? {
            Some((index, text)) => given.push((Some(index), flag.with_text(text))),
            None => given.extend(spread(function.inputs(), flag)?),
        }
    }
    Ok(given)
}

fn value((input, text): (&Parameter, Written)) -> Result<Value> {
    let tensor =
        tensors::read(&text, input).map_err(|why| Failure::new(format!("the input '{}': {why}", input.name())))?;
    Ok(tensors::to_value(tensor, input))
}

pub fn read(function: &Signature, flags: &[Written]) -> Result<Vec<Value>> {
    let (inputs, name, given) = (function.inputs(), function.name(), given(function, flags)?);
    let (count, texts) = (given.len(), arrange(inputs, "input", given)?);
    if count != inputs.len() {
        let missing = inputs.iter().zip(&texts).filter(|(_, text)| text.is_none());
        let missing = missing.map(|(input, _)| input.to_string()).collect::<Vec<_>>().join(", ");
        let help =
            if missing.is_empty() { format!("it is {function}") } else { format!("add an --input for {missing}") };
        let [from, to] = [inputs, function.outputs()].map(|all| all.iter().map(Parameter::name).collect::<Vec<_>>());
        let hint = state_hint::suggest(&from, &to).filter(|_| !missing.is_empty());
        let help = hint.map_or(help.clone(), |hint| format!("{help}\nor compile the model again: {hint}"));
        let message = format!("{name} takes {}, but got {count}", counted(inputs.len(), "input"));
        return Err(Failure::new(message).help(help));
    }
    inputs.iter().zip(texts.into_iter().flatten()).map(value).collect()
}

/// As [`read`], but an input of fixed shape may be left out.
pub fn read_or_make_up(function: &Signature, flags: &[Written]) -> Result<Vec<Value>> {
    let given = given(function, flags)?;
    if given.len() >= function.inputs().len() {
        return read(function, flags);
    }
    let given_or_made_up = |(input, text): (&Parameter, Option<Written>)| match text {
        Some(text) => value((input, text)),
        None => made_up(input).map(|tensor| tensors::to_value(tensor, input)).ok_or_else(|| {
            let failure = Failure::new(format!("cannot make up the input {input}, since its shape is not fixed"));
            failure.help("give it with --input, or fix its shape with --shape or --dim")
        }),
    };
    function.inputs().iter().zip(arrange(function.inputs(), "input", given)?).map(given_or_made_up).collect()
}

/// Floats vary between 0 and 1, and bytes are small. Other integers are 1, which suits a mask and most indices.
fn made_up(input: &Parameter) -> Option<Tensor> {
    /// A prime, so that rows differ.
    const PERIOD: usize = 251;
    let shape =
        if input.is_tensor() { input.shape()?.iter().copied().collect::<Option<Vec<usize>>>()? } else { Vec::new() };
    let ty = input.element_type()?;
    let pattern = |number: &dyn Fn(usize) -> String| {
        let numbers: Vec<String> = (0..PERIOD).map(|step| number((step * step * step + 97 * step) % PERIOD)).collect();
        tensors::literal::parse(ty.component(), &[PERIOD], &numbers.join(" ")).ok()
    };
    let pattern = pattern(&|drawn| format!("{:.4}", (drawn as f64 + 0.5) / PERIOD as f64))
        .or_else(|| pattern(&|drawn| (1 + drawn % 7).to_string()).filter(|_| ty.bits() == 8))
        .or_else(|| pattern(&|_| "1".into()))?;
    let mut tensor = Tensor::zeros(ty, &shape).ok()?;
    tensor.bytes_mut().ok()?.iter_mut().zip(pattern.bytes().iter().cycle()).for_each(|(byte, &value)| *byte = value);
    Some(tensor)
}
