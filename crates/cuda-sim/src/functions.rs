//! The table of functions, which this crate defines for our own process, and the shared library again for others.
//!
//! Each has the name under which libcuda exports it. Without `_v2`, several would take sizes of 32 bits.

/// Defines each function with an attribute, and `symbol`, which finds them by name.
#[macro_export]
macro_rules! define_functions {
    (#[$attribute:meta]) => {
        pub use defined::symbol;

        #[allow(non_snake_case)]
        mod defined {
            use std::ffi::{c_char, c_void};
            use $crate::context::{self, CONTEXTS, current};
            use $crate::stand_in::NAME;
            use $crate::stand_in::graphs::{self, CopyParameters, Fill, GRAPHS, INSTANCES, Node};
            use $crate::stand_in::launches::Request;
            use $crate::stand_in::memory::{BY_ADDRESS, TO_DEVICE, TO_HOST, WITHIN_DEVICE};
            use $crate::stand_in::objects::{Handle, POOLS, pool_attribute};
            use $crate::stand_in::status::{self, Code, Outcome, give, give_text, take, take_text, unsupported};
            use $crate::stand_in::streams::{self, EVENTS};
            use $crate::{MACHINE, device, kernels};

            /// These two leave the text of the last failure as it is.
            #[$attribute]
            unsafe extern "C" fn cuGetErrorName(code: i32, place: *mut *const c_char) -> i32 {
                let name = status::names(code).map(|[_, name]| name.as_ptr());
                // SAFETY: the caller has room for a pointer.
                i32::from(unsafe { give(place, name.unwrap_or(std::ptr::null())) }.is_err() || name.is_none())
            }

            #[$attribute]
            unsafe extern "C" fn cuGetErrorString(code: i32, place: *mut *const c_char) -> i32 {
                // SAFETY: the caller has room for a pointer.
                unsafe {
                    let Some(text) = status::text(code) else { return cuGetErrorName(code, place) };
                    give(place, text).is_err().into()
                }
            }

            fn latest(name: &str) -> Outcome<*const c_void> {
                let found = symbol(&format!("{name}_v2")).or_else(|| symbol(name));
                found.ok_or_else(|| Code::NotFound.because(format!("the simulator has no {name}")))
            }

            fn allocate(bytes: u64, is_host_visible: bool) -> Outcome<u64> {
                current()?;
                if bytes == 0 {
                    return Err(Code::InvalidValue.because("an allocation cannot be empty"));
                }
                MACHINE.allocate(bytes, is_host_visible)
            }

            $crate::stand_in::define_table! {
            #[$attribute] context::enter, [cuGetErrorName, cuGetErrorString];

            cuInit(flags: u32) => context::initialize(flags);
            cuDriverGetVersion(place: *mut i32) => give(place, device::driver_version()?);
            cuGetProcAddress(name: *const c_char, place: *mut *const c_void, _version: i32, _flags: u64) =>
                give(place, latest(&take_text(name)?.to_string_lossy())?);
            cuDeviceGetCount(place: *mut i32) => give(place, device::count()?);
            cuDeviceGet(place: *mut i32, ordinal: i32) => device::chip(ordinal).and_then(|_| give(place, ordinal));
            cuDeviceGetAttribute(place: *mut i32, which: i32, ordinal: i32) =>
                give(place, device::attribute(which, ordinal)?);
            cuDeviceGetName(place: *mut u8, room: i32, ordinal: i32) =>
                device::chip(ordinal).and_then(|_| give_text(place, room.max(0) as usize, NAME));
            cuDeviceGetUuid(place: *mut [u8; 16], ordinal: i32) => give(place, device::uuid(ordinal)?);
            cuDeviceTotalMem_v2(place: *mut u64, ordinal: i32) =>
                device::chip(ordinal).and_then(|_| give(place, MACHINE.capacity()?));

            cuDevicePrimaryCtxRetain(place: *mut Handle, ordinal: i32) => give(place, context::retain(ordinal)?);
            cuDevicePrimaryCtxRelease_v2(ordinal: i32) => context::release(ordinal);
            cuCtxCreate_v2() => unsupported("contexts but the primary ones");
            cuCtxDestroy_v2() => unsupported("contexts but the primary ones");
            cuCtxSetCurrent(context: Handle) => context::set(context);
            cuCtxGetCurrent(place: *mut Handle) => give(place, CONTEXTS.current());
            cuCtxPushCurrent_v2(context: Handle) => context::push(context);
            cuCtxPopCurrent_v2(place: *mut Handle) => give(place, context::pop()?).or(Ok(()));
            cuCtxSynchronize() => current().and_then(|_| MACHINE.finish_device());

            cuStreamCreate(place: *mut Handle, flags: u32) =>
                current().and_then(|_| give(place, MACHINE.create_stream(flags)));
            cuStreamDestroy_v2(stream: Handle) => MACHINE.destroy_stream(stream);
            cuStreamSynchronize(stream: Handle) => context::stream(stream)?.finish();
            cuStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) =>
                context::stream(stream).and_then(|_| streams::wait_for(event));
            cuLaunchHostFunc(stream: Handle, function: unsafe extern "C" fn(usize), data: usize) =>
                context::stream(stream)?.finish().map(|()| function(data));
            cuEventCreate(place: *mut Handle, _flags: u32) => current().and_then(|_| give(place, EVENTS.add(None)));
            cuEventDestroy_v2(event: Handle) => EVENTS.remove(event).map(drop);
            cuEventRecord(event: Handle, stream: Handle) => context::stream(stream)?.record(event);
            // A program that polls must get on.
            cuEventQuery(event: Handle) => streams::wait_for(event);
            cuEventSynchronize(event: Handle) => streams::wait_for(event);
            cuEventElapsedTime(place: *mut f32, start: Handle, end: Handle) =>
                give(place, streams::milliseconds_between(start, end)?);

            cuMemAlloc_v2(place: *mut u64, bytes: u64) => give(place, allocate(bytes, false)?);
            cuMemAllocManaged(place: *mut u64, bytes: u64, _flags: u32) => give(place, allocate(bytes, true)?);
            cuMemHostAlloc(place: *mut u64, bytes: u64, _flags: u32) => give(place, allocate(bytes, true)?);
            cuMemAllocFromPoolAsync(place: *mut u64, bytes: u64, pool: Handle, _stream: Handle) =>
                POOLS.check(pool).and_then(|()| give(place, MACHINE.allocate(bytes, false)?));
            cuMemFree_v2(address: u64) => current().and_then(|_| MACHINE.free_when_idle(address));
            cuMemFreeHost(address: u64) => MACHINE.free_when_idle(address);
            cuMemFreeAsync(address: u64, stream: Handle) =>
                MACHINE.stream(stream)?.enqueue(move || MACHINE.free(address));
            cuMemHostRegister_v2(address: u64, bytes: u64, _flags: u32) =>
                current().and_then(|_| MACHINE.register(address, bytes));
            cuMemHostUnregister(address: u64) => MACHINE.unregister(address);
            cuMemHostGetDevicePointer_v2(place: *mut u64, address: u64, _flags: u32) =>
                give(place, MACHINE.device_address(address)?);
            cuMemPrefetchAsync(_address: u64, _bytes: u64, _ordinal: i32, stream: Handle) =>
                context::stream(stream).map(drop);
            cuMemPoolCreate(place: *mut Handle, _properties: usize) => give(place, POOLS.add(()));
            cuMemPoolDestroy(pool: Handle) => POOLS.remove(pool);
            cuMemPoolSetAccess(pool: Handle, _map: usize, _count: usize) => POOLS.check(pool);
            cuMemPoolSetAttribute(pool: Handle, _which: i32, _value: usize) => POOLS.check(pool);
            cuMemPoolGetAttribute(pool: Handle, which: i32, place: *mut u64) => pool_attribute(pool, which, place);
            cuMemPoolTrimTo(pool: Handle, _bytes: u64) => POOLS.check(pool);

            cuMemcpyAsync(target: u64, source: u64, bytes: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_copy(target, source, bytes, BY_ADDRESS);
            cuMemcpyHtoDAsync_v2(target: u64, source: u64, bytes: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_copy(target, source, bytes, TO_DEVICE);
            cuMemcpyDtoHAsync_v2(target: u64, source: u64, bytes: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_copy(target, source, bytes, TO_HOST);
            cuMemcpyDtoDAsync_v2(target: u64, source: u64, bytes: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_copy(target, source, bytes, WITHIN_DEVICE);
            cuMemsetD8Async(address: u64, value: u8, count: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_fill(address, value.into(), 1, count);
            cuMemsetD16Async(address: u64, value: u16, count: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_fill(address, value.into(), 2, count);
            cuMemsetD32Async(address: u64, value: u32, count: u64, stream: Handle) =>
                context::stream(stream)?.enqueue_fill(address, value, 4, count);

            cuModuleLoadData(place: *mut Handle, ptx: *const c_char) =>
                give(place, kernels::load(ptx, 0, std::ptr::null(), std::ptr::null())?);
            cuModuleLoadDataEx(
                place: *mut Handle, ptx: *const c_char, count: u32, options: *const i32, values: *const usize
            ) => give(place, kernels::load(ptx, count, options, values)?);
            cuModuleUnload(module: Handle) => kernels::unload(module);
            cuModuleGetFunction(place: *mut Handle, module: Handle, name: *const c_char) =>
                give(place, kernels::find(module, name)?);
            cuModuleGetGlobal_v2(address: *mut u64, bytes: *mut u64, module: Handle, name: *const c_char) =>
                kernels::variable(module, name).map(|found| _ = [give(address, found.0), give(bytes, found.1)]);
            cuFuncGetAttribute(place: *mut i32, which: i32, kernel: Handle) =>
                give(place, kernels::attribute(which, kernel)?);
            cuFuncSetAttribute(kernel: Handle, which: i32, value: i32) => kernels::set_attribute(kernel, which, value);
            cuLaunchKernel(
                kernel: Handle, x: u32, y: u32, z: u32, threads_x: u32, threads_y: u32, threads_z: u32,
                dynamic_bytes: u32, stream: Handle, pointers: *const *const u8, extra: *const usize
            ) => kernels::launch(Request {
                kernel, grid: [x, y, z], block: [threads_x, threads_y, threads_z], dynamic_bytes, pointers, extra
            })?.enqueue(&*context::stream(stream)?);

            cuGraphCreate(place: *mut Handle, _flags: u32) => give(place, GRAPHS.add(Vec::new()));
            cuGraphDestroy(graph: Handle) => GRAPHS.remove(graph).map(drop);
            cuGraphAddEmptyNode(place: *mut Handle, graph: Handle, after: *const Handle, count: usize) =>
                give(place, graphs::add(graph, after, count, Node::Empty)?);
            cuGraphAddEventRecordNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, event: Handle
            ) => give(place, graphs::add(graph, after, count, Node::Record(event))?);
            cuGraphAddKernelNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const Request
            ) => give(place, graphs::add(graph, after, count, Node::Launch(kernels::launch(take(node)?)?))?);
            cuGraphAddMemsetNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const Fill,
                context: Handle
            ) => context::usable(context)
                .and_then(|()| give(place, graphs::add(graph, after, count, Node::Fill(take(node)?))?));
            cuGraphAddMemcpyNode(
                place: *mut Handle, graph: Handle, after: *const Handle, count: usize, node: *const CopyParameters<1>,
                context: Handle
            ) => context::usable(context)
                .and_then(|()| give(place, graphs::add(graph, after, count, take(node)?.node()?)?));
            cuGraphGetNodes(graph: Handle, places: *mut Handle, count: *mut usize) => {
                let mut nodes = graphs::handles(graph)?;
                if !places.is_null() {
                    nodes.truncate(take(count)?);
                    std::ptr::copy(nodes.as_ptr(), places, nodes.len());
                }
                give(count, nodes.len())
            };
            cuGraphInstantiate_v2(place: *mut Handle, graph: Handle, _culprit: usize, _log: usize, _room: usize) =>
                give(place, graphs::instantiate(graph)?);
            cuGraphInstantiateWithFlags(place: *mut Handle, graph: Handle, _flags: u64) =>
                current().and_then(|_| give(place, graphs::instantiate(graph)?));
            cuGraphExecDestroy(graph: Handle) => INSTANCES.remove(graph).map(drop);
            cuGraphLaunch(graph: Handle, stream: Handle) => graphs::launch(graph, &context::stream(stream)?);
            }
        }
    };
}
