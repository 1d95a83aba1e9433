//! Chats with a language model. README.md has the commands.

mod chat;
mod decoder;

use clap::Parser;
use decoder::Decoder;
use std::io::{self, IsTerminal, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;
use tilery_runtime::{Module, Options};
use tokenizers::{DecodeOptions, Tokenizer};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Chats with a language model that was compiled with --state
#[derive(Parser)]
struct Arguments {
    /// The compiled model
    module: PathBuf,
    /// Its tokenizer.json
    tokenizer: PathBuf,
    /// One for each turn [default: the lines of standard input]
    messages: Vec<String>,
    /// A file with weights that the module does not hold
    #[arg(long, value_name = "FILE")]
    parameters: Vec<PathBuf>,
    /// The message that opens the chat
    #[arg(long, value_name = "TEXT", default_value = chat::SYSTEM)]
    system: String,
    /// Continue each message as it is, with no chat template
    #[arg(long)]
    raw: bool,
    /// Like --raw, with messages of token ids, such as "1 2 3"
    #[arg(long)]
    ids: bool,
    /// Empty the cache after each reply
    #[arg(long)]
    forget: bool,
    /// The longest reply
    #[arg(long, value_name = "N", default_value = "256")]
    max_tokens: NonZero<usize>,
    /// Go on after the end token
    #[arg(long)]
    ignore_end: bool,
    /// 0 takes the likeliest token, and 1 samples the model's own distribution
    #[arg(long, value_name = "T", default_value_t = 0.0, value_parser = parse_temperature)]
    temperature: f64,
    /// The seed for sampling
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The number of threads [default: the cores that this process may use]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Print a line of JSON for each reply, with its tokens and times
    #[arg(long)]
    json: bool,
}

fn parse_temperature(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number));
    Ok(number.ok_or("it must be a number from 0 up")?)
}

struct Generator {
    arguments: Arguments,
    tokenizer: Tokenizer,
    decoder: Decoder,
    random: fastrand::Rng,
    /// The last token of a reply that was cut short, which the cache does not hold yet.
    unfed: Option<u32>,
}

impl Generator {
    fn prompt(&mut self, message: &str) -> Result<Vec<u32>> {
        let tokens = if self.arguments.ids {
            let parse = |id: &str| id.parse().map_err(|_| format!("'{id}' is not a token id").into());
            message.split_whitespace().map(parse).collect::<Result<_>>()?
        } else if self.arguments.raw {
            chat::encode(&self.tokenizer, message)?
        } else {
            chat::turn(&self.tokenizer, self.decoder.is_empty().then_some(&self.arguments.system), message)?
        };
        if tokens.is_empty() {
            return Err("there is nothing to continue in an empty message".into());
        }
        Ok(self.unfed.take().into_iter().chain(tokens).collect())
    }

    /// Taking the best score after adding Gumbel noise samples the softmax.
    fn choose(&mut self, logits: &[f32]) -> u32 {
        let temperature = self.arguments.temperature;
        let mut best = (0, f64::NEG_INFINITY);
        for (token, &logit) in (0..).zip(logits) {
            let noise = if temperature > 0.0 { -(-self.random.f64().ln()).ln() } else { 0.0 };
            let score = f64::from(logit) + temperature * noise;
            if score > best.1 {
                best = (token, score);
            }
        }
        best.0
    }

    fn reply(&mut self, message: &str) -> Result<()> {
        let prompt = self.prompt(message)?;
        let ends = if self.arguments.ignore_end { Vec::new() } else { chat::end_tokens(&self.tokenizer) };
        // It holds back the bytes of a character until the last of them has come.
        let mut stream = self.tokenizer.decode_stream(Vec::new(), DecodeOptions::default());
        let (mut tokens, mut output) = (Vec::new(), io::stdout());

        let start = Instant::now();
        let mut logits = self.decoder.feed(&prompt)?;
        let prompt_seconds = start.elapsed().as_secs_f64();
        let mut steps = 0;
        loop {
            let token = self.choose(&logits);
            if ends.contains(&token) {
                break;
            }
            tokens.push(token);
            if !self.arguments.json {
                output.write_all(stream.step(&[token])?.unwrap_or_default().as_bytes())?;
                output.flush()?;
            }
            if tokens.len() == self.arguments.max_tokens.get() {
                self.unfed = Some(token);
                break;
            }
            logits = self.decoder.feed(&[token])?;
            steps += 1;
        }
        let step_seconds = start.elapsed().as_secs_f64() - prompt_seconds;

        if self.arguments.json {
            let text = self.tokenizer.decode(&tokens, &DecodeOptions::default())?;
            let record = serde_json::json!({
                "prompt": prompt, "tokens": tokens, "text": text,
                "prompt_seconds": prompt_seconds, "steps": steps, "step_seconds": step_seconds,
            });
            writeln!(output, "{record}")?;
        } else {
            writeln!(output)?;
            eprintln!("[prompt: {}; decoding: {}]", speed(prompt.len(), prompt_seconds), speed(steps, step_seconds));
        }
        if self.arguments.forget {
            self.decoder.reset()?;
            self.unfed = None;
        }
        Ok(())
    }
}

fn speed(tokens: usize, seconds: f64) -> String {
    format!("{tokens} tokens, {:.1} per second", tokens as f64 / seconds.max(f64::MIN_POSITIVE))
}

/// The next line of standard input that is not blank.
fn ask() -> Result<Option<String>> {
    loop {
        if io::stdin().is_terminal() {
            eprint!("> ");
        }
        match io::stdin().lines().next().transpose()? {
            Some(line) if line.trim().is_empty() => {}
            line => return Ok(line),
        }
    }
}

fn run(arguments: Arguments) -> Result<()> {
    let tokenizer = tokenizers::from_file(&arguments.tokenizer)
        .map_err(|error| format!("cannot read the tokenizer {}: {error}", arguments.tokenizer.display()))?;
    let mut options = Options::default();
    options.threads = arguments.threads;
    arguments.parameters.iter().try_for_each(|file| options.parameters.add_file(None, file))?;
    let decoder = Decoder::new(Module::open(&arguments.module)?, &options)?;

    let (messages, random) = (arguments.messages.clone(), fastrand::Rng::with_seed(arguments.seed));
    let mut generator = Generator { arguments, tokenizer, decoder, random, unfed: None };
    if messages.is_empty() {
        while let Some(message) = ask()? {
            generator.reply(&message)?;
        }
    }
    messages.iter().try_for_each(|message| generator.reply(message))
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
