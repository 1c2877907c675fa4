//! Searching ids and names as people type them.

use store::{Name, PersonId};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words to find in an id or a name, in any order, ignoring case and accents.
pub struct Query(Vec<String>);

impl Query {
    pub fn new(typed: &str) -> Self {
        let mut folded = String::new();
        push_folded(&mut folded, typed);
        Self(folded.split_whitespace().map(Into::into).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn matches(&self, searchable: &str) -> bool {
        self.0.iter().all(|word| searchable.contains(word))
    }
}

/// The text in which a query's words are looked for.
pub(crate) fn searchable(id: &PersonId, name: Option<&Name>) -> String {
    let mut text = String::new();
    push_searchable(&mut text, id, name);
    text
}

pub(crate) fn push_searchable(to: &mut String, id: &PersonId, name: Option<&Name>) {
    for part in [id.as_str(), " ", name.map_or("", Name::as_str)] {
        push_folded(to, part);
    }
}

/// Passing through upper case also equates ß with ss, ς with σ and ı with i.
fn push_folded(to: &mut String, text: &str) {
    if text.is_ascii() {
        let start = to.len();
        to.push_str(text);
        return to[start..].make_ascii_lowercase();
    }
    let bare = text.nfkd().filter(|&c| !is_combining_mark(c));
    to.extend(
        bare.flat_map(char::to_uppercase)
            .flat_map(char::to_lowercase),
    );
}

#[cfg(test)]
mod tests {
    use super::*;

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
