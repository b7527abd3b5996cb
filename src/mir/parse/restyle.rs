//! Rewrites a `.mir` file from any style of YAML into llc's own, which is all that `yaml.rs` reads.
//!
//! A YAML library loses comments and layout, and is slow on a large body, so only a file that needs it comes here.

use saphyr_parser::{Event, Parser};

/// No key of MIR nests half as deep.
const DEEPEST: usize = 16;

enum Node {
    Scalar(String),
    List(Vec<Node>),
    Mapping(Vec<(String, Node)>),
}

/// `None` unless the text is YAML whose documents are a module and functions.
pub fn in_llc_style(text: &str) -> Option<String> {
    let mut out = String::new();
    // RUN lines are comments.
    for line in text.lines().filter(|line| line.starts_with('#')) {
        out.extend([line, "\n"]);
    }
    let mut parser = Parser::new_from_str(text);
    let mut is_first = true;
    loop {
        match next_event(&mut parser)? {
            Event::StreamEnd => return Some(out),
            Event::DocumentStart(_) => {}
            _ => continue,
        }
        match read_node(next_event(&mut parser)?, &mut parser, 0)? {
            Node::Mapping(fields) => {
                out.push_str("---\n");
                write_fields(&mut out, &fields, "");
            }
            Node::Scalar(nothing) if is_null(&nothing) => continue,
            Node::Scalar(module) if is_first => write_block(&mut out, "--- ", &module),
            _ => return None,
        }
        out.push_str("...\n");
        is_first = false;
    }
}

type Events<'a> = Parser<'a, saphyr_parser::StrInput<'a>>;

fn next_event<'a>(events: &mut Events<'a>) -> Option<Event<'a>> {
    Some(events.next()?.ok()?.0)
}

fn read_node<'a>(first: Event<'a>, events: &mut Events<'a>, depth: usize) -> Option<Node> {
    match first {
        _ if depth > DEEPEST => None,
        Event::Scalar(text, ..) => Some(Node::Scalar(text.into_owned())),
        Event::SequenceStart(..) => {
            let mut items = Vec::new();
            loop {
                match next_event(events)? {
                    Event::SequenceEnd => return Some(Node::List(items)),
                    event => items.push(read_node(event, events, depth + 1)?),
                }
            }
        }
        Event::MappingStart(..) => {
            let mut fields = Vec::new();
            loop {
                let key = match next_event(events)? {
                    Event::MappingEnd => return Some(Node::Mapping(fields)),
                    event => match read_node(event, events, depth + 1)? {
                        Node::Scalar(key) => key,
                        _ => return None,
                    },
                };
                fields.push((key, read_node(next_event(events)?, events, depth + 1)?));
            }
        }
        // llc takes no aliases either.
        _ => None,
    }
}

fn is_null(scalar: &str) -> bool {
    matches!(scalar, "" | "~" | "null")
}

fn write_block(out: &mut String, opening: &str, text: &str) {
    out.extend([opening, "|\n"]);
    for line in text.trim_start().lines() {
        out.extend(["  ", line, "\n"]);
    }
}

fn write_fields(out: &mut String, fields: &[(String, Node)], indent: &str) {
    for (key, value) in fields {
        let key = format!("{indent}{}:", quoted(key));
        match value {
            Node::Scalar(body) if key == "body:" => write_block(out, "body: ", body),
            Node::Scalar(nothing) if key == "registers:" && is_null(nothing) => {}
            Node::Mapping(inner) if !inner.is_empty() => {
                out.extend([&key, "\n"]);
                write_fields(out, inner, &format!("{indent}  "));
            }
            Node::List(items) if !items.is_empty() => {
                out.extend([&key, "\n"]);
                for item in items {
                    out.extend([indent, "  - ", &on_one_line(item), "\n"]);
                }
            }
            _ => out.extend([&key, " ", &on_one_line(value), "\n"]),
        }
    }
}

fn on_one_line(node: &Node) -> String {
    match node {
        Node::Scalar(text) => quoted(text),
        Node::List(items) => {
            let items: Vec<_> = items.iter().map(on_one_line).collect();
            format!("[ {} ]", items.join(", "))
        }
        Node::Mapping(fields) => {
            let mut written = Vec::new();
            for (key, value) in fields {
                written.push(format!("{}: {}", quoted(key), on_one_line(value)));
            }
            format!("{{ {} }}", written.join(", "))
        }
    }
}

fn quoted(text: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.~".contains(&byte);
    if !text.is_empty() && text.bytes().all(is_plain) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', "''").replace('\n', " "))
    }
}
