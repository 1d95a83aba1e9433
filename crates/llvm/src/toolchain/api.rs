//! The part of LLVM's C API that we use, loaded at run time.
#![allow(unsafe_code)]

use libloading::Library;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::path::Path;

pub const OLDEST_VERSION: u32 = 19;

/// Any of LLVM's opaque objects.
pub type Handle = *mut c_void;
type Text = *const c_char;
type Message = *mut c_char;

macro_rules! api {
    ($($field:ident = $symbol:ident($($arg:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $field: unsafe extern "C" fn($($arg),*) $(-> $result)?,)*
        }

        impl Api {
            /// # Safety
            /// `library` is LLVM.
            unsafe fn bind(library: &'static Library) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those in LLVM's C headers, and the library is never unloaded.
                unsafe { Ok(Self { $($field: *library.get(stringify!($symbol).as_bytes())?,)* }) }
            }
        }
    };
}

api! {
    get_version = LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    install_fatal_error_handler = LLVMInstallFatalErrorHandler(unsafe extern "C" fn(Text));
    parse_options = LLVMParseCommandLineOptions(c_int, *const Text, Text);
    dispose_message = LLVMDisposeMessage(Message);
    get_error_message = LLVMGetErrorMessage(Handle) -> Message;
    dispose_error_message = LLVMDisposeErrorMessage(Message);
    create_context = LLVMContextCreate() -> Handle;
    dispose_context = LLVMContextDispose(Handle);
    copy_to_buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> Handle;
    buffer_start = LLVMGetBufferStart(Handle) -> *const u8;
    buffer_size = LLVMGetBufferSize(Handle) -> usize;
    dispose_buffer = LLVMDisposeMemoryBuffer(Handle);
    parse = LLVMParseIRInContext(Handle, Handle, *mut Handle, *mut Message) -> c_int;
    verify = LLVMVerifyModule(Handle, c_int, *mut Message) -> c_int;
    get_triple = LLVMGetTarget(Handle) -> Text;
    set_triple = LLVMSetTarget(Handle, Text);
    set_layout = LLVMSetModuleDataLayout(Handle, Handle);
    target_from_triple = LLVMGetTargetFromTriple(Text, *mut Handle, *mut Message) -> c_int;
    create_machine = LLVMCreateTargetMachine(Handle, Text, Text, Text, c_int, c_int, c_int) -> Handle;
    dispose_machine = LLVMDisposeTargetMachine(Handle);
    create_layout = LLVMCreateTargetDataLayout(Handle) -> Handle;
    dispose_layout = LLVMDisposeTargetData(Handle);
    create_pass_options = LLVMCreatePassBuilderOptions() -> Handle;
    dispose_pass_options = LLVMDisposePassBuilderOptions(Handle);
    run_passes = LLVMRunPasses(Handle, Text, Handle, Handle) -> Handle;
    emit = LLVMTargetMachineEmitToMemoryBuffer(Handle, Handle, c_int, *mut Message, *mut Handle) -> c_int;
    set_diagnostic_handler = LLVMContextSetDiagnosticHandler(Handle, unsafe extern "C" fn(Handle, Handle), Handle);
    diagnostic_severity = LLVMGetDiagInfoSeverity(Handle) -> c_int;
    diagnostic_text = LLVMGetDiagInfoDescription(Handle) -> Message;
    print_module = LLVMPrintModuleToString(Handle) -> Message;
    link_modules = LLVMLinkModules2(Handle, Handle) -> c_int;
    first_function = LLVMGetFirstFunction(Handle) -> Handle;
    next_function = LLVMGetNextFunction(Handle) -> Handle;
    first_global = LLVMGetFirstGlobal(Handle) -> Handle;
    next_global = LLVMGetNextGlobal(Handle) -> Handle;
    first_use = LLVMGetFirstUse(Handle) -> Handle;
    name = LLVMGetValueName2(Handle, *mut usize) -> *const u8;
    set_name = LLVMSetValueName2(Handle, Text, usize);
    is_declaration = LLVMIsDeclaration(Handle) -> c_int;
    intrinsic_id = LLVMGetIntrinsicID(Handle) -> c_uint;
    linkage = LLVMGetLinkage(Handle) -> c_int;
    set_linkage = LLVMSetLinkage(Handle, c_int);
    calling_convention = LLVMGetFunctionCallConv(Handle) -> c_uint;
    value_type = LLVMGlobalGetValueType(Handle) -> Handle;
    print_type = LLVMPrintTypeToString(Handle) -> Message;
    attribute_kind = LLVMGetEnumAttributeKindForName(Text, usize) -> c_uint;
    create_attribute = LLVMCreateEnumAttribute(Handle, c_uint, u64) -> Handle;
    add_attribute = LLVMAddAttributeAtIndex(Handle, c_uint, Handle);
    remove_attribute = LLVMRemoveEnumAttributeAtIndex(Handle, c_uint, c_uint);
    remove_named_attribute = LLVMRemoveStringAttributeAtIndex(Handle, c_uint, Text, c_uint);
}

impl Api {
    /// Also returns the version. Call it from one thread at a time.
    pub fn load(path: &Path) -> Result<(Self, String), String> {
        // SAFETY: loading runs the library's initializers; it is an LLVM that the user installed or named.
        let library = unsafe { Library::new(path) }.map_err(|error| error.to_string())?;
        // LLVM does not survive being unloaded.
        let library: &'static Library = Box::leak(Box::new(library));
        // SAFETY: a library with all these symbols is LLVM.
        let api = unsafe { Self::bind(library) }.map_err(|_| format!("not LLVM {OLDEST_VERSION} or newer"))?;
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: the three pointers are valid for writing.
        unsafe { (api.get_version)(&mut major, &mut minor, &mut patch) };
        if major < OLDEST_VERSION {
            return Err(format!("version {major} is older than {OLDEST_VERSION}"));
        }
        for backend in ["X86", "AArch64", "RISCV", "AMDGPU", "NVPTX", "SPIRV"] {
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
                let name = format!("LLVMInitialize{backend}{part}");
                // SAFETY: these functions take and return nothing, and no other thread uses the library yet.
                // A backend that is missing is reported when it is asked for.
                _ = unsafe { library.get::<unsafe extern "C" fn()>(name.as_bytes()).map(|initialize| initialize()) };
            }
        }
        // Addresses of workgroup and private memory then take one register. No other back end reads this option.
        let options = [c"tilery".as_ptr(), c"-nvptx-short-ptr".as_ptr()];
        // SAFETY: the strings are static, and no other thread uses the library yet. An unknown option is ignored.
        unsafe { (api.parse_options)(options.len() as _, options.as_ptr(), c"".as_ptr()) };
        // SAFETY: the handler has the type that LLVM expects.
        unsafe { (api.install_fatal_error_handler)(report_fatal_error) };
        Ok((api, format!("{major}.{minor}.{patch}")))
    }

    /// Frees a message and returns its text.
    ///
    /// # Safety
    /// `message` is null, or came from LLVM and is not used again.
    pub unsafe fn take_message(&self, message: Message) -> String {
        if message.is_null() {
            return String::new();
        }
        // SAFETY: LLVM's messages are C strings, and the caller gives this one up.
        unsafe {
            let text = CStr::from_ptr(message).to_string_lossy().trim_end().to_string();
            (self.dispose_message)(message);
            text
        }
    }
}

/// LLVM cannot return from such an error, and would otherwise abort.
unsafe extern "C" fn report_fatal_error(reason: Text) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    super::guard::abandon_if_guarded(&reason);
    eprintln!("error: LLVM cannot compile a kernel: {reason}");
    std::process::exit(1);
}
