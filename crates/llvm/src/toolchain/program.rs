//! Links a GPU's kernel with what it calls, as LLVM IR, and compiles the whole.
#![allow(unsafe_code)]

use super::api::Handle;
use super::compiler::{Compiler, Output, Owned, RETURN_STATUS};
use super::guard::guarded;
use super::mode::Mode;
use crate::translate::CALLS;
use std::cell::RefCell;
use std::ffi::{CStr, c_int, c_uint};
use std::fmt::Write;
use std::ptr::null_mut;
use std::sync::Arc;

const EXTERNAL: c_int = 0;
const WEAK: c_int = 6;
const INTERNAL: c_int = 8;
const PRIVATE: c_int = 9;
const OF_FUNCTION: c_uint = c_uint::MAX;
const ERROR: c_int = 0;

/// Bitcode or text.
#[derive(Clone)]
pub struct Library {
    pub name: String,
    pub bytes: Arc<[u8]>,
    /// It is read only if a symbol with this start is wanted.
    pub prefix: &'static str,
}

pub struct Program {
    /// Defines `symbol`, which alone is kept.
    pub kernel: Arc<[u8]>,
    pub symbol: String,
    /// The first to define a symbol wins.
    pub libraries: Vec<Library>,
}

pub struct Pipeline {
    pub passes: &'static CStr,
    /// LLVM IR that the file holds once, beside its kernels.
    pub preamble: &'static str,
    /// Gives the lines that replace one of the optimised IR, which has this number, on its way to the back end.
    pub amend: Option<fn(&str, usize) -> Option<String>>,
    /// The variables that the driver sets or provides, which are left as they are declared.
    pub interface: &'static [&'static str],
    /// Whether it needs the options of [`Mode`].
    pub is_for_amd: bool,
}

impl Compiler {
    /// Compiles the programs into one file. Without an `output`, that is the optimised IR. Errors are in words.
    pub fn compile_programs(
        self: &Arc<Self>,
        programs: Vec<Program>,
        pipeline: &'static Pipeline,
        output: Option<Output>,
    ) -> Result<Vec<u8>, String> {
        // Held by this thread, which outlives a fatal error.
        let (compiler, _mode) = (Arc::clone(self), Mode::hold(self.api, pipeline.is_for_amd));
        guarded(move || {
            let (errors, machine) = (Errors::default(), compiler.machine()?);
            let bytes = Session::new(&compiler, &machine, &errors).compile(&programs, pipeline, output)?;
            compiler.give_back(machine);
            Ok(bytes)
        })
    }
}

/// What LLVM has reported of a context. Without a handler it would exit.
type Errors = RefCell<Vec<String>>;

/// A function or a variable of a live module.
struct Global {
    handle: Handle,
    name: String,
    is_function: bool,
    is_defined: bool,
    is_local: bool,
}

/// Every handle in its methods belongs to its context, and is live until the module that holds it is linked away.
struct Session<'a> {
    compiler: &'a Compiler,
    machine: &'a Owned,
    errors: &'a Errors,
    context: Owned,
}

unsafe extern "C" fn record_diagnostic(diagnostic: Handle, errors: Handle) {
    let Ok((api, _)) = super::find::llvm() else { return };
    // SAFETY: LLVM passes a live diagnostic, and the list that outlives the session, on the session's thread.
    unsafe {
        if (api.diagnostic_severity)(diagnostic) == ERROR {
            (*errors.cast::<Errors>()).borrow_mut().push(api.take_message((api.diagnostic_text)(diagnostic)));
        }
    }
}

impl<'a> Session<'a> {
    fn new(compiler: &'a Compiler, machine: &'a Owned, errors: &'a Errors) -> Self {
        let context = compiler.context();
        // SAFETY: the list outlives the context, and the handler only borrows it.
        unsafe {
            (compiler.api.set_diagnostic_handler)(context.0, record_diagnostic, std::ptr::from_ref(errors) as Handle)
        };
        Self { compiler, machine, errors, context }
    }

    fn reported(&self) -> Result<(), String> {
        self.errors.take().into_iter().next().map_or(Ok(()), Err)
    }

    fn compile(&self, programs: &[Program], pipeline: &Pipeline, output: Option<Output>) -> Result<Vec<u8>, String> {
        let (api, mut whole) = (self.compiler.api, self.parse(pipeline.preamble.as_bytes())?);
        for program in programs {
            self.link(whole, self.complete(program, pipeline)?)?;
        }
        // SAFETY: the module is live.
        let printed = |module| unsafe { api.take_message((api.print_module)(module)) } + "\n";
        if let Some(amended) = pipeline.amend.and_then(|amend| amended(&printed(whole), amend)) {
            whole = self.parse(amended.as_bytes())?;
        }
        // SAFETY: the module is live, and made of verified ones.
        let bytes = unsafe {
            match output {
                Some(output) => self.compiler.emit(whole, self.machine, output),
                None => Ok(printed(whole).into_bytes()),
            }
        };
        self.reported().and(bytes)
    }

    /// A module that needs no other.
    fn complete(&self, program: &Program, pipeline: &Pipeline) -> Result<Handle, String> {
        let (api, module) = (self.compiler.api, self.parse(&program.kernel)?);
        if !self.globals(module).iter().any(|one| one.is_function && one.is_defined && one.name == program.symbol) {
            return Err(format!("it defines no function '{}'", program.symbol));
        }
        let (libraries, left_out) = self.read_libraries(module, program)?;
        let undefined = |name: &str| format!("nothing defines '{name}'{left_out}");
        let mut bridges = Vec::new();
        for call in self.globals(module).iter().filter(|one| !one.is_defined) {
            let Some(name) = callee_name(&call.name) else { continue };
            let mut all = libraries.iter().flat_map(|&library| self.globals(library));
            let name = linked_name(name, program);
            let callee = all.find(|one| one.is_function && one.is_defined && !one.is_local && one.name == name);
            bridges.push(self.parse(self.bridge(call, &callee.ok_or_else(|| undefined(&name))?)?.as_bytes())?);
        }
        bridges.into_iter().chain(libraries).try_for_each(|library| self.link(module, library))?;
        let is_drivers = |one: &Global| !one.is_function && pipeline.interface.contains(&one.name.as_str());
        let is_own = |one: &&Global| one.is_defined && !one.name.starts_with("llvm.") && !is_drivers(one);
        for global in self.globals(module).iter().filter(is_own) {
            self.absorb(global, global.name == program.symbol);
        }
        let mut message = null_mut();
        // SAFETY: the module is live, and is optimised only if it is valid.
        unsafe {
            let (is_broken, why) = ((api.verify)(module, RETURN_STATUS, &mut message) != 0, api.take_message(message));
            if is_broken {
                return Err(why);
            }
            self.compiler.run_passes(module, self.machine, pipeline.passes)?;
        }
        self.reported()?;
        // SAFETY: the globals are live, and only functions are asked whether they are intrinsics.
        let is_needed = |one: &Global| unsafe {
            let is_intrinsic = one.is_function && (api.intrinsic_id)(one.handle) != 0;
            !is_intrinsic && !(api.first_use)(one.handle).is_null()
        };
        match self.globals(module).iter().find(|one| !one.is_defined && !is_drivers(one) && is_needed(one)) {
            Some(missing) => Err(undefined(&missing.name)),
            None => Ok(module),
        }
    }

    /// The libraries that the kernel may need, and what to tell of those that are for something else.
    fn read_libraries(&self, kernel: Handle, program: &Program) -> Result<(Vec<Handle>, String), String> {
        let wanted_by = |module| {
            let declared =
                self.globals(module).into_iter().filter(|one| !one.is_defined && !one.name.starts_with("llvm."));
            declared.map(|one| callee_name(&one.name).unwrap_or(&one.name).to_string())
        };
        let (mut wanted, mut modules, mut left_out) = (Vec::from_iter(wanted_by(kernel)), Vec::new(), String::new());
        for Library { name, bytes, prefix } in &program.libraries {
            if !wanted.iter().any(|symbol| symbol.starts_with(prefix)) {
                continue;
            } else if bytes.starts_with(&object::elf::ELFMAG) {
                _ = write!(left_out, "; {name} is machine code, but a GPU's microkernels are linked as LLVM IR");
                continue;
            }
            let parsed = self.compiler.parse(&self.context, bytes);
            let module =
                self.reported().and(parsed).map_err(|why| format!("{name} is not IR that this LLVM reads: {why}"))?;
            if let Some(triple) = self.compiler.foreign_triple(module) {
                _ = write!(left_out, "; {name} is for {triple}");
                continue;
            }
            // SAFETY: the module and its globals are live, and LLVM copies a name.
            unsafe {
                let api = self.compiler.api;
                self.compiler.adopt(module, self.machine);
                for global in self.globals(module) {
                    let name = linked_name(&global.name, program);
                    (api.set_name)(global.handle, name.as_ptr().cast(), name.len());
                    if global.is_defined && (api.linkage)(global.handle) == EXTERNAL {
                        (api.set_linkage)(global.handle, WEAK);
                    }
                }
            }
            wanted.extend(wanted_by(module));
            modules.push(module);
        }
        Ok((modules, left_out))
    }

    /// A module that defines `call` as a call of `callee`. Either may take generic pointers, and a result may go unused.
    fn bridge(&self, call: &Global, callee: &Global) -> Result<String, String> {
        let api = self.compiler.api;
        // SAFETY: both are live functions.
        let (types, convention) = unsafe {
            let types = [call, callee].map(|one| api.take_message((api.print_type)((api.value_type)(one.handle))));
            (types, (api.calling_convention)(callee.handle))
        };
        let [(result, given), (returned, taken)] = [&types[0], &types[1]].map(|ty| {
            let (result, parameters) = ty.strip_suffix(')').and_then(|ty| ty.split_once(" (")).unwrap_or_default();
            (result, parameters.split_terminator(", ").collect::<Vec<_>>())
        });
        let converts = |(from, to): (&&str, &&str)| {
            from == to || (from.starts_with("ptr") && to.starts_with("ptr") && [*from, *to].contains(&"ptr"))
        };
        if (result != returned && result != "void")
            || given.len() != taken.len()
            || !given.iter().zip(&taken).all(converts)
        {
            return Err(format!("'{}' is defined as `{}`, but called as `{}`", callee.name, types[1], types[0]));
        }
        let (mut parameters, mut args, mut body) = (Vec::new(), Vec::new(), String::new());
        for (number, (from, to)) in given.iter().zip(&taken).enumerate() {
            let cast = if from == to { "bitcast" } else { "addrspacecast" };
            _ = writeln!(body, "%taken{number} = {cast} {from} %given{number} to {to}");
            parameters.push(format!("{from} %given{number}"));
            args.push(format!("{to} %taken{number}"));
        }
        let (assignment, value) = if result == "void" { ("", "") } else { ("%result = ", "%result") };
        let (parameters, args, taken) = (parameters.join(", "), args.join(", "), taken.join(", "));
        let (call, callee) = (&call.name, format!("cc {convention} {returned} @{}", callee.name));
        Ok(format!(
            "declare {callee}({taken})\ndefine {result} @{call}({parameters}) convergent {{\n\
             {body}{assignment}call {callee}({args})\nret {result} {value}\n}}"
        ))
    }

    /// Leaves the choice of processor to us, and makes all but the kernel its own, to be inlined.
    fn absorb(&self, global: &Global, is_kernel: bool) {
        let (api, handle) = (self.compiler.api, global.handle);
        // SAFETY: the global is live, only a function is given attributes, and every name comes with its length.
        unsafe {
            if !is_kernel {
                (api.set_linkage)(handle, INTERNAL);
            }
            if !global.is_function {
                return;
            }
            let kind = |name: &str| (api.attribute_kind)(name.as_ptr().cast(), name.len());
            for name in ["target-cpu", "target-features"] {
                (api.remove_named_attribute)(handle, OF_FUNCTION, name.as_ptr().cast(), name.len() as c_uint);
            }
            for name in ["noinline", "optnone"] {
                (api.remove_attribute)(handle, OF_FUNCTION, kind(name));
            }
            if !is_kernel {
                (api.add_attribute)(
                    handle,
                    OF_FUNCTION,
                    (api.create_attribute)(self.context.0, kind("alwaysinline"), 0),
                );
            }
        }
    }

    fn parse(&self, source: &[u8]) -> Result<Handle, String> {
        let module = self.compiler.parse(&self.context, source)?;
        if let Some(triple) = self.compiler.foreign_triple(module) {
            return Err(format!("it is for {triple}"));
        }
        // SAFETY: the module is live.
        unsafe { self.compiler.adopt(module, self.machine) };
        Ok(module)
    }

    /// `from` is gone afterwards.
    fn link(&self, into: Handle, from: Handle) -> Result<(), String> {
        // SAFETY: both are live, and of one context.
        let failed = unsafe { (self.compiler.api.link_modules)(into, from) } != 0;
        self.reported()?;
        if failed { Err("its modules cannot be linked".into()) } else { Ok(()) }
    }

    fn globals(&self, module: Handle) -> Vec<Global> {
        let (api, mut globals) = (self.compiler.api, Vec::new());
        for (is_function, first, next) in
            [(true, api.first_function, api.next_function), (false, api.first_global, api.next_global)]
        {
            // SAFETY: the module is live, and each name is copied at once.
            unsafe {
                let mut handle = first(module);
                while !handle.is_null() {
                    let mut length = 0;
                    let start = (api.name)(handle, &mut length);
                    let bytes = if length == 0 { &[] } else { std::slice::from_raw_parts(start, length) };
                    let (name, is_defined) =
                        (String::from_utf8_lossy(bytes).into_owned(), (api.is_declaration)(handle) == 0);
                    let is_local = [INTERNAL, PRIVATE].contains(&(api.linkage)(handle));
                    globals.push(Global { handle, name, is_function, is_defined, is_local });
                    handle = next(handle);
                }
            }
        }
        globals
    }
}

/// `None` if no line changes.
fn amended(text: &str, amend: fn(&str, usize) -> Option<String>) -> Option<String> {
    let mut amended = String::with_capacity(text.len());
    for (number, line) in text.split_inclusive('\n').enumerate() {
        amended += amend(line, number).as_deref().unwrap_or(line);
    }
    (amended != text).then_some(amended)
}

/// The microkernel that a kernel calls by this symbol.
fn callee_name(symbol: &str) -> Option<&str> {
    symbol.split_once(CALLS)?.1.split('.').next()
}

/// A library's symbol gives way to the kernel's.
fn linked_name(name: &str, program: &Program) -> String {
    if name == program.symbol { format!("{name}.linked") } else { name.to_string() }
}
