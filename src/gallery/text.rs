//! The text that people type into a record: ids, names and reasons, and searching them.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TextError {
    #[error("the {0} is empty; type one")]
    Empty(&'static str),
    #[error("the {0} is longer than {1} characters; shorten it")]
    TooLong(&'static str, usize),
    #[error("the {} holds the control character U+{:04X}; type it again without", .0, u32::from(*.1))]
    Control(&'static str, char),
}

macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident, $what:literal, $max_chars:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(super) String);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = TextError;

            fn from_str(typed: &str) -> Result<Self, TextError> {
                clean(typed, $what, $max_chars).map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

text_type!(
    /// What an office calls a person, such as a license number. Letter case matters.
    PersonId, "id", 128
);
text_type!(
    /// A person's name, in any script.
    Name, "name", 300
);
text_type!(
    /// Why someone overrode a check, decided a case or withdrew an enrollment.
    Reason, "reason", 1000
);
text_type!(
    /// What an office calls a language, such as "es" or "Español".
    Language, "language", 40
);
text_type!(
    /// The question that asks for consent.
    ConsentWords, "wording", 2000
);

/// The name that serde gives a plain variant, which is how it is stored.
pub(super) fn name_of(variant: impl Serialize) -> String {
    match serde_json::to_value(variant) {
        Ok(serde_json::Value::String(name)) => name,
        _ => unreachable!("only plain variants are stored by name"),
    }
}

pub(super) fn named<T: DeserializeOwned>(name: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(name)).ok()
}

/// Trims what scanners and pasting add, and composes accents so that equal looks compare equal.
fn clean(typed: &str, what: &'static str, max_chars: usize) -> Result<String, TextError> {
    let padding = |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '\u{200B}');
    let composed = typed.trim_matches(padding).nfc();
    let text: String = composed.take(max_chars + 1).collect();
    if let Some(control) = text.chars().find(|&c| steers_the_display(c)) {
        return Err(TextError::Control(what, control));
    }
    match text.chars().count() {
        0 => Err(TextError::Empty(what)),
        count if count > max_chars => Err(TextError::TooLong(what, max_chars)),
        _ => Ok(text),
    }
}

/// Joiners and direction marks pass, as Persian, Hebrew and Indic names need them. Line separators
/// and direction overrides would rearrange whatever is shown after them.
fn steers_the_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Words to find in an id or a name, in any order, ignoring case and accents.
pub struct Query(Vec<String>);

impl Query {
    pub fn new(typed: &str) -> Self {
        Self(fold(typed).split_whitespace().map(Into::into).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn matches(&self, searchable: &str) -> bool {
        self.0.iter().all(|word| searchable.contains(word))
    }
}

/// The text in which a query's words are looked for.
pub(super) fn searchable(id: &PersonId, name: Option<&Name>) -> String {
    fold(&[id.as_str(), name.map_or("", Name::as_str)].join(" "))
}

/// Passing through upper case also equates ß with ss, ς with σ and ı with i.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd()
        .filter(|&c| !is_combining_mark(c))
        .flat_map(char::to_uppercase)
        .flat_map(char::to_lowercase)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_and_scanned_spellings_give_one_id() {
        for typed in ["Dé 1", " De\u{301} 1\r\n", "\u{FEFF}Dé 1\t"] {
            assert_eq!(typed.parse::<PersonId>().unwrap().as_str(), "Dé 1");
        }
        let persian = "علی\u{200C}رضا";
        assert_eq!(persian.parse::<Name>().unwrap().as_str(), persian);
    }

    #[test]
    fn refuses_empty_long_and_control_text() {
        let refusal = |typed: &str| typed.parse::<PersonId>().unwrap_err();
        assert_eq!(refusal(" \n"), TextError::Empty("id"));
        assert_eq!(refusal(&"é".repeat(129)), TextError::TooLong("id", 128));
        for control in ['\0', '\n', '\x1b', '\u{9b}', '\u{202E}'] {
            let typed = format!("a{control}b");
            assert_eq!(refusal(&typed), TextError::Control("id", control));
        }
    }

    #[test]
    fn a_query_ignores_case_accents_and_word_order() {
        let name = "José Weiß Οδυσσέας 李小龍".parse().ok();
        let person = searchable(&"D-17".parse().unwrap(), name.as_ref());
        for typed in ["", "WEISS jose", "d-1", "小龍", "ΟΔΥΣΣΕΑΣ", "Ｄ-１７"] {
            assert!(Query::new(typed).matches(&person), "{typed}");
        }
        for typed in ["jose d-18", "%", "d_17"] {
            assert!(!Query::new(typed).matches(&person), "{typed}");
        }
    }
}
