//! MFMA and WMMA.

use super::{Amd, word};
use crate::translate::Translator;
use crate::translate::emitter::{Emitter, Scalar, Ty, Val};
use tilery_dialects::amdgpu;
use tilery_dialects::iree_gpu::Mma;
use tilery_ir::{Ir, Op, Result, Type, Value};

impl Amd<'_> {
    pub(super) fn matrix_product(&self, translator: &mut Translator, op: Op) -> Result<Val> {
        let ir = translator.ir;
        let mma = amdgpu::mma_of(ir, op).ok_or_else(|| translator.unsupported(op))?;
        let (lanes, offered) = (self.launch.subgroup_size, self.gpu.mmas());
        if !offered.contains(&mma) {
            let names: Vec<_> = offered.iter().map(|mma| mma.name).collect();
            let error = ir.error(op, format!("{} has no instruction {}", self.gpu.arch(), mma.name));
            return Err(error.help(format!("it has: {}", names.join(", "))));
        }
        let [a, b] = [0, 1].map(|index| {
            gathered_bytes(translator, ir.operand(op, index)).unwrap_or_else(|| translator.operand(op, index))
        });
        let c = translator.operand(op, 2);
        if c.ty.lane_count() as i64 != amdgpu::elements_per_lane(&mma, lanes).1 || self.launch.threads() % lanes != 0 {
            return Err(ir.error(op, format!("this {} is not for whole subgroups of {lanes} lanes", mma.name)));
        }
        let (out, flag) = (&mut translator.out, |is_set: bool| Ty::I1.int(is_set.into()));
        let [a, b] = [a, b]
            .map(|factor| out.cast_to("bitcast", &factor, factor_type(&mma, factor.ty, ir.is(op, &amdgpu::WMMA))));
        let (sum, sizes) = (&mma.sum, mma.sizes.map(|size| size.to_string()).join("x"));
        Ok(if ir.is(op, &amdgpu::MFMA) {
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
        })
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

/// The vector and lane from which a lane of `value` was moved. A scalar's is lane 0.
fn origin(ir: &Ir, mut value: Value, mut lane: usize) -> (Value, usize) {
    while let Some(op) = ir.producer(value) {
        let place =
            || ir.port(op, "dynamic_position").is_empty().then(|| ir.array_attr(op, "static_position")[0] as usize);
        let (operand, from) = match ir.name(op) {
            "vector.broadcast" => (0, 0),
            "vector.interleave" => (lane % 2, lane / 2),
            "vector.extract" | "vector.insert" => match (place(), ir.name(op)) {
                (None, _) => break,
                (Some(place), "vector.extract") => (0, place),
                (Some(place), _) if place == lane => (0, 0),
                _ => (1, lane),
            },
            "vector.shuffle" => {
                let (chosen, first) = (ir.array_attr(op, "mask")[lane].max(0), ir.ty(ir.operand(op, 0)).shape()[0]);
                if chosen < first { (0, chosen as usize) } else { (1, (chosen - first) as usize) }
            }
            _ => break,
        };
        (value, lane) = (ir.operand(op, operand), from);
    }
    (value, lane)
}

/// Bytes 0 to 3 are those of `low`, and 4 to 7 those of `high`.
fn permute(out: &mut Emitter, low: &Val, high: &Val, bytes: [usize; 4]) -> Val {
    let selector = u32::from_le_bytes(bytes.map(|byte| byte as u8));
    word(out, "perm", &[high, low, &Ty::I32.int(selector.into())], "")
}

/// A factor whose bytes were picked from other vectors. LLVM would take three steps for each byte.
///
/// Each step here also picks the bytes' neighbours, so the four words of a transposition share eight steps.
fn gathered_bytes(translator: &mut Translator, factor: Value) -> Option<Val> {
    let (ir, ty) = (translator.ir, translator.type_of(factor));
    let origins = (ty.scalar == Scalar::Int(8))
        .then(|| Vec::from_iter((0..ty.lane_count()).map(|lane| origin(ir, factor, lane))))?;
    if origins.iter().any(|&(source, _)| !translator.type_of(source).lane_count().is_multiple_of(4)) {
        return None;
    }
    let mut words = Ty::I32.times(origins.len() / 4).named("poison");
    for (place, bytes) in (0..).zip(origins.as_chunks::<4>().0) {
        let holders = bytes.map(|(source, lane)| {
            let (source, out) = (translator.value(source), &mut translator.out);
            let words = out.cast_to("bitcast", &source, Ty::I32.times(source.ty.lane_count() / 4));
            out.extract(&words, &Ty::I32.int(lane as i64 / 4))
        });
        let out = &mut translator.out;
        let gathered = if (0..4).all(|byte| bytes[byte] == (bytes[0].0, bytes[0].1 / 4 * 4 + byte)) {
            holders[0].clone()
        } else {
            let [(low, i), (high, j)] = [0, 2].map(|first| {
                let (a, b, half) = (bytes[first].1 % 4, 4 + bytes[first + 1].1 % 4, bytes[first].1 % 2);
                let picked = [a ^ half, b ^ half, a ^ half ^ 1, b ^ half ^ 1];
                (permute(out, &holders[first], &holders[first + 1], picked), 2 * half)
            });
            permute(out, &low, &high, [i, i + 1, 4 + j, 5 + j])
        };
        words = out.insert(&words, &gathered, &Ty::I32.int(place));
    }
    Some(translator.out.cast_to("bitcast", &words, ty))
}
