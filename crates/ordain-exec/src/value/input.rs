//! The inputs that a host passes to a formula, owned or borrowed.

use super::Value;

/// One of the host's own objects. A formula asks it for just the fields that it uses.
pub trait Object {
    /// Returns the field called `name`, or `None` if there is no such field. A formula may ask for
    /// the same field more than once.
    fn get(&self, name: &str) -> Option<Input<'_>>;

    /// Returns the names of the object's fields. They are used for spelling hints, and to convert
    /// the object to a value when a formula returns it whole.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns the type's name, which tells an object from its first field at the same address.
    #[doc(hidden)]
    fn type_name(&self) -> &'static str {
        std::any::type_name::<Self>()
    }
}

/// A value that a formula can read: a number, bool or text, an [`Object`], a [`Value`], an option
/// of one, or a list [collected](FromIterator) from them.
pub struct Input<'a>(pub(crate) Given<'a>);

pub(crate) enum Given<'a> {
    Owned(Value),
    Borrowed(&'a Value),
    List(Vec<Input<'a>>),
    Object(&'a dyn Object),
}

impl<'a> Input<'a> {
    /// Moves an owned value into `place` and borrows it from there, so that the objects inside it
    /// can be lent to the formula. Any other input is returned unchanged.
    pub(crate) fn borrowed_from(self, place: &'a mut Value) -> Self {
        let Given::Owned(value) = self.0 else { return self };
        *place = value;
        Self(Given::Borrowed(place))
    }

    /// A location on a hex map, which is an object with just the fields `x` and `y`.
    pub fn loc(x: i32, y: i32) -> Self {
        Value::Object(vec![("x".into(), x.into()), ("y".into(), y.into())]).into()
    }
}

impl<'a> Given<'a> {
    /// Converts a borrowed list or object into the `List` or `Object` variant, one level deep.
    pub fn opened(self) -> Self {
        match self {
            Self::Borrowed(Value::List(items)) => Input::from(items).0,
            Self::Borrowed(Value::Object(parts)) => Self::Object(parts),
            other => other,
        }
    }
}

impl Object for Vec<(String, Value)> {
    fn get(&self, name: &str) -> Option<Input<'_>> {
        self.iter().find(|(own, _)| own == name).map(|(_, value)| value.into())
    }

    fn names(&self) -> Vec<&str> {
        self.iter().map(|(name, _)| name.as_str()).collect()
    }
}

macro_rules! input_from {
    ($($from:ty),* => |$name:ident| $input:expr) => {$(
        impl<'a> From<$from> for Input<'a> {
            fn from($name: $from) -> Self {
                $input
            }
        }
    )*};
}

input_from!(f64, i32, u32, bool, &'a str, String => |value| Value::from(value).into());
input_from!(Value => |value| Self(Given::Owned(value)));
input_from!(&'a Value => |value| Self(Given::Borrowed(value)));
input_from!(&'a dyn Object => |object| Self(Given::Object(object)));
input_from!(&'a [Value], &'a Vec<Value> => |items| items.iter().collect());
input_from!(&'a [f64] => |numbers| numbers.iter().copied().collect());

impl<'a, const N: usize> From<&'a [f64; N]> for Input<'a> {
    fn from(numbers: &'a [f64; N]) -> Self {
        numbers[..].into()
    }
}

impl<'a, const N: usize> From<&'a [Value; N]> for Input<'a> {
    fn from(items: &'a [Value; N]) -> Self {
        items[..].into()
    }
}

impl<'a, T: Object> From<&'a T> for Input<'a> {
    fn from(object: &'a T) -> Self {
        Self(Given::Object(object))
    }
}

impl<'a, T: Into<Input<'a>>> From<Option<T>> for Input<'a> {
    fn from(option: Option<T>) -> Self {
        option.map_or(Value::None.into(), Into::into)
    }
}

impl<'a, T: Into<Input<'a>>> FromIterator<T> for Input<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(Given::List(items.into_iter().map(Into::into).collect()))
    }
}
