//! How a kernel starts.

use crate::harness::{assemble, compile, indices, run, run_each};
use tilery_amdgpu_sim::{Arch, Device, ErrorKind, Launch};

/// Each thread writes its linear id where its ids and the launch's sizes say that it belongs.
const IDS: &str = "
define amdgpu_kernel void @ids(ptr addrspace(1) inreg %out) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %counts = load <2 x i32>, ptr addrspace(4) %hidden
  %count.x = extractelement <2 x i32> %counts, i32 0
  %count.y = extractelement <2 x i32> %counts, i32 1
  %sizes.at = getelementptr i8, ptr addrspace(4) %packet, i32 4
  %sizes.short = load <3 x i16>, ptr addrspace(4) %sizes.at, align 4
  %sizes = zext <3 x i16> %sizes.short to <3 x i32>
  %size.x = extractelement <3 x i32> %sizes, i32 0
  %size.y = extractelement <3 x i32> %sizes, i32 1
  %size.z = extractelement <3 x i32> %sizes, i32 2
  %n0 = call i32 @llvm.amdgcn.workgroup.id.z()
  STEPS
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %n5
  %value = add i32 %n5, 1
  store i32 %value, ptr addrspace(1) %at
  ret void
}";

#[test]
fn threads_know_their_ids_and_the_launchs_sizes() {
    let axes = [("count", "workgroup", 'y'), ("count", "workgroup", 'x')];
    let axes = axes.into_iter().chain(['z', 'y', 'x'].map(|axis| ("size", "workitem", axis)));
    let step = |(n, (size, id, axis)): (usize, (&str, &str, char))| {
        format!(
            "%m{n} = mul i32 %n{n}, %{size}.{axis}\n%i{n} = call i32 @llvm.amdgcn.{id}.id.{axis}()\n%n{} = add i32 %m{n}, %i{n}\n",
            n + 1
        )
    };
    let ir = IDS.replace("STEPS", &axes.enumerate().map(step).collect::<String>());
    for (arch, flag) in [(Arch::Gfx90a, "-O2"), (Arch::Gfx942, "-O0"), (Arch::Gfx942, "-O2")] {
        let outcome = run(&compile(arch, &[flag], &ir), "ids", &[0; 24 * 105], |launch| {
            (launch.grid, launch.block) = ([2, 3, 4], [7, 5, 3])
        });
        let (words, counters) = outcome.unwrap();
        assert_eq!(words, (1..=24 * 105).collect::<Vec<_>>(), "{arch:?} {flag}");
        assert_eq!(counters.waves, 48);
    }
}

#[test]
fn dynamic_lds_follows_the_kernels_own() {
    let hsaco = assemble(Arch::Gfx942, &["ds_write_b32 v1, v0 offset:4096"]);
    let with =
        |bytes| run(&hsaco, "k0", &indices(), |launch| launch.dynamic_lds_bytes = bytes).err().map(|error| error.kind);
    assert_eq!(
        [with(256), with(255), with(61441)],
        [None, Some(ErrorKind::OutOfBounds), Some(ErrorKind::InvalidLaunch)]
    );
}

#[test]
fn what_was_never_written_is_a_nan_in_every_workgroup() {
    let body = "ds_read_b32 v2, v1; scratch_load_dword v3, off, off; s_waitcnt 0; v_lshl_add_u32 v6, s2, 6, v0
        v_mul_u32_u24 v6, 12, v6; global_store_dwordx3 v6, v[2:4], s[4:5]
        v_mov_b32 v4, 0; ds_write_b32 v1, v4; scratch_store_dword off, v4, off";
    let outcome =
        run(&assemble(Arch::Gfx942, &[body]), "k0", &[0; 384], |launch| (launch.grid[0], launch.threads) = (2, 1));
    assert!(outcome.unwrap().0.into_iter().all(|word| f32::from_bits(word).is_nan()));
}

#[test]
fn without_a_barrier_wave_0_is_neither_first_nor_last() {
    // Each thread overwrites its word, then copies the next wave's word and thread 0's.
    let body = |barrier: &str| {
        format!(
            "v_mov_b32 v2, -1; global_store_dword v1, v2, s[4:5]; s_waitcnt 0; {barrier}
            global_load_dword v2, v1, s[4:5] offset:256; v_mov_b32 v3, 0; global_load_dword v3, v3, s[4:5]
            s_waitcnt 0; global_store_dword v1, v2, s[4:5] offset:2048; global_store_dword v1, v3, s[4:5] offset:3072"
        )
    };
    let outcomes = run_each(Arch::Gfx942, 256, &[body("s_barrier"), body("")]);
    let sees_the_stores = outcomes.into_iter().map(|outcome| {
        let words = outcome.unwrap().0;
        [&words[512..576], &words[768..1024]].map(|copies| copies.iter().all(|&word| word == u32::MAX))
    });
    assert_eq!(sees_the_stores.collect::<Vec<_>>(), [[true; 2], [false; 2]]);
}

#[test]
fn impossible_launches_are_refused() {
    let device = Device::new();
    let module = device.load(&assemble(Arch::Gfx942, &[""])).unwrap();
    let refusal = |grid, block, arguments: &[u8]| {
        let error = device.launch(&module.kernels[0], &Launch::new(grid, block, arguments)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::InvalidLaunch);
        error.message
    };
    assert!(refusal([1; 3], [64, 4, 5], &[0; 8]).ends_with("it takes 1 to 1024"));
    assert!(refusal([1; 3], [64, 0, 1], &[0; 8]).ends_with("it takes 1 to 1024"));
    assert!(refusal([1 << 26, 1, 1], [64, 1, 1], &[0; 8]).ends_with("more than a grid can have"));
    assert!(refusal([1; 3], [64, 1, 1], &[0; 4]).ends_with("4 bytes of arguments, and it takes 8"));
    assert_eq!(device.launch(&module.kernels[0], &Launch::new([3, 0, 1], [1; 3], &[0; 8])).unwrap().waves, 0);
    device.unload(&module).unwrap();
    assert!(refusal([1; 3], [64, 1, 1], &[0; 8]).ends_with("its module is not loaded"));
}
