//! A table of people's sex, age and the like, to break error rates down by.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::{Dataset, ResearchError, Tally, Trial};

/// Each person's labels, such as `gender: female`. Numbers are grouped in tens.
pub struct Labels(HashMap<String, Vec<String>>);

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

    /// The tally of the probes of the people with each label.
    pub fn tallies(&self, dataset: &Dataset, trials: &[Trial]) -> BTreeMap<String, Tally> {
        let mut groups: BTreeMap<&String, Vec<Trial>> = BTreeMap::new();
        for trial in trials {
            for label in self
                .0
                .get(&dataset.subjects[trial.person].name)
                .into_iter()
                .flatten()
            {
                groups.entry(label).or_default().push(trial.clone());
            }
        }
        groups
            .into_iter()
            .map(|(label, trials)| (label.clone(), Tally::new(&trials)))
            .collect()
    }
}
