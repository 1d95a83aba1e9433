//! Finds the inputs and outputs that the patterns of `--state` name.

use super::NAME;
use crate::mlir::retype::OUTSIDE_TYPE;
use tilery_dialects::{func, function, tensor};
use tilery_ir::{Attr, Error, Ir, Op, Result, Traits, Type};

const MOST_LISTED: usize = 8;

/// An argument or a result of a public function.
#[derive(Clone)]
pub struct Port {
    pub function: Op,
    pub index: usize,
    pub name: String,
    is_named: bool,
    /// What it may be called by its position.
    aliases: Vec<String>,
    pub ty: Type,
    /// The element type that callers see.
    pub element: Type,
}

/// One value of the state. Inputs of one name are one slot, in whichever functions they are.
pub struct Slot {
    pub name: String,
    pub readers: Vec<Port>,
    pub writers: Vec<Port>,
}

impl Slot {
    pub fn ty(&self) -> &Type {
        &self.readers[0].ty
    }

    pub fn reader(&self, function: Op) -> Option<&Port> {
        self.readers.iter().find(|port| port.function == function)
    }

    pub fn writer(&self, function: Op) -> Option<&Port> {
        self.writers.iter().find(|port| port.function == function)
    }
}

impl Port {
    /// What each `*` stands for, if the pattern names this. No wildcard finds a named port by its position.
    fn matches(&self, pattern: &str) -> Option<Vec<&str>> {
        let aliases = self.aliases.iter().filter(|_| !self.is_named || !pattern.contains('*'));
        [&self.name].into_iter().chain(aliases).find_map(|name| captures(pattern, name))
    }

    fn type_text(&self) -> String {
        self.ty.with_element(self.element.clone()).to_string()
    }
}

fn captures<'a>(pattern: &str, text: &'a str) -> Option<Vec<&'a str>> {
    let Some((start, rest)) = pattern.split_once('*') else { return (pattern == text).then(Vec::new) };
    let text = text.strip_prefix(start)?;
    let mut ends = (0..=text.len()).filter(|&end| text.is_char_boundary(end));
    ends.find_map(|end| Some([vec![&text[..end]], captures(rest, &text[end..])?].concat()))
}

fn filled_in(pattern: &str, captures: &[&str]) -> String {
    pattern.split('*').zip(captures.iter().copied().chain([""])).flat_map(|(text, capture)| [text, capture]).collect()
}

/// The inputs and the outputs.
fn ports(ir: &Ir, root: Op) -> [Vec<Port>; 2] {
    let is_entry = |&op: &Op| ir.is(op, &func::FUNC) && !ir.is_private(op) && function::has_body(ir, op);
    let functions: Vec<Op> = ir.iter_ops(ir.body(root)).filter(is_entry).collect();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for &function in &functions {
        let (own, signature) = (ir.symbol_name(function).unwrap_or_default(), function::signature(ir, function));
        let bare = (functions.len() == 1 || own == "main").then(String::new);
        let prefixes: Vec<String> = bare.into_iter().chain([format!("{own}.")]).collect();
        let port = |index: usize, ty: &Type, attrs: Option<&tilery_ir::Attrs>, stems: [&str; 2]| {
            let aliases = prefixes.iter().flat_map(|prefix| stems.map(|stem| format!("{prefix}{stem}{index}")));
            let (aliases, name): (Vec<String>, _) = (aliases.collect(), attrs.and_then(|attrs| attrs.str(NAME)));
            let outside = attrs.and_then(|attrs| attrs.get(OUTSIDE_TYPE)).and_then(Attr::as_type).unwrap_or(ty);
            let (is_named, name) = (name.is_some(), name.unwrap_or(&aliases[0]).to_string());
            Port { function, index, name, is_named, aliases, ty: ty.clone(), element: outside.element().clone() }
        };
        for (index, ty) in signature.inputs.iter().enumerate() {
            inputs.push(port(index, ty, function::arg_attrs(ir, function, index), ["arg", "input"]));
        }
        for (index, ty) in signature.results.iter().enumerate() {
            outputs.push(port(index, ty, function::result_attrs(ir, function, index), ["output", "result"]));
        }
    }
    [inputs, outputs]
}

fn candidates(what: &str, ports: &[Port]) -> String {
    let mut names: Vec<&str> = Vec::new();
    for port in ports {
        if !names.contains(&port.name.as_str()) {
            names.push(&port.name);
        }
    }
    match names.len() {
        0 => format!("there are no {what}"),
        1..=MOST_LISTED => format!("the {what} are {}", names.join(", ")),
        count => format!("the {count} {what} are {}, ... {}", names[..MOST_LISTED - 1].join(", "), names[count - 1]),
    }
}

fn sides(pattern: &str) -> Result<(&str, &str)> {
    let sides = pattern.split_once('=').filter(|(from, to)| !from.is_empty() && !to.is_empty());
    let (from, to) = sides.ok_or_else(|| {
        Error::new(format!("--state={pattern} does not pair inputs with outputs"))
            .help("write INPUTS=OUTPUTS, such as --state='past_key_values.*=present.*'")
    })?;
    if from.matches('*').count() != to.matches('*').count() {
        let error = Error::new(format!("--state={pattern} needs as many * on one side as on the other"));
        return Err(error.help("each * stands for the same text on both sides"));
    }
    Ok((from, to))
}

/// Whether a pattern pairs the input of this name with one of the outputs.
pub fn is_paired(patterns: &[String], input: &str, outputs: &[&str]) -> bool {
    let partner = |(from, to)| Some(filled_in(to, &captures(from, input)?));
    patterns.iter().filter_map(|pattern| partner(sides(pattern).ok()?)).any(|name| outputs.contains(&name.as_str()))
}

/// In the order of the inputs.
pub fn pair(ir: &Ir, root: Op, patterns: &[&str]) -> Result<Vec<Slot>> {
    let [inputs, outputs] = ports(ir, root);
    let mut slots: Vec<Slot> = Vec::new();
    for &pattern in patterns {
        let (from, to) = sides(pattern)?;
        let refuse = |what: String, help: String| Error::new(format!("--state={pattern}: {what}")).help(help);
        if inputs.iter().all(|input| input.matches(from).is_none()) {
            return Err(refuse(format!("no input matches '{from}'"), candidates("inputs", &inputs)));
        }
        let mut is_used = false;
        for (input, found) in inputs.iter().filter_map(|input| Some((input, input.matches(from)?))) {
            let partner = filled_in(to, &found);
            let is_partner = |output: &&Port| output.name == partner || output.aliases.contains(&partner);
            let writers: Vec<Port> = outputs.iter().filter(is_partner).cloned().collect();
            // A lone * means whatever has a partner.
            if writers.is_empty() && from != "*" {
                let what = format!("the input '{}' has no output '{partner}'", input.name);
                return Err(refuse(what, candidates("outputs", &outputs)));
            }
            let Some(output) = writers.first() else { continue };
            is_used = true;
            match slots.iter().find(|slot| slot.name == input.name).map(|slot| &slot.writers[0].name) {
                Some(known) if *known == output.name => {}
                Some(known) => {
                    let what = format!("the input '{}' is paired with '{known}' already", input.name);
                    return Err(refuse(what, "narrow one of the patterns".into()));
                }
                None => {
                    let readers = inputs.iter().filter(|other| other.name == input.name).cloned().collect();
                    slots.push(Slot { name: input.name.clone(), readers, writers });
                }
            }
        }
        if !is_used {
            return Err(refuse(format!("no input has an output like '{to}'"), candidates("outputs", &outputs)));
        }
    }
    for &pattern in patterns {
        let (from, to) = sides(pattern)?;
        let is_paired = |output: &Port| slots.iter().any(|slot| slot.writers[0].name == output.name);
        let mut left = outputs.iter().filter(|output| to != "*" && !is_paired(output));
        if let Some((output, found)) = left.find_map(|output| Some((output, output.matches(to)?))) {
            let partner = filled_in(from, &found);
            let message = format!("--state={pattern}: the output '{}' has no input '{partner}'", output.name);
            return Err(Error::new(message).help(candidates("inputs", &inputs)));
        }
    }
    slots.sort_by_key(|slot| inputs.iter().position(|input| input.name == slot.name));
    slots.iter().try_for_each(|slot| check(ir, slot))?;
    refuse_recursion(ir, root, &slots)?;
    Ok(slots)
}

fn check(ir: &Ir, slot: &Slot) -> Result<()> {
    let first = &slot.readers[0];
    let (name, ty) = (&first.name, first.type_text());
    if !first.ty.element().is_scalar() {
        return Err(Error::new(format!("the input '{name}' is {ty}, but state must be a tensor or a number")));
    }
    for ports in [&slot.readers, &slot.writers] {
        if let Some([port, _]) = ports.array_windows().find(|[one, other]| one.function == other.function) {
            let error = ir.error(port.function, format!("the name '{}' is used twice in this function", port.name));
            return Err(error.help("state needs a name of its own"));
        }
    }
    if let Some(other) = slot.readers.iter().find(|other| other.type_text() != ty) {
        let message = format!("the state '{name}' is {} here, but {ty} in another function", other.type_text());
        return Err(ir.error(other.function, message).help("give it one type, or two names"));
    }
    let fits = |output: &Port| {
        output.element == first.element
            && (output.ty == first.ty
                || (output.ty.is_tensor() && tensor::imported::may_be_equal(&output.ty, &first.ty)))
    };
    let Some(output) = slot.writers.iter().find(|output| !fits(output)) else { return Ok(()) };
    let message = format!("the input '{name}' is {ty}, but its output '{}' is {}", output.name, output.type_text());
    let is_a_matter_of_size = output.element == first.element && output.ty.rank() == first.ty.rank();
    let help = if is_a_matter_of_size { super::sizes::LEAVE_DYNAMIC } else { "pair it with an output of its own type" };
    Err(Error::new(message).help(help))
}

/// All other calls have been inlined.
fn refuse_recursion(ir: &Ir, root: Op, slots: &[Slot]) -> Result<()> {
    for call in ir.descendants(root).into_iter().filter(|&op| ir.has(op, Traits::CALL)) {
        let callee = function::callee(ir, call);
        let mut ports = slots.iter().flat_map(|slot| slot.readers.iter().chain(&slot.writers));
        if ports.any(|port| ir.symbol_name(port.function) == Some(callee)) {
            let error = ir.error(call, format!("@{callee} is recursive, so its arguments cannot become state"));
            return Err(error.help("move the recursion into a private function"));
        }
    }
    Ok(())
}
