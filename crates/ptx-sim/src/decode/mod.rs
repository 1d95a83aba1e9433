//! Turns a kernel's text into a program.

mod control;
mod modifiers;
mod operands;
mod symbols;

use crate::program::{Instruction, Members, Operation, Program, Step};
use crate::registers::Register;
use crate::syntax::{Function, Operand, Parsed, Space, Statement, Text, Written, at_line, invalid};
use crate::warp::Warp;
use crate::workgroup::Workgroup;
use crate::{Argument, Error, Kernel, access, collective, lanewise, matrix};
use control::Frame;
pub(crate) use modifiers::{Modifiers, unknown};
use std::collections::HashMap;
use symbols::{Scope, Symbol, reserve};
use tilery_sim_core::error::Outcome;

const MOST_THREADS: u32 = 1024;
const MOST_ARGUMENT_BYTES: u32 = 32764;

pub(crate) struct Decoder<'a> {
    text: &'a Text<'a>,
    /// Of the module's global and constant variables.
    addresses: &'a HashMap<&'a str, u64>,
    pub program: Program,
    /// The variables of the module that the kernel has used so far.
    module_scope: Scope<'a>,
    frame: Frame<'a>,
    constants: HashMap<(u64, bool), usize>,
    /// The bytes that static variables take in shared memory.
    shared_bytes: u32,
    /// The register that will hold the address of dynamic shared memory, and its alignment.
    dynamic_shared: Option<(Register, u32)>,
    local_top: u32,
    local_bytes: u32,
    carry: Option<Register>,
    /// Of the instruction that is being decoded.
    operands: &'a [Operand<'a>],
    steps: Vec<Step>,
}

pub(crate) fn decode<'a>(
    text: &'a Text<'a>,
    function: &'a Function<'a>,
    addresses: &'a HashMap<&'a str, u64>,
) -> Parsed<Kernel> {
    let mut decoder = Decoder {
        text,
        addresses,
        // Row 0 stands for the operands that an instruction lacks.
        program: Program { rows: vec![0], ..Program::default() },
        module_scope: Scope::default(),
        frame: Frame::default(),
        constants: HashMap::new(),
        shared_bytes: 0,
        dynamic_shared: None,
        local_top: 0,
        local_bytes: 0,
        carry: None,
        operands: &[],
        steps: Vec::new(),
    };
    let (mut arguments, mut scope, mut end) = (Vec::new(), Scope::default(), 0);
    for parameter in &function.parameters {
        let offset = reserve(&mut end, parameter, MOST_ARGUMENT_BYTES)?;
        arguments.push(Argument { offset, size: parameter.bytes });
        scope.symbols.insert(parameter.name, Symbol::Variable(Space::Param, decoder.constant(offset.into(), 64)));
    }
    decoder.frame.scopes.push(scope);
    decoder.body(function)?;
    decoder.push((0, "the kernel's end"), None, Operation::Exit { is_excused: false });
    decoder.place_dynamic_shared();
    let largest = function.largest_block.or(function.required_block).unwrap_or([MOST_THREADS, 1, 1]);
    Ok(Kernel {
        name: function.name.to_string(),
        sm: text.sm,
        arguments,
        shared_bytes: decoder.shared_bytes,
        local_bytes: decoder.local_bytes,
        max_threads: largest.into_iter().fold(1, u32::saturating_mul).min(MOST_THREADS),
        required_block: function.required_block,
        program: decoder.program,
    })
}

pub(crate) fn effect(
    members: Members,
    run: impl Fn(&mut Warp, &mut Workgroup, u32) -> Outcome + Send + Sync + 'static,
) -> Operation {
    Operation::Effect(members, Box::new(run))
}

impl<'a> Decoder<'a> {
    fn body(&mut self, function: &'a Function<'a>) -> Parsed {
        self.number_labels(function)?;
        for statement in &function.body {
            match statement {
                Statement::Instruction(written) => self.instruction(written).map_err(|error| {
                    at_line(written.line, Error::new(error.kind, format!("{}: {error}", written.opcode)))
                })?,
                Statement::Label(name) => self.place_label(self.label(name)?),
                Statement::Targets(..) => {}
                Statement::Variable(variable) => {
                    self.declare(variable).map_err(|error| at_line(variable.line, error))?
                }
                Statement::Open => self.frame.scopes.push(Scope::default()),
                Statement::Close => drop(self.frame.scopes.pop()),
            }
        }
        Ok(())
    }

    fn push(&mut self, (line, opcode): (u32, &str), guard: Option<(Register, bool)>, operation: Operation) {
        self.program.instructions.push(Instruction { guard, operation });
        self.program.sources.push((line, opcode.into()));
    }

    fn instruction(&mut self, written: &'a Written<'a>) -> Parsed {
        let guard = written.guard.map(|(name, value)| self.named(name, 1).map(|predicate| (predicate, value)));
        let (guard, source) = (guard.transpose()?, (written.line, written.opcode));
        self.operands = &written.operands;
        let (name, mut modifiers) = Modifiers::split(written.opcode);
        let operation = match name {
            "call" => {
                modifiers.take("uni");
                return modifiers.finish().and_then(|()| self.call(source, guard));
            }
            "bra" | "brx" | "ret" | "exit" | "trap" => self.control(name, &mut modifiers)?,
            "ld" | "ldu" | "st" | "atom" | "red" | "cp" | "ldmatrix" | "membar" | "fence" => {
                access::decode(self, name, &mut modifiers)?
            }
            "bar" | "barrier" | "shfl" | "vote" | "redux" | "activemask" => {
                collective::decode(self, name, &mut modifiers)?
            }
            "mma" => matrix::decode(self, &mut modifiers)?,
            _ => {
                lanewise::decode(self, name, &mut modifiers)?;
                Operation::Step(self.take_steps())
            }
        };
        modifiers.finish()?;
        if !self.operands.is_empty() {
            return Err(invalid("it has too many operands"));
        }
        self.push(source, guard, operation);
        Ok(())
    }

    /// Adds a step to the instruction.
    pub fn emit(&mut self, step: Step) {
        self.steps.push(step);
    }

    fn take_steps(&mut self) -> Step {
        match <[Step; 1]>::try_from(std::mem::take(&mut self.steps)) {
            Ok([step]) => step,
            Err(steps) => Box::new(move |rows, lanes| steps.iter().for_each(|step| step(rows, lanes))),
        }
    }
}
