//! What a kernel for any GPU has beyond one for a CPU. It is the code of one thread.

mod amd;
mod indices;
mod memory;
mod nvidia;
mod subgroup;

use super::Translator;
use super::emitter::{Emitter, Scalar, Ty, Val, joined};
use crate::library::Entry;
use tilery_dialects::gpu;
use tilery_dialects::iree_gpu::Gpu;
use tilery_dialects::thread::Knowledge;
pub use tilery_dialects::thread::Launch;
use tilery_ir::{HashSet, Ir, Op, Result, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    /// Reaches any of the others, more slowly.
    Generic,
    Global,
    Workgroup,
    Private,
}

/// One that an access starts at. Only a masked access may start before its memory.
pub struct Element<'a> {
    base: &'a Val,
    ty: Ty,
    index: Value,
    is_masked: bool,
}

/// How one maker's GPUs spell in LLVM IR what all have. Ids, counts and words are `i32`.
pub trait Vendor {
    fn address_space(&self, space: Space) -> u32;
    /// Where LLVM wants an `alloca`.
    fn stack_space(&self) -> Space;
    fn most_private_bytes(&self) -> usize;
    /// What the address of every binding is a multiple of.
    fn binding_alignment(&self) -> usize;
    /// What follows the type of a binding's parameter.
    fn binding_attributes(&self, is_written: bool) -> String;
    /// The address of an element of a binding, if there is a cheaper form than the plain one.
    fn binding_address(&self, translator: &mut Translator, element: Element) -> Option<Val>;
    /// The address of an allocation, which has `offset` bytes of others before it.
    fn workgroup_memory(&self, out: &mut Emitter, offset: usize, bytes: usize, alignment: usize) -> Val;
    /// How much of a kernel's workgroup memory the launcher must add.
    fn launched_bytes(&self, workgroup_bytes: usize) -> usize;
    /// The kernel, and whatever else its module needs.
    fn define(&self, ir: &Ir, function: Op, parameters: &str, body: &str, workgroup_bytes: usize) -> Result<String>;
    /// Ends the current block, and the call with it.
    fn fail(&self, out: &mut Emitter);
    /// `range` is the metadata for the result.
    fn thread_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val;
    fn workgroup_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val;
    fn workgroup_count(&self, out: &mut Emitter, axis: usize, range: &str) -> Val;
    fn lane_id(&self, out: &mut Emitter) -> Val;
    fn barrier(&self, out: &mut Emitter);
    /// Whether a shuffle can read a run before the lane's own. It cannot if each run goes its own way.
    fn shuffles_between_runs(&self) -> bool;
    /// The word of the lane that each lane names. Its run has `width` lanes from `start`, all of which come here.
    fn word_of_lane(&self, out: &mut Emitter, word: &Val, lane: &Val, start_and_width: [&Val; 2]) -> Val;
    /// The word of the first lane that comes here, which the optimiser knows to be the same in all.
    fn word_of_first_lane(&self, out: &mut Emitter, word: &Val, range: &str, all_come: bool) -> Val;
    /// The word of the neighbouring group of `lanes` lanes in a `cluster`. All lanes of such a group hold the same.
    fn word_of_neighbours(&self, out: &mut Emitter, word: &Val, lanes: i64, cluster: i64) -> Val;
    /// The results of an op that this maker has, or translates in a way of its own.
    fn own_op(&self, translator: &mut Translator, op: Op) -> Result<Option<Vec<Val>>>;
}

/// What the translator keeps for a GPU's kernel.
pub struct Thread<'a> {
    gpu: &'a Gpu,
    launch: Launch,
    vendor: &'a dyn Vendor,
    facts: Knowledge,
    workgroup_bytes: usize,
    private_bytes: usize,
    written_bindings: HashSet<usize>,
}

/// Calls `translate` with the state for the export's kernel.
pub fn with_thread<T>(ir: &Ir, export: Op, gpu: &Gpu, translate: impl FnOnce(Thread) -> Result<T>) -> Result<T> {
    let launch = Launch::of(ir, export, gpu)?;
    let vendor: &dyn Vendor = if gpu.is_cuda() { &nvidia::Nvidia { launch } } else { &amd::Amd { gpu, launch } };
    let (facts, written_bindings) = Default::default();
    translate(Thread { gpu, launch, vendor, facts, workgroup_bytes: 0, private_bytes: 0, written_bindings })
}

impl Thread<'_> {
    fn pointer(&self, space: Space) -> Ty {
        Ty::of(Scalar::Pointer(self.vendor.address_space(space)))
    }

    /// As in IREE, a kernel takes a pointer for each binding and then its constants.
    pub fn define(&self, ir: &Ir, function: Op, entry: &Entry, body: &str) -> Result<String> {
        let pointer = self.pointer(Space::Global);
        let attributes = |number| self.vendor.binding_attributes(self.written_bindings.contains(&number));
        let bindings =
            (0..entry.bindings as usize).map(|number| format!("{pointer} {} %binding{number}", attributes(number)));
        let constants = (0..entry.constants).map(|number| format!("i32 %constant{number}"));
        self.vendor.define(ir, function, &joined(bindings.chain(constants)), body, self.workgroup_bytes)
    }

    pub fn launched_bytes(&self) -> usize {
        self.vendor.launched_bytes(self.workgroup_bytes)
    }

    pub fn fail(&self, out: &mut Emitter) {
        self.vendor.fail(out);
    }
}

impl<'a> Translator<'a> {
    fn thread(&self) -> &Thread<'a> {
        self.thread.as_ref().expect("the kernel is for a GPU")
    }

    fn thread_mut(&mut self) -> &mut Thread<'a> {
        self.thread.as_mut().expect("the kernel is for a GPU")
    }

    /// The results of an op that a GPU translates in its own way.
    pub(super) fn gpu_op(&mut self, op: Op) -> Result<Option<Vec<Val>>> {
        let (ir, Some(&Thread { vendor, .. })) = (self.ir, self.thread.as_ref()) else { return Ok(None) };
        self.thread_mut().facts.learn(ir, op);
        Ok(Some(match ir.name(op) {
            "gpu.thread_id" | "hal.interface.workgroup.id" | "hal.interface.workgroup.count" => vec![self.place(op)],
            "gpu.barrier" => {
                vendor.barrier(&mut self.out);
                Vec::new()
            }
            "gpu.shuffle" => self.shuffle_lanes(op)?,
            "gpu.subgroup_broadcast" => vec![self.broadcast_first_lane(op)?],
            "gpu.subgroup_reduce" => vec![self.reduce_lanes(op)?],
            "hal.interface.constant.load" => {
                let ordinal = self.slot(op, "ordinal", self.entry.constants, "constants")?;
                vec![Ty::I32.named(format!("%constant{ordinal}"))]
            }
            "hal.interface.binding.subspan" if ir.ty(ir.result(op)).is_memref() => {
                let binding = self.slot(op, "binding", self.entry.bindings, "bindings")?;
                if !memory::is_only_read(ir, ir.result(op)) {
                    self.thread_mut().written_bindings.insert(binding);
                }
                vec![self.thread().pointer(Space::Global).named(format!("%binding{binding}"))]
            }
            "memref.alloc" | "memref.alloca" => vec![self.allocate_on_gpu(op)?],
            "vector.maskedload" | "vector.maskedstore" | "vector.gather" | "vector.scatter" => self.masked_access(op),
            "memref.dealloc" | "memref.prefetch" => Vec::new(),
            "llvm.call_intrinsic" if is_for_a_cpu(ir.str_attr(op, "intrin").unwrap_or_default()) => {
                return Err(ir.error(op, "a GPU kernel cannot call an intrinsic of a CPU"));
            }
            _ => return Ok(vendor.own_op(self, op)?.or_else(|| Some(vec![self.narrow_op(op)?]))),
        }))
    }

    /// An id or a count along one axis.
    fn place(&mut self, op: Op) -> Val {
        let (ir, &Thread { vendor, launch, .. }) = (self.ir, self.thread());
        let is_thread = ir.is(op, &gpu::THREAD_ID);
        let (axis, facts) = launch.place(ir, op);
        let (least, count) = (facts.least as i64, (facts.most - facts.least + 1) as i64);
        self.thread_mut().facts.state(ir.result(op), facts);
        if count == 1 {
            return Ty::I64.int(least);
        }
        let range = format!(", !range !{{{}, {}}}", Ty::I32.int(least), Ty::I32.int(least + count));
        self.out.in_prologue(|out| {
            let word = match (is_thread, least) {
                (true, _) => vendor.thread_id(out, axis, &range),
                (false, 0) => vendor.workgroup_id(out, axis, &range),
                (false, _) => vendor.workgroup_count(out, axis, &range),
            };
            out.cast_to("zext", &word, Ty::I64)
        })
    }
}

fn is_for_a_cpu(intrinsic: &str) -> bool {
    matches!(intrinsic.split('.').nth(1), Some("x86" | "aarch64" | "arm" | "riscv"))
}
