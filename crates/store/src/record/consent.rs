//! The words that ask for consent, and what a record keeps of the answer.

use serde::{Deserialize, Serialize};

use super::text::{ConsentWords, Language};

/// The office's question, in one language.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Wording {
    pub language: Language,
    pub words: ConsentWords,
    /// The office's own words to ask whether the lights may flash.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub flashes: Option<ConsentWords>,
    /// The same for slow changes of light, for someone who says no to that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gentle: Option<ConsentWords>,
}

/// The most that a person has agreed to see. The least comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lighting {
    /// One steady light.
    Steady,
    /// Slow changes of light.
    Gentle,
    Flashes,
}

/// For an office that has set none.
impl Default for Wording {
    fn default() -> Self {
        let words = "Do you agree to our keeping pictures of your face, to recognize you by?";
        Self {
            language: Language("en".into()),
            words: ConsentWords(words.into()),
            flashes: None,
            gentle: None,
        }
    }
}

impl Wording {
    pub fn is_in(&self, language: &Language) -> bool {
        self.language.as_str().to_lowercase() == language.as_str().to_lowercase()
    }
}

/// A yes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Consent {
    pub language: Option<Language>,
    /// What was read to the person.
    pub words: Option<ConsentWords>,
    /// Whether a guardian agreed on the person's behalf.
    pub guardian: bool,
}

impl Consent {
    pub fn to(wording: &Wording, guardian: bool) -> Self {
        Self {
            language: Some(wording.language.clone()),
            words: Some(wording.words.clone()),
            guardian,
        }
    }

    /// The operator vouches for it, in words that are not known, as for old photos.
    pub fn attested() -> Self {
        Self {
            language: None,
            words: None,
            guardian: false,
        }
    }
}
