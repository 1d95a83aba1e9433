//! Parses ops, attributes and types by their declarative formats.

use super::{OpState, Parser};
use crate::definition::{Arity, AttrKind};
use crate::format::Element;
use crate::verify::check_attr;
use crate::{Attr, Attrs, Parametric, ParametricDef, Result, Type};
use std::sync::Arc;

/// The first element that is not mere spacing.
fn leading(elements: &[Element]) -> Option<&Element> {
    elements.iter().find(|element| !matches!(element, Element::Literal("" | " ")))
}

impl Parser<'_> {
    pub(super) fn op_elements(&mut self, elements: &[Element], state: &mut OpState) -> Result<()> {
        elements.iter().try_for_each(|element| self.op_element(element, state))
    }

    fn op_element(&mut self, element: &Element, state: &mut OpState) -> Result<()> {
        let def = state.def;
        match element {
            Element::Literal(literal) => self.expect(literal.trim())?,
            Element::Variable(name) => self.op_variable(name, state)?,
            Element::Types(name) => {
                let types = match state.port(name).1.arity {
                    Arity::One => vec![self.ty()?],
                    _ if !self.at_type() => Vec::new(),
                    Arity::Optional => vec![self.ty()?],
                    Arity::Many => self.type_list()?,
                };
                state.add_types(name, types);
            }
            Element::FunctionalType(inputs, results) => {
                let types = self.functional_type()?;
                state.add_types(inputs, types.0);
                state.add_types(results, types.1);
            }
            Element::AttrDict { keyword: false } => {
                state.attrs.extend(self.optional_properties()?);
                state.attrs.extend(self.optional_attr_dict()?);
            }
            Element::AttrDict { keyword: true } => {
                state.attrs.extend(self.optional_properties()?);
                if self.eat("attributes") {
                    state.attrs.extend(self.attr_dict()?);
                }
            }
            Element::Custom(name, args) => {
                let directive = def.directives.iter().find(|directive| directive.name == *name);
                (directive.unwrap_or_else(|| panic!("{} lacks the directive {name}", def.name)).parse)(
                    self, state, args,
                )?;
            }
            Element::Optional { anchor, then, otherwise } => {
                let present = match leading(then) {
                    Some(Element::Literal(literal)) => self.at(literal),
                    Some(Element::Variable(name)) if def.regions.contains(name) => self.at("{"),
                    Some(Element::Variable(name)) => {
                        def.attr_spec(name).map_or(self.at_use(), |spec| self.at_attr(spec.kind))
                    }
                    Some(Element::Types(_)) => self.at_type(),
                    _ => panic!("an optional group of {} starts with nothing that can be looked for", def.name),
                };
                self.op_elements(if present { then } else { otherwise }, state)?;
                if present && def.attr_spec(anchor).is_some_and(|spec| matches!(spec.kind, AttrKind::Unit)) {
                    state.attrs.set(*anchor, Attr::Unit);
                }
            }
            Element::Struct(_) => panic!("{} is an op, so its format cannot have a struct", def.name),
        }
        Ok(())
    }

    /// Whether an operand comes next, as opposed to the results of the next op.
    fn at_use(&mut self) -> bool {
        let start = self.offset;
        let named = self.operand_list().is_ok_and(|operands| !operands.is_empty());
        let defined = self.at("=") || (self.eat(":") && self.at_number());
        self.offset = start;
        named && !defined
    }

    fn op_variable(&mut self, name: &'static str, state: &mut OpState) -> Result<()> {
        let def = state.def;
        if let Some(spec) = def.attr_spec(name) {
            state.attrs.set(name, self.attr_of_kind(spec.kind)?);
        } else if def.regions.contains(&name) {
            state.add_region(name, self.region(def, None)?);
        } else if def.successors.iter().any(|successor| successor.name == name) {
            state.successors.push(self.successor()?);
        } else {
            let operands = match state.port(name).1.arity {
                Arity::Many => self.operand_list()?,
                Arity::Optional if !self.at("%") => Vec::new(),
                Arity::One | Arity::Optional => vec![self.operand()?],
            };
            state.add_operands(name, operands);
        }
        Ok(())
    }

    fn at_attr(&self, kind: AttrKind) -> bool {
        match kind {
            AttrKind::I32 | AttrKind::I64 | AttrKind::Index => self.at_number(),
            AttrKind::Str => self.at("\""),
            AttrKind::SymbolName | AttrKind::Symbol => self.at("@"),
            AttrKind::OneOf(words) | AttrKind::Flags(words) | AttrKind::Enum(words) => {
                words.iter().any(|word| self.at(word))
            }
            AttrKind::Bool => self.at("true") || self.at("false"),
            AttrKind::Keyword => self.peek_word().is_some(),
            AttrKind::Type => self.at_type(),
            AttrKind::I64Array | AttrKind::Array => self.at("["),
            AttrKind::Dict => self.at("{"),
            AttrKind::Stripped(_) => self.at("<") || self.at("#"),
            AttrKind::Unit => false,
            AttrKind::Any | AttrKind::Such(..) | AttrKind::Custom(..) => {
                self.at_number()
                    || b"\"[@#".contains(&self.peek())
                    || self.peek_word().is_some_and(|word| word.starts_with("dense"))
            }
        }
    }

    /// An attribute as a format spells it.
    pub fn attr_of_kind(&mut self, kind: AttrKind) -> Result<Attr> {
        Ok(match kind {
            AttrKind::Any | AttrKind::Such(..) | AttrKind::Array | AttrKind::Dict => self.attribute()?,
            AttrKind::Unit => Attr::Unit,
            AttrKind::Bool => self.scalar(&Type::I1)?,
            AttrKind::I32 => self.scalar(&Type::I32)?,
            AttrKind::I64 => self.scalar(&Type::I64)?,
            AttrKind::Index => self.scalar(&Type::Index)?,
            AttrKind::Str => self.string()?.into(),
            AttrKind::Keyword => self.word_or_string()?.into(),
            AttrKind::OneOf(words) => words[self.one_of(words)?].into(),
            AttrKind::Flags(words) => self.separated(|parser| Ok(words[parser.one_of(words)?]))?.join(",").into(),
            AttrKind::Enum(words) => (self.one_of(words)? as i64).into(),
            AttrKind::SymbolName => self.symbol_name()?.into(),
            AttrKind::Symbol => self.symbol_reference()?,
            AttrKind::Type => self.ty()?.into(),
            AttrKind::I64Array => Attr::i64_array(self.delimited("[", "]", Self::integer)?),
            AttrKind::Stripped(_) if self.at("#") => self.attribute()?,
            AttrKind::Stripped(def) => Attr::Dialect(self.parameters(def, self.offset)?),
            AttrKind::Custom(parse, _) => parse(self)?,
        })
    }

    /// The parameters of an attribute or type that starts at `start`.
    pub(super) fn parameters(&mut self, def: &'static ParametricDef, start: usize) -> Result<Arc<Parametric>> {
        let mut params = Attrs::default();
        self.nested(|parser| parser.parameter_elements(def, &def.compiled_format().elements, &mut params))?;
        let declared = def.params.iter().try_for_each(|spec| check_attr(spec, params.get(spec.name)));
        let verdict = declared.and_then(|()| def.verify.map_or(Ok(()), |check| check(&params)));
        verdict.map_err(|why| self.error_at(start, format!("'{}' {why}", def.name)))?;
        Ok(Arc::new(Parametric::Registered { def, params }))
    }

    fn parameter_elements(&mut self, def: &ParametricDef, elements: &[Element], params: &mut Attrs) -> Result<()> {
        for element in elements {
            match element {
                Element::Literal(literal) => self.expect(literal.trim())?,
                Element::Variable(name) => params.set(*name, self.attr_of_kind(def.param(name).kind)?),
                Element::Struct(_) if self.peek_word().is_none() => {}
                Element::Struct(names) => {
                    self.separated(|parser| {
                        // StableHLO allows a comma after the last.
                        if parser.at(">") {
                            return Ok(());
                        }
                        let name = names[parser.one_of(names)?];
                        parser.expect("=")?;
                        params.set(name, parser.attr_of_kind(def.param(name).kind)?);
                        Ok(())
                    })?;
                }
                Element::Optional { then, otherwise, .. } => {
                    let present = match leading(then) {
                        Some(Element::Variable(name)) => self.at_attr(def.param(name).kind),
                        _ => self.at_literals(def, then),
                    };
                    self.parameter_elements(def, if present { then } else { otherwise }, params)?;
                }
                _ => panic!("the format of {} has an element that only ops can have", def.name),
            }
        }
        Ok(())
    }

    /// Whether all the literals that open a group come next, which tells `, a =` from `, b =`.
    /// A dictionary must follow too, which tells `, {` from `, [`.
    fn at_literals(&mut self, def: &ParametricDef, elements: &[Element]) -> bool {
        let start = self.offset;
        let mut literals =
            elements.iter().map_while(|element| if let Element::Literal(text) = element { Some(text) } else { None });
        let next = elements.iter().find(|element| !matches!(element, Element::Literal(_)));
        let is_dict = matches!(next, Some(Element::Variable(name)) if matches!(def.param(name).kind, AttrKind::Dict));
        let found = literals.all(|literal| self.eat(literal.trim())) && (!is_dict || self.at("{"));
        self.offset = start;
        found
    }
}
