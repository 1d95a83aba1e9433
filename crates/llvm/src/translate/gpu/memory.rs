//! The address spaces of a GPU, and the cheapest ways to reach them.

use super::super::Translator;
use super::super::emitter::{Scalar, Ty, Val};
use super::{Element, Space};
use tilery_dialects::{gpu, nvgpu, vector};
use tilery_ir::{Ir, Op, Result, Value};

/// Of the memory that a kernel allocates. No instruction moves more at once.
const ALIGNMENT: usize = 16;

/// Whether nothing is stored through this memref.
pub(super) fn is_only_read(ir: &Ir, memref: Value) -> bool {
    ir.uses(memref).iter().all(|used| match ir.name(used.op) {
        "memref.cast" => is_only_read(ir, ir.result(used.op)),
        "memref.load" | "memref.prefetch" | "vector.load" | "vector.maskedload" | "vector.gather" => true,
        _ => ir.is(used.op, &nvgpu::ASYNC_COPY) && !gpu::is_workgroup_memory(ir.ty(memref)),
    })
}

impl Translator<'_> {
    /// Memory is a thread's own unless its type says that the workgroup shares it.
    pub(super) fn allocate_on_gpu(&mut self, op: Op) -> Result<Val> {
        let ir = self.ir;
        let bytes = self.allocated_bytes(op)?.clamp(1, usize::MAX / 4).next_multiple_of(ALIGNMENT);
        let stated = ir.int_attr(op, "alignment").unwrap_or(0).max(1) as usize;
        let (alignment, thread) = (stated.next_power_of_two().max(ALIGNMENT), self.thread_mut());
        if gpu::is_workgroup_memory(ir.ty(ir.result(op))) {
            let (offset, most) =
                (thread.workgroup_bytes.next_multiple_of(alignment), thread.gpu.max_workgroup_memory_bytes());
            thread.workgroup_bytes = offset + bytes;
            if thread.workgroup_bytes > most as usize {
                let (needed, arch) = (thread.workgroup_bytes, thread.gpu.arch());
                let message = format!("this kernel needs {needed} bytes of workgroup memory, but {arch} has {most}");
                return Err(ir.error(op, message).help("use smaller tiles"));
            }
            let vendor = thread.vendor;
            return Ok(vendor.workgroup_memory(&mut self.out, offset, bytes, alignment));
        }
        thread.private_bytes += bytes;
        let (needed, most) = (thread.private_bytes, thread.vendor.most_private_bytes());
        if needed > most {
            let arch = thread.gpu.arch();
            let message = format!("a thread of this kernel needs {needed} bytes of memory, but {arch} gives it {most}");
            return Err(ir.error(op, message).help("use smaller tiles"));
        }
        let (stack, private) = (thread.vendor.stack_space(), thread.pointer(Space::Private));
        let (space, pointer) = (thread.vendor.address_space(stack), thread.pointer(stack));
        Ok(self.out.in_prologue(|out| {
            let slot =
                out.instruction(pointer, format_args!("alloca [{bytes} x i8], align {alignment}, addrspace({space})"));
            out.cast_to("addrspacecast", &slot, private)
        }))
    }

    /// `value` in a type that it shares with any other that may take its place, as after a branch.
    pub(in super::super) fn joinable(&mut self, value: Value) -> Val {
        let (held, ty) = (self.value(value), self.ir.ty(value));
        match self.thread.as_ref().filter(|_| matches!(held.ty.scalar, Scalar::Pointer(_))) {
            Some(thread) => {
                let space = if gpu::is_workgroup_memory(ty) { Space::Workgroup } else { Space::Generic };
                self.out.cast_to("addrspacecast", &held, thread.pointer(space))
            }
            None => held,
        }
    }

    /// Whether the kernel allocated this memory.
    fn is_own(&self, base: &Val) -> bool {
        let is_in = |space| self.thread.as_ref().is_some_and(|thread| base.ty == thread.pointer(space));
        is_in(Space::Workgroup) || is_in(Space::Private)
    }

    /// The address of an element, with as little wide arithmetic as may be.
    pub(in super::super) fn narrow_address(
        &mut self,
        base: &Val,
        element: Ty,
        index: Value,
        is_masked: bool,
    ) -> Option<Val> {
        let vendor = self.thread.as_ref()?.vendor;
        if self.is_own(base) {
            let word = self.low_word(index);
            return Some(self.out.address(base, element, &word));
        }
        vendor.binding_address(self, Element { base, ty: element, index, is_masked })
    }

    /// What the address of a load or store is known to be a multiple of. Wide accesses may need that.
    pub(in super::super) fn alignment(&self, op: Op, port: &str) -> usize {
        let memref = self.ir.get(op, port);
        let of_base = match &self.thread {
            Some(_) if self.is_own(&self.value(memref)) => ALIGNMENT,
            Some(thread) => thread.vendor.binding_alignment(),
            None => return 1,
        };
        let element = self.element_type(memref).bits() as usize / 8;
        (element << self.facts(self.ir.get(op, "indices")).zeros.min(ALIGNMENT.ilog2())).min(of_base)
    }

    /// A masked load or store, a gather or a scatter. Returns what it loads.
    pub(super) fn masked_access(&mut self, op: Op) -> Vec<Val> {
        let (ir, mask) = (self.ir, self.ir.get(op, "mask"));
        let loads = !ir.results(op).is_empty();
        let vector = self.port(op, if loads { "pass_thru" } else { "valueToStore" });
        let (lanes, skipped) = (vector.ty.lane_count(), Vec::from_iter(loads.then(|| vector.clone())));
        let is_uniform = lanes == 1 || ir.produced_by(mask, &vector::BROADCAST).is_some();
        let is_contiguous = matches!(ir.name(op), "vector.maskedload" | "vector.maskedstore");
        let whole = |this: &mut Self| match (is_contiguous, loads) {
            (true, true) => vec![this.plain_load(op, "base")],
            (true, false) => {
                this.plain_store(op, "valueToStore", "base");
                Vec::new()
            }
            (false, _) => this.lane_by_lane(op, &vector, is_contiguous, None),
        };
        if self.masks_nothing(op) {
            return whole(self);
        }
        let allowed = self.value(mask);
        let is_whole = if is_uniform || ir.produced_by(mask, &vector::CREATE_MASK).is_some() {
            self.out.extract(&allowed, &Ty::I32.int(lanes as i64 - 1))
        } else {
            self.out.combine_lanes(vector::CombiningKind::And, &allowed)
        };
        let partial = |this: &mut Self| {
            if is_uniform { skipped } else { this.lane_by_lane(op, &vector, is_contiguous, Some(&allowed)) }
        };
        self.either(&is_whole, whole, partial)
    }

    fn lane_by_lane(&mut self, op: Op, vector: &Val, is_contiguous: bool, mask: Option<&Val>) -> Vec<Val> {
        let ((start, _), element) = (self.address_in(op, "base", true), vector.ty.element());
        let mut loaded = Vec::from_iter(self.ir.results(op).first().map(|_| vector.clone()));
        for lane in (0..vector.ty.lane_count()).map(|lane| Ty::I32.int(lane as i64)) {
            let access = |this: &mut Self| {
                let offset =
                    if is_contiguous { lane.clone() } else { this.out.extract(&this.port(op, "index_vec"), &lane) };
                let (address, out) = (this.out.address(&start, element, &offset), &mut this.out);
                let Some(before) = loaded.first() else {
                    let scalar = out.extract(vector, &lane);
                    out.store(&scalar, &address, "");
                    return Vec::new();
                };
                let scalar = out.load(element, &address, "");
                vec![out.insert(before, &scalar, &lane)]
            };
            loaded = match mask.map(|mask| self.out.extract(mask, &lane)) {
                Some(is_allowed) => self.either(&is_allowed, access, |_| loaded.clone()),
                None => access(self),
            };
        }
        loaded
    }

    /// Branches, and returns the values of the arm that ran.
    fn either(
        &mut self,
        condition: &Val,
        if_true: impl FnOnce(&mut Self) -> Vec<Val>,
        if_false: impl FnOnce(&mut Self) -> Vec<Val>,
    ) -> Vec<Val> {
        let (first, second, exit) = (self.out.label(), self.out.label(), self.out.label());
        self.out.branch(condition, first, second);
        self.out.start(first);
        let from_first = if_true(self);
        let first_edge = (self.out.current, from_first);
        self.out.jump(exit);
        self.out.start(second);
        let from_second = if_false(self);
        self.out.jump(exit);
        self.merge(exit, &[first_edge, (self.out.current, from_second)])
    }
}
