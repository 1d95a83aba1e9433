//! Changes the type in a DLPack capsule, so that NumPy can carry floats that it does not know as integers.

#![allow(unsafe_code)]

use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use std::collections::HashMap;
use std::ffi::{CStr, c_void};

/// `DLTensor`, up to its type's code. `DLManagedTensor` starts with it.
#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device: [i32; 2],
    rank: i32,
    type_code: u8,
}

/// `DLManagedTensorVersioned`, as every version 1 has it.
#[repr(C)]
struct Versioned {
    major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: *mut c_void,
    flags: u64,
    tensor: Tensor,
}

fn contents(capsule: &Bound<'_, PyAny>, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: the thread is attached, and the first function takes any object.
    unsafe {
        let is_valid = ffi::PyCapsule_IsValid(capsule.as_ptr(), name.as_ptr()) != 0;
        is_valid.then(|| ffi::PyCapsule_GetPointer(capsule.as_ptr(), name.as_ptr()))
    }
}

/// Replaces the type's code if `changes` has it, and returns the old one. Each change must keep the width.
#[pyfunction]
pub fn relabel_dlpack(capsule: &Bound<'_, PyAny>, changes: HashMap<u8, u8>) -> PyResult<u8> {
    // SAFETY: a capsule has one of these names only while it owns such a structure, and that has no consumer yet.
    let tensor = unsafe {
        let versioned = contents(capsule, c"dltensor_versioned").map(|start| &mut *start.cast::<Versioned>());
        let current = versioned.filter(|managed| managed.major == 1).map(|managed| &mut managed.tensor);
        current.or_else(|| contents(capsule, c"dltensor").map(|start| &mut *start.cast::<Tensor>()))
    };
    let tensor = tensor.ok_or_else(|| PyBufferError::new_err("this is no unused capsule of DLPack 0 or 1"))?;
    let old = tensor.type_code;
    if let Some(&new) = changes.get(&old) {
        tensor.type_code = new;
    }
    Ok(old)
}
