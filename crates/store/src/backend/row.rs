//! Values as the databases hold them, and typed rows that are read by column name.

use std::sync::Arc;

use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Clone)]
pub struct Row {
    pub names: Arc<[String]>,
    pub values: Vec<Value>,
}

#[derive(Debug, thiserror::Error)]
#[error("a value of the column {0} is missing or unreadable")]
pub struct BadColumn(&'static str);

impl Row {
    pub fn take<T: Column>(&mut self, name: &'static str) -> Result<T, BadColumn> {
        let place = self.names.iter().position(|column| column == name);
        let value = place.map(|place| std::mem::replace(&mut self.values[place], Value::Null));
        value.and_then(T::read).ok_or(BadColumn(name))
    }
}

/// A type that one column holds.
pub trait Column: Sized {
    fn read(value: Value) -> Option<Self>;

    fn value(&self) -> Value;
}

/// A struct whose fields are named as its columns. [`table_row`] implements it.
pub trait TableRow: Sized {
    const COLUMNS: &[&str];

    fn read(row: Row) -> Result<Self, BadColumn>;

    fn values(&self) -> Vec<Value>;
}

/// Declares a struct, and makes it a [`TableRow`].
macro_rules! table_row {
    (
        $(#[$attribute:meta])*
        $visible:vis struct $name:ident {
            $($(#[$field_attribute:meta])* $field_visible:vis $field:ident: $type:ty,)*
        }
    ) => {
        $(#[$attribute])*
        $visible struct $name {
            $($(#[$field_attribute])* $field_visible $field: $type,)*
        }

        impl $crate::backend::TableRow for $name {
            const COLUMNS: &[&str] = &[$(stringify!($field)),*];

            fn read(mut row: $crate::backend::Row) -> Result<Self, $crate::backend::BadColumn> {
                Ok(Self { $($field: row.take(stringify!($field))?),* })
            }

            fn values(&self) -> Vec<$crate::backend::Value> {
                $crate::backend::values![$(self.$field),*]
            }
        }
    };
}

/// A statement's parameters.
macro_rules! values {
    ($($value:expr),* $(,)?) => {{
        use $crate::backend::Column as _;
        vec![$($value.value()),*]
    }};
}

/// Stores enums by name. No two names are within one letter of a third, so a flipped bit reads true.
macro_rules! named_column {
    ($($name:ty),*) => {$(
        impl $crate::backend::Column for $name {
            fn read(value: $crate::backend::Value) -> Option<Self> {
                let text = String::read(value)?;
                let mut all = <Self as strum::VariantArray>::VARIANTS.iter().copied();
                let is_near = |one: &Self| strsim::levenshtein(one.into(), &text) <= 1;
                text.parse().ok().or_else(|| all.find(is_near))
            }

            fn value(&self) -> $crate::backend::Value {
                $crate::backend::Value::Text(<&str>::from(self).into())
            }
        }
    )*};
}

pub(crate) use {named_column, table_row, values};

macro_rules! plain_column {
    ($($type:ty => $variant:ident),*) => {$(
        impl Column for $type {
            fn read(value: Value) -> Option<Self> {
                match value {
                    Value::$variant(content) => Some(content),
                    _ => None,
                }
            }

            fn value(&self) -> Value {
                Value::$variant(self.to_owned())
            }
        }
    )*};
}

plain_column!(i64 => Integer, String => Text);

impl Column for Vec<u8> {
    fn read(value: Value) -> Option<Self> {
        match value {
            Value::Bytes(bytes) => Some(bytes),
            // The one literal for no bytes that both databases take is text to SQLite.
            Value::Text(text) if text.is_empty() => Some(Vec::new()),
            _ => None,
        }
    }

    fn value(&self) -> Value {
        Value::Bytes(self.clone())
    }
}

impl Column for u32 {
    fn read(value: Value) -> Option<Self> {
        i64::read(value)?.try_into().ok()
    }

    fn value(&self) -> Value {
        Value::Integer((*self).into())
    }
}

/// As text, which both databases give back exactly.
impl Column for f32 {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }

    fn value(&self) -> Value {
        Value::Text(self.to_string())
    }
}

/// Of fixed width, so that times sort as text.
impl Column for Timestamp {
    fn read(value: Value) -> Option<Self> {
        String::read(value)?.parse().ok()
    }

    fn value(&self) -> Value {
        Value::Text(format!("{self:.3}"))
    }
}

/// No table has a null: `None` is stored as empty text.
impl<T: Column> Column for Option<T> {
    fn read(value: Value) -> Option<Self> {
        match value {
            Value::Null => Some(None),
            Value::Text(text) if text.is_empty() => Some(None),
            value => T::read(value).map(Some),
        }
    }

    fn value(&self) -> Value {
        self.as_ref().map_or(Value::Text(String::new()), T::value)
    }
}
