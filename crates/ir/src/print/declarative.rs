//! Prints ops, attributes and types by their declarative formats.

use super::Printer;
use crate::definition::AttrKind;
use crate::format::{Element, Format};
use crate::{Attr, Attrs, Op, Parametric, ParametricDef, Region};

impl Printer<'_> {
    pub(super) fn op_elements(&mut self, op: Op, format: &Format, elements: &[Element]) {
        let (ir, def) = (self.ir, self.ir.def(op));
        for element in elements {
            match element {
                Element::Literal(literal) => self.literal(literal),
                Element::Variable(name) => self.op_variable(op, name),
                Element::Types(name) if ir.port(op, name).is_empty() => {}
                Element::Types(name) => {
                    self.space();
                    self.value_types(ir.port(op, name));
                }
                Element::FunctionalType(inputs, results) => {
                    self.space();
                    self.functional_type(&ir.types(ir.port(op, inputs)), &ir.types(ir.port(op, results)));
                }
                Element::AttrDict { keyword } => {
                    self.attr_dict(op, &format.mentioned, if *keyword { "attributes " } else { "" })
                }
                Element::Custom(name, args) => {
                    let directive = def.directives.iter().find(|directive| directive.name == *name);
                    (directive.unwrap_or_else(|| panic!("{} lacks the directive {name}", def.name)).print)(
                        self, op, args,
                    );
                }
                Element::Optional { anchor, then, otherwise } => {
                    let present = match self.named_region(op, anchor) {
                        Some(region) => !ir.blocks(region).is_empty(),
                        None if def.attr_spec(anchor).is_some() => ir.attr(op, anchor).is_some(),
                        None => !ir.port(op, anchor).is_empty(),
                    };
                    self.op_elements(op, format, if present { then } else { otherwise });
                }
                Element::Struct(_) => panic!("{} is an op, so its format cannot have a struct", def.name),
            }
        }
    }

    fn named_region(&self, op: Op, name: &str) -> Option<Region> {
        self.ir.def(op).regions.iter().position(|known| *known == name).map(|index| self.ir.regions(op)[index])
    }

    fn op_variable(&mut self, op: Op, name: &str) {
        let (ir, def) = (self.ir, self.ir.def(op));
        if let Some(spec) = def.attr_spec(name) {
            ir.attr(op, name).into_iter().for_each(|attr| self.attr_of_kind(spec.kind, attr));
        } else if let Some(region) = self.named_region(op, name) {
            self.region(region, true);
        } else if let Some(index) = def.successors.iter().position(|successor| successor.name == name) {
            self.space();
            self.successor(ir.successors(op)[index]);
        } else if !ir.port(op, name).is_empty() {
            self.space();
            self.values(ir.port(op, name));
        }
    }

    /// An attribute as a format spells it, after a space if one is due.
    pub fn attr_of_kind(&mut self, kind: AttrKind, attr: &Attr) {
        match (kind, attr) {
            (AttrKind::Unit, _) => return,
            (AttrKind::Stripped(_), Attr::Dialect(instance)) => return self.parameters(instance),
            _ => self.space(),
        }
        match (kind, attr) {
            (AttrKind::Bool | AttrKind::I32 | AttrKind::I64 | AttrKind::Index, _) => self.scalar(attr),
            (AttrKind::Keyword, Attr::Str(word)) => self.word_or_string(word),
            (AttrKind::OneOf(_) | AttrKind::Flags(_), Attr::Str(words)) => self.raw(words),
            (AttrKind::Enum(words), Attr::Int(case, _)) => self.raw(words[*case as usize]),
            (AttrKind::SymbolName, Attr::Str(name)) => self.symbol_name(name),
            (AttrKind::I64Array, Attr::DenseArray(array)) => self.delimited("[", "]", &array.1, Self::raw),
            (AttrKind::Custom(_, print), _) => print(self, attr),
            _ => self.attribute(attr),
        }
    }

    /// What follows an attribute's or type's name.
    pub(super) fn parameters(&mut self, instance: &Parametric) {
        match instance {
            Parametric::Registered { def, params } => {
                self.parameter_elements(def, &def.compiled_format().elements, params)
            }
            Parametric::Opaque { body, .. } => self.raw(body),
        }
    }

    fn parameter_elements(&mut self, def: &ParametricDef, elements: &[Element], params: &Attrs) {
        for element in elements {
            match element {
                Element::Literal(literal) => self.literal(literal),
                Element::Variable(name) => {
                    params.get(name).into_iter().for_each(|attr| self.attr_of_kind(def.param(name).kind, attr))
                }
                Element::Struct(names) => {
                    let given = names.iter().filter_map(|name| Some((name, params.get(name)?)));
                    self.separated(given, |printer, (name, attr)| {
                        printer.literal(name);
                        printer.literal("=");
                        printer.attr_of_kind(def.param(name).kind, attr);
                    });
                }
                Element::Optional { anchor, then, otherwise } => {
                    self.parameter_elements(def, if params.get(anchor).is_some() { then } else { otherwise }, params);
                }
                _ => panic!("the format of {} has an element that only ops can have", def.name),
            }
        }
    }
}
