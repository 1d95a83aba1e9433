//! What a kernel reads of its dispatch, the memory that it owns, and its loads and stores.

use super::emitter::{Emitter, Scalar, Ty, Val, joined};
use super::{Translator, scalar_type};
use std::fmt::Write;
use std::mem::offset_of;
use tilery_abi::kernel::{ALIGNMENT, Dispatch, LOCAL_MEMORY_PAGE, Workgroup};
use tilery_dialects::target::Architecture;
use tilery_dialects::vector;
use tilery_ir::{Attr, HashMap, Op, Result, Value};

/// Runtimes promise a small stack, so slots beyond this total go to local memory.
const MOST_STACK_BYTES: usize = 32 << 10;
const MOST_LOCAL_BYTES: usize = u16::MAX as usize * LOCAL_MEMORY_PAGE;

/// Memory that overlaps no other that is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Binding(i64),
    Allocation(Op),
}

#[derive(Default)]
pub struct Memory {
    pub local_bytes: usize,
    stack_bytes: usize,
    /// Each is an alias scope.
    owners: Vec<Owner>,
    scopes: HashMap<Value, usize>,
}

impl Memory {
    fn assign(&mut self, memref: Value, owner: Owner) {
        if !self.owners.contains(&owner) {
            self.owners.push(owner);
        }
        self.scopes.extend(self.owners.iter().position(|&known| known == owner).map(|scope| (memref, scope)));
    }

    /// What follows an access to `memref`.
    fn annotation(&self, memref: Value) -> String {
        let lists = |scope: &usize| format!(", !alias.scope !{}, !noalias !{}", 3 * scope + 2, 3 * scope + 3);
        self.scopes.get(&memref).map(lists).unwrap_or_default()
    }

    /// The domain, and then for each scope: itself, a list of it, and a list of the others.
    pub fn metadata(&self) -> String {
        let mut text = String::from("!0 = distinct !{!0}\n");
        let nodes = || (0..self.owners.len()).map(|scope| 3 * scope + 1);
        for node in nodes() {
            let others = joined(nodes().filter(|&other| other != node).map(|other| format!("!{other}")));
            _ = writeln!(text, "!{node} = distinct !{{!{node}, !0}}");
            _ = writeln!(text, "!{} = !{{!{node}}}\n!{} = !{{{others}}}", node + 1, node + 2);
        }
        text
    }
}

impl Emitter<'_> {
    /// Not `inbounds`: a masked or prefetched address may be anywhere.
    pub fn address(&mut self, base: &Val, element: Ty, index: &Val) -> Val {
        self.instruction(index.ty.with(base.ty.scalar), format_args!("getelementptr {element}, {base}, {index}"))
    }

    fn byte_address(&mut self, base: &Val, offset: usize) -> Val {
        self.address(base, Ty::of(Scalar::Int(8)), &Ty::I64.int(offset as i64))
    }

    pub fn load(&mut self, ty: Ty, address: &Val, metadata: &str) -> Val {
        self.load_aligned(ty, address, 1, metadata)
    }

    /// Any address is aligned as its elements are, even if `alignment` is less.
    fn load_aligned(&mut self, ty: Ty, address: &Val, alignment: usize, metadata: &str) -> Val {
        // AArch64 has no vector of four bytes, so LLVM would widen the group of a dot product and narrow it again.
        if self.target.has_arm_dot_product() && ty == Ty::of(Scalar::Int(8)).times(4) {
            let word = self.instruction(Ty::I32, format_args!("load i32, {address}, align 1{metadata}"));
            return self.cast_to("bitcast", &word, ty);
        }
        let alignment = alignment.max(ty.bits() as usize / 8);
        self.instruction(ty, format_args!("load {ty}, {address}, align {alignment}{metadata}"))
    }

    pub fn store(&mut self, value: &Val, address: &Val, metadata: &str) {
        self.store_aligned(value, address, 1, metadata);
    }

    fn store_aligned(&mut self, value: &Val, address: &Val, alignment: usize, metadata: &str) {
        // LLVM for AArch64 stores the wrong bytes if these three were narrowed from 64 bits.
        if self.target.architecture == Architecture::AArch64 && value.ty == Ty::of(Scalar::Int(8)).times(3) {
            for lane in 0..3 {
                let (byte, place) = (self.extract(value, &Ty::I32.int(lane as i64)), self.byte_address(address, lane));
                self.store(&byte, &place, metadata);
            }
            return;
        }
        let alignment = alignment.max(value.ty.bits() as usize / 8);
        self.statement(format_args!("store {value}, {address}, align {alignment}{metadata}"));
    }

    /// Reads a field of a structure that stays as it is while the kernel runs.
    fn field(&mut self, structure: &Val, offset: usize, ty: Ty) -> Val {
        self.in_prologue(|out| {
            let address = out.byte_address(structure, offset);
            out.load(ty, &address, ", !invariant.load !{}")
        })
    }

    /// One of three neighbouring fields for x, y and z.
    fn grid_field(&mut self, structure: &Val, first: usize, dimension: usize) -> Val {
        let narrow = self.field(structure, first + 4 * dimension, Ty::of(Scalar::Int([32, 32, 16][dimension])));
        self.cast_to("zext", &narrow, Ty::I64)
    }

    fn stack_slot(&mut self, bytes: usize) -> Val {
        let alignment = bytes.next_power_of_two().min(ALIGNMENT);
        self.in_prologue(|out| out.instruction(Ty::POINTER, format_args!("alloca [{bytes} x i8], align {alignment}")))
    }

    /// Whether the target masks neighbouring lanes of this type in one instruction.
    fn masks_natively(&self, ty: Ty) -> bool {
        let on_x86 = if ty.bits() >= 32 { "avx" } else { "avx512bw" };
        self.target.has(if self.is_x86() { on_x86 } else { "v" })
    }

    fn copy_elements(&mut self, element: Ty, from: &Val, to: &Val, count: &Val) {
        let (entry, body, exit) = (self.current, self.label(), self.label());
        let any = self.compare_int("icmp sgt", count, 0);
        self.branch(&any, body, exit);
        self.start(body);
        let index = self.register(Ty::I64);
        let (source, destination) = (self.address(from, element, &index), self.address(to, element, &index));
        let value = self.load(element, &source, "");
        self.store(&value, &destination, "");
        let next = self.with_int("add nsw", &index, 1);
        let again = self.compare("icmp slt", &next, count);
        self.branch(&again, body, exit);
        self.phis(body, &[index], &[(entry, vec![Ty::I64.int(0)]), (body, vec![next])]);
        self.start(exit);
    }
}

impl Translator<'_> {
    pub(super) fn memory_op(&mut self, op: Op) -> Result<Option<Val>> {
        let ir = self.ir;
        let (dispatch, workgroup) = (Ty::POINTER.named("%dispatch"), Ty::POINTER.named("%workgroup"));
        let dimension = || ir.int_attr(op, "dimension").unwrap_or_default() as usize;
        Ok(Some(match ir.name(op) {
            "hal.interface.workgroup.id" => self.out.grid_field(&workgroup, offset_of!(Workgroup, id_x), dimension()),
            "hal.interface.workgroup.count" => {
                self.out.grid_field(&dispatch, offset_of!(Dispatch, workgroup_count_x), dimension())
            }
            "hal.interface.constant.load" => {
                let ordinal = self.slot(op, "ordinal", self.entry.constants, "constants")?;
                let constants = self.out.field(&dispatch, offset_of!(Dispatch, constants), Ty::POINTER);
                self.out.field(&constants, 4 * ordinal, Ty::I32)
            }
            "hal.interface.binding.subspan" if ir.ty(ir.result(op)).is_memref() => {
                let binding = self.slot(op, "binding", self.entry.bindings, "bindings")?;
                self.memory.assign(ir.result(op), Owner::Binding(binding as i64));
                let bindings = self.out.field(&dispatch, offset_of!(Dispatch, bindings), Ty::POINTER);
                self.out.field(&bindings, 8 * binding, Ty::POINTER)
            }
            "memref.alloca" | "memref.alloc" => self.allocate(op, &workgroup)?,
            "memref.cast" => {
                let scope = self.memory.scopes.get(&ir.operand(op, 0)).copied();
                self.memory.scopes.extend(scope.map(|scope| (ir.result(op), scope)));
                self.operand(op, 0)
            }
            "memref.load" => self.plain_load(op, "memref"),
            "vector.load" => self.plain_load(op, "base"),
            "vector.maskedload" => self.masked_load(op),
            "vector.gather" => {
                let (addresses, metadata) = self.lane_addresses(op);
                self.masked_read("gather", op, &addresses, &metadata)
            }
            _ => return self.effect(op).map(|()| None),
        }))
    }

    fn effect(&mut self, op: Op) -> Result<()> {
        match self.ir.name(op) {
            "memref.store" => self.plain_store(op, "value", "memref"),
            "vector.store" => self.plain_store(op, "valueToStore", "base"),
            "vector.maskedstore" => self.masked_store(op),
            "vector.scatter" => {
                let (addresses, metadata) = self.lane_addresses(op);
                self.masked_write("scatter", op, &addresses, &metadata);
            }
            "memref.prefetch" => {
                let (address, _) = self.element_address(op, "memref");
                let [write, locality, data] = ["isWrite", "localityHint", "isDataCache"]
                    .map(|name| Ty::I32.int(self.ir.int_attr(op, name).unwrap_or_default()));
                self.out.call_void("llvm.prefetch.p0", &[&address, &write, &locality, &data], "");
            }
            _ => return Err(self.unsupported(op)),
        }
        Ok(())
    }

    pub(super) fn slot(&self, op: Op, attr: &str, count: i64, what: &str) -> Result<usize> {
        match self.ir.int_attr(op, attr).unwrap_or_default() {
            slot if slot < count => Ok(slot as usize),
            slot => Err(self.ir.error(op, format!("{attr}({slot}) is beyond the export's {what}({count})"))),
        }
    }

    pub(super) fn allocated_bytes(&self, op: Op) -> Result<usize> {
        let ir = self.ir;
        let ty = ir.ty(ir.result(op));
        let count = ty.element_count().ok_or_else(|| ir.error(op, "memory in a kernel must have a static size"))?;
        if ir.int_attr(op, "alignment").is_some_and(|alignment| alignment > ALIGNMENT as i64) {
            return Err(ir.error(op, format!("memory in a kernel is aligned to at most {ALIGNMENT} bytes")));
        }
        Ok((count as usize).saturating_mul(ty.element().storage_bytes().unwrap_or(1)))
    }

    fn allocate(&mut self, op: Op, workgroup: &Val) -> Result<Val> {
        let (ir, bytes, memory) = (self.ir, self.allocated_bytes(op)?, &mut self.memory);
        memory.assign(ir.result(op), Owner::Allocation(op));
        if ir.name(op) == "memref.alloca" && bytes <= MOST_STACK_BYTES - memory.stack_bytes {
            memory.stack_bytes += bytes;
            return Ok(self.out.stack_slot(bytes));
        }
        let offset = memory.local_bytes;
        if bytes > MOST_LOCAL_BYTES - offset {
            return Err(ir.error(op, format!("a workgroup can have at most {MOST_LOCAL_BYTES} bytes of local memory")));
        }
        memory.local_bytes += bytes.next_multiple_of(ALIGNMENT);
        let base = self.out.field(workgroup, offset_of!(Workgroup, local_memory), Ty::POINTER);
        Ok(self.out.in_prologue(|out| out.byte_address(&base, offset)))
    }

    pub(super) fn element_type(&self, memref: Value) -> Ty {
        Ty::of(scalar_type(self.ir.ty(memref).element()).expect("the types of results are checked first"))
    }

    /// The address that the op's memref and index name, and the annotation for an access there.
    fn element_address(&mut self, op: Op, port: &str) -> (Val, String) {
        self.address_in(op, port, false)
    }

    pub(super) fn address_in(&mut self, op: Op, port: &str, is_masked: bool) -> (Val, String) {
        let memref = self.ir.get(op, port);
        (self.address_at(memref, self.ir.get(op, "indices"), is_masked), self.memory.annotation(memref))
    }

    pub(super) fn address_at(&mut self, memref: Value, index: Value, is_masked: bool) -> Val {
        let (base, element) = (self.value(memref), self.element_type(memref));
        let narrow = self.narrow_address(&base, element, index, is_masked);
        narrow.unwrap_or_else(|| self.out.address(&base, element, &self.value(index)))
    }

    fn lane_addresses(&mut self, op: Op) -> (Val, String) {
        let ((start, metadata), element) =
            (self.element_address(op, "base"), self.element_type(self.ir.operand(op, 0)));
        (self.out.address(&start, element, &self.port(op, "index_vec")), metadata)
    }

    pub(super) fn plain_load(&mut self, op: Op, port: &str) -> Val {
        let (address, metadata) = self.element_address(op, port);
        self.out.load_aligned(self.result_type(op), &address, self.alignment(op, port), &metadata)
    }

    pub(super) fn plain_store(&mut self, op: Op, value: &str, port: &str) {
        let (address, metadata) = self.element_address(op, port);
        self.out.store_aligned(&self.port(op, value), &address, self.alignment(op, port), &metadata);
    }

    pub(super) fn masks_nothing(&self, op: Op) -> bool {
        self.is_constant(self.ir.get(op, "mask"), |lane: &Attr| lane.as_int() == Some(1))
    }

    /// How many leading lanes the mask allows, if a loop over them is better than LLVM's branch for each lane.
    fn count_for_loop(&mut self, op: Op, ty: Ty) -> Option<Val> {
        let mask = self.ir.produced_by(self.ir.get(op, "mask"), &vector::CREATE_MASK)?;
        let is_constant = self.ir.constant_int(self.ir.operand(mask, 0)).is_some();
        let pays = !is_constant && ty.lane_count() > 4 && !self.out.masks_natively(ty);
        pays.then(|| self.out.clamp_count(&self.operand(mask, 0), ty.lane_count()))
    }

    /// Runs `whole` if all lanes are allowed, and else `partial` with a stack slot for one vector.
    fn whole_or_partial(
        &mut self,
        ty: Ty,
        count: &Val,
        whole: impl FnOnce(&mut Emitter) -> Vec<Val>,
        partial: impl FnOnce(&mut Emitter, &Val) -> Vec<Val>,
    ) -> Option<Val> {
        let out = &mut self.out;
        let slot = out.stack_slot(ty.lane_count() * ty.bits() as usize / 8);
        let (all, some, exit) = (out.label(), out.label(), out.label());
        let is_whole = out.compare_int("icmp eq", count, ty.lane_count() as i64);
        out.branch(&is_whole, all, some);
        out.start(all);
        let from_whole = whole(out);
        out.jump(exit);
        out.start(some);
        let from_partial = partial(out, &slot);
        out.jump(exit);
        let merged: Vec<Val> = from_whole.iter().map(|value| out.register(value.ty)).collect();
        out.phis(exit, &merged, &[(all, from_whole), (out.current, from_partial)]);
        out.start(exit);
        merged.into_iter().next()
    }

    fn masked_load(&mut self, op: Op) -> Val {
        if self.masks_nothing(op) {
            return self.plain_load(op, "base");
        }
        let ((address, metadata), rest) = (self.element_address(op, "base"), self.port(op, "pass_thru"));
        let ty = rest.ty;
        let Some(count) = self.count_for_loop(op, ty) else { return self.masked_read("load", op, &address, &metadata) };
        let partial = |out: &mut Emitter, slot: &Val| {
            out.store(&rest, slot, "");
            out.copy_elements(ty.element(), &address, slot, &count);
            vec![out.load(ty, slot, "")]
        };
        let loaded = self.whole_or_partial(ty, &count, |out| vec![out.load(ty, &address, &metadata)], partial);
        loaded.expect("both ways load a vector")
    }

    fn masked_store(&mut self, op: Op) {
        if self.masks_nothing(op) {
            return self.plain_store(op, "valueToStore", "base");
        }
        let ((address, metadata), value) = (self.element_address(op, "base"), self.port(op, "valueToStore"));
        let Some(count) = self.count_for_loop(op, value.ty) else {
            return self.masked_write("store", op, &address, &metadata);
        };
        let whole = |out: &mut Emitter| {
            out.store(&value, &address, &metadata);
            Vec::new()
        };
        self.whole_or_partial(value.ty, &count, whole, |out, slot| {
            out.store(&value, slot, "");
            out.copy_elements(value.ty.element(), slot, &address, &count);
            Vec::new()
        });
    }

    /// The alignment is an argument, as LLVM 19 wants it. Later versions upgrade such calls as they parse them.
    fn masked_read(&mut self, kind: &str, op: Op, address: &Val, metadata: &str) -> Val {
        let (mask, rest) = (self.port(op, "mask"), self.port(op, "pass_thru"));
        let name = format!("llvm.masked.{kind}.{}.{}", rest.ty.suffix(), address.ty.suffix());
        self.out.call(rest.ty, &name, &[address, &Ty::I32.int((rest.ty.bits() / 8).into()), &mask, &rest], metadata)
    }

    fn masked_write(&mut self, kind: &str, op: Op, address: &Val, metadata: &str) {
        let (mask, value) = (self.port(op, "mask"), self.port(op, "valueToStore"));
        let name = format!("llvm.masked.{kind}.{}.{}", value.ty.suffix(), address.ty.suffix());
        self.out.call_void(&name, &[&value, address, &Ty::I32.int((value.ty.bits() / 8).into()), &mask], metadata);
    }
}
