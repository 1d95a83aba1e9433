//! Tuning specs: scripts that annotate the ops of each kernel before it is configured.

mod link;
mod write;

pub use crate::matchers::kernel::{loop_nests, selected_facts, target_facts};
pub use link::LINK_TUNING_SPECS;
pub use write::{Entry, write};

use crate::interpreter::{Failure, Handle, Interpreter};
use tilery_dialects::transform::matchers::{self, FOREACH_MATCH};
use tilery_dialects::transform::{ENTRYPOINT_ATTR, NAMED_SEQUENCE};
use tilery_ir::parse::{ParseOptions, parse_module};
use tilery_ir::{HashSet, Ir, Module, Op, Result};

const DEFAULT_ENTRYPOINT: &str = "__kernel_config";
/// On a module, the promise that its only entry point has that name and is one `foreach_match`.
const DEFAULT_ENTRYPOINT_ATTR: &str = "iree_codegen.tuning_spec_with_default_entrypoint";
/// On a module that the tuner wrote, the version of the format.
const VERSION_ATTR: &str = "tilery.tuning_spec_version";
const VERSION: i64 = 2;
/// Marks a sequence of [`Stage::Selected`]. Version 2 added these.
const AFTER_SELECTION_ATTR: &str = "tilery.after_selection";

/// When an entry is applied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// To kernels as the program has them.
    Source,
    /// To the kernels, variants and steps that selection has configured. Only their sizes can change then.
    Selected,
}

fn entry_points(ir: &Ir, module: Op) -> Vec<Op> {
    let is_entry = |&op: &Op| ir.is(op, &NAMED_SEQUENCE) && ir.attr(op, ENTRYPOINT_ATTR).is_some();
    ir.child_blocks(module).flat_map(|block| ir.iter_ops(block)).filter(is_entry).collect()
}

/// A spec that is checked and linked, and remembers which of its entries have matched.
pub struct Spec {
    script: Module,
    entry_points: Vec<Op>,
    after_selection: Vec<Op>,
    matched: HashSet<Op>,
    is_from_tuner: bool,
}

impl Spec {
    pub fn parse(text: &str, file: &str) -> Result<Self> {
        Self::new(parse_module(tilery_dialects::registry(), text, file, ParseOptions::default())?, file)
    }

    pub fn new(Module { mut ir, root }: Module, file: &str) -> Result<Self> {
        let ops: Vec<Op> = [vec![root], ir.descendants(root)].concat();
        let versions: Vec<(Op, i64)> =
            ops.into_iter().filter_map(|op| Some((op, ir.int_attr(op, VERSION_ATTR)?))).collect();
        if let Some(&(module, version)) = versions.iter().find(|(_, version)| *version > VERSION) {
            let error = ir.error(
                module,
                format!("this tuning spec has version {version}, and this Tilery reads up to {VERSION}"),
            );
            return Err(error.help("update Tilery, or tune the model again"));
        }
        tilery_ir::verify(&ir, root)?;
        link::default_table(&ir, root)?;
        // An entry point of the outermost module includes the nested specs that it wants.
        if entry_points(&ir, root).is_empty() {
            link::link(&mut ir, root)?;
        }
        let entry_points = entry_points(&ir, root);
        if entry_points.is_empty() {
            let error = tilery_ir::Error::new(format!("{file} is no tuning spec: it has no entry point"));
            return Err(error.help(format!("give a transform.named_sequence the attribute {ENTRYPOINT_ATTR}")));
        }
        let mut after_selection = ir.find_all(root, &NAMED_SEQUENCE);
        after_selection.retain(|&sequence| ir.attr(sequence, AFTER_SELECTION_ATTR).is_some());
        if let Some(&odd) = after_selection.iter().find(|&&op| ir.child_blocks(op).all(|body| ir.args(body).len() != 1))
        {
            return Err(
                ir.error(odd, format!("a sequence with {AFTER_SELECTION_ATTR} needs a body that takes one kernel"))
            );
        }
        // Of linked specs the first wins, so it runs last.
        after_selection.reverse();
        Ok(Self {
            after_selection,
            script: Module { ir, root },
            entry_points,
            matched: HashSet::default(),
            is_from_tuner: !versions.is_empty(),
        })
    }

    pub fn is_from_tuner(&self) -> bool {
        self.is_from_tuner
    }

    pub fn acts_after_selection(&self) -> bool {
        !self.after_selection.is_empty()
    }

    /// An entry point that rejects the kernel ends there, and that is no error.
    pub fn apply(&mut self, stage: Stage, ir: &mut Ir, function: Op) -> Result<()> {
        let mut run = Interpreter::new(&self.script.ir, ir);
        for &entry in if stage == Stage::Source { &self.entry_points } else { &self.after_selection } {
            if let Err(Failure::Fatal(error)) = run.run(entry, vec![Handle::of_ops([function])], false) {
                return Err(error);
            }
        }
        self.matched.extend(run.matched);
        Ok(())
    }

    /// The names of the stage's matchers that have accepted no op so far, and how many matchers it has.
    pub fn unmatched(&self, stage: Stage) -> (Vec<String>, usize) {
        let Module { ir, root } = &self.script;
        let of_table =
            |table: Op| matchers::entries(ir, table).map(move |(name, _)| (name, matchers::sequence(ir, table, name)));
        let is_of_stage = |&table: &Op| {
            ir.ancestors(table).any(|outer| self.after_selection.contains(&outer)) == (stage == Stage::Selected)
        };
        let tables = ir.find_all(*root, &FOREACH_MATCH).into_iter().filter(is_of_stage);
        let all: Vec<_> = tables.flat_map(of_table).collect();
        let unmatched =
            all.iter().filter(|(_, matcher)| matcher.is_none_or(|matcher| !self.matched.contains(&matcher)));
        (unmatched.map(|(name, _)| name.to_string()).collect(), all.len())
    }
}
