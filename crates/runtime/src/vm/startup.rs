//! What is known of the globals that `__init` sets: which of them contexts can share, and which no call needs.

use super::program::{Function, Instruction};
use super::{Item, Ref};
use std::sync::Arc;
use tilery_abi::isa::{IMPORT_BIT, Op};
use tilery_abi::module as format;
use tilery_abi::parameters::SHARED_KEY;

#[derive(Clone, Copy)]
enum Global {
    Number { offset: usize, size: usize },
    Ref(usize),
}

pub struct Startup {
    /// In the order of the shared functions, the globals that it stores for functions that are not shared.
    shared: Vec<(usize, Vec<Global>)>,
    /// The ref globals that only `__init` can load, such as weights before they are packed.
    spent: Vec<usize>,
}

/// What the shared functions of one context stored, for other contexts to adopt in place of running them.
#[derive(Default)]
pub struct SharedGlobals(Vec<(usize, Vec<(Global, Item)>)>);

fn stored(instruction: &Instruction) -> Option<Global> {
    let offset = instruction.number as usize;
    match instruction.op {
        Op::GlobalStoreI32 | Op::GlobalStoreF32 => Some(Global::Number { offset, size: 4 }),
        Op::GlobalStoreI64 | Op::GlobalStoreF64 => Some(Global::Number { offset, size: 8 }),
        Op::GlobalStoreRef => Some(Global::Ref(offset)),
        _ => None,
    }
}

/// The roots and all that they call. Functions in `skipped` do not count.
fn reached<'a>(functions: &'a [Function], mut roots: Vec<usize>, skipped: &[usize]) -> Vec<&'a Function> {
    let (mut found, mut is_done) = (Vec::new(), vec![false; functions.len()]);
    skipped.iter().for_each(|&index| is_done[index] = true);
    while let Some(index) = roots.pop() {
        if !std::mem::replace(&mut is_done[index], true) {
            let calls = functions[index].code.iter().filter(|one| one.op == Op::Call);
            roots.extend(calls.filter(|call| call.number as u32 & IMPORT_BIT == 0).map(|call| call.number as usize));
            found.push(&functions[index]);
        }
    }
    found
}

/// For each ref global, whether a function that is [`reached`] may load it.
fn loaded_from(functions: &[Function], roots: Vec<usize>, skipped: &[usize], global_count: usize) -> Vec<bool> {
    let mut loaded = vec![false; global_count];
    for instruction in reached(functions, roots, skipped).into_iter().flat_map(|function| &function.code) {
        match instruction.op {
            Op::GlobalLoadRef => loaded[instruction.number as usize] = true,
            Op::GlobalLoadIndirectRef => return vec![true; global_count],
            _ => {}
        }
    }
    loaded
}

/// Whether one of the roots, or what they call, stores to a global.
pub fn stores_globals(functions: &[Function], roots: Vec<usize>) -> bool {
    let stores = |one: &Instruction| one.op.instruction().mnemonic.contains("global.store");
    reached(functions, roots, &[]).into_iter().any(|function| function.code.iter().any(stores))
}

impl Startup {
    /// `functions` are the module's, verified.
    pub fn new(module: &format::Module, functions: &[Function]) -> Self {
        let is_shared = |&index: &usize| {
            let is_marked = module.functions[index].attributes.iter().any(|(key, _)| key == SHARED_KEY);
            is_marked && functions[index].arguments.is_empty() && functions[index].results.is_empty()
        };
        let shared: Vec<usize> = (0..functions.len()).filter(is_shared).collect();
        let loaded = |with_init: bool, skipped: &[usize]| {
            let exports = module.exports.iter().filter(|export| with_init || export.name != "__init");
            let roots = exports.map(|export| export.function as usize).collect();
            loaded_from(functions, roots, skipped, module.global_refs as usize)
        };
        let (by_calls, by_unshared) = (loaded(false, &[]), loaded(true, &shared));
        let results = |index: usize| {
            let stores = functions[index].code.iter().filter_map(stored);
            (index, stores.filter(|&global| !matches!(global, Global::Ref(at) if !by_unshared[at])).collect())
        };
        let spent = (0..by_calls.len()).filter(|&index| !by_calls[index]).collect();
        Self { shared: shared.into_iter().map(results).collect(), spent }
    }

    pub fn shares(&self) -> bool {
        !self.shared.is_empty()
    }

    /// What the shared functions have stored, read-only. `None` if that is anything but buffers and numbers.
    pub fn collect(&self, numbers: &[u8], refs: &[Ref]) -> Option<SharedGlobals> {
        let value = |&global: &Global| {
            let item = match global {
                Global::Number { offset, size } => {
                    let bytes = numbers.get(offset..offset + size)?;
                    Item::Bits(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
                }
                Global::Ref(index) => Item::Ref(match &refs[index] {
                    Ref::Buffer(buffer) => Ref::Buffer(Arc::new(buffer.frozen())),
                    Ref::Null => Ref::Null,
                    _ => return None,
                }),
            };
            Some((global, item))
        };
        let values =
            |(index, globals): &(usize, Vec<Global>)| Some((*index, globals.iter().map(value).collect::<Option<_>>()?));
        self.shared.iter().map(values).collect::<Option<_>>().map(SharedGlobals)
    }

    pub fn release_spent(&self, refs: &mut [Ref]) {
        self.spent.iter().for_each(|&index| refs[index] = Ref::Null);
    }
}

impl SharedGlobals {
    /// Stores what the function would, if it is a shared one. The globals are those of the same program.
    pub fn adopt(&self, function: usize, numbers: &mut [u8], refs: &mut [Ref]) -> bool {
        let Ok(place) = self.0.binary_search_by_key(&function, |shared| shared.0) else { return false };
        for value in &self.0[place].1 {
            match *value {
                (Global::Number { offset, size }, Item::Bits(bits)) => {
                    numbers[offset..offset + size].copy_from_slice(&bits.to_le_bytes()[..size]);
                }
                (Global::Ref(index), Item::Ref(ref value)) => refs[index] = value.clone(),
                _ => unreachable!("each global was collected as its own kind"),
            }
        }
        true
    }
}
