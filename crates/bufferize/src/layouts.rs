//! The type of each tensor's buffer, and the copies that are needed because a layout does not suit its user.

use crate::identity::{Body, Copies};
use crate::roles::{self, Role};
use crate::settings::{LayoutChoice, Settings};
use tilery_dialects::control;
use tilery_dialects::memref::layout::{Layout, always_fits, cast_type, common_type, identity_type, is_identity};
use tilery_dialects::memref::views::subview_layout;
use tilery_dialects::tensor::imported::reassociation;
use tilery_ir::{HashMap, Op, Type, Value};

pub(crate) type BufferTypes = HashMap<Value, Type>;

pub(crate) fn argument_type(settings: &Settings, tensor: &Type) -> Type {
    if settings.converts_signatures { settings.signature_layout } else { settings.unknown_layout }.of_unknown(tensor)
}

pub(crate) fn infer(body: &Body, copies: &mut Copies) -> BufferTypes {
    let ir = body.ir;
    let arguments = ir.args(ir.body(body.function)).iter().filter(|&&arg| ir.ty(arg).is_tensor());
    let types = arguments.map(|&arg| (arg, argument_type(body.program.settings, ir.ty(arg)))).collect();
    let mut inference = Inference { body, copies, types, has_changed: true };
    while std::mem::take(&mut inference.has_changed) {
        body.steps.iter().for_each(|&op| _ = inference.step(op));
    }
    inference.types
}

/// The type of an operand's buffer, after any copy.
pub(crate) fn operand_type(body: &Body, copies: &Copies, types: &BufferTypes, op: Op, operand: usize) -> Option<Type> {
    let value = body.ir.operand(op, operand);
    if copies.contains(&(op, operand)) { Some(identity_type(body.ir.ty(value))) } else { types.get(&value).cloned() }
}

struct Inference<'a> {
    body: &'a Body<'a>,
    copies: &'a mut Copies,
    types: BufferTypes,
    has_changed: bool,
}

impl Inference<'_> {
    fn operand(&self, op: Op, operand: usize) -> Option<Type> {
        operand_type(self.body, self.copies, &self.types, op, operand)
    }

    fn set(&mut self, value: Value, ty: Type) {
        self.has_changed |= self.types.insert(value, ty.clone()) != Some(ty);
    }

    fn copy_unless_it_fits(&mut self, op: Op, operand: usize, wanted: &Type) {
        if self.operand(op, operand).is_some_and(|found| !always_fits(&found, wanted)) {
            self.copies.insert((op, operand));
        }
    }

    /// `None` while an operand has no type yet.
    fn step(&mut self, op: Op) -> Option<()> {
        let (ir, program, role) = (self.body.ir, self.body.program, self.body.roles[&op]);
        let settings = program.settings;
        for operand in roles::tensor_operands(ir, op) {
            let tensor = ir.ty(ir.operand(op, operand));
            let returns_dense =
                settings.signature_layout == LayoutChoice::Identity || program.is_recursive(self.body.function);
            match role {
                Role::Call(_) if settings.converts_signatures => {
                    self.copy_unless_it_fits(op, operand, &argument_type(settings, tensor))
                }
                Role::Return if settings.converts_signatures && returns_dense => {
                    self.copy_unless_it_fits(op, operand, &identity_type(tensor))
                }
                Role::Release => self.copy_unless_it_fits(op, operand, ir.ty(ir.result(op))),
                _ => {}
            }
        }
        if role == Role::Transfer {
            self.pass_on(op);
            return Some(());
        }
        for result in roles::tensor_results(ir, op) {
            let ty = match role {
                Role::View => self.view(op)?,
                Role::Update => self.operand(op, roles::destinations(ir, op).start + ir.position(result))?,
                Role::Adopt => ir.ty(ir.operand(op, 0)).clone(),
                Role::Call(callee) if settings.converts_signatures => {
                    let known = program.summaries[&callee].buffer_types.get(&ir.position(result));
                    known.cloned().unwrap_or_else(|| argument_type(settings, ir.ty(result)))
                }
                Role::Call(_) | Role::Border => settings.unknown_layout.of_unknown(ir.ty(result)),
                _ => identity_type(ir.ty(result)),
            };
            self.set(result, ty);
        }
        Some(())
    }

    fn pass_on(&mut self, op: Op) {
        for edge in control::edges(self.body.ir, op) {
            for (operand, target) in edge.passed() {
                if let Some(ty) = self.operand(op, operand) {
                    self.set(target, self.types.get(&target).map_or(ty.clone(), |known| common_type(known, &ty)));
                }
            }
        }
    }

    fn view(&mut self, op: Op) -> Option<Type> {
        let (ir, result) = (self.body.ir, self.body.ir.ty(self.body.ir.result(op)));
        if ir.name(op) == "arith.select" {
            return Some(common_type(&self.operand(op, 1)?, &self.operand(op, 2)?));
        }
        let source = self.operand(op, 0)?;
        let layout = match ir.name(op) {
            "tensor.cast" => return Some(cast_type(&source, result)),
            "tensor.extract_slice" => subview_layout(ir, op, &source, result.shape()),
            _ if is_identity(&source) => return Some(identity_type(result)),
            "tensor.expand_shape" => Some(Layout::of(&source)?.expanded(&reassociation(ir, op), result.shape())),
            "tensor.collapse_shape" => Layout::of(&source)?.collapsed(&reassociation(ir, op), source.shape(), true),
            _ => None,
        };
        if layout.is_none() {
            self.copies.insert((op, 0));
        }
        Some(layout.map_or_else(|| identity_type(result), |layout| layout.given_to(result)))
    }
}
