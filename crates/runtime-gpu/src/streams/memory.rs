//! A GPU's memory.

use super::Device;
use std::sync::Arc;
use tilery_runtime::Result;
use tilery_runtime::driver::{Memory, error};

pub struct Allocation {
    device: Arc<Device>,
    pub address: u64,
}

impl Allocation {
    pub fn new(device: &Arc<Device>, bytes: u64) -> Result<Self> {
        let mut address = 0;
        // SAFETY: the pointer is to a local.
        let outcome = unsafe { device.current()?.allocate(&mut address, bytes as usize) };
        outcome.map_err(|why| error(format!("the GPU has no memory for a buffer of {bytes} bytes: {why}")))?;
        Ok(Self { device: device.clone(), address })
    }
}

impl Device {
    /// # Safety
    ///
    /// The device must have that many bytes at the address.
    pub unsafe fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the caller's promise, and the copy has ended when this returns.
        self.transfer(|api, stream| unsafe { api.upload(address, bytes.as_ptr(), bytes.len(), stream) })
    }
}

impl Memory for Allocation {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let source = self.address + offset;
        // SAFETY: the runtime has checked the device's range, and the copy has ended when this returns.
        self.device.transfer(|api, stream| unsafe { api.download(bytes.as_mut_ptr(), source, bytes.len(), stream) })
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        // SAFETY: the runtime has checked the device's range.
        if bytes.is_empty() { Ok(()) } else { unsafe { self.device.write(self.address + offset, bytes) } }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: no submission is running on it. There is no one to tell of a failure.
        _ = self.device.current().and_then(|api| unsafe { api.free(self.address) });
    }
}
