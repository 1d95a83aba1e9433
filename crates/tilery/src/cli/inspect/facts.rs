//! All that `inspect` says of a module, as the object that `--json` prints.

use super::constants::{self, Role};
use super::{gpu, signature_text};
use crate::cli::call::choice_to_json;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use tilery_abi::module::{self as format, Attributes};
use tilery_abi::parameters::MANIFEST_PREFIX;
use tilery_abi::state::{ELEMENTS_KEY, SAVE};
use tilery_abi::variants::{self, GPUS_KEY, VARIANTS_KEY, Variant};
use tilery_runtime::{Module, Options, Parameter, Signature};
use tilery_runtime_gpu::{choose, has_choice};

type Reflection<'a> = BTreeMap<&'a str, &'a str>;

fn reflection(attributes: &Attributes) -> Reflection<'_> {
    attributes.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect()
}

/// `verified` is the runtime's view of `module`.
pub fn gather(module: &format::Module, verified: &Module, file: &[u8]) -> Value {
    let (file_size, (major, minor)) = (file.len(), format::bytecode_version(file).unwrap_or_default());
    let attributes = reflection(&module.attributes);
    let exported: HashMap<&str, &format::Function> =
        module.exports.iter().map(|export| (&*export.name, &module.functions[export.function as usize])).collect();
    let functions = verified.functions().iter().map(|one| function(one, &exported[one.name()].attributes));
    let dependencies = module
        .dependencies
        .iter()
        .map(|on| json!({"name": on.name, "minimum_version": on.minimum_version, "optional": on.optional}));
    let imports = module.imports.iter().map(|import| {
        json!({"name": import.name, "signature": signature_text(&import.signature), "optional": import.optional})
    });

    let (mut executables, mut kernels, mut weights) = (Vec::new(), 0, 0);
    for (role, segment) in constants::roles(module).into_iter().zip(&module.rodata) {
        match role {
            Role::Kernels(format) => {
                let mut executable = json!({"format": format, "bytes": segment.size()});
                if let Some(facts) = segment.parts.first().and_then(|bytes| gpu::facts(bytes)) {
                    executable["gpu"] = facts;
                }
                executables.push(executable);
                kernels += segment.size();
            }
            Role::Weights => weights += segment.size(),
            Role::Other => {}
        }
    }
    let bytecode: usize = module.functions.iter().map(|function| function.bytecode.len()).sum();
    let inner = constants::vmvx_modules(module);
    let microkernels: BTreeSet<&str> = inner.iter().flat_map(|one| &one.imports).map(|import| &*import.name).collect();
    let other = file_size.saturating_sub(bytecode + kernels + weights);
    let features = attributes.get("tilery.cpu.features").map(|list| Value::from_iter(list.split_terminator(',')));
    let mut gpus: Vec<&str> = executables.iter().filter_map(|one| one["gpu"]["target"].as_str()).collect();
    gpus.dedup();
    let gpus = attributes.get(GPUS_KEY).map_or(gpus, |list| list.split(',').collect());
    let compiler = attributes
        .get("tilery.version")
        .map(|version| json!({"version": version, "flags": attributes.get("tilery.flags")}));

    let choice = has_choice(verified).then(|| match choose(verified, &mut Options::default()) {
        Ok(choice) => choice_to_json(&choice),
        Err(why) => json!({"error": why.for_command_line().0}),
    });

    json!({
        "name": module.name,
        "version": module.version,
        "bytecode_version": format!("{}.{}", major, minor),
        "compiler": compiler,
        "target": {"architecture": attributes.get("tilery.cpu.architecture"), "features": features},
        "gpus": gpus,
        "variants": variants(&attributes, choice.as_ref()),
        "choice": choice,
        "executables": executables,
        "kernels": constants::kernel_names(module),
        "microkernels": microkernels,
        "sizes": {"file": file_size, "bytecode": bytecode, "kernels": kernels, "weights": weights, "other": other},
        "functions": Value::from_iter(functions),
        "exports": Value::from_iter(module.exports.iter().map(|export| export.name.as_str())),
        "dependencies": Value::from_iter(dependencies),
        "imports": Value::from_iter(imports),
        "parameters": (compiler.is_some() || !verified.uses_parameters()).then(|| parameters(&attributes)),
        "state": exported.get(SAVE).map(|save| state(save, &attributes)).or(compiler.is_some().then(Vec::new)),
        "globals": {"bytes": module.global_bytes, "refs": module.global_refs},
        "attributes": attributes,
    })
}

/// Those for GPUs are among them only if there is a `choice` of the kind of device.
fn variants(attributes: &Reflection, choice: Option<&Value>) -> Vec<Value> {
    let cpus = variants::decode(attributes.get(VARIANTS_KEY).unwrap_or(&""));
    let on_cpu = cpus.iter().find(|variant| variant.unmet_needs().is_empty()).map(|variant| variant.name);
    let chosen = choice.map_or(on_cpu, |choice| choice["variant"].as_str());
    let gpus = choice.and(attributes.get(GPUS_KEY)).into_iter().flat_map(|list| list.split(','));
    let gpus = gpus.map(|name| Variant { name, architecture: name, features: Vec::new() });
    let describe = |one: Variant| {
        let is_chosen = chosen == Some(one.name);
        json!({"name": one.name, "architecture": one.architecture, "features": one.features, "chosen_here": is_chosen})
    };
    gpus.chain(cpus).map(describe).collect()
}

fn function(signature: &Signature, attributes: &Attributes) -> Value {
    let reflection = reflection(attributes);
    let port = |port: &Parameter| {
        let element = port.element_type().map(|element| element.to_string());
        json!({"name": port.name(), "tensor": port.is_tensor(), "element": element, "shape": port.shape()})
    };
    // IREE records the types of tensors in the declaration alone.
    let is_ours = reflection.keys().any(|key| key.starts_with("tilery."));
    let declaration = reflection.get("iree.abi.declaration").filter(|_| !is_ours).and_then(|text| text.split_once('@'));
    json!({
        "name": signature.name(),
        "signature": declaration.map_or_else(|| signature.to_string(), |(_, text)| text.into()),
        "inputs": Value::from_iter(signature.inputs().iter().map(port)),
        "outputs": Value::from_iter(signature.outputs().iter().map(port)),
        "attributes": reflection,
    })
}

fn parameters(attributes: &Reflection) -> Vec<Value> {
    let parameter = |number: usize| {
        let text = attributes.get(format!("{MANIFEST_PREFIX}{number}").as_str())?;
        let [access, ty, scope, name] = text.splitn(4, '\t').collect::<Vec<_>>()[..] else { return None };
        Some(json!({"name": name, "scope": scope, "access": access, "type": (!ty.is_empty()).then_some(ty)}))
    };
    (0..).map_while(parameter).collect()
}

/// The globals that `save` returns.
fn state(save: &format::Function, attributes: &Reflection) -> Vec<Value> {
    let results = reflection(&save.attributes);
    let global = |(index, element): (usize, &str)| {
        let get = |key| results.get(format!("tilery.output.{index}.{key}").as_str()).copied();
        json!({"name": get("name"), "type": get("type").unwrap_or(element)})
    };
    attributes.get(ELEMENTS_KEY).unwrap_or(&"").split_terminator(',').enumerate().map(global).collect()
}
