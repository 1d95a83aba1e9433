//! Graphs. Of the nodes that are ready, the last to be added runs first, so that a missing dependency shows.

use crate::launches::Launch;
use crate::memory::BY_ADDRESS;
use crate::objects::{Handle, Table, fresh_handle};
use crate::status::{Code, Outcome, take, unsupported};
use crate::streams::Stream;
use std::collections::BinaryHeap;
use std::ffi::c_int;
use std::sync::Arc;

#[derive(Clone)]
pub enum Node {
    Empty,
    Record(Handle),
    Launch(Launch),
    Fill(Fill),
    Copy { target: u64, source: u64, bytes: u64 },
}

/// This is laid out as `CUDA_MEMSET_NODE_PARAMS`.
#[derive(Clone)]
#[repr(C)]
pub struct Fill {
    pub address: u64,
    pub pitch: u64,
    pub value: u32,
    pub element_bytes: u32,
    pub columns: u64,
    pub rows: u64,
}

/// `HIP_MEMCPY3D`, or with one more word after each end's array `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct CopyParameters<const RESERVED: usize> {
    source: CopyEnd<RESERVED>,
    target: CopyEnd<RESERVED>,
    size: [u64; 3],
}

#[repr(C)]
struct CopyEnd<const RESERVED: usize> {
    origin: [u64; 3],
    _level: u64,
    memory_type: c_int,
    host: u64,
    device: u64,
    _array: Handle,
    _reserved: [usize; RESERVED],
    _pitch_and_rows: [u64; 2],
}

impl<const RESERVED: usize> CopyParameters<RESERVED> {
    pub fn node(&self) -> Outcome<Node> {
        const HOST_MEMORY: c_int = 1;
        let ends = [&self.target, &self.source];
        if self.size[1..] != [1, 1] || ends.iter().any(|end| end.origin[1..] != [0, 0]) {
            unsupported("copies in two or three dimensions")?;
        }
        let [target, source] = ends
            .map(|end| if end.memory_type == HOST_MEMORY { end.host } else { end.device }.wrapping_add(end.origin[0]));
        Ok(Node::Copy { target, source, bytes: self.size[0] })
    }
}

pub struct Entry {
    handle: Handle,
    node: Node,
    dependencies: usize,
    /// The places of the nodes that depend on it.
    followers: Vec<usize>,
}

/// A graph's nodes are in the order of their handles.
pub static GRAPHS: Table<Vec<Entry>> = Table::new("graph");
/// Their nodes are in the order in which they run.
pub static INSTANCES: Table<Vec<Node>> = Table::new("instantiated graph");

impl Node {
    unsafe fn enqueue(self, stream: &Arc<Stream>) -> Outcome {
        match self {
            Self::Empty => Ok(()),
            Self::Record(event) => stream.record(event),
            Self::Launch(launch) => launch.enqueue(stream),
            Self::Fill(Fill { address, pitch, value, element_bytes, columns, rows }) => (0..rows)
                .try_for_each(|row| stream.enqueue_fill(address + row * pitch, value, element_bytes as usize, columns)),
            // SAFETY: the pointers of a graph's nodes are valid when it is launched.
            Self::Copy { target, source, bytes } => unsafe { stream.enqueue_copy(target, source, bytes, BY_ADDRESS) },
        }
    }
}

/// `after` points to the `count` nodes that it depends on.
pub unsafe fn add(graph: Handle, after: *const Handle, count: usize, node: Node) -> Outcome<Handle> {
    // SAFETY: the caller's promise.
    let after = (0..count).map(|index| unsafe { take(after.wrapping_add(index)) }).collect::<Outcome<Vec<_>>>()?;
    GRAPHS.with(graph, |entries| {
        let places = after.iter().map(|&handle| {
            let found = entries.binary_search_by_key(&handle, |entry| entry.handle);
            found.map_err(|_| Code::InvalidValue.because(format!("{handle:#x} is no node of this graph")))
        });
        let (places, own, handle) = (places.collect::<Outcome<Vec<_>>>()?, entries.len(), fresh_handle());
        places.into_iter().for_each(|place| entries[place].followers.push(own));
        entries.push(Entry { handle, node, dependencies: count, followers: Vec::new() });
        Ok(handle)
    })?
}

pub fn handles(graph: Handle) -> Outcome<Vec<Handle>> {
    GRAPHS.with(graph, |entries| entries.iter().map(|entry| entry.handle).collect())
}

pub fn instantiate(graph: Handle) -> Outcome<Handle> {
    let nodes = GRAPHS.with(graph, |entries| {
        let mut awaited: Vec<usize> = entries.iter().map(|entry| entry.dependencies).collect();
        let mut ready: BinaryHeap<usize> = (0..entries.len()).filter(|&place| awaited[place] == 0).collect();
        let mut nodes = Vec::new();
        while let Some(place) = ready.pop() {
            nodes.push(entries[place].node.clone());
            for &follower in &entries[place].followers {
                awaited[follower] -= 1;
                ready.extend((awaited[follower] == 0).then_some(follower));
            }
        }
        nodes
    })?;
    Ok(INSTANCES.add(nodes))
}

pub unsafe fn launch(instance: Handle, stream: &Arc<Stream>) -> Outcome {
    // SAFETY: the caller's promise.
    INSTANCES.with(instance, |nodes| nodes.clone())?.into_iter().try_for_each(|node| unsafe { node.enqueue(stream) })
}

#[test]
fn a_graph_works_on_registered_memory_when_it_is_launched_and_keeps_only_the_stated_order() {
    use crate::{MACHINE, launches::Request};
    assert_eq!([size_of::<CopyParameters<0>>(), size_of::<CopyParameters<1>>()], [184, 200]);
    assert_eq!([size_of::<Request>(), size_of::<Fill>()], [56, 40]);
    let mut bytes = [0u8; 8];
    let host = bytes.as_mut_ptr().expose_provenance() as u64;
    let run = || -> Outcome {
        MACHINE.register(host, 8)?;
        let (registered, device) = (MACHINE.device_address(host)?, MACHINE.allocate(4, false)?);
        let end = |device, x| CopyEnd {
            origin: [x, 0, 0],
            _level: 0,
            memory_type: 2,
            host: 0,
            device,
            _array: 0,
            _reserved: [],
            _pitch_and_rows: [0; 2],
        };
        let copy = CopyParameters { source: end(device, 0), target: end(registered, 3), size: [4, 1, 1] };
        let fill = |value| Node::Fill(Fill { address: device, element_bytes: 2, rows: 1, pitch: 0, value, columns: 2 });
        let (graph, stream) = (GRAPHS.add(Vec::new()), MACHINE.stream(MACHINE.create_stream(1))?);
        // SAFETY: the nodes hold only the simulator's addresses, and the registered bytes are alive.
        unsafe {
            let fills = [add(graph, std::ptr::null(), 0, fill(0x201))?, add(graph, std::ptr::null(), 0, fill(0x909))?];
            add(graph, fills.as_ptr(), 2, copy.node()?)?;
            assert!(add(graph, &graph, 1, Node::Empty).is_err());
            let instance = instantiate(graph)?;
            assert!(launch(graph, &stream).is_err());
            GRAPHS.remove(graph)?;
            launch(instance, &stream)?;
        }
        MACHINE.unregister(host)
    };
    assert_eq!(crate::status::code_of(run), 0);
    assert_eq!(bytes, [0, 0, 0, 1, 2, 1, 2, 0]);
}
