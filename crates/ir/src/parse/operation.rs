//! Parses ops, blocks and regions.

use super::{Argument, OpState, Operand, Parser};
use crate::ports::SEGMENTS;
use crate::registry::unregistered_op;
use crate::{
    Attr, Attrs, Block, Builder, Error, InsertPoint, Location, Op, OpDef, Region, Result, Traits, Type, Value,
};

pub(super) const SEE_THE_LIST: &str = "`tilery opt --list` shows every op, attribute and type that Tilery knows";

/// An op that is fully read.
struct Parts {
    def: &'static OpDef,
    operands: Vec<Value>,
    results: Vec<Type>,
    attrs: Attrs,
    regions: Vec<Region>,
    successors: Vec<Block>,
}

impl Parser<'_> {
    pub(super) fn operation(&mut self, point: InsertPoint) -> Result<()> {
        let mut names: Vec<(Operand, usize)> = Vec::new();
        if self.at("%") {
            names = self.separated(|parser| {
                let name = parser.operand()?;
                Ok((name, if parser.eat(":") { parser.integer()?.clamp(0, u32::MAX.into()) as usize } else { 1 }))
            })?;
            self.expect("=")?;
        }
        let (start, named) = (self.offset, names.iter().map(|(_, count)| count).sum());
        let parts = if self.at("\"") { self.generic_op()? } else { self.custom_op(named)? };
        if !names.is_empty() && named != parts.results.len() {
            let message =
                format!("'{}' has {} results here, but {named} are named", parts.def.name, parts.results.len());
            return Err(self.error_at(start, message));
        }
        let op = self.ir.new_op(parts.def, parts.results, parts.attrs, self.location_at(start));
        self.ir.set_operands(op, &parts.operands);
        self.ir.set_successors(op, &parts.successors);
        parts.regions.into_iter().for_each(|region| self.ir.attach_region(op, region));
        self.ir.move_op(op, point);
        self.drop_textual_terminators(op);
        if self.at("loc") {
            self.deferred_locations.push((op, self.offset));
            self.skip_location()?;
        }
        let mut results = self.ir.results(op).to_vec();
        names.into_iter().try_for_each(|(name, count)| self.define(name, &results.drain(..count).collect::<Vec<_>>()))
    }

    fn drop_textual_terminators(&mut self, op: Op) {
        let Some(terminator) = self.ir.def(op).textual_terminator() else { return };
        let ends = self.ir.child_blocks(op).filter_map(|block| self.ir.last_op(block));
        let bare = |end: Op| self.ir.operands(end).is_empty() && self.ir.results(end).is_empty();
        for end in ends.filter(|&end| self.ir.is(end, terminator) && bare(end)).collect::<Vec<_>>() {
            self.deferred_locations.retain(|&(located, _)| located != end);
            self.ir.erase(end);
        }
    }

    /// Reports the op at `start`, and every other unknown one that begins a later line.
    fn unknown_ops(&self, start: usize, name: &str) -> Error {
        let mut unknown = vec![(start, name)];
        for &line_start in self.line_starts.iter().filter(|&&line| line > start && line < self.text.len()) {
            let mut rest = self.text[line_start..].lines().next().unwrap_or_default().trim_start();
            if rest.starts_with('%') {
                rest = rest.split_once('=').map_or("", |(_, after)| after.trim_start());
            }
            let bare = rest.strip_prefix('"').unwrap_or(rest);
            let (name, after) = bare
                .split_at(bare.find(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).unwrap_or(bare.len()));
            let is_op = name.starts_with(|c: char| c.is_ascii_alphabetic())
                && name.contains('.')
                && !after.trim_start_matches(['"', ' ']).starts_with(['=', ',', '}']);
            if is_op && !self.registry.ops.contains_key(name) && unknown.iter().all(|(_, known)| *known != name) {
                unknown.push((rest.as_ptr() as usize - self.text.as_ptr() as usize, name));
            }
        }
        let errors =
            unknown.iter().map(|(offset, name)| self.error_at(*offset, format!("the op '{name}' is not supported")));
        Error::all(errors).expect_err("there is at least one").help(SEE_THE_LIST)
    }

    fn generic_op(&mut self) -> Result<Parts> {
        let (start, name) = (self.offset, self.string()?);
        let def = match self.registry.ops.get(name.as_str()) {
            Some(def) => def,
            None if self.options.allow_unregistered => unregistered_op(&name),
            None => return Err(self.unknown_ops(start, &name)),
        };
        let operands = self.delimited("(", ")", Self::operand)?;
        let successors = if self.at("[") { self.delimited("[", "]", Self::successor)? } else { Vec::new() };
        let mut attrs = Attrs::default();
        if self.eat("<") {
            attrs = self.attr_dict()?;
            self.expect(">")?;
        }
        let regions =
            if self.at("(") { self.delimited("(", ")", |parser| parser.region_body(def, None))? } else { Vec::new() };
        attrs.extend(self.optional_attr_dict()?);
        self.expect(":")?;
        let (type_start, (types, results)) = (self.offset, self.functional_type()?);
        let operands = self.resolve_all(&operands, &types, type_start)?;
        Ok(Parts { def, operands, results, attrs, regions, successors })
    }

    fn resolve_all(&mut self, operands: &[Operand], types: &[Type], offset: usize) -> Result<Vec<Value>> {
        if operands.len() != types.len() {
            return Err(self.error_at(
                offset,
                format!("there are {} operands, but {} types for them", operands.len(), types.len()),
            ));
        }
        operands.iter().zip(types).map(|(&operand, ty)| self.resolve(operand, ty)).collect()
    }

    fn custom_op(&mut self, result_count: usize) -> Result<Parts> {
        let start = self.offset;
        let name = self.word().map_err(|_| self.expected("an op"))?;
        let mut prefixes = self.default_dialects.iter().rev().chain(&["builtin"]);
        let ops = &self.registry.ops;
        let def = ops.get(name).or_else(|| prefixes.find_map(|dialect| ops.get(format!("{dialect}.{name}").as_str())));
        let def = *def.ok_or_else(|| self.unknown_ops(start, name))?;
        let format =
            def.compiled_format().ok_or_else(|| self.error_at(start, format!("'{name}' has only the generic form")))?;
        let mut state = OpState::new(def, result_count);
        self.op_elements(&format.elements, &mut state)?;

        let mut operands = Vec::new();
        for (port, group) in def.operands.iter().zip(&state.operands) {
            operands.extend(self.resolve_all(
                group,
                &state.inferred_types(port.name),
                group.first().map_or(start, |first| first.offset),
            )?);
        }
        let results = def.results.iter().flat_map(|port| state.inferred_types(port.name)).collect();
        if def.has_operand_segments() {
            state.attrs.set(SEGMENTS, Attr::i32_array(state.operands.iter().map(|group| group.len() as i64)));
        }
        let mut regions = Vec::new();
        for (index, group) in state.regions.iter().enumerate() {
            regions.extend(group);
            if group.is_empty() && !(def.variadic_regions && index + 1 == def.regions.len()) {
                regions.push(self.ir.new_region());
            }
        }
        Ok(Parts { def, operands, results, attrs: state.attrs, regions, successors: state.successors })
    }

    /// A region of an op in custom form. `args` are the entry block's, if the op's syntax declared them.
    pub fn region(&mut self, def: &'static OpDef, args: Option<&[Argument]>) -> Result<Region> {
        let start = self.offset;
        let region = self.region_body(def, args)?;
        if self.ir.blocks(region).is_empty() && (def.implicit_terminator.is_some() || def.has(Traits::NO_TERMINATOR)) {
            self.ir.append_block(region, &[]);
        }
        if let Some((terminator, &block)) = def.implicit_terminator.zip(self.ir.blocks(region).last())
            && def.textual_terminator().is_none()
            && self.ir.last_op(block).is_none_or(|last| !self.ir.has(last, Traits::TERMINATOR))
        {
            let location: Location = self.location_at(start);
            Builder::new(&mut self.ir, InsertPoint::End(block), location).op(terminator).build();
        }
        Ok(region)
    }

    fn region_body(&mut self, def: &'static OpDef, args: Option<&[Argument]>) -> Result<Region> {
        self.expect("{")?;
        self.scopes.enter(def.has(Traits::ISOLATED));
        self.default_dialects.push(def.default_dialect);
        let region = self.ir.new_region();
        let args = args.unwrap_or_default();
        let mut current = None;
        if !args.is_empty() || !(self.at("^") || self.at("}")) {
            let entry = self.ir.append_block(region, &[]);
            self.define_arguments(entry, args)?;
            current = Some(entry);
        }
        while !self.eat("}") {
            match current {
                Some(_) if self.rest().is_empty() => return Err(self.expected("'}'")),
                Some(block) if !self.at("^") => self.nested(|parser| parser.operation(InsertPoint::End(block)))?,
                _ => {
                    let block = self.define_block()?;
                    self.ir.move_block(block, region, None);
                    let args = if self.at("(") { self.delimited("(", ")", Self::argument)? } else { Vec::new() };
                    self.define_arguments(block, &args)?;
                    self.expect(":")?;
                    current = Some(block);
                }
            }
        }
        self.default_dialects.pop();
        self.leave_scope()?;
        Ok(region)
    }

    fn define_arguments(&mut self, block: Block, args: &[Argument]) -> Result<()> {
        args.iter().try_for_each(|arg| {
            let value = self.ir.add_arg(block, arg.ty.clone());
            self.define(arg.name, &[value])
        })
    }
}
