//! Instructions that LLVM's back end gets wrong. Its optimiser makes them too, so they are replaced after that has run.

use std::fmt::Write;

pub fn replacement(line: &str, number: usize) -> Option<String> {
    as_select(line.trim_end()).or_else(|| as_single_bytes(line.trim_end(), number))
}

/// LLVM 19 loads 16 bytes at once whatever their alignment. It joins single ones again only as far as that allows.
fn as_single_bytes(line: &str, number: usize) -> Option<String> {
    let (result, rest) = line.split_once(" = load <")?;
    let (lanes, rest) = rest.split_once(" x i8>, ")?;
    let (start, rest) = rest.rsplit_once(", align ")?;
    let (lanes, alignment): (usize, usize) = (lanes.parse().ok()?, rest.split(',').next()?.parse().ok()?);
    if lanes < 16 || alignment >= 16 {
        return None;
    }
    let pointer = start.split_inclusive(')').next().filter(|_| start.starts_with("ptr addrspace(")).unwrap_or("ptr");
    let (mut text, mut vector) = (String::new(), "poison".to_string());
    for lane in 0..lanes {
        let (name, alignment) = (format!("%bytes.{number}.{lane}"), 1 << (alignment | lane).trailing_zeros());
        let next = if lane + 1 == lanes { result.trim_start() } else { &name };
        _ = writeln!(text, "  {name}.address = getelementptr i8, {start}, i32 {lane}");
        _ = writeln!(text, "  {name}.byte = load i8, {pointer} {name}.address, align {alignment}");
        _ = writeln!(text, "  {next} = insertelement <{lanes} x i8> {vector}, i8 {name}.byte, i32 {lane}");
        vector = name;
    }
    Some(text)
}

/// A signed `i1` would become +1.
fn as_select(line: &str) -> Option<String> {
    let (result, rest) = line.split_once(" = sitofp ")?;
    let (truth, ty) = rest.rsplit_once(" to ")?;
    let ty = ty.split(',').next()?;
    let minus_one = match ty.strip_suffix('>').and_then(|vector| vector.split_once(" x ")) {
        Some((lanes, element)) => {
            truth.starts_with(&format!("{lanes} x i1> ")).then(|| format!("splat ({element} -1.0)"))
        }
        None => truth.starts_with("i1 ").then(|| "-1.0".into()),
    };
    Some(format!("{result} = select {truth}, {ty} {}, {ty} zeroinitializer\n", minus_one?))
}
