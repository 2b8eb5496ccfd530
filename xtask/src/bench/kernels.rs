//! A seeded generator of kernels like those that compilers emit: arithmetic, math, loads, and nested control flow.

use std::fmt::{Arguments, Write};

use fastrand::Rng;

const FLOATS: &str = "memref<4096xf32>";
const MATRIX: &str = "memref<64x64xf32>";
const INTS: &str = "memref<4096xi32>";

/// The text of `modules` GPU modules, each with `kernels` kernels of about `ops` ops.
pub fn generate(seed: u64, modules: usize, kernels: usize, ops: usize) -> String {
    let mut text = String::from(
        "module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], \
         [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>} {\n",
    );
    let mut rng = Rng::with_seed(seed);
    for module in 0..modules {
        let _ = writeln!(text, "  gpu.module @kernels{module} {{");
        for index in 0..kernels {
            let mut kernel = Kernel { text: &mut text, rng: &mut rng, ops: 0, depth: 0, scope: Scope::default() };
            kernel.write(module * kernels + index, ops);
        }
        text.push_str("  }\n");
    }
    text + "}\n"
}

/// The names of the values in reach, oldest first.
#[derive(Default)]
struct Scope {
    floats: Vec<String>,
    ints: Vec<String>,
    indices: Vec<String>,
}

struct Kernel<'a> {
    text: &'a mut String,
    rng: &'a mut Rng,
    ops: usize,
    depth: usize,
    scope: Scope,
}

/// One of the last few of `names`, since code mostly uses what it has just computed.
fn recent(rng: &mut Rng, names: &[String]) -> String {
    names[names.len() - 1 - rng.usize(..names.len().min(8))].clone()
}

fn latest(names: &[String]) -> String {
    names[names.len() - 1].clone()
}

impl Kernel<'_> {
    fn line(&mut self, line: Arguments) {
        let _ = writeln!(self.text, "{:1$}{line}", "", 6 + 2 * self.depth);
    }

    fn named(&mut self, prefix: &str, op: Arguments) -> String {
        self.ops += 1;
        let name = format!("%{prefix}{}", self.ops);
        self.line(format_args!("{name} = {op}"));
        name
    }

    fn value(&mut self, op: Arguments) -> String {
        self.named("", op)
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn write(&mut self, number: usize, ops: usize) {
        let _ = writeln!(
            self.text,
            "    gpu.func @kernel{number}(%in: {FLOATS}, %weights: {MATRIX}, %codes: {INTS}, %out: {FLOATS}) kernel \
             attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>}} {{"
        );
        for (name, op) in [
            ("zero", "arith.constant 0 : index"),
            ("one", "arith.constant 1 : index"),
            ("lane", "gpu.thread_id x"),
            ("id", "gpu.global_id x"),
        ] {
            self.line(format_args!("%{name} = {op}"));
        }
        self.scope.indices.push("%id".into());
        let (float, int) = (
            self.value(format_args!("memref.load %in[%id] : {FLOATS}")),
            self.value(format_args!("memref.load %codes[%id] : {INTS}")),
        );
        self.scope.floats.push(float);
        self.scope.ints.push(int);
        while self.ops < ops {
            self.statement();
        }
        self.store();
        self.line(format_args!("gpu.return"));
        self.text.push_str("    }\n");
    }

    /// Each statement uses the latest value of its kind, so that little is dead.
    fn statement(&mut self) {
        let (float, other) = (latest(&self.scope.floats), recent(self.rng, &self.scope.floats));
        let result = match self.rng.u32(..100) {
            0..28 => self.combine(&float, &other),
            28..36 => {
                let number = f64::from(self.rng.u32(1..4000)) / 1000.0;
                let constant = self.named("cst_", format_args!("arith.constant {number:.3} : f32"));
                self.combine(&float, &constant)
            }
            36..46 => {
                let function = self.pick(&["exp", "sqrt", "absf", "sin", "cos", "floor", "rsqrt", "tanh"]);
                self.value(format_args!("math.{function} {float} : f32"))
            }
            46..50 => {
                let addend = recent(self.rng, &self.scope.floats);
                self.value(format_args!("math.fma {float}, {other}, {addend} : f32"))
            }
            50..62 => {
                let loaded = self.load();
                self.combine(&float, &loaded)
            }
            62..80 => return self.integer(),
            80..84 => {
                let converted = self.value(format_args!("arith.sitofp {} : i32 to f32", latest(&self.scope.ints)));
                self.combine(&float, &converted)
            }
            84..89 => {
                let condition = self.condition();
                self.value(format_args!("arith.select {condition}, {float}, {other} : f32"))
            }
            89..93 => return self.store(),
            93..97 if self.depth < 3 => self.branch(),
            _ if self.depth < 3 => self.repeat(),
            _ => return,
        };
        self.scope.floats.push(result);
    }

    fn combine(&mut self, lhs: &str, rhs: &str) -> String {
        let op = self.pick(&["addf", "addf", "mulf", "mulf", "subf", "divf"]);
        self.value(format_args!("arith.{op} {lhs}, {rhs} : f32"))
    }

    fn integer(&mut self) {
        let (number, index) = (self.rng.u32(1..31), recent(self.rng, &self.scope.indices));
        let (rhs, op) = match self.rng.u32(..3) {
            0 => (
                self.named("c", format_args!("arith.constant {number} : i32")),
                self.pick(&["addi", "muli", "shli", "shrui", "andi"]),
            ),
            1 => (
                self.value(format_args!("memref.load %codes[{index}] : {INTS}")),
                self.pick(&["addi", "subi", "xori", "maxsi"]),
            ),
            _ => (recent(self.rng, &self.scope.ints), self.pick(&["addi", "muli", "ori", "minsi"])),
        };
        let result = self.value(format_args!("arith.{op} {}, {rhs} : i32", latest(&self.scope.ints)));
        self.scope.ints.push(result);
    }

    fn load(&mut self) -> String {
        let (mut index, offset) = (recent(self.rng, &self.scope.indices), self.rng.u32(..32));
        if offset < 12 {
            let offset = self.named("c", format_args!("arith.constant {offset} : index"));
            index = self.value(format_args!("arith.addi {index}, {offset} : index"));
            self.scope.indices.push(index.clone());
        }
        match self.rng.bool() {
            true => self.value(format_args!("memref.load %in[{index}] : {FLOATS}")),
            false => self.value(format_args!("memref.load %weights[%lane, {index}] : {MATRIX}")),
        }
    }

    fn store(&mut self) {
        let index = recent(self.rng, &self.scope.indices);
        self.ops += 1;
        self.line(format_args!("memref.store {}, %out[{index}] : {FLOATS}", latest(&self.scope.floats)));
    }

    fn condition(&mut self) -> String {
        let (names, op, ty) = match self.rng.bool() {
            true => (&self.scope.floats, "cmpf olt", "f32"),
            false => (&self.scope.ints, "cmpi slt", "i32"),
        };
        let (lhs, rhs) = (latest(names), recent(self.rng, &names[..names.len().max(2) - 1]));
        self.value(format_args!("arith.{op}, {lhs}, {rhs} : {ty}"))
    }

    /// The statements of a region that yields a float, with the values that `enter` brings into reach.
    fn region(&mut self, enter: impl FnOnce(&mut Scope)) {
        let lengths = [&self.scope.floats, &self.scope.ints, &self.scope.indices].map(Vec::len);
        enter(&mut self.scope);
        self.depth += 1;
        (0..self.rng.u32(2..12)).for_each(|_| self.statement());
        self.ops += 1;
        self.line(format_args!("scf.yield {} : f32", latest(&self.scope.floats)));
        self.depth -= 1;
        let Scope { floats, ints, indices } = &mut self.scope;
        [floats, ints, indices].into_iter().zip(lengths).for_each(|(names, length)| names.truncate(length));
    }

    fn branch(&mut self) -> String {
        let condition = self.condition();
        let result = self.value(format_args!("scf.if {condition} -> (f32) {{"));
        self.region(|_| {});
        self.line(format_args!("}} else {{"));
        self.region(|_| {});
        self.line(format_args!("}}"));
        result
    }

    fn repeat(&mut self) -> String {
        let (trips, initial) = (self.rng.u32(2..17), latest(&self.scope.floats));
        let bound = self.named("c", format_args!("arith.constant {trips} : index"));
        let (counter, carried) = (format!("%i{}", self.depth), format!("%acc{}", self.depth));
        let result = self.value(format_args!(
            "scf.for {counter} = %zero to {bound} step %one iter_args({carried} = {initial}) -> (f32) {{"
        ));
        self.region(|scope| {
            scope.floats.push(carried);
            scope.indices.push(counter);
        });
        self.line(format_args!("}}"));
        result
    }
}
