//! A module as text: a line for each instruction, with its words in hexadecimal and, as a comment, their meaning.

use rspirv::binary::{Assemble, Disassemble};
use rspirv::dr::Module;
use rspirv::spirv::MAGIC_NUMBER;

pub fn write(module: &Module) -> String {
    let line = |words: Vec<u32>, meaning: String| {
        let words: Vec<String> = words.iter().map(|word| format!("{word:x}")).collect();
        format!("{} ; {meaning}", words.join(" "))
    };
    let header = module.header.iter().map(|header| line(header.assemble(), "SPIR-V".into()));
    let instructions = module.all_inst_iter().map(|it| line(it.assemble(), it.disassemble()));
    header.chain(instructions).collect::<Vec<_>>().join("\n")
}

pub fn read(text: &str) -> Result<Vec<u32>, String> {
    let spellings = text.lines().flat_map(|line| line.split(';').next().unwrap_or_default().split_whitespace());
    let word = |text| u32::from_str_radix(text, 16).map_err(|_| format!("'{text}' is not a word in hexadecimal"));
    let words = spellings.map(word).collect::<Result<Vec<_>, _>>()?;
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err(format!("a listing of SPIR-V must start with the word {MAGIC_NUMBER:x}"));
    }
    Ok(words)
}
