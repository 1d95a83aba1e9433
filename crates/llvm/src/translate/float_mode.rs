//! Kernels that choose for themselves whether the processor flushes denormal numbers.

use tilery_dialects::iree_codegen::{DENORMALS_F32, DenormalMode};
use tilery_dialects::target::{Architecture, Target};
use tilery_ir::{Ir, Op};

const PARAMETERS: &str = "(ptr %environment, ptr %dispatch, ptr %workgroup)";
/// In MXCSR, flush to zero and denormals are zero; in FPCR, flush to zero.
const X86_FLUSH: u32 = 0x8040;
const ARM_FLUSH: u64 = 1 << 24;

/// The definition of the kernel `symbol`. If it has a mode, it sets that, and restores its caller's afterwards.
pub(super) fn define(ir: &Ir, function: Op, target: &Target, symbol: &str, body: &str) -> String {
    let plain = |body: &str| format!("define hidden i32 @{symbol}{PARAMETERS} nounwind {{\n{body}}}\n");
    let Some(mode) = ir.attr(function, DENORMALS_F32).and_then(DenormalMode::of) else { return plain(body) };
    // To flush to +0, the kernel's own code must see the denormal result.
    let flushes = mode == DenormalMode::PreserveSign;
    let (set, restore, declarations) = match target.architecture {
        Architecture::X86_64 => (
            format!(
                "  %saved = alloca i32\n  %wanted = alloca i32\n  call void @llvm.x86.sse.stmxcsr(ptr %saved)\n  \
                 %old = load i32, ptr %saved\n  %new = {}\n  store i32 %new, ptr %wanted\n  \
                 call void @llvm.x86.sse.ldmxcsr(ptr %wanted)\n",
                if flushes {
                    format!("or i32 %old, {X86_FLUSH}")
                } else {
                    format!("and i32 %old, {}", !X86_FLUSH as i32)
                }
            ),
            "  call void @llvm.x86.sse.ldmxcsr(ptr %saved)\n",
            "declare void @llvm.x86.sse.stmxcsr(ptr)\ndeclare void @llvm.x86.sse.ldmxcsr(ptr)\n",
        ),
        Architecture::AArch64 => (
            format!(
                "  %old = call i64 @llvm.aarch64.get.fpcr()\n  %new = {}\n  call void @llvm.aarch64.set.fpcr(i64 %new)\n",
                if flushes {
                    format!("or i64 %old, {ARM_FLUSH}")
                } else {
                    format!("and i64 %old, {}", !ARM_FLUSH as i64)
                }
            ),
            "  call void @llvm.aarch64.set.fpcr(i64 %old)\n",
            "declare i64 @llvm.aarch64.get.fpcr()\ndeclare void @llvm.aarch64.set.fpcr(i64)\n",
        ),
        _ => return plain(body),
    };
    // LLVM moves arithmetic across a change of mode, but not out of a call.
    let outer = plain(&format!("{set}  %status = call i32 @{symbol}.work{PARAMETERS}\n{restore}  ret i32 %status\n"));
    format!("define internal i32 @{symbol}.work{PARAMETERS} noinline nounwind {{\n{body}}}\n\n{outer}\n{declarations}")
}
