//! Assembles bytecode from text, by the table of instructions.
//!
//! An instruction is its mnemonic and a word for each field. `i3` is a slot, `r3` a ref and `m3` a moved ref. Lists
//! stand in parentheses. `^` starts a block; a branch is a block's number and a list of moves. A callee is a function's
//! number or an import's name, and rodata is its text in quotes.

use tilery_abi::isa::{self, Field, Kind, Op};
use tilery_abi::module::{Export, Function, Import, Module, Rodata};
use tilery_abi::{hal, parameters};
use tilery_runtime::{Context, Options, Result, Value};

#[derive(Default)]
struct Assembler {
    code: Vec<u8>,
    words: std::vec::IntoIter<&'static str>,
    /// Where a block's number must become its offset.
    targets: Vec<usize>,
}

fn register(word: &str) -> u16 {
    match word.split_at(1) {
        ("i", number) => number.parse().unwrap(),
        ("r", number) => number.parse::<u16>().unwrap() | isa::REF_BIT,
        ("m", number) => number.parse::<u16>().unwrap() | isa::REF_BIT | isa::MOVE_BIT,
        ("_", _) => isa::FIXED_SEGMENT,
        _ => word.parse().unwrap(),
    }
}

fn index_in<T: PartialEq>(table: &mut Vec<T>, entry: T) -> u32 {
    let index = table.iter().position(|known| *known == entry).unwrap_or(table.len());
    table.extend((index == table.len()).then_some(entry));
    index as u32
}

impl Assembler {
    fn word(&mut self) -> &'static str {
        self.words.next().expect("a field is missing")
    }

    fn u16(&mut self, value: u16) {
        self.code.extend(value.to_le_bytes());
    }

    fn u32(&mut self, value: u32) {
        self.code.extend(value.to_le_bytes());
    }

    fn list(&mut self, width: usize) {
        let mut entries = Vec::new();
        loop {
            let word = self.word();
            entries.extend(Some(word.trim_matches(['(', ')'])).filter(|entry| !entry.is_empty()).map(register));
            if word.ends_with(')') {
                break;
            }
        }
        self.code.resize(self.code.len().next_multiple_of(2), 0);
        self.u16((entries.len() / width) as u16);
        entries.into_iter().for_each(|entry| self.u16(entry));
    }

    fn field(&mut self, field: Field, module: &mut Module<'static>) {
        if let Field::ReadList(_) | Field::WriteList | Field::Segments = field {
            return self.list(1);
        }
        let word = self.word();
        match field {
            Field::Immediate(Kind::I32) => self.u32(word.parse::<i64>().unwrap() as u32),
            Field::Immediate(Kind::I64) => self.code.extend(word.parse::<i64>().unwrap().to_le_bytes()),
            Field::Immediate(Kind::F32) => self.u32(word.parse::<f32>().unwrap().to_bits()),
            Field::Global(_) => self.u32(word.parse().unwrap()),
            Field::Type => self.u32(index_in(&mut module.types, word.into())),
            Field::Rodata => {
                self.u32(index_in(&mut module.rodata, Rodata { parts: vec![word.trim_matches('\'').as_bytes()] }))
            }
            Field::Callee => self.u32(word.parse().unwrap_or_else(|_| {
                let known = word.strip_prefix("hal.").and_then(hal::Function::from_name);
                let signature = known.map(|function| function.import().signature);
                let signature = signature.or(parameters::Function::from_name(word).map(|one| one.signature()));
                let signature = signature.unwrap_or("0v_v").into();
                let import =
                    Import { name: word.trim_start_matches('?').into(), signature, optional: word.starts_with('?') };
                index_in(&mut module.imports, import) | isa::IMPORT_BIT
            })),
            Field::Text => {
                self.u16(word.len() as u16);
                self.code.extend(word.bytes());
            }
            Field::Branch | Field::Resume => {
                self.targets.push(self.code.len());
                self.u32(word.parse().unwrap());
                if field == Field::Branch {
                    self.list(2);
                }
            }
            Field::Cases => {
                self.u16(word.parse().unwrap());
                (0..word.parse().unwrap()).for_each(|_: u16| self.field(Field::Branch, module));
            }
            _ => self.u16(register(word)),
        }
    }
}

fn function(module: &mut Module<'static>, signature: &str, text: &'static str) -> Function<'static> {
    let words: Vec<&str> = ["^"].into_iter().chain(text.split_whitespace()).collect();
    let (mut out, mut blocks) = (Assembler { words: words.into_iter(), ..Default::default() }, Vec::new());
    while let Some(word) = out.words.next() {
        if word == "^" {
            blocks.push(out.code.len() as u32);
            out.code.push(isa::BLOCK_MARKER);
            continue;
        }
        let row = Op::from_mnemonic(word).unwrap_or_else(|| panic!("{word} is no instruction")).instruction();
        out.code.extend(row.prefix.into_iter().chain([row.opcode]));
        row.fields.iter().for_each(|&field| out.field(field, module));
    }
    for at in out.targets {
        let offset = blocks.get(usize::from(out.code[at])).unwrap_or(&1);
        out.code[at..at + 4].copy_from_slice(&offset.to_le_bytes());
    }
    let (signature, bytecode, block_count) = (signature.into(), out.code.into(), blocks.len() as u16);
    Function { signature, bytecode, block_count, slot_count: 32, ref_count: 16, ..Default::default() }
}

/// Each function is a name, a signature and its code.
pub fn assemble(functions: &[(&str, &str, &'static str)]) -> Module<'static> {
    let mut module = Module { global_bytes: 16, global_refs: 2, ..Default::default() };
    for (&(name, signature, text), index) in functions.iter().zip(0..) {
        let function = function(&mut module, signature, text);
        module.functions.push(function);
        module.exports.push(Export { name: name.into(), function: index });
    }
    module
}

pub fn bytes(module: &Module) -> Vec<u8> {
    let mut bytes = Vec::new();
    module.write(&mut bytes).unwrap();
    bytes
}

pub fn start(module: &Module) -> Result<Context> {
    Context::new(&tilery_runtime::Module::from_bytes(bytes(module))?, &Options::default())
}

/// The results as text, or the error.
pub fn shown(outcome: Result<Vec<Value>>) -> String {
    let show = |value: &Value| value.as_tensor().map_or_else(|| format!("{value:?}"), |tensor| format!("{tensor:#}"));
    outcome.map_or_else(|error| error.to_string(), |results| results.iter().map(show).collect::<Vec<_>>().join(" "))
}

/// Calls a module's only function.
pub fn run(signature: &str, text: &'static str, inputs: &[Value]) -> String {
    shown(start(&assemble(&[("main", signature, text)])).and_then(|mut context| context.call("main", inputs)))
}
