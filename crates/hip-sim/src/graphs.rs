//! Graphs. A node can depend only on earlier ones, so they run in the order in which they were added.

use crate::kernels::Launch;
use crate::memory;
use crate::objects::{Handle, Table, fresh_handle};
use crate::status::{Outcome, unsupported};
use crate::streams::Stream;
use std::ffi::c_int;
use std::sync::Arc;

#[derive(Clone)]
pub enum Node {
    Empty,
    Record(Handle),
    Launch(Launch),
    Fill(FillParameters),
    Copy(CopyParameters),
}

/// Those that are instantiated too.
pub static GRAPHS: Table<Vec<Node>> = Table::new("graph");

/// `hipKernelNodeParams`.
#[repr(C)]
pub struct LaunchParameters {
    block: [u32; 3],
    extra: *const usize,
    kernel: Handle,
    grid: [u32; 3],
    pointers: *const *const u8,
    dynamic_lds_bytes: u32,
}

/// `hipMemsetParams`.
#[derive(Clone)]
#[repr(C)]
pub struct FillParameters {
    address: u64,
    element_bytes: u32,
    rows: u64,
    pitch: u64,
    value: u32,
    columns: u64,
}

/// `HIP_MEMCPY3D`.
#[derive(Clone)]
#[repr(C)]
pub struct CopyParameters {
    source: CopyEnd,
    target: CopyEnd,
    size: [u64; 3],
}

#[derive(Clone)]
#[repr(C)]
struct CopyEnd {
    origin: [u64; 3],
    _level: u64,
    memory_type: c_int,
    host: u64,
    device: u64,
    _array: Handle,
    _pitch_and_rows: [u64; 2],
}

impl CopyEnd {
    fn address(&self) -> u64 {
        const HOST_MEMORY: c_int = 1;
        if self.memory_type == HOST_MEMORY { self.host } else { self.device }.wrapping_add(self.origin[0])
    }
}

impl Node {
    pub unsafe fn launch(parameters: LaunchParameters) -> Outcome<Self> {
        let LaunchParameters { block, extra, kernel, grid, pointers, dynamic_lds_bytes } = parameters;
        // SAFETY: the caller's promise.
        unsafe { Launch::new(kernel, [grid, block], dynamic_lds_bytes, pointers, extra) }.map(Self::Launch)
    }

    unsafe fn enqueue(self, stream: &Arc<Stream>) -> Outcome {
        match self {
            Self::Empty => Ok(()),
            Self::Record(event) => stream.record(event),
            Self::Launch(launch) => launch.enqueue(stream),
            Self::Fill(fill) => (0..fill.rows).try_for_each(|row| {
                memory::enqueue_fill(
                    stream,
                    fill.address + row * fill.pitch,
                    fill.value,
                    fill.element_bytes as usize,
                    fill.columns,
                )
            }),
            Self::Copy(CopyParameters { ref source, ref target, size }) => {
                if size[1..] != [1, 1] || [source, target].iter().any(|end| end.origin[1..] != [0, 0]) {
                    return unsupported("copies in two or three dimensions");
                }
                // SAFETY: the pointers of a graph's nodes are valid when it is launched.
                unsafe { memory::enqueue_copy(stream, target.address(), source.address(), size[0], memory::BY_ADDRESS) }
            }
        }
    }
}

pub fn add(graph: Handle, node: Node) -> Outcome<Handle> {
    GRAPHS.with(graph, |nodes| nodes.push(node)).map(|()| fresh_handle())
}

pub fn instantiate(graph: Handle) -> Outcome<Handle> {
    Ok(GRAPHS.add(GRAPHS.with(graph, |nodes| nodes.clone())?))
}

pub unsafe fn launch(graph: Handle, stream: &Arc<Stream>) -> Outcome {
    // SAFETY: the caller's promise.
    GRAPHS.with(graph, |nodes| nodes.clone())?.into_iter().try_for_each(|node| unsafe { node.enqueue(stream) })
}

#[test]
fn a_graph_works_on_registered_memory_when_it_is_launched() {
    assert_eq!(
        [size_of::<LaunchParameters>(), size_of::<FillParameters>(), size_of::<CopyParameters>()],
        [64, 48, 184]
    );
    let mut bytes = [0u8; 8];
    let host = bytes.as_mut_ptr().expose_provenance() as u64;
    let run = || -> Outcome {
        memory::register(host, 8)?;
        let (registered, device, graph) =
            (memory::device_address(host)?, memory::allocate(4, false)?, GRAPHS.add(Vec::new()));
        let end = |device, x| CopyEnd {
            origin: [x, 0, 0],
            _level: 0,
            memory_type: 2,
            host: 0,
            device,
            _array: 0,
            _pitch_and_rows: [0; 2],
        };
        add(
            graph,
            Node::Fill(FillParameters {
                address: device,
                element_bytes: 2,
                rows: 1,
                pitch: 0,
                value: 0x201,
                columns: 2,
            }),
        )?;
        add(graph, Node::Copy(CopyParameters { source: end(device, 0), target: end(registered, 3), size: [4, 1, 1] }))?;
        let instance = instantiate(graph)?;
        GRAPHS.remove(graph)?;
        let stream = crate::streams::get(crate::streams::create(1))?;
        // SAFETY: the nodes hold only the simulator's addresses, and the registered bytes are alive.
        unsafe {
            assert!(launch(graph, &stream).is_err());
            launch(instance, &stream)?;
        }
        memory::unregister(host)
    };
    assert_eq!(crate::status::code_of(run), 0);
    assert_eq!(bytes, [0, 0, 0, 1, 2, 1, 2, 0]);
}
