//! What the runtime asks of a GPU's driver, seen by one that keeps its memory in vectors.

use crate::assemble::{assemble, bytes, shown};
use crate::device::{RECORD, REPLAY, vector};
use std::any::Any;
use std::sync::{Arc, Mutex};
use tilery_runtime::Value::I64;
use tilery_runtime::driver::{
    self, Command, Description, Driver, Fault, Kernel, Memory, Program, Queue, Span, Submission,
};
use tilery_runtime::{Context, DeviceKind, Gpu, Module, Options, Result};

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<String>>>);

impl Log {
    fn add(&self, event: String) {
        self.0.lock().unwrap().push(event);
    }

    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join(", ")
    }
}

struct Mock(Description, Log);
struct Bytes(Mutex<Vec<u8>>, Log);
/// Its kernel writes its count of workgroups in x to the first byte of its binding.
struct Counting([Kernel; 1]);

impl Driver for Mock {
    fn description(&self) -> &Description {
        &self.0
    }

    fn query(&self, _: &str, key: &str) -> Option<i64> {
        Some((key == "mock").into())
    }

    fn allocate(&self, bytes: u64) -> Result<Box<dyn Memory>> {
        self.1.add(format!("allocate {bytes}"));
        Ok(Box::new(Bytes(Mutex::new(vec![99; bytes as usize]), self.1.clone())))
    }

    fn load(&self, _: &str, _: &[u8], _: &[u8]) -> Result<Box<dyn Program>> {
        Ok(Box::new(Counting([Kernel { name: "count".into(), writes: vec![true], ..Kernel::default() }])))
    }

    fn queue(&self) -> Result<Box<dyn Queue>> {
        Ok(Box::new(self.1.clone()))
    }
}

impl Memory for Bytes {
    fn read(&self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        self.1.add(format!("read {}", bytes.len()));
        bytes.copy_from_slice(&self.0.lock().unwrap()[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn write(&self, offset: u64, bytes: &[u8]) -> Result<()> {
        self.1.add(format!("write {}", bytes.len()));
        self.0.lock().unwrap()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }
}

impl Program for Counting {
    fn kernels(&self) -> &[Kernel] {
        &self.0
    }
}

fn edit<T>(span: &Span, change: impl FnOnce(&mut [u8]) -> T) -> T {
    let memory: &dyn Any = span.memory;
    change(
        &mut memory.downcast_ref::<Bytes>().unwrap().0.lock().unwrap()[span.offset as usize..][..span.length as usize],
    )
}

impl Queue for Log {
    fn submit(&mut self, Submission { commands, prepared, .. }: Submission) -> Result<(), Fault> {
        let verb = if prepared.replace(Box::new(())).is_some() { "replay" } else { "submit" };
        self.add(format!("{verb} {}", commands.len()));
        for (place, command) in commands.iter().enumerate() {
            match command {
                Command::Fill { target, pattern } => edit(target, |bytes| {
                    bytes.iter_mut().zip(pattern.iter().cycle()).for_each(|(byte, new)| *byte = *new)
                }),
                Command::Copy { source, target } => {
                    let copy = edit(source, |bytes| bytes.to_vec());
                    edit(target, |bytes| bytes.copy_from_slice(&copy));
                }
                Command::Dispatch { workgroups: [13, ..], .. } => {
                    return Err(Fault { command: Some(place), error: driver::error("it is unlucky") });
                }
                Command::Dispatch { workgroups, bindings, .. } => {
                    edit(&bindings[0], |bytes| bytes[0] = workgroups[0] as u8)
                }
            }
        }
        Ok(())
    }
}

fn gpu() -> (Gpu, Log) {
    let (name, architecture, log) = ("Mock".into(), "m1".into(), Log::default());
    let description = Description {
        ids: &["mock"],
        name,
        architecture,
        most_bytes: 1 << 20,
        most_workgroups: [100; 3],
        is_simulated: false,
    };
    (Gpu::new(Box::new(Mock(description, log.clone()))), log)
}

fn start(functions: &[(&str, &str, &'static str)], gpu: &Gpu, devices: &[DeviceKind]) -> Context {
    let mut options = Options::default();
    (options.gpus, options.devices) = (vec![gpu.clone()], devices.into());
    Context::new(&Module::from_bytes(bytes(&assemble(functions))).unwrap(), &options).unwrap()
}

const REPLAYING: &[(&str, &str, &str)] = &[("__init", "0v_v", RECORD), ("main", "0rI_ri", REPLAY)];

#[test]
fn a_call_in_steady_state_allocates_nothing_and_replays_its_commands() {
    let (gpu, log) = gpu();
    let mut context = start(REPLAYING, &gpu, &[]);
    assert_eq!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(6)])), "6xui8=1 2 1 8 9 2 I32(0)");
    assert_eq!(log.take(), "allocate 256, write 3, allocate 256, submit 2, read 6");
    for _ in 0..3 {
        assert_eq!(shown(context.call("main", &[vector(&[4, 5, 6]), I64(6)])), "6xui8=1 2 1 5 6 2 I32(0)");
        assert_eq!(log.take(), "write 3, replay 2, read 6");
    }
    assert_eq!(shown(context.call("main", &[vector(&[4, 5, 6]), I64(5)])), "5xui8=1 2 1 5 6 I32(0)");
    assert_eq!(log.take(), "write 3, submit 2, read 5");

    let outside = "main failed: 2 bytes at offset 3 lie outside a buffer of 4 bytes";
    assert_eq!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(4)])), outside);
    assert!(shown(context.call("main", &[vector(&[7]), I64(1 << 21)])).contains("not enough memory on Mock (m1)"));
    assert_eq!(log.take(), "write 3, write 1");
}

#[test]
fn beside_the_cpu_only_the_ranges_that_commands_use_are_copied() {
    let (gpu, log) = gpu();
    let mut context = start(REPLAYING, &gpu, &[DeviceKind::Gpu, DeviceKind::LocalSync]);
    assert_eq!(shown(context.call("main", &[vector(&[7, 8, 9]), I64(6)])), "6xui8=1 2 1 8 9 2 I32(0)");
    assert!(log.take().ends_with(", write 2, submit 2, read 6"));
}

#[test]
fn a_copy_may_overlap_itself() {
    const SHIFT: &str = "
        const.i64 -1 i2  const.i64.zero i4  const.i64 1 i6  const.i64 3 i8  call hal.devices.get (i4) (r1)
        call hal.buffer_view.buffer (r0) (r2)  call hal.device.queue.copy (r1 i2 r9 r9 r2 i4 r2 i6 i8 i4) ()  return (m0)";
    let (mut context, input) = (start(&[("main", "0r_r", SHIFT)], &gpu().0, &[]), [vector(&[1, 2, 3, 4])]);
    assert_eq!(shown(context.call("main", &input)), "4xui8=1 1 2 3");
    assert_eq!(input[0].to_string(), "4xui8=1 2 3 4");
}

#[test]
fn an_indirect_dispatch_reads_what_earlier_commands_wrote() {
    // The first dispatch sets the second's count of workgroups, and that writes the tensor's last byte.
    const TWICE: &str = "
        const.i64 -1 i2  const.i64.zero i4  const.i32 1 i1  const.i64 12 i6  call hal.devices.get (i4) (r1)
        call hal.buffer_view.buffer (r0) (r2)  const.ref.rodata 'mock' r3
        call hal.executable.create (r1 i2 r3 r3 r9) (r4)  call hal.command_buffer.create (r1 i4 i4 i2 i4) (r5)
        call.variadic hal.command_buffer.dispatch (_ _ _ _ _ _ _ 0 1) (r5 r4 i4 i0 i1 i1 i4 i4 i4 r2 i4 i2) ()
        call.variadic hal.command_buffer.dispatch.indirect (_ _ _ _ _ _ _ 0 1) (r5 r4 i4 i4 r2 i4 i4 i4 i4 r2 i6 i2) ()
        call hal.command_buffer.finalize (r5) ()  call hal.device.queue.execute (r1 i2 r9 r9 r5 i4) ()  return (m0)";
    let mut context = start(&[("main", "0ri_r", TWICE)], &gpu().0, &[]);
    let mut call = |count| {
        shown(
            context
                .call("main", &[vector(&[0, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0]), tilery_runtime::Value::I32(count)]),
        )
    };
    assert_eq!(call(7), "13xui8=7 0 0 0 1 0 0 0 1 0 0 0 7");
    assert!(call(13).ends_with("count: it is unlucky"));
    assert!(call(101).ends_with("count: the GPU cannot run [101, 1, 1] workgroups at once, only [100, 100, 100]"));
}

#[test]
fn contexts_of_a_module_share_one_copy_of_a_constant() {
    const IMPORT: &str = "
        const.i64 -1 i2  const.i64.zero i4  call hal.devices.get (i4) (r0)  call hal.device.allocator (r0) (r1)
        const.ref.rodata 'weights' r2  call hal.allocator.import (r1 i4 i2 i4 i4 r2 i4 i2) (r3)
        global.store.ref 0 !hal.buffer m3  return ()";
    let using = ("main", "0v_r", "global.load.ref 0 !hal.buffer r0  return (m0)");
    let module = Module::from_bytes(bytes(&assemble(&[("__init", "0v_v", IMPORT), using]))).unwrap();
    let (mut options, (gpu, log)) = (Options::default(), gpu());
    options.gpus.push(gpu);
    let contexts = [(); 2].map(|()| Context::new(&module, &options).unwrap());
    assert_eq!(log.take(), "allocate 8, write 7");
    assert_eq!(contexts[0].global_buffers(), contexts[1].global_buffers());
}
