//! How the pages say a time, a person, a case and a score.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use maud::{Markup, html};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use store::{Case, CaseKind, CaseState, PersonId};
use vision::matching::Thresholds;

/// Rarer than this, no pair of real strangers was measured.
const LEAST_MEASURED: f64 = 1e-5;

/// For a URL's query.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// In the server's time zone.
pub fn when(time: Option<Timestamp>) -> Markup {
    html! {
        @if let Some(time) = time {
            time datetime=(format!("{time:.0}")) { (TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M")) }
        } @else { "never" }
    }
}

/// The id goes in the query, where no browser takes `..` for a step up.
pub fn person(id: &PersonId) -> Markup {
    html! { a href={ "/person?id=" (encoded(id.as_str())) } { bdi { (id) } } }
}

pub fn case_link(case: &Case) -> Markup {
    html! { a href={ "/cases/" (case.number) } { "Case " (case.number) } }
}

pub fn grounds(case: &Case) -> Markup {
    let (id, other) = (person(&case.id), person(&case.other));
    html! {
        @match case.kind {
            CaseKind::Duplicate if case.id == case.other => { (id) " applied again after a ruling" }
            CaseKind::Duplicate => { (id) " applied, and looks like " (other) }
            CaseKind::Renewal => { (id) " came to renew, and does not match the record" }
            CaseKind::Search => { (id) " and " (other) " are both enrolled, and look alike" }
        }
    }
}

pub fn kind(kind: CaseKind) -> &'static str {
    match kind {
        CaseKind::Duplicate => "Likely duplicate",
        CaseKind::Renewal => "Failed renewal",
        CaseKind::Search => "Found by a search",
    }
}

pub fn state(state: CaseState) -> &'static str {
    match state {
        CaseState::Open => "Open",
        CaseState::Same => "Same person",
        CaseState::Different => "Different people",
        CaseState::Excused => "Same person, excused",
        CaseState::Lapsed => "Lapsed with an erasure",
    }
}

/// How rarely strangers reach a score.
pub fn rarity(thresholds: Thresholds, score: f32) -> String {
    let rate = thresholds.rate_at(score);
    // One digit is all that the measurement supports.
    let power = 10f64.powf((1.0 / rate).log10().floor());
    let pairs = (1.0 / rate / power).floor() * power;
    let pairs = match pairs {
        ..10.0 => return "Strangers often score this much.".into(),
        1e9.. => "a billion".into(),
        1e6.. => format!("{} million", pairs / 1e6),
        1e3.. => format!("{},000", pairs / 1e3),
        _ => pairs.to_string(),
    };
    let caveat = if rate < LEAST_MEASURED {
        ", by extrapolation"
    } else {
        ""
    };
    format!("At most 1 pair of strangers in {pairs} scores this much{caveat}.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rarity_is_rounded_toward_the_more_common() {
        let thresholds = Thresholds {
            one_in_a_thousand: 0.3,
            per_tenfold: 0.1,
        };
        for (score, words) in [
            (0.0, "Strangers often"),
            (0.29, "in 700 scores this much."),
            (0.45, "in 30,000 scores this much."),
            (0.65, "in 3 million scores this much, by extrapolation."),
            (2.0, "in a billion"),
        ] {
            assert!(
                rarity(thresholds, score).contains(words),
                "{}",
                rarity(thresholds, score)
            );
        }
    }
}
