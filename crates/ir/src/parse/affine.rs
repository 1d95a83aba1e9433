//! Parses affine maps.

use super::Parser;
use crate::{AffineExpr, AffineMap, AffineOperator, Result};

struct Names<'a> {
    dims: Vec<&'a str>,
    symbols: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    /// `(d0, d1)[s0] -> (d0 + s0, d1)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let dims = self.delimited("(", ")", Self::word)?;
        let symbols = if self.at("[") { self.delimited("[", "]", Self::word)? } else { Vec::new() };
        let names = Names { dims, symbols };
        self.expect("->")?;
        let results = self.delimited("(", ")", |parser| parser.affine_sum(&names))?;
        Ok(AffineMap { dims: names.dims.len(), symbols: names.symbols.len(), results })
    }

    fn affine_sum(&mut self, names: &Names) -> Result<AffineExpr> {
        let mut sum = self.affine_product(names)?;
        loop {
            if self.eat("+") {
                sum = sum + self.affine_product(names)?;
            } else if self.eat("-") {
                sum = sum - self.affine_product(names)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn affine_product(&mut self, names: &Names) -> Result<AffineExpr> {
        use AffineOperator::{CeilDiv, FloorDiv, Mod, Mul};
        let lhs = self.affine_factor(names)?;
        let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        self.affine_product_tail(lhs, &operators, names)
    }

    fn affine_product_tail(
        &mut self,
        lhs: AffineExpr,
        operators: &[(&str, AffineOperator)],
        names: &Names,
    ) -> Result<AffineExpr> {
        let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) else { return Ok(lhs) };
        let (start, rhs) = (self.offset, self.affine_factor(names)?);
        let has_dims = |expr: &AffineExpr| (0..names.dims.len()).any(|dim| expr.uses_dim(dim));
        if has_dims(&rhs) && (operator != AffineOperator::Mul || has_dims(&lhs)) {
            return Err(self.error_at(start, "this is not affine: the operand must be a constant or a symbol"));
        }
        if operator != AffineOperator::Mul && rhs.as_constant().is_some_and(|divisor| divisor <= 0) {
            return Err(self.error_at(start, "a divisor in an affine map must be positive"));
        }
        self.nested(|parser| parser.affine_product_tail(AffineExpr::binary(operator, lhs, rhs), operators, names))
    }

    fn affine_factor(&mut self, names: &Names) -> Result<AffineExpr> {
        if self.at_number() {
            return self.integer().map(AffineExpr::constant);
        }
        if self.eat("-") {
            return Ok(self.nested(|parser| parser.affine_factor(names))? * -1);
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(names))?;
            self.expect(")")?;
            return Ok(inner);
        }
        let (start, word) = (self.offset, self.word()?);
        let position = |list: &[&str]| list.iter().position(|name| *name == word);
        (position(&names.dims).map(AffineExpr::dim))
            .or_else(|| position(&names.symbols).map(AffineExpr::symbol))
            .ok_or_else(|| self.error_at(start, format!("'{word}' is not a dimension or symbol of this map")))
    }
}
