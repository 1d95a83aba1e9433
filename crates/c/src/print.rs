//! Prints an `emitc.file` as C99. Variables are declared at the top of their function, and branches are `goto`s.

use crate::text::{can_be_included, declaration};
use std::io::{self, Write};
use tilery_dialects::function::{callee, has_body, signature};
use tilery_dialects::{cf, composite, emitc, util};
use tilery_ir::{Attr, Block, HashMap, HashSet, Ir, Op, Signedness, SymbolTable, Type, Value};

const BYTES_PER_LINE: usize = 24;

fn refuse(ir: &Ir, op: Op) -> io::Error {
    io::Error::other(ir.error(op, format!("this '{}' cannot be written as C", ir.name(op))))
}

/// Headers that are `present` in the output already are not included.
pub fn file(ir: &Ir, file: Op, present: &[&str], out: &mut dyn Write) -> io::Result<()> {
    let symbols = SymbolTable::new(ir, file);
    for op in ir.child_blocks(file).flat_map(|block| ir.iter_ops(block)) {
        let text = |name| ir.str_attr(op, name).unwrap_or_default();
        match ir.name(op) {
            "emitc.verbatim" => writeln!(out, "{}", text("value"))?,
            "emitc.include" if present.contains(&text("include")) => {}
            "emitc.include" if can_be_included(text("include")) => match ir.attr(op, "is_standard_include") {
                Some(_) => writeln!(out, "#include <{}>", text("include"))?,
                None => writeln!(out, "#include \"{}\"", text("include"))?,
            },
            "emitc.global" => global(ir, op, out)?,
            "emitc.declare_func" => {
                let function = ir.attr(op, "sym_name").and_then(|name| symbols.resolve(ir, name));
                writeln!(out, "{};", prototype(ir, function.ok_or_else(|| refuse(ir, op))?))?
            }
            "emitc.func" if has_body(ir, op) => Function::new(ir, op).print(op, out)?,
            "emitc.func" => writeln!(out, "{};", prototype(ir, op))?,
            _ => return Err(refuse(ir, op)),
        }
    }
    Ok(())
}

fn global(ir: &Ir, op: Op, out: &mut dyn Write) -> io::Result<()> {
    for word in ["extern", "static", "const"] {
        ir.attr(op, &format!("{word}_specifier")).map_or(Ok(()), |_| write!(out, "{word} "))?;
    }
    write!(out, "{}", declaration(util::global_type(ir, op), ir.symbol_name(op).unwrap_or_default()))?;
    let Some(value) = ir.attr(op, "initial_value") else { return writeln!(out, ";") };
    if let Some(text) = emitc::opaque_text(value) {
        return writeln!(out, " = {text};");
    }
    if value.ty().is_none_or(|ty| *ty.element() != Type::Int(8, Signedness::Unsigned)) {
        return Err(refuse(ir, op));
    }
    let runs = composite::runs(value);
    if runs.iter().all(|(piece, _)| piece.iter().all(|&byte| byte == 0)) {
        return writeln!(out, " = {{0}};");
    }
    write!(out, " = {{")?;
    let bytes = runs.iter().flat_map(|(piece, count)| std::iter::repeat_n(&piece[..], *count)).flatten();
    for (index, byte) in bytes.enumerate() {
        write!(out, "{}{byte},", if index % BYTES_PER_LINE == 0 { "\n  " } else { " " })?;
    }
    writeln!(out, "\n}};")
}

fn prototype(ir: &Ir, function: Op) -> String {
    let declared = signature(ir, function);
    let parameters: Vec<String> =
        declared.inputs.iter().enumerate().map(|(index, ty)| declaration(ty, &format!("v{index}"))).collect();
    let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
    let named = format!("{}({parameters})", ir.symbol_name(function).unwrap_or_default());
    let specifiers = ir.attr(function, "specifiers").and_then(Attr::as_array).unwrap_or_default();
    let specifiers: String = specifiers.iter().filter_map(Attr::as_str).map(|word| format!("{word} ")).collect();
    specifiers + &declaration(declared.results.first().unwrap_or(&Type::None), &named)
}

struct Function<'a> {
    ir: &'a Ir,
    /// The values that have a variable, the parameters first. Any other is spelled out where it is used.
    variables: Vec<Value>,
    numbers: HashMap<Value, usize>,
    labels: HashMap<Block, usize>,
    jumped_to: HashSet<Block>,
}

impl<'a> Function<'a> {
    fn new(ir: &'a Ir, function: Op) -> Self {
        let mut variables = Vec::new();
        for block in ir.child_blocks(function) {
            variables.extend(ir.args(block));
            let kept = ir.iter_ops(block).filter(|&op| !is_spelled_in_place(ir, op) && !ir.is_unused(op));
            variables.extend(kept.flat_map(|op| ir.results(op)));
        }
        let (numbers, labels) = (variables.iter().copied().zip(0..).collect(), ir.child_blocks(function).zip(0..));
        Self { ir, variables, numbers, labels: labels.collect(), jumped_to: HashSet::default() }
    }

    fn print(&mut self, function: Op, out: &mut dyn Write) -> io::Result<()> {
        let ir = self.ir;
        let blocks: Vec<Block> = ir.child_blocks(function).collect();
        let mut bodies = Vec::new();
        for (index, &block) in blocks.iter().enumerate() {
            let statements = ir.iter_ops(block).map(|op| self.statement(op, blocks.get(index + 1).copied()));
            bodies.push(statements.collect::<io::Result<Vec<String>>>()?);
        }
        writeln!(out, "\n{} {{", prototype(ir, function))?;
        for &value in &self.variables[ir.args(blocks[0]).len()..] {
            writeln!(out, "  {};", declaration(ir.ty(value), &self.value(value)))?;
        }
        for &value in self.variables.iter().filter(|&&value| ir.uses(value).is_empty()) {
            writeln!(out, "  (void)&{};", self.value(value))?;
        }
        for (block, body) in blocks.iter().zip(bodies) {
            if self.jumped_to.contains(block) {
                writeln!(out, "block{}:", self.labels[block])?;
            }
            body.iter().filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "  {line}"))?;
        }
        writeln!(out, "}}")
    }

    fn value(&self, value: Value) -> String {
        match (self.numbers.get(&value), self.ir.producer(value)) {
            (Some(number), _) => format!("v{number}"),
            (None, op) => self.expression(op.expect("an argument has a variable")),
        }
    }

    fn expression(&self, op: Op) -> String {
        let ir = self.ir;
        let operands: Vec<String> = ir.operands(op).iter().map(|&operand| self.value(operand)).collect();
        let text = |name| ir.str_attr(op, name).unwrap_or_default();
        match ir.name(op) {
            "emitc.literal" => text("value").into(),
            "emitc.get_global" => ir.attr(op, "name").and_then(Attr::as_symbol).unwrap_or_default().into(),
            "emitc.apply" => format!("&{}", operands[0]),
            "emitc.subscript" if operands[0].starts_with('&') => format!("({})[{}]", operands[0], operands[1]),
            "emitc.subscript" => format!("{}[{}]", operands[0], operands[1]),
            "emitc.call" => format!("{}({})", callee(ir, op), operands.join(", ")),
            "emitc.call_opaque" => format!("{}({})", text("callee"), operands.join(", ")),
            _ => operands.concat(),
        }
    }

    /// `next` is the block that is printed after this op's.
    fn statement(&mut self, op: Op, next: Option<Block>) -> io::Result<String> {
        let ir = self.ir;
        let operand = |index| self.value(ir.operand(op, index));
        let is_plain_call =
            ir.results(op).len() <= 1 && ["args", "template_args"].iter().all(|name| ir.attr(op, name).is_none());
        Ok(match ir.name(op) {
            "emitc.call_opaque" if !is_plain_call => return Err(refuse(ir, op)),
            _ if is_spelled_in_place(ir, op) => String::new(),
            "emitc.variable" => match ir.attr(op, "value").and_then(emitc::opaque_text).unwrap_or_default() {
                text if text.is_empty() || ir.is_unused(op) => String::new(),
                text => format!("{} = {text};", self.value(ir.result(op))),
            },
            "emitc.call" | "emitc.call_opaque" if ir.results(op).is_empty() => format!("{};", self.expression(op)),
            "emitc.call" | "emitc.call_opaque" | "emitc.load" if ir.is_unused(op) => {
                format!("(void){};", self.expression(op))
            }
            "emitc.call" | "emitc.call_opaque" | "emitc.load" => {
                format!("{} = {};", self.value(ir.result(op)), self.expression(op))
            }
            "emitc.assign" => format!("{} = {};", operand(0), operand(1)),
            "emitc.verbatim" => ir.str_attr(op, "value").unwrap_or_default().into(),
            "emitc.return" if ir.operands(op).is_empty() => "return;".into(),
            "emitc.return" => format!("return {};", operand(0)),
            "cf.br" => self.jump(op, 0, next),
            "cf.cond_br" => {
                let (condition, taken, other) = (operand(0), self.jump(op, 0, None), self.jump(op, 1, next));
                format!("if ({condition}) {{ {taken} }}{}{other}", if other.is_empty() { "" } else { "\n  " })
            }
            _ => return Err(refuse(ir, op)),
        })
    }

    fn jump(&mut self, branch: Op, successor: usize, next: Option<Block>) -> String {
        let ir = self.ir;
        let (target, passed) = (ir.successors(branch)[successor], ir.successor_operands(branch, successor));
        let pairs = ir.args(target).iter().zip(passed).map(|(&to, &from)| (to, self.value(to), self.value(from)));
        let mut lines: Vec<String> = if passed.iter().any(|value| ir.args(target).contains(value)) {
            // One argument's old value is another's new one.
            let saved = pairs
                .clone()
                .map(|(arg, to, from)| format!("{} = {from};", declaration(ir.ty(arg), &format!("new{to}"))));
            let lines: Vec<String> = saved.chain(pairs.map(|(_, to, _)| format!("{to} = new{to};"))).collect();
            vec![format!("{{ {} }}", lines.join(" "))]
        } else {
            pairs.map(|(_, to, from)| format!("{to} = {from};")).collect()
        };
        if next != Some(target) {
            self.jumped_to.insert(target);
            lines.push(format!("goto block{};", self.labels[&target]));
        }
        lines.join(" ")
    }
}

/// Names, places, and a call that only gives the condition of the branch right after it.
fn is_spelled_in_place(ir: &Ir, op: Op) -> bool {
    let is_condition = |next: Op| {
        ir.is(next, &cf::COND_BR) && ir.results(op) == [ir.operand(next, 0)] && ir.uses(ir.result(op)).len() == 1
    };
    [&emitc::LITERAL, &emitc::GET_GLOBAL, &emitc::APPLY, &emitc::SUBSCRIPT].contains(&ir.def(op))
        || (ir.is(op, &emitc::CALL_OPAQUE) && ir.next(op).is_some_and(is_condition))
}
