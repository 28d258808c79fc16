//! What a host lends to a formula.

use super::Value;

/// One of the host's own objects. A formula asks it for just the fields that it uses.
pub trait Object {
    /// The field of this name, or none if there is no such field. It may be asked for more than once.
    fn get(&self, name: &str) -> Option<Input<'_>>;

    /// The names of its fields. They give spelling hints, and make up its value when a formula gives
    /// the object itself.
    fn names(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Tells an object from its own first field, which has the same address.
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
    /// Moves an owned value to `place`, so that the objects in it can be lent.
    pub(crate) fn borrowed_from(self, place: &'a mut Value) -> Self {
        let Given::Owned(value) = self.0 else { return self };
        *place = value;
        Self(Given::Borrowed(place))
    }

    /// A place on a hex map. It is the same as an object with just the fields `x` and `y`.
    pub fn loc(x: i32, y: i32) -> Self {
        Value::Object(vec![("x".into(), x.into()), ("y".into(), y.into())]).into()
    }
}

impl<'a> Given<'a> {
    /// Looks one level into a borrowed list or object.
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
