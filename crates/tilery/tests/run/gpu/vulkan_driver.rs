//! The Vulkan driver without the runtime, on lavapipe and under the validation layers.

use crate::Workspace;
use std::fs;
use std::sync::LazyLock;
use std::thread;
use tempfile::TempDir;
use tilery::gpu::vulkan::{Executable, Settings, drivers};
use tilery::runtime::Module;
use tilery::runtime::driver::{Command, Driver, Memory, Prepared, Program, Span, Submission};

const FORMAT: &str = "vulkan-spirv-fb";

/// Its one kernel doubles the four integers of its first binding into its second.
static DOUBLE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let workspace = Workspace(TempDir::new().unwrap());
    let program = "func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
        %y = arith.addi %x, %x : tensor<4xi32>
        return %y : tensor<4xi32>
    }";
    fs::write(workspace.path("model.mlir"), program).unwrap();
    workspace.succeed("compile model.mlir --target=vulkan -o model.vmfb");
    let module = Module::open(workspace.path("model.vmfb")).unwrap();
    module.constants().find(|bytes| bytes.starts_with(b"VKE1")).unwrap().to_vec()
});

fn lavapipe(always_stages: bool) -> Box<dyn Driver> {
    let all = drivers(Settings { validates: true, always_stages }).unwrap();
    all.into_iter().find(|driver| driver.description().name.starts_with("llvmpipe")).expect("lavapipe is installed")
}

fn holding(driver: &dyn Driver, bytes: &[u8]) -> Box<dyn Memory> {
    let memory = driver.allocate(bytes.len() as u64).unwrap();
    memory.write(0, bytes).unwrap();
    memory
}

fn contents(memory: &dyn Memory, offset: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    memory.read(offset, &mut bytes).unwrap();
    bytes
}

fn span(memory: &dyn Memory, offset: usize, length: usize) -> Span<'_> {
    Span { memory, offset: offset as u64, length: length as u64 }
}

fn double<'a>(program: &'a dyn Program, source: Span<'a>, target: Span<'a>) -> Command<'a> {
    Command::Dispatch { program, kernel: 0, workgroups: [1; 3], constants: &[], bindings: vec![source, target] }
}

fn run(driver: &dyn Driver, commands: &[Command]) -> Result<(), String> {
    let outcome = driver.queue().unwrap().submit(Submission { commands, prepared: &mut None, times: None });
    outcome.map_err(|fault| format!("{:?}: {}", fault.command, fault.error))
}

#[test]
fn fills_and_copies_start_and_end_at_any_byte() {
    let driver = lavapipe(true);
    let patterns: [&[u8]; 5] = [&[1], &[2, 3], &[4, 5, 6, 7], &[8, 9, 10, 11, 12, 13, 14, 15], &[16; 8]];
    for pattern in patterns {
        let mut expected = vec![0xee; 16384];
        let memory = holding(&*driver, &expected);
        let (mut commands, mut next) = (Vec::new(), 0usize);
        for (skew, length) in (0..4).flat_map(|skew| [0, 1, 2, 4, 7, 13, 256, 1101].map(|length| (skew, length))) {
            let start = next.next_multiple_of(4) + skew;
            expected[start..start + length].iter_mut().zip(pattern.iter().cycle()).for_each(|(to, from)| *to = *from);
            commands.push(Command::Fill { target: span(&*memory, start, length), pattern: pattern.into() });
            next = start + length + 1;
        }
        for length in [0, next] {
            commands.push(Command::Copy { source: span(&*memory, 1, length), target: span(&*memory, 8003, length) });
            expected.copy_within(1..1 + length, 8003);
        }
        run(&*driver, &commands).unwrap();
        assert!(contents(&*memory, 0, expected.len()) == expected, "{pattern:?}");
    }
}

#[test]
fn long_transfers_are_staged_in_pieces_after_the_driver_is_gone() {
    let bytes = (0..251).collect::<Vec<u8>>().repeat(70_000);
    let memory = lavapipe(true).allocate(bytes.len() as u64 + 4).unwrap();
    memory.write(3, &bytes).unwrap();
    assert!(contents(&*memory, 4, bytes.len() - 1) == bytes[1..]);
}

#[test]
fn threads_repeat_their_recordings_with_bindings_at_any_offset() {
    let work = |driver: &dyn Driver, program: &dyn Program| {
        let (memory, mut queue) = (holding(driver, &[0; 1024]), driver.queue().unwrap());
        let places = [256, 4, 601, 768].map(|offset| span(&*memory, offset, 16));
        let commands: Vec<_> = places.windows(2).map(|pair| double(program, pair[0], pair[1])).collect();
        let mut prepared: Prepared = None;
        for (value, is_timed) in [(1, false), (2, false), (3, true), (4, true), (5, false)] {
            memory.write(256, &[value; 16]).unwrap();
            let mut times = Vec::new();
            let times_if_wanted = is_timed.then_some(&mut times);
            queue.submit(Submission { commands: &commands, prepared: &mut prepared, times: times_if_wanted }).unwrap();
            assert_eq!(contents(&*memory, 768, 17), [&[8 * value; 16][..], &[0]].concat());
            assert_eq!(contents(&*memory, 600, 18), [&[0][..], &[4 * value; 16], &[0]].concat());
            assert!(prepared.is_some() && times.len() == if is_timed { 3 } else { 0 });
        }
        prepared
    };
    for always_stages in [false, true] {
        let driver = lavapipe(always_stages);
        let program = driver.load(FORMAT, &DOUBLE, &[]).unwrap();
        assert_eq!(program.kernels()[0].writes, [false, true]);
        let recordings = thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| work(&*driver, &*program))).map(|one| one.join().unwrap())
        });
        drop((driver, program, recordings));
    }
}

#[test]
fn bindings_may_be_empty_but_not_beyond_the_limits() {
    let driver = lavapipe(false);
    let (program, memory) = (driver.load(FORMAT, &DOUBLE, &[]).unwrap(), driver.allocate(129 << 20).unwrap());
    let outcome = |[from, to]: [usize; 2], length| {
        run(&*driver, &[double(&*program, span(&*memory, from, length), span(&*memory, to, 16))])
    };
    outcome([129 << 20, 0], 0).unwrap();
    let refusal = outcome([0, 0], 129 << 20).unwrap_err();
    assert!(refusal.starts_with("Some(0): binding 0") && refusal.contains("maxStorageBufferRange"), "{refusal}");
    assert!(outcome([0, 4], 16).unwrap_err().contains("minStorageBufferOffsetAlignment"));
}

/// With some words replaced, from the first place where the shader has those that are wanted.
pub fn altered(bytes: &[u8], is_wanted: impl Fn(&[u32]) -> bool, skipped: usize, words: &[u32]) -> Vec<u8> {
    let start = bytes.windows(4).position(|word| word == 0x0723_0203u32.to_le_bytes()).unwrap();
    let shader: Vec<u32> = bytes[start..].as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let place = start + 4 * (shader.windows(3).position(is_wanted).unwrap() + skipped);
    let replacement: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    [&bytes[..place], &replacement, &bytes[place + replacement.len()..]].concat()
}

#[test]
fn what_the_device_lacks_is_named() {
    let driver = lavapipe(false);
    let capability = |number| altered(&DOUBLE, |words| words[0] == 0x2_0011, 1, &[number]);
    let size = |size: [u32; 3]| altered(&DOUBLE, |words| words[0] == 0x6_0010 && words[2] == 17, 3, &size);
    for (code, words) in [
        (capability(6022), "needs SPIR-V's capability 6022"),
        (capability(4465), "needs DenormFlushToZero"),
        (size([64, 64, 1]), "needs 4096 threads in a workgroup, and the device's maxComputeWorkGroupInvocations is"),
        (size([0, 1, 1]), "workgroups of [0, 1, 1]"),
        (altered(&DOUBLE, |_| true, 1, &[0x1_0900]), "needs SPIR-V 1.9"),
        (altered(&DOUBLE, |words| words[0] == 0x4_0047 && words[2] == 33, 3, &[2]), "uses more than its 2 bindings"),
    ] {
        let refusal = driver.load(FORMAT, &code, &[]).err().expect(words).to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn a_damaged_container_is_refused_or_stays_within_its_bytes() {
    assert!((0..DOUBLE.len() - 64).step_by(7).all(|length| Executable::read(&DOUBLE[..length]).is_err()));
    let (mut bytes, mut refusals) = (DOUBLE.clone(), Vec::new());
    for place in 0..bytes.len() {
        bytes[place] ^= 0x81;
        refusals.extend(Executable::read(&bytes).err());
        bytes[place] ^= 0x81;
    }
    for words in ["out of place", "is no SPIR-V", "shaders is cut short", "one descriptor set", "is in no shader"] {
        assert!(refusals.iter().any(|refusal| refusal.contains(words)), "{words}");
    }
}
