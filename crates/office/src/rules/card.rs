//! Whether a portrait is good enough for a card.

use store::{Details, Settings, Waiver};
use vision::portrait::{Assessment, Check};

/// These judge the booth's camera and room, which no applicant can mend, and wide hair can fail
/// the last two. An office whose booths meet them adds them.
const NOT_BY_DEFAULT: [Check; 3] = [
    Check::EyeDistance,
    Check::BackgroundLight,
    Check::BackgroundPlain,
];

/// The checks that a card's portrait must pass.
pub fn required(settings: &Settings) -> Vec<Check> {
    let is_required = |check: &Check| match &settings.card_checks {
        Some(names) => names.iter().any(|name| name == check.name()),
        None => !NOT_BY_DEFAULT.contains(check),
    };
    Check::ALL.into_iter().filter(is_required).collect()
}

/// The required checks that a file fails, and that no override has waived.
///
/// What the booth saw counts too, since the file may be judged on a computer with no detector.
pub fn unmet(settings: &Settings, details: &Details, file: &Assessment) -> Vec<Check> {
    let has_failed = |check: Check| {
        file.failed().any(|one| one.check == check)
            || details
                .failed_checks
                .iter()
                .any(|name| name == check.name())
    };
    let is_waived = |name: &str| {
        let names =
            |one: &Waiver| matches!(one, Waiver::FailedCheck { check, .. } if check == name);
        details.waived.iter().any(names)
    };
    let mut unmet = required(settings);
    unmet.retain(|&check| has_failed(check) && !is_waived(check.name()));
    unmet
}

pub(crate) fn names(checks: &[Check]) -> String {
    Vec::from_iter(checks.iter().map(|check| check.name())).join(", ")
}
