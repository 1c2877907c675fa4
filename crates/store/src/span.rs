//! A span of time to report on.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::backend::{Column, Value};

/// From `from` up to but not including `to`. The default has no bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl Span {
    /// Whole days in this computer's time zone, the first and the last included.
    pub fn days(first: Option<Date>, last: Option<Date>) -> Self {
        let start = |day: Date| Some(day.to_zoned_datetime(TimeZone::system()).ok()?.timestamp());
        Self {
            from: first.and_then(start),
            to: last.and_then(|day| start(day.tomorrow().ok()?)),
        }
    }

    pub fn today() -> Self {
        let today = Some(TimeZone::system().to_datetime(Timestamp::now()).date());
        Self::days(today, today)
    }

    pub fn contains(&self, time: Timestamp) -> bool {
        self.from.is_none_or(|from| from <= time) && self.to.is_none_or(|to| time < to)
    }

    /// For `time >= $1 AND time < $2`.
    pub(crate) fn bounds(&self) -> Vec<Value> {
        let from = self
            .from
            .map_or(Value::Text("0".into()), |from| from.value());
        vec![from, self.to.unwrap_or(Timestamp::MAX).value()]
    }
}
