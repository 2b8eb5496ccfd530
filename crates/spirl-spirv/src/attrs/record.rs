//! The attributes that are written `#spirv.name<key = value, …>`.

use spirl_ir::DialectAttr;
use spirl_ir::prelude::*;

use crate::{LinkageType, LoadCacheControl, Scope, StoreCacheControl};

/// How a field's value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Form {
    Integer,
    /// `[1, 2]`, for a dense array.
    Integers,
    /// An attribute that passes the test with this name.
    Attr(&'static str),
    /// `Case`.
    Bare(&'static EnumDef),
    /// `<Case>`.
    Angled(&'static EnumDef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Absence {
    Refused,
    Allowed,
    Means(i64),
}

type FieldDef = (&'static str, Form, Absence);

const fn needed(name: &'static str, form: Form) -> FieldDef {
    (name, form, Absence::Refused)
}

const fn allowed(name: &'static str, form: Form) -> FieldDef {
    (name, form, Absence::Allowed)
}

static RECORDS: &[(&str, &[FieldDef])] = {
    use Form::{Angled, Bare, Integer, Integers};
    const TYPE: Form = Form::Attr("a type");
    const ARRAY: Form = Form::Attr("an array");
    const MATRICES: [FieldDef; 9] = [
        needed("m_size", Integer),
        needed("n_size", Integer),
        needed("k_size", Integer),
        needed("a_type", TYPE),
        needed("b_type", TYPE),
        needed("c_type", TYPE),
        needed("result_type", TYPE),
        needed("acc_sat", Form::Attr("a boolean")),
        needed("scope", Angled(Scope::DEF)),
    ];
    const M: [FieldDef; 9] = MATRICES;
    const LEVEL: FieldDef = needed("cache_level", Integer);
    &[
        (
            "entry_point_abi",
            &[allowed("workgroup_size", Integers), allowed("subgroup_size", Integer), allowed("target_width", Integer)],
        ),
        (
            "resource_limits",
            &[
                ("max_compute_shared_memory_size", Integer, Absence::Means(16384)),
                ("max_compute_workgroup_invocations", Integer, Absence::Means(128)),
                allowed("max_compute_workgroup_size", ARRAY),
                ("subgroup_size", Integer, Absence::Means(32)),
                allowed("min_subgroup_size", Integer),
                allowed("max_subgroup_size", Integer),
                allowed("cooperative_matrix_properties_khr", ARRAY),
                allowed("cooperative_matrix_properties_nv", ARRAY),
            ],
        ),
        (
            "linkage_attributes",
            &[needed("linkage_name", Form::Attr("a string")), needed("linkage_type", Angled(LinkageType::DEF))],
        ),
        ("coop_matrix_props_khr", &MATRICES),
        ("coop_matrix_props_nv", &[M[0], M[1], M[2], M[3], M[4], M[5], M[6], M[8]]),
        ("cache_control_load_intel", &[LEVEL, needed("load_cache_control", Bare(LoadCacheControl::DEF))]),
        ("cache_control_store_intel", &[LEVEL, needed("store_cache_control", Bare(StoreCacheControl::DEF))]),
    ]
};

/// An attribute with named fields, such as `#spirv.resource_limits<…>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// What follows `#spirv.`.
    pub name: &'static str,
    fields: &'static [FieldDef],
    values: Box<[Option<Attr>]>,
}

impl Record {
    /// The record `name` with these values for its first fields.
    ///
    /// # Panics
    /// If there is no such record.
    pub fn attr(name: &str, values: impl IntoIterator<Item = Option<Attr>>) -> Attr {
        let &(name, fields) = RECORDS.iter().find(|record| record.0 == name).expect("the record is declared");
        let values = fields.iter().zip(values.into_iter().chain(std::iter::repeat(None)));
        let values = values.map(|(field, value)| value.filter(|it| it.as_i64().map(Absence::Means) != Some(field.2)));
        Attr::dialect(Self { name, fields, values: values.collect() })
    }

    /// The record in `attr`, if it is called `name`.
    pub fn of(attr: Attr, name: &str) -> Option<&'static Self> {
        attr.downcast::<Self>().filter(|record| record.name == name)
    }

    /// The value of the field `name`, or its default.
    pub fn get(&self, name: &str) -> Option<Attr> {
        let index = self.fields.iter().position(|field| field.0 == name)?;
        let default = || if let Absence::Means(value) = self.fields[index].2 { Some(Attr::i64(value)) } else { None };
        self.values[index].or_else(default)
    }

    /// The value of the integer field `name`, or its default.
    pub fn int(&self, name: &str) -> Option<i64> {
        self.get(name)?.as_i64()
    }

    /// The values that it has, in order.
    pub fn values(&self) -> impl Iterator<Item = Attr> {
        self.values.iter().flatten().copied()
    }
}

impl DialectAttr for Record {
    fn print(&self, p: &mut Printer) {
        p.put(("#spirv.", self.name, "<"));
        let present = self.fields.iter().zip(&self.values).filter_map(|(field, value)| Some((field, (*value)?)));
        p.each(present, |p, (field, value)| {
            p.put((field.0, " = "));
            match (field.1, value.kind()) {
                (Form::Integer, _) => p.put(value.as_i64()),
                (Form::Integers, _) => p.put(("[", List(value.as_dense_array().unwrap_or_default()), "]")),
                (Form::Bare(_), AttrKind::Enum(def, case)) => p.put(&*def.spell(*case)),
                (Form::Angled(_), AttrKind::Enum(def, case)) => p.put(("<", &*def.spell(*case), ">")),
                _ => p.put(value),
            }
        });
        p.put(">");
    }
}

fn parse_value(p: &mut Parser, form: Form) -> Result<Attr> {
    let at = p.pos();
    let value = match form {
        Form::Integer => Attr::i64(p.integer::<i32>()?.into()),
        Form::Integers => p.dense_list(Type::I32)?,
        Form::Bare(def) => def.attr(p.enum_value(def)?),
        Form::Angled(def) => p.enum_attr(def)?,
        Form::Attr(_) => p.attr()?,
    };
    let fits = match form {
        Form::Attr("a type") => value.as_type().is_some(),
        Form::Attr("an array") => value.as_array().is_some(),
        Form::Attr("a boolean") => value.as_bool().is_some(),
        Form::Attr(_) => value.as_str().is_some(),
        Form::Angled(def) => def.value(value).is_some(),
        _ => true,
    };
    if fits { Ok(value) } else { Err(p.error(at, "invalid kind of attribute specified")) }
}

pub(super) fn parse(p: &mut Parser, name: &str) -> Result<Option<Attr>> {
    let Some(&(_, fields)) = RECORDS.iter().find(|record| record.0 == name) else { return Ok(None) };
    let (start, mut values) = (p.pos(), vec![None; fields.len()]);
    p.delimited("<>", |p| {
        let (at, key) = (p.pos(), p.keyword()?);
        let index = fields.iter().position(|field| field.0 == key).filter(|&index| values[index].is_none());
        let index =
            index.ok_or_else(|| p.error(at, format_args!("duplicate or unknown struct parameter name: {key}")))?;
        p.expect("=")?;
        values[index] = Some(parse_value(p, fields[index].1)?);
        Ok(())
    })?;
    match fields.iter().zip(&values).find(|(field, value)| field.2 == Absence::Refused && value.is_none()) {
        Some((field, _)) => Err(p.error(start, format_args!("struct is missing required parameter: {}", field.0))),
        None => Ok(Some(Record::attr(name, values))),
    }
}
