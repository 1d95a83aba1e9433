//! The flags of `tilery compile` that move weights out of a module, or into it.

use crate::cli::call::ScopedFile;
use crate::cli::params::size_text;
use crate::cli::{Failure, Result, files, report};
use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use std::path::Path;
use tilery_compiler::{Export, Exported, Import, Storage};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Write the weights to this .safetensors, .gguf or .irpa file, from which the module then loads them
    #[arg(long, value_name = "[SCOPE=]FILE", value_parser = PathBufValueParser::new().map(ScopedFile::parse))]
    pub export_parameters: Option<ScopedFile>,
    /// Export large f32 weights in this type where that is exact, and compile for it [default: original]
    #[arg(long, value_name = "TYPE")]
    #[arg(value_parser = PossibleValuesParser::new(Storage::NAMES).try_map(|name| name.parse::<Storage>()))]
    parameter_storage: Option<Storage>,
    /// Put the weights of this file into the module, in place of parameters or of the model's own
    #[arg(long, visible_alias = "parameters", value_name = "[SCOPE=]FILE")]
    #[arg(value_parser = PathBufValueParser::new().map(ScopedFile::parse))]
    pub import_parameters: Vec<ScopedFile>,
    /// These three have only IREE's spellings.
    #[arg(skip)]
    pub fewest_exported_bytes: usize,
    #[arg(skip)]
    pub most_imported_bytes: Option<usize>,
    #[arg(skip)]
    pub imported_keys: Vec<String>,
}

impl Arguments {
    pub fn import(&self, output: &Path) -> Result<Import> {
        self.import_parameters.iter().try_for_each(|file| files::check_output(output, &file.path))?;
        let files = self.import_parameters.iter().map(|file| (file.scope.clone(), file.path.clone())).collect();
        Ok(Import {
            files,
            keys: self.imported_keys.clone(),
            most_bytes: self.most_imported_bytes,
            is_also_supplied: false,
        })
    }

    pub fn export(&self, model: &Path, output: &Path) -> Result<Option<Export>> {
        let Some(ScopedFile { scope, path }) = self.export_parameters.clone() else {
            let alone = Failure::usage("--parameter-storage is for exported weights");
            let alone = alone.help("add --export-parameters=FILE; embedded weights are narrowed without being asked");
            return self.parameter_storage.map_or(Ok(None), |_| Err(alone));
        };
        if Export::format_of(&path).is_err() {
            let failure = Failure::usage(format!("the name {} says no format for parameters", path.display()));
            return Err(failure.help("end it in .safetensors, .gguf or .irpa"));
        }
        if files::are_one_file(&path, output) {
            return Err(Failure::usage("the module and its parameters cannot be one file").help("choose another -o"));
        }
        let inputs = self.import_parameters.iter().flat_map(ScopedFile::parts);
        inputs.chain([model.into()]).try_for_each(|input| files::check_output(&path, &input))?;
        let storage = self.parameter_storage.unwrap_or_default();
        Ok(Some(Export { scope, path, storage, fewest_bytes: self.fewest_exported_bytes }))
    }
}

/// Says what was written, how to use it, and what the choice of storage means for it.
pub fn describe(export: &Export, exported: &Exported) {
    let (path, count) = (export.path.display(), exported.count());
    if count == 0 {
        return report::warning(&format!("the model holds no weights, so {path} has no parameters"));
    }
    let (plural, size) = (if count == 1 { "" } else { "s" }, size_text(exported.bytes() as u128));
    let scope = if export.scope.is_empty() { String::new() } else { format!("{}=", export.scope) };
    report::note(&format!("wrote {count} parameter{plural}, {size}; run the module with --parameters={scope}{path}"));
    let (name, (narrowed, large)) = (export.storage.name(), exported.narrowed());
    match (export.storage, exported.narrower_storage().map(Storage::name)) {
        (Storage::Original, None) => {}
        (Storage::Original, Some(narrower)) => report::note(&format!(
            "these f32 weights are exact in {narrower}: --parameter-storage={narrower} halves them, which is faster \
             where memory is the limit, but then any that replace them must be exact in {narrower} too"
        )),
        _ if narrowed == 0 => {
            report::warning(&format!("no large f32 weight is exact in {name}, so all keep their types"))
        }
        _ => report::note(&format!(
            "{narrowed} of {large} large f32 weights are stored as {name}; any that replace them must be exact in {name}"
        )),
    }
}
