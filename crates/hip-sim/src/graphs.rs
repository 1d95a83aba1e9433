//! How HIP lays out the nodes of a graph.

use crate::kernels;
use tilery_stand_in::graphs::{Fill, Node};
use tilery_stand_in::launches::Request;
use tilery_stand_in::objects::Handle;
use tilery_stand_in::status::Outcome;

/// `hipKernelNodeParams`.
#[repr(C)]
pub struct LaunchParameters {
    block: [u32; 3],
    extra: *const usize,
    kernel: Handle,
    grid: [u32; 3],
    pointers: *const *const u8,
    dynamic_bytes: u32,
}

/// `hipMemsetParams`.
#[repr(C)]
pub struct FillParameters {
    address: u64,
    element_bytes: u32,
    rows: u64,
    pitch: u64,
    value: u32,
    columns: u64,
}

const _: () =
    assert!(size_of::<usize>() != 8 || size_of::<LaunchParameters>() == 64 && size_of::<FillParameters>() == 48);

impl LaunchParameters {
    pub unsafe fn node(self) -> Outcome<Node> {
        let Self { block, extra, kernel, grid, pointers, dynamic_bytes } = self;
        // SAFETY: the caller's promise.
        unsafe { kernels::launch(Request { kernel, grid, block, dynamic_bytes, pointers, extra }) }.map(Node::Launch)
    }
}

impl FillParameters {
    pub fn node(self) -> Node {
        let Self { address, element_bytes, rows, pitch, value, columns } = self;
        Node::Fill(Fill { address, pitch, value, element_bytes, columns, rows })
    }
}
