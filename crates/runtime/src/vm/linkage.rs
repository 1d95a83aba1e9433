//! The modules of a context, and what each of their imports leads to.

use super::convention::Convention;
use super::program::{Import, Program, Provided};
use crate::error::{Error, Result, ensure, error};
use crate::{Hooks, Module, NativeModule};

const BUILT_IN: [&str; 2] = ["hal", "io_parameters"];

/// What a context's calls read and never change.
pub struct Linkage {
    /// In the order in which they start. Each imports only from earlier ones, and the last is the context's own.
    pub modules: Vec<Linked>,
    pub hooks: Hooks,
}

pub struct Linked {
    pub module: Module,
    /// Its place among the modules.
    pub index: usize,
    /// For each import. The error of an optional one says why it is not there.
    pub targets: Vec<Result<Target>>,
}

/// A function of one of the modules.
#[derive(Clone, Copy)]
pub struct Entry {
    pub module: usize,
    pub function: usize,
}

#[derive(Clone, Copy)]
pub enum Target {
    Provided(Provided),
    Bytecode(Entry),
    /// Its module counts among the native ones.
    Native(Entry),
}

impl Linkage {
    pub fn new(modules: &[&Module], natives: &[NativeModule], hooks: &Hooks) -> Result<Self> {
        let programs: Vec<&Program> = modules.iter().map(|module| module.program()).collect();
        let mut names = Vec::new();
        for name in natives.iter().map(NativeModule::name).chain(programs.iter().map(|program| &*program.name)) {
            let is_last = names.len() + 1 == natives.len() + programs.len();
            ensure!(is_last || !BUILT_IN.contains(&name), "the name '{name}' is that of the runtime's own module");
            ensure!(
                !names.contains(&name),
                "two modules are named '{name}'; give each once, and name them apart as in `module @name`"
            );
            names.push(name);
        }
        let link = |(index, module): (usize, &&Module)| {
            let importer = Importer { modules, natives, index };
            let target = |import: &Import| match importer.resolve(import)? {
                Err(error) if !import.optional => Err(error),
                target => Ok(target),
            };
            let targets = module.program().imports.iter().map(target).collect::<Result<_>>()?;
            Ok(Linked { module: (*module).clone(), index, targets })
        };
        Ok(Self { modules: modules.iter().enumerate().map(link).collect::<Result<_>>()?, hooks: hooks.clone() })
    }

    /// For a module that may import only what the runtime provides it with here, in the order of its imports.
    pub fn alone(module: Module, provided: impl Iterator<Item = Result<Provided>>) -> Result<Self> {
        let target = |(import, function): (&Import, Result<Provided>)| match function {
            Err(error) if !import.optional => Err(error),
            function => Ok(function.map(Target::Provided)),
        };
        let targets = module.program().imports.iter().zip(provided).map(target).collect::<Result<_>>()?;
        Ok(Self { modules: vec![Linked { module, index: 0, targets }], hooks: Hooks::default() })
    }

    pub fn main(&self) -> &Linked {
        self.modules.last().expect("a context has a module")
    }
}

struct Importer<'a> {
    modules: &'a [&'a Module],
    natives: &'a [NativeModule],
    index: usize,
}

impl Importer<'_> {
    fn program(&self, index: usize) -> &Program {
        self.modules[index].program()
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.modules.iter().position(|module| module.program().name == name)
    }

    /// The inner error is for a function that is not there, which an optional import allows.
    fn resolve(&self, import: &Import) -> Result<Result<Target>> {
        let (name, program) = (&import.name, self.program(self.index));
        let (provider, local_name) = name.split_once('.').unwrap_or((name, ""));
        if BUILT_IN.contains(&provider) {
            return Ok(import.function.clone().map(Target::Provided));
        }
        let who = if self.modules.len() == 1 { "the module".into() } else { format!("the module {}", program.name) };
        let absent = |why: String| Ok(Err(error!("{who} needs {name}, {why}")));
        let native = self.natives.iter().position(|module| module.name() == provider);
        let (module, version, functions) = match (native, self.position(provider)) {
            (Some(at), _) => (at, self.natives[at].version(), self.natives[at].functions()),
            (_, Some(at)) if at < self.index => (at, self.program(at).version, self.modules[at].conventions()),
            (_, Some(at)) => return absent(self.out_of_order(at)),
            _ => return absent(format!("which this runtime does not provide; give it the module {provider} too")),
        };
        let dependencies = program.dependencies.iter().filter(|dependency| dependency.name == provider);
        if let Some(needed) = dependencies.map(|on| on.minimum_version).max().filter(|&needed| needed > version) {
            return absent(format!("from version {needed} or later of {provider}, but was given version {version}"));
        }
        let Some(function) = functions.iter().position(|known| known.0 == local_name) else {
            let names: Vec<&str> = functions.iter().map(|known| known.0).collect();
            let names = if names.is_empty() { "nothing".into() } else { names.join(", ") };
            return absent(format!("but version {version} of {provider} exports {names}"));
        };
        let (wanted, found) = (Convention::parse(&import.signature)?, Convention::parse(functions[function].1)?);
        ensure!(wanted == found, "{who} imports {name} as {wanted}, but it is {found}");
        if native.is_some() {
            return Ok(Ok(Target::Native(Entry { module, function })));
        }
        let export = &self.modules[module].functions()[function];
        if export.has_unpacked_elements() {
            return Err(Error::new(format!("{name} passes narrow integers in an old way; compile {provider} again")));
        }
        Ok(Ok(Target::Bytecode(Entry { module, function: export.function })))
    }

    /// Why the module at `provider`, which is this one or a later one, cannot be imported from.
    fn out_of_order(&self, provider: usize) -> String {
        let (mut paths, mut is_seen) = (vec![vec![self.index, provider]], vec![false; self.modules.len()]);
        while let Some(path) = paths.pop() {
            let last = path[path.len() - 1];
            if last == self.index {
                let names: Vec<&str> = path.iter().map(|&index| &*self.program(index).name).collect();
                return format!("but modules cannot import in a cycle: {}", names.join(" -> "));
            }
            if !std::mem::replace(&mut is_seen[last], true) {
                let required = self.program(last).imports.iter().filter(|import| !import.optional);
                let next = required.filter_map(|import| self.position(import.name.split_once('.')?.0));
                paths.extend(next.map(|next| [&path[..], &[next]].concat()));
            }
        }
        format!("but {} comes after it; give each module before those that import it", self.program(provider).name)
    }
}
