//! The vector ops that touch no memory.

use super::Translator;
use super::emitter::{Emitter, Scalar, Ty, Val};
use super::float::Extremum;
use tilery_dialects::vector::CombiningKind;
use tilery_ir::Op;

fn lane_numbers(ty: Ty) -> Val {
    ty.lanes_of((0..ty.lane_count()).map(|lane| ty.element().int(lane as i64)))
}

fn integer_opcode(kind: CombiningKind) -> &'static str {
    match kind {
        CombiningKind::Add => "add",
        CombiningKind::Mul => "mul",
        CombiningKind::And => "and",
        CombiningKind::Or => "or",
        CombiningKind::Xor => "xor",
        CombiningKind::MinUI => "umin",
        CombiningKind::MinSI => "smin",
        CombiningKind::MaxUI => "umax",
        _ => "smax",
    }
}

impl Translator<'_> {
    pub(super) fn vector_op(&mut self, op: Op) -> Option<Val> {
        let ir = self.ir;
        let ty = self.type_of(*ir.results(op).first()?);
        let lanes = ty.lane_count();
        Some(match ir.name(op) {
            "vector.broadcast" => self.out.broadcast(&self.operand(op, 0), lanes),
            "vector.step" => lane_numbers(ty),
            "vector.extract" => {
                let vector = self.operand(op, 0);
                let lane = self.position(op, vector.ty);
                self.out.extract(&vector, &lane)
            }
            "vector.insert" => {
                let lane = self.position(op, ty);
                self.out.insert(&self.operand(op, 1), &self.operand(op, 0), &lane)
            }
            "vector.create_mask" => {
                let count = self.out.clamp_count(&self.operand(op, 0), lanes);
                let count = self.out.cast_to("trunc", &count, Ty::I32);
                let counts = self.out.broadcast(&count, lanes);
                self.out.compare("icmp sgt", &counts, &lane_numbers(counts.ty))
            }
            "vector.shuffle" => self.shuffle(op),
            "vector.interleave" => {
                let sources = (0..lanes).map(|lane| lane / 2 + lane % 2 * (lanes / 2));
                self.out.shuffle(&self.operand(op, 0), &self.operand(op, 1), sources)
            }
            "vector.extract_strided_slice" => {
                let offset = ir.attr(op, "offsets")?.to_ints()?[0] as usize;
                self.out.pick(&self.operand(op, 0), offset..offset + lanes)
            }
            "vector.reduction" if ir.ty(ir.result(op)).is_float() => self.float_reduction(op),
            "vector.reduction" => self.integer_reduction(op),
            _ => return None,
        })
    }

    /// A position beyond the vector means its last lane.
    fn position(&mut self, op: Op, vector: Ty) -> Val {
        match self.ir.port(op, "dynamic_position") {
            [lane] => self.out.intrinsic("umin", &[&self.value(*lane), &Ty::I64.int(vector.lane_count() as i64 - 1)]),
            _ => Ty::I64.int(self.ir.array_attr(op, "static_position")[0]),
        }
    }

    fn shuffle(&mut self, op: Op) -> Val {
        let operands = [self.operand(op, 0), self.operand(op, 1)];
        let first_lanes = operands[0].ty.lane_count();
        let lanes = first_lanes.max(operands[1].ty.lane_count());
        // LLVM wants both of one length.
        let [first, second] = operands.map(|vector| match vector.ty.lane_count() {
            own if own == lanes => vector,
            own => self.out.pick(&vector, (0..lanes).map(|lane| lane % own)),
        });
        let chosen = self.ir.array_attr(op, "mask").iter().map(|&lane| lane.max(0) as usize);
        self.out.shuffle(&first, &second, chosen.map(|n| if n < first_lanes { n } else { n - first_lanes + lanes }))
    }

    fn integer_reduction(&mut self, op: Op) -> Val {
        let (kind, vector) = (CombiningKind::of(self.ir, op), self.operand(op, 0));
        let name = integer_opcode(kind);
        let intrinsic = format!("llvm.vector.reduce.{name}.{}", vector.ty.suffix());
        let reduced = if self.thread.is_some() {
            self.out.combine_lanes(kind, &vector)
        } else {
            self.out.call(vector.ty.element(), &intrinsic, &[&vector], "")
        };
        match self.all(self.ir.port(op, "acc")).first() {
            Some(acc) => self.out.combine(kind, acc, &reduced),
            None => reduced,
        }
    }

    /// Halves the vector until one lane is left. The order is ours, so it is the same on every target.
    fn float_reduction(&mut self, op: Op) -> Val {
        let (kind, element) = (CombiningKind::of(self.ir, op), self.ir.ty(self.ir.result(op)));
        let mut scalars = self.all(self.ir.port(op, "acc"));
        scalars.iter_mut().for_each(|acc| *acc = self.out.widen(acc, element));
        let mut vector = self.out.widen(&self.operand(op, 0), element);
        let out = &mut self.out;
        let reduced = loop {
            let lanes = vector.ty.lane_count();
            if lanes == 1 {
                break out.extract(&vector, &Ty::I64.int(0));
            }
            if lanes % 2 == 1 {
                scalars.push(out.extract(&vector, &Ty::I64.int(lanes as i64 - 1)));
            }
            let (low, high) = (out.pick(&vector, 0..lanes / 2), out.pick(&vector, lanes / 2..lanes / 2 * 2));
            vector = out.combine(kind, &low, &high);
        };
        let total = scalars.iter().fold(reduced, |total, scalar| out.combine(kind, &total, scalar));
        out.convert_float(&total, element)
    }
}

impl Emitter<'_> {
    /// How many of `lanes` lanes have a number below `count`.
    pub fn clamp_count(&mut self, count: &Val, lanes: usize) -> Val {
        let positive = self.intrinsic("smax", &[count, &Ty::I64.int(0)]);
        self.intrinsic("smin", &[&positive, &Ty::I64.int(lanes as i64)])
    }

    /// One by one: LLVM would pack truths into an integer first, which a GPU is slow at and SPIR-V has no type for.
    pub fn combine_lanes(&mut self, kind: CombiningKind, vector: &Val) -> Val {
        let first = self.extract(vector, &Ty::I32.int(0));
        (1..vector.ty.lane_count()).fold(first, |total, lane| {
            let next = self.extract(vector, &Ty::I32.int(lane as i64));
            self.combine(kind, &total, &next)
        })
    }

    /// Floats of 16 bits must have been widened.
    pub fn combine(&mut self, kind: CombiningKind, lhs: &Val, rhs: &Val) -> Val {
        if matches!(lhs.ty.scalar, Scalar::Int(_)) {
            return match integer_opcode(kind) {
                name if name.ends_with("min") || name.ends_with("max") => self.intrinsic(name, &[lhs, rhs]),
                name => self.binary(name, lhs, rhs),
            };
        }
        match kind {
            CombiningKind::Add => self.binary("fadd", lhs, rhs),
            CombiningKind::Mul => self.binary("fmul", lhs, rhs),
            CombiningKind::MaximumF => self.extremum(Extremum::Maximum, lhs, rhs),
            CombiningKind::MinimumF => self.extremum(Extremum::Minimum, lhs, rhs),
            CombiningKind::MaxNumF => self.extremum(Extremum::MaxNum, lhs, rhs),
            _ => self.extremum(Extremum::MinNum, lhs, rhs),
        }
    }
}
