//! Writes C output: `NAME.c`, `NAME.h` and the support header beside them, or one text on standard output.

use crate::cli::{Failure, Result, files};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use tilery_compiler::{CModel, c};
use tilery_ir::Module;

/// `NAME`, if the output is not standard output. Fails if one of the files could not be written.
pub fn name<'a>(output: &'a Path, input: &Path) -> Result<Option<&'a str>> {
    if files::is_standard_stream(output) || (output.exists() && !output.is_file()) {
        return Ok(None);
    }
    let name =
        output.file_stem().and_then(|stem| stem.to_str()).filter(|_| output.extension().is_some_and(|e| e == "c"));
    let name = name.ok_or_else(|| {
        Failure::usage(format!("C output cannot be named {}", output.display())).help("write -o NAME.c")
    })?;
    c::check_name(name).map_err(Failure::Usage)?;
    for header in [output.with_extension("h"), output.with_file_name(c::SUPPORT_HEADER_NAME)] {
        files::check_output(&header, input)?;
        refuse_foreign(&header)?;
    }
    Ok(Some(name))
}

/// For a file that the command line does not name: it may be the user's own source.
pub fn refuse_foreign(path: &Path) -> Result<()> {
    let mut start = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    if is_read && !start.is_empty() && !start.starts_with(c::MARK.as_bytes()) {
        let message = format!("the output would replace {}, which Tilery did not write", path.display());
        return Err(Failure::new(message).help("move that file, or choose another name with -o"));
    }
    Ok(())
}

/// `module` has been through every phase. No file is replaced until all are whole.
pub fn write(mut module: Module, output: &Path, name: Option<&str>) -> Result<()> {
    c::lower(&mut module.ir, module.root, name)?;
    let Module { ir, root } = &module;
    if cfg!(debug_assertions) {
        tilery_ir::verify(ir, *root).map_err(tilery_ir::Error::into_internal)?;
    }
    if name.is_none() {
        return files::write_atomically(output, |out| c::write_as_one_file(ir, *root, out));
    }
    let support = output.with_file_name(c::SUPPORT_HEADER_NAME);
    let mut commits = vec![files::stage(&support, |out| out.write_all(c::SUPPORT_HEADER.as_bytes()))?];
    for (name, file) in c::files(ir, *root) {
        commits.push(files::stage(&output.with_file_name(name), |out| c::write_file(ir, file, out))?);
    }
    files::commit_all(commits)
}

/// Not `NAME.o`, which `cc -c NAME.c` and make's own rules would write over.
fn object_beside(output: &Path) -> PathBuf {
    output.with_extension("kernels.o")
}

/// What [`name`] gave, which a model cannot do without, since it has an object file too.
pub fn name_of_model<'a>(name: Option<&'a str>, output: &Path, input: &Path) -> Result<&'a str> {
    let name = name.ok_or_else(|| Failure::usage("a model in C is several files").help("write -o NAME.c"))?;
    files::check_output(&object_beside(output), input).map(|()| name)
}

/// No file is replaced until all are whole.
pub fn write_model(model: &CModel, output: &Path) -> Result<()> {
    let text = |path: &Path, text: &str| files::stage(path, |out| out.write_all(text.as_bytes()));
    let commits = [
        files::stage(&object_beside(output), |out| model.write_object(out))?,
        text(&output.with_file_name(c::SUPPORT_HEADER_NAME), c::SUPPORT_HEADER)?,
        text(&output.with_extension("h"), &model.header)?,
        text(output, &model.source)?,
    ];
    files::commit_all(commits)
}
