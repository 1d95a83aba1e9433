//! A shader's variables: bindings, push constants, ids, and the memory that it allocates.

use super::{Translator, bits_of, held_as};
use crate::emitter::{Ty, Val};
use rspirv::dr::Operand::LiteralBit32;
use rspirv::spirv::{BuiltIn, Capability, Decoration, MemorySemantics, Op as Code, Scope, StorageClass, Word};
use tilery_dialects::gpu;
use tilery_ir::{HashMap, HashSet, Op, Result, Type};

/// Vulkan states no limit on a thread's own memory, and drivers fail without words on very much.
const MOST_PRIVATE_BYTES: u64 = 128 << 10;
/// Vulkan's number of members in a structure. Devices allow far fewer push constants.
const MOST_CONSTANTS: i64 = 16383;
/// The word in which the driver learns of a failure.
const STATUS: Slot = Slot { set: 1, binding: 0 };

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot {
    set: u32,
    binding: u32,
}

#[derive(Clone, Copy)]
pub enum Memory {
    Buffer(Slot),
    Array { variable: Word, class: StorageClass, stored: Ty },
}

/// A buffer as an array of scalars or vectors.
struct View {
    slot: Slot,
    unit: (Ty, u32),
    variable: Word,
}

#[derive(Default)]
pub struct Memories {
    /// By their numbers, with the types of their memrefs.
    pub all: Vec<(Memory, Type)>,
    /// The memories that were declared ahead of their ops.
    waiting: HashMap<Op, u32>,
    views: Vec<View>,
    written: HashSet<Slot>,
    read: HashSet<Slot>,
    built_ins: HashMap<BuiltIn, Word>,
    constants: Option<Word>,
    workgroup_bytes: u64,
    private_bytes: u64,
}

/// The type in which memory holds an element without waste.
pub fn stored_as(element: &Type) -> Ty {
    match bits_of(element) {
        8 => Ty::U8,
        16 => Ty::U16,
        _ => held_as(element),
    }
}

impl Translator<'_> {
    pub(super) fn memory_op(&mut self, op: Op) -> Result<Vec<Val>> {
        Ok(match self.ir.name(op) {
            "gpu.thread_id" => vec![self.place(op, BuiltIn::LocalInvocationId)],
            "hal.interface.workgroup.id" => vec![self.place(op, BuiltIn::WorkgroupId)],
            "hal.interface.workgroup.count" => vec![self.place(op, BuiltIn::NumWorkgroups)],
            "hal.interface.constant.load" => self.push_constant(op)?,
            "gpu.barrier" => {
                let orders = MemorySemantics::ACQUIRE_RELEASE
                    | MemorySemantics::WORKGROUP_MEMORY
                    | MemorySemantics::UNIFORM_MEMORY;
                let (scope, orders) = (self.out.word(Scope::Workgroup as u32).id, self.out.word(orders.bits()).id);
                self.out.statement(Code::ControlBarrier, &[scope, scope, orders]);
                Vec::new()
            }
            "memref.dealloc" | "memref.prefetch" => Vec::new(),
            _ if self.makes_memory(op) => {
                let number = self.memories.waiting.remove(&op).map_or_else(|| self.declare_memory(op), Ok)?;
                vec![self.out.word(number)]
            }
            _ => self.access(op).ok_or_else(|| self.unsupported(op))?,
        })
    }

    fn makes_memory(&self, op: Op) -> bool {
        matches!(self.ir.name(op), "hal.interface.binding.subspan" | "memref.alloc" | "memref.alloca")
            && self.ir.ty(self.ir.result(op)).is_memref()
    }

    /// A loop may carry a memref back to an access that comes before the op that makes it.
    pub(super) fn declare_memories(&mut self, ops: &[Op]) -> Result<()> {
        for &op in ops {
            if self.makes_memory(op) {
                self.check_results(op)?;
                let number = self.declare_memory(op)?;
                self.memories.waiting.insert(op, number);
            }
        }
        Ok(())
    }

    fn declare_memory(&mut self, op: Op) -> Result<u32> {
        let memory = match self.ir.def(op).dialect() {
            "hal" => Memory::Buffer(Slot { set: 0, binding: self.ordinal(op, "binding", "bindings")? }),
            _ => self.allocate(op)?,
        };
        self.memories.all.push((memory, self.ir.ty(self.ir.result(op)).clone()));
        Ok(self.memories.all.len() as u32 - 1)
    }

    /// An attribute of the op, which must be below the export's count.
    fn ordinal(&self, op: Op, attr: &str, what: &str) -> Result<u32> {
        let count = self.ir.int_attr(self.export, what).unwrap_or_default();
        match self.ir.int_attr(op, attr).unwrap_or_default() {
            ordinal if ordinal < count => Ok(ordinal as u32),
            ordinal => Err(self.ir.error(op, format!("{attr}({ordinal}) is beyond the export's {what}({count})"))),
        }
    }

    /// Memory is a thread's own unless its type says that the workgroup shares it.
    fn allocate(&mut self, op: Op) -> Result<Memory> {
        let ir = self.ir;
        let ty = ir.ty(ir.result(op));
        let length = ty.element_count().ok_or_else(|| ir.error(op, "memory in a kernel must have a static size"))?;
        let (class, stored, total, most, whose) = if gpu::is_workgroup_memory(ty) {
            let (total, most) = (&mut self.memories.workgroup_bytes, self.gpu.max_workgroup_memory_bytes() as u64);
            (StorageClass::Workgroup, stored_as(ty.element()), total, most, "workgroup")
        } else {
            let total = &mut self.memories.private_bytes;
            (StorageClass::Private, held_as(ty.element()), total, MOST_PRIVATE_BYTES, "private")
        };
        let length = length.max(1) as u64;
        *total = total.saturating_add(length.saturating_mul((stored.bits() / 8).into()));
        if *total > most {
            let message =
                format!("this kernel needs {total} bytes of {whose} memory, but the target vulkan has {most}");
            return Err(ir.error(op, message).help("use smaller tiles"));
        }
        let array = self.out.array_type(stored, length as u32);
        let variable = self.out.variable(class, array, None);
        match stored {
            Ty::U8 => self.out.require(variable, Capability::Int8),
            Ty::U16 => self.out.require(variable, Capability::Int16),
            _ => {}
        }
        Ok(Memory::Array { variable, class, stored })
    }

    fn view(&mut self, slot: Slot, unit: (Ty, u32)) -> Word {
        if let Some(view) = self.memories.views.iter().find(|view| view.slot == slot && view.unit == unit) {
            return view.variable;
        }
        let array = self.out.open_array_type(unit.0, unit.1);
        let block = self.out.block_type(&[array]);
        let variable = self.out.variable(StorageClass::StorageBuffer, block, None);
        self.out.decorate(variable, Decoration::DescriptorSet, Some(LiteralBit32(slot.set)));
        self.out.decorate(variable, Decoration::Binding, Some(LiteralBit32(slot.binding)));
        match unit.0 {
            Ty::U8 => self.out.require(variable, Capability::StorageBuffer8BitAccess),
            Ty::U16 => self.out.require(variable, Capability::StorageBuffer16BitAccess),
            _ => {}
        }
        self.memories.views.push(View { slot, unit, variable });
        variable
    }

    /// A pointer to one of the memory's units, which are so many lanes of a type. An array has only its own.
    pub(super) fn address(&mut self, memory: Memory, unit: (Ty, u32), index: Val, writes: bool) -> Word {
        let pointee = self.out.vector_type(unit.0, unit.1);
        match memory {
            Memory::Array { variable, class, .. } => self.out.address(variable, class, pointee, &[index]),
            Memory::Buffer(slot) => {
                if writes { &mut self.memories.written } else { &mut self.memories.read }.insert(slot);
                let (variable, member) = (self.view(slot, unit), self.out.word(0));
                self.out.address(variable, StorageClass::StorageBuffer, pointee, &[member, index])
            }
        }
    }

    /// Leaves a code in the status word.
    pub(super) fn report(&mut self, code: u32) {
        let (first, code) = (self.out.word(0), self.out.word(code));
        let address = self.address(Memory::Buffer(STATUS), (Ty::U32, 1), first, true);
        self.out.store(address, &[code]);
    }

    /// States how the finished kernel uses each binding.
    pub(super) fn decorate_bindings(&mut self, has_barrier: bool) {
        let Memories { views, written, read, .. } = &self.memories;
        for &View { slot, variable, .. } in views {
            let is_written = written.contains(&slot);
            let decorations = [
                (Decoration::NonWritable, !is_written),
                (Decoration::Aliased, is_written && views.iter().filter(|view| view.slot == slot).count() > 1),
                // Otherwise a barrier would not show one thread's stores to another.
                (Decoration::Coherent, is_written && has_barrier && read.contains(&slot)),
            ];
            for (decoration, _) in decorations.into_iter().filter(|&(_, holds)| holds) {
                self.out.decorate(variable, decoration, None);
            }
        }
    }

    fn push_constant(&mut self, op: Op) -> Result<Vec<Val>> {
        let (ordinal, word) = (self.ordinal(op, "ordinal", "constants")?, self.out.type_id(Ty::U32));
        let count = self.ir.int_attr(self.export, "constants").unwrap_or_default();
        if count > MOST_CONSTANTS {
            return Err(self.ir.error(self.export, format!("a Vulkan kernel cannot take {count} constants")));
        }
        let variable = *self.memories.constants.get_or_insert_with(|| {
            let block = self.out.block_type(&vec![word; count as usize]);
            self.out.variable(StorageClass::PushConstant, block, None)
        });
        let member = self.out.word(ordinal);
        let address = self.out.address(variable, StorageClass::PushConstant, word, &[member]);
        Ok(self.out.load(address, Ty::U32, 1))
    }

    /// An id or a count along one axis.
    fn place(&mut self, op: Op, built_in: BuiltIn) -> Val {
        let (axis, facts) = self.launch.place(self.ir, op);
        self.knowledge.state(self.ir.result(op), facts);
        if let Some(only) = facts.constant() {
            return self.out.constant(Ty::U64, only as u64);
        }
        let variable = *self.memories.built_ins.entry(built_in).or_insert_with(|| {
            let triple = self.out.vector_type(Ty::U32, 3);
            let variable = self.out.variable(StorageClass::Input, triple, None);
            self.out.decorate(variable, Decoration::BuiltIn, Some(built_in.into()));
            variable
        });
        let word = self.out.load(variable, Ty::U32, 3)[axis];
        self.out.extend(word, false)
    }
}
