//! `tilery params convert`

use super::floats::{self, Float, Losses, Retyping};
use super::needs::Consumer;
use super::output::{self, Output};
use super::pattern::{Pattern, Renaming, Selection};
use super::{File, items_of, open, printable, some_of};
use crate::cli::{Failure, Result, files};
use std::path::PathBuf;
use tilery_ir::{HashMap, HashSet};
use tilery_parameters::{Data, Element, Fit, Item, Metadatum, Need, Splat, TensorType};

/// GGUF's summary of the types of a file's tensors.
const FILE_TYPE_KEY: &str = "general.file_type";

#[derive(clap::Args)]
pub struct Arguments {
    /// Parameter files, indexes of shards, or folders, to be merged
    #[arg(value_name = "INPUT", required = true)]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// Where inputs share a name, take the parameter from the last
    #[arg(long)]
    last_wins: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    retyping: Retyping,
    /// Replace all parameters, or those that match, with zeros, which take no room in an .irpa file
    #[arg(long, value_name = "PATTERN", num_args = 0..=1, require_equals = true, default_missing_value = "*")]
    strip: Vec<Pattern>,
    /// Rename, as in 'model.layers.*=blk.*'; the first flag that matches a name counts
    #[arg(long, value_name = "OLD=NEW", value_parser = Renaming::parse)]
    rename: Vec<Renaming>,
    #[command(flatten)]
    consumer: Consumer,
    /// Leave out the metadata of the inputs
    #[arg(long)]
    no_metadata: bool,
}

pub fn execute(arguments: &Arguments) -> Result<()> {
    arguments.output.format()?;
    if let Some(module) = &arguments.consumer.module {
        files::check_output(arguments.output.path(), module)?;
    }
    let (files, losses) = (open(&arguments.inputs)?, Losses::default());
    let all: Vec<Item> = files.iter().flat_map(items_of).collect();
    arguments.selection.check(&all)?;
    let mut items = merge(&files, &arguments.selection, arguments.last_wins)?;
    let old_elements = elements(&items);
    for pattern in &arguments.strip {
        pattern.require_match(&items)?;
        for item in items.iter_mut().filter(|item| pattern.matches(&item.name)) {
            item.data = Data::Splat(Splat::new(&[0], item.data.length())?);
        }
    }
    arguments.retyping.apply(&mut items, &losses)?;
    rename(&mut items, &arguments.rename)?;
    if let Some(needs) = arguments.consumer.needs()? {
        items = fit(items, &needs, &losses)?;
    }

    let mut metadata = Vec::new();
    let is_retyped = elements(&items) != old_elements;
    for pair in files.iter().filter(|_| !arguments.no_metadata).flat_map(|file| &file.index.metadata) {
        if !(Metadatum::is_about_layout(&pair.0) || is_retyped && pair.0 == FILE_TYPE_KEY) {
            output::record(&mut metadata, pair);
        }
    }
    arguments.output.write(&items, metadata)?;
    losses.report();
    Ok(())
}

fn elements(items: &[Item]) -> Vec<Option<Element>> {
    items.iter().map(|item| item.ty.as_ref().map(|ty| ty.element)).collect()
}

fn merge<'a>(files: &'a [File], selection: &Selection, last_wins: bool) -> Result<Vec<Item<'a>>> {
    let (mut items, mut places) = (Vec::new(), HashMap::default());
    for file in files {
        for item in items_of(file).filter(|item| selection.takes(&item.name)) {
            let (place, home) = *places.entry(item.name.clone()).or_insert((items.len(), &file.path));
            if place == items.len() {
                items.push(item);
            } else if last_wins {
                items[place] = item;
            } else {
                let (name, first, second) = (printable(&item.name), home.display(), file.path.display());
                let message = format!("'{name}' is in both {first} and {second}");
                return Err(Failure::new(message).help("--last-wins takes it from the later input"));
            }
        }
    }
    Ok(items)
}

fn rename(items: &mut [Item], rules: &[Renaming]) -> Result<()> {
    rules.iter().try_for_each(|rule| rule.old.require_match(items))?;
    let mut old_names = HashMap::default();
    for item in items {
        let new = rules.iter().find_map(|rule| rule.apply(&item.name)).unwrap_or_else(|| item.name.clone());
        if let Some(other) = old_names.insert(new.clone(), item.name.clone()) {
            let [first, second, new] = [&other, &item.name, &new].map(|name| printable(name));
            return Err(Failure::new(format!("'{first}' and '{second}' would both be named '{new}'")));
        }
        item.name = new;
    }
    Ok(())
}

/// Keeps what a module needs, and gives it the module's types.
fn fit<'a>(mut items: Vec<Item<'a>>, needs: &[Need], losses: &'a Losses) -> Result<Vec<Item<'a>>> {
    let mut uses: HashMap<&str, Vec<&Need>> = HashMap::default();
    needs.iter().for_each(|need| uses.entry(&need.key).or_default().push(need));
    items.retain(|item| uses.contains_key(item.name.as_str()));
    let mut faults = Vec::new();
    for item in &mut items {
        let found = item.ty.as_ref().map_or(format!("{} bytes", item.data.length()), TensorType::to_string);
        if let Some(need) = retype(item, &uses[item.name.as_str()], losses)? {
            faults.push(format!("'{}' is {found}, not {need}", item.name));
        }
    }
    let mut names: HashSet<&String> = items.iter().map(|item| &item.name).collect();
    faults.extend(needs.iter().filter(|need| names.insert(&need.key)).map(|need| format!("'{}' is missing", need.key)));
    if !faults.is_empty() {
        let message = format!("the parameters do not suit the module: {}", some_of(&faults));
        return Err(Failure::new(message).help("`tilery params list` shows both sides, and --rename changes names"));
    }
    Ok(items)
}

/// Returns a use that the item still does not serve.
fn retype<'a, 'n>(item: &mut Item<'a>, uses: &[&'n Need], losses: &'a Losses) -> Result<Option<&'n Need>> {
    let unserved = |item: &Item| match Fit::of(item.ty.as_ref(), item.data.length(), uses) {
        Fit::AsItIs => None,
        Fit::Converted(need, _) | Fit::Unfit(need) => Some(need),
    };
    match unserved(item).map(|need| need.element.and_then(Float::of)) {
        Some(Some(target)) => floats::convert(item, target, losses)?,
        None if item.ty.is_none() => item.ty = uses.iter().find_map(|need| need.fixed_type()),
        _ => {}
    }
    Ok(unserved(item))
}
