//! What an index is sure to be a multiple of.

use crate::emit::gcd;
use tilery_dialects::scf;
use tilery_ir::{HashMap, Ir, Value};

/// Beyond this, a longer chain of arithmetic is taken to give any number.
const DEEPEST: usize = 64;

#[derive(Default)]
pub(super) struct Multiples {
    known: HashMap<Value, i64>,
}

impl Multiples {
    /// The largest divisor of `of` that the index is sure to be a multiple of.
    pub fn common_with(&mut self, ir: &Ir, index: Value, of: i64) -> i64 {
        gcd(self.factor(ir, index, 0), of)
    }

    /// A number that divides the index: 0 if the index is 0, and 1 if nothing is known.
    fn factor(&mut self, ir: &Ir, index: Value, depth: usize) -> i64 {
        if let Some(&known) = self.known.get(&index) {
            return known;
        }
        let factor = (depth < DEEPEST).then(|| self.derive(ir, index, depth + 1)).flatten().unwrap_or(1);
        self.known.insert(index, factor);
        factor
    }

    fn derive(&mut self, ir: &Ir, index: Value, depth: usize) -> Option<i64> {
        if let Some(constant) = ir.constant_int(index) {
            return constant.checked_abs();
        }
        let Some(op) = ir.producer(index) else {
            let owner = ir.block_owner(ir.defining_block(index)?)?;
            let is_position = ir.is(owner, &scf::FOR) && ir.position(index) == 0;
            let mut of = |operand| self.factor(ir, ir.operand(owner, operand), depth);
            return is_position.then(|| gcd(of(0), of(2)));
        };
        let mut of = |operand| self.factor(ir, ir.operand(op, operand), depth);
        let constant = || ir.constant_int(ir.operand(op, 1));
        let power_of_two = |factor: i64| factor & factor.wrapping_neg();
        match ir.name(op) {
            "iree_codegen.index_hint" => Some(of(0)),
            "arith.addi" | "arith.subi" | "arith.remui" | "arith.remsi" => Some(gcd(of(0), of(1))),
            "arith.minui" | "arith.minsi" | "arith.maxui" | "arith.maxsi" => Some(gcd(of(0), of(1))),
            "arith.select" => Some(gcd(of(1), of(2))),
            "arith.muli" => of(0).checked_mul(of(1)),
            "arith.shli" => of(0).checked_mul(1 << constant().filter(|bits| (0..32).contains(bits))?),
            "arith.divui" | "arith.divsi" => {
                let (dividend, divisor) = (of(0), constant().filter(|&divisor| divisor > 0)?);
                (dividend % divisor == 0).then_some(dividend / divisor)
            }
            "arith.andi" => Some(power_of_two(of(0)).max(power_of_two(of(1)))),
            "arith.ori" | "arith.xori" => Some(power_of_two(gcd(of(0), of(1)))),
            _ => None,
        }
    }
}
