//! Writes a result as the transcript has it.

use ordain::{Rules, Value};

pub fn show(value: &Value, rules: &Rules) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Number(number) => {
            format!("{number:.6}").trim_end_matches('0').trim_end_matches('.').into()
        }
        Value::Bool(truth) => truth.to_string(),
        Value::Text(text) => {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
        }
        Value::Entity(entity) => format!("{}#{}", rules.kind_name(*entity).unwrap(), entity.id()),
        Value::List(items) => {
            format!("[{}]", joined(items.iter().map(|item| show(item, rules)).collect()))
        }
        Value::Object(parts) => {
            let mut parts: Vec<_> = parts.iter().filter(|(_, part)| *part != Value::None).collect();
            parts.sort_by_key(|(key, _)| key);
            let parts = parts.iter().map(|(key, part)| format!("{key}: {}", show(part, rules)));
            format!("{{{}}}", joined(parts.collect()))
        }
        _ => "none".into(),
    }
}
