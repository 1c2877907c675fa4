//! Reading a column of dates without guessing.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

/// No office's photos are older. Spreadsheets write 1899 and 1900 for an empty date.
const FIRST_YEAR: i16 = 1920;
/// With every separator made a space. These leave no doubt which part is the month.
const PLAIN_SPELLINGS: [&str; 6] = [
    "%Y %m %d", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y",
];
const DAY_FIRST: &str = "%d %m %Y";
const MONTH_FIRST: &str = "%m %d %Y";

/// What the whole column shows of the order of day and month.
pub(super) struct DateColumn {
    /// Whether any date can be read only in that order.
    day_first: bool,
    month_first: bool,
    has_ambiguous: bool,
}

impl DateColumn {
    pub fn new<'a>(cells: impl Iterator<Item = &'a str>) -> Self {
        let mut column = Self {
            day_first: false,
            month_first: false,
            has_ambiguous: false,
        };
        for cell in cells {
            match (parse(cell, DAY_FIRST), parse(cell, MONTH_FIRST)) {
                (Some(_), None) => column.day_first = true,
                (None, Some(_)) => column.month_first = true,
                (one, other) => column.has_ambiguous |= one != other,
            }
        }
        column
    }

    /// Says so if some dates were read in the order that others showed.
    pub fn remark(&self) -> Option<String> {
        let first = if self.day_first { "day" } else { "month" };
        (self.has_ambiguous && self.day_first != self.month_first)
            .then(|| format!("Dates were read with the {first} first, as some of them must be"))
    }

    /// A date with no time zone is taken at local noon, so that it is the same date in UTC.
    pub fn read(&self, cell: &str) -> Result<Timestamp, String> {
        let (zone, now) = (TimeZone::system(), Timestamp::now());
        let exact = cell.parse::<Timestamp>().ok();
        let date = match exact {
            Some(exact) => zone.to_datetime(exact).date(),
            None => self.date(cell)?,
        };
        if date.year() < FIRST_YEAR || date > zone.to_datetime(now).date() {
            return Err(format!(
                "the date {cell:?} is not between {FIRST_YEAR} and today; correct it"
            ));
        }
        let noon = zone.to_timestamp(date.at(12, 0, 0, 0));
        Ok(exact.or(noon.ok()).unwrap_or(now).min(now))
    }

    fn date(&self, cell: &str) -> Result<Date, String> {
        if let Some(date) = PLAIN_SPELLINGS
            .iter()
            .find_map(|spelling| parse(cell, spelling))
        {
            return Ok(date);
        }
        match (parse(cell, DAY_FIRST), parse(cell, MONTH_FIRST)) {
            (Some(date), None) | (None, Some(date)) => Ok(date),
            (Some(one), Some(other)) if one == other => Ok(one),
            (Some(date), _) if self.day_first && !self.month_first => Ok(date),
            (_, Some(date)) if self.month_first && !self.day_first => Ok(date),
            (Some(one), Some(other)) => Err(format!(
                "the date {cell:?} is ambiguous; write it as {one} or as {other}"
            )),
            (None, None) => Err(format!(
                "{cell:?} is not a date with a four-digit year; write it like 2019-03-25"
            )),
        }
    }
}

/// Passes over any time of day.
fn parse(cell: &str, spelling: &str) -> Option<Date> {
    let before_time = match cell.split_once(':') {
        Some((start, _)) => start.rsplit_once([' ', 'T'])?.0,
        None => cell,
    };
    let parts: Vec<&str> = before_time
        .split(['-', '/', '.', ',', ' '])
        .filter(|part| !part.is_empty())
        .collect();
    // A shorter number is a spreadsheet's count of days, and a shorter year could be any part.
    let is_whole = matches!(parts[..], [digits] if digits.len() == 8) || parts.len() == 3;
    let date = Date::strptime(spelling, parts.join(" ")).ok();
    date.filter(|date| {
        is_whole && date.year() >= 1000 && spelling.split(' ').count() == parts.len()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(cells: &[&str]) -> Result<String, String> {
        let when = DateColumn::new(cells.iter().copied()).read(cells[0])?;
        Ok(TimeZone::system().to_datetime(when).date().to_string())
    }

    #[test]
    fn every_plain_spelling_gives_the_same_day() {
        let spellings = [
            "2019-03-25",
            "2019/3/25",
            "20190325",
            "25/03/2019",
            "3/25/2019 9:05 AM",
            "25.3.2019",
            "25-MAR-2019",
            "March 25, 2019",
            "2019-03-25T09:05:00",
        ];
        for spelling in spellings {
            assert_eq!(read(&[spelling]).as_deref(), Ok("2019-03-25"), "{spelling}");
        }
    }

    #[test]
    fn day_and_month_are_told_apart_only_by_a_column_that_agrees() {
        assert_eq!(read(&["03/04/2019", "25/03/2019"]).unwrap(), "2019-04-03");
        assert_eq!(read(&["03/04/2019", "3/25/2019"]).unwrap(), "2019-03-04");
        for column in [
            &["03/04/2019", "2019-03-25"][..],
            &["03/04/2019", "25/03/2019", "3/25/2019"],
        ] {
            assert!(
                read(column)
                    .unwrap_err()
                    .contains("2019-04-03 or as 2019-03-04")
            );
        }
    }

    #[test]
    fn what_would_need_a_guess_is_refused() {
        for cell in [
            "43549",
            "25/03/19",
            "19-03-25",
            "2019",
            "31/02/2019",
            "1899-12-30",
            "2999-01-01",
            "n/a",
        ] {
            assert!(read(&[cell]).unwrap_err().contains(cell), "{cell}");
        }
    }
}
