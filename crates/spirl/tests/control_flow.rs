//! Random structured control flow, as a binary, keeps its path through import, the passes and export.
//!
//! Each block mixes its number into a word, and branches on the result. So the final word tells which blocks ran.

use spirl::run::{Array, Job, Program};
use spirl::spirv::grammar::opcode::*;
use spirl::{Session, spirv};

const FACTOR: u32 = 1_664_525;

/// A block. With no successors it returns, with two it tests the top bit, and with more it switches on the top two.
#[derive(Clone, Default)]
struct Node {
    /// The merge block, and for a loop the continue target.
    merge: Vec<usize>,
    successors: Vec<usize>,
}

struct Graph {
    random: fastrand::Rng,
    nodes: Vec<Node>,
    order: Vec<usize>,
}

impl Graph {
    fn new(seed: u64) -> Self {
        let mut graph = Self { random: fastrand::Rng::with_seed(seed), nodes: Vec::new(), order: Vec::new() };
        let entry = graph.node();
        graph.statements(entry, &[], &[], 0, true);
        graph
    }

    fn node(&mut self) -> usize {
        self.nodes.push(Node::default());
        self.nodes.len() - 1
    }

    /// Fills an arm from `first` on, which leads to `next` unless it leaves early.
    fn arm(&mut self, first: usize, next: usize, exits: [&[usize]; 2], depth: u32, may_return: bool) {
        if let Some(last) = self.statements(first, exits[0], exits[1], depth + 1, may_return) {
            self.nodes[last].successors = vec![next];
        }
    }

    /// Adds statements from `at` on, and returns the block that is still open. `of_loop` and `of_switch` are the exits.
    fn statements(
        &mut self,
        mut at: usize,
        of_loop: &[usize],
        of_switch: &[usize],
        depth: u32,
        may_return: bool,
    ) -> Option<usize> {
        self.order.push(at);
        for _ in 0..self.random.u8(u8::from(depth == 0)..3) {
            let (exit, merge) = (self.random.choice([of_loop, of_switch].concat()), self.node());
            match (self.random.u8(if depth < 3 { 0..8 } else { 5..8 }), exit) {
                (kind @ 0..3, _) => {
                    let arms: Vec<_> = (0..if kind == 0 { 3 } else { 2 }).map(|_| self.node()).collect();
                    for (index, &arm) in arms.iter().enumerate() {
                        let falls = arms.get(index + 1).filter(|_| kind == 0 && self.random.bool());
                        let exits = [of_loop, if kind == 0 { &[merge] } else { of_switch }];
                        self.arm(arm, *falls.unwrap_or(&merge), exits, depth, may_return);
                    }
                    self.nodes[at] = Node { merge: vec![merge], successors: arms };
                }
                (kind @ 3..5, _) => {
                    let header = self.node();
                    self.order.push(header);
                    self.nodes[at].successors = vec![header];
                    if kind == 3 && self.random.bool() {
                        self.nodes[header] = Node { merge: vec![merge, header], successors: vec![header, merge] };
                    } else {
                        let (body, target) = (self.node(), self.node());
                        let successors = if self.random.bool() { vec![body] } else { vec![body, merge] };
                        self.nodes[header] = Node { merge: vec![merge, target], successors };
                        self.arm(body, target, [&[merge, target], &[]], depth, may_return);
                        let back = self.statements(target, &[], &[], depth + 2, false)?;
                        self.nodes[back].successors = vec![merge, header];
                    }
                }
                (5, Some(exit)) => {
                    self.nodes[at].successors = vec![exit];
                    return None;
                }
                (6, Some(exit)) => self.nodes[at].successors = vec![merge, exit],
                (7, _) if may_return && depth > 0 => return None,
                _ => self.nodes[at].successors = vec![merge],
            }
            at = merge;
            self.order.push(at);
        }
        Some(at)
    }

    fn simulate(&self, mut word: u32) -> u32 {
        let mut at = 0;
        loop {
            word = word.wrapping_mul(FACTOR).wrapping_add(2 * at as u32 + 1);
            at = match self.nodes[at].successors[..] {
                [] => return word,
                [only] => only,
                [low, high] => [low, high][word as usize >> 31],
                ref cases => *cases.get(word as usize >> 30).unwrap_or(&cases[0]),
            };
        }
    }

    /// A shader that runs the graph on the word in its buffer, through a call.
    fn binary(&self) -> Vec<u32> {
        let [void, truth, int, action, block, block_pointer, pointer, buffer, main, run, start, call, place] =
            std::array::from_fn(|it| it as u32 + 1);
        let [zero, factor, half, thirty] = [20, 21, 22, 23];
        let id = |node: usize, which: u32| 30 + 6 * node as u32 + which;
        let mut words = vec![spirv::MAGIC, 0x10300, 0, id(self.nodes.len(), 0), 0];
        let mut put = |opcode: u32, operands: &[u32]| {
            words.extend([&[(operands.len() as u32 + 1) << 16 | opcode], operands].concat())
        };
        put(Capability, &[spirv::Capability::Shader.0]);
        put(MemoryModel, &[0, spirv::MemoryModel::GLSL450.0]);
        put(EntryPoint, &[spirv::ExecutionModel::GLCompute.0, main, 'f'.into()]);
        put(ExecutionMode, &[main, spirv::ExecutionMode::LocalSize.0, 1, 1, 1]);
        put(MemberDecorate, &[block, 0, spirv::Decoration::Offset.0, 0]);
        [spirv::Decoration::Binding, spirv::Decoration::DescriptorSet]
            .iter()
            .for_each(|it| put(Decorate, &[buffer, it.0, 0]));
        put(Decorate, &[block, spirv::Decoration::Block.0]);
        let storage = spirv::StorageClass::StorageBuffer.0;
        put(TypeVoid, &[void]);
        put(TypeBool, &[truth]);
        put(TypeInt, &[int, 32, 0]);
        put(TypeFunction, &[action, void]);
        put(TypeStruct, &[block, int]);
        put(TypePointer, &[block_pointer, storage, block]);
        put(TypePointer, &[pointer, storage, int]);
        put(Variable, &[block_pointer, buffer, storage]);
        let addends = self.order.iter().map(|&node| (id(node, 1), 2 * node as u32 + 1));
        for (id, value) in [(zero, 0), (factor, FACTOR), (half, 1 << 31), (thirty, 30)].into_iter().chain(addends) {
            put(Constant, &[int, id, value]);
        }
        put(Function, &[void, main, 0, action]);
        put(Label, &[start]);
        put(FunctionCall, &[void, call, run]);
        put(Return, &[]);
        put(FunctionEnd, &[]);
        put(Function, &[void, run, 0, action]);
        for &node in &self.order {
            let [label, addend, old, product, new, choice] = std::array::from_fn(|which| id(node, which as u32));
            let [merge, successors] = [&self.nodes[node].merge, &self.nodes[node].successors]
                .map(|nodes| nodes.iter().map(|&node| id(node, 0)).collect::<Vec<_>>());
            put(Label, &[label]);
            if node == 0 {
                put(AccessChain, &[pointer, place, buffer, zero]);
            }
            put(Load, &[int, old, place]);
            put(IMul, &[int, product, old, factor]);
            put(IAdd, &[int, new, product, addend]);
            put(Store, &[place, new]);
            match successors.len() {
                2 => put(ULessThan, &[truth, choice, new, half]),
                _ => put(ShiftRightLogical, &[int, choice, new, thirty]),
            }
            if !merge.is_empty() {
                put(if merge.len() == 1 { SelectionMerge } else { LoopMerge }, &[&merge[..], &[0]].concat());
            }
            match successors[..] {
                [] => put(Return, &[]),
                [only] => put(Branch, &[only]),
                [low, high] => put(BranchConditional, &[choice, low, high]),
                [default, second, third, ..] => put(Switch, &[choice, default, 1, second, 2, third]),
            }
        }
        put(FunctionEnd, &[]);
        words
    }
}

#[test]
fn each_path_stays_the_same() {
    let session = Session::new();
    for seed in 0..150 {
        let graph = Graph::new(seed);
        let mut module = session.import(&graph.binary()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for passes in ["", "inline,cse,canonicalize"] {
            session.run_passes(&mut module, passes).unwrap();
            module = session
                .import(&session.export(&module).unwrap())
                .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            let program = Program::new(&session.context, module.clone(), Default::default()).unwrap();
            for word in [seed as u32, 0x9e37_79b9, 0x7f4a_7c15] {
                let arguments = vec![Array::new(&[], spirl::ir::Type::I32, word.to_le_bytes().into())];
                let mut job = Job { groups: [1; 3], arguments, ..Job::default() };
                program.run(&mut job).unwrap();
                assert_eq!(job.arguments[0].bytes, graph.simulate(word).to_le_bytes(), "seed {seed} after '{passes}'");
            }
        }
    }
}
