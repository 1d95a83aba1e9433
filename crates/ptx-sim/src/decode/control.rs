//! Branches and calls. A call is replaced by the function's body.

use super::symbols::Scope;
use super::{Decoder, Modifiers, effect};
use crate::ErrorKind;
use crate::program::{Members, Operation};
use crate::registers::{Register, lanes_of};
use crate::syntax::{Function, Operand, Parsed, Statement, invalid};
use std::collections::HashMap;
use tilery_sim_core::error::Fault;

const DEEPEST_CALL: usize = 16;
const MOST_INSTRUCTIONS: usize = 1 << 22;

/// The function that is being decoded.
#[derive(Default)]
pub(super) struct Frame<'a> {
    pub scopes: Vec<Scope<'a>>,
    labels: HashMap<&'a str, usize>,
    target_lists: HashMap<&'a str, &'a [&'a str]>,
    /// The label that `ret` goes to. A kernel has none.
    pub end: Option<usize>,
    depth: usize,
}

fn name_of<'a>(operand: &Operand<'a>) -> Parsed<&'a str> {
    if let Operand::Name(name) = operand { Ok(name) } else { Err(invalid("expected a name")) }
}

impl<'a> Decoder<'a> {
    fn new_label(&mut self) -> usize {
        self.program.labels.push(0);
        self.program.labels.len() - 1
    }

    pub(super) fn place_label(&mut self, label: usize) {
        self.program.labels[label] = self.program.instructions.len();
    }

    pub(super) fn number_labels(&mut self, function: &'a Function<'a>) -> Parsed {
        for statement in &function.body {
            if let Statement::Targets(name, labels) = statement {
                self.frame.target_lists.insert(name, labels);
            } else if let Statement::Label(name) = statement {
                let label = self.new_label();
                if self.frame.labels.insert(name, label).is_some() {
                    return Err(invalid(format!("function '{}' has the label '{name}' twice", function.name)));
                }
            }
        }
        Ok(())
    }

    pub(super) fn label(&self, name: &str) -> Parsed<usize> {
        self.frame.labels.get(name).copied().ok_or_else(|| invalid(format!("there is no label '{name}'")))
    }

    pub(super) fn control(&mut self, name: &str, modifiers: &mut Modifiers) -> Parsed<Operation> {
        modifiers.take("uni");
        Ok(match name {
            "bra" => {
                let name = name_of(self.operand()?)?;
                Operation::Branch(self.label(name)?)
            }
            "brx" => {
                modifiers.require(&["idx"])?;
                let (index, name) = (self.source(32)?, name_of(self.operand()?)?);
                let list =
                    self.frame.target_lists.get(name).ok_or_else(|| invalid(format!("there is no list '{name}'")))?;
                Operation::Switch(index, list.iter().map(|name| self.label(name)).collect::<Parsed<_>>()?)
            }
            "ret" => self.frame.end.map_or(Operation::Exit { is_excused: false }, Operation::Branch),
            "exit" => Operation::Exit { is_excused: true },
            _ => effect(Members::Any, |_, _, lanes| {
                Err(Fault::in_lane(lanes_of(lanes).next().unwrap_or(0), ErrorKind::Trap, "the kernel trapped"))
            }),
        })
    }

    pub(super) fn call(&mut self, source: (u32, &str), guard: Option<(Register, bool)>) -> Parsed {
        let results = if let Some(Operand::List(_)) = self.peek(0) { self.operand()?.elements() } else { &[] };
        let name = name_of(self.operand()?)?;
        let arguments = self.operand().map_or(&[][..], Operand::elements);
        let function = self.text.functions.iter().find(|function| function.name == name && !function.is_kernel);
        let function = function.ok_or_else(|| invalid(format!("the module does not define the function '{name}'")))?;
        if (results.len(), arguments.len()) != (function.results.len(), function.parameters.len()) {
            return Err(invalid(format!("its arguments or results are not those of '{name}'")));
        }
        if self.frame.depth == DEEPEST_CALL || self.program.instructions.len() > MOST_INSTRUCTIONS {
            return Err(invalid("the simulator has no recursion, and these calls are recursive or too many"));
        }
        let mut scope = Scope::default();
        for (formal, actual) in function.results.iter().chain(&function.parameters).zip(results.iter().chain(arguments))
        {
            scope.symbols.insert(formal.name, self.symbol(name_of(actual)?)?);
        }
        let (end, local_top) = (self.new_label(), self.local_top);
        if let Some((predicate, value)) = guard {
            self.push(source, Some((predicate, !value)), Operation::Branch(end));
        }
        let frame = Frame { scopes: vec![scope], end: Some(end), depth: self.frame.depth + 1, ..Frame::default() };
        let caller = std::mem::replace(&mut self.frame, frame);
        self.body(function)?;
        self.place_label(end);
        (self.frame, self.local_top) = (caller, local_top);
        Ok(())
    }
}
