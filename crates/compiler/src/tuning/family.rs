//! The kernels or steps that one entry of a spec matches, and the sizes that can work for all of them.

use tilery_codegen::constraints::{Assignment, Draws, Space};
use tilery_dialects::iree_codegen::{self, TilingLevel};
use tilery_ir::{Attr, Attrs, Ir, Op};
use tilery_transform::specs::{self, Entry, Stage};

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
    /// The levels of each such op, for the order of workgroups that a program may state.
    levels: Vec<Vec<TilingLevel>>,
    translation: Attr,
    default: Assignment,
    /// `None` if the start names another pipeline.
    start: Option<Assignment>,
    /// Whether the program itself configures a kernel, which only an entry can undo.
    pub(super) is_preconfigured: bool,
}

impl Family {
    /// Of a kernel or step, as it is configured with no entry. `None` if it has no sizes that a spec could set.
    pub(super) fn of(ir: &Ir, function: Op, kernel: &str, entry: Entry) -> Option<Self> {
        let (space, nests) = (Space::of(ir, function).ok()??, specs::loop_nests(ir, function)?);
        nests.iter().map(|(_, nest)| nest).eq(entry.nests.iter().map(|(nest, _)| nest)).then_some(())?;
        let default = space.current(ir).ok()?;
        let place = |(op, _): (Op, _)| nests.iter().position(|&(nest, _)| nest == op);
        let levels = |(op, _): (Op, _)| iree_codegen::tiling_levels(ir, op).unwrap_or_default();
        Some(Self {
            kernels: vec![kernel.into()],
            levels: space.configs(&default).into_iter().map(levels).collect(),
            entry,
            places: space.configs(&default).into_iter().map(place).collect::<Option<_>>()?,
            spaces: vec![space],
            translation: ir.attr(function, "translation_info")?.clone(),
            start: Some(default.clone()),
            default,
            is_preconfigured: false,
        })
    }

    /// The sizes of another configuration of the same kernel or step, unless that has another pipeline.
    fn sizes_in(&self, ir: &Ir, holder: Op) -> Option<Assignment> {
        let is_alike = match self.entry.stage {
            Stage::Source => ir.attr(holder, "translation_info") == Some(&self.translation),
            Stage::Selected => specs::selected_facts(ir, holder) == self.entry.target,
        };
        let space = Space::of(ir, holder).ok()?.filter(|_| is_alike)?;
        space.knobs().iter().map(|knob| knob.name.as_str()).eq(self.knobs()).then(|| space.current(ir).ok())?
    }

    /// Notes the sizes that the kernel has at the start.
    pub(super) fn start_as(&mut self, ir: &Ir, holder: Op) {
        self.start = self.sizes_in(ir, holder);
        let is_changed = |sizes: &&Assignment| self.entry.stage == Stage::Selected && **sizes != self.default;
        if let Some(sizes) = self.start.as_ref().filter(is_changed) {
            self.entry = self.entry_for(sizes);
        }
    }

    /// Notes what the heuristics give a kernel whose program may state sizes.
    pub(super) fn default_as(&mut self, ir: &Ir, holder: Op) {
        if let Some(sizes) = self.sizes_in(ir, holder).filter(|sizes| *sizes != self.default && self.allows(sizes)) {
            (self.default, self.is_preconfigured) = (sizes, true);
        }
    }

    /// Takes in the kernels of `other`, if the same knobs configure them.
    pub(super) fn absorb(mut self, other: Self) -> Option<Self> {
        let keeps_pipelines = self.entry.stage == Stage::Selected || self.translation == other.translation;
        (self.knobs() == other.knobs() && self.places == other.places && keeps_pipelines).then_some(())?;
        let new: Vec<String> = other.kernels.into_iter().filter(|kernel| !self.kernels.contains(kernel)).collect();
        self.kernels.extend(new);
        self.spaces.extend(other.spaces);
        self.is_preconfigured |= other.is_preconfigured;
        Some(self)
    }

    /// Steps of one kernel can only be timed together.
    pub fn shares_a_kernel(&self, other: &Self) -> bool {
        self.kernels.iter().any(|kernel| other.kernels.contains(kernel))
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
        match choice {
            Choice::Start => self.entry.nests.iter().any(|(_, attrs)| !attrs.is_empty()).then(|| self.entry.clone()),
            Choice::Default => self.is_preconfigured.then(|| self.entry_for(&self.default)),
            Choice::Sizes(sizes) => Some(self.entry_for(sizes)),
        }
    }

    fn entry_for(&self, sizes: &[i64]) -> Entry {
        let mut entry = self.entry.clone();
        entry.nests.iter_mut().for_each(|(_, attrs)| *attrs = Attrs::default());
        for (number, (&place, (_, sizes))) in self.places.iter().zip(self.spaces[0].configs(sizes)).enumerate() {
            let mut levels: Vec<TilingLevel> = sizes.into_iter().map(TilingLevel::from).collect();
            for (level, stated) in levels.iter_mut().zip(&self.levels[number]) {
                level.interchange.clone_from(&stated.interchange);
            }
            let (attrs, config) = (&mut entry.nests[place].1, iree_codegen::lowering_config_of_levels(&levels));
            match (number, entry.stage) {
                (0, Stage::Source) => {
                    attrs.set("compilation_info", iree_codegen::compilation_info(config, self.translation.clone()))
                }
                _ => attrs.set("lowering_config", config),
            }
        }
        entry
    }
}
