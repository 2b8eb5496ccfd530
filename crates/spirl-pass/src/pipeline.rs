//! Pipelines, and their text: `builtin.module(func.func(canonicalize{top-down=false}), cse)`.

use spirl_ir::{Error, List, Loc, MAX_NESTING, Result, nearest};

use crate::{OptionDef, OptionKind, Options, PassDef, Registry};

/// The passes to run on one kind of op.
#[derive(Clone)]
pub struct Pipeline {
    /// The name of that op, or `any`.
    pub anchor: String,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone)]
pub(crate) enum Step {
    Pass(&'static PassDef, Options),
    /// Runs on the ops directly inside.
    Nested(Pipeline),
}

fn error(message: impl std::fmt::Display) -> Error {
    Error::new(Loc::UNKNOWN, message)
}

impl Pipeline {
    /// An empty pipeline for the op called `anchor`.
    pub fn new(anchor: &str) -> Self {
        Self { anchor: anchor.into(), steps: Vec::new() }
    }

    /// The pipelines nested directly in it.
    pub fn nested(&self) -> impl Iterator<Item = &Pipeline> {
        self.steps.iter().filter_map(|step| if let Step::Nested(nested) = step { Some(nested) } else { None })
    }

    /// The pipeline that `text` spells, from its anchor on.
    pub fn parse(text: &str, registry: &Registry) -> Result<Self> {
        let wrapped = text.trim().strip_suffix(')').and_then(|text| text.split_once('('));
        let (anchor, steps) = wrapped.ok_or_else(|| {
            error("expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'")
        })?;
        Self::parse_steps(anchor.trim(), steps, registry)
    }

    /// The pipeline for the op called `anchor` whose steps `text` lists.
    pub fn parse_steps(anchor: &str, text: &str, registry: &Registry) -> Result<Self> {
        if text.matches('(').count() > MAX_NESTING as usize {
            return Err(error(format_args!("a pass pipeline may nest at most {MAX_NESTING} others")));
        }
        let mut pipeline = Self::new(anchor);
        for step in split_outside_brackets(text, |c| c == ',')? {
            let (name, rest) = step.split_at(step.find(['(', '{']).unwrap_or(step.len()));
            if rest.starts_with('(') {
                pipeline.steps.push(Step::Nested(Self::parse(step, registry)?));
                continue;
            }
            let pass = registry.get(name.trim()).ok_or_else(|| unknown_pass(name.trim(), registry))?;
            if let Some(own) = pass.anchor.filter(|own| *own != anchor && anchor != "any") {
                return Err(error(format_args!(
                    "Can't add pass '{name}' restricted to '{own}' on a PassManager intended to run on '{anchor}', did you intend to nest?"
                )));
            }
            pipeline.steps.push(Step::Pass(pass, parse_options(pass, unwrap(rest))?));
        }
        Ok(pipeline)
    }

    /// Adds a pass with options such as `top-down=false max-iterations=3`. One for another op is nested.
    pub fn add(&mut self, pass: &'static PassDef, options: &str) -> Result<&mut Self> {
        let step = Step::Pass(pass, parse_options(pass, unwrap(options))?);
        self.steps.push(match pass.anchor {
            Some(anchor) if anchor != self.anchor => Step::Nested(Self { anchor: anchor.into(), steps: vec![step] }),
            _ => step,
        });
        Ok(self)
    }

    /// Adds a pipeline to run on the ops directly inside.
    pub fn nest(&mut self, nested: Pipeline) -> &mut Self {
        self.steps.push(Step::Nested(nested));
        self
    }

    /// Whether it has no steps.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

impl std::fmt::Display for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let steps = self.steps.iter().map(|step| match step {
            Step::Nested(nested) => nested.to_string(),
            Step::Pass(pass, Options(options)) if options.is_empty() => pass.name.to_owned(),
            Step::Pass(pass, Options(options)) => {
                let options: Vec<_> = options.iter().map(|(name, value)| format!("{name}={{{value}}}")).collect();
                format!("{}{{{}}}", pass.name, options.join(" "))
            }
        });
        write!(f, "{}({})", self.anchor, List(steps))
    }
}

fn unknown_pass(name: &str, registry: &Registry) -> Error {
    let near = nearest(name, registry.0.iter().map(|pass| pass.name)).map(|near| format!("; did you mean '{near}'?"));
    error(format_args!("'{name}' does not refer to a registered pass or pass pipeline{}", near.unwrap_or_default()))
}

/// The non-empty parts of `text` between the separators that are outside brackets and quotes.
fn split_outside_brackets(text: &str, is_separator: impl Fn(char) -> bool) -> Result<Vec<&str>> {
    let (mut depth, mut quote) = (0i32, None);
    let parts = text.split(|c| {
        match (c, quote) {
            (_, Some(open)) => quote = Some(open).filter(|&open| open != c),
            ('\'' | '"', None) => quote = Some(c),
            ('(' | '{', None) => depth += 1,
            (')' | '}', None) => depth -= 1,
            _ => return depth == 0 && is_separator(c),
        }
        false
    });
    let parts = parts.map(str::trim).filter(|part| !part.is_empty()).collect();
    if depth == 0 && quote.is_none() {
        Ok(parts)
    } else {
        Err(error("encountered unbalanced parentheses while parsing pipeline"))
    }
}

/// `text` without one pair of braces or quotes around it.
fn unwrap(text: &str) -> &str {
    let within = |(open, close)| text.trim().strip_prefix(open)?.strip_suffix(close);
    [('{', '}'), ('\'', '\''), ('"', '"')].into_iter().find_map(within).unwrap_or(text)
}

fn parse_options(pass: &PassDef, text: &str) -> Result<Options> {
    let mut values: Vec<_> = pass.options.iter().map(|option| (option.name, option.default.to_owned())).collect();
    for item in split_outside_brackets(text, char::is_whitespace)? {
        let (name, value) = item.split_once('=').unwrap_or((item, ""));
        let Some(index) = pass.options.iter().position(|option| option.name == name) else {
            let known = List(pass.options.iter().map(|option| option.name));
            return Err(error(format_args!(
                "<Pass-Options-Parser>: no such option {name}; '{}' takes [{known}]",
                pass.name
            )));
        };
        values[index].1 = checked_value(&pass.options[index], unwrap(value))?.to_owned();
    }
    Ok(Options(values))
}

fn checked_value<'a>(option: &OptionDef, value: &'a str) -> Result<&'a str> {
    let is_int = |text: &str| text.trim().parse::<i64>().is_ok();
    let wanted = match (option.kind, value) {
        (OptionKind::Flag, "" | "1" | "true" | "True" | "TRUE") => return Ok("true"),
        (OptionKind::Flag, "0" | "false" | "False" | "FALSE") => return Ok("false"),
        (OptionKind::Flag, _) => "true or false".into(),
        (OptionKind::Int, _) if !is_int(value) => "an integer".into(),
        (OptionKind::Ints, _) if !value.split_terminator(',').all(is_int) => "integers between commas".into(),
        (OptionKind::Choice(words), _) if !words.contains(&value) => format!("one of {}", List(words)),
        _ => return Ok(value),
    };
    Err(error(format_args!("for the --{} option: '{value}' is not {wanted}", option.name)))
}
