//! Lays out the facts of a module for people.

use crate::cli::call::counted;
use crate::cli::params::size_text;
use serde_json::Value;

/// Kernels, parameters and state can have hundreds of entries.
const MOST_ENTRIES: usize = 12;
const UNKNOWN: &str = "not recorded";

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| if value.is_null() { UNKNOWN.into() } else { value.to_string() }, String::from)
}

fn size(value: &Value) -> String {
    size_text(value.as_u64().unwrap_or_default().into())
}

fn each(list: &Value, line: impl Fn(&Value) -> String) -> Vec<String> {
    list.as_array().into_iter().flatten().map(line).collect()
}

fn optional(entry: &Value) -> &'static str {
    if entry["optional"] == true { ", optional" } else { "" }
}

fn shortened(mut entries: Vec<String>) -> Vec<String> {
    if entries.len() > MOST_ENTRIES {
        let rest = format!("and {} more, which --json lists", entries.len() - (MOST_ENTRIES - 1));
        entries.splice(MOST_ENTRIES - 1.., [rest]);
    }
    entries
}

fn parameter(entry: &Value) -> String {
    let scope = entry["scope"].as_str().filter(|scope| !scope.is_empty()).map(|scope| format!(", scope {scope}"));
    let (name, ty) = (text(&entry["name"]), entry["type"].as_str().unwrap_or("(no type)"));
    format!("{name}: {ty}, {}{}", text(&entry["access"]), scope.unwrap_or_default())
}

/// They hold the module's text as it is.
pub fn lines(facts: &Value) -> Vec<String> {
    let (compiler, target, sizes) = (&facts["compiler"], &facts["target"], &facts["sizes"]);
    let [name, version, bytecode] = ["name", "version", "bytecode_version"].map(|key| text(&facts[key]));
    let parts = ["weights", "kernels", "bytecode", "other"].map(|part| format!("{part} {}", size(&sizes[part])));
    let kernels = each(&facts["executables"], |one| {
        format!("{} ({})", one["format"].as_str().unwrap_or("ELF"), size(&one["bytes"]))
    });
    let features = target["features"].is_array().then(|| each(&target["features"], text).join(" "));
    let [global_bytes, global_refs] = ["bytes", "refs"].map(|key| facts["globals"][key].as_u64().unwrap_or(0) as usize);
    let gpus = each(&facts["gpus"], text).join(", ");
    let header = [
        ("Module", format!("{name}, version {version}, bytecode {bytecode}")),
        ("Compiler", compiler["version"].as_str().map_or(UNKNOWN.into(), |version| format!("Tilery {version}"))),
        ("Flags", text(&compiler["flags"])),
        ("Target", if gpus.is_empty() { text(&target["architecture"]) } else { gpus.clone() }),
        ("CPU features", features.unwrap_or(UNKNOWN.into())),
        ("Kernels", shortened(kernels).join(", ")),
        ("Size", format!("{}: {}", size(&sizes["file"]), parts.join(", "))),
        ("Globals", format!("{}, {}", counted(global_bytes, "byte"), counted(global_refs, "ref"))),
    ];
    let choice = &facts["choice"];
    let mark = format!(" (chosen on {})", choice["gpu"].as_str().unwrap_or("this CPU"));
    let variants = each(&facts["variants"], |one| {
        format!("{}{}", text(&one["name"]), if one["chosen_here"] == true { &mark } else { "" })
    });
    let applies = |(label, _): &&(&str, String)| match *label {
        "Target" => variants.is_empty(),
        "CPU features" => variants.is_empty() && gpus.is_empty(),
        _ => true,
    };
    let row = |(label, value): &(&str, String)| format!("{label:14}{}", if value.is_empty() { "none" } else { value });
    let mut lines: Vec<String> = header.iter().filter(applies).map(row).collect();

    let mut section = |title: &str, entries: Vec<String>| {
        if !entries.is_empty() {
            lines.extend([String::new(), title.into()]);
            lines.extend(entries.iter().map(|entry| format!("  {entry}")));
        }
    };
    section("Variants", variants);
    let refusal = choice["error"].as_str().unwrap_or_default().lines().map(String::from);
    section("Passed over", each(&choice["passed_over"], text).into_iter().chain(refusal).collect());
    section("Functions", each(&facts["functions"], |function| text(&function["signature"])));
    match super::gpu::lines(&facts["executables"]) {
        kernels if kernels.is_empty() => section("Kernel names", shortened(each(&facts["kernels"], text))),
        kernels => section("GPU kernels", shortened(kernels)),
    }
    section("Microkernels", each(&facts["microkernels"], text));
    let parameters = &facts["parameters"];
    section(
        "Parameters",
        if parameters.is_null() { vec![UNKNOWN.into()] } else { shortened(each(parameters, parameter)) },
    );
    let global = |global: &Value| format!("{}: {}", text(&global["name"]), text(&global["type"]));
    section("State", shortened(each(&facts["state"], global)));
    let dependency =
        |on: &Value| format!("{}, version {} or later{}", text(&on["name"]), on["minimum_version"], optional(on));
    section("Dependencies", each(&facts["dependencies"], dependency));
    let import = |one: &Value| format!("{}{}{}", text(&one["name"]), text(&one["signature"]), optional(one));
    section("Imports", each(&facts["imports"], import));
    lines
}
