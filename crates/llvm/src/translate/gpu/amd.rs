//! AMD's GPUs in LLVM IR.

use super::super::Translator;
use super::super::emitter::{Emitter, Scalar, Ty, Val};
use super::{Launch, Space, Vendor};
use crate::amd::CODE_OBJECT_VERSION;
use tilery_dialects::iree_codegen::{DENORMALS_F32, DenormalMode};
use tilery_dialects::iree_gpu::{Gpu, Mma};
use tilery_dialects::{amdgpu, gpu};
use tilery_ir::{Ir, Op, Result, Type};

/// The controls of DPP that fetch from the neighbouring 1, 2, 4 and 8 lanes: two permutations of four, two mirrors.
const NEIGHBOURS_IN_A_ROW: [i64; 4] = [0xB1, 0x4E, 0x141, 0x140];
/// The pattern of `ds_swizzle` that flips bit 4 of the lane.
const OTHER_ROW: i64 = 0x401F;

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

    /// A wave of 64 has nearly 8 MiB, of which some is left for spills.
    fn most_private_bytes(&self) -> usize {
        120 << 10
    }

    fn define(&self, ir: &Ir, function: Op, symbol: &str, parameters: &str, body: &str) -> String {
        let ([x, y, z], threads) = (self.launch.workgroup_size, self.launch.threads());
        let sizes = format!("!reqd_work_group_size !{{i32 {x}, i32 {y}, i32 {z}}}");
        if self.gpu.is_spirv() {
            return format!("define spir_kernel void {symbol}({parameters}) nounwind {sizes} {{\n{body}}}\n");
        }
        let mut attrs =
            format!("\"amdgpu-flat-work-group-size\"=\"{threads},{threads}\" \"uniform-work-group-size\"=\"true\"");
        if let Some(waves) = self.gpu.waves_per_eu() {
            attrs += &format!(" \"amdgpu-waves-per-eu\"=\"{waves}\"");
        }
        if ir.attr(function, DENORMALS_F32).and_then(DenormalMode::of) == Some(DenormalMode::PreserveSign) {
            attrs += " \"denormal-fp-math-f32\"=\"preserve-sign,preserve-sign\"";
        }
        // The 4 makes this version override that of any module that is linked in.
        format!(
            "define amdgpu_kernel void {symbol}({parameters}) nounwind {attrs} {sizes} {{\n{body}}}\n\n\
             !llvm.module.flags = !{{!0}}\n!0 = !{{i32 4, !\"amdhsa_code_object_version\", i32 {CODE_OBJECT_VERSION}}}\n"
        )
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
        out.call_void("llvm.amdgcn.s.barrier", &[], "");
        out.statement(format_args!("fence syncscope(\"workgroup\") acquire"));
    }

    fn word_of_lane(&self, out: &mut Emitter, own: &Val, lane: &Val) -> Val {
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

    fn word_of_neighbours(&self, out: &mut Emitter, own: &Val, lanes: i64) -> Val {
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

    fn own_op(&self, translator: &mut Translator, op: Op) -> Result<Option<Val>> {
        let ir = translator.ir;
        let Some(mma) = (ir.def(op).dialect() == "amdgpu").then(|| amdgpu::mma_of(ir, op)).flatten() else {
            return Ok(None);
        };
        let (lanes, offered) = (self.launch.subgroup_size, self.gpu.mmas());
        if !offered.contains(&mma) {
            let names: Vec<_> = offered.iter().map(|mma| mma.name).collect();
            let error = ir.error(op, format!("{} has no instruction {}", self.gpu.arch(), mma.name));
            return Err(error.help(format!("it has: {}", names.join(", "))));
        }
        let [a, b, c] = [0, 1, 2].map(|index| translator.operand(op, index));
        if c.ty.lane_count() as i64 != amdgpu::elements_per_lane(&mma, lanes).1 || self.launch.threads() % lanes != 0 {
            return Err(ir.error(op, format!("this {} is not for whole subgroups of {lanes} lanes", mma.name)));
        }
        let (out, flag) = (&mut translator.out, |is_set: bool| Ty::I1.int(is_set.into()));
        let [a, b] = [a, b]
            .map(|factor| out.cast_to("bitcast", &factor, factor_type(&mma, factor.ty, ir.is(op, &amdgpu::WMMA))));
        let (sum, sizes) = (&mma.sum, mma.sizes.map(|size| size.to_string()).join("x"));
        Ok(Some(if ir.is(op, &amdgpu::MFMA) {
            let (zero, permutation) = (Ty::I32.int(0), Ty::I32.int(ir.int_attr(op, "blgp").unwrap_or(0)));
            let name = format!("llvm.amdgcn.mfma.{sum}.{sizes}{}", mfma_suffix(&mma, a.ty));
            out.call(c.ty, &name, &[&a, &b, &c, &zero, &zero, &permutation], "")
        } else {
            let name =
                |factor: &str| format!("llvm.amdgcn.wmma.{sum}.{sizes}.{factor}.{}.{}", c.ty.suffix(), a.ty.suffix());
            let [a_unsigned, b_unsigned, clamps] =
                ["unsignedA", "unsignedB", "clamp"].map(|name| ir.attr(op, name).is_some());
            match &mma.factor {
                &Type::I8 => out.call(
                    c.ty,
                    &name("iu8"),
                    &[&flag(!a_unsigned), &a, &flag(!b_unsigned), &b, &c, &flag(clamps)],
                    "",
                ),
                float => out.call(c.ty, &name(&float.to_string()), &[&a, &b, &c], ""),
            }
        }))
    }
}

impl Amd<'_> {
    fn is_rdna(&self) -> bool {
        self.gpu.subgroup_size_choices().contains(&32)
    }
}

/// The type in which an intrinsic takes a factor that is held as `held`.
fn factor_type(mma: &Mma, held: Ty, is_wmma: bool) -> Ty {
    match (&mma.factor, held.lane_count()) {
        (_, 1) => held.element(),
        (&Type::F16, _) => held.with(Scalar::F16),
        (&Type::BF16, 8) if !is_wmma => held.with(Scalar::BF16),
        (&Type::I8, bytes @ (4 | 8)) => Ty::of(Scalar::Int(8 * bytes as u32)),
        (&Type::I8, bytes) => Ty::I32.times(bytes / 4),
        _ => held,
    }
}

/// The newer instructions, whose factors are twice as long, have a dot before their type.
fn mfma_suffix(mma: &Mma, factor: Ty) -> String {
    let is_newer = factor.lane_count() == 8 || (mma.factor == Type::I8 && factor != Ty::I32);
    match &mma.factor {
        element if is_newer => format!(".{element}"),
        &Type::BF16 => "bf16.1k".into(),
        element => element.to_string(),
    }
}
