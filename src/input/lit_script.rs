//! The commands in a lit test's RUN lines, as lit would spell them out. They are only read, never run.

/// Substitutions can double a command at each step.
const LONGEST_COMMAND: usize = 1 << 16;

/// Each with the offset of its first line.
fn directives<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = (usize, String)> + 'a {
    let starts = memchr::memmem::find_iter(text.as_bytes(), keyword);
    let mut lines = starts.map(move |start| {
        let line = text[start + keyword.len()..]
            .lines()
            .next()
            .unwrap_or_default();
        (start, line.trim_end())
    });
    std::iter::from_fn(move || {
        let (start, first) = lines.next()?;
        let mut whole = first.to_owned();
        while whole.ends_with('\\') {
            whole.pop();
            whole.push_str(lines.next().map_or("", |(_, line)| line));
        }
        Some((start, whole))
    })
}

pub fn commands(text: &str) -> impl Iterator<Item = String> {
    let definitions = std::cell::LazyCell::new(|| directives(text, "DEFINE:").collect::<Vec<_>>());
    directives(text, "RUN:").map(move |(start, command)| match command.contains("%{") {
        true => expand(
            command,
            &definitions[..definitions.partition_point(|(at, _)| *at < start)],
        ),
        false => command,
    })
}

/// A REDEFINE changes a value and keeps its place. The last to be defined is expanded first, so it may use the others.
fn expand(mut command: String, definitions: &[(usize, String)]) -> String {
    let mut values: Vec<(&str, &str)> = Vec::new();
    for (_, definition) in definitions {
        let Some((name, value)) = definition.split_once('=') else {
            continue;
        };
        match values.iter_mut().find(|(known, _)| *known == name.trim()) {
            Some((_, old)) => *old = value.trim(),
            None => values.push((name.trim(), value.trim())),
        }
    }
    for (name, value) in values.into_iter().rev() {
        if name.starts_with("%{")
            && command.matches(name).count() * value.len() + command.len() <= LONGEST_COMMAND
        {
            command = command.replace(name, value);
        }
    }
    command
}
