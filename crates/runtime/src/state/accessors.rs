//! What a module says about its state, and the check of a snapshot against that.

use super::Snapshot;
use crate::error::{Error, Result, ensure, error};
use crate::{ElementType, Parameter, Signature, Tensor, Value};
use std::collections::HashMap;
use tilery_abi::module::Attributes;
use tilery_abi::state::{ELEMENTS_KEY, RESTORE, SAVE, SIZES, UNSAVED_KEY};

pub(crate) struct Accessors {
    pub save: Signature,
    pub restore: Signature,
    pub sizes: Option<Signature>,
    /// Of each global.
    elements: Vec<ElementType>,
}

impl Accessors {
    /// From the hidden exports. The error says why the module's state cannot be saved.
    pub fn find(hidden: &[Signature], attributes: &Attributes) -> Result<Self> {
        let attribute = |key: &str| attributes.iter().find(|pair| pair.0 == key).map(|pair| pair.1.as_str());
        let export = |name: &str| hidden.iter().find(|function| function.name() == name).cloned();
        if let Some(name) = attribute(UNSAVED_KEY) {
            return Err(error!("the module's state cannot be saved or restored: '{name}' is no tensor or number"));
        }
        let (Some(elements), Some(save), Some(restore)) = (attribute(ELEMENTS_KEY), export(SAVE), export(RESTORE))
        else {
            return Err(Error::new(
                "the module has no state to save or restore; it needs mutable globals or --state, \
                 and to be compiled by a Tilery that can save them",
            ));
        };
        let elements: Vec<ElementType> = elements.split(',').map(str::parse).collect::<Result<_>>()?;
        let is_whole = |ports: &[Parameter]| {
            let is_known = |(port, element): (&Parameter, &ElementType)| match port.is_tensor() {
                true => port.shape().is_some(),
                false => element.size() <= size_of::<i64>(),
            };
            ports.len() == elements.len() && ports.iter().zip(&elements).all(is_known)
        };
        ensure!(is_whole(save.outputs()) && is_whole(restore.inputs()), "the module's record of its state is damaged");
        Ok(Self { save, restore, sizes: export(SIZES), elements })
    }

    /// Names what the saving function returned.
    pub fn entries(&self, prefix: &str, values: Vec<Value>) -> Result<Vec<(String, Tensor)>> {
        let entry = |((global, &element), value): ((&Parameter, &ElementType), Value)| {
            let tensor = match value {
                Value::Tensor(tensor) => tensor,
                Value::I64(bits) => Tensor::from_bytes(element, &[], &bits.to_le_bytes()[..element.size()])?,
                _ => return Err(error!("the module's record of its state is damaged")),
            };
            Ok((format!("{prefix}{}", global.name()), tensor))
        };
        self.save.outputs().iter().zip(&self.elements).zip(values).map(entry).collect()
    }

    /// The globals' names in a snapshot.
    pub fn names(&self, prefix: &str) -> impl Iterator<Item = String> {
        self.restore.inputs().iter().map(move |global| format!("{prefix}{}", global.name()))
    }

    /// Adds what does not fit to `problems`.
    pub fn arguments_for(&self, prefix: &str, snapshot: &Snapshot, problems: &mut Vec<String>) -> Vec<Value> {
        let mut values = Vec::new();
        let mut sizes: HashMap<&str, (usize, String)> = HashMap::new();
        for ((global, &element), name) in self.restore.inputs().iter().zip(&self.elements).zip(self.names(prefix)) {
            let Some(tensor) = snapshot.get(&name) else {
                problems.push(format!("'{name}' is missing"));
                continue;
            };
            let Some(value) = argument(global, element, tensor) else {
                let wanted = if global.is_tensor() { global.type_text() } else { element.to_string() };
                problems.push(format!("'{name}' must be {wanted}, but it is {tensor}"));
                continue;
            };
            // Kernels take these to be equal, and check no bounds.
            for (dim, &size) in global.dim_names.iter().zip(tensor.shape()).filter(|(dim, _)| !dim.is_empty()) {
                let (known, owner) = sizes.entry(dim).or_insert_with(|| (size, name.clone()));
                if *known != size {
                    problems.push(format!("{dim} is {size} in '{name}', but {known} in '{owner}'"));
                }
            }
            values.push(value);
        }
        values
    }
}

fn argument(global: &Parameter, element: ElementType, tensor: &Tensor) -> Option<Value> {
    if global.is_tensor() {
        return Some(tensor.clone().into()).filter(|value| global.check(value).is_ok());
    }
    let fits = tensor.shape().is_empty() && element.matches(tensor.element_type());
    fits.then(|| Value::I64(tensor.bytes().iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte))))
}
