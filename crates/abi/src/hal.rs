//! The `hal` module as bytecode sees it: its functions, and the codes and masks that they take.

/// The version of the `hal` module that the runtime provides.
pub const VERSION: u32 = 7;

/// The category and key of the device query that gives 1 if command buffers take debug groups.
pub const DEBUG_GROUPS_QUERY: (&str, &str) = ("tilery.commands", "debug_groups");

/// In a module's reflection, how many devices it runs on, if more than one.
pub const DEVICE_COUNT_KEY: &str = "tilery.devices";
pub const MAX_DEVICES: usize = 64;

/// The device that runs the code of a GPU's architecture or executable format, or that has this id.
pub fn gpu_device(name: &str) -> Option<&'static str> {
    if matches!(name, "vulkan" | "vulkan-spirv-fb") {
        return Some("vulkan");
    }
    let is_chip = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    if is_chip("sm_") || matches!(name, "cuda" | "cuda-nvptx-fb") {
        return Some("cuda");
    }
    (is_chip("gfx") || matches!(name, "hip" | "amdgpu" | "rocm-hsaco-fb" | "rocm-spirv-fb")).then_some("hip")
}

/// Whether executables of this format run on some CPU.
pub fn is_cpu_format(name: &str) -> bool {
    name == crate::vmvx::FORMAT || name.starts_with("embedded-elf-") || name.starts_with("system-elf-")
}

/// A function of the `hal` module.
#[derive(Debug)]
pub struct Import {
    pub function: Function,
    /// Without the leading `hal.`.
    pub name: &'static str,
    pub signature: &'static str,
    /// The oldest `hal` module that has it with this signature.
    pub minimum_version: u32,
}

macro_rules! imports {
    ($($function:ident $name:literal $signature:literal $version:literal)*) => {
        /// A function of the `hal` module, named after its import.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($function,)* }

        /// All functions, indexed by [`Function`].
        pub static IMPORTS: &[Import] = &[$(
            Import { function: Function::$function, name: $name, signature: $signature, minimum_version: $version },
        )*];
    };
}

imports! {
    AllocatorAllocate "allocator.allocate" "0rIiiI_r" 0
    AllocatorImport "allocator.import" "0riIiirII_r" 0
    AllocatorSelect "allocator.select" "0iiICrID_rI" 0
    BufferAllocationDiscard "buffer.allocation.discard" "0r_i" 0
    BufferAllocationIsTerminal "buffer.allocation.is_terminal" "0r_i" 0
    BufferAllocationPreserve "buffer.allocation.preserve" "0r_v" 0
    BufferAssert "buffer.assert" "0rrrIii_v" 0
    BufferLength "buffer.length" "0r_I" 0
    BufferLoad "buffer.load" "0rIi_i" 0
    BufferStore "buffer.store" "0irIi_v" 0
    BufferSubspan "buffer.subspan" "0rII_r" 0
    BufferViewAssert "buffer_view.assert" "0rriiCID_v" 0
    BufferViewBuffer "buffer_view.buffer" "0r_r" 0
    BufferViewCreate "buffer_view.create" "0rIIiiCID_r" 0
    BufferViewDim "buffer_view.dim" "0ri_I" 0
    BufferViewElementType "buffer_view.element_type" "0r_i" 0
    BufferViewEncodingType "buffer_view.encoding_type" "0r_i" 0
    BufferViewRank "buffer_view.rank" "0r_i" 0
    BufferViewTrace "buffer_view.trace" "0rCrD_v" 0
    ChannelCreate "channel.create" "0rIIrrii_r" 0
    ChannelRankAndCount "channel.rank_and_count" "0r_ii" 0
    ChannelSplit "channel.split" "0riiI_r" 0
    CommandBufferAdviseBuffer "command_buffer.advise_buffer" "0rrIIIi_v" 0
    CommandBufferBeginDebugGroup "command_buffer.begin_debug_group" "0rr_v" 0
    CommandBufferCollective "command_buffer.collective" "0rriiiirrIIIII_v" 0
    CommandBufferCopyBuffer "command_buffer.copy_buffer" "0riirIrIII_v" 0
    CommandBufferCreate "command_buffer.create" "0riiIi_r" 6
    CommandBufferDispatch "command_buffer.dispatch" "0rrIiiiICiDCiirIID_v" 7
    CommandBufferDispatchIndirect "command_buffer.dispatch.indirect" "0rrIirIICiDCiirIID_v" 7
    CommandBufferEndDebugGroup "command_buffer.end_debug_group" "0r_v" 0
    CommandBufferExecutionBarrier "command_buffer.execution_barrier" "0riiI_v" 0
    CommandBufferFillBuffer "command_buffer.fill_buffer" "0rrIIiIiI_v" 0
    CommandBufferFinalize "command_buffer.finalize" "0r_v" 0
    CommandBufferUpdateBuffer "command_buffer.update_buffer" "0rrIrIIiI_v" 0
    DeviceAllocator "device.allocator" "0r_r" 0
    DeviceQueryI64 "device.query.i64" "0rrr_iI" 0
    DeviceQueueAlloca "device.queue.alloca" "0rIrrIiiII_r" 0
    DeviceQueueBarrier "device.queue.barrier" "0rIrrI_v" 0
    DeviceQueueCopy "device.queue.copy" "0rIrrrIrIII_v" 0
    DeviceQueueDealloca "device.queue.dealloca" "0rIrrrI_v" 0
    DeviceQueueExecute "device.queue.execute" "0rIrrrI_v" 0
    DeviceQueueExecuteIndirect "device.queue.execute.indirect" "0rIrrrICrIID_v" 0
    DeviceQueueFill "device.queue.fill" "0rIrrrIIIiI_v" 0
    DeviceQueueFlush "device.queue.flush" "0rI_v" 0
    DeviceQueueRead "device.queue.read" "0rIrrrIrIII_v" 0
    DeviceQueueUpdate "device.queue.update" "0rIrrrIrIII_v" 0
    DeviceQueueWrite "device.queue.write" "0rIrrrIrIII_v" 0
    DevicesCount "devices.count" "0v_i" 0
    DevicesGet "devices.get" "0i_r" 0
    ExFileFromMemory "ex.file.from_memory" "0rIirIIi_r" 0
    ExecutableCreate "executable.create" "0rIrrr_r" 0
    ExecutableLookupFunction "executable.lookup.function" "0rr_I" 7
    FenceAwait "fence.await" "0iICrD_i" 0
    FenceCreate "fence.create" "0rI_r" 0
    FenceFail "fence.fail" "0ri_v" 0
    FenceJoin "fence.join" "0ICrD_r" 0
    FenceQuery "fence.query" "0r_i" 0
    FenceSignal "fence.signal" "0r_v" 0
}

impl Function {
    pub const fn import(self) -> &'static Import {
        &IMPORTS[self as usize]
    }

    /// Looks up a name that has no leading `hal.`.
    pub fn from_name(name: &str) -> Option<Function> {
        IMPORTS.iter().find(|import| import.name == name).map(|import| import.function)
    }
}

/// An element type is `kind << 24 | bits`.
pub mod element {
    use crate::small_float::SmallFloat;

    pub const INTEGER: u8 = 0x10;
    pub const SIGNED: u8 = 0x11;
    pub const UNSIGNED: u8 = 0x12;
    pub const BOOLEAN: u8 = 0x13;
    pub const IEEE_FLOAT: u8 = 0x21;
    pub const BRAIN_FLOAT: u8 = 0x22;
    pub const COMPLEX: u8 = 0x23;

    pub const fn code(kind: u8, bits: u8) -> u32 {
        (kind as u32) << 24 | bits as u32
    }

    /// Whether elements of this width share bytes in a buffer view, the first in the lowest bits.
    pub fn is_packed(bits: u32) -> bool {
        matches!(bits, 2 | 4)
    }

    /// In a function's reflection, says that it follows [`is_packed`]. Tilery 0.1 gave each element a byte.
    pub const PACKED_KEY: &str = "tilery.packed";

    /// The types that have a fixed name. `i1` is a boolean of one byte.
    const NAMED: &[(&str, u32)] = &[
        ("i1", code(BOOLEAN, 8)),
        ("f16", code(IEEE_FLOAT, 16)),
        ("f32", code(IEEE_FLOAT, 32)),
        ("f64", code(IEEE_FLOAT, 64)),
        ("bf16", code(BRAIN_FLOAT, 16)),
        ("complex<f32>", code(COMPLEX, 64)),
        ("complex<f64>", code(COMPLEX, 128)),
        ("index", code(INTEGER, 64)),
    ];
    const INTEGER_PREFIXES: [(&str, u8); 3] = [("i", INTEGER), ("si", SIGNED), ("ui", UNSIGNED)];

    /// The code of an element type as MLIR spells it.
    pub fn from_name(name: &str) -> Option<u32> {
        let named = NAMED.iter().find(|row| row.0 == name).map(|row| row.1);
        named.or_else(|| SmallFloat::named(name).map(SmallFloat::code)).or_else(|| {
            INTEGER_PREFIXES.iter().find_map(|&(prefix, kind)| {
                let bits = name.strip_prefix(prefix)?.parse().ok().filter(|bits| (1..=64).contains(bits))?;
                Some(code(kind, bits))
            })
        })
    }

    /// MLIR's spelling of an element type.
    pub fn name(code: u32) -> Option<String> {
        match INTEGER_PREFIXES.iter().find(|row| u32::from(row.1) == code >> 24) {
            Some((prefix, _)) => Some(format!("{prefix}{}", code as u8)),
            None => {
                let named = NAMED.iter().find(|row| row.1 == code).map(|row| row.0);
                named.or_else(|| Some(SmallFloat::with_code(code)?.name)).map(str::to_owned)
            }
        }
    }
}

/// The encoding of a dense, row-major buffer view.
pub const ENCODING_DENSE_ROW_MAJOR: u32 = 1;
/// The queue affinity that allows any queue.
pub const ANY_QUEUE: i64 = -1;
/// The length that means "to the end of the buffer".
pub const WHOLE_BUFFER: i64 = -1;

pub const MEMORY_DEVICE_LOCAL: u32 = 48;
pub const MEMORY_HOST_STAGING: u32 = 86;
/// Transfers and dispatch storage.
pub const USAGE_DEFAULT: u32 = 0xC03;
pub const USAGE_IMMUTABLE: u32 = 0x8_0000;

pub const COMMAND_BUFFER_REUSABLE: u32 = 0;
/// Transfer and dispatch commands.
pub const COMMAND_CATEGORIES_ALL: u32 = 3;
/// The stage masks of a barrier between everything before it and everything after it.
pub const BARRIER_SOURCE_STAGES: u32 = 28;
pub const BARRIER_TARGET_STAGES: u32 = 13;

pub const MAX_DISPATCH_BINDINGS: usize = 32;
pub const MAX_DISPATCH_CONSTANTS: usize = 64;
