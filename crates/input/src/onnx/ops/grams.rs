//! `TfIdfVectorizer` on integers: each known n-gram is compared with the text at every start and skip.

use super::{OnnxOp, op};
use crate::onnx::element::Element;
use crate::onnx::emit::scalar::{ADD, EQUAL, LESS};
use crate::onnx::emit::{Emitter, Reduction, Tensor};
use crate::onnx::node::{Node, bail, ensure, missing};
use tilery_ir::Result;

pub const OPS: &[OnnxOp] = &[op("TfIdfVectorizer", 9, vectorize)
    .with("max_gram_length max_skip_count min_gram_length mode ngram_counts ngram_indexes pool_int64s weights")
    .limited("No strings. Its time grows with the size of the pool times the length of the text.")];

const MOST_FEATURES: i64 = 1 << 24;

/// How often each of `features` occurs in each row of `text`, by the `grams` of `length` tokens that count for `places`.
fn occurrences(
    e: &mut Emitter,
    text: &Tensor,
    [grams, places]: [&[i64]; 2],
    [length, features, skips]: [i64; 3],
) -> Result<Tensor> {
    // A feature's row says whether it has a gram, and then gives that.
    let width = length as usize + 1;
    let mut table = vec![0; features as usize * width];
    for (gram, &place) in grams.chunks(width - 1).zip(places) {
        let row = &mut table[place as usize * width..][..width];
        ensure!(row[0] == 0, "two n-grams of one length with the index {place} are not supported");
        row.copy_from_slice(&[&[1], gram].concat());
    }
    let table = e.int_table(&table, &[features, length + 1]);
    let steps = if length == 1 { 1.into() } else { e.at_most(&text.dims[1], &skips.saturating_add(1).into()) };
    let (dims, inner) = ([text.dims[0].clone(), features.into()], [steps, text.dims[1].clone()]);
    Ok(e.fold_points([&dims, &inner], Element::F32, Reduction::SUM, |p| {
        let (entry, position) =
            (|column| p.read_int(&table, &[p.at[1], p.int(column)]), |token| (p.at[2] + 1) * token + p.at[3]);
        let agree = (0..length).map(|token| p.read_int(text, &[p.at[0], position(token)]).is(EQUAL, entry(token + 1)));
        let is_found = p.all(agree) & entry(0).is(EQUAL, 1) & position(length - 1).is(LESS, p.size(&text.dims[1]));
        is_found.real(p.number(1.0), 0.0).to(Element::F32)
    }))
}

fn vectorize(e: &mut Emitter, n: &Node) -> Result<Tensor> {
    let x = n.input(0)?;
    ensure!(
        matches!(x.element, Element::Signed(_)) && matches!(x.rank(), 1 | 2),
        "it needs one or two axes of integers"
    );
    let list = |name| n.ints(name)?.ok_or_else(|| missing(name));
    let (pool, starts, places) = (list("pool_int64s")?, list("ngram_counts")?, list("ngram_indexes")?);
    let (lengths, skips) =
        (n.required_int("min_gram_length")?..=n.required_int("max_gram_length")?, n.required_int("max_skip_count")?);
    ensure!(
        skips >= 0 && places.iter().all(|place| (0..MOST_FEATURES).contains(place)),
        "a skip or an index is out of range"
    );
    let features = places.iter().max().map_or(0, |last| last + 1);
    let text = if x.rank() == 1 { e.with_unit_axes(x, &[0]) } else { x.clone() };
    let (mut counts, mut places) = (e.zeros(Element::F32, &[text.dims[0].clone(), features.into()]), &places[..]);
    for (length, (&start, end)) in
        (1..).zip(starts.iter().zip(starts.iter().skip(1).copied().chain([pool.len() as i64])))
    {
        let grams = pool.get(start as usize..end as usize).filter(|grams| grams.len() % length == 0);
        let Some((grams, (own, rest))) =
            grams.and_then(|grams| Some((grams, places.split_at_checked(grams.len() / length)?)))
        else {
            bail!("its pool, counts and indexes do not fit together");
        };
        places = rest;
        if lengths.contains(&(length as i64)) && !own.is_empty() {
            let found = occurrences(e, &text, [grams, own], [length as i64, features, skips])?;
            counts = e.combine(ADD, &counts, &found)?;
        }
    }
    let mode = n.choice("mode", &["TF", "IDF", "TFIDF"])?;
    let mut weights = n.floats("weights")?.filter(|_| mode != "TF").unwrap_or_default();
    weights.resize(features as usize, 1.0);
    let weights = e.float_table(&weights, &[features], Element::F32);
    let result =
        e.formula(&[&counts, &weights], Element::F32, |x| if mode == "IDF" { x[0].min(1.0) } else { x[0] } * x[1])?;
    Ok(e.reshape(&result, &counts.dims[2 - x.rank()..]))
}
