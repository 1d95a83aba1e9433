//! What a module says about its state, and the check of a snapshot against that.

use super::Snapshot;
use crate::error::{Error, Result, ensure, error};
use crate::{ElementType, Parameter, Signature, Tensor, Value};
use std::collections::{HashMap, HashSet};
use tilery_abi::module::Attributes;
use tilery_abi::state::{ELEMENTS_KEY, RESTORE, SAVE, SIZES, UNSAVED_KEY};

const MOST_PROBLEMS: usize = 5;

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

    pub fn snapshot_of(&self, values: Vec<Value>) -> Result<Snapshot> {
        let entry = |((global, &element), value): ((&Parameter, &ElementType), Value)| {
            let tensor = match value {
                Value::Tensor(tensor) => tensor,
                Value::I64(bits) => Tensor::from_bytes(element, &[], &bits.to_le_bytes()[..element.size()])?,
                _ => return Err(error!("the module's record of its state is damaged")),
            };
            Ok((global.name().to_string(), tensor))
        };
        self.save.outputs().iter().zip(&self.elements).zip(values).map(entry).collect::<Result<_>>().map(Snapshot::new)
    }

    /// The error lists what does not fit.
    pub fn arguments_for(&self, snapshot: &Snapshot) -> Result<Vec<Value>> {
        let (mut values, mut problems) = (Vec::new(), Vec::new());
        let mut sizes: HashMap<&str, (usize, &str)> = HashMap::new();
        for (global, &element) in self.restore.inputs().iter().zip(&self.elements) {
            let name = global.name();
            let Some(tensor) = snapshot.get(name) else {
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
                let (known, owner) = *sizes.entry(dim).or_insert((size, name));
                if known != size {
                    problems.push(format!("{dim} is {size} in '{name}', but {known} in '{owner}'"));
                }
            }
            values.push(value);
        }
        let names: HashSet<&str> = self.restore.inputs().iter().map(Parameter::name).collect();
        let extra = snapshot.tensors().filter(|(name, _)| !names.contains(name));
        problems.extend(extra.map(|(name, _)| format!("the module has no '{}'", name.escape_debug())));
        if problems.len() > MOST_PROBLEMS {
            let more = format!("and {} more", problems.len() - MOST_PROBLEMS);
            problems.splice(MOST_PROBLEMS.., [more]);
        }
        ensure!(problems.is_empty(), "the state does not fit the module: {}", problems.join("; "));
        Ok(values)
    }
}

fn argument(global: &Parameter, element: ElementType, tensor: &Tensor) -> Option<Value> {
    if global.is_tensor() {
        return Some(tensor.clone().into()).filter(|value| global.check(value).is_ok());
    }
    let fits = tensor.shape().is_empty() && element.matches(tensor.element_type());
    fits.then(|| Value::I64(tensor.bytes().iter().rev().fold(0, |bits, &byte| bits << 8 | i64::from(byte))))
}
