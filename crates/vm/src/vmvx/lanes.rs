//! The vector ops that touch no memory. Most only choose among lanes, and so leave no code.

use super::kernel::Kernel;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::vector::CombiningKind;
use tilery_ir::{Op, OpDef, Type, Value};

impl Kernel<'_> {
    pub fn vector_op(&mut self, op: Op) -> Option<Vec<Value>> {
        let ir = self.ir;
        let ty = ir.ty(*ir.results(op).first().filter(|_| ir.def(op).dialect() == "vector")?);
        let (count, given) = (ty.shape().first().map_or(1, |&lanes| lanes as usize), self.all(ir.operands(op)));
        let lanes = 0..count;
        Some(match ir.name(op) {
            "vector.broadcast" => vec![given[0]; count],
            "vector.step" => lanes.map(|lane| self.b.int(lane as i64, ty.element())).collect(),
            "vector.create_mask" => lanes.map(|lane| self.compare(IntPredicate::Sgt, given[0], lane)).collect(),
            "vector.shuffle" => ir.array_attr(op, "mask").iter().map(|&lane| given[lane.max(0) as usize]).collect(),
            "vector.interleave" => lanes.map(|lane| given[lane / 2 + lane % 2 * (count / 2)]).collect(),
            "vector.extract_strided_slice" => given[ir.attr(op, "offsets")?.to_ints()?[0] as usize..][..count].to_vec(),
            "vector.extract" => {
                let source = self.port(op, "source");
                let chosen = source.iter().zip(self.positions(op, source.len()));
                vec![chosen.fold(source[0], |other, (&lane, is_chosen)| self.b.select(is_chosen, lane, other))]
            }
            "vector.insert" => {
                let chosen = self.port(op, "dest").into_iter().zip(self.positions(op, count));
                chosen.map(|(old, is_chosen)| self.b.select(is_chosen, given[0], old)).collect()
            }
            "vector.reduction" => {
                let def = combiner(CombiningKind::of(ir, op), ty.is_float());
                let sum = if ty.is_float() && ty.bits() < Some(32) { Type::F32 } else { ty.clone() };
                let terms: Vec<Value> = given.iter().map(|&lane| self.b.cast(&arith::EXTF, lane, &sum)).collect();
                let total = terms.into_iter().reduce(|total, term| self.b.binary(def, total, term))?;
                vec![self.b.cast(&arith::TRUNCF, total, ty)]
            }
            "vector.bitcast" => self.regroup_bits(&given, ty.element())?,
            _ => return None,
        })
    }

    fn compare(&mut self, predicate: IntPredicate, index: Value, lane: usize) -> Value {
        let lane = self.b.index(lane as i64);
        self.b.cmpi(predicate, index, lane)
    }

    /// Whether the op names each lane. A position beyond the vector means its last.
    fn positions(&mut self, op: Op, count: usize) -> Vec<Value> {
        let dynamic = self.port(op, "dynamic_position").first().copied();
        let position = dynamic.unwrap_or_else(|| self.b.index(self.ir.array_attr(op, "static_position")[0]));
        let predicate = |lane: usize| if lane + 1 == count { IntPredicate::Uge } else { IntPredicate::Eq };
        (0..count).map(|lane| self.compare(predicate(lane), position, lane)).collect()
    }

    /// The same bits, lowest first, as lanes of another type.
    fn regroup_bits(&mut self, lanes: &[Value], to: &Type) -> Option<Vec<Value>> {
        let b = &mut self.b;
        let (old, new) = (b.ty(lanes[0]).bits()?, to.bits()?);
        let widen = |&lane: &Value| {
            let bits = b.cast(&arith::BITCAST, lane, &Type::int(old));
            b.cast(&arith::EXTUI, bits, &Type::I64)
        };
        let sources: Vec<Value> = lanes.iter().map(widen).collect();
        let lane = |number: u32| {
            let (start, mut bits) = (number * new, b.int(0, &Type::I64));
            for source in start / old..=(start + new - 1) / old {
                let shift = if source * old < start { &arith::SHRUI } else { &arith::SHLI };
                let distance = b.int(start.abs_diff(source * old).into(), &Type::I64);
                let part = b.binary(shift, sources[source as usize], distance);
                bits = b.binary(&arith::ORI, bits, part);
            }
            let bits = b.cast(&arith::TRUNCI, bits, &Type::int(new));
            b.cast(&arith::BITCAST, bits, to)
        };
        Some((0..lanes.len() as u32 * old / new).map(lane).collect())
    }
}

fn combiner(kind: CombiningKind, is_float: bool) -> &'static OpDef {
    match kind {
        CombiningKind::Add if is_float => &arith::ADDF,
        CombiningKind::Mul if is_float => &arith::MULF,
        CombiningKind::Add => &arith::ADDI,
        CombiningKind::Mul => &arith::MULI,
        CombiningKind::And => &arith::ANDI,
        CombiningKind::Or => &arith::ORI,
        CombiningKind::Xor => &arith::XORI,
        CombiningKind::MinUI => &arith::MINUI,
        CombiningKind::MinSI => &arith::MINSI,
        CombiningKind::MaxUI => &arith::MAXUI,
        CombiningKind::MaxSI => &arith::MAXSI,
        CombiningKind::MinNumF => &arith::MINNUMF,
        CombiningKind::MaxNumF => &arith::MAXNUMF,
        CombiningKind::MinimumF => &arith::MINIMUMF,
        CombiningKind::MaximumF => &arith::MAXIMUMF,
    }
}
