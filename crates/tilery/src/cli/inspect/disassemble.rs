//! Prints bytecode, verified or not, as one line for each instruction.

use super::{constants, signature_text};
use crate::cli::call::counted;
use crate::cli::params::printable;
use crate::cli::{Failure, Result};
use std::collections::HashMap;
use std::io::Write;
use tilery_abi::isa::decode::{Body, Decoded, Edge, Operand};
use tilery_abi::isa::{FIXED_SEGMENT, Field, IMPORT_BIT, Kind, MOVE_BIT, REF_BIT};
use tilery_abi::module::{DebugReader, Module};

/// Longer constants are shown by their size.
const LONGEST_TEXT: usize = 200;

/// Prints the function with the name or number `wanted`, or all.
pub fn print(module: &Module, debug: Option<DebugReader>, wanted: Option<&str>, out: &mut dyn Write) -> Result<()> {
    let chosen = match wanted {
        Some(wanted) => find(module, wanted).map(|index| index..index + 1)?,
        None => 0..module.functions.len(),
    };
    let names = module.exports.iter().rev().map(|export| (export.function as usize, export.name.as_str())).collect();
    for index in chosen.clone() {
        let function = &module.functions[index];
        let body = Body::decode(&function.bytecode, function.block_count);
        let printer = Printer { module, names: &names, body: &body };
        let name = names.get(&index).map(|name| format!("@{}", printable(name))).unwrap_or_default();
        let frame = [(function.slot_count, "slot"), (function.ref_count, "ref")];
        let frame = frame.map(|(count, noun)| counted(count.into(), noun)).join(", ");
        let gap = if index == chosen.start { "" } else { "\n" };
        writeln!(out, "{gap}function {index} {name}{}: {frame}", signature_text(&function.signature))?;
        let mut last_location = None;
        for (number, block) in body.blocks.iter().enumerate() {
            writeln!(out, "^bb{number}:")?;
            for decoded in &block.code {
                let location = debug.and_then(|debug| debug.location(index, decoded.offset as u32));
                let is_new = std::mem::replace(&mut last_location, location.clone()) != location;
                let note = location.filter(|_| is_new).map(|location| format!("  // {location}")).unwrap_or_default();
                writeln!(out, "{:6}  {}{note}", decoded.offset, printable(&printer.instruction(decoded)))?;
            }
        }
        if let Some(offset) = body.stopped_at {
            writeln!(out, "{offset:6}  <not an instruction>")?;
        }
    }
    Ok(())
}

fn find(module: &Module, wanted: &str) -> Result<usize> {
    let by_name = module.exports.iter().find(|export| export.name == wanted).map(|export| export.function as usize);
    by_name.or(wanted.parse().ok().filter(|&index| index < module.functions.len())).ok_or_else(|| {
        let names = module.exports.iter().map(|export| printable(&export.name));
        let choices: Vec<_> = names.chain([format!("a number below {}", module.functions.len())]).collect();
        Failure::new(format!("the module has no function '{wanted}'"))
            .help(format!("choose among {}", choices.join(", ")))
    })
}

fn register(register: u16) -> String {
    match (register & REF_BIT != 0, register & MOVE_BIT != 0) {
        (false, _) => format!("%i{register}"),
        (true, moves) => format!("%{}{}", if moves { 'R' } else { 'r' }, register & !(REF_BIT | MOVE_BIT)),
    }
}

fn joined(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

struct Printer<'a> {
    module: &'a Module<'a>,
    /// Of the exported functions, by index.
    names: &'a HashMap<usize, &'a str>,
    body: &'a Body<'a>,
}

impl Printer<'_> {
    fn instruction(&self, decoded: &Decoded) -> String {
        let row = decoded.op.instruction();
        let (mut results, mut operands, mut separator) = (String::new(), String::new(), " ");
        for (&field, operand) in row.fields.iter().zip(&decoded.operands) {
            match (field, self.operand(field, operand)) {
                (_, text) if text.is_empty() => {}
                (Field::Write(_) | Field::WriteList, text) => results = format!("{text} = "),
                (_, text) => {
                    operands.extend([separator, &text]);
                    separator = if matches!(field, Field::Callee | Field::Segments) { " " } else { ", " };
                }
            }
        }
        format!("{results}vm.{}{operands}", row.mnemonic)
    }

    fn operand(&self, field: Field, operand: &Operand) -> String {
        match operand {
            Operand::Number(number) => self.number(field, *number),
            Operand::Text(bytes) => format!("{:?}", String::from_utf8_lossy(bytes)),
            Operand::Edges(edges) if field == Field::Cases => {
                format!("[{}]", joined(edges.iter().map(|edge| self.edge(edge))))
            }
            Operand::Edges(edges) => joined(edges.iter().map(|edge| self.edge(edge))),
            Operand::List(sizes) if field == Field::Segments => {
                format!("tuples[{}]", joined(sizes.iter().filter(|&&size| size != FIXED_SEGMENT).map(u16::to_string)))
            }
            Operand::List(registers) => {
                let list = joined(registers.iter().copied().map(register));
                if field == Field::WriteList { list } else { format!("({list})") }
            }
        }
    }

    fn number(&self, field: Field, number: u64) -> String {
        let index = number as usize;
        match field {
            Field::Immediate(Kind::I32) => (number as i32).to_string(),
            Field::Immediate(Kind::F32) => format!("{:?}", f32::from_bits(number as u32)),
            Field::Immediate(Kind::F64) => format!("{:?}", f64::from_bits(number)),
            Field::Immediate(_) => (number as i64).to_string(),
            Field::Global(Kind::Ref) => format!("refs[{index}]"),
            Field::Global(_) => format!("bytes[{index}]"),
            Field::Type => self.module.types.get(index).cloned().unwrap_or_else(|| format!("<no type {index}>")),
            Field::Rodata => {
                let Some(bytes) = constants::bytes(self.module, index) else { return format!("<no rodata {index}>") };
                match Some(bytes).filter(|bytes| bytes.len() <= LONGEST_TEXT).and_then(constants::as_text) {
                    Some(text) => format!("rodata[{index}] {text:?}"),
                    None => format!("rodata[{index}] ({})", counted(bytes.len(), "byte")),
                }
            }
            Field::Callee if number as u32 & IMPORT_BIT != 0 => {
                let index = index & !IMPORT_BIT as usize;
                let import = self.module.imports.get(index);
                import.map_or_else(|| format!("<no import {index}>"), |import| format!("@{}", import.name))
            }
            Field::Callee => self.names.get(&index).map_or_else(|| format!("@{index}"), |name| format!("@{name}")),
            _ => register(number as u16),
        }
    }

    fn edge(&self, edge: &Edge) -> String {
        let target = match self.body.blocks.binary_search_by_key(&edge.target, |block| block.offset) {
            Ok(number) => format!("^bb{number}"),
            Err(_) => format!("<no block at {}>", edge.target),
        };
        let moves = joined(edge.moves.chunks(2).map(|pair| format!("{} -> {}", register(pair[0]), register(pair[1]))));
        if moves.is_empty() { target } else { format!("{target}({moves})") }
    }
}
