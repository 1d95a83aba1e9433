//! Sizes as formulas of the inputs' sizes. The page works them out, so that its reader can try other inputs.

use serde_json::{Value as Json, json};
use std::collections::HashMap;
use tilery_dialects::arith::IntPredicate;
use tilery_dialects::util;
use tilery_ir::{Attr, Ir, Op, Traits, Value};

/// A position in [`Formulas`].
pub type Formula = usize;

/// What `sizes.js` can work out.
const OPERATORS: &str = "addi subi muli divui divsi ceildivui ceildivsi floordivsi remui remsi andi ori maxui maxsi \
                         minui minsi shli shrui shrsi select";

/// Each is an operator and the positions of earlier ones, or else a constant or a variable.
#[derive(Default)]
pub struct Formulas {
    pub all: Vec<Json>,
    positions: HashMap<String, Formula>,
    unknowns: usize,
}

impl Formulas {
    fn add(&mut self, formula: Json) -> Formula {
        *self.positions.entry(formula.to_string()).or_insert_with(|| {
            self.all.push(formula);
            self.all.len() - 1
        })
    }

    /// As text, since JavaScript's numbers would round it.
    fn constant(&mut self, value: i64) -> Formula {
        self.add(json!(["constant", value.to_string()]))
    }
}

/// Reads formulas off one state of the IR.
pub struct Reader<'a> {
    pub ir: &'a Ir,
    formulas: &'a mut Formulas,
    known: HashMap<Value, Formula>,
}

impl<'a> Reader<'a> {
    pub fn new(ir: &'a Ir, formulas: &'a mut Formulas) -> Self {
        Self { ir, formulas, known: HashMap::new() }
    }

    pub fn of(&mut self, value: Value) -> Formula {
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let formula = self.derive(value).unwrap_or_else(|| {
            self.formulas.unknowns += 1;
            self.formulas.add(json!(["unknown", format!("run-time size {}", self.formulas.unknowns)]))
        });
        self.known.insert(value, formula);
        formula
    }

    /// A reader for a body that is entered with these arguments.
    pub fn within(&mut self, parameters: &[Value], arguments: &[Value]) -> Reader<'_> {
        let known = parameters.iter().zip(arguments).map(|(&inner, &outer)| (inner, self.of(outer))).collect();
        Reader { ir: self.ir, formulas: self.formulas, known }
    }

    /// The sizes of a tensor, of which `dynamic` are the open ones. Those that it lacks are null.
    pub fn shape(&mut self, tensor: Value, dynamic: &[Value]) -> Json {
        let (ty, mut dynamic) = (self.ir.ty(tensor), dynamic.iter());
        let size = |&size: &i64| match size {
            0.. => Some(self.formulas.constant(size)),
            _ => dynamic.next().map(|&value| self.of(value)),
        };
        json!({"sizes": Json::from_iter(ty.shape().iter().map(size)), "element": ty.element().to_string()})
    }

    fn derive(&mut self, value: Value) -> Option<Formula> {
        let ir = self.ir;
        if let Some(constant) = ir.constant_int(value) {
            return Some(self.formulas.constant(constant));
        }
        let op = ir.producer(value)?;
        let operator = match ir.name(op) {
            "hal.buffer_view.dim" | "stream.tensor.dim" => return self.input_size(op),
            "util.global.load" => {
                return Some(self.formulas.add(json!(["unknown", format!("@{}", util::global_name(ir, op))])));
            }
            "flow.channel.count" | "stream.channel.count" => {
                let origin = ir.name(ir.producer(ir.operand(op, 0))?);
                let has_all = ["flow.channel.default", "stream.channel.create"].contains(&origin);
                return has_all.then(|| self.formulas.add(json!(["unknown", "ranks"])));
            }
            "arith.index_cast" | "arith.index_castui" | "arith.extsi" | "arith.extui" => {
                return Some(self.of(ir.operand(op, 0)));
            }
            "arith.cmpi" => IntPredicate::of(ir, op).word(),
            name => name.strip_prefix("arith.").filter(|&name| OPERATORS.split(' ').any(|known| known == name))?,
        };
        let operands: Vec<Json> = ir.operands(op).iter().map(|&operand| self.of(operand).into()).collect();
        Some(self.formulas.add([vec![operator.into()], operands].concat().into()))
    }

    /// A variable, with its name, its axis and the name of its input.
    fn input_size(&mut self, op: Op) -> Option<Formula> {
        let (ir, view) = (self.ir, self.ir.operand(op, 0));
        let function = ir.ancestors(op).find(|&outer| ir.has(outer, Traits::FUNCTION))?;
        let position = ir.args(ir.body(function)).iter().position(|&arg| arg == view)?;
        let reflection = ir.attr(function, "iree.reflection").and_then(Attr::as_dict)?;
        let fact = |key: &str| reflection.str(&format!("tilery.input.{position}.{key}"));
        let (input, axis) = (fact("name")?, usize::try_from(ir.int_attr(op, "index")?).ok()?);
        let name = fact("dims").and_then(|names| names.split(',').nth(axis)).filter(|name| !name.is_empty());
        let name = name.map_or_else(|| format!("{input}[{axis}]"), String::from);
        Some(self.formulas.add(json!(["input", name, axis, input])))
    }
}
