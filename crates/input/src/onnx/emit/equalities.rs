//! What ops demand of their operands' sizes. What cannot be proved is checked when the model runs.
//!
//! A block is one straight line, so a size that must equal another anywhere in it equals it everywhere in it. Where one
//! side is a symbol, the check moves up to its definition, or to the start of the block, and the other side takes its
//! place in the whole block.

use super::{Emitter, Tensor};
use crate::onnx::node::{bail, ensure};
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{Size, Symbol};
use tilery_dialects::{cf, tensor};
use tilery_ir::{Builder, HashMap, HashSet, InsertPoint, Location, Result, Value};

#[derive(Default)]
pub(super) struct Equalities {
    replacements: HashMap<Symbol, Size>,
    /// The replaced symbols in order, each with the place and the message of its check.
    checks: Vec<(Symbol, Location, String)>,
    /// Differences that are checked to be zero.
    checked: HashSet<Size>,
}

impl Equalities {
    /// What a block within this one starts with.
    pub fn nested(&self) -> Self {
        Self { replacements: self.replacements.clone(), checks: Vec::new(), checked: self.checked.clone() }
    }
}

impl Emitter<'_> {
    /// The size without the symbols that have been replaced.
    pub fn resolve(&self, size: &Size) -> Size {
        let replacements = &self.equalities.replacements;
        if size.symbols().all(|symbol| !replacements.contains_key(&symbol)) {
            return size.clone();
        }
        size.substitute(|symbol| replacements.get(&symbol).map_or(symbol.into(), |other| self.resolve(other)))
    }

    /// Whether the sizes are proved or checked to be equal.
    pub(super) fn known_equal(&self, lhs: &Size, rhs: &Size) -> bool {
        let (difference, checked) = (self.resolve(&(lhs - rhs)), &self.equalities.checked);
        difference.is(0) || checked.contains(&difference) || checked.contains(&-difference)
    }

    /// The positive constant that the size is checked to equal in this block, if there is one.
    pub fn required_constant(&self, size: &Size) -> Option<i64> {
        let size = self.resolve(size);
        let others = self.equalities.checked.iter().flat_map(|difference| [&size - difference, &size + difference]);
        others.filter_map(|other| other.as_constant()).filter(|&constant| constant > 0).min()
    }

    fn located(&self, message: &str) -> String {
        self.b.loc.label().map_or_else(|| message.into(), |label| format!("{label}: {message}"))
    }

    /// Fails now if the condition is known not to hold, and else checks it at run time.
    pub fn require(&mut self, condition: Value, message: &str) -> Result<()> {
        ensure!(self.b.constant_int(condition) != Some(0), "{message}");
        let message = self.located(message);
        cf::assert(&mut self.b, condition, message);
        Ok(())
    }

    pub fn require_at_most(&mut self, lhs: &Size, rhs: &Size, message: &str) -> Result<()> {
        let holds = self.compare(IntPredicate::Sle, lhs, rhs);
        self.require(holds, message)?;
        self.learn_lower_bound(&(rhs - lhs), 0);
        Ok(())
    }

    pub fn require_sizes(&mut self, dims: &[Size]) -> Result<()> {
        dims.iter().try_for_each(|size| self.require_at_most(&0.into(), size, "a size of its result is negative"))
    }

    /// The size that both are. `what` says in the plural what they measure.
    pub fn require_equal(&mut self, lhs: &Size, rhs: &Size, what: &str) -> Result<Size> {
        let (lhs, rhs) = (self.resolve(lhs), self.resolve(rhs));
        if lhs == rhs {
            return Ok(lhs);
        }
        let message = format!("{what} must be equal, but are {} and {}", self.describe(&lhs), self.describe(&rhs));
        ensure!(self.decide(IntPredicate::Eq, &lhs, &rhs) != Some(false), "{message}");
        let (early, late) = if self.order(&lhs) <= self.order(&rhs) { (&lhs, &rhs) } else { (&rhs, &lhs) };
        let learnt = self.unclamp(late, early, &message)
            || self.replace(late, early, &message)
            || self.replace(early, late, &message);
        if !learnt && self.equalities.checked.insert(&lhs - &rhs) {
            let equal = self.compare(IntPredicate::Eq, &lhs, &rhs);
            self.require(equal, &message)?;
        }
        Ok(self.resolve(if late.as_constant().is_some() { late } else { early }))
    }

    /// The tensor, which must have the sizes `dims`.
    pub fn require_shape(&mut self, tensor: &Tensor, dims: &[Size], name: &str) -> Result<Tensor> {
        let clash = |(lhs, rhs)| self.decide(IntPredicate::Eq, lhs, rhs) == Some(false);
        if tensor.rank() != dims.len() || tensor.dims.iter().zip(dims).any(clash) {
            bail!(
                "{name} must have the shape {}, not {}",
                self.describe_shape(dims),
                self.describe_shape(&tensor.dims)
            );
        }
        let what = format!("the needed and the given size of {name}");
        let dims = dims.iter().zip(&tensor.dims).map(|(lhs, rhs)| self.require_equal(lhs, rhs, &what));
        let dims = dims.collect::<Result<_>>()?;
        Ok(self.tensor(tensor.value, tensor.element, dims))
    }

    /// The size that two sizes broadcast to. An operand that does not have it then has size 1, or might.
    pub fn broadcast_size(&mut self, lhs: &Size, rhs: &Size) -> Result<Size> {
        const WHAT: &str = "the sizes of its inputs";
        let (lhs, rhs, one) = (self.resolve(lhs), self.resolve(rhs), Size::from(1));
        if lhs == rhs || rhs == one {
            return Ok(lhs);
        } else if lhs == one {
            return Ok(rhs);
        }
        let may_be_one = |size| self.decide(IntPredicate::Eq, size, &one) != Some(false);
        let (lhs_may, rhs_may) = (may_be_one(&lhs), may_be_one(&rhs));
        // A table that is sliced to a length is meant to have that length, not to be cut short to one entry.
        if !(lhs_may || rhs_may) || self.is_clamped(&lhs, &rhs) || self.is_clamped(&rhs, &lhs) {
            return self.require_equal(&lhs, &rhs, WHAT);
        }
        let message = format!("{WHAT} must be equal or 1, but are {} and {}", self.describe(&lhs), self.describe(&rhs));
        let cases =
            [(&lhs, &rhs), (&lhs, &one), (&rhs, &one)].map(|(lhs, rhs)| self.compare(IntPredicate::Eq, lhs, rhs));
        let fits = cases[1..].iter().fold(cases[0], |any, &case| self.b.binary(&arith::ORI, any, case));
        self.require(fits, &message)?;
        let (first, second) = if lhs_may && (!rhs_may || rhs < lhs) { (rhs, lhs) } else { (lhs, rhs) };
        Ok(self.choose(&first, IntPredicate::Eq, &one, &second, &first))
    }

    /// When the size's last symbol is defined. Constants come before all.
    fn order(&self, size: &Size) -> Option<usize> {
        size.symbols().map(|symbol| self.facts.symbols.get(&symbol).map_or(usize::MAX, |about| about.order)).max()
    }

    fn unclamped_symbol(&self, symbol: Symbol) -> Option<Size> {
        Some(self.resolve(self.facts.symbols.get(&symbol)?.unclamped.as_ref()?))
    }

    /// The clamps that `size` is made of, outermost first, and what it is if none of them bites.
    fn clamps(&self, size: &Size) -> (Vec<Symbol>, Size) {
        const MOST_CLAMPS: usize = 8;
        let (mut clamps, mut size) = (Vec::new(), size.clone());
        while clamps.len() < MOST_CLAMPS {
            let found = size.symbols().find_map(|symbol| Some((symbol, self.unclamped_symbol(symbol)?)));
            let Some((clamp, inner)) = found else { break };
            size = size.substitute(|symbol| if symbol == clamp { inner.clone() } else { symbol.into() });
            clamps.push(clamp);
        }
        (clamps, size)
    }

    /// Whether `size` is `wanted` but for clamps. Those of several terms do not count, since they may make up for each
    /// other, as in the sum of the pieces of an axis.
    fn is_clamped(&self, size: &Size, wanted: &Size) -> bool {
        let (clamps, unclamped) = self.clamps(size);
        let terms = size.terms().iter().filter(|(product, _)| product.iter().any(|symbol| clamps.contains(symbol)));
        unclamped == *wanted && wanted.as_constant().is_none() && terms.count() <= 1
    }

    /// If `size` is `wanted` but for clamps, requires that none of those bites.
    fn unclamp(&mut self, size: &Size, wanted: &Size, message: &str) -> bool {
        let ((clamps, _), applies) = (self.clamps(size), self.is_clamped(size, wanted));
        for clamp in clamps.into_iter().filter(|_| applies) {
            if let Some(inner) = self.unclamped_symbol(clamp) {
                self.record(clamp, inner, message);
            }
        }
        applies
    }

    fn replace(&mut self, old: &Size, new: &Size, message: &str) -> bool {
        let Some(symbol) = old.as_symbol().filter(|&symbol| new.symbols().all(|other| other != symbol)) else {
            return false;
        };
        let (new_order, old_order) = (self.order(new), self.order(old));
        let possible = new_order.is_some() && new_order <= old_order && old_order != Some(usize::MAX);
        if possible {
            self.record(symbol, new.clone(), message);
        }
        possible
    }

    fn record(&mut self, symbol: Symbol, size: Size, message: &str) {
        if !self.equalities.replacements.contains_key(&symbol) {
            let message = self.located(message);
            self.equalities.replacements.insert(symbol, size);
            self.equalities.checks.push((symbol, self.b.loc.clone(), message));
        }
    }

    pub(super) fn apply_equalities(&mut self) {
        for (symbol, location, message) in std::mem::take(&mut self.equalities.checks) {
            let (Symbol::Value(source) | Symbol::Dim(source, _)) = symbol;
            let olds: Vec<Value> = match symbol {
                Symbol::Value(value) => vec![value],
                Symbol::Dim(_, axis) => {
                    let b = &self.b;
                    let reads =
                        |&op: &_| b.is(op, &tensor::DIM) && b.constant_int(b.operand(op, 1)) == Some(axis as i64);
                    b.users(source).into_iter().filter(reads).map(|op| b.result(op)).collect()
                }
            };
            let block = self.block();
            let point = match self.b.defining_block(source) == Some(block) {
                true => InsertPoint::after_value(&self.b, source),
                false => InsertPoint::start(&self.b, block),
            };
            let mut b = Builder::new(&mut self.b, point, location);
            let new = self.equalities.replacements[&symbol].materialize(&mut b);
            olds.into_iter()
                .for_each(|old| b.replace_uses_if(old, new, |ir, used| ir.ancestor_in(used.op, block).is_some()));
            let actual = Size::from(symbol).materialize(&mut b);
            let equal = b.cmpi(IntPredicate::Eq, actual, new);
            cf::assert(&mut b, equal, message);
        }
    }
}
