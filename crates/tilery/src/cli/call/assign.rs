//! Matches the values of flags to a function's inputs or results, by name or by order.

use crate::cli::tensors::{TensorFile, Written, file};
use crate::cli::{Failure, Result};
use tilery_npy::npz;
use tilery_runtime::Parameter;

/// A value, with the place of its parameter if it has named one.
pub type Given = (Option<usize>, Written);

/// One value, or all that an archive of arrays stands for.
pub fn spread(parameters: &[Parameter], value: &Written) -> Result<Vec<Given>> {
    let whole = value.file.as_ref().filter(|file| value.text.is_empty() && file.array.is_none());
    let arrays = whole.map(|whole| file::arrays(&whole.path)).transpose().map_err(Failure::new)?.flatten();
    let Some((TensorFile { path, .. }, mut arrays)) = whole.zip(arrays) else { return Ok(vec![(None, value.clone())]) };
    let place = |array: &str| parameters.iter().position(|parameter| parameter.name() == array);
    let is_placed = |array: &String| place(array).is_some() || npz::position(array).is_some();
    if arrays.iter().any(is_placed) {
        arrays.retain(is_placed);
        arrays.sort_by_key(|array| npz::position(array));
    } else if arrays.len() > 1 && !are_nameless(parameters) {
        // Their order in the file could be any, and a wrong guess would give wrong numbers.
        let names = parameters.iter().map(Parameter::name).collect::<Vec<_>>().join(", ");
        let message = format!("{} has the arrays {}, but none of {names}", path.display(), arrays.join(", "));
        let help = format!("save them under those names, or choose each as in @{}:{}", path.display(), arrays[0]);
        return Err(Failure::new(message).help(help));
    }
    let given = |array: String| {
        let (place, file) = (place(&array), TensorFile { path: path.clone(), array: Some(array) });
        (place, Written { text: String::new(), file: Some(file) })
    };
    Ok(arrays.into_iter().map(given).collect())
}

/// Whether they have only the names that the runtime makes up.
fn are_nameless(parameters: &[Parameter]) -> bool {
    let is_made_up = |(place, parameter): (usize, &Parameter)| {
        matches!(parameter.name().strip_suffix(&place.to_string()), Some("input" | "output"))
    };
    parameters.iter().enumerate().all(is_made_up)
}

/// The value for each parameter that has one. Those without a name take the places that are left.
pub fn arrange(parameters: &[Parameter], noun: &str, given: Vec<Given>) -> Result<Vec<Option<Written>>> {
    let (mut values, mut in_order) = (vec![None; parameters.len()], Vec::new());
    for (place, value) in given {
        match place {
            Some(place) if values[place].is_some() => {
                return Err(Failure::new(format!("the {noun} '{}' is given twice", parameters[place].name())));
            }
            Some(place) => values[place] = Some(value),
            None => in_order.push(value),
        }
    }
    values.iter_mut().filter(|value| value.is_none()).zip(in_order).for_each(|(free, value)| *free = Some(value));
    Ok(values)
}
