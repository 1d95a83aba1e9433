use super::{ADD, ONCE, stand_in, workspace};
use crate::Workspace;
use serde_json::Value;
use std::sync::LazyLock;
use std::{fs, thread};
use tilery::gpu::nvidia::Executable;
use tilery::runtime::{Context, Module, Options, Tensor};

const CHAIN: &str = "--function=chain --input=4xf32=3";

/// Also with both models as `both.mlir`, and their module for sm_80 as `cuda.vmfb`.
fn for_cuda() -> Workspace {
    const BOTH: &str = concat!(include_str!("model.mlir"), include_str!("chain.mlir"));
    static MODULE: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let workspace = workspace();
        fs::write(workspace.path("both.mlir"), BOTH).unwrap();
        workspace.succeed("compile both.mlir --target=sm_80 -o cuda.vmfb");
        fs::read(workspace.path("cuda.vmfb")).unwrap()
    });
    let workspace = workspace();
    fs::write(workspace.path("both.mlir"), BOTH).unwrap();
    fs::write(workspace.path("cuda.vmfb"), &*MODULE).unwrap();
    workspace
}

fn with_library() -> String {
    stand_in("TILERY_CUDA", "cuda_sim")
}

/// Writes `new` over what follows each `marker` that is the first after a `context`.
fn overwrite(workspace: &Workspace, from: &str, to: &str, [context, marker, new]: [&str; 3]) {
    let mut bytes = fs::read(workspace.path(from)).unwrap();
    let starts: Vec<_> = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(context.as_bytes())).collect();
    assert!(!starts.is_empty(), "{context}");
    for start in starts {
        let at = (start..bytes.len()).find(|&at| bytes[at..].starts_with(marker.as_bytes())).unwrap() + marker.len();
        bytes[at..][..new.len()].copy_from_slice(new.as_bytes());
    }
    fs::write(workspace.path(to), bytes).unwrap();
}

#[test]
fn the_stand_in_library_serves_as_cuda() {
    let (workspace, library) = (for_cuda(), with_library());
    for (variables, device) in [
        ("", ""),
        ("", "--device=cuda://3"),
        ("TILERY_CUDA=./absent.so", "--device=cuda-sim"),
        ("TILERY_CUDA_SIM_GPUS=sm_75,sm_120", "--device=cuda"),
        ("TILERY_CUDA_SIM_VERSION=11080", ""),
    ] {
        assert_eq!(workspace.succeed(&format!("{library} {variables} run cuda.vmfb {ADD} {device}")), ONCE);
    }
    let later = format!("{library} TILERY_CUDA_SIM_GPUS=sm_89");
    assert_eq!(workspace.succeed(&format!("{later} run model.mlir {ADD} --device=cuda")), ONCE);
    let doctor = workspace.tilery(&format!("{later} TILERY_CUDA_SIM_TRACE=1 doctor"));
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("cuda://0 is Tilery's simulator (sm_89)"));
    assert!(!String::from_utf8_lossy(&doctor.stderr).contains("Ctx"));
}

#[test]
fn a_command_buffer_becomes_one_graph_and_the_threads_context_is_left_alone() {
    let line = format!("{} TILERY_CUDA_SIM_TRACE=1 run cuda.vmfb --parameters=step.irpa {CHAIN}", with_library());
    let workspace = for_cuda();
    let calls = |repeats: usize| {
        let output = workspace.tilery(&format!("{line} --repeat={repeats}"));
        assert!(String::from_utf8_lossy(&output.stdout).ends_with("output0: 4xf32=18 18 18 18\n"));
        let trace = String::from_utf8(output.stderr).unwrap();
        let count = |name| trace.lines().filter(|line| *line == name).count();
        assert_eq!(count("cuCtxPushCurrent_v2"), count("cuCtxPopCurrent_v2"));
        assert_eq!(count("cuGraphInstantiateWithFlags"), count("cuGraphExecDestroy"));
        ["cuLaunchKernel", "cuGraphInstantiateWithFlags", "cuGraphLaunch", "cuMemAlloc_v2"].map(count)
    };
    let ([launches, graphs, replays, allocations], longer) = (calls(8), calls(20));
    assert!(graphs > 0 && replays > graphs);
    assert_eq!(longer, [launches, graphs, replays + 12, allocations]);
    assert_eq!(calls(1)[..3], [2, 0, 0]);
}

#[test]
fn what_cannot_run_is_refused_in_words() {
    let (workspace, library) = (for_cuda(), with_library());
    for (name, change) in [
        ("garbled", [".entry", "\n{", "\nfrob.b32;"]),
        ("newer", [".version", ".version ", "8.5"]),
        ("greedy", [".entry", "\n{", ".shared .b8 x[120000];"]),
    ] {
        overwrite(&workspace, "cuda.vmfb", &format!("{name}.vmfb"), change);
    }
    for (line, message) in [
        ("TILERY_CUDA=./absent.so run cuda.vmfb", "TILERY_CUDA names ./absent.so, which cannot serve as CUDA's driver"),
        ("TILERY_CUDA=./absent.so run cuda.vmfb", "use --device=cuda-sim"),
        (&format!("{} run cuda.vmfb", stand_in("TILERY_CUDA", "amdhip64_sim")), "it has no function cu"),
        ("TILERY_CUDA_SIM_VERSION=11040 run cuda.vmfb", "it is for CUDA 11.4, and 11.8 or later is needed"),
        ("TILERY_CUDA_SIM_VERSION=12020 run newer.vmfb", "needs a newer version of NVIDIA's driver"),
        ("TILERY_CUDA_SIM_GPUS=none run cuda.vmfb", "CUDA finds no NVIDIA GPU: cuInit gave CUDA_ERROR_NO_DEVICE"),
        ("TILERY_CUDA_SIM_GPUS=sm_75 run cuda.vmfb", "are for sm_80, and this machine has sm_75"),
        ("TILERY_CUDA_SIM_MEMORY=64 run cuda.vmfb --device=cuda-sim", "the GPU has no memory for a buffer"),
        ("TILERY_CUDA_SIM_LOST_AFTER=2 run cuda.vmfb --repeat=3", "the GPU is lost until the program is started again"),
        ("run cuda.vmfb --device=cuda://4", "numbered from 0 to 3"),
        // Only the compiler's log names the line.
        ("run garbled.vmfb", "PTX line "),
        ("run greedy.vmfb --device=cuda://1", "needs 120000 bytes of shared memory, and the GPU has 101376"),
        ("run gpu.vmfb --device=cuda", "compile it with --target=sm_80"),
        ("run cuda.vmfb --device=local-task", "it was compiled for a GPU"),
    ] {
        workspace.refuse(&format!("{library} {line} {ADD}"), 1, message);
    }
}

#[test]
fn large_shared_memory_is_asked_for_and_bindings_must_be_aligned() {
    let workspace = workspace();
    fs::write(workspace.path("large.mlir"), include_str!("large_memory.mlir")).unwrap();
    workspace.succeed("compile large.mlir --compile-from=stream --target=sm_86 -o large.vmfb");
    let facts: Value = serde_json::from_str(&workspace.succeed("inspect large.vmfb --json")).unwrap();
    assert_eq!(facts["executables"][0]["gpu"]["kernels"][0]["dynamic_shared_size"], 64 << 10);
    let line = format!("{} run large.vmfb '--input=4xi32=1 2 3 4'", with_library());
    assert!(workspace.succeed(&format!("{line} --input=16 --repeat=5")).ends_with("output0: 4xi32=3 4 1 2\n"));
    workspace.refuse(&format!("{line} --input=4"), 1, "binding 1 starts at byte 4, which is no multiple of 16");
}

#[test]
fn a_kernels_fault_is_reported_with_what_it_costs() {
    let workspace = for_cuda();
    let mut bytes = fs::read(workspace.path("cuda.vmfb")).unwrap();
    for at in 0..bytes.len() {
        if bytes[at..].starts_with(b"\tret;") {
            bytes[at..][..5].copy_from_slice(b"trap;");
        }
    }
    fs::write(workspace.path("fatal.vmfb"), bytes).unwrap();
    let line = format!("{} run fatal.vmfb {ADD}", with_library());
    workspace.refuse(&line, 1, "failed on the GPU: cuStreamSynchronize gave CUDA_ERROR_LAUNCH_FAILED");
    workspace.refuse(&line, 1, "only when the program is started again");
    workspace.refuse(&format!("{line} --device=cuda-sim"), 1, "trap");
}

#[test]
fn the_latest_variant_that_fits_is_taken() {
    let (workspace, library) = (for_cuda(), with_library());
    workspace.succeed("compile model.mlir --target=sm_86,sm_90 -o two.vmfb");
    overwrite(&workspace, "two.vmfb", "marked.vmfb", [".target sm_90", "\n{", "\nfrob.b32;"]);
    overwrite(&workspace, "two.vmfb", "greedy.vmfb", [".target sm_90", "\n{", ".shared .b8 x[120000];"]);
    let on = |chip, module| format!("{library} TILERY_CUDA_SIM_GPUS={chip} run {module}.vmfb {ADD}");
    assert_eq!(workspace.succeed(&on("sm_89", "marked")), ONCE);
    workspace.refuse(&on("sm_120", "marked"), 1, "for sm_90");
    assert_eq!(workspace.succeed(&on("sm_120", "greedy")), ONCE);
}

#[test]
fn threads_share_a_gpu_and_outlive_failed_assertions() {
    let workspace = for_cuda();
    let module = Module::open(workspace.path("cuda.vmfb")).unwrap();
    let mut options = Options::default();
    options.parameters = tilery::runtime::Parameters::open(workspace.path("step.irpa")).unwrap();
    options.gpus = vec![tilery::gpu::open_for("cuda-sim", &module).unwrap()];
    let contexts = [(); 2].map(|()| Context::new(&module, &options).unwrap());
    let run = |mut context: Context| {
        // The first failure is a launch's, and the second a graph's.
        for x in [11f32, 1.0, 2.0, 3.0, 4.0, 5.0, 12.0, 6.0] {
            match context.call("chain", &[Tensor::from_slice(&[4], &[x; 4]).unwrap().into()]) {
                Ok(results) if x < 10.0 => {
                    assert_eq!(results[0].as_tensor().unwrap().as_slice::<f32>().unwrap(), [2.0 * x * x; 4])
                }
                Ok(_) => panic!("{x} passed"),
                Err(error) => assert!(x > 10.0 && error.to_string().contains("an assertion failed"), "{error}"),
            }
        }
    };
    thread::scope(|scope| contexts.map(|context| scope.spawn(move || run(context))).map(|one| one.join().unwrap()));
}

#[test]
fn counters_profiles_and_inspect_name_each_kernel() {
    let workspace = for_cuda();
    let chain = format!("cuda.vmfb --parameters=step.irpa {CHAIN} --device=cuda-sim");
    workspace.succeed(&format!("run {chain} --repeat=5 --counters-json=c.json"));
    let kernels: Value = serde_json::from_slice(&fs::read(workspace.path("c.json")).unwrap()).unwrap();
    let (kernel, name) = (&kernels[1], kernels[1]["kernel"].as_str().unwrap());
    assert!(kernel["launches"] == 5 && kernel["global_bytes_written"] == 5 * 16, "{kernel}");
    let report: Value =
        serde_json::from_str(&workspace.succeed(&format!("bench {chain} --seconds=0 --profile --json"))).unwrap();
    assert!(report["gpu"]["architecture"] == "sm_80" && report["dispatches"].to_string().contains(name), "{report}");
    assert!(workspace.succeed("inspect cuda.vmfb").contains(&format!("{name}: sm_80, ")));
}

#[test]
fn a_damaged_executable_is_refused() {
    let module = Module::open(for_cuda().path("cuda.vmfb")).unwrap();
    let mut bytes = module.constants().find(|bytes| bytes.starts_with(b"CDA1")).unwrap().to_vec();
    assert!((0..bytes.len() - 64).step_by(61).all(|length| Executable::read(&bytes[..length]).is_err()));
    let mut refusals = Vec::new();
    for place in (0..bytes.len()).step_by(3) {
        let flipped = [1, 0x81][place % 2];
        bytes[place] ^= flipped;
        refusals.extend(Executable::read(&bytes).err());
        bytes[place] ^= flipped;
    }
    for words in ["out of place", "is no text", "pointers and then", "not in its PTX", "no version or no chip"] {
        assert!(refusals.iter().any(|refusal| refusal.contains(words)), "{words}");
    }
}
