//! The decoder against LLVM's disassembler, and on words that are no instructions.

use super::{llvm, random_numbers};
use std::collections::BTreeSet;
use tilery_amdgpu_sim::wave::{AGPR0, EXEC, REGISTERS, Registers, VCC, VGPR0, Wave};
use tilery_amdgpu_sim::{Arch, valu};

/// Parts of the names of the instructions that are not simulated.
const LEFT_OUT: [&str; 8] =
    ["smfmac", "cube", "qsad", "msad", "cvt_sr_", "screen_partition", "exp_legacy", "log_legacy"];

/// Every opcode of every encoding, with several kinds of operands.
fn candidates() -> Vec<[u32; 2]> {
    let mut candidates = Vec::new();
    let vop2 = (0..0x3e).map(|opcode| opcode << 25 | 8 << 17 | 32 << 9);
    let vopc = (0..0x100).map(|opcode| 0x3e << 25 | opcode << 17 | 32 << 9);
    let vop1 = (0..0x100).map(|opcode| 0x3f << 25 | 8 << 17 | opcode << 9);
    for word in vop2.chain(vopc).chain(vop1) {
        let sdwa = [0x0605_0610, 0x0005_0610, 0x8682_8610].map(|extra| [word | 249, extra]);
        let dpp = [0xff00_b110, 0xff01_5110].map(|extra| [word | 250, extra]);
        candidates.extend(
            [[word & 0xfe01_fe00, 0], [word | 272, 0], [word | 4, 0], [word | 255, 0x1234]]
                .into_iter()
                .chain(sdwa)
                .chain(dpp),
        );
    }
    let operands =
        [[272, 288, 320], [272, 288, 0], [272, 0, 0], [272, 288, 4], [272, 4, 0], [4, 6, 0], [272, 288, 128]];
    for sources in operands.map(|[first, second, third]| first | second << 9 | third << 18) {
        for opcode in 0..0x380 {
            candidates.extend([0, 2 << 8].map(|carry| [0xd000_0008 | opcode << 16 | carry, sources]));
        }
        for opcode in 0..0x80 {
            let is_matrix = opcode >= 0x3e && !matches!(opcode, 0x58 | 0x59);
            let forms: &[[u32; 2]] =
                if is_matrix { &[[0, 0], [1 << 15, 1 << 27], [0, 2 << 27]] } else { &[[1 << 14, 3 << 27]] };
            candidates.extend(forms.iter().map(|[low, high]| [0xd380_0080 | opcode << 16 | low, sources | high]));
        }
    }
    candidates
}

/// The registers that an operand such as `-|v[2:3]|` names.
fn registers_named(operand: &str) -> Registers {
    let name = operand.trim_matches(['-', '|', ',']);
    let file = match name.as_bytes()[0] {
        _ if name == "vcc" => return VCC..VCC + 2,
        b's' => 0,
        b'v' => VGPR0,
        b'a' => AGPR0,
        _ => return 0..0,
    };
    let numbers: Option<Vec<u16>> =
        name[1..].trim_matches(['[', ']']).split(':').map(|text| text.parse().ok()).collect();
    numbers.map_or(0..0, |numbers| file + numbers[0]..file + numbers[numbers.len() - 1] + 1)
}

/// What an instruction in LLVM's syntax reads and writes.
fn expected_registers(name: &str, operands: &[Registers]) -> [BTreeSet<u16>; 2] {
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let results = if has(&["_co_", "div_scale", "mad_u64", "mad_i64", "swap"]) { 2 } else { operands.len().min(1) };
    let (written, read) = operands.split_at(results);
    let [mut reads, mut writes] = [read, written].map(|all| all.iter().cloned().flatten().collect::<BTreeSet<_>>());
    let merges = ["v_fma_f16", "v_mad_f16", "v_mad_u16", "v_mad_i16", "v_div_fixup_f16", "v_add_i16", "v_sub_i16"];
    if merges.contains(&name)
        || has(&["mac_", "c_f32_f16", "c_i32_i", "accum", "swap", "mixlo", "mixhi", "8_f32"])
            && !has(&["mfma", "pk_u8"])
        || has(&["min3", "max3", "med3"]) && name.ends_with("16")
    {
        reads.extend(&writes);
    }
    if has(&["div_fmas"]) {
        reads.extend(VCC..VCC + 2);
    }
    if has(&["cmpx"]) {
        writes.extend(EXEC..EXEC + 2);
    }
    [reads, writes]
}

#[test]
fn every_opcode_decodes_as_llvm_says() {
    let candidates = candidates();
    for arch in llvm::ARCHES {
        let (mut ours, mut theirs, mut differences) = (BTreeSet::new(), BTreeSet::new(), Vec::new());
        for (words, listed) in candidates.iter().zip(llvm::disassemble(arch, &candidates)) {
            let decoded = valu::decode(words, arch);
            ours.extend(decoded.as_ref().map(valu::Instruction::mnemonic));
            let Some((text, length)) = listed.filter(|(text, _)| !LEFT_OUT.iter().any(|part| text.contains(part)))
            else {
                continue;
            };
            let mut parts = text.split_whitespace();
            let name = ["_e32", "_e64", "_sdwa", "_dpp"]
                .iter()
                .fold(parts.next().unwrap(), |name, end| name.trim_end_matches(end));
            theirs.insert(name.to_string());
            let operands: Vec<_> = parts.map(registers_named).collect();
            let mut expected = expected_registers(name, &operands);
            if name == "v_pk_mov_b32" {
                expected[0] = operands[1..3].iter().filter_map(|pair| pair.clone().next()).collect();
            }
            let found = decoded.map(|decoded| {
                let registers = [decoded.reads(), decoded.writes()].map(|all| all.into_iter().flatten().collect());
                (decoded.mnemonic(), decoded.words(), registers)
            });
            if found != Some((name.to_string(), length, expected)) {
                differences.push(format!("{words:08x?} {text}: {found:?}"));
            }
        }
        assert!(differences.is_empty(), "{arch:?}:\n{}", differences.join("\n"));
        assert!(theirs.len() > 450, "LLVM knew only {} instructions", theirs.len());
        assert_eq!(ours.difference(&theirs).collect::<Vec<_>>(), Vec::<&String>::new(), "{arch:?} has none of these");
    }
}

#[test]
fn any_words_are_refused_or_run() {
    let mut random = random_numbers();
    for arch in Arch::ALL {
        let (mut wave, mut decoded) = (Wave::new(arch), 0);
        for round in 0..30_000 {
            let mut words = [(); 4].map(|()| random() as u32);
            match round % 4 {
                0 => words[0] >>= 1,
                1 => words[0] = words[0] >> 1 & !0x1ff | (249 + (words[2] & 1)),
                2 => words[0] = words[0] >> 6 | 0xd000_0000,
                _ => words[0] = words[0] >> 9 | 0xd380_0000,
            }
            let Some(instruction) = valu::decode(&words, arch) else { continue };
            assert!(valu::decode(&words[..instruction.words() - 1], arch).is_none(), "{words:08x?} was cut short");
            assert!(instruction.writes().iter().all(|registers| usize::from(registers.end) <= REGISTERS));
            for register in instruction.reads().into_iter().flatten() {
                match register {
                    VGPR0.. => wave.vector_mut(register).fill_with(|| (random() as i32 >> (random() % 32)) as u32),
                    _ => wave.sgprs[usize::from(register)] = random() as u32,
                }
            }
            wave.mode = random() as u32;
            wave.set_exec(random());
            instruction.execute(&mut wave);
            decoded += 1;
        }
        assert!(decoded > 5000, "only {decoded} were instructions");
    }
}
