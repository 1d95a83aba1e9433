//! What has been read of an op in custom form.

use super::Operand;
use crate::definition::{Arity, Port, TypeRule};
use crate::{Attr, Attrs, Block, OpDef, Region, Type};

pub struct OpState {
    pub def: &'static OpDef,
    pub attrs: Attrs,
    pub successors: Vec<Block>,
    /// How many results are named before the `=`.
    pub result_count: usize,
    /// By operand port.
    pub(super) operands: Vec<Vec<Operand>>,
    /// By port: the operands' and then the results'.
    types: Vec<Option<Vec<Type>>>,
    /// By declared region.
    pub(super) regions: Vec<Vec<Region>>,
}

impl OpState {
    pub(super) fn new(def: &'static OpDef, result_count: usize) -> Self {
        Self {
            def,
            attrs: Attrs::default(),
            successors: Vec::new(),
            result_count,
            operands: vec![Vec::new(); def.operands.len()],
            types: vec![None; def.operands.len() + def.results.len()],
            regions: vec![Vec::new(); def.regions.len()],
        }
    }

    pub(super) fn port(&self, name: &str) -> (usize, &'static Port) {
        let found = self.def.operands.iter().chain(self.def.results).enumerate().find(|(_, port)| port.name == name);
        found.unwrap_or_else(|| panic!("{} has no operand or result {name}", self.def.name))
    }

    pub fn operands(&self, port: &str) -> &[Operand] {
        &self.operands[self.port(port).0]
    }

    pub fn add_operands(&mut self, port: &str, operands: impl IntoIterator<Item = Operand>) {
        let index = self.port(port).0;
        self.operands[index].extend(operands);
    }

    /// The types that were written for the port so far.
    pub fn types(&self, port: &str) -> &[Type] {
        self.types[self.port(port).0].as_deref().unwrap_or_default()
    }

    pub fn add_types(&mut self, port: &str, types: impl IntoIterator<Item = Type>) {
        let index = self.port(port).0;
        self.types[index].get_or_insert_default().extend(types);
    }

    pub fn add_region(&mut self, name: &str, region: Region) {
        let index = self.def.regions.iter().position(|known| *known == name);
        self.regions[index.unwrap_or_else(|| panic!("{} has no region {name}", self.def.name))].push(region);
    }

    /// The port's written types, or else those that its rule implies.
    pub(super) fn inferred_types(&self, name: &str) -> Vec<Type> {
        let (index, port) = self.port(name);
        if let Some(written) = &self.types[index] {
            return written.clone();
        }
        let types = match port.rule {
            TypeRule::Any | TypeRule::Such(..) => Vec::new(),
            TypeRule::Exactly(build) => vec![build()],
            TypeRule::SameAs(other) if self.port(other).1.arity == Arity::Many => return self.inferred_types(other),
            TypeRule::SameAs(other) => self.inferred_types(other),
            TypeRule::From(other, derive) => self.inferred_types(other).iter().map(derive).collect(),
            TypeRule::OfAttr(attr) => self.attrs.get(attr).and_then(Attr::ty).into_iter().collect(),
        };
        let count = match self.operands.get(index) {
            Some(operands) => operands.len(),
            None if port.arity == Arity::One => 1,
            None => (self.result_count + 1).saturating_sub(self.def.results.len()),
        };
        types.first().map(|ty| vec![ty.clone(); count]).unwrap_or_default()
    }
}
