//! Compiles LLVM IR text, each module in a context of its own.
#![allow(unsafe_code)]

use super::api::{Api, Handle};
use super::mode::Mode;
use std::ffi::{CStr, CString, c_int};
use std::ptr::null_mut;
use std::sync::Mutex;
use tilery_dialects::target::{Architecture, Target};
use tilery_ir::{Error, Result};

/// Kernels arrive tiled, vectorised and unrolled, so little is left to do before the back end.
const PASSES: &CStr = c"function(early-cse,loop-mssa(licm))";

const DEFAULT_OPTIMIZATION: c_int = 2;
const POSITION_INDEPENDENT: c_int = 2;
const DEFAULT_CODE_MODEL: c_int = 0;
pub(super) const RETURN_STATUS: c_int = 2;

#[derive(Clone, Copy)]
pub enum Output {
    Assembly = 0,
    Object = 1,
}

/// An LLVM object, and the function that frees it.
pub(super) struct Owned(pub Handle, unsafe extern "C" fn(Handle));

// SAFETY: LLVM's objects may be used on any thread, by one at a time.
unsafe impl Send for Owned {}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the handle is live and nothing else frees it.
        unsafe { (self.1)(self.0) }
    }
}

/// A processor in LLVM's words.
pub struct Machine<'a> {
    pub triple: &'a str,
    pub cpu: &'a str,
    pub features: &'a str,
    /// What an error calls it.
    pub name: &'a str,
}

pub struct Compiler {
    pub(super) api: &'static Api,
    pub(super) triple: CString,
    cpu: CString,
    features: CString,
    /// Target machines are slow to set up and cannot be shared, so they are lent out.
    idle_machines: Mutex<Vec<Owned>>,
}

impl Compiler {
    pub fn new(target: &Target) -> Result<Self> {
        let (cpu, tuning) = match target.architecture {
            Architecture::AmdGpu | Architecture::Spirv | Architecture::Nvptx => {
                return Err(Error::new("a GPU's kernels can go only into a module"));
            }
            Architecture::Vmvx => return Err(Error::new("VMVX has no machine code").help("name a CPU with --target")),
            // Without the tuning flag a gather becomes a branch for each lane.
            Architecture::X86_64 if target.has("avx2") => ("x86-64", ",+fast-gather"),
            Architecture::X86_64 => ("x86-64", ""),
            // Apple's systems, Windows and Android keep that register for themselves.
            Architecture::AArch64 => ("generic", ",+reserve-x18"),
            // RV64GC, which Linux asks for. With doubles, the calling convention is its LP64D too.
            Architecture::RiscV64 => ("generic-rv64", ",+m,+a,+f,+d,+c"),
        };
        let (triple, name) = (target.architecture.triple(), target.architecture.name());
        Self::for_machine(&Machine { triple, cpu, features: &(target.feature_string() + tuning), name })
    }

    pub fn for_machine(&Machine { triple, cpu, features, name }: &Machine) -> Result<Self> {
        let (api, tool) = super::find::llvm()?;
        let c_string = |text: &str| CString::new(text).map_err(|_| Error::new("a CPU feature holds a zero byte"));
        let (triple, cpu, features) = (c_string(triple)?, c_string(cpu)?, c_string(features)?);
        let compiler = Self { api, triple, cpu, features, idle_machines: Mutex::default() };
        let machine = compiler.machine().map_err(|why| {
            Error::new(format!("{} cannot compile for {name}: {why}", tool.path.display()))
                .help("set TILERY_LLVM to an LLVM that was built with that target")
        })?;
        Ok(Self { idle_machines: Mutex::new(vec![machine]), ..compiler })
    }

    pub(super) fn machine(&self) -> Result<Owned, String> {
        if let Some(machine) = self.idle_machines.lock().ok().and_then(|mut idle| idle.pop()) {
            return Ok(machine);
        }
        let (api, triple) = (self.api, self.triple.as_ptr());
        let (mut target, mut message) = (null_mut(), null_mut());
        // SAFETY: the strings outlive the calls, and `target` is used only if it was found.
        unsafe {
            if (api.target_from_triple)(triple, &mut target, &mut message) != 0 {
                return Err(api.take_message(message));
            }
            let machine = (api.create_machine)(
                target,
                triple,
                self.cpu.as_ptr(),
                self.features.as_ptr(),
                DEFAULT_OPTIMIZATION,
                POSITION_INDEPENDENT,
                DEFAULT_CODE_MODEL,
            );
            Ok(Owned(machine, api.dispose_machine))
        }
    }

    /// An error is LLVM's message.
    pub fn compile(&self, text: &str, output: Output) -> Result<Vec<u8>, String> {
        let context = self.context();
        self.finish(self.parse(&context, text.as_bytes())?, output)
    }

    /// Makes an object of the user's bitcode or text. The inner error is its triple, if that is of another architecture.
    pub fn compile_foreign(&self, source: &[u8]) -> Result<Result<Vec<u8>, String>, String> {
        let context = self.context();
        let module = self.parse(&context, source)?;
        self.foreign_triple(module)
            .map_or_else(|| self.finish(module, Output::Object).map(Ok), |triple| Ok(Err(triple)))
    }

    /// The triple of a module from [`Self::parse`], if that is of another architecture.
    pub(super) fn foreign_triple(&self, module: Handle) -> Option<String> {
        // SAFETY: the module is live, and its triple is a C string that is copied at once.
        let triple = unsafe { CStr::from_ptr((self.api.get_triple)(module)) }.to_string_lossy().into_owned();
        let (stated, own) = (triple.split('-').next().unwrap_or_default(), self.triple.to_string_lossy());
        let is_own = own.split('-').next() == Some(&stated.replace("arm64", "aarch64"));
        (!["", "unknown"].contains(&stated) && !is_own).then_some(triple)
    }

    pub(super) fn context(&self) -> Owned {
        // SAFETY: creating a context has no precondition.
        Owned(unsafe { (self.api.create_context)() }, self.api.dispose_context)
    }

    /// `module` comes from [`Self::parse`], and its context is live.
    fn finish(&self, module: Handle, output: Output) -> Result<Vec<u8>, String> {
        let (machine, _mode) = (self.machine()?, Mode::hold(self.api, false));
        // SAFETY: the module is verified, and lives as long as its context.
        let bytes = unsafe {
            self.adopt(module, &machine);
            self.run_passes(module, &machine, PASSES)?;
            self.emit(module, &machine, output)?
        };
        self.give_back(machine);
        Ok(bytes)
    }

    pub(super) fn give_back(&self, machine: Owned) {
        if let Ok(mut idle) = self.idle_machines.lock() {
            idle.push(machine);
        }
    }

    /// A verified module, which the context owns.
    pub(super) fn parse(&self, context: &Owned, text: &[u8]) -> Result<Handle, String> {
        let (api, mut module, mut message) = (self.api, null_mut(), null_mut());
        // SAFETY: the text is copied, parsing frees the copy, and the module is used only if it was parsed.
        unsafe {
            let buffer = (api.copy_to_buffer)(text.as_ptr().cast(), text.len(), c"kernel".as_ptr());
            let failed = (api.parse)(context.0, buffer, &mut module, &mut message) != 0
                || (api.verify)(module, RETURN_STATUS, &mut message) != 0;
            let message = api.take_message(message);
            if failed { Err(message) } else { Ok(module) }
        }
    }

    /// Gives the module our triple and data layout.
    ///
    /// # Safety
    /// `module` is live.
    pub(super) unsafe fn adopt(&self, module: Handle, machine: &Owned) {
        let api = self.api;
        // SAFETY: all handles are live.
        unsafe {
            let layout = Owned((api.create_layout)(machine.0), api.dispose_layout);
            (api.set_triple)(module, self.triple.as_ptr());
            (api.set_layout)(module, layout.0);
        }
    }

    /// # Safety
    /// `module` is live and verified.
    pub(super) unsafe fn run_passes(&self, module: Handle, machine: &Owned, passes: &CStr) -> Result<(), String> {
        let api = self.api;
        // SAFETY: all handles are live; reading the error's message frees the error.
        unsafe {
            let options = Owned((api.create_pass_options)(), api.dispose_pass_options);
            let error = (api.run_passes)(module, passes.as_ptr(), machine.0, options.0);
            if error.is_null() {
                return Ok(());
            }
            let message = (api.get_error_message)(error);
            let text = CStr::from_ptr(message).to_string_lossy().into_owned();
            (api.dispose_error_message)(message);
            Err(text)
        }
    }

    /// # Safety
    /// `module` is live and verified.
    pub(super) unsafe fn emit(&self, module: Handle, machine: &Owned, output: Output) -> Result<Vec<u8>, String> {
        let (api, mut buffer, mut message) = (self.api, null_mut(), null_mut());
        // SAFETY: all handles are live, and the bytes are copied before their buffer is freed.
        unsafe {
            if (api.emit)(machine.0, module, output as c_int, &mut message, &mut buffer) != 0 {
                return Err(api.take_message(message));
            }
            let buffer = Owned(buffer, api.dispose_buffer);
            Ok(std::slice::from_raw_parts((api.buffer_start)(buffer.0), (api.buffer_size)(buffer.0)).to_vec())
        }
    }
}
