//! Printing IR around passes, and timing them.

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use clap::{Arg, ArgAction, ArgMatches};
use spirl::ir::{Error, HashMap, Loc, OpRef, PrintOptions, Source};
use spirl::pass::{Observer, PassDef};

use super::complain;
use super::flags::{is_on, switch, valued};

const TREE: &str = "mlir-print-ir-tree-dir";

/// The flags that ask to watch passes.
pub fn flags() -> [Arg; 10] {
    let passes = |name, help| valued(name, "PASSES", help).action(ArgAction::Append).value_delimiter(',');
    [
        passes("mlir-print-ir-before", "Print the IR before these passes"),
        passes("mlir-print-ir-after", "Print the IR after these passes"),
        switch("mlir-print-ir-before-all", "Print the IR before each pass"),
        switch("mlir-print-ir-after-all", "Print the IR after each pass"),
        switch("mlir-print-ir-after-change", "Print the IR after a pass only if it changed"),
        switch("mlir-print-ir-after-failure", "Print the IR after a pass only if it failed"),
        switch("mlir-print-ir-module-scope", "Print the whole module around the op that a pass runs on"),
        valued(TREE, "FOLDER", "Write that IR to files instead, in a folder for each op"),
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
    /// For the folder of each op, the number of its latest file.
    counts: Mutex<HashMap<PathBuf, u32>>,
    /// Why a file could not be written.
    pub failure: OnceLock<Error>,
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
        is_wanted.then(|| Self {
            matches,
            options,
            source,
            timings,
            before: Mutex::default(),
            counts: Mutex::default(),
            failure: OnceLock::new(),
        })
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
        let text = format!("// -----// IR Dump {when} {title}{outcome} ({name}){place} //----- //\n{text}\n\n");
        let Some(root) = self.matches.get_one::<String>(TREE) else { return complain(&text) };
        let (folder, numbers) = self.next_file(root.into(), op);
        let path = folder.join(format!("{numbers}{name}.mlir"));
        if let Err(error) = fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)) {
            _ = self.failure.set(Error::new(Loc::UNKNOWN, format_args!("cannot write '{}': {error}", path.display())));
        }
    }

    /// The folder of `op` below `folder`, and the numbers that put its next file in order with those around it.
    fn next_file(&self, mut folder: PathBuf, op: OpRef) -> (PathBuf, String) {
        let (mut counts, mut numbers) = (self.counts.lock().unwrap_or_else(PoisonError::into_inner), String::new());
        for (depth, holder) in op.ancestors().enumerate().collect::<Vec<_>>().into_iter().rev() {
            let symbol = holder.symbol_name().map_or("no-symbol-name", |name| name.as_str());
            // A name must stay one part of the path.
            folder.push(format!("{}_{symbol}", holder.name().replace('.', "_")).replace(std::path::is_separator, "_"));
            let count = counts.entry(folder.clone()).and_modify(|count| *count += u32::from(depth == 0)).or_default();
            numbers += &format!("{count}_");
        }
        (folder, numbers)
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
