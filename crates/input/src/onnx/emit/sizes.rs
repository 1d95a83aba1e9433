//! Arithmetic on sizes beyond polynomials. A result that cannot be worked out becomes a symbol with known bounds.

use super::Emitter;
use tilery_dialects::arith::{self, ArithBuilder, IntPredicate};
use tilery_dialects::symbolic::{Shapes, Size, Symbol};
use tilery_ir::{HashMap, OpDef, Type, Value};

/// How many upper bounds a proof may chain.
const PROOF_DEPTH: usize = 3;
const LONGEST_NAME: usize = 80;
/// Each product of sizes may square their length, so a longer one is taken as a symbol of its own.
const MOST_FACTORS: usize = 128;

#[derive(Clone, Default)]
pub(super) struct Facts {
    shapes: Shapes,
    /// The same op on the same sizes gives the same symbol.
    computed: HashMap<(String, Vec<Size>), Size>,
    scalars: HashMap<Value, Size>,
    pub symbols: HashMap<Symbol, About>,
    /// Of polynomials that have no constant term.
    lower_bounds: HashMap<Size, i64>,
}

#[derive(Clone, Default)]
pub(super) struct About {
    name: String,
    /// A symbol is defined after all those with a lower order. The inputs' dimensions have order 0.
    pub order: usize,
    upper_bounds: Vec<Size>,
    /// For a size that is kept within a limit, what it is when the limit is not reached.
    pub unclamped: Option<Size>,
}

/// How many symbols stand in products with others.
pub fn factors(size: &Size) -> usize {
    size.terms().iter().map(|(product, _)| product.len()).filter(|&count| count > 1).sum()
}

/// The terms with symbols, and the constant.
fn split(size: &Size) -> (Size, i64) {
    let constant = size.terms().iter().find(|term| term.0.is_empty()).map_or(0, |term| term.1);
    (size.clone() - constant, constant)
}

impl Emitter<'_> {
    pub fn name_dimension(&mut self, symbol: Symbol, name: String) -> Size {
        self.facts.symbols.insert(symbol, About { name, ..About::default() });
        self.learn_lower_bound(&symbol.into(), 0);
        symbol.into()
    }

    /// A size that arrives from a branch or a loop.
    pub(super) fn new_size(&mut self, symbol: Symbol) -> Size {
        let about = About { name: "?".into(), order: self.facts.symbols.len() + 1, ..About::default() };
        self.facts.symbols.insert(symbol, about);
        self.learn_lower_bound(&symbol.into(), 0);
        symbol.into()
    }

    pub(super) fn learn_upper_bound(&mut self, symbol: &Size, bound: Size) {
        if let Some(about) = self.about(symbol) {
            about.upper_bounds.push(bound);
        }
    }

    /// A size in the model's own words.
    pub fn describe(&self, size: &Size) -> String {
        let name = |symbol: &Symbol| self.facts.symbols.get(symbol).map_or("?".into(), |about| about.name.clone());
        let term = |(product, factor): &(Vec<Symbol>, i64)| {
            let factor = (*factor != 1 || product.is_empty()).then(|| factor.to_string());
            factor.into_iter().chain(product.iter().map(name)).collect::<Vec<_>>().join("*")
        };
        let terms: Vec<String> = size.terms().iter().rev().map(term).collect();
        if terms.is_empty() { "0".into() } else { terms.join(" + ").replace("+ -1*", "- ").replace("+ -", "- ") }
    }

    pub fn describe_shape(&self, dims: &[Size]) -> String {
        format!("[{}]", dims.iter().map(|size| self.describe(size)).collect::<Vec<_>>().join(", "))
    }

    pub fn index(&mut self, size: &Size) -> Value {
        size.materialize(&mut self.b)
    }

    /// What a signed integer on the host is.
    pub fn size_of(&mut self, scalar: Value) -> Size {
        let size = match self.facts.scalars.get(&scalar) {
            Some(known) => known.clone(),
            None => {
                let index = self.b.cast(&arith::INDEX_CAST, scalar, &Type::Index);
                self.symbol_for(index, "?".into())
            }
        };
        self.facts.scalars.insert(scalar, size.clone());
        self.resolve(&size)
    }

    /// The size as an integer of `ty`, which [`Emitter::size_of`] sees through: sizes are taken to fit.
    pub fn scalar_of(&mut self, size: &Size, ty: &Type) -> Value {
        let index = self.index(size);
        let scalar = self.b.cast(&arith::INDEX_CAST, index, ty);
        if size.as_constant().is_none() && factors(size) <= MOST_FACTORS {
            self.facts.scalars.insert(scalar, size.clone());
        }
        scalar
    }

    /// Whether this looks less like a size, which is taken to fit into `bits`, than like a hash, which is meant not to.
    pub fn may_wrap(&self, size: &Size, bits: u32) -> bool {
        let is_large = |(product, factor): &(Vec<Symbol>, i64)| {
            factor.unsigned_abs() >> if product.is_empty() { bits - 2 } else { bits * 5 / 8 } != 0
        };
        let is_data = |symbol: Symbol| bits < 64 && self.lower_bound(&symbol.into()).is_none();
        size.as_constant().is_none() && (size.terms().iter().any(is_large) || size.symbols().any(is_data))
    }

    fn symbol_for(&mut self, index: Value, name: String) -> Size {
        let size = self.facts.shapes.size(&self.b, index);
        if size == Size::symbol(index) {
            // A formula over unknowns explains nothing.
            let name = if name.len() > LONGEST_NAME || name.contains('?') { "?".into() } else { name };
            let about = About { name, order: self.facts.symbols.len() + 1, ..About::default() };
            self.facts.symbols.entry(Symbol::Value(index)).or_insert(about);
        }
        size
    }

    /// The result of `build`, which `word` names and which must depend on nothing but the operands.
    fn computed(&mut self, word: &str, operands: &[&Size], build: impl FnOnce(&mut Self, &[Value]) -> Value) -> Size {
        let key = (word.to_string(), operands.iter().map(|size| self.resolve(size)).collect::<Vec<_>>());
        if let Some(known) = self.facts.computed.get(&key) {
            return known.clone();
        }
        let values: Vec<Value> = key.1.iter().map(|size| self.index(size)).collect();
        let names: Vec<String> = key.1.iter().map(|size| self.describe(size)).collect();
        let index = build(self, &values);
        let size = self.symbol_for(index, format!("{word}({})", names.join(", ")));
        self.facts.computed.insert(key, size.clone());
        size
    }

    fn binary(&mut self, word: &str, def: &'static OpDef, lhs: &Size, rhs: &Size) -> Size {
        self.computed(word, &[lhs, rhs], |e, values| e.b.apply(def, values))
    }

    fn about(&mut self, size: &Size) -> Option<&mut About> {
        self.facts.symbols.get_mut(&size.as_symbol()?)
    }

    pub(super) fn learn_lower_bound(&mut self, size: &Size, bound: i64) {
        let (varying, constant) = split(size);
        let known = self.facts.lower_bounds.entry(varying).or_insert(i64::MIN);
        *known = bound.saturating_sub(constant).max(*known);
    }

    fn lower_bound(&self, size: &Size) -> Option<i64> {
        self.bound_within(size, PROOF_DEPTH).max(self.bound_within(&self.resolve(size), PROOF_DEPTH))
    }

    fn bound_within(&self, size: &Size, depth: usize) -> Option<i64> {
        let (varying, constant) = split(size);
        let learnt = |size: &Size| self.facts.lower_bounds.get(size).copied();
        let by_terms = varying.terms().iter().try_fold(0i64, |sum, (product, factor)| {
            let mut bounds = product.iter().map(|&symbol| learnt(&symbol.into()).filter(|&bound| bound >= 0));
            sum.checked_add(
                bounds.try_fold(Some(*factor).filter(|&factor| factor > 0)?, |term, bound| term.checked_mul(bound?))?,
            )
        });
        let subtracted =
            varying.terms().iter().filter(|(product, factor)| depth > 0 && product.len() == 1 && *factor < 0);
        let by_upper_bounds = subtracted.filter_map(|(product, factor)| {
            let bounds = self.facts.symbols.get(&product[0])?.upper_bounds.iter();
            bounds
                .filter_map(|bound| self.bound_within(&((bound.clone() - product[0]) * *factor + &varying), depth - 1))
                .max()
        });
        by_upper_bounds.chain(by_terms).chain(learnt(&varying)).max()?.checked_add(constant)
    }

    /// Whether `lhs <= rhs` is certain.
    pub fn proves_at_most(&self, lhs: &Size, rhs: &Size) -> bool {
        match (lhs.as_constant(), rhs.as_constant()) {
            (Some(lhs), Some(rhs)) => lhs <= rhs,
            (Some(lhs), None) if lhs < 0 => self.lower_bound(rhs).is_some_and(|bound| lhs <= bound),
            // The difference from a constant near the end of the range could wrap.
            (_, Some(rhs)) if rhs < i64::MIN / 2 => false,
            _ => self.lower_bound(&(rhs - lhs)).is_some_and(|bound| bound >= 0),
        }
    }

    pub fn proves_natural(&self, size: &Size) -> bool {
        self.proves_at_most(&0.into(), size)
    }

    fn proves_less(&self, lhs: &Size, rhs: &Size) -> bool {
        !lhs.is(i64::MAX) && self.proves_at_most(&(lhs.clone() + 1), rhs)
    }

    /// The answer to a signed comparison, if it is certain.
    pub fn decide(&self, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> Option<bool> {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        match predicate {
            IntPredicate::Eq => {
                either(self.resolve(lhs) == self.resolve(rhs), self.proves_less(lhs, rhs) || self.proves_less(rhs, lhs))
            }
            IntPredicate::Slt => either(self.proves_less(lhs, rhs), self.proves_at_most(rhs, lhs)),
            IntPredicate::Sle => either(self.proves_at_most(lhs, rhs), self.proves_less(rhs, lhs)),
            IntPredicate::Ne => self.decide(IntPredicate::Eq, lhs, rhs).map(|equal| !equal),
            IntPredicate::Sgt => self.decide(IntPredicate::Slt, rhs, lhs),
            IntPredicate::Sge => self.decide(IntPredicate::Sle, rhs, lhs),
            _ => None,
        }
    }

    /// A signed comparison as an `i1`.
    pub fn compare(&mut self, predicate: IntPredicate, lhs: &Size, rhs: &Size) -> Value {
        if let Some(known) = self.decide(predicate, lhs, rhs) {
            return self.b.constant(known);
        }
        let (lhs, rhs) = (self.index(lhs), self.index(rhs));
        self.b.cmpi(predicate, lhs, rhs)
    }

    /// `then` if `lhs` and `rhs` compare so, and else `otherwise`.
    pub fn choose(&mut self, lhs: &Size, predicate: IntPredicate, rhs: &Size, then: &Size, otherwise: &Size) -> Size {
        match self.decide(predicate, lhs, rhs) {
            Some(true) => then.clone(),
            None if then != otherwise => {
                let word = format!("if_{}", predicate.word());
                let chosen = self.computed(&word, &[lhs, rhs, then, otherwise], |e, values| {
                    let condition = e.b.cmpi(predicate, values[0], values[1]);
                    e.b.select(condition, values[2], values[3])
                });
                if let Some(bound) = self.lower_bound(then).min(self.lower_bound(otherwise)) {
                    self.learn_lower_bound(&chosen, bound);
                }
                chosen
            }
            _ => otherwise.clone(),
        }
    }

    /// The smaller of the two. `size` is the one that is expected to be.
    pub fn at_most(&mut self, size: &Size, limit: &Size) -> Size {
        if self.proves_at_most(size, limit) {
            return size.clone();
        } else if self.proves_at_most(limit, size) {
            return limit.clone();
        }
        let least = self.binary("min", &arith::MINSI, size, limit);
        if let Some(bound) = self.lower_bound(size).min(self.lower_bound(limit)) {
            self.learn_lower_bound(&least, bound);
        }
        if let Some(about) = self.about(&least) {
            (about.upper_bounds, about.unclamped) = (vec![size.clone(), limit.clone()], Some(size.clone()));
        }
        least
    }

    /// The larger of the two. `size` is the one that is expected to be.
    pub fn at_least(&mut self, size: &Size, limit: &Size) -> Size {
        if self.proves_at_most(limit, size) {
            return size.clone();
        } else if self.proves_at_most(size, limit) {
            return limit.clone();
        }
        let most = self.binary("max", &arith::MAXSI, size, limit);
        if let Some(bound) = self.lower_bound(size).max(self.lower_bound(limit)) {
            self.learn_lower_bound(&most, bound);
        }
        if let Some(about) = self.about(&most) {
            about.unclamped = Some(size.clone());
        }
        most
    }

    /// Rounds down. The divisor is positive.
    pub fn floor_div(&mut self, size: &Size, divisor: i64) -> Size {
        // Whole multiples are taken out, so that quotients that differ by a constant share a symbol.
        let (varying, constant) = split(size);
        let whole = constant.div_euclid(divisor);
        if let Some(exact) = varying.exact_div(&divisor.into()) {
            return exact + whole;
        }
        let rest = varying + constant.rem_euclid(divisor);
        let quotient = self.binary("div", &arith::FLOORDIVSI, &rest, &divisor.into());
        if let Some(bound) = self.lower_bound(&rest) {
            self.learn_lower_bound(&quotient, bound.div_euclid(divisor));
        }
        if let Some(about) = self.proves_natural(&rest).then(|| self.about(&quotient)).flatten() {
            about.upper_bounds = vec![rest];
        }
        quotient + whole
    }

    /// Rounds up. The divisor is not zero.
    pub fn ceil_div(&mut self, size: &Size, divisor: &Size) -> Size {
        match (size.as_constant(), divisor.as_constant()) {
            (Some(size), Some(divisor @ 1..)) => (size.div_euclid(divisor) + i64::from(size % divisor != 0)).into(),
            (_, Some(divisor @ 1..=0xffff_ffff)) => self.floor_div(&(size.clone() + (divisor - 1)), divisor),
            (_, Some(divisor @ -0xffff_ffff..=-1)) => self.ceil_div(&-size.clone(), &(-divisor).into()),
            _ => self.binary("ceildiv", &arith::CEILDIVSI, size, divisor),
        }
    }

    /// Rounds towards zero.
    pub fn divide(&mut self, size: &Size, divisor: &Size) -> Size {
        let natural = self.proves_natural(size) && self.proves_natural(divisor);
        match (size.exact_div(divisor), divisor.as_constant()) {
            (Some(exact), _) => exact,
            (None, Some(divisor @ 1..)) if natural => self.floor_div(size, divisor),
            _ => {
                let quotient = self.binary("quotient", &arith::DIVSI, size, divisor);
                if natural {
                    self.learn_lower_bound(&quotient, 0);
                }
                quotient
            }
        }
    }
}
