//! The loop over the gangs of a workgroup, which takes them in turn from one barrier to the next.

use spirl_dialects::cf;
use spirl_ir::prelude::*;

use super::frames::{ALIGNMENT, end_of};
use super::structure::Odds;
use super::{Emitter, Frame, Memory};
use crate::dialect as llvm;
use crate::dispatch::kernel::{Input, Storage};
use crate::expr::{Expr, vector};

/// The most bytes of private arrays on the stack, where LLVM can turn them into registers.
const MOST_STACK_BYTES: u64 = 1 << 15;
/// Where a gang that has finished would go on. One that has not started is at zero, and the barriers count from one.
const FINISHED: i64 = -1;

impl<'c> Emitter<'c> {
    /// Sets the inputs and the mask of gang `index`, which runs `groups` workgroups.
    fn place_gang(&mut self, index: Expr<'c>, groups: Expr<'c>) {
        let (gang, code) = (self.job.gang, self.code);
        let (column, row) = (index % gang.across() * gang.width, index / gang.across() * gang.rows());
        let rows: Few<_> = (0..gang.rows()).map(|offset| row + offset).collect();
        let mut inside = code.int(self.wide(Type::I1), 1);
        if gang.groups > 1 || !gang.plane[0].is_multiple_of(gang.width as u32) {
            inside = self.spread(&[column], 1).below(groups * (gang.plane[0] / gang.groups));
        }
        if !gang.plane[1].is_multiple_of(gang.rows() as u32) {
            inside = inside & self.spread(&rows, 0).below(gang.plane[1]);
        }
        self.mask = inside.resize(Type::I32, true);
        let lanes = (0..gang.rows()).map(|row| index.like(row * gang.width)).collect();
        let own =
            [(Input::Gang, [index].into()), (Input::Column, [column].into()), (Input::Row, rows), (Input::Lane, lanes)];
        self.inputs.extend(own);
    }

    /// Gives each private area a vector for each of its scalars.
    fn place_private(&mut self, frame: &mut Frame<'c>, waits: bool) {
        let mut room = if waits { 0 } else { MOST_STACK_BYTES };
        for (index, area) in self.job.kernel.areas.iter().enumerate() {
            if area.storage == Storage::Private && self.job.uses[index].is_some() {
                let bytes = area.size.max(1).saturating_mul(self.lanes() as u64);
                let base = match room.checked_sub(bytes) {
                    Some(left) => {
                        room = left;
                        self.code.variable(llvm::array(bytes.div_ceil(ALIGNMENT), vector(ALIGNMENT as usize, Type::I8)))
                    }
                    None => frame.reserve((bytes, ALIGNMENT)),
                };
                self.areas[index] = Some(Memory { base, size: self.code.int(Type::I64, area.size as i64) });
            }
        }
    }

    /// Runs each gang in turn up to its next barrier, until all have finished. Returns the bytes of their frames.
    pub(super) fn gangs(&mut self, frames: Expr<'c>, groups: Expr<'c>) -> u64 {
        let (code, count) = (self.code, self.job.gang.count());
        let waits = count > 1 && self.job.kernel.placed().any(|(_, node)| node.kind.is_barrier());
        let [no, yes] = [0, 1].map(|truth| code.int(Type::I1, truth));
        // The next gang, whether it has yet to start, and whether one before it is waiting.
        let (prologue, next, done) =
            (code.block(&[Type::I32, Type::I1, Type::I1]), code.block(&[Type::I1]), code.block(&[]));
        code.go(prologue, &[code.int(Type::I32, 0), yes, no]);
        let [index, is_new, some_wait] = code.enter(prologue)[..] else {
            unreachable!("the block has three arguments")
        };
        let stride = code.int(Type::I64, 0);
        let mut frame = Frame { base: frames.offset(index.resize(Type::I64, false) * stride), prologue, size: 0 };
        let state = frame.reserve((4, 4));
        self.place_gang(index & (count.next_power_of_two() - 1), groups);
        self.place_private(&mut frame, waits);

        let (start, finish) = (code.block(&[]), code.block(&[]));
        code.enter(start);
        self.blocks(finish);
        if waits {
            self.keep_across_barriers(&mut frame, start);
        }
        let stops = self.barriers.iter().zip(1..).map(|(barrier, number)| (barrier[0], number, yes));
        for (block, number, is_waiting) in stops.chain([(finish, FINISHED, some_wait)]) {
            let branch = code.builder().last_op(block);
            branch.into_iter().for_each(|branch| code.builder().erase(branch));
            code.enter(block);
            if waits {
                state.store(index.like(number));
            }
            code.go(next, &[is_waiting]);
        }
        code.enter(prologue);
        let place = if waits { state.load(Type::I32).unless(is_new, 0) } else { index.like(0) };
        let (skipping, resumes) = ([some_wait.value], self.barriers.iter().map(|barrier| (barrier[1], &[][..])));
        let targets: Vec<_> = [(next, &skipping[..]), (start, &[])].into_iter().chain(resumes).collect();
        let switch = code.builder().branch(&llvm::SWITCH, &[place.value], &targets);
        let cases = (0..targets.len() as i64 - 1).map(|number| Int::new(32, number)).collect();
        code.builder().set_attr(switch, "case_values", cf::case_values(Type::I32, cases));

        let (some_wait, [onward, last, again]) = (code.enter(next)[0], [(); 3].map(|()| code.block(&[])));
        code.branch((index + 1).below(count), Odds::Even, [onward, last]);
        code.enter(onward);
        code.go(prologue, &[index + 1, is_new, some_wait]);
        code.enter(last);
        code.branch(if waits { some_wait } else { no }, Odds::Even, [again, done]);
        code.enter(again);
        code.go(prologue, &[index.like(0), no, no]);
        code.enter(done);

        // Gangs that never wait can all use one frame.
        let size = end_of(0, frame.size);
        let constant = code.builder().defining_op(stride.value).filter(|_| waits);
        constant.into_iter().for_each(|constant| code.builder().set_attr(constant, "value", Attr::i64(size as i64)));
        size.saturating_mul(if waits { count.into() } else { 1 })
    }
}
