//! The number stored with each template, which names its descriptors and its embedding model.

/// Raise one whenever its descriptor changes. Stored templates are then rebuilt from the pictures.
const SUBSPACE: u32 = 1;
const EMBEDDING: u32 = 1;
const WITH_EMBEDDING: u32 = 1 << 30;

/// It fits a signed 32-bit column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Version(pub u32);

impl Version {
    /// Of this release, with the model that has this `fingerprint`, or with none.
    pub fn current(fingerprint: Option<u32>) -> Self {
        let with = |model: u32| WITH_EMBEDDING | (model >> 2 ^ (SUBSPACE << 8 | EMBEDDING));
        Self(fingerprint.map_or(SUBSPACE, with))
    }

    pub fn has_embedding(self) -> bool {
        self.0 & WITH_EMBEDDING != 0
    }

    /// Whether that model made it, in this release or an earlier one.
    pub fn is_of(self, fingerprint: u32) -> bool {
        let descriptors = self.0 ^ WITH_EMBEDDING ^ fingerprint >> 2;
        descriptors >> 8 <= SUBSPACE && descriptors & 0xff <= EMBEDDING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_earlier_release_of_a_model_is_that_model_and_a_later_one_is_not() {
        let model = 0xfb14_3eea;
        let with = |subspace: u32, embedding: u32| {
            Version(WITH_EMBEDDING | (model >> 2 ^ (subspace << 8 | embedding)))
        };
        assert_eq!(Version::current(Some(model)), with(SUBSPACE, EMBEDDING));
        assert!(with(SUBSPACE, EMBEDDING).is_of(model) && with(SUBSPACE - 1, 0).is_of(model));
        assert!(!with(SUBSPACE, EMBEDDING + 1).is_of(model));
        assert!(!Version::current(Some(0x1234_5678)).is_of(model));
        assert!(!Version::current(None).is_of(model));
    }
}
