//! Matches `--input` flags to a function's inputs, by name or by order.

use super::counted;
use crate::cli::{Failure, Result, state_hint, tensors};
use tilery_runtime::{Parameter, Signature, Value};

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

pub fn read(function: &Signature, flags: &[String]) -> Result<Vec<Value>> {
    let (inputs, name) = (function.inputs(), function.name());
    let (mut texts, mut in_order) = (vec![None; inputs.len()], Vec::new());
    for flag in flags {
        match named(function, flag)? {
            Some((index, text)) if texts[index].replace(text).is_some() => {
                return Err(Failure::new(format!("the input '{}' is given twice", inputs[index].name())));
            }
            Some(_) => {}
            None => in_order.push(flag.as_str()),
        }
    }
    texts.iter_mut().filter(|text| text.is_none()).zip(in_order).for_each(|(text, flag)| *text = Some(flag));
    if flags.len() != inputs.len() {
        let missing = inputs.iter().zip(&texts).filter(|(_, text)| text.is_none());
        let missing = missing.map(|(input, _)| input.to_string()).collect::<Vec<_>>().join(", ");
        let help =
            if missing.is_empty() { format!("it is {function}") } else { format!("add an --input for {missing}") };
        let [from, to] = [inputs, function.outputs()].map(|all| all.iter().map(Parameter::name).collect::<Vec<_>>());
        let hint = state_hint::suggest(&from, &to).filter(|_| !missing.is_empty());
        let help = hint.map_or(help.clone(), |hint| format!("{help}\nor compile the model again: {hint}"));
        let message = format!("{name} takes {}, but got {}", counted(inputs.len(), "input"), flags.len());
        return Err(Failure::new(message).help(help));
    }
    let value = |(input, text): (&Parameter, &str)| {
        let tensor =
            tensors::read(text, input).map_err(|why| Failure::new(format!("the input '{}': {why}", input.name())))?;
        Ok(tensors::to_value(tensor, input))
    };
    inputs.iter().zip(texts.into_iter().flatten()).map(value).collect()
}
