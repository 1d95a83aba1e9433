//! Which partition holds which tile of a tensor, read from XLA's and Shardy's spellings of a sharding.

use super::grid::MOST_RANKS;

pub(super) struct Tiling {
    /// The tiles along each axis of the tensor.
    pub counts: Vec<i64>,
    /// The partitions, tile by tile in row-major order. Those that hold copies of one tile are adjacent.
    pub devices: Vec<i64>,
}

/// Strings with their quotes, words, numbers, and single marks.
fn tokens(mut text: &str) -> Vec<&str> {
    let (mut tokens, is_word) = (Vec::new(), |c: char| c.is_alphanumeric() || "_.$-".contains(c));
    while let Some(first) = text.chars().next() {
        let end = match first {
            '"' => text[1..].find('"').map(|end| end + 2),
            _ if is_word(first) => text.find(|c| !is_word(c)),
            _ => Some(first.len_utf8()),
        };
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        tokens.extend(Some(token).filter(|_| !first.is_whitespace()));
        text = rest;
    }
    tokens
}

/// The items between the first `open` and its match.
fn list<'a, 'b>(tokens: &'a [&'b str], open: &str) -> Option<Vec<&'a [&'b str]>> {
    let mut start = tokens.iter().position(|&token| token == open)? + 1;
    let (mut items, mut depth) = (Vec::new(), 0);
    for (at, &token) in tokens.iter().enumerate().skip(start) {
        match token {
            "<" | "(" | "[" | "{" => depth += 1,
            ">" | ")" | "]" | "}" if depth > 0 => depth -= 1,
            "," if depth == 0 => items.push(&tokens[std::mem::replace(&mut start, at + 1)..at]),
            ">" | ")" | "]" | "}" => {
                items.extend((start < at).then(|| &tokens[start..at]));
                return Some(items);
            }
            _ => {}
        }
    }
    None
}

fn numbers(tokens: &[&str], open: &str) -> Option<Vec<i64>> {
    list(tokens, open)?.iter().map(|item| item.last()?.parse().ok()).collect()
}

fn after<'a, 'b>(tokens: &'a [&'b str], token: &str) -> Option<&'a [&'b str]> {
    Some(&tokens[tokens.iter().position(|&found| found == token)? + 1..])
}

fn device_count(sizes: &[i64]) -> Option<i64> {
    sizes.iter().try_fold(1i64, |all, &size| all.checked_mul(size).filter(|all| (1..=MOST_RANKS).contains(all)))
}

fn is_permutation(list: &[i64], count: i64) -> bool {
    let mut sorted = list.to_vec();
    sorted.sort_unstable();
    sorted.into_iter().eq(0..count)
}

/// The row-major positions of a grid, visited with its axes in this order.
fn transposed(sizes: &[i64], order: &[i64]) -> Option<Vec<i64>> {
    device_count(sizes).filter(|_| is_permutation(order, sizes.len() as i64))?;
    Some(order.iter().fold(vec![0], |starts, &axis| {
        let (size, stride) = (sizes[axis as usize], sizes[axis as usize + 1..].iter().product::<i64>());
        starts.iter().flat_map(|start| (0..size).map(move |index| start + index * stride)).collect()
    }))
}

/// The name of the mesh, and the text, of each sharding in `<[<@mesh, [{"x"}, {}]>, ..]>`.
pub(super) fn each_shardy(text: &str) -> Option<Vec<(Option<String>, String)>> {
    let name = |item: &[&str]| Some(after(item.get(..3)?, "@")?.first()?.trim_matches('"').to_string());
    Some(list(&tokens(text), "[")?.into_iter().map(|item| (name(item), item.join(" "))).collect())
}

impl Tiling {
    /// Reads `{replicated}`, `{devices=[2,2]0,2,1,3}` or `{devices=[2,1,2]<=[2,2]T(1,0) last_tile_dim_replicate}`.
    pub fn of_xla(text: &str, rank: usize) -> Option<Self> {
        let tokens = tokens(text);
        let Some(rest) = after(&tokens, "devices") else {
            let is_whole = ["replicated", "manual", "maximal"].contains(tokens.get(1)?);
            return is_whole.then(|| Self { counts: vec![1; rank], devices: vec![0] });
        };
        let (counts, rest) = (numbers(rest, "[")?, after(rest, "]")?);
        let devices = if rest.first() == Some(&"<") {
            let sizes = numbers(rest, "[")?;
            transposed(&sizes, &numbers(rest, "(").unwrap_or((0..sizes.len() as i64).collect()))?
        } else {
            rest.iter().filter(|&&token| token != ",").map_while(|token| token.parse().ok()).collect()
        };
        is_permutation(&devices, device_count(&counts)?).then_some(Self { counts: counts.get(..rank)?.into(), devices })
    }

    /// Only the `manual` axes cut a tensor. `mesh` is as in `<["x"=2, "y"=2], device_ids=[3, 2, 1, 0]>`.
    pub fn of_shardy(sharding: &str, mesh: Option<&str>, manual: &[&str]) -> Option<Self> {
        let sharding = tokens(sharding);
        let parts = list(&sharding, "<")?;
        let mesh = mesh.map_or(parts.first()?.to_vec(), tokens);
        let (axes, sizes) = (list(&mesh, "[")?, numbers(&mesh, "[")?);
        let (mut counts, mut order) = (Vec::new(), Vec::new());
        for dimension in list(parts.get(1)?, "[")? {
            let names = list(dimension, "{")?.into_iter().filter_map(|axis| axis.first());
            let cutting = names.filter(|name| manual.contains(&name.trim_matches('"')));
            let cutting = cutting.map(|name| axes.iter().position(|axis| axis.first() == Some(name)));
            let cutting = cutting.collect::<Option<Vec<_>>>()?;
            counts.push(device_count(&cutting.iter().map(|&axis| sizes[axis]).collect::<Vec<_>>())?);
            order.extend(cutting.into_iter().map(|axis| axis as i64));
        }
        let others: Vec<i64> = (0..sizes.len() as i64).filter(|axis| !order.contains(axis)).collect();
        let places = transposed(&sizes, &[order, others].concat())?;
        let devices = match after(&mesh, "device_ids").and_then(|rest| numbers(rest, "[")) {
            Some(ids) if places.len() > 1 => {
                places.iter().map(|&at| ids.get(at as usize).copied()).collect::<Option<_>>()?
            }
            _ => places,
        };
        is_permutation(&devices, devices.len() as i64).then_some(Self { counts, devices })
    }

    /// How far apart in `devices` the neighbours along `axis` are.
    fn stride(&self, axis: usize) -> usize {
        self.devices.len() / self.counts[..=axis].iter().product::<i64>() as usize
    }

    /// The partitions that differ only in their tile along `axis`, in the order of those tiles.
    pub fn groups(&self, axis: usize) -> Vec<Vec<i64>> {
        let stride = self.stride(axis);
        let blocks = self.devices.chunks(stride * self.counts[axis] as usize);
        blocks
            .flat_map(|block| (0..stride).map(|start| block[start..].iter().copied().step_by(stride).collect()))
            .collect()
    }
}
