//! Recognises a reduction that keeps the best value and its position, as an argmax does, whatever its spelling. The
//! body only compares and selects, so running it on a few values shows all that it can do.

use crate::arith::{FloatPredicate, IntPredicate};
use crate::linalg;
use crate::vector::CombiningKind;
use tilery_ir::{Attr, Builder, HashMap, HashSet, Ir, Mapping, Op, Value};

pub struct Selection {
    /// By result: the state, what each step offers, and the next state.
    kept: [Value; 2],
    pub offered: [Value; 2],
    next: [Value; 2],
    steps: Vec<Op>,
    /// Taking these in again changes nothing.
    pub starts: [Attr; 2],
    /// The result that is compared. The other is its position.
    pub value: usize,
    /// Whether a NaN becomes the value and ends the search, but leaves the position of the best before it.
    pub stops_at_nan: bool,
    /// What gives the best of many values.
    pub best: CombiningKind,
    /// Among equal numbers, and among NaNs.
    pub ties: [Tie; 2],
    pub has_signed_positions: bool,
}

/// Which of the positions with the best value is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// The one that was offered first.
    First,
    Lowest,
    Highest,
}

impl From<Choice> for Tie {
    fn from(choice: Choice) -> Self {
        match choice {
            [true, false] => Self::Lowest,
            [false, true] => Self::Highest,
            _ => Self::First,
        }
    }
}

/// Whether a step takes the offered position, if that is before and if it is after the kept one.
type Choice = [bool; 2];
const KEEP: Choice = [false; 2];
const TAKE: Choice = [true; 2];

impl Selection {
    pub fn of(ir: &Ir, op: Op) -> Option<Self> {
        let next: [Value; 2] = linalg::yielded(ir, op).try_into().ok()?;
        let kept: [Value; 2] = ir.args(ir.body(op))[linalg::inputs(ir, op).len()..].try_into().ok()?;
        let offer = |result: usize| match *ir.operands(ir.producer(next[result])?) {
            [.., one, other] if one == kept[result] => Some(other),
            [.., one, other] if other == kept[result] => Some(one),
            _ => None,
        };
        let offered = [offer(0)?, offer(1)?];
        let reads_state =
            |&inner: &Op| ir.operands(inner).iter().chain(&ir.captures(inner)).any(|used| kept.contains(used));
        let is_independent = !offered.iter().any(|value| kept.contains(value))
            && offered[0] != offered[1]
            && !slice_within(ir, op, &offered, &[]).iter().any(reads_state);
        let steps = is_independent.then(|| slice_within(ir, op, &next, &offered))?;
        let starts = [0, 1].map(|result| splat_of(ir, linalg::outputs(ir, op)[result]));
        let starts = [starts[0].clone()?, starts[1].clone()?];
        let (best, ties) = (CombiningKind::MaxSI, [Tie::First; 2]);
        let mut found = Self {
            kept,
            offered,
            next,
            steps,
            starts,
            value: 0,
            stops_at_nan: false,
            best,
            ties,
            has_signed_positions: true,
        };
        (0..2).find_map(|value| found.order_by(ir, value))?;
        Some(found)
    }

    /// Builds one step, and gives the next state.
    pub fn step(&self, b: &mut Builder, kept: &[Value], offered: &[Value]) -> Vec<Value> {
        let mut copies = Mapping::default();
        copies.insert_all(&self.kept, kept);
        copies.insert_all(&self.offered, offered);
        self.steps.iter().for_each(|&op| _ = b.clone_op(op, &mut copies));
        copies.get_all(&self.next)
    }

    /// Records the order. `None` unless steps keep the best of a total order in this result.
    fn order_by(&mut self, ir: &Ir, value: usize) -> Option<()> {
        let signs = [value, 1 - value].map(|result| {
            let users = self.steps.iter().filter(|&&op| ir.operands(op).contains(&self.kept[result]));
            users.filter_map(|&op| is_signed(ir, op)).collect::<Vec<bool>>()
        });
        let has_one_sign = signs.iter().all(|signs| signs.windows(2).all(|pair| pair[0] == pair[1]));
        (has_one_sign && !ir.ty(self.kept[1 - value]).is_float()).then_some(())?;
        // The value that a step leaves, and how it chooses the position.
        let outcome = |kept: f64, offered: f64| -> Option<(f64, Choice)> {
            let run = |position: f64| {
                let (mut old, mut new) = ([1.0; 2], [position; 2]);
                (old[value], new[value]) = (kept, offered);
                self.run(ir, old, new).map(|next| (next[value], next[1 - value] == position))
            };
            let (before, same, after) = (run(0.0)?, run(1.0)?, run(2.0)?);
            let is_fixed = [same.0, after.0].iter().all(|other| other.to_bits() == before.0.to_bits());
            is_fixed.then_some((before.0, [before.1, after.1]))
        };
        let (larger, smaller) = (outcome(1.0, 2.0)?, outcome(1.0, 0.0)?);
        let is_ordered = [((2.0, TAKE), (1.0, KEEP)), ((1.0, KEEP), (0.0, TAKE))].contains(&(larger, smaller));
        // Each part starts from the same state, which must not win a tie against an earlier part.
        let equal = outcome(1.0, 1.0).filter(|&(_, choice)| is_ordered && choice != TAKE)?.1;
        use CombiningKind::*;
        let (kinds, both, stops_at_nan) = if ir.ty(self.kept[value]).is_float() {
            let (offered, kept) = (outcome(1.0, f64::NAN)?, outcome(f64::NAN, 1.0)?);
            let both = outcome(f64::NAN, f64::NAN)?.1;
            match ((offered.0.is_nan(), offered.1), (kept.0.is_nan(), kept.1), both) {
                (_, _, TAKE) => return None,
                ((true, TAKE), (true, KEEP), _) => ([MinimumF, MaximumF], both, false),
                ((false, KEEP), (false, TAKE), _) | ((false, KEEP), (true, KEEP), KEEP) => {
                    ([MinNumF, MaxNumF], both, false)
                }
                ((true, KEEP), (true, KEEP), KEEP) => ([MinimumF, MaximumF], both, true),
                _ => return None,
            }
        } else {
            (if signs[0].contains(&false) { [MinUI, MaxUI] } else { [MinSI, MaxSI] }, equal, false)
        };
        (self.value, self.stops_at_nan, self.best) = (value, stops_at_nan, kinds[usize::from(larger.1 == TAKE)]);
        (self.ties, self.has_signed_positions) = ([equal.into(), both.into()], !signs[1].contains(&false));
        Some(())
    }

    /// One step on small numbers. `None` if it does anything but compare like with like, and select.
    fn run(&self, ir: &Ir, kept: [f64; 2], offered: [f64; 2]) -> Option<[f64; 2]> {
        let mut numbers: HashMap<Value, f64> = self.kept.into_iter().zip(kept).collect();
        numbers.extend(self.offered.into_iter().zip(offered));
        let mut truths: HashMap<Value, bool> = HashMap::default();
        for &op in &self.steps {
            let (&[result], operands) = (ir.results(op), ir.operands(op)) else { return None };
            let truth = |position: usize| {
                let constant =
                    ir.constant_int(operands[position]).filter(|_| ir.ty(operands[position]).bits() == Some(1));
                truths.get(&operands[position]).copied().or(constant.map(|bit| bit != 0))
            };
            let pair = || {
                let &[.., one, other] = operands else { return None };
                let is_of = |side: usize, value: Value| [self.kept[side], self.offered[side]].contains(&value);
                (0..2).any(|side| is_of(side, one) && is_of(side, other)).then(|| (numbers[&one], numbers[&other]))
            };
            let truth = match ir.name(op).strip_prefix("arith.")? {
                "constant" => continue,
                "andi" => truth(0)? & truth(1)?,
                "ori" => truth(0)? | truth(1)?,
                "xori" => truth(0)? ^ truth(1)?,
                "select" if ir.ty(result).bits() == Some(1) => truth(if truth(0)? { 1 } else { 2 })?,
                "cmpi" => holds(IntPredicate::of(ir, op).word(), pair()?),
                "cmpf" => holds(FloatPredicate::of(ir, op).word(), pair()?),
                name => {
                    let (one, other) = pair()?;
                    let number = match name {
                        "select" => {
                            if truth(0)? {
                                one
                            } else {
                                other
                            }
                        }
                        "maximumf" | "minimumf" if one.is_nan() || other.is_nan() => f64::NAN,
                        "maximumf" | "maxnumf" | "maxsi" | "maxui" => one.max(other),
                        "minimumf" | "minnumf" | "minsi" | "minui" => one.min(other),
                        _ => return None,
                    };
                    numbers.insert(result, number);
                    continue;
                }
            };
            truths.insert(result, truth);
        }
        Some([*numbers.get(&self.next[0])?, *numbers.get(&self.next[1])?])
    }
}

/// For an op that orders integers.
fn is_signed(ir: &Ir, op: Op) -> Option<bool> {
    match ir.name(op) {
        "arith.cmpi" => {
            Some(IntPredicate::of(ir, op).word()).filter(|word| word.len() == 3).map(|word| word.starts_with('s'))
        }
        "arith.maxsi" | "arith.minsi" => Some(true),
        "arith.maxui" | "arith.minui" => Some(false),
        _ => None,
    }
}

fn holds(predicate: &str, (one, other): (f64, f64)) -> bool {
    let Some(order) = one.partial_cmp(&other) else { return predicate.starts_with('u') || predicate == "true" };
    match &predicate[predicate.len() - 2..] {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        "ge" => order.is_ge(),
        _ => ["ord", "true"].contains(&predicate),
    }
}

/// The scalar constant that fills a tensor, if one does.
pub fn splat_of(ir: &Ir, tensor: Value) -> Option<Attr> {
    match ir.produced_by(tensor, &linalg::FILL) {
        Some(fill) => ir.constant_of(ir.operand(fill, 0)).cloned(),
        None => ir.constant_of(tensor)?.as_dense().filter(|dense| dense.ty().element().is_scalar())?.splat_value(),
    }
}

/// The ops inside `outer` that `values` depend on, in textual order, without going past any of `known`.
pub fn slice_within(ir: &Ir, outer: Op, values: &[Value], known: &[Value]) -> Vec<Op> {
    let (mut pending, mut needed) = (values.to_vec(), HashSet::default());
    while let Some(value) = pending.pop() {
        let producer = ir.producer(value).filter(|_| ir.is_defined_inside(value, outer) && !known.contains(&value));
        if let Some(op) = producer.filter(|&op| needed.insert(op)) {
            pending.extend(ir.operands(op).iter().copied().chain(ir.captures(op)));
        }
    }
    ir.descendants(outer).into_iter().filter(|op| needed.contains(op)).collect()
}
