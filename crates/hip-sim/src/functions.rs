//! The table of functions, which this crate defines for our own process, and the shared library again for others.

/// Defines each function with an attribute, and `symbol`, which finds them by name.
#[macro_export]
macro_rules! define_functions {
    (#[$attribute:meta]) => {
        pub use defined::symbol;

        #[allow(non_snake_case)]
        mod defined {
            use std::ffi::c_char;
            use $crate::device::{self, CONTEXTS, Properties};
            use $crate::graphs::{FillParameters, LaunchParameters};
            use $crate::stand_in::graphs::{self, CopyParameters, GRAPHS, INSTANCES, Node};
            use $crate::stand_in::launches::Request;
            use $crate::stand_in::memory;
            use $crate::stand_in::objects::{Handle, POOLS, pool_attribute};
            use $crate::stand_in::status::{self, give, take, unsupported};
            use $crate::stand_in::streams::{self, EVENTS};
            use $crate::{MACHINE, kernels};

            #[$attribute]
            extern "C" fn hipGetLastError() -> i32 {
                status::take_last()
            }

            #[$attribute]
            extern "C" fn hipGetErrorName(code: i32) -> *const c_char {
                status::names(code).map_or(c"hipErrorUnknown", |[name, _]| name).as_ptr()
            }

            #[$attribute]
            extern "C" fn hipGetErrorString(code: i32) -> *const c_char {
                status::text(code).unwrap_or_else(|| hipGetErrorName(code))
            }

            $crate::stand_in::define_table! {
            #[$attribute] |_| Ok(()), [hipGetLastError, hipGetErrorName, hipGetErrorString];

            hipInit(_flags: u32) => Ok(());
            hipGetDeviceCount(count: *mut i32) => give(count, 0).and_then(|()| give(count, device::count()?));
            hipDeviceGet(place: *mut i32, ordinal: i32) => give(place, device::checked(ordinal)?);
            hipSetDevice(ordinal: i32) => device::primary_context(ordinal).map(|context| CONTEXTS.set(context));
            hipDeviceGetAttribute(place: *mut i32, which: i32, ordinal: i32) =>
                give(place, device::attribute(which, ordinal)?);
            hipDeviceGetName(place: *mut u8, room: i32, ordinal: i32) => device::name(place, room, ordinal);
            hipDeviceGetUuid(place: *mut [u8; 16], ordinal: i32) => give(place, device::uuid(ordinal)?);
            hipGetDeviceProperties(place: *mut Properties, ordinal: i32) => give(place, device::properties(ordinal)?);
            hipDeviceCanAccessPeer(place: *mut i32, ordinal: i32, peer: i32) => give(place, (ordinal != peer).into());
            hipDeviceEnablePeerAccess(peer: i32, _flags: u32) => device::arch(peer).map(drop);
            hipDeviceSynchronize() => MACHINE.finish_device();
            hipDevicePrimaryCtxRetain(place: *mut Handle, ordinal: i32) =>
                give(place, device::primary_context(ordinal)?);
            hipDevicePrimaryCtxRelease(ordinal: i32) => device::arch(ordinal).map(drop);
            hipCtxSetCurrent(context: Handle) => { CONTEXTS.set(context); Ok(()) };
            hipCtxGetCurrent(place: *mut Handle) => give(place, CONTEXTS.current());
            hipCtxPushCurrent(context: Handle) => { CONTEXTS.push(context); Ok(()) };
            hipCtxPopCurrent(place: *mut Handle) => give(place, CONTEXTS.pop()).or(Ok(()));

            hipStreamCreateWithFlags(place: *mut Handle, flags: u32) => give(place, MACHINE.create_stream(flags));
            hipStreamDestroy(stream: Handle) => MACHINE.destroy_stream(stream);
            hipStreamSynchronize(stream: Handle) => MACHINE.stream(stream)?.finish();
            hipStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) =>
                MACHINE.stream(stream).and_then(|_| streams::wait_for(event));
            hipLaunchHostFunc(stream: Handle, function: unsafe extern "C" fn(usize), data: usize) =>
                MACHINE.stream(stream)?.finish().map(|()| function(data));
            hipEventCreate(place: *mut Handle) => give(place, EVENTS.add(None));
            hipEventCreateWithFlags(place: *mut Handle, _flags: u32) => give(place, EVENTS.add(None));
            hipEventDestroy(event: Handle) => EVENTS.remove(event).map(drop);
            hipEventRecord(event: Handle, stream: Handle) => MACHINE.stream(stream)?.record(event);
            // A program that polls must get on.
            hipEventQuery(event: Handle) => streams::wait_for(event);
            hipEventSynchronize(event: Handle) => streams::wait_for(event);
            hipEventElapsedTime(place: *mut f32, start: Handle, end: Handle) =>
                give(place, streams::milliseconds_between(start, end)?);

            hipMalloc(place: *mut u64, bytes: u64) => give(place, MACHINE.allocate(bytes, false)?);
            hipMallocAsync(place: *mut u64, bytes: u64, _stream: Handle) =>
                give(place, MACHINE.allocate(bytes, false)?);
            hipMallocFromPoolAsync(place: *mut u64, bytes: u64, pool: Handle, _stream: Handle) =>
                POOLS.check(pool).and_then(|()| give(place, MACHINE.allocate(bytes, false)?));
            hipMallocManaged(place: *mut u64, bytes: u64, _flags: u32) => give(place, MACHINE.allocate(bytes, true)?);
            hipHostMalloc(place: *mut u64, bytes: u64, _flags: u32) => give(place, MACHINE.allocate(bytes, true)?);
            hipFree(address: u64) => MACHINE.free_when_idle(address);
            hipFreeAsync(address: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue(move || MACHINE.free(address));
            hipHostFree(address: u64) => MACHINE.free_when_idle(address);
            hipHostRegister(address: u64, bytes: u64, _flags: u32) => MACHINE.register(address, bytes);
            hipHostUnregister(address: u64) => MACHINE.unregister(address);
            hipHostGetDevicePointer(place: *mut u64, address: u64, _flags: u32) =>
                give(place, MACHINE.device_address(address)?);
            hipMemPrefetchAsync(_address: u64, _bytes: u64, _ordinal: i32, stream: Handle) =>
                MACHINE.stream(stream).map(drop);
            hipMemPoolCreate(place: *mut Handle, _properties: usize) => give(place, POOLS.add(()));
            hipMemPoolDestroy(pool: Handle) => POOLS.remove(pool);
            hipMemPoolSetAttribute(pool: Handle, _which: i32, _value: usize) => POOLS.check(pool);
            hipMemPoolTrimTo(pool: Handle, _bytes: u64) => POOLS.check(pool);
            hipMemPoolGetAttribute(pool: Handle, which: i32, place: *mut u64) => pool_attribute(pool, which, place);

            hipMemcpy(target: u64, source: u64, bytes: u64, kind: i32) => MACHINE.copy(target, source, bytes, kind);
            hipMemcpyAsync(target: u64, source: u64, bytes: u64, kind: i32, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_copy(target, source, bytes, kind);
            hipMemcpyHtoDAsync(target: u64, source: u64, bytes: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_copy(target, source, bytes, memory::TO_DEVICE);
            hipMemcpyDtoHAsync(target: u64, source: u64, bytes: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_copy(target, source, bytes, memory::TO_HOST);
            hipMemcpyDtoDAsync(target: u64, source: u64, bytes: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_copy(target, source, bytes, memory::WITHIN_DEVICE);
            hipMemset(address: u64, value: u32, bytes: u64) => MACHINE.fill(address, value, 1, bytes);
            hipMemsetAsync(address: u64, value: u32, bytes: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_fill(address, value, 1, bytes);
            hipMemsetD8Async(address: u64, value: u8, count: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_fill(address, value.into(), 1, count);
            hipMemsetD16Async(address: u64, value: u16, count: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_fill(address, value.into(), 2, count);
            hipMemsetD32Async(address: u64, value: u32, count: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue_fill(address, value, 4, count);

            hipModuleLoadData(place: *mut Handle, image: *const u8) => give(place, kernels::load(image)?);
            hipModuleLoadDataEx(place: *mut Handle, image: *const u8, _count: u32, _options: usize, _values: usize) =>
                give(place, kernels::load(image)?);
            hipModuleUnload(module: Handle) => kernels::unload(module);
            hipModuleGetFunction(place: *mut Handle, module: Handle, name: *const c_char) =>
                give(place, kernels::find(module, name)?);
            hipModuleGetGlobal(_address: usize, _bytes: usize, _module: Handle, _name: usize) =>
                unsupported("lookup of a code object's variables");
            hipFuncGetAttribute(place: *mut i32, which: i32, kernel: Handle) =>
                give(place, kernels::attribute(which, kernel)?);
            hipFuncSetAttribute(kernel: Handle, which: i32, _value: i32) => kernels::attribute(which, kernel).map(drop);
            hipModuleLaunchKernel(
                kernel: Handle, x: u32, y: u32, z: u32, threads_x: u32, threads_y: u32, threads_z: u32, lds: u32,
                stream: Handle, pointers: *const *const u8, extra: *const usize
            ) => kernels::launch(Request {
                kernel, grid: [x, y, z], block: [threads_x, threads_y, threads_z], dynamic_bytes: lds, pointers, extra
            })?.enqueue(&*MACHINE.stream(stream)?);
            hipLaunchKernel() => unsupported("kernels that are compiled into the program; use hipModuleLaunchKernel");

            hipGraphCreate(place: *mut Handle, _flags: u32) => give(place, GRAPHS.add(Vec::new()));
            hipGraphDestroy(graph: Handle) => GRAPHS.remove(graph).map(drop);
            hipGraphAddEmptyNode(place: *mut Handle, graph: Handle, after: *const Handle, count: usize) =>
                give(place, graphs::add(graph, after, count, Node::Empty)?);
            hipGraphAddEventRecordNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, event: Handle
            ) => give(place, graphs::add(graph, after, count, Node::Record(event))?);
            hipGraphAddKernelNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const LaunchParameters
            ) => give(place, graphs::add(graph, after, count, take(node)?.node()?)?);
            hipGraphAddMemsetNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const FillParameters
            ) => give(place, graphs::add(graph, after, count, take(node)?.node())?);
            hipDrvGraphAddMemcpyNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const CopyParameters<0>,
                _context: Handle
            ) => give(place, graphs::add(graph, after, count, take(node)?.node()?)?);
            hipGraphInstantiate(place: *mut Handle, graph: Handle, _culprit: usize, _log: usize, _room: usize) =>
                give(place, graphs::instantiate(graph)?);
            hipGraphExecDestroy(graph: Handle) => INSTANCES.remove(graph).map(drop);
            hipGraphLaunch(graph: Handle, stream: Handle) => graphs::launch(graph, &MACHINE.stream(stream)?);
            }
        }
    };
}
