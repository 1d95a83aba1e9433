//! The kernels that one entry of a spec matches, and the sizes that can work for all of them.

use tilery_codegen::constraints::{Assignment, Draws, Space};
use tilery_dialects::iree_codegen;
use tilery_ir::{Attr, Attrs, Ir, Op};
use tilery_transform::specs::{self, Entry};

/// How a family is configured.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    /// As the program and the first spec say.
    Start,
    /// As the heuristics say.
    Default,
    Sizes(Assignment),
}

pub struct Family {
    /// The names of its kernels.
    pub kernels: Vec<String>,
    /// The entry for [`Choice::Start`].
    pub(super) entry: Entry,
    spaces: Vec<Space>,
    /// For each op that has sizes, its place among the loop nests.
    places: Vec<usize>,
    translation: Attr,
    default: Assignment,
    /// `None` if the start names another pipeline.
    start: Option<Assignment>,
    /// Whether the program itself configures a kernel, which only an entry can undo.
    pub(super) is_preconfigured: bool,
}

impl Family {
    /// Of one kernel, as the heuristics have configured it. `None` if it has no sizes that a spec could set.
    pub(super) fn of(ir: &Ir, function: Op, entry: Entry) -> Option<Self> {
        let (space, nests) = (Space::of(ir, function).ok()??, specs::loop_nests(ir, function)?);
        nests.iter().map(|(_, nest)| nest).eq(entry.nests.iter().map(|(nest, _)| nest)).then_some(())?;
        let default = space.current(ir).ok()?;
        let place = |(op, _): (Op, _)| nests.iter().position(|&(nest, _)| nest == op);
        Some(Self {
            kernels: vec![ir.symbol_name(function)?.into()],
            entry,
            places: space.configs(&default).into_iter().map(place).collect::<Option<_>>()?,
            spaces: vec![space],
            translation: ir.attr(function, "translation_info")?.clone(),
            start: Some(default.clone()),
            default,
            is_preconfigured: false,
        })
    }

    /// Notes the sizes that the kernel has at the start.
    pub(super) fn start_as(&mut self, ir: &Ir, function: Op) {
        let has_pipeline = ir.attr(function, "translation_info") == Some(&self.translation);
        self.start =
            Space::of(ir, function).ok().flatten().filter(|_| has_pipeline).and_then(|space| space.current(ir).ok());
    }

    /// Takes in the kernels of `other`, if the same knobs configure them.
    pub(super) fn absorb(mut self, other: Self) -> Option<Self> {
        (self.knobs() == other.knobs() && self.places == other.places && self.translation == other.translation)
            .then_some(())?;
        self.kernels.extend(other.kernels);
        self.spaces.extend(other.spaces);
        self.is_preconfigured |= other.is_preconfigured;
        Some(self)
    }

    pub fn name(&self) -> &str {
        &self.entry.name
    }

    pub fn knobs(&self) -> Vec<&str> {
        self.spaces[0].knobs().iter().map(|knob| knob.name.as_str()).collect()
    }

    /// What the entry knows the kernels by.
    pub fn loop_nests(&self) -> Vec<String> {
        self.entry.nests.iter().map(|(nest, _)| nest.to_string()).collect()
    }

    pub fn starts_as_default(&self) -> bool {
        !self.is_preconfigured && self.entry.nests.iter().all(|(_, attrs)| attrs.is_empty())
    }

    /// A value for each knob, as the first kernel has them.
    pub fn sizes<'a>(&'a self, choice: &'a Choice) -> Option<&'a Assignment> {
        match choice {
            Choice::Start => self.start.as_ref(),
            Choice::Default => Some(&self.default),
            Choice::Sizes(sizes) => Some(sizes),
        }
    }

    /// The `tile_sizes` of the op that drives the loops.
    pub fn tile_sizes(&self, sizes: &[i64]) -> Vec<Vec<i64>> {
        self.spaces[0].configs(sizes).swap_remove(0).1
    }

    fn allows(&self, sizes: &[i64]) -> bool {
        self.spaces.iter().all(|space| space.allows(sizes))
    }

    /// The nearest first.
    pub fn neighbours(&self, sizes: &[i64]) -> Vec<Assignment> {
        self.spaces[0].neighbours(sizes).into_iter().filter(|near| self.allows(near)).collect()
    }

    pub fn draw(&self, draws: &mut Draws) -> Option<Assignment> {
        self.spaces[0].draw(draws).filter(|drawn| self.allows(drawn))
    }

    /// `None` if the choice needs no entry.
    pub(super) fn entry(&self, choice: &Choice) -> Option<Entry> {
        let mut entry = self.entry.clone();
        let sizes = match choice {
            Choice::Start => return entry.nests.iter().any(|(_, attrs)| !attrs.is_empty()).then_some(entry),
            Choice::Default => self.is_preconfigured.then_some(&self.default)?,
            Choice::Sizes(sizes) => sizes,
        };
        entry.nests.iter_mut().for_each(|(_, attrs)| *attrs = Attrs::default());
        for (number, (&place, (_, levels))) in self.places.iter().zip(self.spaces[0].configs(sizes)).enumerate() {
            let (attrs, config) = (&mut entry.nests[place].1, iree_codegen::lowering_config(&levels));
            match number {
                0 => attrs.set("compilation_info", iree_codegen::compilation_info(config, self.translation.clone())),
                _ => attrs.set("lowering_config", config),
            }
        }
        Some(entry)
    }
}
