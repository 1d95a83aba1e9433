//! The one statement of which tile sizes can work. A kernel's [`Space`] has a knob for each size that its pipeline
//! obeys, and rules over them. Refusals, the tuner's candidates and the SMT export all come from it.

pub(crate) mod attention;
pub(crate) mod contraction;
mod convert;
mod evaluate;
mod insert;
mod lowering;
mod search;
mod sequential;
mod smtlib;
mod term;
mod vector;
pub(crate) mod winograd;

pub use convert::CONVERT_CONSTRAINTS_TO_SMT;
pub use evaluate::{PENDING_SIZES_ATTR, VERIFY_SMT_CONSTRAINTS};
pub use insert::INSERT_SMT_CONSTRAINTS;
pub(crate) use lowering::check_levels;
pub use search::Draws;
pub use smtlib::to_smtlib;

use crate::kernel::{self, Kernel};
use crate::pipeline::Pipeline;
use search::Choices;
use term::Term;
use tilery_dialects::iree_codegen;
use tilery_dialects::symbolic::{Shapes, Size};
use tilery_dialects::target::Target;
use tilery_ir::{Error, Ir, Op, Result, Traits};

/// Beyond these a tile is a mistake, and would take very long to compile or exhaust memory.
pub(crate) const LARGEST_TILE: i64 = (1 << 40) - 1;
pub(crate) const WIDEST_VECTOR: i64 = 1024;

/// A value for each knob of a [`Space`], in order.
pub type Assignment = Vec<i64>;

/// One size in a `lowering_config` that the pipeline obeys.
#[derive(Clone)]
pub struct Knob {
    pub name: String,
    pub least: i64,
    pub most: i64,
    /// Where it stands: in which of the space's ops, at which level, and for which loop.
    part: usize,
    level: usize,
    dim: usize,
    choices: Choices,
}

/// An op whose `lowering_config` has knobs.
#[derive(Clone)]
struct Part {
    op: Op,
    loops: Vec<Size>,
    /// The sizes where there is no knob.
    levels: Vec<Vec<i64>>,
    /// What the levels are, for messages.
    layout: &'static str,
    rules: Vec<Rule>,
}

/// Each `{}` in the message stands for one of `shown`.
#[derive(Clone)]
struct Rule {
    condition: Term,
    message: String,
    shown: Vec<Term>,
}

/// A rule that an assignment breaks.
#[derive(Clone, Debug)]
pub struct Violation {
    pub op: Op,
    pub message: String,
}

/// All the configurations of one kernel or step, under the pipeline that it names.
#[derive(Clone, Default)]
pub struct Space {
    knobs: Vec<Knob>,
    /// The op that drives the loops is the first.
    parts: Vec<Part>,
    /// What any configuration worth timing satisfies, though others work too.
    advice: Vec<Term>,
}

/// The exported functions within `root` and their steps: all that may have a [`Space`].
pub fn kernels(ir: &Ir, root: Op) -> Vec<Op> {
    let with_steps = |function: Op| std::iter::once(function).chain(crate::steps::of(ir, function));
    kernel::functions(ir, root).into_iter().flat_map(with_steps).collect()
}

/// The export of a kernel, or of the kernel that has this step.
pub fn export_around(ir: &Ir, holder: Op) -> Option<Op> {
    let function = std::iter::once(holder).chain(ir.ancestors(holder)).find(|&op| ir.has(op, Traits::FUNCTION))?;
    kernel::export_of(ir, function)
}

/// Refuses the configuration of a kernel or step, with the reason, unless it can work.
pub fn verify(ir: &Ir, function: Op) -> Result<()> {
    let Some(space) = Space::of(ir, function)? else { return Ok(()) };
    let violations = space.check(&space.current(ir)?);
    let Some(first) = violations.first() else { return Ok(()) };
    let reasons = violations.iter().filter(|other| other.op == first.op).map(|other| other.message.as_str());
    Err(space.refusal(ir, first.op, reasons.collect::<Vec<_>>().join("; ")))
}

impl Space {
    /// The space of a function or step that has a `translation_info`; its ops need no `lowering_config`. `None` if
    /// its pipeline takes no sizes, and an error if that pipeline cannot lower it.
    pub fn of(ir: &Ir, function: Op) -> Result<Option<Self>> {
        let stated = iree_codegen::cpu_pipeline(ir, function).map(|(name, _)| name);
        let pipeline = Pipeline::ALL.into_iter().find(|pipeline| Some(pipeline.name()) == stated);
        let Some((pipeline, kernel)) = pipeline.zip(Kernel::of(ir, function)) else { return Ok(None) };
        let (describe, subject): (Describe, &str) = match pipeline {
            Pipeline::Plain => return Ok(None),
            Pipeline::Vector => (vector::describe, "loops that give one element at a time"),
            Pipeline::Contraction => (contraction::describe, "a contraction"),
            Pipeline::Attention => (attention::describe, "an attention"),
            Pipeline::Winograd => (winograd::describe, "a Winograd transform"),
            Pipeline::Sequential => (sequential::describe, "a scatter, sort, top-k or scan"),
        };
        let (mut space, target) = (Self::default(), Target::of(ir, function));
        let given = Given { ir, shapes: &mut Shapes::default(), target: &target, kernel: &kernel };
        if kernel.has_one_nest(ir) && describe(&mut space, given).is_some() {
            return Ok(Some(space));
        }
        let message = format!("names the pipeline {}, which is for a kernel driven by {subject}", pipeline.name());
        Err(ir.error(function, message).help("name another pipeline, or none to have one chosen"))
    }

    pub fn knobs(&self) -> &[Knob] {
        &self.knobs
    }

    /// The op that drives the kernel's loops.
    pub fn root(&self) -> Op {
        self.parts[0].op
    }

    /// The assignment that the ops' `lowering_config`s state. Only the root must have one.
    pub fn current(&self, ir: &Ir) -> Result<Assignment> {
        let mut assignment = vec![0; self.knobs.len()];
        for (number, part) in self.parts.iter().enumerate() {
            if number > 0 && ir.attr(part.op, "lowering_config").is_none() {
                continue;
            }
            let fits = |levels: &Vec<Vec<i64>>| levels.iter().map(Vec::len).eq(part.levels.iter().map(Vec::len));
            let Some(mut levels) = iree_codegen::tile_sizes(ir, part.op).filter(fits) else {
                let reason = format!("it needs {} levels of {} sizes", part.levels.len(), part.loops.len());
                return Err(self.refusal(ir, part.op, reason));
            };
            for (value, knob) in assignment.iter_mut().zip(&self.knobs).filter(|(_, knob)| knob.part == number) {
                *value = std::mem::take(&mut levels[knob.level][knob.dim]);
            }
            for (level, sizes) in levels.iter().enumerate() {
                if let Some(dim) = sizes.iter().position(|size| !(0..=1).contains(size)) {
                    let reason =
                        format!("level {level} cannot tile loop {dim}, so it needs 0 there, not {}", sizes[dim]);
                    return Err(self.refusal(ir, part.op, reason));
                }
            }
        }
        Ok(assignment)
    }

    /// The rules that the assignment breaks. With none, the kernel compiles and gives the right result.
    pub fn check(&self, assignment: &[i64]) -> Vec<Violation> {
        let broken = |op: Op, rule: &Rule| {
            let message = || fill_in(&rule.message, rule.shown.iter().map(|term| term.value(assignment)));
            (!rule.condition.holds(assignment)).then(|| Violation { op, message: message() })
        };
        self.parts.iter().flat_map(|part| part.rules.iter().filter_map(|rule| broken(part.op, rule))).collect()
    }

    pub fn allows(&self, assignment: &[i64]) -> bool {
        self.parts.iter().flat_map(|part| &part.rules).all(|rule| rule.condition.holds(assignment))
    }

    /// The levels of each op's `lowering_config` under the assignment, the root's first.
    pub fn configs(&self, assignment: &[i64]) -> Vec<(Op, Vec<Vec<i64>>)> {
        let mut configs: Vec<_> = self.parts.iter().map(|part| (part.op, part.levels.clone())).collect();
        self.knobs.iter().zip(assignment).for_each(|(knob, &size)| configs[knob.part].1[knob.level][knob.dim] = size);
        configs
    }

    /// Writes [`Space::configs`] on the ops.
    pub fn apply(&self, ir: &mut Ir, assignment: &[i64]) {
        for (op, levels) in self.configs(assignment) {
            ir.set_attr(op, "lowering_config", iree_codegen::lowering_config(&levels));
        }
    }

    fn refusal(&self, ir: &Ir, op: Op, reason: String) -> Error {
        let number = self.parts.iter().position(|part| part.op == op).unwrap_or(0);
        let shown = |level: &Vec<Result<&Knob, i64>>| {
            let sizes = level.iter().map(|slot| slot.map_or_else(|size| size.to_string(), |knob| knob.name.clone()));
            format!("[{}]", sizes.collect::<Vec<_>>().join(", "))
        };
        let form = self.slots(number).iter().map(shown).collect::<Vec<_>>().join(", ");
        let error = ir.error(op, format!("has a lowering_config that cannot work: {reason}"));
        error.help(format!("its tile_sizes are [{form}]: {}", self.parts[number].layout))
    }

    /// For each level and loop of a part, the knob or else the fixed size.
    fn slots(&self, part: usize) -> Vec<Vec<Result<&Knob, i64>>> {
        let fixed = |level: &Vec<i64>| level.iter().map(|&size| Err(size)).collect();
        let mut slots: Vec<Vec<_>> = self.parts[part].levels.iter().map(fixed).collect();
        self.knobs.iter().filter(|knob| knob.part == part).for_each(|knob| slots[knob.level][knob.dim] = Ok(knob));
        slots
    }
}

/// Adds a pipeline's knobs and rules, unless it cannot lower the kernel.
type Describe = fn(&mut Space, Given) -> Option<()>;

/// What a space follows from.
struct Given<'a> {
    ir: &'a Ir,
    shapes: &'a mut Shapes,
    target: &'a Target,
    kernel: &'a Kernel,
}

/// Knobs and rules belong to the op that was opened last.
impl Space {
    fn open(&mut self, op: Op, loops: &[Size], levels: usize, layout: &'static str) {
        let levels = vec![vec![0; loops.len()]; levels];
        self.parts.push(Part { op, loops: loops.to_vec(), levels, layout, rules: Vec::new() });
    }

    fn part(&mut self) -> &mut Part {
        self.parts.last_mut().expect("an op is open")
    }

    fn knob(&mut self, name: &str, [level, dim]: [usize; 2], [least, most]: [i64; 2], choices: Choices) -> Term {
        let (term, part) = (Term::Knob(self.knobs.len()), self.parts.len() - 1);
        self.require(term.at_least(least), format!("{name} is {{}}, but must be at least {least}"), &[&term]);
        self.require(term.at_most(most), format!("{name} is {{}}, but may be at most {most}"), &[&term]);
        self.knobs.push(Knob { name: name.into(), least, most, part, level, dim, choices });
        term
    }

    /// The most steps that some loops may have together.
    fn length(&self, ir: &Ir, dims: &[usize]) -> Term {
        let sizes: Vec<&Size> = dims.iter().map(|&dim| &self.parts[self.parts.len() - 1].loops[dim]).collect();
        let length = |(&dim, size): (&usize, &&Size)| {
            Some(Term::Length { dim, steps: size.as_constant().filter(|&steps| steps > 0)? })
        };
        let lengths: Option<Vec<Term>> = dims.iter().zip(&sizes).map(length).collect();
        lengths
            .and_then(|lengths| lengths.into_iter().reduce(|all, length| all * length))
            .unwrap_or(longest(ir, &Size::product(sizes)).into())
    }

    fn require(&mut self, condition: Term, message: String, shown: &[&Term]) {
        self.part().rules.push(Rule { condition, message, shown: shown.iter().map(|&term| term.clone()).collect() });
    }
}

/// The function, or else the module, within which sets of root ops are numbered.
fn scope_of(ir: &Ir, op: Op) -> Op {
    ir.ancestors(op).find(|&outer| ir.has(outer, Traits::FUNCTION)).or(ir.parent(op)).unwrap_or(op)
}

/// The most steps that a loop may have, as far as tiles are concerned.
fn longest(ir: &Ir, size: &Size) -> i64 {
    crate::size_bounds::of_size(ir, size).1.clamp(1, LARGEST_TILE)
}

/// The message with one of the values for each `{}`.
fn fill_in(message: &str, values: impl IntoIterator<Item = impl ToString>) -> String {
    let mut values = values.into_iter();
    message
        .split("{}")
        .map(|text| text.to_string() + &values.next().map_or(String::new(), |it| it.to_string()))
        .collect()
}
