//! Import and export of real shaders and of one large binary, beside MLIR and SPIRV-Tools.

use std::fs;
use std::path::{Path, PathBuf};

use super::process::{Cost, Invocation};
use super::rows::{EXPORT, IMPORT};
use super::tasks::Tools;
use crate::Result;

/// The binaries under `folder`, in order.
pub fn find(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("cannot read {}: {error}", folder.display()))? {
        match entry?.path() {
            path if path.is_dir() => found.extend(find(&path)?),
            path => found.extend(path.extension().is_some_and(|extension| extension == "spv").then_some(path)),
        }
    }
    found.sort();
    Ok(found)
}

/// Prints what it costs to import each of `binaries` and export it again, over those that MLIR can.
pub fn report(tools: &Tools, name: &str, binaries: &[PathBuf], scratch: &Path, runs: usize) -> Result {
    let (mut totals, mut count) = ([[Cost::default(); 3]; 2], 0);
    let texts = ["mlir.txt", "spirl.txt", "khronos.txt"].map(|name| scratch.join(name));
    for binary in binaries {
        let khronos = |tool, flags, input| Invocation::new(&tools.khronos.join(tool), flags, input);
        let imports = [tools.theirs(IMPORT, binary), tools.ours(IMPORT, binary), khronos("spirv-dis", "", binary)];
        let exports =
            [tools.theirs(EXPORT, &texts[0]), tools.ours(EXPORT, &texts[1]), khronos("spirv-as", "-o -", &texts[2])];
        let there_and_back = |tool: usize| -> Result {
            fs::write(&texts[tool], imports[tool].output()?)?;
            exports[tool].output().map(drop)
        };
        if there_and_back(0).is_err() {
            continue;
        }
        (1..3).try_for_each(there_and_back)?;
        for (total, command) in totals.as_flattened_mut().iter_mut().zip(imports.iter().chain(&exports)) {
            *total = total.then(command.measure(runs, Default::default())?);
        }
        count += 1;
    }
    for (task, costs) in [IMPORT, EXPORT].into_iter().zip(totals) {
        let [times, sizes] =
            [Cost::milliseconds, Cost::megabytes].map(|unit| costs.map(|cost| format!("{:.0}", unit(cost))));
        println!("| {task} | {name} ({count} of {}) | {} | {} |", binaries.len(), times.join(" | "), sizes.join(" | "));
    }
    Ok(())
}
