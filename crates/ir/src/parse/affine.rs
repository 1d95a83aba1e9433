//! Parses affine maps.

use super::{Operand, Parser};
use crate::{AffineExpr, AffineMap, AffineOperator, Result};
use std::cell::RefCell;

#[derive(Default)]
struct Names<'a> {
    dims: Vec<&'a str>,
    symbols: Vec<&'a str>,
    /// Where values stand in the expressions themselves: the dimensions and the symbols that were met so far.
    operands: Option<RefCell<[Vec<Operand>; 2]>>,
}

impl<'a> Parser<'a> {
    /// `(d0, d1)[s0] -> (d0 + s0, d1)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let dims = self.delimited("(", ")", Self::word)?;
        let symbols = if self.at("[") { self.delimited("[", "]", Self::word)? } else { Vec::new() };
        let names = Names { dims, symbols, operands: None };
        self.expect("->")?;
        let results = self.delimited("(", ")", |parser| parser.affine_sum(&names))?;
        Ok(AffineMap { dims: names.dims.len(), symbols: names.symbols.len(), results })
    }

    /// `[%i + 1, symbol(%n)]`: a map, and its dimensions followed by its symbols.
    pub fn affine_subscripts(&mut self) -> Result<(AffineMap, Vec<Operand>)> {
        let names = Names { operands: Some(RefCell::default()), ..Names::default() };
        let results = self.delimited("[", "]", |parser| parser.affine_sum(&names))?;
        let [dims, symbols] = names.operands.unwrap_or_default().into_inner();
        Ok((AffineMap { dims: dims.len(), symbols: symbols.len(), results }, [dims, symbols].concat()))
    }

    fn affine_operand(&mut self, [dims, symbols]: &mut [Vec<Operand>; 2]) -> Result<AffineExpr> {
        let is_symbol = self.eat("symbol");
        if is_symbol {
            self.expect("(")?;
        }
        let (operand, known) = (self.operand()?, if is_symbol { symbols } else { dims });
        let position = known.iter().position(|&other| self.same_operand(operand, other)).unwrap_or(known.len());
        known.extend((position == known.len()).then_some(operand));
        if is_symbol { self.expect(")").map(|()| AffineExpr::symbol(position)) } else { Ok(AffineExpr::dim(position)) }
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
        let dims = names.operands.as_ref().map_or(names.dims.len(), |operands| operands.borrow()[0].len());
        let has_dims = |expr: &AffineExpr| (0..dims).any(|dim| expr.uses_dim(dim));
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
        if let Some(operands) = &names.operands {
            return self.affine_operand(&mut operands.borrow_mut());
        }
        let (start, word) = (self.offset, self.word()?);
        let position = |list: &[&str]| list.iter().position(|name| *name == word);
        (position(&names.dims).map(AffineExpr::dim))
            .or_else(|| position(&names.symbols).map(AffineExpr::symbol))
            .ok_or_else(|| self.error_at(start, format!("'{word}' is not a dimension or symbol of this map")))
    }
}
