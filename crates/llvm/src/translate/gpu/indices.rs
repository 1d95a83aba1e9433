//! Bounds of integers, by which arithmetic on indices is done in 32 bits. A GPU needs several steps for one in 64.

use super::super::Translator;
use super::super::emitter::{Scalar, Val};
use tilery_ir::{Attr, Op, Type, Value};

/// What holds for a signed integer, or for every lane of a vector.
#[derive(Clone, Copy)]
pub struct Facts {
    pub least: i128,
    pub most: i128,
    /// This many of its low bits are zero.
    pub zeros: u32,
    /// The constant among its terms, and whether a term is a thread's id. These choose between right forms.
    pub addend: i64,
    pub varies: bool,
}

impl Facts {
    pub fn between(least: impl Into<i128>, most: impl Into<i128>) -> Self {
        let (least, most) = (least.into(), most.into());
        Self {
            least,
            most,
            zeros: if least == most { least.trailing_zeros().min(64) } else { 0 },
            addend: 0,
            varies: false,
        }
    }

    fn of_bits(bits: u32) -> Self {
        Self::between(-1i128 << (bits - 1), (1i128 << (bits - 1)) - 1)
    }

    fn with_zeros(self, zeros: u32) -> Self {
        Self { zeros: zeros.min(64), ..self }
    }

    fn or(self, other: Self) -> Self {
        Self::between(self.least.min(other.least), self.most.max(other.most)).with_zeros(self.zeros.min(other.zeros))
    }

    fn times(self, other: Self) -> Self {
        let corners = [self.least, self.most].map(|a| [a * other.least, a * other.most]).concat();
        let (least, most) = corners.iter().fold((i128::MAX, i128::MIN), |(low, high), &x| (low.min(x), high.max(x)));
        Self::between(least, most).with_zeros(self.zeros + other.zeros)
    }

    pub fn fits(self, bits: u32) -> bool {
        let all = Self::of_bits(bits);
        all.least <= self.least && self.most <= all.most
    }

    pub fn is_natural(self) -> bool {
        self.least >= 0
    }

    pub fn constant(self) -> Option<i128> {
        (self.least == self.most).then_some(self.least)
    }
}

fn bits_of(ty: &Type) -> Option<u32> {
    match *ty.element() {
        _ if ty.is_memref() => None,
        Type::Index => Some(64),
        Type::Int(bits @ 1..=64, _) => Some(bits),
        _ => None,
    }
}

/// The result of the `arith` op `name` on integers of `bits`, before it wraps. Dividing by zero gives zero.
fn of_binary(name: &str, a: Facts, b: Facts, bits: u32) -> Option<Facts> {
    let (both_natural, common_zeros) = (a.is_natural() && b.is_natural(), a.zeros.min(b.zeros));
    let shift = b.constant().filter(|by| (0..i128::from(bits.min(63))).contains(by)).map(|by| by as u32);
    let below_natural = [a, b].into_iter().filter(|one| one.is_natural()).map(|one| one.most).min();
    let quotient = |least, most| {
        let power = b.constant().filter(|by| by.count_ones() == 1).map(i128::trailing_zeros);
        Facts::between(least, most).with_zeros(power.map_or(0, |power| a.zeros.saturating_sub(power)))
    };
    let bounds = match name {
        "muli" => return Some(a.times(b)),
        "shli" => return shift.map(|by| a.times(Facts::between(1i128 << by, 1i128 << by))),
        "shrsi" | "shrui" if name == "shrsi" || a.is_natural() => {
            let by = shift?;
            return Some(Facts::between(a.least >> by, a.most >> by).with_zeros(a.zeros.saturating_sub(by)));
        }
        "divsi" | "divui" | "floordivsi" if both_natural => {
            return Some(quotient(if b.least > 0 { a.least / b.most } else { 0 }, a.most / b.least.max(1)));
        }
        "ceildivsi" | "ceildivui" if both_natural => return Some(quotient(0, a.most / b.least.max(1) + 1)),
        "divui" if a.is_natural() => return Some(Facts::between(0, a.most)),
        "andi" => {
            let bounds = below_natural.map_or(Facts::of_bits(bits), |most| Facts::between(0, most));
            return Some(bounds.with_zeros(a.zeros.max(b.zeros)));
        }
        "addi" => Facts::between(a.least + b.least, a.most + b.most),
        "subi" => Facts::between(a.least - b.most, a.most - b.least),
        "remsi" | "remui" if b.is_natural() && (a.is_natural() || name == "remui") => {
            Facts::between(0, below_natural?.min(b.most - 1).max(0))
        }
        "remsi" | "remui" if a.is_natural() => Facts::between(0, a.most),
        "ori" | "xori" if both_natural => {
            Facts::between(0, (a.most.max(b.most) as u128 + 1).next_power_of_two() as i128 - 1)
        }
        "ori" | "xori" => Facts::of_bits(bits),
        "minsi" => Facts::between(a.least.min(b.least), a.most.min(b.most)),
        "minui" => Facts::between(0, below_natural?),
        "maxsi" | "maxui" if name == "maxsi" || both_natural => {
            Facts::between(a.least.max(b.least), a.most.max(b.most))
        }
        _ => return None,
    };
    Some(bounds.with_zeros(common_zeros))
}

impl Translator<'_> {
    /// `value` is an integer, or a vector of them.
    pub(super) fn facts(&self, value: Value) -> Facts {
        let known = self.thread().facts.get(&value).copied();
        known.unwrap_or_else(|| Facts::of_bits(bits_of(self.ir.ty(value)).unwrap_or(64)))
    }

    pub(super) fn learn_facts(&mut self, op: Op) {
        let &[result] = self.ir.results(op) else { return };
        let Some((bits, facts)) = bits_of(self.ir.ty(result)).and_then(|bits| Some((bits, self.infer(op, bits)?)))
        else {
            return;
        };
        let facts = if facts.fits(bits) { facts } else { Facts::of_bits(bits).with_zeros(facts.zeros) };
        let operands: Vec<Facts> = self.ir.operands(op).iter().map(|&operand| self.facts(operand)).collect();
        let addend = match (self.ir.name(op), &operands[..]) {
            ("arith.addi", [a, b]) => a.addend.wrapping_add(b.addend),
            ("arith.subi", [a, b]) => a.addend.wrapping_sub(b.addend),
            ("arith.muli", [a, b]) => a.addend.wrapping_mul(b.addend),
            _ => facts.constant().unwrap_or(0) as i64,
        };
        let varies = operands.iter().any(|operand| operand.varies);
        self.thread_mut().facts.insert(result, Facts { addend, varies, ..facts });
    }

    fn infer(&self, op: Op, bits: u32) -> Option<Facts> {
        let (ir, operands) = (self.ir, self.ir.operands(op));
        let operand = |index: usize| self.facts(operands[index]);
        let exactly = |number: &Attr| number.as_int().map(|number| Facts::between(number, number));
        match ir.name(op) {
            "arith.constant" => match ir.attr(op, "value")? {
                Attr::Dense(dense) => {
                    let lanes: Option<Vec<_>> = (0..dense.len()).map(|lane| exactly(&dense.element(lane))).collect();
                    lanes?.into_iter().reduce(Facts::or)
                }
                number => exactly(number),
            },
            "vector.step" => Some(Facts::between(0, ir.ty(ir.result(op)).shape()[0] - 1)),
            "vector.broadcast" | "vector.extract" | "vector.extract_strided_slice" => Some(operand(0)),
            "gpu.subgroup_broadcast" => Some(operand(0)),
            "arith.index_cast" | "arith.extsi" | "arith.trunci" => Some(operand(0)),
            "arith.index_castui" | "arith.extui" if operand(0).is_natural() => Some(operand(0)),
            "arith.index_castui" | "arith.extui" => {
                Some(Facts::between(0, (1i128 << bits_of(ir.ty(operands[0]))?) - 1).with_zeros(operand(0).zeros))
            }
            "arith.select" => Some(operand(1).or(operand(2))),
            name if operands.len() == 2 => of_binary(name.strip_prefix("arith.")?, operand(0), operand(1), bits),
            _ => None,
        }
    }

    pub(super) fn low_word(&mut self, value: Value) -> Val {
        match self.facts(value).constant() {
            Some(number) => self.type_of(value).with(Scalar::Int(32)).int(number as i64),
            None => self.out.cast("trunc", &self.value(value), Scalar::Int(32)),
        }
    }

    fn widened(&mut self, word: &Val, facts: Facts) -> Val {
        self.out.cast(if facts.is_natural() { "zext nneg" } else { "sext" }, word, Scalar::Int(64))
    }

    /// Computes an index in 32 bits, if that gives the same.
    pub(super) fn narrow_op(&mut self, op: Op) -> Option<Val> {
        let (ir, name) = (self.ir, self.ir.name(op).strip_prefix("arith.")?);
        let (&[lhs, rhs], &[result]) = (ir.operands(op), ir.results(op)) else { return None };
        if !ir.ty(lhs).element().is_index() {
            return None;
        }
        let [a, b, facts] = [lhs, rhs, result].map(|value| self.facts(value));
        let (operands_fit, is_natural) = (a.fits(32) && b.fits(32), a.is_natural() && b.is_natural());
        let division = match name {
            "divsi" | "divui" | "floordivsi" if is_natural => Some("udiv"),
            "remsi" | "remui" if is_natural => Some("urem"),
            _ => None,
        };
        let is_arithmetic = matches!(name, "addi" | "subi" | "muli");
        // The low bits of these results come from the operands' low bits alone.
        let is_modular = is_arithmetic || matches!(name, "andi" | "ori" | "xori");
        let keeps_signs = is_natural || matches!(name, "cmpi" | "minsi" | "maxsi" | "shrsi");
        if !(facts.fits(32) && (is_modular || (operands_fit && keeps_signs && name != "shli"))) {
            return division.map(|opcode| self.divide(opcode, op));
        }
        let (wide, words) = (self.all(&[lhs, rhs]), [self.low_word(lhs), self.low_word(rhs)]);
        self.bind(&[lhs, rhs], &words);
        let word = match division {
            Some(opcode) => Some(self.divide(opcode, op)),
            None if is_arithmetic => {
                let unsigned = if is_natural && facts.is_natural() { " nuw" } else { "" };
                let flags = if operands_fit { format!("{unsigned} nsw") } else { String::new() };
                Some(self.out.binary(&format!("{}{flags}", &name[..3]), &words[0], &words[1]))
            }
            None => self.integer_op(op),
        };
        self.bind(&[lhs, rhs], &wide);
        word.map(|word| if name == "cmpi" { word } else { self.widened(&word, facts) })
    }

    /// Learns the bounds of an `scf.for`'s counter. Returns its start, end and step as words, if it can count in those.
    pub(in super::super) fn narrow_loop(&mut self, op: Op) -> Option<[Val; 3]> {
        let ir = self.ir;
        self.thread.as_ref().filter(|_| ir.attr(op, "unsignedCmp").is_none())?;
        let (counter, bounds) = (ir.args(ir.body(op))[0], [0, 1, 2].map(|index| ir.operand(op, index)));
        let [lower, upper, step] = bounds.map(|bound| self.facts(bound));
        let zeros = lower.zeros.min(step.zeros);
        let last = (upper.most - 1) >> zeros << zeros;
        self.thread_mut().facts.insert(counter, Facts::between(lower.least, last.max(lower.least)).with_zeros(zeros));
        let after_last = Facts::between(0, upper.most + step.most);
        let fits = ir.ty(counter).is_index() && [lower, upper, step, after_last].iter().all(|facts| facts.fits(32));
        fits.then(|| bounds.map(|bound| self.low_word(bound)))
    }

    /// The counter of a loop as its body sees it.
    pub(in super::super) fn counter_in_body(&mut self, counter: Value, held: &Val) -> Val {
        if held.ty == self.type_of(counter) { held.clone() } else { self.widened(held, self.facts(counter)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use tilery_abi::scalar::{ScalarOp, ScalarType};

    #[test]
    fn facts_hold_for_every_pair_of_bytes_in_their_bounds() {
        let ends = [-128, -9, -1, 0, 1, 4, 7, 8, 24, 127];
        let bounds = ends
            .iter()
            .flat_map(|&least| ends.iter().filter(move |&&most| least <= most).map(move |&most| (least, most)));
        let aligned =
            |(least, most): (i32, i32)| Facts::between(least, most).with_zeros((least | most).trailing_zeros().min(2));
        let all: Vec<Facts> = bounds.map(aligned).collect();
        let members = |facts: Facts| {
            let step = 1 << facts.zeros;
            [facts.least, facts.most, facts.least + step, facts.most - step, 0, step, -step]
                .into_iter()
                .filter(move |member| (facts.least..=facts.most).contains(member))
        };
        let names = "addi subi muli shli shrsi shrui divsi divui floordivsi ceildivsi ceildivui remsi remui andi ori \
                     xori minsi minui maxsi maxui";
        for name in names.split(' ') {
            let byte = ScalarType::Int(8);
            let op = ScalarOp::find(&format!("arith.{name}"), &[byte, byte], byte).unwrap();
            for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
                let Some(facts) = of_binary(name, a, b, 8) else { continue };
                for (x, y) in members(a).flat_map(|x| members(b).map(move |y| (x, y))) {
                    let result = i128::from(op.apply(&[x as u8 as u64, y as u8 as u64]) as i8);
                    let is_within = !facts.fits(8) || (facts.least..=facts.most).contains(&result);
                    assert!(is_within && result.trailing_zeros() >= facts.zeros, "{name} of {x} and {y} is {result}");
                }
            }
        }
    }
}
