//! How names, dates and messages are put on screen.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use store::{Details, Name};

pub fn name_in(details: &Details) -> &str {
    details.name.as_ref().map_or("(no name)", Name::as_str)
}

pub fn date(time: Timestamp) -> Date {
    time.to_zoned_datetime(TimeZone::system()).date()
}

/// A message that begins in lower case, as errors and findings do, made to stand alone.
pub fn sentence(text: impl ToString) -> String {
    let text = text.to_string();
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// The first few, and how many more there are.
pub fn some_of(items: &[impl ToString]) -> String {
    const NAMED: usize = 3;
    let named = Vec::from_iter(items.iter().take(NAMED).map(ToString::to_string)).join(", ");
    match items.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
