//! Which objects a request is about: its namespace, label selector and field selector.

use crate::http::Query;
use crate::kind::Kind;
use crate::object::Object;
use crate::status::{Failure, Result};
use std::rc::Rc;

pub struct Selector {
    kind: Rc<Kind>,
    /// What the keys start with: `namespace/`, or nothing.
    pub prefix: String,
    labels: Vec<(String, Test)>,
    fields: Vec<FieldTest>,
}

enum Test {
    Exists,
    Absent,
    In(Vec<String>),
    NotIn(Vec<String>),
    Above(i64),
    Below(i64),
}

struct FieldTest {
    field: Field,
    value: String,
    equal: bool,
}

enum Field {
    Name,
    Namespace,
    /// An index into `Kind::fields`.
    Other(usize),
}

impl Selector {
    pub fn parse(kind: &Rc<Kind>, namespace: &str, query: &Query) -> Result<Self> {
        let mut labels = Vec::new();
        if !query.text("labelSelector").trim().is_empty() {
            for term in label_terms(query.text("labelSelector")) {
                labels.push(label_test(term.trim()).ok_or_else(|| {
                    Failure::bad_request(format!("unable to parse requirement: {term:?} is not a label test"))
                })?);
            }
        }
        let terms = field_terms(query.text("fieldSelector")).filter(|term| !term.is_empty());
        let fields = terms.map(|term| field_test(kind, term)).collect::<Result<_>>()?;
        let prefix = if namespace.is_empty() { String::new() } else { [namespace, "/"].concat() };
        Ok(Self { kind: kind.clone(), prefix, labels, fields })
    }

    /// Whether nothing but the namespace narrows it.
    pub fn is_plain(&self) -> bool {
        self.labels.is_empty() && self.fields.is_empty()
    }

    pub fn matches(&self, object: &Object) -> bool {
        object.key.starts_with(&self.prefix)
            && self.labels.iter().all(|(key, test)| test.passes(object.label(key)))
            && self.fields.iter().all(|test| {
                test.equal
                    == match test.field {
                        Field::Name => object.name() == test.value,
                        Field::Namespace => object.namespace() == test.value,
                        Field::Other(index) => object.field_equals(&self.kind, index, &test.value),
                    }
            })
    }
}

impl Test {
    fn passes(&self, value: Option<&str>) -> bool {
        let among = |values: &[String]| values.iter().any(|candidate| Some(candidate.as_str()) == value);
        let number = || value?.parse::<i64>().ok();
        match self {
            Self::Exists => value.is_some(),
            Self::Absent => value.is_none(),
            Self::In(values) => among(values),
            Self::NotIn(values) => !among(values),
            Self::Above(bound) => number().is_some_and(|number| number > *bound),
            Self::Below(bound) => number().is_some_and(|number| number < *bound),
        }
    }
}

/// Splits at the commas outside parentheses.
fn label_terms(selector: &str) -> impl Iterator<Item = &str> {
    let mut inside = false;
    selector.split(move |c| {
        inside = (inside || c == '(') && c != ')';
        c == ',' && !inside
    })
}

fn label_test(term: &str) -> Option<(String, Test)> {
    let value = |text: &str| is_label_value(text.trim()).then(|| text.trim().to_owned());
    let set = |text: &str| -> Option<_> {
        text.trim().strip_prefix('(')?.strip_suffix(')')?.split(',').map(value).collect()
    };
    let (key, test) = if let Some(key) = term.strip_prefix('!') {
        (key.trim(), Test::Absent)
    } else {
        let (key, rest) = term.split_at(term.find([' ', '\t', '=', '!', '<', '>']).unwrap_or(term.len()));
        let rest = rest.trim();
        let operator = ["==", "=", "!=", ">", "<", "in", "notin"].into_iter().find(|op| rest.starts_with(op));
        let operand = &rest[operator.map_or(0, str::len)..];
        let test = match operator {
            Some("==" | "=") => Test::In(vec![value(operand)?]),
            Some("!=") => Test::NotIn(vec![value(operand)?]),
            Some(">") => Test::Above(value(operand)?.parse().ok()?),
            Some("<") => Test::Below(value(operand)?.parse().ok()?),
            Some("in") => Test::In(set(operand)?),
            Some(_) => Test::NotIn(set(operand)?),
            None => rest.is_empty().then_some(Test::Exists)?,
        };
        (key, test)
    };
    is_label_key(key).then(|| (key.into(), test))
}

pub fn is_label_value(text: &str) -> bool {
    let edge = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_alphanumeric);
    let bytes = text.as_bytes();
    bytes.len() <= 63
        && edge(bytes.first())
        && edge(bytes.last())
        && bytes.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
}

pub fn is_label_key(text: &str) -> bool {
    let is_domain = |prefix: &str| {
        prefix.len() <= 253
            && !prefix.bytes().any(|byte| byte.is_ascii_uppercase() || byte == b'_')
            && prefix.split('.').all(|part| !part.is_empty() && is_label_value(part))
    };
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_domain) && !name.is_empty() && is_label_value(name)
}

/// Splits at the commas that no backslash escapes.
fn field_terms(selector: &str) -> impl Iterator<Item = &str> {
    let mut escaped = false;
    selector.split(move |c| {
        let splits = c == ',' && !escaped;
        escaped = c == '\\' && !escaped;
        splits
    })
}

fn field_test(kind: &Kind, term: &str) -> Result<FieldTest> {
    let malformed = || Failure::bad_request(format!("invalid selector: can't understand '{term}'"));
    let (left, right) = term.split_once('=').ok_or_else(malformed)?;
    let (name, right, equal) = match left.strip_suffix('!') {
        Some(name) => (name, right, false),
        None => (left, right.strip_prefix('=').unwrap_or(right), true),
    };
    let (mut value, mut chars) = (String::new(), right.chars());
    while let Some(c) = chars.next() {
        value.push(match c {
            '\\' => chars.next().filter(|c| "\\,=".contains(*c)).ok_or_else(malformed)?,
            '=' => return Err(malformed()),
            _ => c,
        });
    }
    let field = match (name, kind.fields.iter().position(|field| field == name)) {
        ("metadata.name", _) => Field::Name,
        ("metadata.namespace", _) => Field::Namespace,
        (_, Some(index)) => Field::Other(index),
        _ => {
            return Err(Failure::bad_request(format!("field label not supported: {name}")));
        }
    };
    Ok(FieldTest { field, value, equal })
}
