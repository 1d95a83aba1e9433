//! The functions that CUDA has in its own way.
//!
//! A symbol of libcuda never changes its meaning, and CUDA 11.8 has all of these. So `cuGraphAddKernelNode` takes the
//! first version of its structure, whatever later headers call it.

use super::graph::{CopyNode, FillNode, KernelNode};
use crate::streams::table::{self, Api, Explain, Handle, Symbols, functions, path_in};
use std::ffi::c_char;
use std::path::Path;
use std::ptr;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::error;

const LIBRARY_VARIABLE: &str = "TILERY_CUDA";
/// The toolkit's `libcuda.so` may be a stub.
const LIBRARY: &str = "libcuda.so.1";
const OLDEST_VERSION: i32 = 11_080;

functions! {
    OwnApi:
    device [cuDeviceGet] (device: *mut i32, ordinal: i32);
    device_name [cuDeviceGetName] (name: *mut u8, room: i32, device: i32);
    device_attribute [cuDeviceGetAttribute] (value: *mut i32, attribute: i32, device: i32);
    memory_bytes [cuDeviceTotalMem_v2] (bytes: *mut usize, device: i32);
    retain_context [cuDevicePrimaryCtxRetain] (context: *mut Handle, device: i32);
    push_context [cuCtxPushCurrent_v2] (context: Handle);
    pop_context [cuCtxPopCurrent_v2] (context: *mut Handle);
    load [cuModuleLoadDataEx] (
        module: *mut Handle, ptx: *const c_char, count: u32, options: *mut i32, values: *mut usize
    );
    find_variable [cuModuleGetGlobal_v2] (address: *mut u64, bytes: *mut usize, module: Handle, name: *const c_char);
    function_attribute [cuFuncGetAttribute] (value: *mut i32, attribute: i32, function: Handle);
    set_function_attribute [cuFuncSetAttribute] (function: Handle, attribute: i32, value: i32);
    create_graph [cuGraphCreate] (graph: *mut Handle, flags: u32);
    add_kernel [cuGraphAddKernelNode] (
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, kernel: *const KernelNode
    );
    add_fill [cuGraphAddMemsetNode] (
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, fill: *const FillNode, context: Handle
    );
    add_copy [cuGraphAddMemcpyNode] (
        node: *mut Handle, graph: Handle, after: *const Handle, count: usize, copy: *const CopyNode, context: Handle
    );
    instantiate [cuGraphInstantiateWithFlags] (instance: *mut Handle, graph: Handle, flags: u64);
    destroy_graph [cuGraphDestroy] (graph: Handle);
    launch_instance [cuGraphLaunch] (instance: Handle, stream: Handle);
    destroy_instance [cuGraphExecDestroy] (instance: Handle);
}

/// What the user can do about a `CUresult`.
fn advice(code: i32, is_simulated: bool) -> Option<&'static str> {
    Some(match code {
        2 => "close other programs that use the GPU, or use smaller inputs",
        // These are the GPU's own faults, and not a kernel's.
        214 | 220 => "the GPU is lost until the program is started again; nvidia-smi tells of its state",
        222 => "the module needs a newer version of NVIDIA's driver",
        _ if is_simulated => return None,
        34 => "this is the toolkit's stub; take its folder out of LD_LIBRARY_PATH",
        46 => "another program has the GPU to itself",
        100 => "check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not hide it",
        221 => "install the driver's libnvidia-ptxjitcompiler",
        702 => "a kernel ran for longer than a GPU with a display allows, and the program must be started again",
        700 | 710 | 714..=719 => "after a kernel's fault, CUDA can use this GPU only when the program is started again",
        803 | 804 => "the library and the kernel's module are of different versions of the driver; restart the machine",
        999 => "the GPU may be lost: see nvidia-smi, and start the program again",
        _ => return None,
    })
}

/// # Safety
///
/// What `symbols` finds must be CUDA's function of that name, for as long as the program runs.
pub unsafe fn bind(symbols: Symbols, is_simulated: bool) -> Result<(Api, OwnApi)> {
    type Describe = unsafe extern "C" fn(i32, *mut *const c_char) -> i32;
    let mut version = 0;
    // SAFETY: the caller's promise, and all pointers are to locals.
    unsafe {
        // A driver that cannot tell its version says why when it is initialized.
        let tell: unsafe extern "C" fn(*mut i32) -> i32 = table::find(symbols, "cuDriverGetVersion")?;
        if tell(&mut version) == 0 && (1..OLDEST_VERSION).contains(&version) {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            return Err(error(format!("it is for CUDA {major}.{minor}, and 11.8 or later is needed")));
        }
        let describers: [Describe; 2] =
            [table::find(symbols, "cuGetErrorName")?, table::find(symbols, "cuGetErrorString")?];
        let explain: Explain = Arc::new(move |code| {
            let [name, text] = describers.map(|describe| {
                let mut text = ptr::null();
                if describe(code, &mut text) == 0 { text } else { ptr::null() }
            });
            let advice = advice(code, is_simulated).map(|advice| format!("; {advice}"));
            table::wording(code, name, text) + &advice.unwrap_or_default()
        });
        Ok((Api::new(symbols, table::CUDA, explain.clone())?, OwnApi::new(symbols, 0, explain)?))
    }
}

pub fn installed() -> Result<(Api, OwnApi)> {
    let named = path_in(LIBRARY_VARIABLE);
    // SAFETY: a library with all these names is CUDA's, and it is never closed.
    let opened = table::open(named.as_deref().unwrap_or(Path::new(LIBRARY)), |symbols| unsafe { bind(symbols, false) });
    opened.map_err(|why| {
        let Some(path) = named.as_deref().map(Path::display) else {
            let advice = format!("install version 520 or later, or set {LIBRARY_VARIABLE} to the path of {LIBRARY}");
            return error(format!("NVIDIA's driver cannot be used ({why}); {advice}"));
        };
        error(format!("{LIBRARY_VARIABLE} names {path}, which cannot serve as CUDA's driver: {why}"))
    })
}
