//! Printing IR around passes, and timing them.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches};
use spirl::ir::{OpRef, PrintOptions, Source};
use spirl::pass::{Observer, PassDef};

use super::complain;
use super::flags::{is_on, switch, valued};

/// The flags that ask to watch passes.
pub fn flags() -> [Arg; 9] {
    let passes = |name, help| valued(name, "PASSES", help).action(ArgAction::Append).value_delimiter(',');
    [
        passes("mlir-print-ir-before", "Print the IR before these passes"),
        passes("mlir-print-ir-after", "Print the IR after these passes"),
        switch("mlir-print-ir-before-all", "Print the IR before each pass"),
        switch("mlir-print-ir-after-all", "Print the IR after each pass"),
        switch("mlir-print-ir-after-change", "Print the IR after a pass only if it changed"),
        switch("mlir-print-ir-after-failure", "Print the IR after a pass only if it failed"),
        switch("mlir-print-ir-module-scope", "Print the whole module around the op that a pass runs on"),
        switch("mlir-timing", "Report the time that each step takes"),
        valued("mlir-timing-display", "MODE", "Accepted for compatibility: times are always a list")
            .value_parser(["list", "tree"]),
    ]
}

/// The time spent in each step, in the order first met.
#[derive(Default)]
pub struct Timings(Mutex<Vec<(&'static str, Duration)>>);

impl Timings {
    fn add(&self, name: &'static str, time: Duration) {
        let mut steps = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        match steps.iter_mut().find(|step| step.0 == name) {
            Some(step) => step.1 += time,
            None => steps.push((name, time)),
        }
    }

    /// Runs `work` as the step `name`.
    pub fn step<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.add(name, start.elapsed());
        result
    }

    /// Prints the report, if it was asked for.
    pub fn report(self, matches: &ArgMatches) {
        if !is_on(matches, "mlir-timing") {
            return;
        }
        let steps = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let total: Duration = steps.iter().map(|step| step.1).sum();
        let rule = format!("==={}===\n", "-".repeat(73));
        complain(&format!("{rule}{:25}... Execution time report ...\n{rule}", ""));
        complain(&format!(
            "  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----\n",
            total.as_secs_f64()
        ));
        for (name, time) in steps.into_iter().chain([("Total", total)]) {
            complain(&format!(
                "  {:8.4} ({:5.1}%)  {name}\n",
                time.as_secs_f64(),
                100.0 * time.div_duration_f64(total)
            ));
        }
    }
}

/// Does what the flags ask as passes run.
pub struct Watcher<'a> {
    matches: &'a ArgMatches,
    options: &'a PrintOptions,
    source: &'a Source,
    timings: &'a Timings,
    /// The IR before the current pass, if a change is to be told from it.
    before: Mutex<String>,
}

impl<'a> Watcher<'a> {
    /// A watcher, if any flag asks for one.
    pub fn new(
        matches: &'a ArgMatches,
        options: &'a PrintOptions,
        source: &'a Source,
        timings: &'a Timings,
    ) -> Option<Self> {
        let is_wanted = matches.ids().any(|id| id.as_str().starts_with("mlir-print-ir") || id == "mlir-timing");
        is_wanted.then(|| Self { matches, options, source, timings, before: Mutex::default() })
    }

    fn is_chosen(&self, flag: &str, pass: &PassDef) -> bool {
        let mut named = self.matches.get_many::<String>(flag).into_iter().flatten();
        is_on(self.matches, &format!("{flag}-all")) || named.any(|name| name == pass.name)
    }

    /// The text of `op`, or of the whole module if that is asked for.
    fn text(&self, op: OpRef, options: &PrintOptions) -> String {
        if !is_on(self.matches, "mlir-print-ir-module-scope") {
            return op.print(options, Some(self.source));
        }
        // Each body that a pass is running in has been taken out of its op, so it is put back in a copy.
        let (ir, id) = op.isolated_ancestors().fold((op.ir.clone(), op.id), |(inner, _), holder| {
            let mut outer = holder.ir.clone();
            outer.set_inner(holder.id, Box::new(inner));
            (outer, holder.id)
        });
        OpRef { ir: &ir, id, outer: None }.print(options, Some(self.source)) + "\n"
    }

    fn dump(&self, when: &str, pass: &PassDef, outcome: &str, op: OpRef, text: &str) {
        let title: String =
            pass.name.split('-').flat_map(|word| [word[..1].to_uppercase(), word[1..].to_owned()]).collect();
        let title = TITLES.iter().find(|row| row.0 == pass.name).map_or(&*title, |row| row.1);
        let symbol = op.symbol_name().map(|name| format!(": @{name}")).unwrap_or_default();
        let place =
            is_on(self.matches, "mlir-print-ir-module-scope").then(|| format!(" ('{}' operation{symbol})", op.name()));
        let (name, place) = (pass.name, place.unwrap_or_default());
        complain(&format!("// -----// IR Dump {when} {title}{outcome} ({name}){place} //----- //\n{text}\n\n"));
    }
}

/// What MLIR's dumps call the general passes.
const TITLES: &[(&str, &str)] = &[
    ("canonicalize", "Canonicalizer"),
    ("cse", "CSE"),
    ("inline", "Inliner"),
    ("strip-debuginfo", "StripDebugInfo"),
    ("symbol-dce", "SymbolDCE"),
];

impl Observer for Watcher<'_> {
    fn before(&self, pass: &PassDef, op: OpRef) {
        let text = || self.text(op, self.options);
        if self.is_chosen("mlir-print-ir-before", pass) {
            self.dump("Before", pass, "", op, &text());
        }
        if is_on(self.matches, "mlir-print-ir-after-change") {
            *self.before.lock().unwrap_or_else(PoisonError::into_inner) = text();
        }
    }

    fn after(&self, pass: &PassDef, op: OpRef, time: Duration, failed: bool) {
        self.timings.add(pass.name, time);
        let (is_chosen, only_failures) =
            (self.is_chosen("mlir-print-ir-after", pass), is_on(self.matches, "mlir-print-ir-after-failure"));
        if failed && (is_chosen || only_failures) {
            let options = PrintOptions { generic: true, ..self.options.clone() };
            self.dump("After", pass, " Failed", op, &self.text(op, &options));
        } else if is_chosen && !only_failures {
            let text = self.text(op, self.options);
            if text != *self.before.lock().unwrap_or_else(PoisonError::into_inner) {
                self.dump("After", pass, "", op, &text);
            }
        }
    }
}
