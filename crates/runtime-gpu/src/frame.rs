//! What IREE's containers for GPUs have in common: a header of 64 bytes, and then a FlatBuffer.

use tilery_abi::module::table::Buffer;
use tilery_runtime::Error;
use tilery_runtime::driver::error;

const HEADER_BYTES: usize = 64;
/// Tilery's own field of an export, well after IREE's.
pub const FLOPS_SLOT: u16 = 15;
pub const MISPLACED: &str = "a table of its container is out of place";

/// The error says what is wrong with "it".
pub fn contents(bytes: &[u8]) -> Result<Buffer<'_>, String> {
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or("its header is cut short")?;
    if header[4..8] != [0; 4] {
        return Err("its container has a later version than this runtime reads".into());
    }
    let length = number_at(header, 8).and_then(|length| usize::try_from(length).ok());
    Ok(Buffer::new(length.and_then(|length| rest.get(..length)).ok_or("its container is cut short")?))
}

pub fn number_at(bytes: &[u8], offset: usize) -> Option<u64> {
    bytes.get(offset..)?.first_chunk().copied().map(u64::from_le_bytes)
}

pub fn unusable(why: String) -> Error {
    error(format!("an executable cannot be used, since {why}; compile the model again"))
}
