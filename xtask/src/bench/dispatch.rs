//! Dispatch times of the CPU device beside lavapipe's, on the same binaries and with the results compared.
//!
//! The kernels are the files in `xtask/kernels`. `// GROUPS: X,Y` gives the workgroups, `// ARG: 64xf32 LOW HIGH` the
//! next buffer with seeded numbers in that range or else zeros, and `// TOLERANCE: T` how far floats may differ.

use std::fs;
use std::path::{Path, PathBuf};

use spirl::run::Array;

use super::process::Invocation;
use super::tasks::Tools;
use crate::Result;

/// The name that selects all the kernels.
pub const TASK: &str = "dispatch";
/// The dispatches that each time is the median of.
const DISPATCHES: usize = 9;
/// How far floats may differ, as a share of the larger of one and their size.
const USUAL_TOLERANCE: f32 = 1e-4;

/// Prints a row for each kernel whose name `wants` accepts.
pub fn report(tools: &Tools, wants: impl Fn(&str) -> bool, seed: u64, scratch: &Path) -> Result {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels"))?;
    let name = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut sources: Vec<_> = folder.flatten().map(|entry| entry.path()).filter(|path| wants(&name(path))).collect();
    if sources.is_empty() {
        return Ok(());
    }
    sources.sort();
    println!("\n| Kernel | Source | lavapipe ms | spirl ms | Speed |\n|---|---|--:|--:|--:|");
    let mut ratios = Vec::new();
    for source in &sources {
        let [theirs, ours] = measure(tools, source, seed, scratch)?;
        let language = if is_glsl(source) { "GLSL" } else { "MLIR" };
        println!("| {} | {language} | {theirs:.2} | {ours:.2} | {:.1}x |", name(source), theirs / ours);
        ratios.push(theirs / ours);
    }
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nGeometric mean {mean:.1}x, least {:.1}x.", ratios.iter().copied().fold(f64::INFINITY, f64::min));
    Ok(())
}

fn is_glsl(source: &Path) -> bool {
    source.extension().is_some_and(|extension| extension == "comp")
}

fn buffer(spec: &str, random: &mut fastrand::Rng) -> Result<Array> {
    let words: Vec<_> = spec.split(' ').collect();
    let mut array = Array::parse(words[0])?;
    if let [_, low, high] = words[..] {
        let (low, high, is_float): (f32, f32, _) = (low.parse()?, high.parse()?, array.element.is_float());
        for element in array.bytes.as_chunks_mut().0 {
            let bits = if is_float {
                (low + random.f32() * (high - low)).to_bits()
            } else {
                random.u32(low as u32..=high as u32)
            };
            *element = bits.to_le_bytes();
        }
    }
    Ok(array)
}

/// The milliseconds that lavapipe and the CPU device take.
fn measure(tools: &Tools, source: &Path, seed: u64, scratch: &Path) -> Result<[f64; 2]> {
    let (text, binary, mut random) =
        (fs::read_to_string(source)?, scratch.join("kernel.spv"), fastrand::Rng::with_seed(seed));
    let stated = |label| text.lines().filter_map(move |line| line.strip_prefix(label));
    let mut compile = match is_glsl(source) {
        true => Invocation::new(&tools.khronos.join("glslangValidator"), "--target-env vulkan1.1", source),
        false => Invocation::new(&tools.spirl, "compile", source),
    };
    compile.1.extend(["-o".into(), binary.display().to_string()]);
    compile.output()?;

    let file = |role: &str, index: usize| -> PathBuf { scratch.join(format!("{role}{index}.npy")) };
    let buffers = stated("// ARG: ").count();
    for (index, spec) in stated("// ARG: ").enumerate() {
        fs::write(file("input", index), buffer(spec, &mut random)?.to_npy()?)?;
    }
    let time = |device: &str| -> Result<f64> {
        let groups = stated("// GROUPS: ").next().unwrap_or("1");
        let mut run = Invocation::new(
            &tools.spirl,
            &format!("run --device {device} --groups {groups} --time {DISPATCHES}"),
            &binary,
        );
        for index in 0..buffers {
            let [input, output] = [file("input", index), file(device, index)].map(|path| path.display().to_string());
            run.1.extend([format!("--arg=@{input}"), format!("--save={index}={output}")]);
        }
        // A GPU, if there is one, would otherwise come first.
        let arguments = ["VK_LOADER_DRIVERS_SELECT=*lvp*".into(), run.0.display().to_string()].into_iter().chain(run.1);
        let printed = String::from_utf8(Invocation("env".into(), arguments.collect()).output()?)?;
        Ok(printed.split(' ').nth(1).ok_or("spirl printed no time")?.parse()?)
    };
    let times = [time("vulkan")?, time("cpu")?];
    let tolerance = stated("// TOLERANCE: ").next().map_or(Ok(USUAL_TOLERANCE), str::parse)?;
    for index in 0..buffers {
        let read = |device| -> Result<Array> { Ok(Array::from_npy(&fs::read(file(device, index))?)?) };
        if let Some(at) = first_difference(&read("vulkan")?, &read("cpu")?, tolerance) {
            return Err(format!("{}: the devices differ at element {at} of buffer {index}", source.display()).into());
        }
    }
    Ok(times)
}

fn first_difference(theirs: &Array, ours: &Array, tolerance: f32) -> Option<usize> {
    let is_close = |[a, b]: [f32; 2]| ours.element.is_float() && (a - b).abs() <= tolerance * a.abs().max(1.0);
    let mut pairs = theirs.bytes.as_chunks().0.iter().zip(ours.bytes.as_chunks().0);
    pairs.position(|(&a, &b)| a != b && !is_close([a, b].map(f32::from_le_bytes)))
}
