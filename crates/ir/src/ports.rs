//! Reads an op's operands and results by the names in its definition.

use crate::definition::{Arity, Port};
use crate::{Ir, Op, Value};
use std::ops::Range;

pub(crate) const SEGMENTS: &str = "operandSegmentSizes";

/// The values of `ports[index]`, where at most one port is not single.
fn unsegmented_range(ports: &[Port], index: usize, total: usize) -> Range<usize> {
    let spare = (total + 1).saturating_sub(ports.len());
    let size = |port: &Port| if port.arity == Arity::One { 1 } else { spare };
    let start = ports[..index].iter().map(size).sum();
    start..start + size(&ports[index])
}

impl Ir {
    pub(crate) fn operand_range_at(&self, op: Op, index: usize) -> Range<usize> {
        let def = self.def(op);
        if !def.has_operand_segments() {
            return unsegmented_range(def.operands, index, self.operands(op).len());
        }
        let sizes = self.array_attr(op, SEGMENTS);
        let start = sizes[..index].iter().sum::<i64>() as usize;
        start..start + sizes[index] as usize
    }

    /// Where the named operand port lies among the operands.
    pub fn operand_range(&self, op: Op, name: &str) -> Range<usize> {
        let index = self.def(op).operands.iter().position(|port| port.name == name);
        self.operand_range_at(op, index.unwrap_or_else(|| panic!("{} has no operand {name}", self.name(op))))
    }

    /// The values of the named operand or result port.
    pub fn port(&self, op: Op, name: &str) -> &[Value] {
        let results = self.def(op).results;
        match results.iter().position(|port| port.name == name) {
            Some(index) => &self.results(op)[unsegmented_range(results, index, self.results(op).len())],
            None => &self.operands(op)[self.operand_range(op, name)],
        }
    }

    /// The value of a single port.
    pub fn get(&self, op: Op, name: &str) -> Value {
        self.port(op, name)[0]
    }

    /// Where the arguments for the op's `index`th successor lie among its operands.
    pub fn successor_range(&self, op: Op, index: usize) -> Range<usize> {
        let specs = self.def(op).successors;
        let Some(spec) = specs.get(index).or(specs.last()).filter(|spec| !spec.operands.is_empty()) else {
            return 0..0;
        };
        let port = self.operand_range(op, spec.operands);
        let Some(segments) = spec.segments else { return port };
        let (sizes, case) = (self.array_attr(op, segments), index + 1 - specs.len());
        let start = port.start + sizes[..case].iter().sum::<i64>() as usize;
        start..start + sizes[case] as usize
    }

    pub fn successor_operands(&self, op: Op, index: usize) -> &[Value] {
        &self.operands(op)[self.successor_range(op, index)]
    }
}
