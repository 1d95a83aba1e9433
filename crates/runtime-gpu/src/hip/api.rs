//! The table of HIP's functions that the driver calls. Addresses are numbers, since most are not the host's.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use tilery_runtime::Result;
use tilery_runtime::driver::error;

/// A stream, an event, a module or a function.
pub type Handle = usize;

pub const NON_BLOCKING: u32 = 1;
/// Values of `hipMemcpyKind`.
pub const TO_DEVICE: i32 = 1;
pub const TO_HOST: i32 = 2;
pub const WITHIN_DEVICE: i32 = 3;

type Describe = unsafe extern "C" fn(i32) -> *const c_char;

macro_rules! functions {
    ($($name:ident($($argument:ident: $ty:ty),*);)*) => {
        #[derive(Clone, Copy)]
        #[allow(non_snake_case)]
        pub struct Api {
            error_name: Describe,
            error_text: Describe,
            $($name: unsafe extern "C" fn($($ty),*) -> i32,)*
        }

        #[allow(non_snake_case, clippy::too_many_arguments, clippy::missing_transmute_annotations)]
        impl Api {
            /// # Safety
            ///
            /// What `symbol` finds must be HIP's function of that name, for as long as the program runs.
            pub unsafe fn new(symbol: &dyn Fn(&str) -> Option<*const c_void>) -> Result<Self> {
                let find = |name: &str| symbol(name).ok_or_else(|| error(format!("it has no function {name}")));
                // SAFETY: the caller's promise.
                unsafe {
                    Ok(Self {
                        $($name: transmute(find(stringify!($name))?),)*
                        error_name: transmute(find("hipGetErrorName")?),
                        error_text: transmute(find("hipGetErrorString")?),
                    })
                }
            }

            $(
                /// # Safety
                ///
                /// As HIP's documentation says.
                pub unsafe fn $name(&self, $($argument: $ty),*) -> Result<()> {
                    // SAFETY: the caller's promise.
                    self.check(stringify!($name), unsafe { (self.$name)($($argument),*) })
                }
            )*
        }
    };
}

functions! {
    hipInit(flags: u32);
    hipGetDeviceCount(count: *mut i32);
    hipGetDeviceProperties(properties: *mut Properties, device: i32);
    hipSetDevice(device: i32);
    hipMalloc(address: *mut u64, bytes: usize);
    hipFree(address: u64);
    hipMemcpyAsync(target: u64, source: u64, bytes: usize, kind: i32, stream: Handle);
    hipMemsetD8Async(address: u64, value: u8, count: usize, stream: Handle);
    hipMemsetD16Async(address: u64, value: u16, count: usize, stream: Handle);
    hipMemsetD32Async(address: u64, value: u32, count: usize, stream: Handle);
    hipStreamCreateWithFlags(stream: *mut Handle, flags: u32);
    hipStreamSynchronize(stream: Handle);
    hipStreamDestroy(stream: Handle);
    hipEventCreate(event: *mut Handle);
    hipEventRecord(event: Handle, stream: Handle);
    hipEventElapsedTime(milliseconds: *mut f32, start: Handle, end: Handle);
    hipEventDestroy(event: Handle);
    hipModuleLoadData(module: *mut Handle, image: *const u8);
    hipModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    hipModuleUnload(module: Handle);
    hipModuleLaunchKernel(
        function: Handle, x: u32, y: u32, z: u32, threads_x: u32, threads_y: u32, threads_z: u32, shared_bytes: u32,
        stream: Handle, arguments: *const *const u64, extra: *const usize
    );
}

impl Api {
    fn check(&self, function: &str, code: i32) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        let [name, text] = [self.error_name, self.error_text].map(|describe| {
            // SAFETY: both take any code, and give null or a text that ends in a zero.
            unsafe { describe(code).as_ref().map(|start| CStr::from_ptr(start).to_string_lossy().into_owned()) }
        });
        let (name, text) = (name.unwrap_or_else(|| format!("error {code}")), text.unwrap_or_default());
        Err(error(format!("{function} gave {name}: {text}")))
    }
}

/// Room for a `hipDeviceProp_tR0000`, which is what the unversioned function fills in every release of HIP.
#[repr(C, align(8))]
pub struct Properties([u8; 2048]);

impl Default for Properties {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Properties {
    fn field<const N: usize>(&self, offset: usize) -> [u8; N] {
        std::array::from_fn(|index| self.0[offset + index])
    }

    fn text(&self, offset: usize) -> String {
        CStr::from_bytes_until_nul(&self.field::<256>(offset)).unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn name(&self) -> String {
        self.text(0)
    }

    pub fn memory_bytes(&self) -> u64 {
        u64::from_le_bytes(self.field(256))
    }

    pub fn most_workgroups(&self) -> [u32; 3] {
        [296, 300, 304].map(|offset| u32::from_le_bytes(self.field(offset)))
    }

    pub fn compute_units(&self) -> i32 {
        i32::from_le_bytes(self.field(336))
    }

    pub fn target_id(&self) -> String {
        self.text(396)
    }
}
