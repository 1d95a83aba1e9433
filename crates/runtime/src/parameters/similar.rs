//! Finds the key that was probably meant.

/// The fewest bytes to insert, remove or replace.
fn distance(first: &[u8], second: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=second.len()).collect();
    for (done, left) in first.iter().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], done + 1);
        for (index, right) in second.iter().enumerate() {
            let best = (diagonal + usize::from(left != right)).min(row[index].min(row[index + 1]) + 1);
            diagonal = std::mem::replace(&mut row[index + 1], best);
        }
    }
    row[second.len()]
}

/// Lower is closer. Case, separators and a prefix such as `model.` count for less than any misspelling.
fn closeness(wanted: &str, other: &str) -> Option<usize> {
    const LONGEST: usize = 256;
    let [wanted, other] = [wanted, other].map(|key| key.to_ascii_lowercase().replace(['_', '/', '-'], "."));
    let is_prefixed = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|prefix| prefix.ends_with('.'));
    if wanted == other || is_prefixed(&wanted, &other) || is_prefixed(&other, &wanted) {
        return Some(usize::from(wanted != other));
    }
    // Another layer's weight is no misspelling.
    let digits = |key: &str| key.bytes().filter(u8::is_ascii_digit).collect::<Vec<u8>>();
    let allowed = (wanted.len() / 3).min(3);
    if wanted.len() > LONGEST || wanted.len().abs_diff(other.len()) > allowed || digits(&wanted) != digits(&other) {
        return None;
    }
    Some(distance(wanted.as_bytes(), other.as_bytes())).filter(|&edits| edits <= allowed).map(|edits| edits + 1)
}

pub fn nearest<'a>(wanted: &str, keys: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    keys.filter_map(|key| Some((closeness(wanted, key)?, key))).min().map(|(_, key)| key)
}

#[test]
fn near_misses_are_found_and_other_layers_are_not() {
    let keys = ["model.layers.1.q_proj.weight", "layers.1.k_proj.weight", "Bias", "weigth", "x"];
    let nearest = |wanted| nearest(wanted, keys.into_iter());
    assert_eq!(nearest("layers.1.q_proj.weight"), Some(keys[0]));
    assert_eq!(nearest("net/layers/1/k_proj/weight"), Some(keys[1]));
    assert_eq!([nearest("bias"), nearest("weighth")], [Some("Bias"), Some("weigth")]);
    assert_eq!([nearest("layers.2.k_proj.weight"), nearest("y")], [None, None]);
}
