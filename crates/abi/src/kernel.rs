//! How the runtime finds and calls the kernels of an ELF executable. Layouts are for 64-bit pointers.

use std::ffi::{c_char, c_void};

/// The version of the structures below.
pub const LIBRARY_VERSION: u32 = 6;
/// The one exported symbol: `(version: u32, *const Environment) -> *const Library`, null for another version.
pub const QUERY_SYMBOL: &str = "iree_hal_executable_library_query";
/// The unit of [`Attributes::local_memory_pages`], in bytes.
pub const LOCAL_MEMORY_PAGE: usize = 4096;
/// The alignment of buffers and of workgroup local memory.
pub const ALIGNMENT: usize = 64;
/// The tag of a generated kernel whose arithmetic is not counted. Only a kernel with no tag at all may be from an
/// object file, and so need more of a binding than that its elements are aligned.
pub const UNCOUNTED_TAG: &str = "?";

pub type Query = unsafe extern "C" fn(u32, *const Environment) -> *const Library;
/// Runs one workgroup. 0 is success.
pub type Kernel = unsafe extern "C" fn(*const Environment, *const Dispatch, *const Workgroup) -> i32;

#[repr(C)]
pub struct Header {
    pub version: u32,
    pub name: *const c_char,
    pub features: u32,
    pub sanitizer: u32,
}

/// The arrays after `export_count` have an entry per export. Only `kernels`, `attributes` and `names` are needed.
#[repr(C)]
pub struct Library {
    pub header: *const Header,
    pub import_count: u32,
    pub import_names: *const *const c_char,
    pub export_count: u32,
    pub kernels: *const Option<Kernel>,
    pub attributes: *const Attributes,
    pub parameters: *const c_void,
    pub occupancy: *const c_void,
    pub names: *const *const c_char,
    pub tags: *const *const c_char,
    pub parameter_names: *const c_void,
    pub source_locations: *const c_void,
    pub stage_locations: *const c_void,
    pub constant_count: u32,
    pub reserved: u32,
    pub source_count: u32,
    pub sources: *const c_void,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub flags: u64,
    pub local_memory_pages: u16,
    pub constant_count: u8,
    pub binding_count: u8,
    pub workgroup_size_x: u32,
    pub workgroup_size_y: u32,
    pub workgroup_size_z: u16,
    pub parameter_count: u16,
    pub reserved: [u64; 5],
}

#[repr(C)]
pub struct Environment {
    pub constants: *const u32,
    pub import_thunk: *const c_void,
    pub import_functions: *const c_void,
    pub import_contexts: *const c_void,
    pub cpu_data: [u64; 8],
}

#[repr(C)]
pub struct Dispatch {
    pub workgroup_size_x: u32,
    pub workgroup_size_y: u32,
    pub workgroup_size_z: u16,
    pub constant_count: u16,
    pub workgroup_count_x: u32,
    pub workgroup_count_y: u32,
    pub workgroup_count_z: u16,
    pub concurrency: u8,
    pub binding_count: u8,
    pub constants: *const u32,
    pub bindings: *const *mut u8,
    pub binding_lengths: *const usize,
}

#[repr(C)]
pub struct Workgroup {
    pub id_x: u32,
    pub id_y: u32,
    pub id_z: u16,
    pub reserved: u16,
    pub processor: u32,
    pub local_memory: *mut u8,
    pub local_memory_size: u32,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<Header>() == 24 && size_of::<Library>() == 128 && size_of::<Attributes>() == 64);
    assert!(size_of::<Environment>() == 96 && size_of::<Dispatch>() == 48 && size_of::<Workgroup>() == 32);
};
