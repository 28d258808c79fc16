//! Error hints for names from other languages, such as `string`, `len` and `null`.

pub fn for_type(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().as_str() {
        "string" | "str" => "write `text`",
        "float" | "double" | "real" | "f32" | "f64" => "write `number`",
        "integer" | "long" | "i32" | "i64" | "u32" | "u64" => "write `int`",
        "boolean" => "write `bool`",
        "decimal" => "give its places: `decimal(2)`",
        "key" if name == "key" => "only a field of a kind can be a `key`; write `text`",
        _ => return None,
    })
}

pub fn for_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "len" | "size" => "write `count(list)` or `length(text)`",
        "pow" | "power" => "write `x ^ y`",
        "mod" => "write `x % y`",
        "str" | "string" | "tostring" => "write `text(x)`",
        "mean" | "average" => "write `avg`",
        "lerp" => "write `proportion(x, y, share)`",
        "range" => "write `low..high` for a list, or `clamp(x, low, high)`",
        "exists" => "write `any(Kind where condition)`, or `link != none`",
        _ => return None,
    })
}

pub fn for_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "nil" | "null" | "None" => "the empty link is `none`",
        "yes" | "no" => "write `true` or `false`",
        "this" | "self" | "THIS" => "the innermost entity is `it`",
        _ => return None,
    })
}
