//! Turns commands into calls of the library.

use super::Allocation;
use super::program::{Function, Loaded};
use super::table::{Api, Handle};
use std::any::Any;
use std::ptr;
use tilery_abi::hal::{MAX_DISPATCH_BINDINGS, MAX_DISPATCH_CONSTANTS};
use tilery_runtime::Result;
use tilery_runtime::driver::{Command, Program, Span, error};

/// The longest pattern. Where the library has no function for a fill, copies double that much.
const SEED_BYTES: u64 = 8;

/// One call of the library.
pub enum Step {
    /// Each argument is in the low bytes of its word.
    Launch {
        function: Function,
        grid: [u32; 3],
        arguments: Vec<u64>,
    },
    /// The value has `width` bytes.
    Fill {
        address: u64,
        value: u32,
        width: u64,
        count: u64,
    },
    Copy {
        target: u64,
        source: u64,
        bytes: u64,
    },
}

fn address(span: &Span) -> u64 {
    let memory: &dyn Any = span.memory;
    memory.downcast_ref::<Allocation>().expect("a driver is given its own memory").address + span.offset
}

pub(super) fn loaded(program: &dyn Program) -> &Loaded {
    (program as &dyn Any).downcast_ref().expect("a driver is given its own programs")
}

pub(super) fn steps(command: &Command, alignment: u64) -> Result<Vec<Step>> {
    Ok(match command {
        Command::Dispatch { workgroups, .. } if workgroups.contains(&0) => Vec::new(),
        Command::Fill { target, .. } | Command::Copy { target, .. } if target.length == 0 => Vec::new(),
        Command::Dispatch { program, kernel, workgroups, constants, bindings } => {
            if let Some(place) =
                bindings.iter().position(|span| span.length > 0 && !span.offset.is_multiple_of(alignment))
            {
                let offset = bindings[place].offset;
                return Err(error(format!(
                    "binding {place} starts at byte {offset}, which is no multiple of {alignment}"
                )));
            }
            let arguments = bindings.iter().map(address).chain(constants.iter().map(|&word| word.into())).collect();
            vec![Step::Launch { function: loaded(*program).function(*kernel), grid: *workgroups, arguments }]
        }
        Command::Fill { target, pattern } => fill(address(target), target.length, pattern),
        Command::Copy { source, target } => {
            vec![Step::Copy { target: address(target), source: address(source), bytes: target.length }]
        }
    })
}

fn fill(address: u64, length: u64, pattern: &[u8]) -> Vec<Step> {
    let seed: [u8; SEED_BYTES as usize] = std::array::from_fn(|index| pattern[index % pattern.len()]);
    let step = |offset: u64, width: u64, count: u64| {
        let value = (u64::from_le_bytes(seed) >> (8 * offset)) as u32 & u32::MAX >> (32 - 8 * width);
        Step::Fill { address: address + offset, value, width, count }
    };
    let mut widths = [4, 2, 1].into_iter().filter(|&width| (address | length).is_multiple_of(width)).peekable();
    let widest = widths.peek().copied().unwrap_or(1);
    if let Some(width) = widths.find(|&width| seed[width as usize..] == seed[..(SEED_BYTES - width) as usize]) {
        return vec![step(0, width, length / width)];
    }
    let first = (0..length.min(SEED_BYTES)).step_by(widest as usize).map(|offset| step(offset, widest, 1));
    let filled =
        std::iter::successors(Some(SEED_BYTES), |filled| filled.checked_mul(2)).take_while(|&filled| filled < length);
    let double =
        |filled: u64| Step::Copy { target: address + filled, source: address, bytes: filled.min(length - filled) };
    first.chain(filled.map(double)).collect()
}

/// A launch takes its arguments so.
pub fn pointers_to(arguments: &[u64]) -> [*const u64; MAX_DISPATCH_BINDINGS + MAX_DISPATCH_CONSTANTS] {
    std::array::from_fn(|place| arguments.get(place).map_or(ptr::null(), ptr::from_ref))
}

impl Step {
    /// # Safety
    ///
    /// The step's function and memory must last until the stream has run it.
    pub(super) unsafe fn enqueue(&self, api: &Api, stream: Handle) -> Result<()> {
        // SAFETY: the caller's promise. A launch has the arguments that its kernel was checked to take.
        unsafe {
            match *self {
                Self::Launch { function, grid: [x, y, z], ref arguments } => {
                    let Function { handle, threads: [wide, high, deep], dynamic_bytes } = function;
                    let pointers = pointers_to(arguments);
                    api.launch(handle, x, y, z, wide, high, deep, dynamic_bytes, stream, pointers.as_ptr(), ptr::null())
                }
                Self::Fill { address, value, width: 1, count } => {
                    api.fill_8(address, value as u8, count as usize, stream)
                }
                Self::Fill { address, value, width: 2, count } => {
                    api.fill_16(address, value as u16, count as usize, stream)
                }
                Self::Fill { address, value, count, .. } => api.fill_32(address, value, count as usize, stream),
                Self::Copy { target, source, bytes } => api.copy(target, source, bytes as usize, stream),
            }
        }
    }
}
