//! The passes that remove what earlier steps left behind: locations, and casts that cancel out.

use spirl_ir::builtin::UNREALIZED_CAST;
use spirl_ir::{Body, Few, Loc, Op};

use crate::PassDef;
use crate::greedy::LOOKBACK;

/// Makes every location unknown.
pub static STRIP_DEBUGINFO: PassDef = PassDef::new("strip-debuginfo", "Make every location unknown", |pass| {
    pass.ir.map_locs(&mut |_| Loc::UNKNOWN);
    pass.set_loc(Loc::UNKNOWN);
    Ok(())
});

/// Runs [`reconcile_casts`] everywhere.
pub static RECONCILE_UNREALIZED_CASTS: PassDef =
    PassDef::new("reconcile-unrealized-casts", "Remove the conversion casts that cancel out or are unused", |pass| {
        pass.for_each_body(|b| {
            reconcile_casts(b);
            Ok(())
        })
    });

/// The cast whose results are exactly the operands of `cast`.
fn feeding_cast(ir: &Body, cast: Op) -> Option<Op> {
    let operands = ir.operands(cast);
    ir.defined_by(*operands.first()?, &UNREALIZED_CAST).filter(|&inner| ir.results(inner).eq(operands.iter().copied()))
}

/// Removes the `builtin.unrealized_conversion_cast` ops in one body that lead back to earlier types, or are unused.
pub fn reconcile_casts(ir: &mut Body) {
    let mut casts: Vec<_> = ir.walk().filter(|&op| ir.is(op, &UNREALIZED_CAST)).collect();
    for &cast in &casts {
        let wanted = ir.types(ir.results(cast));
        // The bound also ends a ring of casts, which a graph region can have.
        let mut chain = std::iter::successors(Some(cast), |&cast| feeding_cast(ir, cast)).take(LOOKBACK);
        let origin = chain.find(|&origin| ir.types(ir.operands(origin)) == wanted);
        if let Some(values) = origin.map(|origin| Few::from(ir.operands(origin))) {
            ir.results(cast).zip(values).for_each(|(result, value)| ir.replace_uses(result, value));
        }
    }
    while let Some(cast) = casts.pop() {
        if !ir.is_erased(cast) && ir.is_unused(cast) {
            casts.extend(ir.operands(cast).iter().filter_map(|&value| ir.defined_by(value, &UNREALIZED_CAST)));
            ir.erase(cast);
        }
    }
}
