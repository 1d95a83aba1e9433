//! Sorts a model's kernels into the families that can be tuned, and those that are left out.
//!
//! A plain kernel gets its entry before selection. Steps and variants do not exist then, and a stated pipeline is to be
//! kept, so those get theirs after it.

use super::family::Family;
use super::spec::{self, APPLY_TUNED_SIZES, MATERIALIZE_TUNING_SPECS};
use std::collections::BTreeSet;
use tilery_codegen::{CONFIGURE_PIPELINE, constraints};
use tilery_dialects::hal::executable::EXPORT;
use tilery_dialects::iree_codegen::{self, CONFIGURATIONS, PipelineAttr, Recipe, SPECIALIZATION_RANGES, stated};
use tilery_ir::{Attr, Attrs, HashMap, HashSet, Ir, Module, Op, Result};
use tilery_transform::LOWERING_CONFIG_INTERPRETER;
use tilery_transform::specs::{self, Entry, Stage};

/// A kernel with no sizes that the tuner can change.
pub struct LeftOut {
    pub kernel: String,
    pub reason: &'static str,
}

pub(super) struct Survey {
    pub families: Vec<Family>,
    pub left_out: Vec<LeftOut>,
    /// The first spec's entries for kernels that no family of [`Stage::Source`] has.
    pub carried: Vec<Entry>,
}

/// What one entry matches. It has no family unless the same knobs configure all of that.
struct Group {
    entry: Entry,
    family: Option<Family>,
}

/// A kernel or one of its steps. The kernel itself is part 0.
type Place = (String, usize);

/// A module after selection.
struct Configured {
    ir: Ir,
    parts: Vec<(Place, Op)>,
    by_place: HashMap<Place, Op>,
}

impl Configured {
    fn of(Module { mut ir, root }: Module) -> Result<Self> {
        for pass in [&LOWERING_CONFIG_INTERPRETER, &CONFIGURE_PIPELINE, &APPLY_TUNED_SIZES] {
            pass.apply(&mut ir, root)?;
        }
        let mut parts = Vec::new();
        for (_, function) in spec::kernels(&ir, root) {
            let holders = constraints::kernels(&ir, function).into_iter().enumerate();
            parts.extend(holders.map(|(number, holder)| ((name_of(&ir, function), number), holder)));
        }
        Ok(Self { ir, by_place: parts.iter().cloned().collect(), parts })
    }
}

impl Survey {
    pub fn of(sources: &Module, first_spec: Option<&Attr>, warnings: &mut Vec<String>) -> Result<Self> {
        let copy = |module: &Module| spec::with_spec(module, None);
        let (plain, mut annotated) = (copy(sources), spec::with_spec(sources, first_spec.cloned()));
        MATERIALIZE_TUNING_SPECS.apply(&mut annotated.ir, annotated.root)?;
        let start = Configured::of(copy(&annotated))?;
        let default = Configured::of(unconstrained(without_sizes(copy(&plain))))?;
        let (mut early, carries_all) = source_groups(&plain, &annotated.ir, &start, &default);
        if !carries_all {
            warnings
                .push("the first spec annotates ops that have no tile sizes to tune; a new spec will lack that".into());
        }

        // Entries after selection act on top of the first spec's earlier ones, which the new spec keeps.
        annotated.ir.remove_attr(annotated.root, constraints::PENDING_SIZES_ATTR);
        let base = Configured::of(unconstrained(annotated))?;
        let late = selected_groups(&base, &start, &default, &mut early);
        let is_carried =
            |group: &&Group| group.family.is_none() && group.entry.nests.iter().any(|nest| !nest.1.is_empty());
        let carried = early.iter().filter(is_carried).map(|group| group.entry.clone()).collect();
        let families: Vec<Family> = early.into_iter().chain(late).filter_map(|group| group.family).collect();
        Ok(Self { left_out: left_out(&plain, &base, &families), families, carried })
    }
}

fn name_of(ir: &Ir, op: Op) -> String {
    ir.symbol_name(op).unwrap_or_default().into()
}

/// A kernel's name without its dispatch's number, such as `contraction_128x384x384_f32`.
fn subject_of(kernel: &str) -> &str {
    let rest = kernel.split_once("_dispatch_").map(|(_, rest)| rest.trim_start_matches(|c: char| c.is_ascii_digit()));
    rest.and_then(|rest| rest.strip_prefix('_')).unwrap_or(kernel)
}

/// Leaves the pipelines that the program states.
fn without_sizes(mut module: Module) -> Module {
    let ir = &mut module.ir;
    for op in ir.descendants(module.root) {
        let translation = stated(ir, op, "translation_info").cloned();
        CONFIGURATIONS.iter().for_each(|name| _ = ir.remove_attr(op, name));
        translation.into_iter().for_each(|info| ir.set_attr(op, "translation_info", info));
    }
    module
}

/// For sizes that are only looked at, which the program's own constraints may well exclude.
fn unconstrained(mut module: Module) -> Module {
    for constraints in module.ir.find_all(module.root, &iree_codegen::SMT_CONSTRAINTS) {
        if module.ir.is_live(constraints) {
            module.ir.erase(constraints);
        }
    }
    module
}

fn matches_alike(one: &Entry, other: &Entry) -> bool {
    one.target == other.target && one.nests.iter().map(|(nest, _)| nest).eq(other.nests.iter().map(|(nest, _)| nest))
}

fn join(groups: &mut Vec<Group>, entry: Entry, family: Option<Family>) {
    match groups.iter_mut().find(|group| matches_alike(&group.entry, &entry)) {
        Some(group) => group.family = group.family.take().zip(family).and_then(|(known, new)| known.absorb(new)),
        None => groups.push(Group { entry, family }),
    }
}

/// Also says whether their entries hold all that the first spec has `annotated`.
fn source_groups(plain: &Module, annotated: &Ir, start: &Configured, default: &Configured) -> (Vec<Group>, bool) {
    let (ir, mut groups, mut carries_all) = (&plain.ir, Vec::new(), true);
    for (_, function) in spec::kernels(ir, plain.root) {
        let (name, nests) = (name_of(ir, function), specs::loop_nests(ir, function).unwrap_or_default());
        // Copies of one module number their ops alike.
        let added = |op: Op| {
            let new = annotated.attrs(op).iter().filter(|(name, value)| ir.attr(op, name) != Some(value));
            new.fold(Attrs::default(), |attrs, (name, value)| attrs.with(name.to_string(), value.clone()))
        };
        let ops = [vec![function], ir.descendants(function)].concat();
        carries_all &= ops.iter().all(|&op| nests.iter().any(|&(nest, _)| nest == op) || added(op).is_empty());
        let entry = Entry {
            name: subject_of(&name).into(),
            stage: Stage::Source,
            target: specs::target_facts(ir, function),
            nests: nests.iter().map(|(op, nest)| (nest.clone(), added(*op))).collect(),
        };
        let is_plain = ops.iter().all(|&op| {
            CONFIGURATIONS.iter().all(|name| ir.attr(op, name).is_none())
                && annotated.attr(op, SPECIALIZATION_RANGES).is_none()
                && !iree_codegen::names_script(annotated, op)
                && stated(annotated, op, "translation_info").is_none_or(names_only_a_cpu_pipeline)
        });
        let place = (name, 0);
        let configured = default.by_place.get(&place).filter(|_| is_plain);
        let mut family = configured.and_then(|&holder| Family::of(&default.ir, holder, &place.0, entry.clone()));
        if let Some((family, &started)) = family.as_mut().zip(start.by_place.get(&place)) {
            family.start_as(&start.ir, started);
        }
        join(&mut groups, entry, family);
    }
    (groups, carries_all)
}

fn names_only_a_cpu_pipeline(info: &Attr) -> bool {
    let recipe = info.as_instance(&iree_codegen::TRANSLATION_INFO).and_then(|info| info.get("pipeline")?.recipe());
    matches!(recipe, Some(Recipe::Cpu(name)) if *info == iree_codegen::translation_info(name, Attrs::default()))
}

/// For all that has no family in `early`. A family there that these entries would also match is dissolved.
fn selected_groups(base: &Configured, start: &Configured, default: &Configured, early: &mut [Group]) -> Vec<Group> {
    let entry_of = |(place, holder): &(Place, Op)| {
        let (subject, nests) = (subject_of(&place.0), specs::loop_nests(&base.ir, *holder)?);
        let entry = Entry {
            name: if place.1 == 0 { subject.into() } else { format!("{subject}_step{}", place.1) },
            stage: Stage::Selected,
            target: specs::selected_facts(&base.ir, *holder),
            nests: nests.into_iter().map(|(_, nest)| (nest, Attrs::default())).collect(),
        };
        Some((place.clone(), *holder, entry))
    };
    let parts: Vec<(Place, Op, Entry)> = base.parts.iter().filter_map(entry_of).collect();
    // A spec that was tuned after selection goes on being so.
    let is_resized = |place: &Place, holder: Op| {
        let sizes = |ir: &Ir, holder: Op| -> Vec<_> {
            ir.descendants(holder).into_iter().filter_map(|op| ir.attr(op, "lowering_config").cloned()).collect()
        };
        start.by_place.get(place).is_some_and(|&started| sizes(&start.ir, started) != sizes(&base.ir, holder))
    };
    let taken = |early: &[Group]| -> HashSet<String> {
        early.iter().flat_map(|group| &group.family).flat_map(|family| family.kernels.clone()).collect()
    };
    let at_first = taken(early);
    let (late, others): (Vec<_>, Vec<_>) =
        parts.iter().partition(|(place, holder, _)| !at_first.contains(&place.0) || is_resized(place, *holder));
    let drawn_in = others.iter().filter(|(.., entry)| late.iter().any(|(.., other)| matches_alike(entry, other)));
    for ((kernel, _), ..) in drawn_in.chain(&late) {
        early.iter_mut().for_each(|group| _ = group.family.take_if(|family| family.kernels.contains(kernel)));
    }

    let (taken, mut groups) = (taken(early), Vec::new());
    for (place, holder, entry) in parts.into_iter().filter(|(place, ..)| !taken.contains(&place.0)) {
        let mut family = Family::of(&base.ir, holder, &place.0, entry.clone());
        if let Some(family) = &mut family {
            start.by_place.get(&place).into_iter().for_each(|&holder| family.start_as(&start.ir, holder));
            default.by_place.get(&place).into_iter().for_each(|&holder| family.default_as(&default.ir, holder));
        }
        join(&mut groups, entry, family);
    }
    groups
}

fn left_out(plain: &Module, base: &Configured, families: &[Family]) -> Vec<LeftOut> {
    let names = plain.ir.find_all(plain.root, &EXPORT).into_iter().map(|export| name_of(&plain.ir, export));
    let external: BTreeSet<String> = names.filter(|name| !base.by_place.contains_key(&(name.clone(), 0))).collect();
    let mut found: Vec<LeftOut> =
        external.into_iter().map(|kernel| LeftOut { kernel, reason: "its code is in an object file" }).collect();
    let tuned: HashSet<&String> = families.iter().flat_map(|family| &family.kernels).collect();
    for ((kernel, _), function) in base.parts.iter().filter(|((kernel, part), _)| *part == 0 && !tuned.contains(kernel))
    {
        let has_knobs = |holder: Op| matches!(constraints::Space::of(&base.ir, holder), Ok(Some(_)));
        let reason = match iree_codegen::recipe(&base.ir, *function) {
            Some(Recipe::Nothing) => "it states no_pipeline",
            Some(Recipe::Vmvx) => "the VMVX pipeline has no knobs",
            _ if constraints::kernels(&base.ir, *function).into_iter().any(has_knobs) => {
                "a spec cannot tell it from a kernel or step with other knobs"
            }
            _ => "its loops take no tile sizes",
        };
        found.push(LeftOut { kernel: kernel.clone(), reason });
    }
    found
}
