//! Runs a context's commands in one submission, and keeps their recording for the next call.

use super::device::{CommandBuffer, Device, Recorder};
use super::encoder::Encoder;
use super::instance::Outcome;
use ash::vk;
use std::sync::Arc;
use std::time::Duration;
use tilery_runtime::Result;
use tilery_runtime::driver::{Command, Fault, Queue, Submission, error};

/// All contexts take turns on the device's one queue.
pub struct SharedQueue(pub Arc<Device>);

impl Queue for SharedQueue {
    fn submit(&mut self, Submission { commands, prepared, times }: Submission) -> Result<(), Fault> {
        let kept = prepared.take().and_then(|kept| kept.downcast::<Recording>().ok());
        let mut recording = match kept.filter(|kept| kept.clock.is_some() == times.is_some()) {
            Some(kept) => kept,
            None => Box::new(Recording::new(&self.0, commands, times.is_some())?),
        };
        // SAFETY: it was recorded from these very commands, whose memory and programs are borrowed.
        unsafe { recording.commands.run() }?;
        // After a fault it is not kept, so the next run starts from clear words.
        recording.encoder.statuses.check()?;
        if let (Some(times), Some(clock)) = (times, &recording.clock) {
            times.extend(clock.intervals()?);
        }
        *prepared = Some(recording);
        Ok(())
    }
}

struct Recording {
    commands: CommandBuffer,
    clock: Option<Clock>,
    encoder: Encoder,
}

impl Recording {
    fn new(device: &Arc<Device>, commands: &[Command], is_timed: bool) -> Result<Self, Fault> {
        let clock = is_timed.then(|| Clock::new(device, commands.len() as u32 + 1)).transpose()?;
        let mut encoder = Encoder::new(device, commands)?;
        let mut buffer = CommandBuffer::new(device)?;
        buffer.record(|recorder| -> Result<(), Fault> {
            clock.iter().for_each(|clock| clock.stamp(recorder, 0));
            for (place, command) in commands.iter().enumerate() {
                if place > 0 {
                    recorder.barrier();
                }
                encoder.encode(recorder, place, command).map_err(|error| Fault { command: Some(place), error })?;
                clock.iter().for_each(|clock| clock.stamp(recorder, place as u32 + 1));
            }
            Ok(())
        })?;
        Ok(Self { commands: buffer, clock, encoder })
    }
}

/// Timestamps before, between and after the commands.
struct Clock {
    device: Arc<Device>,
    pool: vk::QueryPool,
    count: u32,
}

impl Clock {
    fn new(device: &Arc<Device>, count: u32) -> Result<Self> {
        if device.adapter.timestamp_bits == 0 {
            return Err(error(format!(
                "{} has no timestamps, so it cannot be profiled",
                device.adapter.description.name
            )));
        }
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(count);
        // SAFETY: the count is not zero.
        let pool = unsafe { device.api.create_query_pool(&info, None) }.to("make timestamps")?;
        Ok(Self { device: device.clone(), pool, count })
    }

    fn stamp(&self, recorder: Recorder, place: u32) {
        let api = &self.device.api;
        // SAFETY: the place is in the pool, and is reset before it is written.
        unsafe {
            if place == 0 {
                api.cmd_reset_query_pool(recorder.handle, self.pool, 0, self.count);
            }
            api.cmd_write_timestamp(recorder.handle, vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.pool, place);
        }
    }

    fn intervals(&self) -> Result<Vec<Duration>> {
        let (adapter, mut ticks) = (&self.device.adapter, vec![0u64; self.count as usize]);
        let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
        // SAFETY: the commands that write them all have run.
        unsafe { self.device.api.get_query_pool_results(self.pool, 0, &mut ticks, flags) }.to("read timestamps")?;
        let (mask, period) = (u64::MAX >> (64 - adapter.timestamp_bits), f64::from(adapter.limits.timestamp_period));
        let nanoseconds = ticks.windows(2).map(|pair| (pair[1].wrapping_sub(pair[0]) & mask) as f64 * period);
        Ok(nanoseconds.map(|time| Duration::from_nanos(time as u64)).collect())
    }
}

impl Drop for Clock {
    fn drop(&mut self) {
        // SAFETY: its commands are not running.
        unsafe { self.device.api.destroy_query_pool(self.pool, None) }
    }
}
