//! Suggests `--state` for a model that passes a cache in and out.

use tilery_ir::{Attr, Module, Traits};

/// Only if every input like `past...` has an output like `present...` with the same ending.
pub fn suggest(inputs: &[&str], outputs: &[&str]) -> Option<String> {
    let input = inputs.iter().find(|name| name.starts_with("past"))?;
    let output = outputs.iter().find(|name| name.starts_with("present"))?;
    let ending = input.char_indices().map(|(at, _)| &input[at..]).find(|ending| output.ends_with(ending));
    let ending = ending.unwrap_or_default().trim_start_matches(|letter: char| letter.is_alphabetic());
    let ending = ending.strip_prefix(['.', '_']).unwrap_or(ending);
    let (from, to) = (input.strip_suffix(ending)?, output.strip_suffix(ending)?);
    let mut endings = inputs.iter().filter_map(|name| name.strip_prefix(from));
    let is_paired = endings.all(|ending| outputs.contains(&format!("{to}{ending}").as_str()));
    is_paired.then(|| format!("--state='{from}*={to}*' keeps the cache inside the module"))
}

/// For a program that has been through every phase.
pub fn suggest_for(Module { ir, root }: &Module) -> Option<String> {
    let modules = ir.iter_ops(ir.body(*root)).filter(|&op| ir.has(op, Traits::SYMBOL_TABLE));
    modules.flat_map(|module| ir.iter_ops(ir.body(module))).find_map(|function| {
        let reflection = ir.attr(function, "iree.reflection").and_then(Attr::as_dict)?;
        let names = |side: &str| -> Vec<&str> {
            (0..).map_while(|index| reflection.str(&format!("tilery.{side}.{index}.name"))).collect()
        };
        suggest(&names("input"), &names("output"))
    })
}

#[test]
fn the_pattern_follows_the_names() {
    let pattern = |inputs: &[&str], outputs: &[&str]| Some(suggest(inputs, outputs)?.split('\'').nth(1)?.to_string());
    let found = pattern(&["ids", "past_key_values.0.key"], &["logits", "present.0.key"]);
    assert_eq!(found.unwrap(), "past_key_values.*=present.*");
    assert_eq!(pattern(&["past_0", "past_1"], &["present_0", "present_1"]).unwrap(), "past_*=present_*");
    assert_eq!(pattern(&["past"], &["present"]).unwrap(), "past*=present*");
    assert_eq!(pattern(&["past_0", "past_1"], &["present_0"]), None);
    assert_eq!(pattern(&["pasta"], &["y"]), None);
}
