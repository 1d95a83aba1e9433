//! Reads a page of Markdown: its blocks of code with their marks, its links and its anchors.

use crate::Outcome;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use std::path::{Path, PathBuf};

pub enum Action {
    /// Shell commands, shown or hidden.
    Run(String),
    /// Shell commands that the tests cannot run.
    NotRun(String),
    Save {
        name: String,
        text: String,
    },
    /// Lines that the commands before must have printed.
    Expect(String),
    /// Lines of a file of the repository.
    Quote {
        path: String,
        text: String,
    },
}

pub struct Page {
    pub path: PathBuf,
    /// Each with its line, as are the links.
    pub actions: Vec<(usize, Action)>,
    pub links: Vec<(usize, String)>,
    pub anchors: Vec<String>,
}

impl Page {
    pub fn read(path: &Path) -> Outcome<Self> {
        let source = std::fs::read_to_string(path)?;
        let mut page = Self { path: path.into(), actions: Vec::new(), links: Vec::new(), anchors: Vec::new() };
        let line_at = |offset: usize| source[..offset].matches('\n').count() + 1;
        let (mut text, mut language, mut mark) = (String::new(), String::new(), None::<String>);
        for (event, range) in Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    text.clear();
                    language = if let CodeBlockKind::Fenced(name) = kind { name.into_string() } else { String::new() };
                }
                Event::End(TagEnd::CodeBlock) => {
                    let line = line_at(range.start);
                    let action = action_of(&language, mark.take().as_deref(), text.clone());
                    let action = action.map_err(|fault| format!("{}: {fault}", page.place(line)))?;
                    page.actions.extend(action.map(|action| (line, action)));
                }
                Event::Start(Tag::HtmlBlock) => {
                    let comment =
                        source[range.clone()].trim().trim_start_matches("<!--").trim_end_matches("-->").trim();
                    match comment.strip_prefix("setup:") {
                        Some(script) => page.actions.push((line_at(range.start), Action::Run(script.into()))),
                        None => mark = Some(comment.into()),
                    }
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push((line_at(range.start), dest_url.into_string()));
                }
                Event::Start(Tag::Heading { .. } | Tag::Paragraph | Tag::Table(_)) => {
                    text.clear();
                    mark = None;
                }
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&text),
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                _ => {}
            }
        }
        Ok(page)
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }

    /// Names the heading as GitHub does.
    fn add_anchor(&mut self, heading: &str) {
        let name = heading.to_lowercase().replace(' ', "-");
        let name: String = name.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect();
        let mut choices = std::iter::once(name.clone()).chain((1..).map(|number| format!("{name}-{number}")));
        let free = choices.find(|choice| !self.anchors.contains(choice));
        self.anchors.extend(free);
    }
}

fn action_of(language: &str, mark: Option<&str>, text: String) -> Result<Option<Action>, String> {
    let mark = mark.map(|mark| mark.split_once(':').map_or((mark, ""), |(kind, value)| (kind, value.trim())));
    match (language, mark) {
        ("" | "bash" | "shell" | "console", _) => {
            Err("give the block a language: sh for commands, text for output".into())
        }
        ("sh", None) => Ok(Some(Action::Run(text))),
        (_, None) => Ok(None),
        (_, Some(("not run", reason))) if !reason.is_empty() => Ok((language == "sh").then_some(Action::NotRun(text))),
        (_, Some(("file", name))) if !name.is_empty() => Ok(Some(Action::Save { name: name.into(), text })),
        (_, Some(("from", path))) => Ok(Some(Action::Quote { path: path.into(), text })),
        (_, Some(("prints", ""))) => Ok(Some(Action::Expect(text))),
        _ => Err("the comment above a block must be 'not run: REASON', 'file: NAME', 'from: PATH' or 'prints'".into()),
    }
}
