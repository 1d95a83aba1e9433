//! The table of functions, which this crate defines for our own process, and the shared library again for others.

/// Defines each function with an attribute, and `symbol`, which finds them by name.
#[macro_export]
macro_rules! define_functions {
    (#[$attribute:meta]) => {
        $crate::define_functions! { #[$attribute]
            hipInit(_flags: u32) => Ok(());
            hipGetDeviceCount(count: *mut i32) => give(count, 0).and_then(|()| give(count, device::count()?));
            hipDeviceGet(place: *mut i32, ordinal: i32) => give(place, device::checked(ordinal)?);
            hipSetDevice(ordinal: i32) => device::set_context(device::primary_context(ordinal)?);
            hipDeviceGetAttribute(place: *mut i32, which: i32, ordinal: i32) =>
                give(place, device::attribute(which, ordinal)?);
            hipDeviceGetName(place: *mut u8, room: i32, ordinal: i32) => device::name(place, room, ordinal);
            hipDeviceGetUuid(place: *mut [u8; 16], ordinal: i32) => give(place, device::uuid(ordinal)?);
            hipGetDeviceProperties(place: *mut Properties, ordinal: i32) => give(place, device::properties(ordinal)?);
            hipDeviceCanAccessPeer(place: *mut i32, ordinal: i32, peer: i32) => give(place, (ordinal != peer).into());
            hipDeviceEnablePeerAccess(peer: i32, _flags: u32) => device::arch(peer).map(drop);
            hipDeviceSynchronize() => streams::finish_device();
            hipDevicePrimaryCtxRetain(place: *mut Handle, ordinal: i32) =>
                give(place, device::primary_context(ordinal)?);
            hipDevicePrimaryCtxRelease(ordinal: i32) => device::arch(ordinal).map(drop);
            hipCtxSetCurrent(context: Handle) => device::set_context(context);
            hipCtxGetCurrent(place: *mut Handle) => give(place, device::current_context());
            hipCtxPushCurrent(context: Handle) => device::push_context(context);
            hipCtxPopCurrent(place: *mut Handle) => give(place, device::pop_context()).or(Ok(()));

            hipStreamCreateWithFlags(place: *mut Handle, flags: u32) => give(place, streams::create(flags));
            hipStreamDestroy(stream: Handle) => streams::destroy(stream);
            hipStreamSynchronize(stream: Handle) => streams::get(stream)?.finish();
            hipStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) =>
                streams::get(stream).and_then(|_| streams::wait_for(event));
            hipLaunchHostFunc(stream: Handle, function: unsafe extern "C" fn(usize), data: usize) =>
                streams::get(stream)?.finish().map(|()| function(data));
            hipEventCreate(place: *mut Handle) => give(place, EVENTS.add(None));
            hipEventCreateWithFlags(place: *mut Handle, _flags: u32) => give(place, EVENTS.add(None));
            hipEventDestroy(event: Handle) => EVENTS.remove(event).map(drop);
            hipEventRecord(event: Handle, stream: Handle) => streams::get(stream)?.record(event);
            // A program that polls must get on.
            hipEventQuery(event: Handle) => streams::wait_for(event);
            hipEventSynchronize(event: Handle) => streams::wait_for(event);
            hipEventElapsedTime(place: *mut f32, start: Handle, end: Handle) =>
                give(place, streams::milliseconds_between(start, end)?);

            hipMalloc(place: *mut u64, bytes: u64) => give(place, memory::allocate(bytes, false)?);
            hipMallocAsync(place: *mut u64, bytes: u64, _stream: Handle) => give(place, memory::allocate(bytes, false)?);
            hipMallocFromPoolAsync(place: *mut u64, bytes: u64, pool: Handle, _stream: Handle) =>
                POOLS.check(pool).and_then(|()| give(place, memory::allocate(bytes, false)?));
            hipMallocManaged(place: *mut u64, bytes: u64, _flags: u32) => give(place, memory::allocate(bytes, true)?);
            hipHostMalloc(place: *mut u64, bytes: u64, _flags: u32) => give(place, memory::allocate(bytes, true)?);
            hipFree(address: u64) => memory::free_when_idle(address);
            hipFreeAsync(address: u64, stream: Handle) => streams::get(stream)?.enqueue(move || memory::free(address));
            hipHostFree(address: u64) => memory::free_when_idle(address);
            hipHostRegister(address: u64, bytes: u64, _flags: u32) => memory::register(address, bytes);
            hipHostUnregister(address: u64) => memory::unregister(address);
            hipHostGetDevicePointer(place: *mut u64, address: u64, _flags: u32) =>
                give(place, memory::device_address(address)?);
            hipMemPrefetchAsync(_address: u64, _bytes: u64, _ordinal: i32, stream: Handle) =>
                streams::get(stream).map(drop);
            hipMemPoolCreate(place: *mut Handle, _properties: usize) => give(place, POOLS.add(()));
            hipMemPoolDestroy(pool: Handle) => POOLS.remove(pool);
            hipMemPoolSetAttribute(pool: Handle, _which: i32, _value: usize) => POOLS.check(pool);
            hipMemPoolTrimTo(pool: Handle, _bytes: u64) => POOLS.check(pool);
            // The first three attributes are `int`s, and the others have 64 bits.
            hipMemPoolGetAttribute(pool: Handle, which: i32, place: *mut u64) =>
                POOLS.check(pool).and_then(|()| if which <= 3 { give(place.cast(), 0i32) } else { give(place, 0) });

            hipMemcpy(target: u64, source: u64, bytes: u64, kind: i32) => memory::copy(target, source, bytes, kind);
            hipMemcpyAsync(target: u64, source: u64, bytes: u64, kind: i32, stream: Handle) =>
                memory::enqueue_copy(&*streams::get(stream)?, target, source, bytes, kind);
            hipMemcpyHtoDAsync(target: u64, source: u64, bytes: u64, stream: Handle) =>
                memory::enqueue_copy(&*streams::get(stream)?, target, source, bytes, memory::TO_DEVICE);
            hipMemset(address: u64, value: u32, bytes: u64) => memory::fill(address, value, 1, bytes);
            hipMemsetAsync(address: u64, value: u32, bytes: u64, stream: Handle) =>
                memory::enqueue_fill(&*streams::get(stream)?, address, value, 1, bytes);
            hipMemsetD8Async(address: u64, value: u8, count: u64, stream: Handle) =>
                memory::enqueue_fill(&*streams::get(stream)?, address, value.into(), 1, count);
            hipMemsetD16Async(address: u64, value: u16, count: u64, stream: Handle) =>
                memory::enqueue_fill(&*streams::get(stream)?, address, value.into(), 2, count);
            hipMemsetD32Async(address: u64, value: u32, count: u64, stream: Handle) =>
                memory::enqueue_fill(&*streams::get(stream)?, address, value, 4, count);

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
            ) => kernels::Launch::new(kernel, [[x, y, z], [threads_x, threads_y, threads_z]], lds, pointers, extra)?
                .enqueue(&*streams::get(stream)?);
            hipLaunchKernel() => unsupported("kernels that are compiled into the program; use hipModuleLaunchKernel");

            hipGraphCreate(place: *mut Handle, _flags: u32) => give(place, GRAPHS.add(Vec::new()));
            hipGraphDestroy(graph: Handle) => GRAPHS.remove(graph).map(drop);
            hipGraphAddEmptyNode(place: *mut Handle, graph: Handle, _after: usize, _count: usize) =>
                give(place, graphs::add(graph, Node::Empty)?);
            hipGraphAddEventRecordNode(place: *mut Handle, graph: Handle, _after: usize, _count: usize, event: Handle) =>
                give(place, graphs::add(graph, Node::Record(event))?);
            hipGraphAddKernelNode(
                place: *mut Handle, graph: Handle, _after: usize, _count: usize, node: *const graphs::LaunchParameters
            ) => give(place, graphs::add(graph, Node::launch(take(node)?)?)?);
            hipGraphAddMemsetNode(
                place: *mut Handle, graph: Handle, _after: usize, _count: usize, node: *const graphs::FillParameters
            ) => give(place, graphs::add(graph, Node::Fill(take(node)?))?);
            hipDrvGraphAddMemcpyNode(
                place: *mut Handle, graph: Handle, _after: usize, _count: usize, node: *const graphs::CopyParameters,
                _context: Handle
            ) => give(place, graphs::add(graph, Node::Copy(take(node)?))?);
            hipGraphInstantiate(place: *mut Handle, graph: Handle, _culprit: usize, _log: usize, _room: usize) =>
                give(place, graphs::instantiate(graph)?);
            hipGraphExecDestroy(graph: Handle) => GRAPHS.remove(graph).map(drop);
            hipGraphLaunch(graph: Handle, stream: Handle) => graphs::launch(graph, &streams::get(stream)?);
        }
    };
    (#[$attribute:meta] $($name:ident($($argument:ident: $ty:ty),*) => $body:expr;)+) => {
        pub use defined::symbol;

        #[allow(non_snake_case, unused_unsafe, clippy::too_many_arguments, clippy::macro_metavars_in_unsafe)]
        mod defined {
            use std::ffi::{c_char, c_void};
            use $crate::device::{self, Properties};
            use $crate::graphs::{self, GRAPHS, Node};
            use $crate::objects::{Handle, POOLS};
            use $crate::status::{self, give, take, unsupported};
            use $crate::streams::{self, EVENTS};
            use $crate::{kernels, memory};

            $(
                #[$attribute]
                unsafe extern "C" fn $name($($argument: $ty),*) -> i32 {
                    // SAFETY: the caller keeps HIP's rules for this function.
                    status::code_of(|| unsafe { $body })
                }
            )+

            #[$attribute]
            extern "C" fn hipGetLastError() -> i32 {
                status::take_last()
            }

            #[$attribute]
            extern "C" fn hipGetErrorName(code: i32) -> *const c_char {
                status::name(code)
            }

            #[$attribute]
            extern "C" fn hipGetErrorString(code: i32) -> *const c_char {
                status::text(code)
            }

            /// The address of a function, as a shared library would give it.
            pub fn symbol(name: &str) -> Option<*const c_void> {
                Some(match name {
                    $(stringify!($name) => $name as *const c_void,)+
                    "hipGetLastError" => hipGetLastError as *const c_void,
                    "hipGetErrorName" => hipGetErrorName as *const c_void,
                    "hipGetErrorString" => hipGetErrorString as *const c_void,
                    _ => return None,
                })
            }
        }
    };
}
