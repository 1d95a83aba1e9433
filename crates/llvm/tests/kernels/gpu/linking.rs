//! Microkernels, the user's bitcode, device libraries, and kernels that come ready.

use super::{Simulated, both, code_object, gfx942, raw, sized, sm_80, with_options};
use crate::harness::{binary, lowered_with, packed, unpacked};
use tilery_dialects::iree_gpu::GpuOptions;
use tilery_dialects::target::Target;
use tilery_ir::Result;
use tilery_ir::parse::{ParseOptions, parse_module};

fn object(name: &str, bytes: &[u8]) -> String {
    let (hex, count): (String, _) = (bytes.iter().map(|byte| format!("{byte:02X}")).collect(), bytes.len());
    format!("#hal.executable.object<{{path = \"{name}\", data = dense<\"0x{hex}\"> : vector<{count}xi8>}}>")
}

/// A kernel that stores what `name` makes of its binding's word and its constant.
fn calling(target: &Target, name: &str, texts: &[&str]) -> Result<Vec<u8>> {
    let objects: Vec<String> =
        texts.iter().enumerate().map(|(n, text)| object(&format!("{n}.ll"), text.as_bytes())).collect();
    let body = format!(
        "%memory = hal.interface.binding.subspan binding(0) : memref<1xi32>
         %y = func.call @callee(%memory, %word) {{hal.executable.objects = [{}]}} : (memref<1xi32>, i32) -> i32
         memref.store %y, %memory[%c0] : memref<1xi32>",
        objects.join(", ")
    );
    let declaration =
        format!("func.func private @callee(memref<1xi32>, i32) -> i32 attributes {{hal.import.name = \"{name}\"}}");
    binary(lowered_with(target, &[body], &sized(1), &declaration))
}

/// The binding's word, which starts as 100, after a call with the constant 7.
fn result(code_object: Result<Vec<u8>>) -> u64 {
    let mut bindings = [packed(&[100], 4)];
    Simulated::load(&code_object.unwrap()).call(0, 7, &mut bindings);
    unpacked(&bindings[0], 4)[0]
}

fn applying(name: &str, pointer: &str, operation: &str) -> String {
    format!(
        "define i32 @{name}({pointer} %memory, i32 %n) noinline optnone {{
           %x = load i32, {pointer} %memory
           %y = {operation}
           ret i32 %y
         }}\n"
    )
}

#[test]
fn a_microkernel_takes_generic_or_global_pointers_and_any_name() {
    for (name, pointer) in [("add", "ptr"), ("add", "ptr addrspace(1)"), ("f0", "ptr")] {
        let text = applying(name, pointer, "add i32 %x, %n");
        assert_eq!(both().map(|target| result(calling(&target, name, &[&text]))), [107; 2]);
    }
}

#[test]
fn the_first_file_for_the_gpu_defines_a_function() {
    let (add, subtract) = (applying("op", "ptr", "add i32 %x, %n"), applying("op", "ptr", "sub i32 %x, %n"));
    let for_a_cpu = format!("target triple = \"x86_64-unknown-linux\"\n{add}");
    assert_eq!(result(calling(&gfx942(), "op", &[&for_a_cpu, &subtract, &add])), 93);
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, applying("op", "ptr", "mul i32 %x, %n")).unwrap();
    let target = with_options("gfx942", GpuOptions { link_bitcode: vec![file.path().display().to_string()], ..raw() });
    assert_eq!([&[][..], &[add.as_str()]].map(|listed| result(calling(&target, "op", listed))), [700; 2]);
}

#[test]
fn device_libraries_see_the_platform() {
    let folder = tempfile::tempdir().unwrap();
    let options = GpuOptions { bitcode_dir: Some(folder.path().display().to_string()), ..raw() };
    let caller = applying("op", "ptr", "call i32 @__ocml_chip(i32 %n)") + "declare i32 @__ocml_chip(i32)";
    let compile = |chip| calling(&with_options(chip, options.clone()), "op", &[&caller]);
    assert!(compile("gfx942").unwrap_err().to_string().contains("holds neither ocml.bc nor ockl.bc"));
    let ocml = "declare i32 @__ockl_chip()
                define linkonce_odr i32 @__ocml_chip(i32 %n) \"target-cpu\"=\"gfx700\" {
                  %chip = call i32 @__ockl_chip()
                  %y = mul i32 %chip, %n
                  ret i32 %y
                }";
    let ockl = "@__oclc_ISA_version = external addrspace(4) constant i32
                define linkonce_odr i32 @__ockl_chip() {
                  %chip = load i32, ptr addrspace(4) @__oclc_ISA_version
                  ret i32 %chip
                }";
    std::fs::write(folder.path().join("ocml.bc"), ocml).unwrap();
    std::fs::write(folder.path().join("ockl.bc"), ockl).unwrap();
    assert_eq!(["gfx942", "gfx90a"].map(|chip| result(compile(chip))), [7 * 9402, 7 * 9010]);
}

#[test]
fn faults_of_linking_are_told() {
    let add = applying("op", "ptr", "add i32 %x, %n");
    for (text, words) in [
        (applying("other", "ptr", "add i32 %x, %n"), "nothing defines 'op'"),
        (applying("op", "ptr", "call i32 @absent()") + "declare i32 @absent()", "nothing defines 'absent'"),
        (format!("target triple = \"aarch64\"\n{add}"), "nothing defines 'op'; 0.ll is for aarch64"),
        (applying("op", "ptr addrspace(3)", "add i32 %x, %n"), "'op' is defined as `i32 (ptr addrspace(3), i32)`"),
        ("\x7fELF and more".into(), "0.ll is machine code"),
        ("int op();".into(), "0.ll is not IR that this LLVM reads"),
        (applying("op", "ptr", "call i32 asm \"v_nonsense $0\", \"=v\"()"), "invalid instruction"),
    ] {
        let refusal = calling(&gfx942(), "op", &[&text]).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

/// An executable whose one kernel `export` comes from `bytes`.
fn external(target: &Target, export: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let kind = if target.is_cuda() { r#""cuda", "cuda-nvptx-fb""# } else { r#""rocm", "rocm-hsaco-fb""# };
    let text = format!(
        "module attributes {{tilery.target = {}}} {{
           hal.executable.source private @ready attributes {{objects = #hal.executable.objects<{{
             #hal.executable.target<{kind}> = [{}]}}>}} {{ hal.executable.export {export} }} }}",
        target.to_attr(),
        object("ready", bytes)
    );
    binary(parse_module(tilery_dialects::registry(), &text, "ready", ParseOptions::default()).unwrap())
}

fn export(name: &str, bindings: u32, threads: u32) -> String {
    format!("@{name} constants(1) bindings({bindings}) attributes {{{}}}", sized(threads))
}

#[test]
fn an_external_kernel_for_cuda_is_ptx_or_llvm_ir() {
    let executable = calling(&sm_80(), "op", &[&applying("op", "ptr", "xor i32 %x, %n")]).unwrap();
    let ready = super::ptx::texts(&executable)[0];
    assert_eq!(result(external(&sm_80(), &export("f0", 4, 1), ready.as_bytes())), 100 ^ 7);
    let text =
        "define ptx_kernel void @f0(ptr addrspace(1) %a, i32 %n) {\nstore i32 %n, ptr addrspace(1) %a\nret void\n}";
    let executable = external(&sm_80(), &export("f0", 1, 1), text.as_bytes()).unwrap();
    assert!(super::ptx::texts(&executable)[0].contains("st.global"));

    for (export, text, words) in [
        (export("g", 4, 1), ready, "ready defines no kernel 'g'"),
        (export("f0", 1, 1), &text.replace("ptx_kernel", ""), "ready defines no kernel 'f0'"),
        (export("f0", 3, 1), ready, "takes 36 bytes of arguments in 'f0', but is given 28"),
        (export("f0", 4, 64), ready, "its workgroup_size is 64"),
        (export("f0", 4, 1), &ready.replace("sm_80", "sm_90a"), "is for sm_90, but the module is for sm_80"),
        (export("f0", 4, 1), "\x7fELF and more", "is one file of PTX"),
        ("@f0 constants(1) bindings(4)".into(), ready, "must state its workgroup_size"),
    ] {
        let refusal = external(&sm_80(), &export, text.as_bytes()).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn an_external_kernel_is_a_code_object_or_llvm_ir() {
    let ready = calling(&gfx942(), "op", &[&applying("op", "ptr", "xor i32 %x, %n")]).unwrap();
    assert_eq!(external(&gfx942(), &export("f0", 4, 1), &ready).unwrap(), ready);
    let text = "define amdgpu_kernel void @f0(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c,
                    ptr addrspace(1) %d, i32 %n) !reqd_work_group_size !{i32 1, i32 1, i32 1} {
                  store i32 %n, ptr addrspace(1) %a
                  ret void
                }";
    assert_eq!(result(external(&gfx942(), &export("f0", 4, 1), text.as_bytes())), 7);

    let older = code_object(&with_options("gfx90a", raw()), &[String::new()], 1).unwrap();
    for (export, bytes, words) in [
        (export("g", 4, 1), &ready[..], "ready defines no kernel 'g'"),
        (export("g", 4, 1), text.as_bytes(), "defines no function 'g'"),
        (export("f0", 3, 1), &ready, "takes 36 bytes of arguments in 'f0', but is given 28"),
        (export("f0", 4, 64), &ready, "its workgroup_size is 64"),
        (export("f0", 4, 1), &older, "is for gfx90a, but the module is for gfx942"),
        (export("f0", 4, 1), &ready[..200], "is not a code object"),
        ("@f0 constants(1) bindings(4)".into(), &ready, "must state its workgroup_size"),
    ] {
        let refusal = external(&gfx942(), &export, bytes).unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}
