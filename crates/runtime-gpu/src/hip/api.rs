//! The functions that HIP has in its own way.

use crate::streams::table::{self, Api, Explain, Handle, Symbols, functions};
use std::ffi::{CStr, c_char};
use std::sync::Arc;
use tilery_runtime::Result;

functions! {
    OwnApi:
    properties [hipGetDeviceProperties] (properties: *mut Properties, device: i32);
    set_device [hipSetDevice] (device: i32);
    load [hipModuleLoadData] (module: *mut Handle, image: *const u8);
}

/// # Safety
///
/// What `symbols` finds must be HIP's function of that name, for as long as the program runs.
pub unsafe fn bind(symbols: Symbols) -> Result<(Api, OwnApi)> {
    type Describe = unsafe extern "C" fn(i32) -> *const c_char;
    // SAFETY: the caller's promise. Both functions take any code, and give null or a text that ends in a zero.
    unsafe {
        let (name, text): (Describe, Describe) =
            (table::find(symbols, "hipGetErrorName")?, table::find(symbols, "hipGetErrorString")?);
        let explain: Explain = Arc::new(move |code| table::wording(code, name(code), text(code)));
        Ok((Api::new(symbols, table::HIP, explain.clone())?, OwnApi::new(symbols, 0, explain)?))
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
