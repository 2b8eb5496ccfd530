//! Which invocations run in step, and in which lanes.

use spirl_ir::prelude::*;

use super::Entry;
use super::kernel::{Id, Input, Kernel, Kind, Storage};
use crate::dialect as llvm;

/// The lanes of a gang whose kernel cannot tell. Two AVX2 registers for each value hide the latency of one.
const USUAL_LANES: u32 = 16;
/// The most rows in a gang, each of which costs its own scalar code.
const MOST_ROWS: u32 = 4;

/// The shape of the gangs that cover a workgroup.
///
/// Invocations lie in a plane. A gang is a tile of it: some rows, each of neighbours that tend to access neighbours.
pub struct Gang {
    pub lanes: usize,
    /// The lanes in one row.
    pub width: usize,
    /// The columns and the rows of the plane.
    pub plane: [u32; 2],
    /// How many small workgroups lie side by side in the plane.
    pub groups: u32,
    size: [u32; 3],
}

impl Gang {
    pub fn new(k: &Kernel, entry: &Entry) -> Result<Self, String> {
        let (size @ [x, ..], total) = (entry.size, entry.size.iter().product::<u32>());
        if k.sees_subgroups && !(entry.subgroup_size.is_power_of_two() && entry.subgroup_size <= 64) {
            return Err("on the CPU device, the size of a subgroup must be a power of two up to 64".into());
        }
        let shares = k.areas.iter().any(|area| matches!(area.storage, Storage::Workgroup { .. }))
            || k.placed().any(|(_, node)| node.kind.is_barrier());
        let groups = if x == total && !shares && !k.sees_subgroups { (USUAL_LANES / x).max(1) } else { 1 };
        let lanes =
            if k.sees_subgroups { entry.subgroup_size } else { (total * groups).next_power_of_two().min(USUAL_LANES) };
        let width = lanes.min(1 << x.trailing_zeros());
        let keeps_order = width == lanes || width == x;
        let (width, plane) = match () {
            _ if x < total && width >= 4 && lanes / width <= MOST_ROWS && (keeps_order || !k.sees_subgroups) => {
                (width, [x, total / x])
            }
            _ if x < total && 2 * x > lanes && !k.sees_subgroups => (lanes, [x, total / x]),
            _ => (lanes, [total * groups, 1]),
        };
        Ok(Self { lanes: lanes as usize, width: width as usize, plane, groups, size })
    }

    pub fn rows(&self) -> usize {
        self.lanes / self.width
    }

    /// How many gangs lie side by side in the plane.
    pub fn across(&self) -> u32 {
        self.plane[0].div_ceil(self.width as u32)
    }

    /// How many gangs a workgroup has.
    pub fn count(&self) -> u32 {
        self.across() * self.plane[1].div_ceil(self.rows() as u32)
    }

    /// Replaces the ids of invocations with functions of their column and row.
    pub fn number_invocations(&self, k: &mut Kernel) {
        k.at = 0;
        let (rest, count) = (std::mem::take(&mut k.blocks[0].nodes), k.nodes.len());
        let (column, row, first) = (k.input(Input::Column), k.input(Input::Row), k.input(Input::FirstGroup));
        let mut index = if self.groups > 1 { k.with(&llvm::UREM, column, self.size[0]) } else { column };
        let local = if self.plane[1] > 1 {
            let start = k.with(&llvm::MUL, row, self.size[0]);
            index = k.op(&llvm::ADD, &[start, column]);
            [column, digit(k, row, &self.size[1..], 0), digit(k, row, &self.size[1..], 1)]
        } else {
            [0, 1, 2].map(|dimension| digit(k, index, &self.size, dimension))
        };
        let further = if self.groups > 1 { k.with(&llvm::UDIV, column, self.size[0]) } else { k.int(Type::I32, 0) };
        let group = k.op(&llvm::ADD, &[first, further]);
        let global = [0, 1, 2].map(|dimension| {
            let group = if dimension == 0 { first } else { k.input(Input::Group(dimension)) };
            let start = k.with(&llvm::MUL, group, self.size[dimension]);
            k.op(&llvm::ADD, &[start, if dimension == 0 && self.groups > 1 { column } else { local[dimension] }])
        });
        for id in 0..count {
            match k[id].kind {
                Kind::Input(Input::Local(dimension)) => k.replace(id, local[dimension]),
                Kind::Input(Input::Global(dimension)) => k.replace(id, global[dimension]),
                Kind::Input(Input::Group(0)) => k.replace(id, group),
                Kind::Input(Input::Index) => k.replace(id, index),
                _ => {}
            }
        }
        k.blocks[0].nodes.extend(rest);
    }
}

/// Digit `position` of `number`, where each digit has its own base.
fn digit(k: &mut Kernel, number: Id, bases: &[u32], position: usize) -> Id {
    let rest = k.with(&llvm::UDIV, number, bases[..position].iter().product::<u32>());
    match bases[position] {
        1 => k.int(Type::I32, 0),
        _ if bases[position + 1..].iter().all(|&base| base == 1) => rest,
        base => k.with(&llvm::UREM, rest, base),
    }
}
