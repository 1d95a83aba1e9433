//! The text of the specs that the tuner writes.

use super::{AFTER_SELECTION_ATTR, DEFAULT_ENTRYPOINT, DEFAULT_ENTRYPOINT_ATTR, Stage, VERSION, VERSION_ATTR};
use tilery_dialects::transform::ENTRYPOINT_ATTR;
use tilery_ir::{Attr, Attrs};

const HANDLE: &str = "!transform.any_op";

/// How to configure every kernel of one structure.
#[derive(Clone)]
pub struct Entry {
    /// Says what the kernels compute, and has no part in matching.
    pub name: String,
    pub stage: Stage,
    /// From [`super::target_facts`], or after selection from [`super::selected_facts`].
    pub target: Attrs,
    /// Each description from [`super::loop_nests`], and the attributes that its op gets.
    pub nests: Vec<(Attr, Attrs)>,
}

pub fn write(entries: &[Entry]) -> String {
    let is_late = |entry: &Entry| entry.stage == Stage::Selected;
    // Releases that know only the first version can read a spec that needs no more.
    let version = if entries.iter().any(is_late) { VERSION } else { 1 };
    let mut text = format!(
        "// Written by `tilery tune`. Apply it with --tuning-spec.\n\
         module @tuned attributes {{transform.with_named_sequence, {DEFAULT_ENTRYPOINT_ATTR}, {VERSION_ATTR} = {version}}} {{\n"
    );
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for (position, entry) in entries.iter().enumerate() {
        let repeats = entries[..position].iter().filter(|earlier| earlier.name == entry.name).count();
        let name = if repeats == 0 { entry.name.clone() } else { format!("{}.{}", entry.name, repeats + 1) };
        let [matcher, action] = ["match", "apply"].map(|verb| Attr::symbol(&format!("{verb}_{name}")));
        text += &sequences(entry, &matcher, &action);
        if is_late(entry) { &mut late } else { &mut early }.push(format!("\n      {matcher} -> {action}"));
    }
    text += &table(DEFAULT_ENTRYPOINT, ENTRYPOINT_ATTR, &early);
    if !late.is_empty() {
        text += &table("after_selection", AFTER_SELECTION_ATTR, &late);
    }
    text + "}\n"
}

fn table(name: &str, mark: &str, rows: &[String]) -> String {
    format!(
        "  transform.named_sequence @{name}(%kernel: {HANDLE} {{transform.consumed}}) -> {HANDLE}\n      \
         attributes {{{mark}}} {{\n    \
         %tuned = transform.foreach_match in %kernel{}\n      : ({HANDLE}) -> {HANDLE}\n    \
         transform.yield %tuned : {HANDLE}\n  }}\n",
        rows.join(",")
    )
}

fn sequences(entry: &Entry, matcher: &Attr, action: &Attr) -> String {
    let list = |each: &dyn Fn(usize) -> String| (0..entry.nests.len()).map(each).collect::<Vec<_>>().join(", ");
    let (names, types) = (list(&|nest| format!("%nest{nest}")), list(&|_| HANDLE.into()));
    let arguments = list(&|nest| format!("%nest{nest}: {HANDLE} {{transform.readonly}}"));
    let nests = entry.nests.iter().map(|(nest, _)| format!("      {nest}")).collect::<Vec<_>>().join(",\n");
    let target = Attr::from(entry.target.clone());
    let mut text = format!(
        "  transform.named_sequence {matcher}(%root: {HANDLE} {{transform.readonly}}) -> ({types}) {{\n    \
         {names} = transform.tilery.match.kernel %root [\n{nests}\n    ] : ({HANDLE}) -> ({types})\n    \
         transform.tilery.match.target %root {target} : {HANDLE}\n    \
         transform.yield {names} : {types}\n  }}\n  \
         transform.named_sequence {action}({arguments}) {{\n"
    );
    let annotations =
        entry.nests.iter().enumerate().flat_map(|(nest, (_, attrs))| attrs.iter().map(move |attr| (nest, attr)));
    for (number, (nest, (name, value))) in annotations.enumerate() {
        text += &format!(
            "    %config{number} = transform.param.constant {value} -> !transform.any_param\n    \
             transform.annotate %nest{nest} {} = %config{number} : {HANDLE}, !transform.any_param\n",
            Attr::from(name)
        );
    }
    text + "    transform.yield\n  }\n\n"
}
