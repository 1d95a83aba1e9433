//! Bounds of integers, by which arithmetic on indices is done in 32 bits. A GPU needs several steps for one in 64.

use tilery_ir::{Attr, HashMap, Ir, Op, Type, Value};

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

/// The facts of a kernel's values, learnt op by op.
#[derive(Default)]
pub struct Knowledge(HashMap<Value, Facts>);

impl Knowledge {
    /// `value` is an integer, or a vector of them.
    pub fn of(&self, ir: &Ir, value: Value) -> Facts {
        self.0.get(&value).copied().unwrap_or_else(|| Facts::of_bits(bits_of(ir.ty(value)).unwrap_or(64)))
    }

    pub fn state(&mut self, value: Value, facts: Facts) {
        self.0.insert(value, facts);
    }

    /// Learns the bounds of an `scf.for`'s counter. Returns whether it is an index that can count in 32 bits.
    pub fn learn_counter(&mut self, ir: &Ir, op: Op) -> bool {
        if ir.attr(op, "unsignedCmp").is_some() {
            return false;
        }
        let counter = ir.args(ir.body(op))[0];
        let [lower, upper, step] = [0, 1, 2].map(|index| self.of(ir, ir.operand(op, index)));
        let zeros = lower.zeros.min(step.zeros);
        let last = (upper.most - 1) >> zeros << zeros;
        self.state(counter, Facts::between(lower.least, last.max(lower.least)).with_zeros(zeros));
        let after_last = Facts::between(0, upper.most + step.most);
        ir.ty(counter).is_index() && [lower, upper, step, after_last].iter().all(|facts| facts.fits(32))
    }

    pub fn learn(&mut self, ir: &Ir, op: Op) {
        let &[result] = ir.results(op) else { return };
        let Some((bits, facts)) = bits_of(ir.ty(result)).and_then(|bits| Some((bits, self.infer(ir, op, bits)?)))
        else {
            return;
        };
        let facts = if facts.fits(bits) { facts } else { Facts::of_bits(bits).with_zeros(facts.zeros) };
        let operands: Vec<Facts> = ir.operands(op).iter().map(|&operand| self.of(ir, operand)).collect();
        let addend = match (ir.name(op), &operands[..]) {
            ("arith.addi", [a, b]) => a.addend.wrapping_add(b.addend),
            ("arith.subi", [a, b]) => a.addend.wrapping_sub(b.addend),
            ("arith.muli", [a, b]) => a.addend.wrapping_mul(b.addend),
            _ => facts.constant().unwrap_or(0) as i64,
        };
        let varies = operands.iter().any(|operand| operand.varies);
        self.state(result, Facts { addend, varies, ..facts });
    }

    fn infer(&self, ir: &Ir, op: Op, bits: u32) -> Option<Facts> {
        let operands = ir.operands(op);
        let operand = |index: usize| self.of(ir, operands[index]);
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
