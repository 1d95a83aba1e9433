//! Writes each `smt.solver` as a script in SMT-LIB 2.

use tilery_dialects::smt;
use tilery_ir::{Error, HashMap, HashSet, Ir, Op, Result, Value};

/// What the language itself has a meaning for, so that no constant may be called so.
const RESERVED: &str = "_ abs and as assert Bool distinct div divisible echo exists exit false forall Int ite let match \
                        mod not or par pop push reset true xor";
/// A longer term gets a name, which keeps lines short and nesting shallow.
const LONGEST_TERM: usize = 60;

/// One script for all the solvers within `root`, with a `(check-sat)` and a `(reset)` after each.
pub fn to_smtlib(ir: &Ir, root: Op) -> Result<String> {
    let solvers = ir.find_all(root, &smt::SOLVER);
    if solvers.is_empty() {
        let help = "run --iree-codegen-insert-smt-constraints and --iree-codegen-convert-constraints-to-smt on \
                    what `compile --compile-to=executable-configurations` prints";
        return Err(Error::new("there is no smt.solver to export").help(help));
    }
    solvers.into_iter().map(|solver| script(ir, solver)).collect()
}

fn script(ir: &Ir, solver: Op) -> Result<String> {
    if !ir.operands(solver).is_empty() || !ir.results(solver).is_empty() {
        return Err(ir.error(solver, "has inputs or results, which SMT-LIB cannot state"));
    }
    let mut lines = Vec::from_iter(ir.ancestors(solver).find_map(|outer| ir.symbol_name(outer)).map(comment));
    let (mut terms, mut names): (HashMap<Value, String>, HashSet<String>) = Default::default();
    for op in ir.iter_ops(ir.body(solver)).filter(|&op| !ir.is(op, &smt::YIELD)) {
        let operands: Vec<&str> = ir.operands(op).iter().map(|operand| terms[operand].as_str()).collect();
        let sort = || if *ir.ty(ir.result(op)) == smt::int() { "Int" } else { "Bool" };
        let number = ir.int_attr(op, "value").unwrap_or_default();
        let term = match ir.name(op) {
            "smt.assert" => {
                lines.extend(ir.str_attr(op, "msg").map(comment));
                lines.push(format!("(assert {})", operands[0]));
                continue;
            }
            "smt.declare_fun" => {
                let name = fresh_name(ir.str_attr(op, "namePrefix").unwrap_or_default(), &mut names);
                lines.push(format!("(declare-const {name} {})", sort()));
                name
            }
            "smt.constant" => (number != 0).to_string(),
            "smt.int.constant" if number < 0 => format!("(- {})", number.unsigned_abs()),
            "smt.int.constant" => number.to_string(),
            _ => {
                let function = function_of(ir, op).ok_or_else(|| ir.error(op, "has no form in SMT-LIB"))?;
                let term = format!("({function} {})", operands.join(" "));
                if term.len() <= LONGEST_TERM {
                    term
                } else {
                    let name = format!("term.{}", lines.len());
                    lines.push(format!("(define-fun {name} () {} {term})", sort()));
                    name
                }
            }
        };
        terms.insert(ir.result(op), term);
    }
    Ok(lines.into_iter().map(|line| line + "\n").collect::<String>() + "(check-sat)\n(reset)\n")
}

fn function_of(ir: &Ir, op: Op) -> Option<&'static str> {
    Some(match ir.name(op).strip_prefix("smt.")?.trim_start_matches("int.") {
        "add" => "+",
        "mul" => "*",
        "sub" => "-",
        "eq" => "=",
        "implies" => "=>",
        "cmp" => ["<", "<=", ">", ">="].get(ir.int_attr(op, "pred")? as usize)?,
        name @ ("div" | "mod" | "abs" | "distinct" | "and" | "or" | "xor" | "not" | "ite") => name,
        _ => return None,
    })
}

fn comment(text: &str) -> String {
    format!("; {}", text.replace(char::is_control, " "))
}

/// A simple symbol as near to `wanted` as can be. It has no dot, which the names of terms have.
fn fresh_name(wanted: &str, taken: &mut HashSet<String>) -> String {
    let mut name = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) {
        name.insert(0, 'k');
    }
    while RESERVED.split(' ').any(|word| word == name) || !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}
