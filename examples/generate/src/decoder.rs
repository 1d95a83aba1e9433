//! A language model whose cache of keys and values is the state of its context.

use crate::Result;
use tilery_runtime::{Context, Module, Options, Tensor, Value};

pub struct Decoder {
    module: Module,
    context: Context,
    /// How many tokens the cache holds.
    length: usize,
}

impl Decoder {
    pub fn new(module: Module, options: &Options) -> Result<Self> {
        if module.function("reset").is_err() {
            return Err("the module keeps no cache; compile it with --state='past_key_values.*=present.*'".into());
        }
        Ok(Self { context: Context::new(&module, options)?, module, length: 0 })
    }

    /// Adds a whole prompt or a single token to the cache, and returns the score of each token to come next.
    pub fn feed(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let length = self.length + tokens.len();
        let mut inputs: Vec<Value> = Vec::new();
        for input in self.module.function("main")?.inputs() {
            let row: Vec<i64> = match input.name() {
                "input_ids" => tokens.iter().map(|&token| token.into()).collect(),
                "position_ids" => (self.length as i64..length as i64).collect(),
                "attention_mask" => vec![1; length],
                _ => return Err(format!("the module has an input that this program cannot fill: {input}").into()),
            };
            inputs.push(Tensor::from_slice(&[1, row.len()], &row)?.into());
        }
        let results = self.context.call("main", &inputs)?;
        self.length = length;

        let logits = results.first().and_then(Value::as_tensor).ok_or("the module returns no logits")?;
        let vocabulary = logits.shape().last().map_or(1, |&size| size.max(1));
        let last_row = logits.as_slice::<f32>()?.rchunks(vocabulary).next();
        Ok(last_row.ok_or("the module returns no logits")?.to_vec())
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn reset(&mut self) -> Result<()> {
        self.context.call("reset", &[])?;
        self.length = 0;
        Ok(())
    }
}
