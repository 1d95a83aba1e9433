//! `--verify-diagnostics`: compares errors with the `// expected-error @+1 {{text}}` comments of the input.

use tilery_ir::{Diagnostic, Error, Location, LocationKind};

const KEYWORD: &str = "expected-error";

struct Expectation<'a> {
    /// The line of the comment.
    comment_line: u32,
    /// `None` for an error without a location.
    error_line: Option<u32>,
    text: &'a str,
}

impl Expectation<'_> {
    fn is_met_by(&self, diagnostic: &Diagnostic) -> bool {
        diagnostic.location.position().map(|(_, line, _)| line) == self.error_line
            && diagnostic.message.contains(self.text)
    }
}

/// The errors that were not announced, and the announcements that were not met.
pub fn check(file: &str, text: &str, lines_before: u32, error: Option<Error>) -> Option<Error> {
    if error.as_ref().is_some_and(|error| error.internal) {
        return error;
    }
    let at = |line| Location::new(LocationKind::File { file: file.into(), line, column: 1 });
    let lines: Vec<(u32, &str)> = (lines_before + 1..).zip(text.lines()).collect();
    let mut actual = error.map_or_else(Vec::new, |error| error.diagnostics);
    let mut errors = Vec::new();
    for index in (0..lines.len()).filter(|&index| announcement(lines[index].1).is_some()) {
        let Some(expected) = expectation(&lines, index) else {
            let error = Error::at(&at(lines[index].0), "this expectation is malformed");
            errors.push(error.help("write `expected-error {{text}}`, with @+N, @-N, @below or @above before the text"));
            continue;
        };
        match actual.iter().position(|diagnostic| expected.is_met_by(diagnostic)) {
            Some(met) => drop(actual.remove(met)),
            None => errors.push(Error::at(
                &at(expected.comment_line),
                format!("expected error \"{}\" was not produced", expected.text),
            )),
        }
    }
    let unexpected =
        actual.iter().map(|found| Error::at(&found.location, format!("unexpected error: {}", found.message)));
    Error::all(unexpected.chain(errors)).err()
}

/// What follows the keyword in the line's comment.
fn announcement(line: &str) -> Option<&str> {
    Some(line.split_once("//")?.1.split_once(KEYWORD)?.1)
}

fn expectation<'a>(lines: &[(u32, &'a str)], index: usize) -> Option<Expectation<'a>> {
    let (comment_line, line) = lines[index];
    let (place, rest) = announcement(line)?.split_once("{{")?;
    let is_code = |(_, line): &&(u32, &str)| announcement(line).is_none();
    let error_line = match place.trim() {
        "" => Some(comment_line),
        "@unknown" => None,
        "@below" => Some(lines[index..].iter().find(is_code)?.0),
        "@above" => Some(lines[..index].iter().rfind(is_code)?.0),
        offset => Some(comment_line.checked_add_signed(offset.strip_prefix('@')?.parse().ok()?)?),
    };
    Some(Expectation { comment_line, error_line, text: rest.rsplit_once("}}")?.0 })
}
