//! Edits that leave most of a file readable, so that they reach the checks behind its parser.

use fastrand::Rng;

const NUMBERS: &[&str] = &["0", "1", "2", "3", "-1", "4294967296", "9223372036854775807"];
/// Binary formats keep their tables at the start.
const HEADER_BYTES: usize = 2048;

/// Overwrites a few bytes in a row, or cuts the file short.
pub fn bytes(file: &mut Vec<u8>, rng: &mut Rng) {
    let end = if rng.bool() { file.len().min(HEADER_BYTES) } else { file.len() };
    let Some(place) = rng.choice(0..end) else { return };
    let (byte, count) = match rng.u8(..16) {
        0 => return file.truncate(place),
        1..4 => (0, rng.usize(1..9)),
        4..7 => (0xff, rng.usize(1..9)),
        7..10 => (rng.u8(..), rng.usize(1..9)),
        _ => (rng.u8(..), 1),
    };
    file[place..].iter_mut().take(count).for_each(|old| *old = byte);
}

/// Small numbers after the tags of protobuf's integer fields are mostly sizes, axes and types.
pub fn protobuf_numbers(file: &mut Vec<u8>, rng: &mut Rng) {
    let is_number = |at: &usize| matches!(file[at - 1], 0x08 | 0x10 | 0x18 | 0x38 | 0x40) && file[*at] < 0x20;
    let numbers: Vec<usize> = (1..file.len()).filter(is_number).collect();
    match rng.choice(numbers) {
        Some(place) if rng.u8(..8) > 0 => file[place] = rng.u8(..10),
        _ => bytes(file, rng),
    }
}

/// Mostly swaps a word for one that starts alike, so that the text often still parses.
pub fn words(text: &mut Vec<u8>, rng: &mut Rng) {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"%@^#!_.".contains(byte);
    let mut words: Vec<&[u8]> = text.chunk_by(|a, b| in_word(a) && in_word(b)).collect();
    let kind = rng.u8(..8);
    let is_word = |at: &usize| words[*at].len() > 1 || words[*at][0].is_ascii_alphanumeric();
    let places: Vec<usize> = (0..words.len()).filter(|at| kind == 0 || is_word(at)).collect();
    let Some(at) = rng.choice(places) else { return };
    let choices: Vec<&[u8]> = match kind {
        0 => vec![b""],
        1 => words.clone(),
        _ if words[at].iter().all(u8::is_ascii_digit) => NUMBERS.iter().map(|number| number.as_bytes()).collect(),
        _ => words.iter().copied().filter(|word| word[0] == words[at][0]).collect(),
    };
    words[at] = choices[rng.usize(..choices.len())];
    *text = words.concat();
}
