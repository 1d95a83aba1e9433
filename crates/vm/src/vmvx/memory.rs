//! What a kernel reads of its dispatch, the memory that it owns, its loads and stores, and its calls of microkernels.

use super::kernel::{Kernel, parts};
use tilery_abi::kernel::{ALIGNMENT, LOCAL_MEMORY_PAGE};
use tilery_abi::vmvx::Microkernel;
use tilery_dialects::arith::{self, ArithBuilder};
use tilery_dialects::target::Target;
use tilery_dialects::{func, function, vm};
use tilery_ir::{Builder, HashMap, InsertPoint, Op, Result, Signedness, Type, Value};

const MOST_LOCAL_BYTES: usize = u16::MAX as usize * LOCAL_MEMORY_PAGE;

/// The first of a kernel's arguments.
const LOCAL_MEMORY: usize = 0;
const CONSTANTS: usize = 1;
const BINDINGS: usize = 2;

#[derive(Default)]
pub(super) struct Memory {
    pub local_bytes: usize,
    bindings: HashMap<i64, Value>,
}

/// A buffer, and the index of an element in it.
type Place = [Value; 2];

impl Kernel<'_> {
    pub fn memory_op(&mut self, op: Op) -> Result<Vec<Value>> {
        let ir = self.ir;
        Ok(match ir.name(op) {
            "hal.interface.constant.load" => {
                let ordinal = self.slot(op, "ordinal", "constants")?;
                let place = [self.b.args(self.entry)[CONSTANTS], self.b.index(ordinal)];
                vec![load(&mut self.b, place, &Type::I32)]
            }
            "hal.interface.binding.subspan" if ir.ty(ir.result(op)).is_memref() => {
                let number = self.slot(op, "binding", "bindings")?;
                let (list, start) = (self.b.args(self.entry)[BINDINGS], InsertPoint::start(&self.b, self.entry));
                let buffer = *self.memory.bindings.entry(number).or_insert_with(|| {
                    let mut b = self.b.at(start);
                    let number = b.int(number, &Type::I32);
                    b.op(vm::instruction("list.get.ref")).operands(&[list, number]).value(vm::buffer())
                });
                vec![buffer, self.b.index(0)]
            }
            "memref.alloca" | "memref.alloc" => self.allocate(op)?,
            "memref.cast" => self.parts_of(ir.operand(op, 0)),
            "memref.load" => self.read(op, "memref"),
            "vector.load" | "vector.maskedload" | "vector.gather" => self.read(op, "base"),
            "memref.store" => self.write(op, "value", "memref"),
            "vector.store" | "vector.maskedstore" | "vector.scatter" => self.write(op, "valueToStore", "base"),
            "memref.prefetch" => Vec::new(),
            "func.call" => self.call(op)?,
            _ => return Err(self.unsupported(op)),
        })
    }

    fn slot(&self, op: Op, attr: &str, what: &str) -> Result<i64> {
        match [(op, attr), (self.export, what)].map(|(op, name)| self.ir.int_attr(op, name).unwrap_or_default()) {
            [slot, count] if slot < count => Ok(slot),
            [slot, count] => Err(self.ir.error(op, format!("{attr}({slot}) is beyond the export's {what}({count})"))),
        }
    }

    fn allocate(&mut self, op: Op) -> Result<Vec<Value>> {
        let (ir, offset) = (self.ir, self.memory.local_bytes);
        let ty = ir.ty(ir.result(op));
        let count = ty.element_count().ok_or_else(|| ir.error(op, "memory in a kernel must have a static size"))?;
        let width = ty.element().storage_bytes().unwrap_or(1);
        let bytes = (count as usize).saturating_mul(width);
        if bytes > MOST_LOCAL_BYTES - offset {
            return Err(ir.error(op, format!("a workgroup can have at most {MOST_LOCAL_BYTES} bytes of local memory")));
        }
        self.memory.local_bytes += bytes.next_multiple_of(ALIGNMENT);
        Ok(vec![self.b.args(self.entry)[LOCAL_MEMORY], self.b.index((offset / width) as i64)])
    }

    /// The parts of a port that only some accesses have.
    fn optional(&self, op: Op, name: &str) -> Option<Vec<Value>> {
        self.ir.def(op).operands.iter().any(|port| port.name == name).then(|| self.port(op, name))
    }

    /// The place of each lane, and whether the op touches it.
    fn places(&mut self, op: Op, memref: &str, count: usize) -> Vec<(Place, Value)> {
        let (memory, index) = (self.port(op, memref), self.port(op, "indices")[0]);
        let (offsets, mask, b) = (self.optional(op, "index_vec"), self.optional(op, "mask"), &mut self.b);
        let start = b.binary(&arith::ADDI, index, memory[1]);
        let place = |lane: usize| {
            let offset = match &offsets {
                Some(offsets) => b.cast(&arith::INDEX_CAST, offsets[lane], &Type::Index),
                None => b.index(lane as i64),
            };
            let is_touched = mask.as_ref().map_or_else(|| b.int(1, &Type::I1), |mask| mask[lane]);
            ([memory[0], b.binary(&arith::ADDI, start, offset)], is_touched)
        };
        (0..count).map(place).collect()
    }

    fn read(&mut self, op: Op, memref: &str) -> Vec<Value> {
        let types = parts(self.ir.ty(self.ir.result(op))).unwrap_or_default();
        let (places, rest) = (self.places(op, memref, types.len()), self.optional(op, "pass_thru").unwrap_or_default());
        let lane = |(lane, (place, is_touched)): (usize, (Place, Value))| {
            let otherwise = rest.get(lane..=lane).unwrap_or_default();
            self.only_if(is_touched, otherwise, |kernel| vec![load(&mut kernel.b, place, &types[lane])])[0]
        };
        places.into_iter().enumerate().map(lane).collect()
    }

    fn write(&mut self, op: Op, value: &str, memref: &str) -> Vec<Value> {
        let lanes = self.port(op, value);
        for ((place, is_touched), lane) in self.places(op, memref, lanes.len()).into_iter().zip(lanes) {
            self.only_if(is_touched, &[], |kernel| {
                store(&mut kernel.b, place, lane);
                Vec::new()
            });
        }
        Vec::new()
    }

    /// Each memref among the arguments has an offset after it, which becomes one into its buffer.
    fn call(&mut self, op: Op) -> Result<Vec<Value>> {
        let (ir, callee) = (self.ir, function::callee(self.ir, op));
        // Linking may have renamed the declaration.
        let declaration = ir.enclosing_symbol_table(op).and_then(|module| ir.find_symbol(module, callee));
        let name = declaration.and_then(|declared| ir.str_attr(declared, "hal.import.name")).unwrap_or(callee);
        let Some(microkernel) = Microkernel::named(name) else {
            let error =
                ir.error(op, format!("a VMVX kernel cannot call {name}, which is none of the runtime's microkernels"));
            return Err(error.help("docs/vmvx.md lists them; for one of your own, name a CPU with --target"));
        };
        if !Target::of(ir, op).has_vmvx_microkernels() {
            return Err(ir
                .error(op, format!("{name} is a microkernel, and those are off"))
                .help("compile with --target=vmvx"));
        }
        let (mut args, mut start) = (Vec::new(), None);
        for &operand in ir.operands(op) {
            let given = self.parts_of(operand);
            args.push(match start.take().filter(|_| ir.ty(operand).is_index()) {
                Some(start) => self.b.binary(&arith::ADDI, given[0], start),
                None => given[0],
            });
            start = given.get(1).copied().filter(|_| ir.ty(operand).is_memref());
        }
        let (inputs, results) = (self.b.types(&args), ir.types(ir.results(op)));
        let (found, known) = (format!("0{}_{}", letters(&inputs), letters(&results)), microkernel.signature());
        if found != known || ir.operands(op).iter().any(|&operand| ir.ty(operand).is_vector()) {
            return Err(ir.error(op, format!("{name} has the signature {known}, and this call has {found}")));
        }
        let module =
            self.b.block_owner(self.entry).and_then(|kernel| self.b.parent(kernel)).expect("it is in a module");
        // Types of one size are the same to the machine, so the first call can stand for all.
        if self.b.find_symbol(module, name).is_none() {
            let start = InsertPoint::start(&self.b, self.b.body(module));
            let mut b = self.b.at(start);
            let declaration = b.op(&func::FUNC).attr("sym_name", name).attr("sym_visibility", "private");
            declaration.attr("function_type", Type::function(inputs, results.clone())).build();
        }
        Ok(func::call(&mut self.b, name, &args, &results))
    }
}

/// As a signature spells the registers that hold them.
fn letters(types: &[Type]) -> String {
    let letter = |ty: &Type| match ty.bits() {
        _ if vm::is_ref(ty) => 'r',
        Some(..=32) if ty.is_int() => 'i',
        _ if ty.is_int_or_index() => 'I',
        _ => '?',
    };
    if types.is_empty() { "v".into() } else { types.iter().map(letter).collect() }
}

/// The machine loads and stores a float of 16 bits as an integer.
fn stored_type(ty: &Type) -> Type {
    if matches!(*ty, Type::F16 | Type::BF16) { Type::I16 } else { ty.clone() }
}

fn suffix(stored: &Type) -> String {
    format!("{}{}", if stored.is_float() { 'f' } else { 'i' }, stored.bits().unwrap_or_default())
}

fn load(b: &mut Builder, place: Place, ty: &Type) -> Value {
    let stored = stored_type(ty);
    let extension = match stored {
        Type::Int(..32, Signedness::Unsigned) => ".u",
        Type::Int(..32, _) => ".s",
        _ => "",
    };
    let loaded =
        b.op(vm::instruction(&format!("buffer.load.{}{extension}", suffix(&stored)))).operands(&place).value(stored);
    b.cast(&arith::BITCAST, loaded, ty)
}

fn store(b: &mut Builder, [buffer, index]: Place, value: Value) {
    let stored = stored_type(b.ty(value));
    // A copy keeps its bits, and needs no conversion either way.
    let source =
        b.produced_by(value, &arith::BITCAST).map(|cast| b.operand(cast, 0)).filter(|&bits| *b.ty(bits) == stored);
    let value = source.unwrap_or_else(|| b.cast(&arith::BITCAST, value, &stored));
    b.op(vm::instruction(&format!("buffer.store.{}", suffix(&stored)))).operands(&[buffer, index, value]).build();
}
