//! JSON, read one level at a time: no tree is built, and a repeated key is not lost.
//!
//! serde_json would take much of the size that the runtime may have. It is the reference in the tests.

use crate::error::{Result, error};

const DEEPEST_NESTING: usize = 64;

/// The text of one well-formed value.
#[derive(Clone, Copy)]
pub struct Value<'a>(pub &'a str);

/// Keys with their values, in order.
pub struct Object<'a>(pub Vec<(String, Value<'a>)>);

impl<'a> Object<'a> {
    pub fn get<T>(&self, key: &str, read: fn(Value<'a>) -> Option<T>) -> Result<T> {
        read(self.only(key)?).ok_or_else(|| error!("its \"{key}\" is malformed"))
    }

    fn only(&self, key: &str) -> Result<Value<'a>> {
        let mut members = self.0.iter().filter(|member| member.0 == key);
        match (members.next(), members.next()) {
            (Some(member), None) => Ok(member.1),
            (None, _) => Err(error!("it has no \"{key}\"")),
            _ => Err(error!("it has \"{key}\" twice")),
        }
    }
}

impl<'a> Value<'a> {
    pub fn object(self) -> Option<Object<'a>> {
        object(self.0).ok()
    }

    pub fn string(self) -> Option<String> {
        Reader(self.0).string()
    }

    /// An array of whole numbers.
    pub fn sizes(self) -> Option<Vec<usize>> {
        let inner = self.0.strip_prefix('[')?.strip_suffix(']')?.trim_ascii();
        inner.split_terminator(',').map(|size| size.trim_ascii().parse().ok()).collect()
    }
}

pub fn object(text: &str) -> Result<Object<'_>> {
    let (mut reader, mut members) = (Reader(text), Vec::new());
    let is_whole =
        reader.members(0, &mut |key, value| members.push((key, value))).is_some() && reader.rest().is_empty();
    let fault = || error!("it is not a JSON object: see byte {}", text.len() - reader.0.len());
    is_whole.then_some(Object(members)).ok_or_else(fault)
}

/// Holds what is not yet read. After a `None`, that starts near the fault.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn rest(&mut self) -> &'a str {
        self.0 = self.0.trim_start_matches([' ', '\t', '\n', '\r']);
        self.0
    }

    fn expect(&mut self, mark: char) -> Option<()> {
        self.rest().strip_prefix(mark).map(|rest| self.0 = rest)
    }

    fn list(&mut self, [open, close]: [char; 2], each: &mut dyn FnMut(&mut Self) -> Option<()>) -> Option<()> {
        self.expect(open)?;
        let mut is_first = true;
        while self.expect(close).is_none() {
            if !std::mem::take(&mut is_first) {
                self.expect(',')?;
            }
            each(self)?;
        }
        Some(())
    }

    fn members(&mut self, depth: usize, take: &mut dyn FnMut(String, Value<'a>)) -> Option<()> {
        self.list(['{', '}'], &mut |reader| {
            let key = reader.string()?;
            reader.expect(':')?;
            reader.value(depth + 1).map(|value| take(key, value))
        })
    }

    fn value(&mut self, depth: usize) -> Option<Value<'a>> {
        let start = self.rest();
        match start.bytes().next().filter(|_| depth < DEEPEST_NESTING)? {
            b'{' => self.members(depth, &mut |_, _| {})?,
            b'[' => self.list(['[', ']'], &mut |reader| reader.value(depth + 1).map(drop))?,
            b'"' => drop(self.string()?),
            _ => {
                let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
                let (word, rest) = start.split_at(start.bytes().take_while(is_in_word).count());
                self.0 = (["true", "false", "null"].contains(&word) || is_number(word)).then_some(rest)?;
            }
        }
        Some(Value(&start[..start.len() - self.0.len()]))
    }

    fn take(&mut self) -> Option<char> {
        let mut chars = self.0.chars();
        chars.next().inspect(|_| self.0 = chars.as_str())
    }

    fn string(&mut self) -> Option<String> {
        self.expect('"')?;
        let mut text = String::new();
        loop {
            match self.take()? {
                '"' => return Some(text),
                '\\' => text.push(self.escape()?),
                ..' ' => return None,
                other => text.push(other),
            }
        }
    }

    fn escape(&mut self) -> Option<char> {
        let letter = self.take()?;
        if letter != 'u' {
            return r#""\/bfnrt"#.find(letter).map(|place| b"\"\\/\x08\x0c\n\r\t"[place].into());
        }
        let first = self.code_unit()?;
        char::from_u32(first.into()).or_else(|| {
            self.0 = self.0.strip_prefix("\\u")?;
            char::decode_utf16([first, self.code_unit()?]).next()?.ok()
        })
    }

    fn code_unit(&mut self) -> Option<u16> {
        (0..4).try_fold(0, |unit, _| Some(unit << 4 | self.take()?.to_digit(16)? as u16))
    }
}

fn is_number(word: &str) -> bool {
    let are_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = word.strip_prefix('-').unwrap_or(word);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    let parts = [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)];
    parts.into_iter().all(are_digits) && (whole == "0" || !whole.starts_with('0'))
}

/// Text in quotes.
pub fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted += "\\n",
            ..' ' => quoted += &format!("\\u{:04x}", c as u32),
            _ => quoted.push(c),
        }
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const SAMPLE: &str = r#" {"a\u00e9\ud83d\ude00": [1, 20 ,3], "b": {"c": [[], {}, -0.5e+1, true, null]}, "d": "\"\\\/\b\f\n\r\té", "e": []} "#;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn serde_json_agrees(edits in prop::collection::vec((0..SAMPLE.len(), 0..2usize, r#"[-+.0-9du"\\,:\[\]{} \x0c\né]?"#), 0..3)) {
            let mut text = SAMPLE.to_string();
            for (place, removed, inserted) in edits {
                text.replace_range(text.floor_char_boundary(place)..text.floor_char_boundary(place + removed), &inserted);
            }
            let theirs: Option<serde_json::Map<_, _>> = serde_json::from_str(&text).ok();
            let ours = object(&text).ok();
            prop_assert_eq!(ours.is_some(), theirs.is_some(), "{}", text);
            for (key, theirs) in theirs.iter().flatten() {
                let ours = ours.iter().flat_map(|object| &object.0).rfind(|member| member.0 == *key).unwrap().1;
                prop_assert_eq!(ours.string(), theirs.as_str().map(String::from));
                prop_assert_eq!(ours.sizes(), serde_json::from_value(theirs.clone()).ok());
            }
        }

        #[test]
        fn any_text_can_be_quoted(text in any::<Vec<char>>().prop_map(String::from_iter)) {
            prop_assert_eq!(serde_json::from_str::<String>(&string(&text)).unwrap(), text);
        }
    }
}
