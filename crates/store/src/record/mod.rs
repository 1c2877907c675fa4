//! What is stored, as typed values. The names of fields and variants are part of the format.

mod case;
mod consent;
mod details;
mod login;
mod person;
mod settings;
mod text;

pub use case::{Case, CaseKind, CaseNumber, CaseState};
pub use consent::{Consent, Lighting, Wording};
pub use details::{Attestation, CaptureKind, Details, Liveness, Waiver};
pub use login::{Login, Role};
pub(crate) use person::key_label;
pub use person::{Enrollment, PersonRecord, Standing, Terms};
pub(crate) use settings::StoredSettings;
pub use settings::{Damage, FaceModel, Impostors, Searched, Settings};
pub use text::{ConsentWords, Language, LoginName, Name, PersonId, Reason, TextError};
