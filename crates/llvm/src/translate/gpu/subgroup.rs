//! Values that cross between the lanes of a subgroup, which they do a word at a time.

use super::super::Translator;
use super::super::emitter::{Emitter, Scalar, Ty, Val};
use super::Thread;
use tilery_dialects::gpu;
use tilery_dialects::vector::CombiningKind::{self, MaxNumF, MaximumF, MinNumF, MinimumF};
use tilery_ir::{Op, Result, Traits};

/// Of a vector that crosses. Each of its words takes an instruction.
const MOST_LANES: usize = 1 << 10;

impl Emitter<'_> {
    fn by_words(&mut self, value: &Val, exchange: &dyn Fn(&mut Self, &Val) -> Val) -> Val {
        let (ty, bits) = (value.ty, value.ty.bits() as usize * value.ty.lane_count());
        if ty == Ty::I32 {
            exchange(self, value)
        } else if bits.is_multiple_of(32) && ty.bits() >= 8 && ty.scalar != Scalar::Int(32) {
            let words = self.cast_to("bitcast", value, if bits == 32 { Ty::I32 } else { Ty::I32.times(bits / 32) });
            let exchanged = self.by_words(&words, exchange);
            self.cast_to("bitcast", &exchanged, ty)
        } else if let Some(lanes) = ty.lanes {
            (0..lanes).map(|lane| Ty::I32.int(lane as i64)).fold(value.clone(), |vector, lane| {
                let own = self.extract(value, &lane);
                let other = self.by_words(&own, exchange);
                self.insert(&vector, &other, &lane)
            })
        } else {
            let padded = self.resize("zext", value, ty.bits().next_multiple_of(32));
            let exchanged = self.by_words(&padded, exchange);
            self.cast_to("trunc", &exchanged, ty)
        }
    }
}

impl Translator<'_> {
    fn crossing_value(&self, op: Op) -> Result<Val> {
        let value = self.operand(op, 0);
        if matches!(value.ty.scalar, Scalar::Pointer(_)) || value.ty.lane_count() > MOST_LANES {
            let ty = self.ir.ty(self.ir.operand(op, 0));
            return Err(self
                .ir
                .error(op, format!("a {ty} cannot pass between lanes"))
                .help("pass a scalar or a short vector"));
        }
        Ok(value)
    }

    /// A lane that names one beyond its run of `width` lanes keeps its own value.
    pub(super) fn shuffle_lanes(&mut self, op: Op) -> Result<Vec<Val>> {
        let (value, offset, width) = (self.crossing_value(op)?, self.operand(op, 1), self.operand(op, 2));
        let (vendor, out) = (self.thread().vendor, &mut self.out);
        let lane = out.in_prologue(|out| vendor.lane_id(out));
        let source = match self.ir.str_attr(op, "mode").unwrap_or_default() {
            "xor" => out.binary("xor", &lane, &offset),
            "up" => out.binary("sub", &lane, &offset),
            "down" => out.binary("add", &lane, &offset),
            _ => offset,
        };
        let width = out.intrinsic("umax", &[&width, &Ty::I32.int(1)]);
        let place = out.binary("urem", &lane, &width);
        let start = out.binary("sub", &lane, &place);
        let end = out.binary("add", &start, &width);
        let mut is_valid = out.compare("icmp ult", &source, &end);
        if !vendor.shuffles_between_runs() {
            let is_in_run = out.compare("icmp uge", &source, &start);
            is_valid = out.binary("and", &is_valid, &is_in_run);
        }
        let source = out.select(&is_valid, &source, &lane);
        Ok(vec![out.by_words(&value, &|out, word| vendor.word_of_lane(out, word, &source, [&start, &width])), is_valid])
    }

    /// An index keeps its bounds, and crosses as one word where they allow.
    pub(super) fn broadcast_first_lane(&mut self, op: Op) -> Result<Val> {
        let (vendor, source, value) = (self.thread().vendor, self.ir.operand(op, 0), self.crossing_value(op)?);
        let is_outermost = self.ir.parent(op).is_some_and(|parent| self.ir.has(parent, Traits::FUNCTION));
        let (facts, all_come) = (self.facts(source), is_outermost && self.callers.is_empty());
        if !self.ir.ty(source).is_index() || !facts.is_natural() || !facts.fits(31) {
            return Ok(self.out.by_words(&value, &|out, word| vendor.word_of_first_lane(out, word, "", all_come)));
        }
        let (own, range) = (self.low_word(source), format!(", !range !{{i32 0, i32 {}}}", facts.most + 1));
        let shared = vendor.word_of_first_lane(&mut self.out, &own, &range, all_come);
        Ok(self.out.cast_to("zext", &shared, Ty::I64))
    }

    /// Groups of 1, 2, 4 and more lanes combine with their neighbours, so every lane computes the same tree.
    pub(super) fn reduce_lanes(&mut self, op: Op) -> Result<Val> {
        let (ir, &Thread { vendor, launch, .. }) = (self.ir, self.thread());
        let (kind, element) = (gpu::reduction_kind(ir, op), ir.ty(ir.result(op)).element());
        let is_for_floats = matches!(kind, MaxNumF | MaximumF | MinNumF | MinimumF);
        if !matches!(kind, CombiningKind::Add | CombiningKind::Mul) && is_for_floats != element.is_float() {
            return Err(ir.error(op, format!("this kind of reduction is not for {element}")));
        }
        let (lanes, threads) = (launch.subgroup_size, launch.threads());
        let cluster = ir.int_attr(op, "cluster_size").unwrap_or(lanes);
        if cluster > lanes {
            return Err(ir.error(op, format!("a cluster of {cluster} lanes is more than a subgroup of {lanes}")));
        } else if threads % cluster != 0 && !(threads < cluster && threads.count_ones() == 1) {
            let error =
                ir.error(op, format!("a workgroup of {threads} threads is not whole clusters of {cluster} lanes"));
            return Err(error.help("change its workgroup_size"));
        }
        let mut total = self.out.widen(&self.crossing_value(op)?, element);
        let cluster = cluster.min(threads);
        for group in (0..cluster.ilog2()).map(|step| 1 << step) {
            let other = self.out.by_words(&total, &|out, word| vendor.word_of_neighbours(out, word, group, cluster));
            total = self.out.combine(kind, &total, &other);
        }
        Ok(if element.is_float() { self.out.convert_float(&total, element) } else { total })
    }
}
