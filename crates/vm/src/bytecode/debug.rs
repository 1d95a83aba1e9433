//! Builds the debug database as functions are encoded.

use tilery_abi::module::{self as format, DebugDatabase, SourceMap};
use tilery_ir::{HashMap, Ir, Location, LocationKind, Op};

/// A backtrace shows only the first parts of a fused location, so the rest would be dead weight.
const MOST_FUSED: usize = 4;

#[derive(Default)]
pub(super) struct Locations {
    pub database: DebugDatabase,
    indices: HashMap<format::Location, u32>,
    /// Of the current function. It stands in for an op that has none.
    fallback: Location,
    starts_block: bool,
    follows_call: bool,
}

impl Locations {
    pub fn begin_function(&mut self, ir: &Ir, function: Op) {
        self.fallback = ir.location(function).clone();
        let locations = vec![[0, self.index(ir.location(function))]];
        self.database
            .functions
            .push(SourceMap { name: ir.symbol_name(function).unwrap_or_default().into(), locations });
    }

    pub fn begin_block(&mut self) {
        self.starts_block = true;
    }

    /// An entry is made only where the location changes, and where IREE's runtime looks for one at the exact offset:
    /// after a call, and at the start of a block. A constant cannot fail, so it keeps the location before it.
    pub fn add(&mut self, ir: &Ir, op: Op, offset: usize) {
        let starts_block = std::mem::take(&mut self.starts_block);
        let follows_call = std::mem::replace(&mut self.follows_call, ir.name(op).starts_with("vm.call"));
        let is_silent = ir.name(op).starts_with("vm.const.") || ir.name(op) == "vm.discard.refs";
        let location = if ir.location(op).kind().is_some() { ir.location(op) } else { &self.fallback }.clone();
        let own = (starts_block || !is_silent).then(|| self.index(&location));
        let entries = &mut self.database.functions.last_mut().expect("a function has begun").locations;
        let [_, last] = entries[entries.len() - 1];
        if starts_block || follows_call || own.is_some_and(|own| own != last) {
            entries.push([offset as u32, own.unwrap_or(last)]);
        }
    }

    fn index(&mut self, location: &Location) -> u32 {
        let entry = match location.kind() {
            None => format::Location::Fused(Vec::new()),
            Some(LocationKind::File { file, line, column }) => {
                format::Location::File { file: file.to_string(), line: *line, column: *column }
            }
            Some(LocationKind::Name(name, inner)) => {
                format::Location::Name(name.clone(), inner.kind().map(|_| self.index(inner)))
            }
            Some(LocationKind::CallSite { callee, caller }) => {
                format::Location::CallSite { callee: self.index(callee), caller: self.index(caller) }
            }
            Some(LocationKind::Fused(parts)) => {
                format::Location::Fused(parts.iter().take(MOST_FUSED).map(|part| self.index(part)).collect())
            }
        };
        *self.indices.entry(entry).or_insert_with_key(|entry| {
            self.database.locations.push(entry.clone());
            self.database.locations.len() as u32 - 1
        })
    }
}
