//! Names of values and blocks, which may be used before they are defined.

use super::Parser;
use crate::{Attrs, Block, HashMap, Result, Type, Value, ValueOrigin};

/// A use of a value, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// Where the `%` is, and how long the name after it.
    pub(super) offset: usize,
    length: usize,
    number: usize,
}

/// The declaration of a region's entry argument.
#[derive(Clone)]
pub struct Argument {
    pub name: Operand,
    pub ty: Type,
    pub attrs: Attrs,
}

#[derive(Default)]
struct Scope<'a> {
    isolated: bool,
    values: HashMap<&'a str, Vec<Value>>,
    /// Each block, and the first mention of one that is not defined yet.
    blocks: HashMap<&'a str, (Block, Option<usize>)>,
    /// Stand-ins for values not defined yet, with their first mention.
    pending: HashMap<(&'a str, usize), (Value, usize)>,
}

#[derive(Default)]
pub(super) struct Scopes<'a>(Vec<Scope<'a>>);

impl<'a> Scopes<'a> {
    pub fn enter(&mut self, isolated: bool) {
        self.0.push(Scope { isolated, ..Scope::default() });
    }

    fn innermost(&mut self) -> &mut Scope<'a> {
        self.0.last_mut().expect("a scope is open")
    }

    fn isolation_start(&self) -> usize {
        self.0.iter().rposition(|scope| scope.isolated).unwrap_or(0)
    }

    fn pending(&mut self) -> &mut HashMap<(&'a str, usize), (Value, usize)> {
        let start = self.isolation_start();
        &mut self.0[start].pending
    }

    fn find(&self, name: &str) -> Option<&[Value]> {
        self.0[self.isolation_start()..].iter().rev().find_map(|scope| scope.values.get(name)).map(Vec::as_slice)
    }
}

impl<'a> Parser<'a> {
    pub fn operand_name(&self, operand: Operand) -> &'a str {
        &self.text[operand.offset + 1..][..operand.length]
    }

    /// Whether two operands name the same value.
    pub fn same_operand(&self, a: Operand, b: Operand) -> bool {
        self.operand_name(a) == self.operand_name(b) && a.number == b.number
    }

    pub fn operand(&mut self) -> Result<Operand> {
        let offset = self.offset;
        let length = self.sigil_name('%')?.len();
        let numbered = self.offset == offset + 1 + length && self.eat("#");
        Ok(Operand { offset, length, number: if numbered { self.integer()? as usize } else { 0 } })
    }

    /// Any number of operands between commas. A comma that no operand follows is left unread.
    pub fn operand_list(&mut self) -> Result<Vec<Operand>> {
        let mut operands = Vec::new();
        let mut end = self.offset;
        while self.at("%") {
            operands.push(self.operand()?);
            end = self.offset;
            if !self.eat(",") {
                break;
            }
        }
        self.offset = end;
        Ok(operands)
    }

    /// `%name: type`, with optional attributes and location.
    pub fn argument(&mut self) -> Result<Argument> {
        let name = self.operand()?;
        self.expect(":")?;
        let argument = Argument { name, ty: self.ty()?, attrs: self.optional_attr_dict()? };
        self.skip_location()?;
        Ok(argument)
    }

    /// Block arguments keep no location.
    pub fn skip_location(&mut self) -> Result<()> {
        if self.eat("loc") {
            self.balanced()?;
        }
        Ok(())
    }

    pub(super) fn resolve(&mut self, operand: Operand, ty: &Type) -> Result<Value> {
        let name = self.operand_name(operand);
        let value = match self.scopes.find(name) {
            Some(values) => *values
                .get(operand.number)
                .ok_or_else(|| self.error_at(operand.offset, format!("%{name} has only {} results", values.len())))?,
            None => {
                let stand_in = || (self.ir.new_value(ty.clone(), ValueOrigin::Pending), operand.offset);
                self.scopes.pending().entry((name, operand.number)).or_insert_with(stand_in).0
            }
        };
        self.check_type(name, value, ty, operand.offset).map(|()| value)
    }

    fn check_type(&self, name: &str, value: Value, used_as: &Type, offset: usize) -> Result<()> {
        let ty = self.ir.ty(value);
        if ty == used_as {
            Ok(())
        } else {
            Err(self.error_at(offset, format!("%{name} is {ty}, but is used as {used_as}")))
        }
    }

    pub(super) fn define(&mut self, operand: Operand, values: &[Value]) -> Result<()> {
        let name = self.operand_name(operand);
        if self.scopes.find(name).is_some() {
            return Err(self.error_at(operand.offset, format!("%{name} is defined a second time")));
        }
        for (number, &value) in values.iter().enumerate() {
            if let Some((stand_in, offset)) = self.scopes.pending().remove(&(name, number)) {
                self.check_type(name, value, self.ir.ty(stand_in), offset)?;
                self.ir.replace_uses(stand_in, value);
            }
        }
        self.scopes.innermost().values.insert(name, values.to_vec());
        Ok(())
    }

    /// A mention of `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        let (start, name) = (self.offset, self.sigil_name('^')?);
        Ok(self.scopes.innermost().blocks.entry(name).or_insert_with(|| (self.ir.new_block(&[]), Some(start))).0)
    }

    /// The label `^name` that starts a block.
    pub(super) fn define_block(&mut self) -> Result<Block> {
        let (start, name) = (self.offset, self.sigil_name('^')?);
        let entry = self.scopes.innermost().blocks.entry(name).or_insert_with(|| (self.ir.new_block(&[]), Some(start)));
        match (entry.0, entry.1.take()) {
            (block, Some(_)) => Ok(block),
            (_, None) => Err(self.error_at(start, format!("^{name} is defined a second time"))),
        }
    }

    pub(super) fn leave_scope(&mut self) -> Result<()> {
        let scope = self.scopes.0.pop().expect("a scope is open");
        let values = scope.pending.iter().map(|((name, _), (_, offset))| (*offset, '%', *name));
        let blocks = scope.blocks.iter().filter_map(|(name, (_, offset))| Some(((*offset)?, '^', *name)));
        match values.chain(blocks).min() {
            Some((offset, sigil, name)) => Err(self.error_at(offset, format!("{sigil}{name} is not defined"))),
            None => Ok(()),
        }
    }
}
