//! AMD's GPUs in LLVM IR.

mod addresses;
mod faults;
mod matrices;

use super::{Element, Launch, Space, Vendor};
use crate::amd::CODE_OBJECT_VERSION;
use crate::translate::emitter::{Emitter, Scalar, Ty, Val};
use crate::translate::{SYMBOL, Translator};
use tilery_dialects::gpu;
use tilery_dialects::iree_codegen::{DENORMALS_F32, DenormalMode};
use tilery_dialects::iree_gpu::{Gpu, LLVM_FUNC_ATTRS};
use tilery_ir::{Ir, Op, Result};

/// The controls of DPP that fetch from the neighbouring 1, 2, 4 and 8 lanes: two permutations of four, two mirrors.
const NEIGHBOURS_IN_A_ROW: [i64; 4] = [0xB1, 0x4E, 0x141, 0x140];
/// The pattern of `ds_swizzle` that flips bit 4 of the lane.
const OTHER_ROW: i64 = 0x401F;
/// The operand of `s_waitcnt lgkmcnt(0)`, on CDNA and on RDNA3.
const WAIT_FOR_LDS: [i64; 2] = [0xC07F, 0xFC07];

pub struct Amd<'a> {
    pub gpu: &'a Gpu,
    pub launch: Launch,
}

fn word(out: &mut Emitter, name: &str, args: &[&Val], metadata: &str) -> Val {
    out.call(Ty::I32, &format!("llvm.amdgcn.{name}"), args, metadata)
}

impl Vendor for Amd<'_> {
    fn address_space(&self, space: Space) -> u32 {
        match (space, self.gpu.is_spirv()) {
            (Space::Global, _) => 1,
            (Space::Workgroup, _) => 3,
            (Space::Generic, false) | (Space::Private, true) => 0,
            (Space::Generic, true) => 4,
            (Space::Private, false) => 5,
        }
    }

    fn stack_space(&self) -> Space {
        Space::Private
    }

    /// A wave of 64 has nearly 8 MiB, of which some is left for spills.
    fn most_private_bytes(&self) -> usize {
        120 << 10
    }

    fn binding_alignment(&self) -> usize {
        1
    }

    fn binding_attributes(&self, _: bool) -> String {
        "noalias".into()
    }

    fn binding_address(&self, translator: &mut Translator, element: Element) -> Option<Val> {
        self.base_and_word(translator, element)
    }

    fn workgroup_memory(&self, out: &mut Emitter, offset: usize, bytes: usize, alignment: usize) -> Val {
        let (space, name) = (self.address_space(Space::Workgroup), format!("{SYMBOL}.shared.{offset}"));
        let storage = format!("addrspace({space}) global [{bytes} x i8] undef, align {alignment}");
        out.declare_line(format!("{name} = internal unnamed_addr {storage}\n"));
        Ty::of(Scalar::Pointer(space)).named(name)
    }

    fn launched_bytes(&self, _: usize) -> usize {
        0
    }

    fn define(&self, ir: &Ir, function: Op, parameters: &str, body: &str, _: usize) -> Result<String> {
        let ([x, y, z], threads) = (self.launch.workgroup_size, self.launch.threads());
        let sizes = format!("!reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}");
        if self.gpu.is_spirv() {
            return Ok(format!("define spir_kernel void {SYMBOL}({parameters}) nounwind {sizes} {{\n{body}}}\n"));
        }
        let mut attrs =
            format!("\"amdgpu-flat-work-group-size\"=\"{threads},{threads}\" \"uniform-work-group-size\"=\"true\"");
        if let Some(waves) = self.waves_per_eu(ir, function)? {
            attrs += &format!(" \"amdgpu-waves-per-eu\"=\"{waves}\"");
        }
        if ir.attr(function, DENORMALS_F32).and_then(DenormalMode::of) == Some(DenormalMode::PreserveSign) {
            attrs += " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
        }
        // The 4 makes this version override that of any module that is linked in.
        Ok(format!(
            "define amdgpu_kernel void {SYMBOL}({parameters}) nounwind {attrs} {sizes} {{\n{body}}}\n\n\
             !llvm.module.flags = !{{!0}}\n!0 = !{{i32 4, !\"amdhsa_code_object_version\", i32 {CODE_OBJECT_VERSION}}}\n"
        ))
    }

    fn fail(&self, out: &mut Emitter) {
        out.trap();
    }

    fn thread_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        word(out, &format!("workitem.id.{}", gpu::AXES[axis]), &[], range)
    }

    fn workgroup_id(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        word(out, &format!("workgroup.id.{}", gpu::AXES[axis]), &[], range)
    }

    /// The counts are the first of the arguments that the launcher adds.
    fn workgroup_count(&self, out: &mut Emitter, axis: usize, range: &str) -> Val {
        let hidden = out.call(Ty::of(Scalar::Pointer(4)), "llvm.amdgcn.implicitarg.ptr", &[], "");
        let address = out.address(&hidden, Ty::I32, &Ty::I64.int(axis as i64));
        out.load(Ty::I32, &address, &format!("{range}, !invariant.load !{{}}"))
    }

    fn lane_id(&self, out: &mut Emitter) -> Val {
        let (all, range) = (Ty::I32.int(-1), format!(", !range !{{i32 0, i32 {}}}", self.launch.subgroup_size));
        if self.launch.subgroup_size == 32 {
            return word(out, "mbcnt.lo", &[&all, &Ty::I32.int(0)], &range);
        }
        let in_low_half = word(out, "mbcnt.lo", &[&all, &Ty::I32.int(0)], "");
        word(out, "mbcnt.hi", &[&all, &in_low_half], &range)
    }

    fn barrier(&self, out: &mut Emitter) {
        out.statement(format_args!("fence syncscope(\"workgroup\") release"));
        // LLVM can drop the fence's own wait at the head of a loop, though the trip before has stores under way.
        if !self.gpu.is_spirv() {
            out.call_void("llvm.amdgcn.s.waitcnt", &[&Ty::I32.int(WAIT_FOR_LDS[usize::from(self.is_rdna())])], "");
        }
        out.call_void("llvm.amdgcn.s.barrier", &[], "");
        out.statement(format_args!("fence syncscope(\"workgroup\") acquire"));
    }

    fn shuffles_between_runs(&self) -> bool {
        true
    }

    fn word_of_lane(&self, out: &mut Emitter, own: &Val, lane: &Val, _: [&Val; 2]) -> Val {
        let address = out.with_int("shl", lane, 2);
        let permuted = word(out, "ds.bpermute", &[&address, own], "");
        if self.launch.subgroup_size == 32 || !self.is_rdna() {
            return permuted;
        }
        // There each half of a wave permutes for itself.
        let swapped = word(out, "permlane64.i32", &[own], "");
        let (from_other_half, here) = (word(out, "ds.bpermute", &[&address, &swapped], ""), self.lane_id(out));
        let difference = out.binary("xor", lane, &here);
        let is_near = out.compare_int("icmp ult", &difference, 32);
        out.select(&is_near, &permuted, &from_other_half)
    }

    fn word_of_first_lane(&self, out: &mut Emitter, own: &Val, range: &str, _: bool) -> Val {
        word(out, "readfirstlane.i32", &[own], range)
    }

    fn word_of_neighbours(&self, out: &mut Emitter, own: &Val, lanes: i64, _: i64) -> Val {
        let int = |value| Ty::I32.int(value);
        if let Some(&control) = NEIGHBOURS_IN_A_ROW.get(lanes.ilog2() as usize) {
            return word(out, "update.dpp.i32", &[&int(0), own, &int(control), &int(15), &int(15), &Ty::I1.int(1)], "");
        } else if lanes == 16 {
            return word(out, "ds.swizzle", &[own, &int(OTHER_ROW)], "");
        }
        let [low, high] = [0, 32].map(|lane| word(out, "readlane.i32", &[own, &int(lane)], ""));
        let lane = out.in_prologue(|out| self.lane_id(out));
        let is_low = out.compare_int("icmp ult", &lane, 32);
        out.select(&is_low, &high, &low)
    }

    fn own_op(&self, translator: &mut Translator, op: Op) -> Result<Option<Vec<Val>>> {
        let ir = translator.ir;
        let result = match ir.name(op) {
            "amdgpu.mfma" | "amdgpu.wmma" => Some(self.matrix_product(translator, op)?),
            // The driver has an LLVM of its own.
            _ if self.gpu.is_spirv() => None,
            "arith.divui" | "arith.remui" | "arith.ceildivui" => self.unsigned_division(translator, op),
            _ => None,
        };
        Ok(result.map(|result| vec![result]))
    }
}

impl Amd<'_> {
    /// The same word, which the optimiser cannot see through.
    fn opaque(&self, out: &mut Emitter, word: &Val) -> Val {
        if self.gpu.is_spirv() {
            return word.clone();
        }
        out.instruction(Ty::I32, format_args!("call i32 asm \"\", \"=v,0\"({word}) nounwind willreturn memory(none)"))
    }

    /// The kernel's own, or else the target's.
    fn waves_per_eu(&self, ir: &Ir, function: Op) -> Result<Option<i64>> {
        let stated = ir.attr(function, LLVM_FUNC_ATTRS).and_then(|attrs| attrs.as_dict()?.get("amdgpu-waves-per-eu"));
        let (Some(stated), most) = (stated, self.gpu.most_waves_per_eu()) else { return Ok(self.gpu.waves_per_eu()) };
        let waves = stated.as_str().and_then(|text| text.parse().ok()).filter(|waves| (1..=most).contains(waves));
        waves.map(Some).ok_or_else(|| {
            let error = ir.error(function, format!("its amdgpu-waves-per-eu cannot be {stated}"));
            error.help(format!("give a string from \"1\" to \"{most}\""))
        })
    }

    fn is_rdna(&self) -> bool {
        self.gpu.subgroup_size_choices().contains(&32)
    }
}
