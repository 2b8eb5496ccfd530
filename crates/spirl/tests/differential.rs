//! Generated kernels must mean the same at every stage. `cargo xtask crosscheck` runs more, before outside judges.

use rayon::prelude::*;
use spirl_differential::stages::Stages;
use spirl_differential::{Case, Outcome, random, sweeps};

fn check(cases: Vec<Case>, judge: fn(&Stages, &Case) -> Outcome) {
    let stages = Stages::default();
    let failure = |case: &Case| judge(&stages, case).err().map(|problem| format!("{}: {problem}", case.name));
    let failures: Vec<_> = cases.par_iter().filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn random_kernels() {
    check((0..200).map(|seed| random::kernel(seed, seed % 4 == 0)).collect(), |stages, case| {
        stages.check(case).map(drop)
    });
}

#[test]
fn every_pair_of_i4() {
    check(sweeps::integer_ops(4), Stages::check_lowering);
}

#[test]
fn every_pair_of_i8() {
    check(sweeps::integer_ops(8), Stages::check_lowering);
}

#[test]
fn functions_keep_their_bounds() {
    check(sweeps::functions(0, 64), Stages::check_lowering);
}
