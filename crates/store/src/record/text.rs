//! The text that people type into a record: ids, names and reasons.

use std::str::FromStr;

use ecow::EcoString;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::backend::{Column, Value};

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum TextError {
    #[error("the {0} is empty; type one")]
    Empty(&'static str),
    #[error("the {0} is longer than {1} characters; shorten it")]
    TooLong(&'static str, usize),
    #[error("the {} holds the control character U+{:04X}; type it again without", .0, u32::from(*.1))]
    Control(&'static str, char),
}

/// Up to 15 bytes take no allocation, which counts where a million ids are in memory.
macro_rules! text_type {
    ($(#[$doc:meta])* $name:ident, $what:literal, $max_chars:literal) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub(crate) EcoString);

        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl FromStr for $name {
            type Err = TextError;

            fn from_str(typed: &str) -> Result<Self, TextError> {
                clean(typed, $what, $max_chars).map(|text| Self(text.into()))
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

text_type!(
    /// What a person or a token is called in the audit trail.
    LoginName, "name", 64
);

impl Column for PersonId {
    fn read(value: Value) -> Option<Self> {
        String::read(value).map(|text| Self(text.into()))
    }

    fn value(&self) -> Value {
        Value::Text(self.as_str().into())
    }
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
}
