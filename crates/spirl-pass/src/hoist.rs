//! Moving what a loop computes alike in every round to before the loop.

use spirl_ir::{Builder, Op, OpDef, Position, Traits};

/// Hoists the pure ops that depend on nothing in their loop, in one body. Inner loops go first.
pub fn hoist_invariants(b: &mut Builder, is_loop: impl Fn(&OpDef) -> bool) {
    let loops: Vec<_> = b.walk_post_order().into_iter().filter(|&op| is_loop(b.def(op))).collect();
    for holder in loops {
        let blocks = b.regions(holder).iter().flat_map(|&region| b.blocks(region));
        for op in blocks.flat_map(|block| b.ops(block)).collect::<Vec<_>>() {
            if is_invariant(b, op, holder) {
                b.move_op(op, Position::Before(holder));
            }
        }
    }
}

fn is_invariant(b: &Builder, op: Op, holder: Op) -> bool {
    // A value that `op` can see is in the loop only if it is directly in it.
    let is_steady = |&value| b.defining_block(value).and_then(|block| b.block_owner(block)) != Some(holder);
    let reads_steady = |user| b.operands(user).iter().all(is_steady);
    !b.def(op).has(Traits::TERMINATOR)
        && reads_steady(op)
        && b.view(op).is_speculatable()
        && b.view(op).is_effect_free()
        && b.walk_regions(b.regions(op)).all(reads_steady)
}
