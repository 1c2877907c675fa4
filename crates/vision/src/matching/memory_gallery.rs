//! A gallery held in memory, for the library and for experiments.

use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::Hash;
use std::sync::Arc;

use super::{Comparison, Index, Matcher, Probe, Search, Template, Templates};

pub struct MemoryGallery<K> {
    pub matcher: Matcher,
    index: Index<K>,
    templates: HashMap<K, Arc<[Template]>>,
}

impl<K: Clone + Eq + Hash> MemoryGallery<K> {
    pub fn new(matcher: Matcher) -> Self {
        Self {
            matcher,
            index: Index::new(),
            templates: HashMap::new(),
        }
    }

    /// Holds a person's enrollments, in place of any before.
    pub fn insert(&mut self, key: K, templates: Arc<[Template]>) {
        self.index
            .insert(key.clone(), templates.iter().map(Template::code).collect());
        self.templates.insert(key, templates);
    }

    /// A gallery of only some of these people.
    pub fn subset(&self, keys: impl IntoIterator<Item = K>) -> Self {
        let mut subset = Self::new(self.matcher.clone());
        for key in keys {
            if let Some(templates) = self.templates.get(&key) {
                subset.insert(key, Arc::clone(templates));
            }
        }
        subset
    }

    pub fn compare(&self, probe: &Probe, search: Search<K>) -> Comparison<K> {
        let Ok(comparison) = self.matcher.search(&self.index, probe, search, self);
        comparison
    }

    /// The same for those just [beyond](Index::beyond) the shortlist, by the embedding alone.
    pub fn compare_beyond(&self, probe: &Probe, search: Search<K>) -> Comparison<K> {
        let further = self
            .index
            .beyond(probe, self.index.shortlist(probe, search));
        let templates = Vec::from_iter(further.keys.iter().map(|key| &self.templates[key]));
        (self.matcher.without_subspace()).compare(probe, further, &templates)
    }
}

impl<K: Eq + Hash> Templates<K> for &MemoryGallery<K> {
    type Error = Infallible;

    fn of(&mut self, people: &[K]) -> Result<Vec<Arc<[Template]>>, Infallible> {
        let of = |key| Arc::clone(&self.templates[key]);
        Ok(people.iter().map(of).collect())
    }
}
