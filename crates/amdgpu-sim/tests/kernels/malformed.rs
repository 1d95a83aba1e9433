//! Damaged files and random instructions end in a result or an error, never in a panic.

use crate::harness::{S_NOP, assemble, indices, run};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::LazyLock;
use tilery_amdgpu_sim::{Arch, Device, ErrorKind, Launch};

const SLOTS: usize = 6;

/// Many registers hold a valid address or offset, so that random instructions get far.
static KERNEL: LazyLock<(Vec<u8>, usize)> = LazyLock::new(|| {
    let body = format!(
        "s_mov_b64 s[0:1], s[4:5]; s_mov_b64 s[2:3], 100; s_mov_b64 s[6:7], 8; s_mov_b32 m0, 0; v_mov_b64 v[2:3], s[4:5]
        s_mov_b64 s[8:9], src_shared_base; v_mov_b64 v[4:5], s[8:9]; .fill {}, 4, {S_NOP}",
        2 * SLOTS
    );
    let hsaco = assemble(Arch::Gfx950, &[body]);
    let listing = Device::new().load(&hsaco).unwrap().kernels[0].instructions();
    let first_slot = listing[listing.len() - 1 - 2 * SLOTS].file_range.start;
    (hsaco, first_slot)
});

fn instruction() -> impl Strategy<Value = [u32; 2]> {
    let encodings = prop::sample::select(vec![0x20, 0x24, 0x2c, 0x2f, 0x30, 0x36, 0x37, 0x38]);
    let registers = prop::sample::select(vec![u32::MAX, 0x0787_0707, 0x007f_0706]);
    (encodings, any::<[u32; 2]>(), registers).prop_map(|(encoding, [a, b], mask)| [encoding << 26 | a >> 6, b & mask])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn random_instructions(instructions in prop::collection::vec(instruction(), 40)) {
        let (mut hsaco, first_slot) = KERNEL.clone();
        let known = instructions.iter().filter(|words| tilery_amdgpu_sim::identify(*words, Arch::Gfx950).is_some());
        for (slot, word) in known.take(SLOTS).flatten().enumerate() {
            hsaco[first_slot + 4 * slot..][..4].copy_from_slice(&word.to_le_bytes());
        }
        let outcome = run(&hsaco, "k0", &indices()[..256], |launch| (launch.block[0], launch.instruction_limit) = (70, 500));
        if let Err(error) = outcome {
            prop_assert!(error.message.starts_with("kernel 'k0', "), "{error}");
        }
    }

    #[test]
    fn damaged_files(damage in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..6)) {
        let mut hsaco = KERNEL.0.clone();
        damage.into_iter().for_each(|(place, byte)| *place.get_mut(&mut hsaco) = byte);
        let device = Device::new();
        for kernel in device.load(&hsaco).iter().flat_map(|module| &module.kernels) {
            prop_assert!(kernel.instructions().iter().all(|line| line.file_range.end <= hsaco.len()));
            let launch = Launch { instruction_limit: 500, ..Launch::new([1; 3], [70, 1, 1], &[0; 8]) };
            if let Err(error) = device.launch(kernel, &launch) {
                prop_assert!(error.message.starts_with("kernel '"), "{error}");
            }
        }
    }
}

#[test]
fn files_that_are_cut_short_or_for_other_gpus_are_refused() {
    let mut hsaco = KERNEL.0.clone();
    for length in (0..hsaco.len()).step_by(61) {
        assert_eq!(Device::new().load(&hsaco[..length]).err().unwrap().kind, ErrorKind::InvalidCodeObject);
    }
    hsaco[48] = 0x41;
    assert_eq!(Device::new().load(&hsaco).err().unwrap().kind, ErrorKind::UnsupportedArch);
}
