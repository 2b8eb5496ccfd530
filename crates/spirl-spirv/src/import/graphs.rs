//! The body of one of Arm's graphs, whose inputs and outputs are instructions in a binary.

use spirl_ir::prelude::*;

use super::binary::Inst;
use super::instructions::Code;
use crate::grammar::opcode;
use crate::*;

impl Code<'_, '_> {
    /// Makes the body of a graph.
    pub fn graph<'i>(mut self, instructions: impl Iterator<Item = Inst<'i>>) -> Result {
        let Some(signature) = self.b.outer.and_then(|graph| graph.signature()) else { return Ok(()) };
        let (block, globals) = (self.b.block(self.b.roots()[0], &signature.inputs), self.globals);
        self.b.append_to(block);
        let mut outputs = vec![Vec::new(); signature.results.len()];
        for inst in instructions {
            let index =
                |id| globals.constants.get(id).and_then(|it| it.0.as_i64()).map_or(usize::MAX, |index| index as usize);
            let unknown = || inst.error("names no input or output of its graph");
            match (inst.opcode(), inst.operands) {
                (opcode::GraphInputARM, &[id, ref element @ ..]) => {
                    let mut input = *self.b.arguments(block).get(index(id)).ok_or_else(unknown)?;
                    if !element.is_empty() {
                        let indices = [("indices", words_attr(element.iter().map(|&id| index(id) as i32)))];
                        input = self.b.value_with(&COMPOSITE_EXTRACT, &[input], self.ty(inst)?, &indices);
                    }
                    self.define(inst, input);
                }
                (opcode::GraphSetOutputARM, &[value, id, ref element @ ..]) => {
                    let set = (element.first().map(|&id| index(id)), self.value(value, inst)?);
                    outputs.get_mut(index(id)).ok_or_else(unknown)?.push(set);
                }
                _ => self.instruction(inst)?,
            }
        }
        let outputs = outputs.into_iter().zip(&signature.results).map(|(sets, &ty)| match sets[..] {
            [(None, whole)] => whole,
            _ => sets.into_iter().fold(self.b.value(&UNDEF, &[], ty), |array, (element, value)| {
                let indices = [("indices", words_attr(element.map(|it| it as i32)))];
                self.b.value_with(&COMPOSITE_INSERT, &[value, array], ty, &indices)
            }),
        });
        let outputs: Few<_> = outputs.collect();
        self.b.op(&ARM_GRAPH_OUTPUTS, &outputs, &[]);
        Ok(())
    }
}
