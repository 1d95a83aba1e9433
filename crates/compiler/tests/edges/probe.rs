//! A function that tries one op, with the arguments to call it on.

use std::collections::BTreeSet;
use tilery_abi::isa::Kind::{self, F32, F64, I32, I64};

/// The bits that a call returns, or `None` if it fails.
pub type Outcome = Option<u64>;
/// The function's arguments `%a` to `%e`, as `i64`s.
pub type Case = [u64; 5];
type Model = Box<dyn Fn(&Case) -> Option<Outcome>>;

pub struct Probe {
    /// Without `vm.`.
    pub op: String,
    result: Kind,
    body: String,
    pub cases: Vec<Case>,
    /// `None` where it has no opinion.
    pub model: Model,
    /// Whether every call that does not fail must fold to a constant.
    pub folds: bool,
    /// By how many units in the last place a library may differ.
    pub tolerance: u64,
}

impl Probe {
    /// `body` defines `%r`, and is called with every combination of `operands`. Besides the arguments, it may use their
    /// low bits as in `%a_i32` and `%b_f64`, and integers as in `%i32_7`.
    pub fn new(
        op: &str,
        result: Kind,
        body: &str,
        operands: &[&[u64]],
        model: impl Fn(&Case) -> Outcome + 'static,
    ) -> Self {
        Self::sampled(op, result, body, operands, move |case| Some(model(case)))
    }

    /// As [`Probe::new`], with a model of only some cases.
    pub fn sampled(
        op: &str,
        result: Kind,
        body: &str,
        operands: &[&[u64]],
        model: impl Fn(&Case) -> Option<Outcome> + 'static,
    ) -> Self {
        let mut cases = vec![Case::default()];
        for (position, values) in operands.iter().enumerate() {
            let with = |case: Case, value| std::array::from_fn(|at| if at == position { value } else { case[at] });
            cases = cases.into_iter().flat_map(|case| values.iter().map(move |&value| with(case, value))).collect();
        }
        Self { op: op.into(), result, body: body.into(), cases, model: Box::new(model), folds: false, tolerance: 0 }
    }

    /// The exported function `@pNUMBER`.
    pub fn function(&self, number: usize) -> String {
        let words = self.body.split(|letter: char| !letter.is_alphanumeric() && !"%_-".contains(letter));
        let names: BTreeSet<&str> = words.filter_map(|word| word.strip_prefix('%')).collect();
        let prelude: String = names.into_iter().filter_map(definition).collect();
        let result = match self.result {
            I32 => "%wide = vm.ext.i32.i64.u %r : i32 -> i64\nvm.return %wide",
            F32 => {
                "%low = vm.bitcast.f32.i32 %r : f32 -> i32\n%wide = vm.ext.i32.i64.u %low : i32 -> i64\nvm.return %wide"
            }
            F64 => "%wide = vm.bitcast.f64.i64 %r : f64 -> i64\nvm.return %wide",
            _ => "vm.return %r",
        };
        format!(
            "vm.export @p{number}\nvm.func @p{number}(%a: i64, %b: i64, %c: i64, %d: i64, %e: i64) -> i64 {{\n\
             {prelude}{}\n{result} : i64\n}}\n",
            self.body
        )
    }

    /// All NaNs are alike. Zeros differ by their sign.
    pub fn agree(&self, one: Outcome, other: Outcome, exactly: bool) -> bool {
        let (Some(one), Some(other)) = (one, other) else { return one == other };
        let is_nan = |bits: u64| match self.result {
            F32 => f32::from_bits(bits as u32).is_nan(),
            F64 => f64::from_bits(bits).is_nan(),
            _ => false,
        };
        match (is_nan(one), is_nan(other)) {
            (false, false) => one.abs_diff(other) <= if exactly { 0 } else { self.tolerance },
            (one, other) => one == other,
        }
    }
}

/// Of a name that a body may use without defining it.
fn definition(name: &str) -> Option<String> {
    let (first, second) = name.split_once('_')?;
    Some(match (first, second) {
        ("i32" | "i64", _) => format!("%{name} = vm.const.{first} {second}\n"),
        (_, "i32") => format!("%{name} = vm.trunc.i64.i32 %{first} : i64 -> i32\n"),
        (_, "f32") => format!(
            "%{first}_low = vm.trunc.i64.i32 %{first} : i64 -> i32\n%{name} = vm.bitcast.i32.f32 %{first}_low : i32 -> f32\n"
        ),
        (_, "f64") => format!("%{name} = vm.bitcast.i64.f64 %{first} : i64 -> f64\n"),
        _ => return None,
    })
}

pub const NUMBERS: [Kind; 4] = [I32, I64, F32, F64];

/// How a body names an argument as a number of some kind.
pub fn argument(letter: char, kind: Kind) -> String {
    if kind == I64 { format!("%{letter}") } else { format!("%{letter}_{}", kind.name()) }
}
