//! What code objects hold, and what they are wrapped in.

use super::matrices::product;
use super::{chip, code_object, gfx942, raw, sized, with_options};
use crate::harness::{binary, lowered_with, target};
use object::{Object, ObjectSection};
use std::path::{Path, PathBuf};
use std::process::Command;
use tilery_compiler::{Options, Phase, Source, compile, on_compiler_threads};
use tilery_dialects::hal::executable::BINARY;
use tilery_dialects::iree_gpu::{Container, GpuOptions};
use tilery_dialects::target::Target;
use tilery_llvm::kernel_usage;

/// Uses 4 KiB of workgroup memory, 8 KiB of a thread's own, the grid, and both ways between lanes.
pub const BUSY: &str = "%memory = hal.interface.binding.subspan binding(0) : memref<?xf32>{%n}
                    %shared = memref.alloc() : memref<1024xf32, #gpu.address_space<workgroup>>
                    %own = memref.alloca() : memref<2048xf32>
                    %thread = gpu.thread_id x
                    %count = hal.interface.workgroup.count[0] : index
                    %group = hal.interface.workgroup.id[1] : index
                    %mask = vector.create_mask %n : vector<2xi1>
                    %zeros = arith.constant dense<0.0> : vector<2xf32>
                    %pair = vector.maskedload %memory[%thread], %mask, %zeros
                        : memref<?xf32>, vector<2xi1>, vector<2xf32> into vector<2xf32>
                    vector.store %pair, %own[%count] : memref<2048xf32>, vector<2xf32>
                    %x = memref.load %own[%n] : memref<2048xf32>
                    memref.store %x, %shared[%thread] : memref<1024xf32, #gpu.address_space<workgroup>>
                    gpu.barrier
                    %y = memref.load %shared[%group] : memref<1024xf32, #gpu.address_space<workgroup>>
                    %total = gpu.subgroup_reduce add %x : (f32) -> f32
                    %other, %valid = gpu.shuffle xor %total, %word, %word : f32
                    %z = arith.maximumf %y, %other : f32
                    memref.store %z, %memory[%thread] : memref<?xf32>";

/// What LLVM 19's disassembler makes of a code object.
pub fn disassembly(code_object: &[u8]) -> String {
    let linker = PathBuf::from(std::env::var_os("LLD_19").unwrap_or("/usr/lib/llvm-19/bin/ld.lld".into()));
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, code_object).unwrap();
    let output = Command::new(linker.with_file_name("llvm-objdump")).arg("-d").arg(file.path()).output();
    let output = output.expect("llvm-objdump is beside LLD_19");
    assert!(output.status.success() && output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    assert!(!text.contains(".long") && !text.contains("<unknown>") && text.contains("s_endpgm"), "{text}");
    text
}

#[test]
fn one_note_tells_what_every_kernel_takes() {
    let (target, bodies) = (with_options("gfx942:sramecc+:xnack-", raw()), [String::new(), BUSY.into(), String::new()]);
    let bytes = code_object(&target, &bodies, 128).unwrap();
    assert_eq!(bytes, code_object(&target, &bodies, 128).unwrap());
    let [idle, busy, _] = &kernel_usage(&bytes).unwrap()[..] else { panic!("there should be three kernels") };
    assert_eq!((idle.name.as_str(), idle.workgroup_bytes, idle.private_bytes), ("f0", 0, 0));
    assert_eq!((busy.name.as_str(), busy.target.as_str()), ("f1", "gfx942:sramecc+:xnack-"));
    assert_eq!((busy.workgroup_bytes, busy.private_bytes / 1024, busy.spills), (4096, 8, 0));
    assert_eq!((busy.most_threads, busy.subgroup_size, busy.argument_bytes), (128, 64, 36));
    let file = object::read::elf::ElfFile64::<object::LittleEndian>::parse(&bytes[..]).unwrap();
    let note = file.section_by_name(".note").unwrap().data().unwrap();
    let described = u32::from_le_bytes(note[4..8].try_into().unwrap()) as usize;
    assert_eq!(note.len(), 20 + described.next_multiple_of(4));
    assert!(kernel_usage(&bytes[..100]).unwrap_err().contains("not a code object"));
}

#[test]
fn containers_wrap_the_same_code_object() {
    let (bodies, contains) =
        ([BUSY.to_string()], |whole: &[u8], part: &[u8]| whole.windows(part.len()).any(|at| at == part));
    let image = code_object(&gfx942(), &bodies, 192).unwrap();
    for (container, identifier, name) in [(Container::Hip, b"HIP1", "f0"), (Container::Amdgpu, b"AMD1", "f0.kd")] {
        let target = with_options("gfx942", GpuOptions { container: Some(container), ..raw() });
        let bytes = code_object(&target, &bodies, 192).unwrap();
        let (header, content) = bytes.split_at(64);
        assert_eq!(header[..16], [identifier, &[0; 4], &(content.len() as u64).to_le_bytes()[..]].concat());
        assert_eq!(&content[4..8], identifier);
        let string = |bytes: &[u8]| [&(bytes.len() as u32).to_le_bytes(), bytes, &[0]].concat();
        assert!(contains(content, &string(&image)) && contains(content, &string(name.as_bytes())));
        assert!(contains(content, [192u32, 1, 1].map(u32::to_le_bytes).as_flattened()));
    }
}

#[test]
fn gfx1100_code_disassembles_in_both_wave_sizes() {
    let target = chip("gfx1100").unwrap();
    let mut bodies: Vec<String> = target.gpu.as_ref().unwrap().mmas().iter().map(product).collect();
    bodies.push(BUSY.into());
    let bytes = code_object(&target, &bodies, 64).unwrap();
    assert!(kernel_usage(&bytes).unwrap().iter().all(|kernel| kernel.subgroup_size == 32));
    let text = disassembly(&bytes);
    for mnemonic in ["v_wmma_f32_16x16x16_f16", "v_wmma_f32_16x16x16_bf16", "v_wmma_i32_16x16x16_iu8", "s_barrier"] {
        assert!(text.contains(mnemonic), "{mnemonic} is not in {text}");
    }
    let wide = lowered_with(&target, &[BUSY.into()], &format!("{}, subgroup_size = 64 : index", sized(128)), "");
    let bytes = binary(wide).unwrap();
    assert_eq!(kernel_usage(&bytes).unwrap()[0].subgroup_size, 64);
    assert!(disassembly(&bytes).contains("v_permlane64_b32"));
}

#[test]
fn gfx1100_code_of_the_typical_kernels_disassembles() {
    let options = Options { target: chip("gfx1100"), to: Some(Phase::Hal), ..Options::default() };
    let cases = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/kernels").read_dir().unwrap();
    let mut with_wmma = Vec::new();
    for case in cases.map(Result::unwrap) {
        let source = Source::open(&case.path().join("model.mlir")).unwrap();
        let module = on_compiler_threads(|| compile(&source, &options, &mut ())).unwrap().unwrap();
        let binary = module.ir.find_all(module.root, &BINARY)[0];
        let bytes = module.ir.attr(binary, "data").unwrap().as_dense().unwrap().data();
        with_wmma.extend(disassembly(bytes).contains("v_wmma_").then(|| case.file_name()));
    }
    assert!(
        ["matmul-f16", "matmul-bf16", "matmul-i8"].iter().all(|name| with_wmma.contains(&name.into())),
        "{with_wmma:?}"
    );
}

#[test]
fn a_chip_that_llvm_lacks_is_refused() {
    let stated = target("gfx942").to_attr().to_string().replace("gfx942", "gfx9999");
    let stated = tilery_ir::parse::parse_attribute(tilery_dialects::registry(), &stated).unwrap();
    let refusal = code_object(&Target::from_attr(&stated).unwrap(), &[String::new()], 64).unwrap_err();
    assert!(refusal.to_string().contains("does not know gfx9999"), "{refusal}");
}

/// Neither Rust's LLVM nor Debian's 19 has the target, so with those this tests the refusal.
#[test]
fn spirv_is_bundled_if_llvm_has_that_target() {
    let target = with_options("gfx942", GpuOptions { spirv: true, ..GpuOptions::default() });
    match code_object(&target, &[BUSY.into(), product(&target.gpu.as_ref().unwrap().mmas()[2])], 64) {
        Ok(bytes) => {
            let start = bytes.windows(24).position(|at| at == b"__CLANG_OFFLOAD_BUNDLE__").unwrap();
            assert_eq!(bytes[start + 56..][..39], *b"hip-spirv64-amd-amdhsa--amdgcnspirv\x03\x02\x23\x07");
        }
        Err(refusal) => assert!(refusal.to_string().contains("cannot compile for spirv64-amd-amdhsa"), "{refusal}"),
    }
}

#[test]
fn dumps_hold_each_stage_and_the_targets_choices() {
    let target = with_options("gfx90a", GpuOptions { waves_per_eu: Some(3), ..GpuOptions::default() });
    let (module, folder) = (lowered_with(&target, &[BUSY.into()], &sized(64), ""), tempfile::tempdir().unwrap());
    tilery_llvm::dump_kernels(&module.ir, module.root, folder.path()).unwrap();
    let read = |extension: &str| std::fs::read(folder.path().join(format!("k0_f0.{extension}"))).unwrap();
    for (extension, words) in
        [("ll", "\"amdgpu-waves-per-eu\"=\"3\""), ("optimized.ll", "amdgpu_kernel"), ("s", "ds_bpermute_b32")]
    {
        assert!(String::from_utf8(read(extension)).unwrap().contains(words), "{words} is not in the .{extension}");
    }
    assert_eq!(kernel_usage(&read("hsaco")).unwrap()[0].target, "gfx90a");
}
