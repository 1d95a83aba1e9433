//! A module's code in the form that the interpreter runs.

use super::convention::Convention;
use super::decode::{self, Scope};
use super::startup::Startup;
use super::steps::{self, Step};
use crate::backtrace::Origin;
use crate::error::{Result, ensure, error};
use crate::memory::Buffer;
use std::ops::Range;
use std::sync::{Arc, OnceLock};
use tilery_abi::isa::{Kind, Op};
use tilery_abi::{hal, module as format, parameters};

/// Far above any real module. They keep a damaged count from taking all memory.
const MAX_GLOBAL_BYTES: u32 = 1 << 26;
const MAX_GLOBAL_REFS: u32 = 1 << 22;

pub struct Program {
    pub name: String,
    pub version: u32,
    pub dependencies: Vec<format::Dependency>,
    pub functions: Vec<Function>,
    pub imports: Vec<Import>,
    pub types: Vec<String>,
    pub rodata: Vec<Arc<Buffer>>,
    pub global_bytes: usize,
    pub global_refs: usize,
    pub startup: Startup,
    pub origin: Origin,
}

/// A function that the runtime provides.
#[derive(Clone, Copy, PartialEq)]
pub enum Provided {
    Hal(hal::Function),
    Parameters(parameters::Function),
    /// Only kernels can import these.
    Microkernel(tilery_abi::vmvx::Microkernel),
}

pub struct Import {
    pub name: String,
    pub signature: String,
    /// The error says why this runtime does not have it.
    pub function: Result<Provided>,
    pub optional: bool,
}

/// Each slot of the bytecode is a cell of 64 bits here, so a wide value lies whole in the cell of its first slot.
#[derive(Default)]
pub struct Function {
    /// Its place among the module's functions.
    pub index: usize,
    pub signature: String,
    pub arguments: Vec<Kind>,
    pub results: Vec<Kind>,
    /// Where each argument arrives.
    pub argument_registers: Vec<u16>,
    pub cell_count: usize,
    pub ref_count: usize,
    pub code: Vec<Instruction>,
    /// The entries of all lists.
    pub lists: Vec<u16>,
    pub branches: Vec<Branch>,
    pub texts: Vec<String>,
    /// The kind of each entry of `lists` that is a number, found when a hook first needs it.
    pub listed_kinds: OnceLock<Vec<Kind>>,
}

/// The fields of `isa::Field`, sorted by their role. Those that the op lacks are zero.
#[derive(Clone)]
pub struct Instruction {
    pub op: Op,
    /// `steps::stop`, unless it has one.
    pub step: Step,
    pub has_step: bool,
    /// Its place in the code.
    pub index: u32,
    /// Its place in the bytecode.
    pub offset: u32,
    /// For the first of a block, the number of instructions in that. They are all counted when it is entered.
    pub cost: u32,
    pub reads: [u16; 5],
    pub write: u16,
    /// An immediate, or the index of a global, rodata, callee or text.
    pub number: u64,
    pub ty: u32,
    pub read_list: Run,
    pub write_list: Run,
    /// The numbers of tuples, of the repeated parameters only.
    pub segments: Run,
    pub branches: Run,
    /// Copies of the first two of those, which spare `br` and `cond_br` a search.
    pub exits: [Branch; 2],
}

#[derive(Clone, Copy, Default)]
pub struct Branch {
    /// An index into the code.
    pub target: u32,
    /// Sources and destinations in turn.
    pub moves: Run,
    /// A copy of the first of those, which are all that most loops have.
    pub first_moves: [[u16; 2]; 2],
    pub goes_back: bool,
}

/// Consecutive entries of one of a function's tables.
#[derive(Clone, Copy, Default)]
pub struct Run(u32, u32);

impl From<Range<usize>> for Run {
    fn from(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }
}

impl Run {
    #[inline]
    pub fn len(self) -> u32 {
        self.1 - self.0
    }

    pub fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }

    #[inline]
    pub fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.0 as usize..self.1 as usize]
    }
}

impl Instruction {
    pub fn new(op: Op) -> Self {
        let [read_list, write_list, segments, branches] = Default::default();
        let exits = Default::default();
        Self {
            op,
            step: steps::stop,
            has_step: false,
            index: 0,
            offset: 0,
            cost: 0,
            reads: [0; 5],
            write: 0,
            number: 0,
            ty: 0,
            read_list,
            write_list,
            segments,
            branches,
            exits,
        }
    }
}

fn resolve(import: &format::Import, dependencies: &[format::Dependency]) -> Result<Provided> {
    let name = &import.name;
    let (module, local_name) = name.split_once('.').unwrap_or_default();
    let known = match module {
        "hal" => hal::Function::from_name(local_name)
            .map(|function| (Provided::Hal(function), function.import().signature, hal::VERSION)),
        _ => parameters::Function::from_name(name)
            .map(|function| (Provided::Parameters(function), function.signature(), parameters::VERSION)),
    };
    let (function, signature, version) =
        known.ok_or_else(|| error!("the module needs {name}, which this runtime does not provide"))?;
    let newer = dependencies.iter().any(|on| on.name == module && on.minimum_version > version);
    ensure!(
        !newer && signature == import.signature,
        "the module needs another version of {name} than this runtime provides; compile the model with this release"
    );
    Ok(function)
}

impl Program {
    pub fn uses(&self, function: parameters::Function) -> bool {
        self.imports
            .iter()
            .any(|import| import.function.as_ref().is_ok_and(|&one| one == Provided::Parameters(function)))
    }

    /// `module` must have been read from `file`.
    pub fn verify(module: &format::Module, file: &Buffer) -> Result<Self> {
        ensure!(
            module.global_bytes <= MAX_GLOBAL_BYTES && module.global_refs <= MAX_GLOBAL_REFS,
            "it has too many globals"
        );
        let origin = Origin::new(module, file);
        let scope = Scope {
            checks_leaks: super::leaks::are_checked(&origin),
            module,
            functions: module.functions.iter().map(|one| Convention::parse(&one.signature)).collect::<Result<_>>()?,
            imports: module.imports.iter().map(|one| Convention::parse(&one.signature)).collect::<Result<_>>()?,
        };
        let import = |import: &format::Import| Import {
            name: import.name.clone(),
            signature: import.signature.clone(),
            function: resolve(import, &module.dependencies),
            optional: import.optional,
        };
        let segment = |segment: &format::Rodata| file.part_at(segment.parts[0]).map(Arc::new);
        let functions: Vec<Function> =
            (0..module.functions.len()).map(|index| decode::function(&scope, index)).collect::<Result<_>>()?;
        Ok(Self {
            name: module.name.clone(),
            version: module.version,
            dependencies: module.dependencies.clone(),
            origin,
            startup: Startup::new(module, &functions),
            functions,
            imports: module.imports.iter().map(import).collect(),
            types: module.types.clone(),
            rodata: module.rodata.iter().map(segment).collect::<Result<_>>()?,
            global_bytes: module.global_bytes as usize,
            global_refs: module.global_refs as usize,
        })
    }
}
