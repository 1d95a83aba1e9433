//! LLVM's back end converts a signed `i1` to +1, not -1. Its optimiser makes such conversions out of wider ones, so they
//! are replaced after that has run.

/// `None` if the IR has none.
pub fn select_signed_truths(text: &str) -> Option<String> {
    let changed = |line| as_select(line).unwrap_or_else(|| line.to_string()) + "\n";
    text.lines().any(|line| as_select(line).is_some()).then(|| text.lines().map(changed).collect())
}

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
    Some(format!("{result} = select {truth}, {ty} {}, {ty} zeroinitializer", minus_one?))
}
