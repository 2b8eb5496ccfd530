//! Barriers and group instructions, in terms of reductions, shuffles and ballots.

use spirl_dialects::arith::{FloatPredicate, IntPredicate};
use spirl_ir::prelude::*;
use spirl_spirv::{GroupOperation, Instruction, Scope};

use super::flatten::unsupported;
use super::kernel::{Extent, Id, Input, Kernel, Kind, Reduction};
use super::{Entry, scalars};
use crate::dialect::{self as llvm, intrinsics as intr};
use crate::from_spirv::calls::{Item, items};

/// An `i64` with a bit for each lane below `bound`, which is at most 64.
pub fn lanes_below(k: &mut Kernel, bound: Id) -> Id {
    // In two steps, since no shift goes by the whole width.
    let (bound, ones) = (k.resize(bound, Type::I64, false), k.int(Type::I64, -1));
    let half = k.with(&llvm::LSHR, bound, 1);
    let steps = [half, k.op(&llvm::SUB, &[bound, half])];
    let above = steps.into_iter().fold(ones, |bits, step| k.op(&llvm::SHL, &[bits, step]));
    k.op(&llvm::XOR, &[above, ones])
}

fn combiner(stem: &str) -> Option<&'static OpDef> {
    Some(match stem {
        "IAdd" => &llvm::ADD,
        "FAdd" => &llvm::FADD,
        "IMul" => &llvm::MUL,
        "FMul" => &llvm::FMUL,
        "SMin" => &intr::SMIN,
        "UMin" => &intr::UMIN,
        "FMin" => &intr::MINNUM,
        "SMax" => &intr::SMAX,
        "UMax" => &intr::UMAX,
        "FMax" => &intr::MAXNUM,
        "BitwiseAnd" | "LogicalAnd" | "All" => &llvm::AND,
        "BitwiseOr" | "LogicalOr" | "Any" => &llvm::OR,
        "BitwiseXor" | "LogicalXor" => &llvm::XOR,
        _ => return None,
    })
}

/// One group instruction.
struct Collective<'a> {
    k: &'a mut Kernel,
    entry: &'a Entry,
    /// The scalars of each operand after the scope.
    x: Few<&'a [Id]>,
    /// The types of the result's scalars.
    types: Vec<Type>,
    operation: Option<GroupOperation>,
    spans_workgroup: bool,
}

/// The scalars of the result of `op`.
pub fn expand(k: &mut Kernel, entry: &Entry, op: OpRef, values: &HashMap<Value, Vec<Id>>) -> Result<Vec<Id>> {
    let name = Instruction::of(op.def()).map_or("", |instruction| instruction.row.name);
    let lacking = || unsupported(op, format_args!("'{}' in this form", op.name()));
    let items = items(op);
    let (scope, items) = match &items[..] {
        all if name.starts_with("Subgroup") || name.starts_with("GroupNonUniformQuadA") => (Scope::Subgroup, all),
        [Item::Enumerant(_, scope), rest @ ..] => (Scope(*scope), rest),
        [Item::Value(scope), rest @ ..] => {
            (Scope(k.integer(values[scope][0]).ok_or_else(lacking)?.low_u64() as u32), rest)
        }
        [] => return Err(lacking()),
    };
    let spans_workgroup = scope != Scope::Subgroup && scope != Scope::Invocation;
    if name.starts_with("ControlBarrier") {
        k.sees_subgroups |= scope == Scope::Subgroup;
        let waits = spans_workgroup && !name.contains("Arrive");
        return Ok(vec![k.push(if waits { Kind::Barrier } else { Kind::Fence }, &[], Type::NONE)]);
    }
    k.sees_subgroups = true;
    let (mut x, mut operation) = (Few::new(), None);
    for item in items {
        match item {
            Item::Value(value) => x.push(&values[value][..]),
            Item::Enumerant(attr, _) => operation = GroupOperation::of(*attr),
        }
    }
    let ty = op.results().next().map(|result| op.ty(result)).filter(|ty| ty.element() != Type::BF16);
    let types = scalars::types(op, ty.ok_or_else(lacking)?)?;
    let stem = ["Subgroup", "Group", "NonUniform"].iter().fold(name, |name, start| name.trim_start_matches(start));
    let mut it = Collective { k, entry, x, types, operation, spans_workgroup };
    let result = it.expand(stem.trim_end_matches("KHR").trim_end_matches("INTEL"));
    result.filter(|result| result.iter().map(|&id| it.k[id].ty).eq(it.types.iter().copied())).ok_or_else(lacking)
}

impl Collective<'_> {
    fn expand(&mut self, stem: &str) -> Option<Vec<Id>> {
        let lane = self.k.input(Input::Lane);
        if let Some(combiner) = combiner(stem) {
            let extent = match self.operation.unwrap_or(GroupOperation::Reduce) {
                GroupOperation::Reduce => Extent::All,
                GroupOperation::InclusiveScan => Extent::Inclusive,
                GroupOperation::ExclusiveScan => Extent::Exclusive,
                GroupOperation::ClusteredReduce if !self.spans_workgroup => Extent::Cluster(self.cluster(1)? as usize),
                _ => return None,
            };
            require!(self.types.iter().all(|ty| ty.is_float() == stem.starts_with('F')));
            return Some(self.x.first()?.iter().map(|&value| self.reduce(combiner, extent, value)).collect());
        }
        if self.spans_workgroup {
            return (stem == "Broadcast").then(|| self.workgroup_broadcast())?;
        }
        let source = match stem {
            "Broadcast" | "Shuffle" | "ReadInvocation" => self.number(1)?,
            "BroadcastFirst" | "FirstInvocation" => self.first_lane(),
            "ShuffleXor" => self.beside(&llvm::XOR, lane)?,
            "ShuffleUp" if self.x.len() == 2 => self.beside(&llvm::SUB, lane)?,
            "ShuffleDown" if self.x.len() == 2 => self.beside(&llvm::ADD, lane)?,
            "QuadSwap" => {
                let direction = self.number(1)?;
                let distance = self.k.with(&llvm::ADD, direction, 1);
                self.k.op(&llvm::XOR, &[lane, distance])
            }
            "QuadBroadcast" => self.number(1).map(|place| self.in_cluster(lane, place, 4))?,
            "Rotate" => {
                let size = if self.x.len() > 2 { self.cluster(2)? } else { self.entry.subgroup_size };
                self.beside(&llvm::ADD, lane).map(|place| self.in_cluster(lane, place, size))?
            }
            _ => return self.vote(stem, lane),
        };
        Some(self.x.first()?.iter().map(|&value| self.shuffle(value, source)).collect())
    }

    fn vote(&mut self, stem: &str, lane: Id) -> Option<Vec<Id>> {
        let result = match stem {
            "Elect" => {
                let first = self.first_lane();
                self.k.compare(IntPredicate::Eq, lane, first)
            }
            "AllEqual" => {
                let (first, mut is_equal) = (self.first_lane(), self.k.int(Type::I1, 1));
                for &value in *self.x.first()? {
                    let other = self.shuffle(value, first);
                    let of_floats = Kind::Op(&llvm::FCMP, Some(("predicate", FloatPredicate::Oeq.attr())));
                    let agrees = match self.k[value].ty.is_float() {
                        true => self.k.push(of_floats, &[value, other], Type::I1),
                        false => self.k.compare(IntPredicate::Eq, value, other),
                    };
                    is_equal = self.k.op(&llvm::AND, &[is_equal, agrees]);
                }
                self.reduce(&llvm::AND, Extent::All, is_equal)
            }
            "QuadAll" => self.condition().map(|it| self.reduce(&llvm::AND, Extent::Cluster(4), it))?,
            "QuadAny" => self.condition().map(|it| self.reduce(&llvm::OR, Extent::Cluster(4), it))?,
            "Ballot" => {
                let votes = self.condition().map(|it| self.k.push(Kind::Ballot, &[it], Type::I64))?;
                let both = [votes, self.k.int(Type::I64, 0)];
                return Some(scalars::reinterpret(self.k, &both, &[Type::I32; 4]));
            }
            "InverseBallot" | "BallotBitExtract" => {
                let place = if stem == "InverseBallot" { lane } else { self.number(1)? };
                let args = [self.votes(None)?, self.k.resize(place, Type::I64, false)];
                self.k.op(&llvm::LSHR, &args)
            }
            "BallotBitCount" => {
                let bound = match self.operation {
                    Some(GroupOperation::InclusiveScan) => Some(self.k.with(&llvm::ADD, lane, 1)),
                    Some(GroupOperation::ExclusiveScan) => Some(lane),
                    _ => None,
                };
                self.votes(bound).map(|votes| self.k.op(&intr::CTPOP, &[votes]))?
            }
            "BallotFindLSB" => self.votes(None).map(|votes| self.count_zeros(&intr::CTTZ, votes))?,
            "BallotFindMSB" => {
                let zeros = self.votes(None).map(|votes| self.count_zeros(&intr::CTLZ, votes))?;
                self.k.with(&llvm::XOR, zeros, 63)
            }
            _ => return None,
        };
        Some(vec![self.k.resize(result, *self.types.first().filter(|ty| ty.is_integer())?, false)])
    }

    /// Operand `index` as an `i32`.
    fn number(&mut self, index: usize) -> Option<Id> {
        let value = *self.x.get(index)?.first().filter(|&&value| self.k[value].ty.is_integer())?;
        Some(self.k.resize(value, Type::I32, false))
    }

    fn condition(&self) -> Option<Id> {
        self.x.first()?.first().copied().filter(|&value| self.k[value].ty == Type::I1)
    }

    /// The size of a cluster in operand `index`.
    fn cluster(&self, index: usize) -> Option<u32> {
        let size = self.k.integer(*self.x.get(index)?.first()?)?.low_u64();
        size.is_power_of_two().then(|| size.min(self.entry.subgroup_size.into()) as u32)
    }

    fn beside(&mut self, def: &'static OpDef, lane: Id) -> Option<Id> {
        self.number(1).map(|distance| self.k.op(def, &[lane, distance]))
    }

    /// The lane at `place`, going round, in the cluster of `lane`.
    fn in_cluster(&mut self, lane: Id, place: Id, size: u32) -> Id {
        let parts =
            [self.k.with(&llvm::AND, lane, -i64::from(size)), self.k.with(&llvm::AND, place, i64::from(size) - 1)];
        self.k.op(&llvm::OR, &parts)
    }

    /// The bits of the ballot in the first operand, for the lanes below `bound` or else all.
    fn votes(&mut self, bound: Option<Id>) -> Option<Id> {
        let words = self.x.first()?.get(..2).filter(|words| self.k[words[0]].ty == Type::I32)?;
        let bound = bound.unwrap_or_else(|| self.k.int(Type::I32, self.entry.subgroup_size));
        let args = [scalars::reinterpret(self.k, words, &[Type::I64])[0], lanes_below(self.k, bound)];
        Some(self.k.op(&llvm::AND, &args))
    }

    fn count_zeros(&mut self, def: &'static OpDef, bits: Id) -> Id {
        let count = self.k.push(Kind::Op(def, Some(("is_zero_poison", Attr::bool(false)))), &[bits], Type::I64);
        self.k.resize(count, Type::I32, false)
    }

    fn first_lane(&mut self) -> Id {
        let always = self.k.int(Type::I1, 1);
        let running = self.k.push(Kind::Ballot, &[always], Type::I64);
        self.count_zeros(&intr::CTTZ, running)
    }

    /// `kind` on `value` and `others`. Booleans cross lanes as words.
    fn across(&mut self, kind: Kind, value: Id, others: &[Id]) -> Id {
        let ty = self.k[value].ty;
        let wide = if ty == Type::I1 { self.k.resize(value, Type::I32, false) } else { value };
        let result = self.k.push(kind, &[&[wide], others].concat(), self.k[wide].ty);
        self.k.cast(&llvm::TRUNC, result, ty)
    }

    fn shuffle(&mut self, value: Id, source: Id) -> Id {
        self.across(Kind::Shuffle, value, &[source])
    }

    fn reduce(&mut self, combiner: &'static OpDef, extent: Extent, value: Id) -> Id {
        self.across(Kind::Reduce(Reduction { combiner, extent, spans_workgroup: self.spans_workgroup }), value, &[])
    }

    fn workgroup_broadcast(&mut self) -> Option<Vec<Id>> {
        let mut is_source = self.k.int(Type::I1, 1);
        for (dimension, &wanted) in self.x.get(1)?.iter().take(3).enumerate() {
            require!(self.k[wanted].ty.is_integer());
            let (own, wanted) = (self.k.input(Input::Local(dimension)), self.k.resize(wanted, Type::I32, false));
            let agrees = self.k.compare(IntPredicate::Eq, own, wanted);
            is_source = self.k.op(&llvm::AND, &[is_source, agrees]);
        }
        let scalars = self.x[0];
        let broadcast = |&value: &Id| {
            let bits = self.k.bits(value);
            let zero = self.k.int(self.k[bits].ty, 0);
            let share = self.k.op(&llvm::SELECT, &[is_source, bits, zero]);
            let bits = self.reduce(&llvm::OR, Extent::All, share);
            self.k.cast(&llvm::BITCAST, bits, self.k[value].ty)
        };
        Some(scalars.iter().map(broadcast).collect())
    }
}
