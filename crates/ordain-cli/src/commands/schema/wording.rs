//! Words the parts of a schema for its page, with a link wherever a declaration is named.

use ordain::schema::{Bound, Class, Field, Function, Parameter, Role, Type};
use ordain::{Value, format_number, printable};
use ordain_report::Text;
use ordain_syntax::quoted;

/// Returns the anchor of a kind, some content or an enum. They share one space of names.
pub fn type_anchor(name: &str) -> String {
    format!("type {name}")
}

pub fn member_anchor(of: &str, name: &str) -> String {
    format!("type {of}.{name}")
}

pub fn type_link(name: &str) -> Text {
    Text::default().link(name, &type_anchor(name))
}

pub fn code(text: &str) -> Text {
    Text::default().code(printable(text))
}

/// Joins the lines of a comment, and sets what it has between backticks as code.
pub fn comment(text: &str) -> Text {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = printable(&line);
    if line.matches('`').count() % 2 == 1 {
        return line.as_ref().into();
    }
    let part =
        |text: Text, (at, part)| if at % 2 == 1 { text.code(part) } else { text.plain(part) };
    line.split('`').enumerate().fold(Text::default(), part)
}

/// Returns the kind, content or enum that a type refers to, itself or through its elements.
pub fn target(ty: &Type) -> Option<&str> {
    ty.of.as_deref().or_else(|| target(ty.element.as_ref()?))
}

pub fn of_type(ty: &Type) -> Text {
    match target(ty).and_then(|name| Some((name, ty.name.rsplit_once(name)?))) {
        Some((name, (before, after))) => code(before).then(type_link(name)).code(after),
        None => code(&ty.name),
    }
}

/// Words a field's type as its declaration does, and says if the field is not simply stored.
pub fn field_type(field: &Field) -> Text {
    let role = match field.role {
        Role::Stat => "stat ",
        Role::Derived => "derived ",
        _ if field.is_held => "held ",
        _ => "",
    };
    let by = field.by.iter().map(|keys| code(" by ").then(type_link(keys)));
    code(role).then(of_type(&field.ty)).join(by, "")
}

pub fn range(field: &Field) -> Text {
    let [min, max] = [&field.min, &field.max].map(|bound| match bound {
        Some(Bound::Constant(Value::Number(number))) => format_number(*number),
        Some(Bound::Formula(formula)) => formula.clone(),
        _ => String::new(),
    });
    if min.is_empty() && max.is_empty() { Text::default() } else { code(&format!("{min}..{max}")) }
}

/// Words a field's default, unless it is what a field without one starts with.
pub fn default(field: &Field) -> Text {
    let values = match (&field.by, &field.default) {
        (Some(_), Value::List(values)) => &values[..],
        (_, value) => std::slice::from_ref(value),
    };
    if values.iter().all(is_blank) {
        return Text::default();
    }
    if values.iter().all(|it| *it == values[0]) {
        return value(&values[0], &field.ty);
    }
    keyed(field, values)
}

/// Words the values of a keyed field, each after its key.
pub fn keyed(field: &Field, values: &[Value]) -> Text {
    let entries = field.columns.iter().zip(values).filter(|(_, value)| !is_blank(value));
    let entries = entries.map(|(column, it)| {
        let key = column.split_once('.').map_or(column.as_str(), |(_, key)| key);
        code(key).plain(": ").then(value(it, &field.ty))
    });
    Text::default().join(entries, ", ")
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Number(number) => *number == 0.0,
        Value::Bool(holds) => !holds,
        Value::Text(text) => text.is_empty(),
        Value::List(values) => values.is_empty(),
        _ => true,
    }
}

/// Words a value in which items and members are given by their names.
pub fn value(it: &Value, ty: &Type) -> Text {
    match (it, &ty.of) {
        (Value::Number(number), _) => format_number(*number).into(),
        (Value::Bool(holds), _) => holds.to_string().into(),
        (Value::Text(name), Some(of)) => {
            Text::default().link(printable(name), &member_anchor(of, name))
        }
        (Value::Text(text), None) if ty.class == Class::Text && !text.is_empty() => {
            printable(&quoted(text)).as_ref().into()
        }
        (Value::List(values), _) => {
            let element = ty.element.as_deref().unwrap_or(ty);
            Text::default().join(values.iter().map(|it| value(it, element)), ", ")
        }
        _ => Text::default(),
    }
}

pub fn parameters(parameters: &[Parameter]) -> Text {
    let each = parameters.iter().map(|it| code(&format!("{}: ", it.name)).then(of_type(&it.ty)));
    Text::default().join(each, ", ")
}

pub fn result(function: &Function) -> Text {
    let from = if function.is_extern { " from the host" } else { "" };
    function.result.as_ref().map(of_type).unwrap_or_default().plain(from)
}

/// Returns a sentence such as "Actions: a, b.", or nothing if there are no entries.
pub fn listing(label: &str, entries: impl IntoIterator<Item = Text>) -> Text {
    let list = Text::default().join(entries, ", ");
    if list.is_empty() { list } else { Text::from(format!("{label} ")).then(list).plain(".") }
}
