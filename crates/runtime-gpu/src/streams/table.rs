//! Tables of a library's functions. Addresses are numbers, since most are not the host's.

use libloading::Library;
use std::env::var_os;
use std::ffi::{CStr, c_char, c_void};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::error;

/// A stream, an event, a module or another of the library's objects.
pub type Handle = usize;

/// Finds a function by its name.
pub type Symbols<'a> = &'a dyn Fn(&str) -> Option<*const c_void>;

/// Puts an error's code in words.
pub type Explain = Arc<dyn Fn(i32) -> String + Send + Sync + RefUnwindSafe>;

pub fn path_in(variable: &str) -> Option<PathBuf> {
    var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// Opens a library for as long as the program runs, unless `bind` refuses it.
pub fn open<T>(path: &Path, bind: impl FnOnce(Symbols) -> Result<T>) -> Result<T> {
    // SAFETY: the user has installed or named this library, and so trusts it.
    let library = unsafe { Library::new(path) }.map_err(|why| error(why.to_string()))?;
    // SAFETY: every symbol is an address.
    let symbol = |name: &str| unsafe { library.get::<*const c_void>(name.as_bytes()) }.ok().map(|address| *address);
    let bound = bind(&symbol)?;
    std::mem::forget(library);
    Ok(bound)
}

/// # Safety
///
/// `F` must be the type of the function that has this name.
pub unsafe fn find<F>(symbols: Symbols, name: &str) -> Result<F> {
    let address = symbols(name).ok_or_else(|| error(format!("it has no function {name}")))?;
    // SAFETY: the caller's promise.
    Ok(unsafe { std::mem::transmute_copy(&address) })
}

/// # Safety
///
/// Both must be null, or texts that end in a zero.
pub unsafe fn wording(code: i32, name: *const c_char, text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    let [name, text] =
        [name, text].map(|start| (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_string_lossy()));
    let name = name.map_or_else(|| format!("error {code}"), String::from);
    name + &text.map(|text| format!(": {text}")).unwrap_or_default()
}

/// Defines a table. Each function has one symbol for each library that the table can be filled from.
macro_rules! functions {
    ($table:ident: $($name:ident [$($symbol:ident),+] ($($argument:ident: $ty:ty),*);)*) => {
        #[derive(Clone)]
        pub struct $table {
            explain: $crate::streams::table::Explain,
            $($name: (unsafe extern "C" fn($($ty),*) -> i32, &'static str),)*
        }

        #[allow(clippy::too_many_arguments)]
        impl $table {
            /// # Safety
            ///
            /// `symbols` must find the functions of that column, which must last as long as the program.
            pub unsafe fn new(
                symbols: $crate::streams::table::Symbols,
                column: usize,
                explain: $crate::streams::table::Explain,
            ) -> tilery_runtime::Result<Self> {
                Ok(Self {
                    explain,
                    $($name: {
                        let name = [$(stringify!($symbol)),+][column];
                        // SAFETY: the caller's promise.
                        (unsafe { $crate::streams::table::find(symbols, name) }?, name)
                    },)*
                })
            }

            $(
                /// # Safety
                ///
                /// As the library's documentation says.
                pub unsafe fn $name(&self, $($argument: $ty),*) -> tilery_runtime::Result<()> {
                    let (function, name) = self.$name;
                    // SAFETY: the caller's promise.
                    match unsafe { function($($argument),*) } {
                        0 => Ok(()),
                        code => Err(tilery_runtime::driver::error(format!("{name} gave {}", (self.explain)(code)))),
                    }
                }
            )*
        }
    };
}

pub(crate) use functions;

/// The columns of [`Api`].
pub const HIP: usize = 0;
pub const CUDA: usize = 1;

functions! {
    Api:
    initialize [hipInit, cuInit] (flags: u32);
    count_devices [hipGetDeviceCount, cuDeviceGetCount] (count: *mut i32);
    allocate [hipMalloc, cuMemAlloc_v2] (address: *mut u64, bytes: usize);
    free [hipFree, cuMemFree_v2] (address: u64);
    upload [hipMemcpyHtoDAsync, cuMemcpyHtoDAsync_v2] (target: u64, source: *const u8, bytes: usize, stream: Handle);
    download [hipMemcpyDtoHAsync, cuMemcpyDtoHAsync_v2] (target: *mut u8, source: u64, bytes: usize, stream: Handle);
    copy [hipMemcpyDtoDAsync, cuMemcpyDtoDAsync_v2] (target: u64, source: u64, bytes: usize, stream: Handle);
    fill_8 [hipMemsetD8Async, cuMemsetD8Async] (address: u64, value: u8, count: usize, stream: Handle);
    fill_16 [hipMemsetD16Async, cuMemsetD16Async] (address: u64, value: u16, count: usize, stream: Handle);
    fill_32 [hipMemsetD32Async, cuMemsetD32Async] (address: u64, value: u32, count: usize, stream: Handle);
    create_stream [hipStreamCreateWithFlags, cuStreamCreate] (stream: *mut Handle, flags: u32);
    wait [hipStreamSynchronize, cuStreamSynchronize] (stream: Handle);
    destroy_stream [hipStreamDestroy, cuStreamDestroy_v2] (stream: Handle);
    create_event [hipEventCreateWithFlags, cuEventCreate] (event: *mut Handle, flags: u32);
    record [hipEventRecord, cuEventRecord] (event: Handle, stream: Handle);
    elapsed [hipEventElapsedTime, cuEventElapsedTime] (milliseconds: *mut f32, start: Handle, end: Handle);
    destroy_event [hipEventDestroy, cuEventDestroy_v2] (event: Handle);
    find_function [hipModuleGetFunction, cuModuleGetFunction] (
        function: *mut Handle, module: Handle, name: *const c_char
    );
    unload [hipModuleUnload, cuModuleUnload] (module: Handle);
    launch [hipModuleLaunchKernel, cuLaunchKernel] (
        function: Handle, x: u32, y: u32, z: u32, threads_x: u32, threads_y: u32, threads_z: u32, dynamic_bytes: u32,
        stream: Handle, arguments: *const *const u64, extra: *const usize
    );
}

impl Api {
    /// Initializes the library, and counts its GPUs. If it has none, the error is empty or adds why after a colon.
    pub fn devices(&self) -> Result<i32, String> {
        let mut count = 0;
        // SAFETY: the pointer is to a local.
        unsafe { self.initialize(0).and_then(|()| self.count_devices(&mut count)) }
            .map_err(|why| format!(": {why}"))?;
        if count > 0 { Ok(count) } else { Err(String::new()) }
    }
}
