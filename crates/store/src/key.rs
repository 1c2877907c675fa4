//! A key: its text form, and sealing and signing bytes with it.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use chacha20poly1305::XChaCha20Poly1305;
use chacha20poly1305::aead::{AeadInOut, KeyInit};
use hmac::{Hmac, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use zeroize::Zeroizing;

use crate::atomic_file::{self, AtomicFile};
use crate::error::KeyError;
use crate::{Error, Result};

const NONCE_BYTES: usize = 24;
const TAG_BYTES: usize = 16;

/// The length of a key that is sealed under another.
pub const WRAPPED_BYTES: usize = 32 + TAG_BYTES + NONCE_BYTES;

/// The office's key, one person's, or one that signs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "[u8; 32]", into = "[u8; 32]")]
pub struct Key(Zeroizing<[u8; 32]>);

impl Key {
    pub fn random() -> Self {
        Self(Zeroizing::new(rand::random()))
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut text = Zeroizing::new(Vec::with_capacity(256));
        match File::open(path).and_then(|file| file.take(256).read_to_end(&mut text)) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                return Err(KeyError::MissingKey(path.into()).into());
            }
            read => read.map_err(Error::file(path))?,
        };
        let digits = text.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&text);
        let mut key = Zeroizing::new([0; 32]);
        hex::decode_to_slice(digits.trim_ascii(), &mut *key)
            .map_err(|_| KeyError::NotAKey(path.into()))?;
        Ok(Self(key))
    }

    /// When two programs race to make the file, both end up with the winner's key.
    pub fn read_or_create(path: &Path) -> Result<Self> {
        if !path.exists() {
            match Self::random().write_new(path) {
                Err(_) if path.exists() => {}
                written => written.map_err(Error::file(path))?,
            }
        }
        Self::read(path)
    }

    /// The file appears whole, readable by its owner alone, and is on disk before it is used.
    pub fn write_new(&self, path: &Path) -> io::Result<()> {
        atomic_file::create_private_folder(path.parent().unwrap_or(path))?;
        let mut file = AtomicFile::create(path)?;
        writeln!(file.file(), "{}", *Zeroizing::new(hex::encode(*self.0)))?;
        file.commit_new()
    }

    /// Gives ciphertext, tag, nonce. `label` says what the bytes are, and they open as nothing else.
    pub fn seal(&self, label: &str, mut bytes: Vec<u8>) -> Vec<u8> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        bytes.reserve_exact(TAG_BYTES + NONCE_BYTES);
        self.cipher()
            .encrypt_in_place(&nonce.into(), label.as_bytes(), &mut bytes)
            .expect("a record is far below the cipher's limit of 256 GB");
        bytes.extend(nonce);
        bytes
    }

    pub fn open(&self, label: &str, mut sealed: Vec<u8>) -> Option<Vec<u8>> {
        let (body, &nonce) = sealed.split_last_chunk::<NONCE_BYTES>()?;
        sealed.truncate(body.len());
        self.cipher()
            .decrypt_in_place(&nonce.into(), label.as_bytes(), &mut sealed)
            .ok()?;
        Some(sealed)
    }

    pub fn wrap(&self, label: &str, key: &Self) -> Vec<u8> {
        self.seal(label, key.0.to_vec())
    }

    pub fn unwrap(&self, label: &str, wrapped: Vec<u8>) -> Option<Self> {
        let bytes = Zeroizing::new(self.open(label, wrapped)?);
        Some(Self(Zeroizing::new(bytes.as_slice().try_into().ok()?)))
    }

    /// A key derived for signing alone. It opens nothing.
    pub fn signer(&self) -> Self {
        self.sign(b"ninelight audit").into()
    }

    /// HMAC-SHA-256.
    pub fn sign(&self, message: &[u8]) -> [u8; 32] {
        let mac = Hmac::<Sha256>::new_from_slice(&*self.0).expect("HMAC takes any length of key");
        mac.chain_update(message).finalize().into_bytes().into()
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new((&*self.0).into())
    }
}

impl From<[u8; 32]> for Key {
    fn from(bytes: [u8; 32]) -> Self {
        Self(Zeroizing::new(bytes))
    }
}

impl From<Key> for [u8; 32] {
    fn from(key: Key) -> Self {
        *key.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sealed_bytes_open_only_whole_with_their_key_and_label() {
        let key = Key::random();
        let sealed = key.seal("name", b"secret".to_vec());
        assert_eq!(key.open("name", sealed.clone()).unwrap(), b"secret");
        assert_ne!(key.seal("name", b"secret".to_vec()), sealed);
        assert_eq!(key.open("code", sealed.clone()), None);
        assert_eq!(Key::random().open("name", sealed.clone()), None);
        for at in 0..sealed.len() {
            let mut flipped = sealed.clone();
            flipped[at] ^= 1;
            assert_eq!(key.open("name", flipped), None);
            assert_eq!(key.open("name", sealed[..at].to_vec()), None);
        }
    }

    #[test]
    fn a_key_file_survives_a_text_editor_but_not_a_lost_digit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |text: String| {
            std::fs::write(&file, text).unwrap();
            Key::read(file.path()).map(|key| *key.0)
        };
        let edited = format!("\u{FEFF} {}\r\n\r\n", "AB".repeat(32));
        assert_eq!(read(edited).unwrap(), [0xAB; 32]);
        for broken in [String::new(), "a".repeat(63), "a".repeat(9000)] {
            assert_eq!(read(broken).unwrap_err().kind(), "NotAKey");
        }
    }
}
