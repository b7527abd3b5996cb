//! Chooses between the branches of lit's `%if CONDITION %{ … %} %else %{ … %}`.

use nom::branch::alt;
use nom::bytes::complete::{tag, take_while1};
use nom::multi::separated_list1;
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

/// Conditions are parsed by recursion, and no real one comes near this many bytes.
const LONGEST_CONDITION: usize = 200;

/// A test does not say which build it is run on.
#[derive(Clone, Copy, PartialEq)]
pub enum Features {
    /// A release build with every target.
    Usual,
    All,
}

impl Features {
    fn has(self, name: &str) -> bool {
        let is_usual = name == "true" || name.ends_with("-registered-target");
        is_usual || (self == Features::All && name != "false")
    }
}

/// A branch that has been entered.
struct Branch {
    is_taken: bool,
    is_else: bool,
}

pub fn resolve(command: &str, features: Features) -> String {
    let mut resolved = String::new();
    let mut open: Vec<Branch> = Vec::new();
    let mut untaken = 0;
    let mut rest = command;
    while let Some(next) = rest.chars().next() {
        let mut entered = None;
        if let Some((condition, after)) = rest.strip_prefix("%if ").and_then(split_condition) {
            rest = after;
            entered = Some(Branch {
                is_taken: holds(condition, features),
                is_else: false,
            });
        } else if let Some(after) = rest.strip_prefix("%}")
            && let Some(closed) = open.pop()
        {
            rest = after;
            untaken -= usize::from(!closed.is_taken);
            if let Some(after) = past_else(rest).filter(|_| !closed.is_else) {
                rest = after;
                entered = Some(Branch {
                    is_taken: !closed.is_taken,
                    is_else: true,
                });
            }
        } else {
            rest = &rest[next.len_utf8()..];
            if untaken == 0 {
                resolved.push(next);
            }
        }
        if let Some(branch) = entered {
            untaken += usize::from(!branch.is_taken);
            open.push(branch);
        }
    }
    resolved
}

fn split_condition(text: &str) -> Option<(&str, &str)> {
    let mut pairs = text.as_bytes().windows(2).take(LONGEST_CONDITION);
    let end = pairs.position(|pair| pair == b"%{")?;
    Some((&text[..end], &text[end + 2..]))
}

fn past_else(text: &str) -> Option<&str> {
    let after = text.trim_start().strip_prefix("%else")?;
    after.trim_start().strip_prefix("%{")
}

fn holds(condition: &str, features: Features) -> bool {
    let tight = condition.replace([' ', '\t'], "");
    any_of(&tight, features).is_ok_and(|(_, value)| value)
}

fn any_of(text: &str, features: Features) -> IResult<&str, bool> {
    let all_of = separated_list1(tag("&&"), |text| term(text, features));
    separated_list1(tag("||"), all_of.map(|terms| !terms.contains(&false)))
        .map(|alternatives| alternatives.contains(&true))
        .parse(text)
}

fn term(text: &str, features: Features) -> IResult<&str, bool> {
    let negated = preceded(tag("!"), |text| term(text, features)).map(|value| !value);
    let bracketed = delimited(tag("("), |text| any_of(text, features), tag(")"));
    let name = take_while1(|next| !"!()&|".contains(next)).map(|name| features.has(name));
    alt((negated, bracketed, name)).parse(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn branches_nest_and_follow_their_conditions() {
        let command = "a%if !asserts && (x || true) %{b%if x %{c%} %else %{d%}%} %else %{e%}f";
        assert_eq!(resolve(command, Features::Usual), "abdf");
        assert_eq!(resolve(command, Features::All), "aef");
    }
}
