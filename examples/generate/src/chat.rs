//! SmolLM2's chat template, ChatML: each message is `<|im_start|>ROLE\nTEXT<|im_end|>\n`.

use crate::Result;
use tokenizers::{EncodeOptions, Tokenizer};

pub const SYSTEM: &str = "You are a helpful AI assistant named SmolLM, trained by Hugging Face";
const START: &str = "<|im_start|>";
const END: &str = "<|im_end|>";

pub fn end_tokens(tokenizer: &Tokenizer) -> Vec<u32> {
    [END, "<|endoftext|>"].iter().filter_map(|name| tokenizer.token_to_id(name)).collect()
}

/// The name of a special token in `text` stays text, so a message cannot end itself.
pub fn encode(tokenizer: &Tokenizer, text: &str) -> Result<Vec<u32>> {
    let options = EncodeOptions::no_specials().with_encode_special_tokens(true).without_padding().without_truncation();
    Ok(tokenizer.encode(text, &options).wait()?[0].ids().to_vec())
}

/// The tokens from the start of the chat, or else from the end of the last reply, to the start of the next reply.
pub fn turn(tokenizer: &Tokenizer, system: Option<&str>, message: &str) -> Result<Vec<u32>> {
    let special = |name| tokenizer.token_to_id(name).ok_or(format!("the tokenizer has no {name}; pass --raw"));
    let (start, end) = (special(START)?, special(END)?);
    let mut tokens = Vec::new();
    if let Some(system) = system {
        tokens.push(start);
        tokens.extend(encode(tokenizer, &format!("system\n{system}"))?);
    }
    for text in [&format!("user\n{message}"), "assistant\n"] {
        tokens.push(end);
        tokens.extend(encode(tokenizer, "\n")?);
        tokens.push(start);
        tokens.extend(encode(tokenizer, text)?);
    }
    Ok(tokens)
}
