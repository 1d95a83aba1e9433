//! The files that supply a module's parameters, and those that take what it writes to them.

use crate::cli::{Failure, Result, files, report};
use clap_lex::OsStrExt;
use std::path::{Path, PathBuf};
use tilery_compiler::map_file;
use tilery_parameters::{Data, Format, Item, Metadatum};
use tilery_runtime::{Context, Parameters};

/// The value of a flag, `[SCOPE=]FILE`.
#[derive(Clone)]
pub struct ScopedFile {
    /// Empty if there is none.
    pub scope: String,
    pub path: PathBuf,
}

impl ScopedFile {
    /// The text is all path if there is such a file, or if its `=` comes after a folder.
    pub fn parse(text: PathBuf) -> Self {
        let split = text.as_os_str().split_once("=").filter(|_| !text.exists());
        let split = split.and_then(|(scope, path)| Some((scope.to_str()?, path)));
        match split.filter(|(scope, path)| !scope.contains(std::path::is_separator) || Path::new(path).exists()) {
            Some((scope, path)) => Self { scope: scope.into(), path: path.into() },
            None => Self { scope: String::new(), path: text },
        }
    }

    /// The files that it stands for, as an index or a folder does for several. Opening it reports any fault.
    pub fn parts(&self) -> Vec<PathBuf> {
        let files = tilery_parameters::open(&self.path, |path| map_file(path));
        files.map_or_else(|_| vec![self.path.clone()], |files| files.into_iter().map(|file| file.path).collect())
    }
}

pub fn open(sources: &[ScopedFile]) -> Result<Parameters> {
    let mut parameters = Parameters::default();
    sources.iter().try_for_each(|source| parameters.add_file(Some(&source.scope), &source.path))?;
    Ok(parameters)
}

/// Where scopes are saved after a call.
pub struct Saves(Vec<(ScopedFile, Format)>);

/// Returns the step that replaces the file. If that is a parameter file, its metadata stays.
fn stage(items: &[Item], path: &Path, format: Format) -> Result<files::Staged> {
    let old = path.is_file().then(|| tilery_parameters::index(&map_file(path).ok()?).ok()).flatten();
    let mut metadata = old.map(|old| old.metadata).unwrap_or_default();
    metadata.retain(|(key, _)| !Metadatum::is_about_layout(key));
    let stored = items.iter().filter(|item| format != Format::Irpa || !matches!(item.data, Data::Splat(_)));
    files::check_room(path, stored.map(|item| item.data.length() as u128).sum())?;
    files::stage(path, |out| tilery_parameters::write(format, items, &metadata, out))
}

impl Saves {
    pub fn new(targets: &[ScopedFile], sources: &[ScopedFile], given: &Parameters, modules: &[&Path]) -> Result<Self> {
        let mut saves = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            let place = target.path.display();
            let format = Format::of_path(&target.path).ok_or_else(|| {
                Failure::usage(format!("the name {place} tells no format"))
                    .help("end it in .safetensors, .gguf or .irpa")
            })?;
            modules.iter().try_for_each(|module| files::check_output(&target.path, module))?;
            let is_target = |path: &PathBuf| files::are_one_file(path, &target.path);
            let mut others = sources.iter().chain(&targets[..index]).filter(|other| other.scope != target.scope);
            if others.any(|other| is_target(&other.path) || other.parts().iter().any(is_target)) {
                let message = format!("{place} holds the parameters of another scope");
                return Err(Failure::usage(message).help("give each scope its own file"));
            }
            let own: Vec<_> =
                sources.iter().filter(|own| own.scope == target.scope).flat_map(ScopedFile::parts).collect();
            if own.len() > 1 && own.iter().any(is_target) {
                let message =
                    format!("{place} is one of several files of its scope, all of which would be saved in it");
                return Err(Failure::usage(message).help("save them under a new name"));
            }
            if given.keys(Some(&target.scope)).is_empty() {
                let scope = if target.scope.is_empty() { "no scope" } else { &format!("the scope '{}'", target.scope) };
                return Err(Failure::usage(format!("no parameter has {scope}, so {place} would be empty"))
                    .help("give --save-parameters the same scope as --parameters"));
            }
            saves.push((target.clone(), format));
        }
        Ok(Self(saves))
    }

    /// Writes the files, and returns the steps that give them their names. Warns of writes that no file takes.
    pub fn stage(&self, context: &Context) -> Result<Vec<files::Staged>> {
        let parameters = context.parameters();
        let staged =
            self.0.iter().map(|(target, format)| stage(&parameters.items(&target.scope), &target.path, *format));
        let commits = staged.collect::<Result<Vec<_>>>()?;
        for scope in context.written_scopes() {
            if self.0.iter().all(|(target, _)| target.scope != scope) {
                let flag = format!("--save-parameters={scope}{}FILE", if scope.is_empty() { "" } else { "=" });
                report::warning(&format!("the module wrote parameters, which no file keeps; {flag} saves them"));
            }
        }
        Ok(commits)
    }
}
