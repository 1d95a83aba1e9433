//! `mma.sync` and `ldmatrix`. A whole warp must reach each, which LLVM 19 does not know unless the call says so.

use super::{Nvidia, WARP};
use crate::translate::Translator;
use crate::translate::emitter::{Emitter, Scalar, Ty, Val, joined};
use tilery_dialects::nvgpu;
use tilery_ir::{Ir, Op, Result, Type};

/// The registers of 32 bits that hold a vector, each of type `ty`.
fn registers(out: &mut Emitter, vector: &Val, ty: Ty) -> Vec<Val> {
    let count = vector.ty.lane_count() * vector.ty.bits() as usize / 32;
    let words = out.cast_to("bitcast", vector, ty.times(count));
    (0..count).map(|number| out.extract(&words, &Ty::I32.int(number as i64))).collect()
}

/// The type in which a call returns `count` registers.
fn returned(ty: Ty, count: usize) -> String {
    if count == 1 { ty.to_string() } else { format!("{{{}}}", joined(vec![ty; count])) }
}

/// Calls `callee`, which returns as many registers as `vector` has lanes.
fn call_together(out: &mut Emitter, vector: Ty, callee: &str, args: &[Val], attributes: &str) -> Val {
    let (register, count) = (vector.element(), vector.lane_count());
    let structure = returned(register, count);
    let all =
        out.instruction(register, format_args!("call {structure} {callee}({}) convergent{attributes}", joined(args)));
    (0..count).fold(vector.named("poison"), |vector, number| {
        let field = match count {
            1 => all.clone(),
            _ => out.instruction(register, format_args!("extractvalue {structure} {}, {number}", all.text)),
        };
        out.insert(&vector, &field, &Ty::I32.int(number as i64))
    })
}

impl Nvidia {
    fn require_whole_warps(&self, ir: &Ir, op: Op) -> Result<()> {
        if self.launch.threads() % WARP == 0 {
            return Ok(());
        }
        let error = ir.error(op, format!("'{}' needs whole subgroups of {WARP} lanes", ir.name(op)));
        Err(error.help("change the kernel's workgroup_size"))
    }

    pub(super) fn matrix_product(&self, translator: &mut Translator, op: Op) -> Result<Val> {
        let ir = translator.ir;
        let mma = nvgpu::mma_of(ir, op).ok_or_else(|| translator.unsupported(op))?;
        self.require_whole_warps(ir, op)?;
        let ([a, b, c], out) = ([0, 1, 2].map(|index| translator.operand(op, index)), &mut translator.out);
        let operands = [registers(out, &a, Ty::I32), registers(out, &b, Ty::I32), registers(out, &c, c.ty.element())];

        let mut numbers = 0..;
        let counts = [operands[2].len(), operands[0].len(), operands[1].len(), operands[2].len()];
        let lists =
            counts.map(|count| format!("{{{}}}", joined(numbers.by_ref().take(count).map(|n| format!("${n}")))));
        let spelled = |ty: &Type| ty.to_string().replace('i', "s");
        let ([m, n, k], sum, factor) = (mma.sizes, spelled(&mma.sum), spelled(&mma.factor));
        let text = format!("mma.sync.aligned.m{m}n{n}k{k}.row.col.{sum}.{factor}.{factor}.{sum} {};", joined(lists));

        let (class, args) = (|ty: Ty| if ty.scalar == Scalar::F32 { "f" } else { "r" }, operands.concat());
        let constraints = format!("={},", class(c.ty)).repeat(counts[0])
            + &Vec::from_iter(args.iter().map(|arg| class(arg.ty))).join(",");
        let callee = format!("asm \"{text}\", \"{constraints}\"");
        Ok(call_together(out, c.ty, &callee, &args, " nounwind willreturn memory(none)"))
    }

    pub(super) fn load_matrices(&self, translator: &mut Translator, op: Op) -> Result<Val> {
        let ir = translator.ir;
        self.require_whole_warps(ir, op)?;
        let row = translator.address_at(ir.get(op, "srcMemref"), ir.get(op, "indices"), false);
        let (tiles, result) = (ir.int_attr(op, "numTiles").unwrap_or(1) as usize, translator.result_type(op));
        let order = if nvgpu::is_transposed(ir, op) { ".trans" } else { "" };
        let (name, out) = (format!("llvm.nvvm.ldmatrix.sync.aligned.m8n8.x{tiles}{order}.b16.p3"), &mut translator.out);
        out.declare(&returned(Ty::I32, tiles), &name, &[&row]);
        let words = call_together(out, Ty::I32.times(tiles), &format!("@{name}"), &[row], "");
        Ok(out.cast_to("bitcast", &words, result))
    }
}
