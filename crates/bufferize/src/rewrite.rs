//! Carries out the plans. Each tensor first takes the type of its buffer; then each op becomes one on buffers.

use crate::layouts::argument_type;
use crate::lower::{self, Lowering, cast};
use crate::plan::Plan;
use crate::program::Program;
use crate::roles::{self, Role};
use tilery_dialects::bufferization::{TO_BUFFER, to_tensor};
use tilery_dialects::memref::global::{self, GLOBAL};
use tilery_dialects::memref::layout::{Layout, identity_type};
use tilery_dialects::{control, function, memref, util};
use tilery_ir::{Attr, Builder, HashMap, InsertPoint, Ir, Op, Result, SymbolTable, Type, Use, Value};

pub(crate) fn module(ir: &mut Ir, module: Op, program: &Program, plans: &[Plan]) -> Result<()> {
    let mut lowering = Lowering::new(module, SymbolTable::new(ir, module), program.settings.alignment);
    for plan in plans {
        Rewriter { program, plan, lowering: &mut lowering, originals: HashMap::default() }.function(ir)?;
    }
    if program.settings.converts_signatures {
        program.callees_first.iter().for_each(|&function| change_signature(ir, program, function));
    }
    program.buffered.iter().for_each(|&op| declare_buffer(&mut Builder::before(ir, op), op));
    Ok(())
}

fn declare_buffer(b: &mut Builder, op: Op) {
    let (name, ty) =
        (b.symbol_name(op).expect("a global has a name").to_string(), identity_type(util::global_type(b, op)));
    let visibility = b.str_attr(op, "sym_visibility").unwrap_or("public").to_string();
    let buffer = b.op(&GLOBAL).attr("sym_name", name).attr("sym_visibility", visibility).attr("type", ty).build();
    // An extern global is a declaration, which has no value at all.
    if let Some(value) = b.attr(op, "value").map_or(Some(Attr::Unit), |value| value.as_dense().map(|_| value.clone())) {
        b.set_attr(buffer, "initial_value", value);
    }
    if !util::is_mutable(b, op) {
        b.set_attr(buffer, "constant", Attr::Unit);
    }
    b.erase(op);
}

fn change_signature(ir: &mut Ir, program: &Program, function: Op) {
    let (signature, summary) = (function::signature(ir, function).clone(), &program.summaries[&function]);
    let input = |ty: &Type| if ty.is_tensor() { argument_type(program.settings, ty) } else { ty.clone() };
    let result = |(index, ty): (usize, &Type)| summary.buffer_types.get(&index).unwrap_or(ty).clone();
    let results: Vec<Type> = signature.results.iter().enumerate().map(result).collect();
    // A written argument of an entry point without results would otherwise count as its output.
    if results.is_empty() && !ir.is_private(function) && function::has_body(ir, function) {
        summary
            .written
            .iter()
            .for_each(|&index| function::set_arg_attr(ir, function, index, "bufferization.writable", true));
    }
    function::set_signature(ir, function, signature.inputs.iter().map(input).collect(), results);
}

struct Rewriter<'a> {
    program: &'a Program<'a>,
    plan: &'a Plan,
    lowering: &'a mut Lowering,
    /// For each buffer of a tensor that stays one, that tensor.
    originals: HashMap<Value, Value>,
}

/// Where a step uses tensors, which their types will no longer show.
struct TensorUses {
    operands: Vec<usize>,
    inside: Vec<Use>,
}

impl TensorUses {
    fn of(ir: &Ir, op: Op) -> Self {
        let uses = roles::captured_tensors(ir, op).into_iter().flat_map(|value| ir.uses(value)).copied();
        let inside = uses.filter(|used| used.op != op && ir.is_within(used.op, op)).collect();
        Self { operands: roles::tensor_operands(ir, op), inside }
    }
}

impl Rewriter<'_> {
    fn function(&mut self, ir: &mut Ir) -> Result<()> {
        let uses: Vec<TensorUses> = self.plan.steps.iter().map(|&(op, _)| TensorUses::of(ir, op)).collect();
        self.retype(ir);
        for (&(op, role), uses) in self.plan.steps.iter().zip(uses) {
            self.step(&mut Builder::before(ir, op), op, role, &uses)?;
        }
        self.originals.keys().filter_map(|&buffer| ir.producer(buffer)).collect::<Vec<_>>().into_iter().for_each(
            |op| {
                if ir.is_unused(op) {
                    ir.erase(op);
                }
            },
        );
        Ok(())
    }

    fn stays_on_tensors(&self, role: Role) -> bool {
        role == Role::Border
            || (matches!(role, Role::Call(_) | Role::Return) && !self.program.settings.converts_signatures)
    }

    fn retype(&mut self, ir: &mut Ir) {
        let arguments =
            ir.args(ir.body(self.plan.function)).iter().filter(|_| !self.program.settings.converts_signatures);
        let borders = self.plan.steps.iter().filter(|&&(_, role)| self.stays_on_tensors(role));
        let staying: Vec<Value> = arguments.rev().chain(borders.flat_map(|&(op, _)| ir.results(op))).copied().collect();
        let mut types = self.plan.types.clone();
        for tensor in staying {
            let Some(ty) = types.remove(&tensor) else { continue };
            let location = ir.location(ir.producer(tensor).unwrap_or(self.plan.function)).clone();
            let (point, uses) = (InsertPoint::after_value(ir, tensor), ir.uses(tensor).to_vec());
            let buffer = Builder::new(ir, point, location)
                .op(&TO_BUFFER)
                .operand(tensor)
                .attr("read_only", Attr::Unit)
                .value(ty);
            uses.into_iter().for_each(|used| ir.set_operand(used.op, used.operand as usize, buffer));
            self.originals.insert(buffer, tensor);
        }
        types.into_iter().for_each(|(value, ty)| ir.set_type(value, ty));
    }

    fn as_tensor(&self, b: &mut Builder, buffer: Value) -> Value {
        self.originals.get(&buffer).copied().unwrap_or_else(|| to_tensor(b, buffer))
    }

    fn step(&mut self, b: &mut Builder, op: Op, role: Role, uses: &TensorUses) -> Result<()> {
        for &operand in &uses.operands {
            if let Some(&needs_contents) = self.plan.copies.get(&(op, operand)) {
                let copy = self.lowering.duplicate(b, b.operand(op, operand), needs_contents);
                b.set_operand(op, operand, copy);
            }
        }
        for &Use { op: inner, operand } in &uses.inside {
            if role != Role::Border && roles::is_inspection(b, inner) {
                lower::inspection(&mut Builder::before(b, inner), inner);
            } else {
                let tensor = self.as_tensor(b, b.operand(inner, operand as usize));
                b.set_operand(inner, operand as usize, tensor);
            }
        }
        match role {
            _ if self.stays_on_tensors(role) => {
                self.change_operands(b, op, uses, |b, buffer, _| self.as_tensor(b, buffer));
            }
            Role::Call(_) => {
                let settings = self.program.settings;
                self.change_operands(b, op, uses, |b, buffer, _| {
                    cast(b, buffer, argument_type(settings, b.ty(buffer)))
                });
            }
            Role::Return => {
                let types = &self.program.summaries[&self.plan.function].buffer_types;
                self.change_operands(b, op, uses, |b, buffer, index| cast(b, buffer, types[&index].clone()));
            }
            Role::Transfer => {
                let edges = control::edges(b, op);
                let target = |operand| edges.iter().flat_map(|edge| edge.passed()).find(|passed| passed.0 == operand);
                self.change_operands(b, op, uses, |b, buffer, operand| {
                    target(operand).map_or(buffer, |(_, target)| cast(b, buffer, b.ty(target).clone()))
                });
            }
            Role::Store(_) => {
                if !self.plan.done_in_place.contains(&op) {
                    let (name, value) = (util::global_name(b, op).to_string(), b.operand(op, 0));
                    let buffer = global::get_global(b, &name, identity_type(b.ty(value)));
                    b.op(&memref::COPY).operands(&[value, buffer]).build();
                }
                b.erase(op);
            }
            Role::Update if self.plan.done_in_place.contains(&op) => b.ir.replace_op(op, &[b.ir.operand(op, 1)]),
            Role::Adopt => b.ir.replace_op(op, &[b.ir.operand(op, 0)]),
            Role::Release if !can_be_cast(b.ty(b.operand(op, 0)), b.ty(b.result(op))) => {
                let error = b.error(op, format!("no new buffer can be a {}", b.ty(b.result(op))));
                return Err(error.help("ask for the identity layout or a dynamic one, in the default memory space"));
            }
            _ => self.lowering.op(b, op),
        }
        Ok(())
    }

    fn change_operands(
        &self,
        b: &mut Builder,
        op: Op,
        uses: &TensorUses,
        change: impl Fn(&mut Builder, Value, usize) -> Value,
    ) {
        for &operand in &uses.operands {
            let changed = change(b, b.operand(op, operand), operand);
            b.set_operand(op, operand, changed);
        }
    }
}

fn can_be_cast(from: &Type, to: &Type) -> bool {
    let is_plain = |layout: &Layout| *to == identity_type(to) || *to == layout.clone().given_to(to);
    Layout::of(from)
        .zip(Layout::of(to).filter(is_plain))
        .is_some_and(|(from, wanted)| from.may_equal(&wanted, to.shape()))
}
