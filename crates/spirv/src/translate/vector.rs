//! The vector ops that touch no memory.

use super::{Translator, bits_of, float, held_as, lane_count};
use crate::emitter::{Emitter, Ty, Val};
use rspirv::spirv::{GlslStd450Op as Glsl, Op as Code};
use tilery_dialects::vector::CombiningKind;
use tilery_ir::{Op, Value};

impl Translator<'_> {
    pub(super) fn vector_op(&mut self, op: Op) -> Option<Vec<Val>> {
        let (ir, result) = (self.ir, self.ir.result(op));
        let lanes = lane_count(ir.ty(result));
        Some(match ir.name(op) {
            "vector.broadcast" => self.each_lane(op, |_, x| x[0]),
            "vector.step" => {
                let ty = held_as(self.element(result));
                (0..lanes as u64).map(|lane| self.out.constant(ty, lane)).collect()
            }
            "vector.extract" => {
                let vector = self.operand(op, 0);
                let chosen = self.position(op, vector.len())?;
                vec![vector.iter().zip(chosen).fold(vector[0], |so_far, (&lane, is)| self.out.select(is, lane, so_far))]
            }
            "vector.insert" => {
                let (scalar, vector, chosen) = (self.operand(op, 0)[0], self.operand(op, 1), self.position(op, lanes)?);
                vector.into_iter().zip(chosen).map(|(lane, is)| self.out.select(is, scalar, lane)).collect()
            }
            "vector.create_mask" => {
                let count = self.clamped(ir.operand(op, 0), lanes, true);
                (0..lanes as u64).map(|lane| self.out.compare_int(Code::SGreaterThan, count, lane)).collect()
            }
            "vector.shuffle" => {
                let both = self.lanes(ir.operands(op));
                ir.array_attr(op, "mask").iter().map(|&lane| both[lane.max(0) as usize]).collect()
            }
            "vector.interleave" => {
                self.operand(op, 0).into_iter().zip(self.operand(op, 1)).flat_map(|(a, b)| [a, b]).collect()
            }
            "vector.extract_strided_slice" => {
                let offset = *ir.attr(op, "offsets")?.to_ints()?.first()? as usize;
                self.operand(op, 0).get(offset..offset + lanes)?.to_vec()
            }
            "vector.reduction" => vec![self.reduction(op)],
            _ => return None,
        })
    }

    /// An index as a word that compares with the numbers up to `most` as the index does.
    fn clamped(&mut self, index: Value, most: usize, is_signed: bool) -> Val {
        let mut number = self.values[&index][0];
        if !self.facts(index).fits(32) {
            let (zero, most) = (self.out.constant(number.ty, 0), self.out.constant(number.ty, most as u64));
            number = self.out.call(if is_signed { Glsl::SClamp } else { Glsl::UClamp }, &[number, zero, most]);
        }
        self.out.low_word(number)
    }

    /// For each lane, whether the op names it. A position beyond the vector means its last lane.
    fn position(&mut self, op: Op, lanes: usize) -> Option<Vec<Val>> {
        let last = lanes as u64 - 1;
        let &[index] = self.ir.port(op, "dynamic_position") else {
            let named = (*self.ir.array_attr(op, "static_position").first()? as u64).min(last);
            let truths = [0, 1].map(|bit| self.out.constant(Ty::Bool, bit));
            return Some((0..=last).map(|lane| truths[usize::from(lane == named)]).collect());
        };
        let word = self.clamped(index, lanes, false);
        let test = |lane| if lane == last { Code::UGreaterThanEqual } else { Code::IEqual };
        Some((0..=last).map(|lane| self.out.compare_int(test(lane), word, lane)).collect())
    }

    /// Halves the vector until one lane is left, in the order of every other target.
    fn reduction(&mut self, op: Op) -> Val {
        let element = self.element(self.ir.result(op));
        let name = CombiningKind::of(self.ir, op).combiner(element).name;
        let combine = |out: &mut Emitter, lhs: Val, rhs: Val| match float::formula(name) {
            Some(compute) => compute(out, &[lhs, rhs]),
            None => out.integer(name.trim_start_matches("arith."), lhs, rhs, bits_of(element)),
        };
        let [mut lanes, mut left_over] = [self.operand(op, 0), self.port(op, "acc")]
            .map(|lanes| lanes.into_iter().map(|lane| self.out.widen(lane, element)).collect::<Vec<_>>());
        let out = &mut self.out;
        while lanes.len() > 1 {
            let half = lanes.len() / 2;
            left_over.extend(lanes.get(2 * half));
            lanes = (0..half).map(|lane| combine(out, lanes[lane], lanes[half + lane])).collect();
        }
        let total = left_over.into_iter().fold(lanes[0], |total, scalar| combine(out, total, scalar));
        if element.is_float() { out.round_to(total, element) } else { total }
    }
}
