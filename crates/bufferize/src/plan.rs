//! Runs the analyses of one function until they agree.

use crate::conflicts;
use crate::identity::{Body, Copies};
use crate::layouts::{self, BufferTypes};
use crate::liveness::Liveness;
use crate::program::{Program, Summary};
use crate::roles::{self, Role};
use crate::settings::LayoutChoice;
use tilery_dialects::bufferization::ALLOC_TENSOR;
use tilery_dialects::memref::layout::common_type;
use tilery_dialects::{control, function, tensor};
use tilery_ir::{Attr, Builder, HashMap, HashSet, InsertPoint, Ir, Op, Value};

pub(crate) struct Plan {
    pub function: Op,
    pub steps: Vec<(Op, Role)>,
    /// The operands that get a new buffer, and whether that needs their contents.
    pub copies: HashMap<(Op, usize), bool>,
    pub done_in_place: HashSet<Op>,
    pub types: BufferTypes,
    pub summary: Summary,
    /// The `bufferization.alloc_tensor`s that planning added, to save tensors from stores.
    saves: Vec<Op>,
}

pub(crate) fn make(ir: &mut Ir, program: &Program, function: Op) -> Plan {
    let mut saves = Vec::new();
    loop {
        let (plan, endangered) = attempt(&Body::new(ir, program, function));
        if endangered.is_empty() {
            return Plan { saves, ..plan };
        }
        // With the late reads gone, updates that had to copy may now be done in place, so all is decided anew.
        let mut values: Vec<Value> = endangered.iter().map(|&(value, _)| value).collect();
        values.sort();
        values.dedup();
        for value in values {
            let stores = endangered.iter().filter(|found| found.0 == value).map(|found| found.1);
            saves.push(save(ir, value, stores.collect()));
        }
    }
}

fn attempt(body: &Body) -> (Plan, Vec<(Value, Op)>) {
    let (mut liveness, mut copies) = (Liveness::new(body), Copies::default());
    let (types, mut found) = loop {
        let count = copies.len();
        let types = layouts::infer(body, &mut copies);
        let found = conflicts::find(body, &mut liveness, &mut copies);
        if copies.len() == count {
            break (types, found);
        }
    };
    found.summary.buffer_types = result_types(body, &copies, &types);
    let needs_contents =
        |(op, operand): (Op, usize)| liveness.reads(op, operand) && !is_undefined(body, body.ir.operand(op, operand));
    let plan = Plan {
        function: body.function,
        steps: body.steps.iter().map(|op| (*op, body.roles[op])).collect(),
        copies: copies.iter().map(|&copy| (copy, needs_contents(copy))).collect(),
        done_in_place: found.done_in_place,
        types,
        summary: found.summary,
        saves: Vec::new(),
    };
    (plan, found.endangered)
}

fn is_undefined(body: &Body, value: Value) -> bool {
    let ir = body.ir;
    ir.producer(value).is_some_and(|op| match body.roles[&op] {
        Role::View => roles::viewed(ir, op).all(|operand| is_undefined(body, ir.operand(op, operand))),
        _ => ir.is(op, &tensor::EMPTY) || (ir.is(op, &ALLOC_TENSOR) && ir.port(op, "copy").is_empty()),
    })
}

fn result_types(body: &Body, copies: &Copies, types: &BufferTypes) -> HashMap<usize, tilery_ir::Type> {
    let (ir, choice) = (body.ir, body.program.settings.signature_layout);
    let (returns, results) = (function::returns(ir, body.function), &function::signature(ir, body.function).results);
    let of_result = |index: usize| {
        let returned = returns.iter().filter_map(|&op| layouts::operand_type(body, copies, types, op, index));
        let inferred = returned.reduce(|a, b| common_type(&a, &b)).filter(|_| choice == LayoutChoice::Inferred);
        (index, inferred.unwrap_or_else(|| choice.of_unknown(&results[index])))
    };
    (0..results.len()).filter(|&index| results[index].is_tensor()).map(of_result).collect()
}

/// Copies `value` where it is defined, for the uses that may follow one of the `stores`.
fn save(ir: &mut Ir, value: Value, stores: Vec<Op>) -> Op {
    let location = ir.location(stores[0]).clone();
    let (mut later, mut pending) = (HashSet::default(), stores);
    while let Some(op) = pending.pop() {
        for edge in control::edges(ir, op).into_iter().filter(|edge| !edge.targets.contains(&value)) {
            let defines = ir.producer(value) == Some(edge.to) && !control::is_structured(ir, edge.to);
            if !defines && later.insert(edge.to) {
                pending.push(edge.to);
            }
        }
    }
    let (point, ty) = (InsertPoint::after_value(ir, value), ir.ty(value).clone());
    let saved = Builder::new(ir, point, location).op(&ALLOC_TENSOR).operands(&[]).operand(value).value(ty);
    ir.replace_uses_if(value, saved, |ir, used| later.contains(&control::step_of(ir, used.op)));
    ir.producer(saved).expect("it was just built")
}

impl Plan {
    /// Says of each tensor operand whether its op gets the tensor's own buffer, as MLIR does, and changes nothing else.
    pub fn annotate(&self, ir: &mut Ir) {
        for &(op, _) in self.steps.iter().filter(|(op, _)| !self.saves.contains(op)) {
            let word = |(operand, &value): (usize, &Value)| match ir.ty(value).is_tensor() {
                true if self.copies.contains_key(&(op, operand)) => "false",
                true if ir.producer(value).is_some_and(|producer| self.saves.contains(&producer)) => "false",
                true => "true",
                false => "none",
            };
            let words: Vec<&str> = ir.operands(op).iter().enumerate().map(word).collect();
            if words.iter().any(|&word| word != "none") {
                ir.set_attr(op, "__inplace_operands_attr__", Attr::array(words));
            }
        }
        self.saves.iter().for_each(|&save| ir.replace_op(save, &[ir.operand(save, 0)]));
    }
}
