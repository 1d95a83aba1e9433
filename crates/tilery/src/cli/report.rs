//! Writes errors and warnings for people, on standard error.

use super::files;
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, IsTerminal, Write};
use std::ops::Range;
use std::panic::PanicHookInfo;
use tilery_files::text;
use tilery_ir::{Diagnostic, Error, HashMap};

const A_BUG: &str = "this is a bug in Tilery, not in your input; please report it with the command and its files";

pub fn error(error: &Error) {
    let mut sources = HashMap::default();
    for diagnostic in &error.diagnostics {
        let source = diagnostic.location.position().and_then(|(file, ..)| {
            let read = || Some(text::decode(&files::read_again(file)?).ok()?.into_owned());
            sources.entry(file).or_insert_with(read).as_deref()
        });
        show(describe(diagnostic, source, error.internal));
    }
}

pub fn backtrace(frames: &[tilery_runtime::Frame]) {
    frames.iter().for_each(|frame| write_line(format!("  {frame}")));
}

pub fn warning(message: &str) {
    show(Group::with_title(Level::WARNING.primary_title(message)));
}

pub fn note(message: &str) {
    show(Group::with_title(Level::NOTE.primary_title(message)));
}

pub fn panic(info: &PanicHookInfo) {
    let message = info.payload_as_str().unwrap_or("no message");
    let place = info.location().map(|place| format!(" (at {place})")).unwrap_or_default();
    _ = writeln!(io::stderr(), "internal error: {message}{place}\n  = note: {A_BUG}");
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        _ = writeln!(io::stderr(), "{backtrace}");
    }
}

fn show(group: Group) {
    let colored = io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
    write_line(renderer.render(&[group]));
}

/// In one write, since the ranks of a job share the stream.
fn write_line(text: String) {
    _ = io::stderr().write_all((text + "\n").as_bytes());
}

fn describe<'a>(diagnostic: &'a Diagnostic, source: Option<&str>, internal: bool) -> Group<'a> {
    let level = if internal { Level::ERROR.with_name("internal error") } else { Level::ERROR };
    let position = diagnostic.location.position();
    let title = match diagnostic.location.label() {
        Some(name) if position.is_none() => format!("{name}: {}", diagnostic.message),
        _ => diagnostic.message.clone(),
    };
    let mut group = Group::with_title(level.primary_title(title));
    if let Some((file, line, column)) = position {
        let (line, column) = (line as usize, column as usize);
        group = match source.and_then(|source| source.split('\n').nth(line.checked_sub(1)?)) {
            Some(text) => {
                let (excerpt, span) = excerpt(text.trim_end(), column.saturating_sub(1));
                let annotation = AnnotationKind::Primary.span(span);
                group.element(Snippet::source(excerpt).path(file).line_start(line).annotation(annotation))
            }
            None => group.element(Origin::path(file).line(line).char_column(column)),
        };
    }
    group
        .elements(diagnostic.help.as_deref().map(|help| Level::HELP.message(help)))
        .elements(internal.then(|| Level::NOTE.message(A_BUG)))
}

/// `line` up to a little after the byte `offset`, and the span of the character there. The renderer cuts
/// what is left to its width; it needs the start of the line to count the column.
fn excerpt(line: &str, offset: usize) -> (String, Range<usize>) {
    const KEPT_AFTER: usize = 200;
    let offset = line.floor_char_boundary(offset);
    let text = line[..line.floor_char_boundary(offset + KEPT_AFTER)].to_string();
    let span = offset..text.ceil_char_boundary(offset + 1);
    (text, span)
}
