//! Whose each row of codes is, and the way back from a person to their rows, in few bytes.

use std::hash::{BuildHasher, Hash};

use hashbrown::{DefaultHashBuilder, HashTable};

pub struct RowKeys<K> {
    keys: Vec<K>,
    /// Every row's number, under the hash of its key.
    rows: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl<K: Eq + Hash> RowKeys<K> {
    pub fn new() -> Self {
        Self {
            keys: Vec::new(),
            rows: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }

    pub fn all(&self) -> &[K] {
        &self.keys
    }

    /// In no order.
    pub fn rows_of(&self, key: &K) -> impl Iterator<Item = usize> {
        let rows = self.rows.iter_hash(self.hasher.hash_one(key));
        rows.map(|&row| row as usize)
            .filter(move |&row| self.keys[row] == *key)
    }

    pub fn reserve(&mut self, more: usize) {
        let Self { keys, rows, hasher } = self;
        keys.reserve(more);
        rows.reserve(more, |&row| hasher.hash_one(&keys[row as usize]));
    }

    pub fn push(&mut self, key: K) {
        let Self { keys, rows, hasher } = self;
        let (hash, row) = (hasher.hash_one(&key), keys.len() as u32);
        keys.push(key);
        rows.insert_unique(hash, row, |&row| hasher.hash_one(&keys[row as usize]));
    }

    /// Moves the last row into the place of the one removed.
    pub fn swap_remove(&mut self, row: usize) {
        let last = self.keys.len() - 1;
        let [removed, moved] = [row, last].map(|row| self.hasher.hash_one(&self.keys[row]));
        if let Ok(entry) = self
            .rows
            .find_entry(removed, |&other| other as usize == row)
        {
            entry.remove();
        }
        if let Some(entry) = self.rows.find_mut(moved, |&other| other as usize == last) {
            *entry = row as u32;
        }
        self.keys.swap_remove(row);
    }
}
