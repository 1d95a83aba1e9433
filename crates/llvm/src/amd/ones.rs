//! LLVM 22's back end turns `x | -1` into `x` if it finds that word of ones only as it splits a wider constant.
//! The optimiser makes such constants too, so they are hidden after it has run.

use std::fmt::Write;

const ONES: &str = "call i32 asm \"\", \"=v,0\"(i32 -1) nounwind willreturn memory(none)";

/// What stands for an `or` that shows a word of ones.
pub(super) fn hide_words_of_ones(line: &str, number: usize) -> Option<String> {
    let (result, rest) = line.strip_prefix("  %")?.split_once(" = or ")?;
    let (first, rest) = rest.trim_start_matches("disjoint ").split_once(", ")?;
    let (ty, constant) = (first.split_once(" %")?.0, rest.split(", !").next()?.trim_end());
    let bytes = bytes_of(ty, constant)?;
    let (words, odd) = bytes.as_chunks::<4>();
    if !odd.is_empty() || words.len() < 2 || !words.contains(&[0xFF; 4]) {
        return None;
    }
    let (name, vector) = (format!("%ones.{number}"), format!("<{} x i32>", words.len()));
    let mut text = format!("  {name} = {ONES}\n  {name}.0 = bitcast {ty} {constant} to {vector}\n");
    let mut steps = 0;
    for place in (0..words.len()).filter(|&place| words[place] == [0xFF; 4]) {
        _ = writeln!(text, "  {name}.{} = insertelement {vector} {name}.{steps}, i32 {name}, i32 {place}", steps + 1);
        steps += 1;
    }
    _ = writeln!(text, "  {name}.all = bitcast {vector} {name}.{steps} to {ty}\n  %{result} = or {first}, {name}.all");
    Some(text)
}

/// Of an integer constant or a vector of them. A lane that is no number counts as zero.
fn bytes_of(ty: &str, constant: &str) -> Option<Vec<u8>> {
    let (lanes, element) = ty.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("1", ty));
    let bits = element.strip_prefix('i')?.parse().ok().filter(|bits: &usize| bits.is_multiple_of(8))?;
    let number = |lane: &str| lane.rsplit(' ').next().and_then(|last| last.parse::<i128>().ok()).unwrap_or(0);
    let numbers = constant.trim_end_matches(['>', ')']).split(", ").map(number).cycle().take(lanes.parse().ok()?);
    Some(numbers.flat_map(|number| number.to_le_bytes().into_iter().take(bits / 8)).collect()).filter(|_| bits <= 128)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_of_ones_are_hidden() {
        let places = |operands: &str| {
            let amended = hide_words_of_ones(&format!("  %y = or {operands}\n"), 0).unwrap_or_default();
            amended
                .lines()
                .filter(|line| line.contains("insertelement"))
                .flat_map(|line| line.chars().last())
                .collect::<String>()
        };
        assert_eq!(places("i64 %x, -100, !dbg !3"), "1");
        assert_eq!(places("disjoint <2 x i64> %x, splat (i64 4294967295)"), "02");
        assert_eq!(places("<4 x i16> %x, <i16 -1, i16 poison, i16 -1, i16 -1>"), "1");
        assert_eq!(["i32 %x, -1", "i64 %x, %z", "i64 %x, 255", "<64 x i1> %x, splat (i1 true)"].map(places), [""; 4]);
    }
}
