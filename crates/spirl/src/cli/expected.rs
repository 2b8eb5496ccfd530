//! `--verify-diagnostics`: comparing diagnostics with the `expected-error {{…}}` comments in the input.

use std::ops::Range;

use regex_lite::Regex;
use spirl::ir::{Diagnostic, HashMap, Loc, Severity, Source};

struct Expectation<'a> {
    severity: Severity,
    /// `None` for a diagnostic without a place in the file.
    line: Option<u32>,
    text: &'a str,
    is_pattern: bool,
    offset: usize,
    is_met: bool,
}

impl Expectation<'_> {
    fn matches(&self, message: &str) -> bool {
        if !self.is_pattern {
            return message.contains(self.text);
        }
        // Only what stands between `{{` and `}}` is a regular expression.
        let parts =
            self.text.split("{{").enumerate().map(|(index, part)| match part.split_once("}}").filter(|_| index > 0) {
                Some((pattern, plain)) => format!("({pattern}){}", regex_lite::escape(plain)),
                None => regex_lite::escape(part),
            });
        Regex::new(&format!("(?s){}", parts.collect::<String>())).is_ok_and(|pattern| pattern.is_match(message))
    }
}

/// The severity, whether it is a pattern, the `@` designator and the text of the expectation that `comment` starts.
fn parse(comment: &str) -> Option<(Severity, bool, &str, &str)> {
    let (head, text) = comment.strip_prefix("expected-")?.trim_end().strip_suffix("}}")?.split_once("{{")?;
    let (kind, designator) = head.split_once('@').unwrap_or((head, ""));
    let name = kind.trim_end().trim_end_matches("-re");
    let severities = [Severity::Error, Severity::Warning, Severity::Remark, Severity::Note];
    let severity = severities.into_iter().find(|severity| severity.to_string() == name)?;
    Some((severity, kind.trim_end() != name, designator.trim(), text))
}

fn expectations(source: &Source, range: Range<usize>) -> Vec<Expectation<'_>> {
    let (mut all, mut waiting, mut last_plain) = (Vec::<Expectation>::new(), Vec::<usize>::new(), None);
    let mut start = range.start;
    for (line, number) in source.text()[range.clone()].split_inclusive('\n').zip(source.line_column(range.start).0..) {
        let found = line.match_indices("expected-").find_map(|(at, _)| Some((start + at, parse(&line[at..])?)));
        start += line.len();
        let Some((offset, (severity, is_pattern, designator, text))) = found else {
            waiting.drain(..).for_each(|index| all[index].line = Some(number));
            last_plain = Some(number);
            continue;
        };
        let line = match designator {
            "above" => last_plain,
            "unknown" => None,
            _ => number.checked_add_signed(designator.parse().unwrap_or(0)),
        };
        waiting.extend((designator == "below").then_some(all.len()));
        all.push(Expectation { severity, line, text, is_pattern, offset, is_met: false });
    }
    all
}

/// An error for each expectation in `range` that was not met and, if `strict`, for each diagnostic not expected.
pub fn mismatches(source: &Source, range: Range<usize>, diagnostics: &[Diagnostic], strict: bool) -> Vec<Diagnostic> {
    let error = |loc, message| Diagnostic { severity: Severity::Error, loc, message };
    let mut all = expectations(source, range);
    let mut by_line = HashMap::<_, Vec<_>>::new();
    all.iter_mut().for_each(|expectation| by_line.entry(expectation.line).or_default().push(expectation));
    let mut errors = Vec::new();
    for Diagnostic { severity, loc, message } in diagnostics {
        let line = loc.resolve(source).filter(|(file, ..)| *file == source.name()).map(|(_, line, _)| line);
        let candidates = by_line.get_mut(&line).into_iter().flatten();
        match candidates
            .filter(|expected| expected.severity == *severity && expected.matches(message))
            .min_by_key(|expected| expected.is_met)
        {
            Some(expected) => expected.is_met = true,
            None => errors.extend(strict.then(|| error(*loc, format!("unexpected {severity}: {message}")))),
        }
    }
    drop(by_line);
    let unmet = all.iter().filter(|expected| !expected.is_met);
    errors.extend(unmet.map(|expected| {
        error(
            Loc::offset(expected.offset),
            format!("expected {} \"{}\" was not produced", expected.severity, expected.text),
        )
    }));
    errors
}
