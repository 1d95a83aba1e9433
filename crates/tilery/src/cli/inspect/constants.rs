//! Tells kernels and weights from a module's other constants. The file does not say, so the bytecode has to.

use std::collections::{HashMap, HashSet};
use tilery_abi::isa::decode::{Body, Operand};
use tilery_abi::isa::{Field, IMPORT_BIT, MOVE_BIT, Op};
use tilery_abi::module::{Function, Module};

/// Constants of this size that are not text are data, even if their use cannot be followed.
const LARGE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    /// With the name of their format.
    Kernels(Option<&'a str>),
    Weights,
    Other,
}

/// The bytes of a segment that exists.
pub fn bytes<'a>(module: &Module<'a>, index: usize) -> Option<&'a [u8]> {
    module.rodata.get(index)?.parts.first().copied()
}

pub fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains(char::is_control))
}

/// One for each segment of rodata.
pub fn roles<'a>(module: &Module<'a>) -> Vec<Role<'a>> {
    let by_contents = |index| match bytes(module, index).unwrap_or_default() {
        bytes if bytes.starts_with(b"\x7fELF") => Role::Kernels(None),
        bytes if bytes.len() >= LARGE && as_text(bytes).is_none() => Role::Weights,
        _ => Role::Other,
    };
    let mut roles: Vec<Role> = (0..module.rodata.len()).map(by_contents).collect();
    for (import, segments) in module.functions.iter().flat_map(|function| import_calls(module, function)) {
        match (import, &segments[..]) {
            ("hal.executable.create" | "hal_loader.executable.load", &[format, code, ..]) => {
                roles[code] = Role::Kernels(bytes(module, format).and_then(as_text));
            }
            ("hal.allocator.import" | "hal.ex.file.from_memory", &[data]) => roles[data] = Role::Weights,
            _ => {}
        }
    }
    roles
}

/// The module of kernels in each executable for VMVX.
pub fn vmvx_modules<'a>(module: &Module<'a>) -> Vec<Module<'a>> {
    let segments = roles(module).into_iter().enumerate();
    let executables = segments.filter(|&(_, role)| role == Role::Kernels(Some(tilery_abi::vmvx::FORMAT)));
    executables.filter_map(|(index, _)| Module::read(bytes(module, index)?).ok()).collect()
}

/// The names by which the bytecode looks kernels up, each once.
pub fn kernel_names<'a>(module: &Module<'a>) -> Vec<&'a str> {
    let calls = module.functions.iter().flat_map(|function| import_calls(module, function));
    let lookups = calls.filter(|(import, _)| import.ends_with(".executable.lookup.function"));
    let mut seen = HashSet::new();
    lookups
        .filter_map(|(_, segments)| as_text(bytes(module, *segments.last()?)?))
        .filter(|&name| seen.insert(name))
        .collect()
}

/// Each call of an import, with the segments among its arguments. Registers are followed in the order of the code.
fn import_calls<'m>(module: &'m Module, function: &Function) -> Vec<(&'m str, Vec<usize>)> {
    let (mut held, mut calls) = (HashMap::new(), Vec::new());
    for decoded in Body::decode(&function.bytecode, function.block_count).blocks.iter().flat_map(|block| &block.code) {
        let mut import = None;
        for (field, operand) in decoded.op.instruction().fields.iter().zip(&decoded.operands) {
            match (field, operand) {
                (Field::Callee, &Operand::Number(callee)) => {
                    import = module.imports.get((callee as u32 ^ IMPORT_BIT) as usize);
                }
                (Field::ReadList(_), Operand::List(registers)) => {
                    let segments = registers.iter().filter_map(|register| held.get(&(register & !MOVE_BIT)).copied());
                    calls.extend(import.map(|import| (import.name.as_str(), segments.collect())));
                }
                (Field::Write(_), &Operand::Number(register)) => _ = held.remove(&(register as u16 & !MOVE_BIT)),
                (Field::WriteList, Operand::List(registers)) => {
                    registers.iter().for_each(|register| _ = held.remove(&(register & !MOVE_BIT)));
                }
                _ => {}
            }
        }
        if let (Op::ConstRefRodata, &[Operand::Number(segment), Operand::Number(register)]) =
            (decoded.op, &decoded.operands[..])
            && (segment as usize) < module.rodata.len()
        {
            held.insert(register as u16 & !MOVE_BIT, segment as usize);
        }
    }
    calls
}
