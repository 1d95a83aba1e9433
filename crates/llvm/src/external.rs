//! Kernels from the user's object files, made ready to link beside generated ones.

use crate::references::name_of;
use crate::toolchain::{self, Tool};
use object::read::elf::{ElfFile64, FileHeader, SectionHeader as _, Sym as _};
use object::{LittleEndian, Object as _, ObjectSymbol, SymbolKind, elf};
use std::mem::offset_of;
use tilery_dialects::hal::{executable, external};
use tilery_dialects::target::{Architecture, Target};
use tilery_dialects::variants;
use tilery_ir::{Attr, Builder, InsertPoint, Ir, Mapping, Op, Result, builtin};

const LE: LittleEndian = LittleEndian;
type File<'a> = ElfFile64<'a, LittleEndian>;
type Symbol = elf::Sym64<LittleEndian>;
type Section = elf::SectionHeader64<LittleEndian>;

/// On an export that has left its source: the objects, and its symbol in them.
pub const OBJECTS_ATTR: &str = "tilery.objects";
pub const SYMBOL_ATTR: &str = "tilery.symbol";

const HOW_TO_COMPILE: &str = "compile it with `cc -c -fPIC -ffreestanding -fno-stack-protector`";

pub fn objects_of(ir: &Ir, export: Op) -> Option<&Attr> {
    let of_source = || Some(external::objects_by_target(ir, ir.parent(export)?).first()?.1);
    ir.attr(export, OBJECTS_ATTR).or_else(of_source)
}

pub fn is_external(ir: &Ir, export: Op) -> bool {
    objects_of(ir, export).is_some()
}

/// Makes each `hal.executable.source` an executable like the generated ones, whose exports carry their objects.
/// Returns the new path of each export.
pub fn give_variants(ir: &mut Ir, root: Op) -> Vec<[String; 3]> {
    let (targets, mut names) = (variants::targets(ir, root), Vec::new());
    let variant_names = variants::symbol_names(&targets);
    for source in ir.find_all(root, &external::SOURCE) {
        let (name, exports) = (name_of(ir, source), executable::exports(ir, source));
        names.extend(exports.iter().map(|&export| [name.clone(), variant_names[0].clone(), name_of(ir, export)]));
        let mut b = Builder::before(ir, source);
        let holder = executable::executable(&mut b, &name);
        for (variant_name, target) in variant_names.iter().zip(&targets) {
            b.point = InsertPoint::End(b.body(holder));
            let variant = executable::variant(&mut b, variant_name, target.to_attr());
            b.point = InsertPoint::End(b.body(variant));
            let objects = external::objects_that_run_on(&b, source, target).map(|(_, objects)| objects.clone());
            for &export in &exports {
                let (copy, symbol) = (b.clone_op(export, &mut Mapping::default()), name_of(&b, export));
                b.set_attr(copy, OBJECTS_ATTR, objects.clone().unwrap_or_else(|| Attr::array(Vec::<Attr>::new())));
                b.set_attr(copy, SYMBOL_ATTR, symbol.as_str());
            }
            let nothing = b.region(&[], |_, _| {});
            b.op(&builtin::MODULE).region(nothing).build();
        }
        ir.erase(source);
    }
    names
}

/// The objects of a library's external kernels. Each list of them is merged once, and its symbols are given a prefix,
/// so that they clash neither with each other nor with a program that links C output.
pub struct Externals<'a> {
    linker: &'a Tool,
    architecture: Architecture,
    prefix: &'a str,
    lists: Vec<&'a Attr>,
    pub objects: Vec<Vec<u8>>,
}

impl<'a> Externals<'a> {
    pub fn new(linker: &'a Tool, target: &Target, prefix: &'a str) -> Self {
        Self { linker, architecture: target.architecture, prefix, lists: Vec::new(), objects: Vec::new() }
    }

    /// Adds the export's objects, and returns its symbol in them.
    pub fn add(&mut self, ir: &'a Ir, export: Op) -> Result<String> {
        let list = objects_of(ir, export).expect("the export is external");
        let number = self.lists.iter().position(|&known| known == list).unwrap_or(self.lists.len());
        let prefix = format!("{}x{number}_", self.prefix);
        if number == self.lists.len() {
            let merged = self.merge(ir, export, list)?;
            let renamed = with_prefix(&merged, &prefix);
            self.objects.push(renamed.ok_or_else(|| ir.error(export, format!("{} is damaged", describe(list))))?);
            self.lists.push(list);
        }
        let name = symbol_of(ir, export);
        if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_') {
            return Err(ir.error(export, format!("'{name}' cannot be a kernel's name")).help("use a C identifier"));
        }
        let functions = functions_of(&self.objects[number], &prefix);
        if !functions.contains(&name) {
            let error = ir.error(export, format!("{} defines no function '{name}'", describe(list)));
            return Err(error.help(match functions.is_empty() {
                true => "a kernel cannot be static".into(),
                false => format!("it defines {}", functions.join(", ")),
            }));
        }
        Ok(prefix + &name)
    }

    pub fn merge(&self, ir: &Ir, export: Op, list: &Attr) -> Result<Vec<u8>> {
        let refuse = |what: String, help: &str| ir.error(export, what).help(help);
        let mut files = Vec::new();
        for object in list.as_array().unwrap_or_default() {
            let (name, data) = (name_of_object(object), bytes_of_object(ir, export, object)?);
            self.check(&data).map_err(|(what, help)| refuse(format!("{name} {what}"), &help))?;
            files.push(data);
        }
        if files.is_empty() {
            return Err(refuse("this kernel lists no object".into(), "list the file that defines it"));
        }
        let names = describe(list);
        let unlinkable = |why: String| refuse(format!("{names} cannot be linked: {why}"), HOW_TO_COMPILE);
        let merged = toolchain::try_merge(self.linker, &files)?.map_err(unlinkable)?;
        if let Some(missing) = File::parse(&merged[..]).ok().map(|file| undefined(&file)).filter(|all| !all.is_empty())
        {
            let help = format!("a module calls no library: list an object that defines each, and {HOW_TO_COMPILE}");
            return Err(refuse(
                format!("{names} needs symbols that it does not define: {}", missing.join(", ")),
                &help,
            ));
        }
        // Linked alone, it is known to be at fault if its code cannot be moved.
        let hidden = with_prefix(&merged, "").unwrap_or_else(|| merged.clone());
        toolchain::try_link(self.linker, &[hidden])?.map_err(unlinkable)?;
        Ok(merged)
    }

    /// The architecture of an ELF file that is not for the module's.
    pub fn other_architecture(&self, data: &[u8]) -> Option<&'static str> {
        let found = match File::parse(data).ok()?.elf_header().e_machine(LE) {
            elf::EM_X86_64 => Architecture::X86_64.name(),
            elf::EM_AARCH64 => Architecture::AArch64.name(),
            elf::EM_RISCV => Architecture::RiscV64.name(),
            _ => "another architecture",
        };
        (found != self.architecture.name()).then_some(found)
    }

    /// What is wrong with a file, and how to mend it.
    fn check(&self, data: &[u8]) -> Result<(), (String, String)> {
        let file = File::parse(data).ok().filter(|file| file.elf_header().e_type(LE) == elf::ET_REL);
        let file = file.ok_or_else(|| ("is not a 64-bit ELF object file".into(), HOW_TO_COMPILE.into()))?;
        if let Some(found) = self.other_architecture(data) {
            let wanted = self.architecture.name();
            let help = format!("compile it for {}", self.architecture.triple());
            return Err((format!("is for {found}, but the module is for {wanted}"), help));
        }
        if file.elf_section_table().iter().any(|section| section.sh_flags(LE) & u64::from(elf::SHF_TLS) != 0) {
            return Err(("has thread-local variables".into(), "use the workgroup's local memory".into()));
        }
        Ok(())
    }
}

pub fn name_of_object(object: &Attr) -> &str {
    external::object_field(object, "path").and_then(Attr::as_str).unwrap_or("the inline object")
}

/// A copy, since the reader needs aligned bytes, which those in a program's text are not.
pub fn bytes_of_object(ir: &Ir, export: Op, object: &Attr) -> Result<Vec<u8>> {
    let data = external::object_field(object, "data").and_then(Attr::as_dense).map(|data| data.data().to_vec());
    let unread = || ir.error(export, format!("{} has not been read", name_of_object(object)));
    data.ok_or_else(|| unread().help("use `tilery compile`"))
}

/// The name that an external export's objects know it by.
pub fn symbol_of(ir: &Ir, export: Op) -> String {
    ir.str_attr(export, SYMBOL_ATTR).map_or_else(|| name_of(ir, export), str::to_string)
}

pub fn describe(list: &Attr) -> String {
    list.as_array().unwrap_or_default().iter().map(name_of_object).collect::<Vec<_>>().join(" with ")
}

fn undefined(file: &File) -> Vec<String> {
    let names = file.symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
    // The linker makes that table.
    names.filter(|&name| !["", "_GLOBAL_OFFSET_TABLE_"].contains(&name)).map(String::from).collect()
}

pub fn functions_of(object: &[u8], prefix: &str) -> Vec<String> {
    let Ok(file) = File::parse(object) else { return Vec::new() };
    let functions = file.symbols().filter(|symbol| symbol.is_global() && symbol.kind() == SymbolKind::Text);
    functions.filter_map(|symbol| symbol.name().ok()?.strip_prefix(prefix)).map(String::from).collect()
}

/// Hides and renames every global symbol that the object defines. The names go in a new table at the file's end.
pub fn with_prefix(object: &[u8], prefix: &str) -> Option<Vec<u8>> {
    let file = File::parse(object).ok()?;
    let (sections, symbols) = (file.elf_section_table(), file.elf_symbol_table());
    let first_symbol = sections.section(symbols.section()).ok()?.sh_offset(LE) as usize;
    let mut names = sections.section(symbols.string_section()).ok()?.data(LE, object).ok()?.to_vec();
    let mut renamed = object.to_vec();
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, one)| !one.is_local() && !one.is_undefined(LE)) {
        let entry = &mut renamed[first_symbol + index * size_of::<Symbol>()..];
        entry[offset_of!(Symbol, st_name)..][..4].copy_from_slice(&(names.len() as u32).to_le_bytes());
        entry[offset_of!(Symbol, st_other)] = symbol.st_other & !3 | elf::STV_HIDDEN;
        names.extend([prefix.as_bytes(), symbols.symbol_name(LE, symbol).ok()?, &[0]].concat());
    }
    let header = file.elf_header().e_shoff(LE) as usize + symbols.string_section().0 * size_of::<Section>();
    for (field, value) in [(offset_of!(Section, sh_offset), object.len()), (offset_of!(Section, sh_size), names.len())]
    {
        renamed[header + field..][..8].copy_from_slice(&(value as u64).to_le_bytes());
    }
    renamed.extend(names);
    Some(renamed)
}
