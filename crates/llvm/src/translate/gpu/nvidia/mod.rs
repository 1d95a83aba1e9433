//! NVIDIA's GPUs in LLVM IR.

mod copies;
mod faults;
mod matrices;

use super::{Element, Launch, Space, Vendor};
use crate::nvidia::{SHARED_SYMBOL, STATUS_SYMBOL};
use crate::translate::emitter::{Emitter, Scalar, Ty, Val};
use crate::translate::{SYMBOL, Translator};
use tilery_dialects::gpu;
use tilery_dialects::iree_codegen::{DENORMALS_F32, DenormalMode};
use tilery_ir::{Ir, Op, Result};

const WARP: i64 = 32;
/// A kernel with more workgroup memory must get it from the launcher.
const MOST_STATIC_BYTES: usize = 48 << 10;
/// A kernel with this much workgroup memory stages tiles there, and not just the totals of its subgroups.
const LEAST_TILE_BYTES: usize = 2 << 10;
/// A row of all banks.
const SHARED_ALIGNMENT: usize = 128;
/// What a failed assertion leaves in the status word.
const FAILED: i64 = 2;

const GLOBAL: Ty = Ty::of(Scalar::Pointer(1));
const SHARED: Ty = Ty::of(Scalar::Pointer(3));

pub struct Nvidia {
    pub launch: Launch,
}

fn special_register(out: &mut Emitter, name: &str, range: &str) -> Val {
    out.call(Ty::I32, &format!("llvm.nvvm.read.ptx.sreg.{name}"), &[], range)
}

/// Waits for all lanes of `members`, so that must name none that goes another way.
fn shuffle(out: &mut Emitter, mode: &str, members: &Val, word: &Val, lane: &Val, range: &str) -> Val {
    let last_lane = Ty::I32.int(WARP - 1);
    out.call(Ty::I32, &format!("llvm.nvvm.shfl.sync.{mode}.i32"), &[members, word, lane, &last_lane], range)
}

/// The same scalar, which LLVM must have computed by here and cannot see through.
fn pinned(out: &mut Emitter, value: &Val) -> Val {
    let (bits, class) = if value.ty.bits() > 32 { (64, 'l') } else { (32, 'r') };
    let word = out.bits_of(value);
    let word = out.resize("zext", &word, bits);
    let call = format_args!("call i{bits} asm sideeffect \"\", \"={class},0\"({word}) nounwind");
    let word = out.instruction(word.ty, call);
    let word = out.resize("zext", &word, value.ty.bits());
    out.cast_to("bitcast", &word, value.ty)
}

/// The mask of the first `count` lanes.
fn first_lanes(count: i64) -> Val {
    Ty::I32.int((1 << count.min(WARP)) - 1)
}

/// On the bits, since a NaN loses its sign on the way to f32.
fn narrow_copysign(translator: &mut Translator, op: Op) -> Val {
    let ([size, sign], out) = ([0, 1].map(|side| translator.operand(op, side)), &mut translator.out);
    let (size, sign) = (out.with_int("and", &size, 0x7FFF), out.with_int("and", &sign, 0x8000));
    out.binary("or", &size, &sign)
}

impl Vendor for Nvidia {
    fn address_space(&self, space: Space) -> u32 {
        match space {
            Space::Generic => 0,
            Space::Global => 1,
            Space::Workgroup => 3,
            Space::Private => 5,
        }
    }

    fn stack_space(&self) -> Space {
        Space::Generic
    }

    /// A thread has 512 KiB, of which some is left for spills.
    fn most_private_bytes(&self) -> usize {
        480 << 10
    }

    /// An access faults unless it is aligned to its size, so without this none could be wide.
    fn binding_alignment(&self) -> usize {
        16
    }

    /// The first form gives loads through the read-only cache. With `noalias`, LLVM would move stores across barriers.
    fn binding_attributes(&self, is_written: bool) -> String {
        format!("{}align {}", if is_written { "" } else { "noalias readonly " }, self.binding_alignment())
    }

    fn binding_address(&self, _: &mut Translator, _: Element) -> Option<Val> {
        None
    }

    /// All allocations lie in one array, since only their total tells whether that can be static.
    fn workgroup_memory(&self, out: &mut Emitter, offset: usize, _: usize, _: usize) -> Val {
        let (array, offset) = (SHARED.named(format!("@{SHARED_SYMBOL}")), Ty::I32.int(offset as i64));
        out.in_prologue(|out| out.address(&array, Ty::of(Scalar::Int(8)), &offset))
    }

    fn launched_bytes(&self, workgroup_bytes: usize) -> usize {
        if workgroup_bytes > MOST_STATIC_BYTES { workgroup_bytes } else { 0 }
    }

    fn define(&self, ir: &Ir, function: Op, parameters: &str, body: &str, workgroup_bytes: usize) -> Result<String> {
        if self.launch.subgroup_size != WARP {
            return Err(ir.error(function, format!("a subgroup of an NVIDIA GPU has {WARP} lanes")));
        }
        let [x, y, z] = self.launch.workgroup_size;
        let mut attrs = format!("\"nvvm.reqntid\"=\"{x},{y},{z}\"");
        if workgroup_bytes >= LEAST_TILE_BYTES {
            // The assembler would otherwise spill a product's sums to make room for one more workgroup.
            attrs += " \"nvvm.minctasm\"=\"1\"";
        }
        if ir.attr(function, DENORMALS_F32).and_then(DenormalMode::of) == Some(DenormalMode::PreserveSign) {
            attrs += " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
        }
        let kernel =
            format!("define ptx_kernel void {SYMBOL}({parameters}) convergent nounwind {attrs} {{\n{body}}}\n");
        let array = match workgroup_bytes {
            0 => return Ok(kernel),
            1..=MOST_STATIC_BYTES => format!("internal addrspace(3) global [{workgroup_bytes} x i8] undef"),
            _ => "external addrspace(3) global [0 x i8]".into(),
        };
        Ok(format!("{kernel}\n@{SHARED_SYMBOL} = {array}, align {SHARED_ALIGNMENT}\n"))
    }

    /// A trap spoils the process's whole context, so it serves only a driver that has named no status word.
    fn fail(&self, out: &mut Emitter) {
        out.declare_line(format!("@{STATUS_SYMBOL} = addrspace(1) externally_initialized global i64 0, align 8\n"));
        let address = out.load(Ty::I64, &GLOBAL.named(format!("@{STATUS_SYMBOL}")), "");
        let (is_named, told, untold) = (out.compare_int("icmp ne", &address, 0), out.label(), out.label());
        out.branch(&is_named, told, untold);
        out.start(told);
        let status = out.cast_to("inttoptr", &address, GLOBAL);
        out.store(&Ty::I32.int(FAILED), &status, "");
        // Unlike a return, this says that barriers are to do without the thread.
        out.statement(format_args!("call void asm sideeffect \"exit;\", \"~{{memory}}\"() nounwind"));
        out.statement(format_args!("unreachable"));
        out.start(untold);
        out.trap();
    }

    fn thread_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        special_register(out, &format!("tid.{}", gpu::AXES[axis]), range)
    }

    fn workgroup_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        special_register(out, &format!("ctaid.{}", gpu::AXES[axis]), range)
    }

    fn workgroup_count(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        special_register(out, &format!("nctaid.{}", gpu::AXES[axis]), range)
    }

    fn lane_id(&self, out: &mut Emitter) -> Val {
        special_register(out, "laneid", &format!(", !range !{{i32 0, i32 {WARP}}}"))
    }

    fn barrier(&self, out: &mut Emitter) {
        out.call_void("llvm.nvvm.barrier0", &[], "");
    }

    fn shuffles_between_runs(&self) -> bool {
        false
    }

    fn word_of_lane(&self, out: &mut Emitter, word: &Val, lane: &Val, [start, width]: [&Val; 2]) -> Val {
        let width = out.intrinsic("umin", &[width, &Ty::I32.int(WARP)]);
        let others = out.binary("sub", &Ty::I32.int(WARP), &width);
        let first_run = out.binary("lshr", &first_lanes(WARP), &others);
        let run = out.binary("shl", &first_run, start);
        let members = out.binary("and", &run, &first_lanes(self.launch.threads()));
        shuffle(out, "idx", &members, word, lane, "")
    }

    /// Lanes need not run together after a branch, so the active ones are asked for only where some may stay away.
    fn word_of_first_lane(&self, out: &mut Emitter, word: &Val, range: &str, all_come: bool) -> Val {
        if all_come {
            return shuffle(out, "idx", &first_lanes(self.launch.threads()), word, &Ty::I32.int(0), range);
        }
        let members = out.call(Ty::I32, "llvm.nvvm.activemask", &[], "");
        let first = out.intrinsic("cttz", &[&members, &Ty::I1.int(0)]);
        shuffle(out, "idx", &members, word, &first, range)
    }

    fn word_of_neighbours(&self, out: &mut Emitter, word: &Val, lanes: i64, cluster: i64) -> Val {
        let mut members = first_lanes(cluster);
        if cluster < self.launch.threads().min(WARP) {
            members = out.in_prologue(|out| {
                let lane = self.lane_id(out);
                let start = out.with_int("and", &lane, -cluster);
                out.binary("shl", &members, &start)
            });
        }
        shuffle(out, "bfly", &members, word, &Ty::I32.int(lanes), "")
    }

    fn own_op(&self, translator: &mut Translator, op: Op) -> Result<Option<Vec<Val>>> {
        let (ir, token) = (translator.ir, Ty::I1.int(0));
        Ok(Some(match ir.name(op) {
            "nvgpu.mma.sync" => vec![self.matrix_product(translator, op)?],
            "nvgpu.ldmatrix" => vec![self.load_matrices(translator, op)?],
            "nvgpu.device_async_copy" => {
                copies::start(translator, op)?;
                vec![token]
            }
            "nvgpu.device_async_create_group" => {
                translator.out.call_void("llvm.nvvm.cp.async.commit.group", &[], "");
                vec![token]
            }
            "nvgpu.device_async_wait" => {
                let pending = Ty::I32.int(ir.int_attr(op, "numGroups").unwrap_or(0));
                translator.out.call_void("llvm.nvvm.cp.async.wait.group", &[&pending], "");
                Vec::new()
            }
            "math.copysign" if translator.result_type(op).bits() == 16 => vec![narrow_copysign(translator, op)],
            "arith.shli" => return Ok(faults::wide_shift(translator, op, "shl.b64").map(|result| vec![result])),
            "arith.shrui" => return Ok(faults::wide_shift(translator, op, "shr.u64").map(|result| vec![result])),
            "util.optimization_barrier" if ir.operands(op).iter().all(|&value| ir.ty(value).is_scalar()) => {
                let values = translator.all(ir.operands(op));
                values.iter().map(|value| pinned(&mut translator.out, value)).collect()
            }
            _ => return Ok(None),
        }))
    }
}
