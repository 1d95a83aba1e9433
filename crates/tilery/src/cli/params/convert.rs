//! `tilery params convert`

use super::floats::{self, Float, Losses, Retyping};
use super::needs::{Consumer, Need};
use super::output::{self, Output};
use super::pattern::{Pattern, Renaming, Selection};
use super::{File, items_of, open, printable, some_of};
use crate::cli::{Failure, Result, files};
use std::path::PathBuf;
use tilery_ir::HashMap;
use tilery_parameters::{Data, Element, Item, Metadatum, Splat, TensorType};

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
    let places: HashMap<String, usize> = items.iter().enumerate().map(|(at, item)| (item.name.clone(), at)).collect();
    let (mut is_needed, mut faults) = (vec![false; items.len()], Vec::new());
    for need in needs {
        let Some(&place) = places.get(&need.key) else {
            faults.push(format!("'{}' is missing", need.key));
            continue;
        };
        let item = &mut items[place];
        // The first use decides, so that no later one undoes it.
        if !std::mem::replace(&mut is_needed[place], true) {
            retype(item, need, losses)?;
        }
        match &item.ty {
            Some(ty) if need.accepts(ty) || is_seen_as_bytes(item, need) => {}
            None if need.ty().is_none() => {}
            ty => {
                let found = ty.as_ref().map_or(format!("{} bytes", item.data.length()), TensorType::to_string);
                faults.push(format!("'{}' is {found}, not {}", need.key, need.type_text));
            }
        }
    }
    if !faults.is_empty() {
        let message = format!("the parameters do not suit the module: {}", some_of(&faults));
        return Err(Failure::new(message).help("`tilery params list` shows both sides, and --rename changes names"));
    }
    Ok(items.into_iter().zip(is_needed).filter(|pair| pair.1).map(|pair| pair.0).collect())
}

fn has_length_of(item: &Item, ty: &TensorType) -> bool {
    ty.byte_length().is_ok_and(|length| length == item.data.length())
}

/// A program that unpacks quantised blocks by itself asks for them as integers.
fn is_seen_as_bytes(item: &Item, need: &Need) -> bool {
    let has_blocks = item.ty.as_ref().is_some_and(|ty| matches!(ty.element, Element::Blocks(_)));
    has_blocks && need.ty().is_some_and(|ty| !floats::holds_floats(ty.element) && has_length_of(item, &ty))
}

fn retype<'a>(item: &mut Item<'a>, need: &Need, losses: &'a Losses) -> Result<()> {
    if item.ty.is_none() {
        item.ty = need.ty().filter(|ty| has_length_of(item, ty));
    }
    let target = need.type_text.rsplit('x').next().and_then(|name| Float::of(name.parse().ok()?));
    target.map_or(Ok(()), |target| floats::convert(item, target, losses))
}
