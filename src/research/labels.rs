//! A table of people's sex, age and the like, to break error rates down by.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::path::Path;

use serde::Serialize;

use super::tally::impostors_verified;
use super::{Dataset, Rate, ResearchError, Tally, Trial};

/// Each person's labels, such as `gender: female`. Numbers are grouped in tens.
pub struct Labels(HashMap<String, Vec<String>>);

/// The figures of the probes of the people with one label.
#[derive(Serialize)]
pub struct GroupTally {
    #[serde(flatten)]
    pub tally: Tally,
    /// Against the records of people with the same label, whom an impostor would choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impostors_verified_within: Option<Rate>,
}

impl fmt::Display for GroupTally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rules = self.tally.at_enrollment.as_ref();
        let rows = [
            ("not matched", Some(self.tally.enrolled_not_matched)),
            ("strangers matched", Some(self.tally.strangers_matched)),
            ("renewals refused", rules.map(|one| one.renewals_refused)),
            (
                "impostors verified",
                rules.map(|one| one.impostors_verified),
            ),
            (
                "impostors verified, within the group",
                self.impostors_verified_within,
            ),
        ];
        let mut known = rows
            .into_iter()
            .filter_map(|(name, rate)| Some((name, rate?)));
        known.try_for_each(|(name, rate)| writeln!(f, "    {name:<46}{rate}"))
    }
}

impl Labels {
    /// Reads a CSV file with a header, whose first column names each person's folder.
    pub fn read(path: &Path) -> Result<Self, ResearchError> {
        let unreadable = |cause| ResearchError::Labels(path.into(), cause);
        let reader = csv::ReaderBuilder::new()
            .trim(csv::Trim::All)
            .from_path(path);
        let mut reader = reader.map_err(unreadable)?;
        let header = reader.headers().map_err(unreadable)?.clone();
        let label = |(column, value): (&str, &str)| match value.parse::<u32>() {
            Ok(number) => format!("{column}: {}s", number / 10 * 10),
            Err(_) => format!("{column}: {value}"),
        };
        let mut people = HashMap::new();
        for row in reader.records() {
            let row = row.map_err(unreadable)?;
            let known = header
                .iter()
                .zip(&row)
                .skip(1)
                .filter(|(_, value)| !["", "NA"].contains(value));
            people.insert(row[0].to_owned(), known.map(label).collect());
        }
        Ok(Self(people))
    }

    pub fn names_anyone_in(&self, dataset: &Dataset) -> bool {
        dataset
            .subjects
            .iter()
            .any(|subject| self.0.contains_key(&subject.name))
    }

    fn of(&self, dataset: &Dataset, person: usize) -> &[String] {
        (self.0.get(&dataset.subjects[person].name)).map_or(&[], Vec::as_slice)
    }

    /// The trials of the people with each label.
    pub fn groups(&self, dataset: &Dataset, trials: &[Trial]) -> BTreeMap<String, Vec<Trial>> {
        let mut groups: BTreeMap<String, Vec<Trial>> = BTreeMap::new();
        for trial in trials {
            for label in self.of(dataset, trial.person) {
                groups.entry(label.clone()).or_default().push(trial.clone());
            }
        }
        groups
    }

    pub fn tallies(&self, dataset: &Dataset, trials: &[Trial]) -> BTreeMap<String, GroupTally> {
        let tally = |(label, trials): (String, Vec<Trial>)| {
            let tally = Tally::new(&trials);
            let has_it = |other| self.of(dataset, other).contains(&label);
            let within =
                (tally.at_enrollment.as_ref()).map(|_| impostors_verified(&trials, has_it));
            let group = GroupTally {
                tally,
                impostors_verified_within: within,
            };
            (label, group)
        };
        self.groups(dataset, trials)
            .into_iter()
            .map(tally)
            .collect()
    }
}
