//! Runs the program on the decoder that tiny/make.py wrote, and compares its replies with NumPy's.

use serde_json::Value;
use std::io::{Seek, Write};
use std::process::{Command, Output};
use std::sync::LazyLock;
use tilery::CompileOptions;

const TINY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tiny");

static EXPECTED: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(include_str!("tiny/expected.json")).unwrap());
static MODULE: LazyLock<Vec<u8>> =
    LazyLock::new(|| compile(&CompileOptions::default().state("past_key_values.*", "present.*")));

fn compile(options: &CompileOptions) -> Vec<u8> {
    tilery::compile(format!("{TINY}/model.onnx"), options).unwrap()
}

fn run_module(module: &[u8], arguments: &[&str], input: &str) -> Output {
    let (mut file, mut stdin) = (tempfile::NamedTempFile::new().unwrap(), tempfile::tempfile().unwrap());
    file.write_all(module).unwrap();
    stdin.write_all(input.as_bytes()).unwrap();
    stdin.rewind().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_generate"));
    command.arg(file.path()).arg(format!("{TINY}/tokenizer.json")).arg("--threads=1");
    command.args(["--system", EXPECTED["system"].as_str().unwrap()]).args(arguments).stdin(stdin).output().unwrap()
}

fn run(arguments: &[&str], input: &str) -> [String; 2] {
    let output = run_module(&MODULE, arguments, input);
    let printed = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{}", printed[1]);
    printed
}

fn replies(arguments: &[&str], input: &str) -> Vec<Value> {
    let [lines, _] = run(&[arguments, &["--json"]].concat(), input);
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn column(records: &[Value], key: &str) -> Vec<Value> {
    records.iter().map(|record| record[key].clone()).collect()
}

fn expected(key: &str) -> Vec<Value> {
    column(EXPECTED["turns"].as_array().unwrap(), key)
}

fn lines(key: &str) -> String {
    expected(key).iter().map(|text| format!("{}\n", text.as_str().unwrap())).collect()
}

fn ids(list: &Value) -> Vec<String> {
    list.as_array().unwrap().iter().map(Value::to_string).collect()
}

fn limit() -> String {
    format!("--max-tokens={}", EXPECTED["max_tokens"])
}

#[test]
fn streams_whole_characters_and_reports_speeds() {
    let [text, speeds] = run(&[&limit()], &format!("\n{}", lines("message")));
    assert_eq!(text, lines("text"));
    assert!(speeds.starts_with(&format!("[prompt: {} tokens, ", ids(&expected("history")[0]).len())), "{speeds}");
}

#[test]
fn each_turn_feeds_only_what_the_cache_lacks() {
    let replies = replies(&[&limit()], &lines("message"));
    assert_eq!(column(&replies, "tokens"), expected("tokens"));
    let mut fed = Vec::new();
    for (reply, history) in replies.iter().zip(expected("history")) {
        fed.extend(ids(&reply["prompt"]));
        assert_eq!(fed, ids(&history));
        fed.extend_from_slice(&ids(&reply["tokens"])[..reply["steps"].as_u64().unwrap() as usize]);
    }
}

#[test]
fn a_whole_history_in_an_emptied_cache_gives_the_same_reply() {
    let histories: String = expected("history").iter().map(|history| ids(history).join(" ") + "\n").collect();
    assert_eq!(column(&replies(&[&limit(), "--ids", "--forget"], &histories), "tokens"), expected("tokens"));
}

#[test]
fn the_end_token_can_be_ignored_and_cannot_be_typed() {
    let mut through_the_end = ids(&expected("tokens")[0]);
    through_the_end.push("1".into());
    let reply = &replies(&["--ignore-end", "--max-tokens=20"], lines("message").lines().next().unwrap())[0];
    assert_eq!(ids(&reply["tokens"]).len(), 20);
    assert!(ids(&reply["tokens"]).starts_with(&through_the_end));

    let reply = &replies(&["--raw", "--max-tokens=1", "<|im_end|>"], "")[0];
    assert_eq!(ids(&reply["prompt"]).len(), "<|im_end|>".len());
}

#[test]
fn sampling_follows_the_seed_and_the_softmax() {
    const DRAWS: usize = 1000;
    let draw = |seed, count| {
        let flags = ["--temperature=2", seed, "--max-tokens=1", "--ignore-end", "--forget"];
        let messages = format!("{}\n", expected("message")[0].as_str().unwrap()).repeat(count);
        column(&replies(&flags, &messages), "tokens")
    };
    let drawn = draw("--seed=1", DRAWS);
    assert_eq!(drawn[..20], draw("--seed=1", 20));
    assert_ne!(drawn[..20], draw("--seed=2", 20));
    for (token, chance) in EXPECTED["first_chances_at_2"].as_array().unwrap().iter().enumerate() {
        let share = drawn.iter().filter(|tokens| tokens[0] == token).count() as f64 / DRAWS as f64;
        assert!((share - chance.as_f64().unwrap()).abs() < 0.04, "token {token}: {share}, not {chance}");
    }
}

#[test]
fn mistakes_are_explained() {
    let without_state = compile(&CompileOptions::default());
    for (module, arguments, advice) in [
        (&without_state, ["--raw", "hi"], "compile it with --state="),
        (&MODULE, ["--ids", "1 two"], "'two' is not a token id"),
        (&MODULE, ["--ids", "1000"], "out of range"),
        (&MODULE, ["--raw", ""], "an empty message"),
    ] {
        let output = run_module(module, &arguments, "");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(advice), "{message}");
    }
}
