//! The scalar and memory decoders against LLVM's disassembler, for every opcode.

use crate::harness::{S_NOP, assemble, cpu_flag, tool};
use tilery_amdgpu_sim::{Arch, Device, identify};

/// Parts of the mnemonics that are not simulated. LLVM selects none without a call of its intrinsic.
const LEFT_OUT: [&str; 22] = [
    "_fork",
    "_join",
    "s_rfe",
    "s_setvskip",
    "s_setkill",
    "s_sendmsg",
    "s_cbranch_cdbg",
    "s_endpgm_",
    "s_scratch_",
    "s_store_",
    "s_buffer_store_",
    "s_atomic_",
    "s_buffer_atomic_",
    "s_atc_probe",
    "s_dcache_discard",
    "_format_",
    "ds_wrap",
    "ds_condxchg",
    "_addtid_",
    "ds_consume",
    "ds_append",
    "ds_gws_",
];

fn every_opcode() -> Vec<[u32; 2]> {
    // The first word, the opcode's first bit and its count, and the second word.
    let encodings = [
        (0x8000_0000, 23, 96, S_NOP),
        (0x8000_00ff, 23, 96, 0x1234),
        (0xb000_0000, 23, 29, S_NOP),
        (0xbe80_0000, 8, 64, S_NOP),
        (0xbf00_0000, 16, 32, S_NOP),
        (0xbf80_0000, 16, 40, S_NOP),
        (0xc000_0000, 18, 256, 0),
        (0xd800_0000, 17, 256, 0),
        (0xdc00_0000, 18, 128, 0),
        (0xdc00_4000, 18, 128, 0),
        (0xdc00_8000, 18, 128, 0),
        (0xe000_0000, 18, 128, 0),
    ];
    let opcodes =
        |(first, bit, count, second): (u32, u32, u32, u32)| (0..count).map(move |op| [first | op << bit, second]);
    encodings.into_iter().flat_map(opcodes).collect()
}

#[test]
fn mnemonics_and_lengths_are_llvms() {
    let candidates = every_opcode();
    let lines = candidates.iter().enumerate().map(|(at, [a, b])| format!("at{at}: .long {a}, {b}, {S_NOP}\n"));
    let body: String = lines.collect();
    for arch in [Arch::Gfx90a, Arch::Gfx942] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("code"), assemble(arch, &[&body])).unwrap();
        let listing = tool("llvm-objdump", &["-d", &cpu_flag(arch), "code"], folder.path());
        let lines: Vec<_> =
            listing.split(" <at").skip(1).filter(|part| part.lines().next().unwrap().ends_with(':')).collect();
        assert_eq!(lines.len(), candidates.len());
        for (words, part) in candidates.iter().zip(lines) {
            let (text, encoding) = part.lines().nth(1).unwrap().split_once("//").unwrap();
            let mnemonic = text.split_whitespace().next().unwrap();
            let length = encoding.split_whitespace().filter(|word| word.len() == 8 && !word.starts_with('<')).count();
            let is_simulated = mnemonic != ".long" && !LEFT_OUT.iter().any(|part| mnemonic.contains(part));
            let found = identify(words, arch);
            assert_eq!(found, is_simulated.then(|| (mnemonic.to_string(), length)), "{arch:?} {words:x?} {text}");
        }
    }
}

#[test]
fn gfx950_has_more_instructions() {
    let added = [
        ([0xd9c0_0000, 0], "ds_read_b64_tr_b4"),
        ([0xd9c2_0000, 0], "ds_read_b96_tr_b6"),
        ([0xd9c4_0000, 0], "ds_read_b64_tr_b8"),
        ([0xd9c6_0000, 0], "ds_read_b64_tr_b16"),
        ([0xddf4_8000, 0x7f_0000], "global_load_lds_dwordx4"),
        ([0xddf8_8000, 0x7f_0000], "global_load_lds_dwordx3"),
        ([0xe05d_0000, 0], "buffer_load_dwordx4"),
        ([0xe148_0000, 0], "buffer_atomic_pk_add_bf16"),
    ];
    for (words, mnemonic) in added {
        assert_eq!(identify(&words, Arch::Gfx950), Some((mnemonic.to_string(), 2)));
        assert_eq!(identify(&words, Arch::Gfx942), None, "{mnemonic}");
    }
}

#[test]
fn a_listing_tells_where_instructions_are_in_the_file() {
    let hsaco = assemble(Arch::Gfx942, &["s_mov_b32 s8, 0x12345; .long 0xffffffff; s_barrier", "s_nop 0"]);
    let listing = Device::new().load(&hsaco).unwrap().kernels[0].instructions();
    let lines: Vec<_> = listing[3..].iter().map(|line| (line.mnemonic.as_deref(), line.file_range.len())).collect();
    assert_eq!(lines, [(Some("s_mov_b32"), 8), (None, 4), (Some("s_barrier"), 4), (Some("s_endpgm"), 4)]);
    assert_eq!(hsaco[listing[5].file_range.clone()], 0xbf8a_0000u32.to_le_bytes());
    assert_eq!(listing[4].address - listing[3].address, 8);
}
