//! Arithmetic on indices in 32 bits, where their bounds allow it. A GPU needs several steps for one in 64.

use super::super::Translator;
use super::super::emitter::{Scalar, Val};
use tilery_dialects::thread::Facts;
use tilery_ir::{Op, Value};

impl Translator<'_> {
    /// `value` is an integer, or a vector of them.
    pub(super) fn facts(&self, value: Value) -> Facts {
        self.thread().facts.of(self.ir, value)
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
        let fits = self.thread.as_mut()?.facts.learn_counter(ir, op);
        fits.then(|| [0, 1, 2].map(|index| self.low_word(ir.operand(op, index))))
    }

    /// The counter of a loop as its body sees it.
    pub(in super::super) fn counter_in_body(&mut self, counter: Value, held: &Val) -> Val {
        if held.ty == self.type_of(counter) { held.clone() } else { self.widened(held, self.facts(counter)) }
    }
}
