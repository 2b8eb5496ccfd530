//! Printing an op's custom form by its format.

use super::{List, Printer, RegionStyle};
use crate::def::constraint::{AttrConstraint, AttrSyntax};
use crate::def::format::Element;
use crate::def::{EnumStyle, Field, Layout};
use crate::{Attr, AttrKind, Few, OpRef, RegionRef};

impl Printer<'_> {
    #[inline]
    pub(super) fn formatted_op(&mut self, op: OpRef) {
        let layout = op.def().layout();
        self.format_elements(op, layout, &layout.format);
    }

    fn format_elements(&mut self, op: OpRef, layout: &Layout, elements: &[Element]) {
        for element in elements {
            match element {
                Element::Literal(_, text) => self.out.push_snippet(text),
                &Element::Field(Field::Operand(group)) if group < layout.operands.leading => {
                    self.value(op.operand(group))
                }
                &Element::Field(Field::OperandType(group)) if group < layout.operands.leading => {
                    self.ty(op.operand_type(group))
                }
                Element::Field(Field::ResultType(0)) if layout.results.leading > 0 => self.ty(op.result_type()),
                Element::Field(field) => self.field(op, *field),
                Element::AttrDict { .. } if layout.unprinted.is_empty() && op.ir.is_plain(op.id) => {}
                Element::AttrDict { keyword } => self.remaining_attrs(op, if *keyword { " attributes " } else { " " }),
                Element::Optional { anchors, then, otherwise, .. } => {
                    let chosen =
                        if anchors.iter().any(|&anchor| is_present(op, layout, anchor)) { then } else { otherwise };
                    if !chosen.is_empty() {
                        self.format_elements(op, layout, chosen);
                    }
                }
                Element::Newline => self.newline(),
                Element::Flag(_) => {}
                Element::Qualified(slot) => self.put(op.field_attr(Field::Attr(*slot))),
                Element::Custom(directive, fields) => (directive.print)(self, op, fields),
                Element::FunctionalType(inputs, results) => {
                    let [inputs, results] = [inputs, results].map(|&field| op.field_types(field).collect::<Few<_>>());
                    self.function_type(&inputs, &results);
                }
                Element::Clauses(clauses) => {
                    let present =
                        clauses.iter().filter(|(fields, _)| fields.iter().any(|&field| is_present(op, layout, field)));
                    present.for_each(|(_, elements)| self.format_elements(op, layout, elements));
                }
            }
        }
    }

    fn remaining_attrs(&mut self, op: OpRef, before: &str) {
        let (layout, slots) = (op.def().layout(), op.ir.slots(op.id));
        let changed = layout.unprinted.iter().filter(|&&slot| slots[slot] != layout.defaults[slot]);
        let inherent: Vec<_> = changed.filter_map(|&slot| Some((layout.attrs[slot].name, slots[slot]?))).collect();
        if !inherent.is_empty() || !op.discardable_attrs().is_empty() {
            self.sorted_dict(before, inherent, op.discardable_attrs(), &[]);
        }
    }

    /// Prints a field as a format would.
    pub fn field(&mut self, op: OpRef, field: Field) {
        let def = op.def();
        match field {
            Field::Operand(_) => self.put(op.field_operands(field)),
            Field::Attr(slot) => {
                let value = op.field_attr(field).or(def.layout().defaults[slot]);
                value.into_iter().for_each(|value| self.attr_of(def.attrs[slot].constraint, value));
            }
            Field::Region(index) => {
                let count = if def.regions[index].variadic { usize::MAX } else { 1 };
                let is_implied = |last: OpRef| {
                    def.terminator.is_some_and(|implied| last.is(implied))
                        && last.operands().is_empty()
                        && last.discardable_attrs().is_empty()
                };
                self.each(op.regions().skip(index).take(count), |p, region: RegionRef| {
                    p.region(region, RegionStyle::FULL.terminator(!region.terminator().is_some_and(is_implied)));
                });
            }
            Field::Successor(index) if def.successors[index].variadic => self.put(&op.successors()[index..]),
            Field::Successor(index) => self.put(op.successors()[index]),
            Field::AttrDict => self.remaining_attrs(op, " "),
            _ => match op.single_type(field) {
                Some(ty) => self.put(ty),
                None => self.put(List(op.field_types(field))),
            },
        }
    }

    /// Prints an attribute as its constraint writes it in a format.
    pub fn attr_of(&mut self, constraint: &AttrConstraint, attr: Attr) {
        match (constraint.syntax, attr.kind()) {
            (AttrSyntax::OfType(_), _) => self.attr_without_type(attr),
            (AttrSyntax::SymbolName, AttrKind::Str(name, _)) => self.symbol(*name),
            (AttrSyntax::Custom(_, print), _) => print(self, attr),
            (AttrSyntax::List(_), AttrKind::DenseArray(array)) => {
                self.put("[");
                self.dense_array_values(array);
                self.put("]");
            }
            (AttrSyntax::Enum(def), _) => {
                let is_angled = def.style == EnumStyle::Angled;
                // MLIR prints a bare case after a space of its own.
                self.put(if is_angled {
                    "<"
                } else if def.style == EnumStyle::Bare {
                    " "
                } else {
                    ""
                });
                self.enum_value(def, def.value(attr).unwrap_or_default());
                self.put(is_angled.then_some(">"));
            }
            _ => self.put(attr),
        }
    }
}

#[inline]
fn is_present(op: OpRef, layout: &Layout, field: Field) -> bool {
    match field {
        Field::Attr(slot) => op.field_attr(field).is_some_and(|value| Some(value) != layout.defaults[slot]),
        Field::Region(index) => op.regions().nth(index).is_some_and(|region| !region.is_empty()),
        Field::Successor(index) => op.successors().len() > index,
        _ => op.field_types(field).next().is_some(),
    }
}
