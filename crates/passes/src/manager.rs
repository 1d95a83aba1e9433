//! Runs sequences of passes, and reads them from MLIR's pipeline syntax.

use crate::pass::Action;
use crate::{Options, Pass, switches};
use tilery_ir::{Error, Ir, Op, Result};

pub enum Step {
    Pass(&'static Pass, Options),
    /// Runs the steps on each op of this name directly inside the current one.
    Nested(String, Vec<Step>),
}

impl From<&'static Pass> for Step {
    fn from(pass: &'static Pass) -> Self {
        Self::Pass(pass, Options::default())
    }
}

impl Step {
    /// Reads `builtin.module(canonicalize, func.func(cse, some-pass{option=1}))`.
    pub fn parse_pipeline(text: &str, known: &[&'static Pass]) -> Result<Vec<Self>> {
        let mut rest = text;
        let steps = parse_steps(&mut rest, known, 0)?;
        if !rest.trim().is_empty() {
            return Err(Error::new(format!("the pass pipeline has unexpected text: '{}'", rest.trim())));
        }
        Ok(match <[Self; 1]>::try_from(steps) {
            Ok([Self::Nested(anchor, inner)]) if anchor == "builtin.module" || anchor == "any" => inner,
            Ok(only) => only.into(),
            Err(steps) => steps,
        })
    }

    pub fn named(name: &str, options: &str, known: &[&'static Pass]) -> Result<Self> {
        let unknown =
            || Error::new(format!("there is no pass named '{name}'")).help("`tilery opt --list` shows the passes");
        let pass = known.iter().find(|pass| pass.name == name).ok_or_else(unknown)?;
        Ok(Self::Pass(pass, Options::parse(pass, options)?))
    }
}

fn eat(rest: &mut &str, token: char) -> bool {
    rest.trim_start().strip_prefix(token).map(|after| *rest = after).is_some()
}

fn parse_steps(rest: &mut &str, known: &[&'static Pass], depth: usize) -> Result<Vec<Step>> {
    const MAX_DEPTH: usize = 32;
    let mut steps = Vec::new();
    loop {
        let (name, after) = rest.split_at(rest.find(['(', ')', '{', ',']).unwrap_or(rest.len()));
        *rest = after;
        if depth < MAX_DEPTH && eat(rest, '(') {
            steps.push(Step::Nested(name.trim().to_string(), parse_steps(rest, known, depth + 1)?));
            if !eat(rest, ')') {
                return Err(Error::new("the pass pipeline lacks a ')'"));
            }
        } else if eat(rest, '{') {
            let (options, after) = rest.split_once('}').ok_or_else(|| Error::new("the pass pipeline lacks a '}'"))?;
            *rest = after;
            steps.push(Step::named(name.trim(), options, known)?);
        } else if !name.trim().is_empty() {
            steps.push(Step::named(name.trim(), "", known)?);
        }
        if !eat(rest, ',') {
            return Ok(steps);
        }
    }
}

/// Hears of each pass that runs; pipelines are heard as their passes.
pub trait Observer {
    fn before(&mut self, _pass: &Pass) {}
    fn after(&mut self, _pass: &Pass, _ir: &Ir, _op: Op) {}
}

impl Observer for () {}

pub struct PassManager<'a> {
    /// Whether to verify after every pass. A failure is then that pass's fault.
    pub verify_each: bool,
    pub observer: &'a mut dyn Observer,
}

impl PassManager<'_> {
    pub fn run(&mut self, steps: &[Step], ir: &mut Ir, root: Op) -> Result<()> {
        for step in steps {
            match step {
                Step::Pass(pass, options) => self.run_pass(pass, options, ir, root)?,
                Step::Nested(anchor, inner) => {
                    let children = ir.child_blocks(root).flat_map(|block| ir.iter_ops(block));
                    let anchors: Vec<Op> = children.filter(|&op| ir.name(op) == anchor).collect();
                    anchors.into_iter().try_for_each(|op| self.run(inner, ir, op))?;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn run_pass(&mut self, pass: &Pass, options: &Options, ir: &mut Ir, root: Op) -> Result<()> {
        let run = match pass.action {
            Action::Run(run) => run,
            Action::Pipeline(passes) => {
                return passes.iter().try_for_each(|pass| match switches::choose(ir, root, pass, options)? {
                    Some(options) => self.run_pass(pass, &options, ir, root),
                    None => Ok(()),
                });
            }
        };
        self.observer.before(pass);
        run(ir, root, options)?;
        if self.verify_each {
            tilery_ir::verify(ir, root)
                .map_err(|error| error.help(format!("the pass {} left this", pass.name)).into_internal())?;
        }
        self.observer.after(pass, ir, root);
        Ok(())
    }
}
