//! Randomness, and password hashes.

use argon2::{Argon2, PasswordHasher, PasswordVerifier, password_hash::phc::PasswordHash};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use tokio::sync::Semaphore;

use crate::protocol::Secret;

/// Leaves out the letters and digits that are mistaken for one another.
const SLUG_ALPHABET: &[u8] = b"abcdefghjkmnpqrstvwxyz23456789";

/// Each hash takes 19 MiB, so only a few are worked out at once.
static HASHING: Semaphore = Semaphore::const_new(2);

pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

pub fn entropy() -> Secret {
    Secret::new(URL_SAFE_NO_PAD.encode(random::<32>()))
}

/// Long enough not to be guessed: whoever knows an unlisted room's slug can join it.
pub fn slug() -> String {
    let letter = |byte: u8| char::from(SLUG_ALPHABET[usize::from(byte) % SLUG_ALPHABET.len()]);
    random::<14>().into_iter().map(letter).collect()
}

pub async fn hash_password(password: Secret) -> Option<String> {
    slowly(move || {
        Some(Argon2::default().hash_password(password.expose().as_bytes()).ok()?.to_string())
    })
    .await
}

pub async fn is_password(password: Secret, hash: String) -> bool {
    let check = move || {
        let hash = PasswordHash::new(&hash).ok()?;
        Argon2::default().verify_password(password.expose().as_bytes(), &hash).ok()
    };
    slowly(check).await.is_some()
}

async fn slowly<T: Send + 'static>(work: impl FnOnce() -> Option<T> + Send + 'static) -> Option<T> {
    let permit = HASHING.acquire().await.ok()?;
    let work = move || {
        let _permit = permit;
        work()
    };
    tokio::task::spawn_blocking(work).await.ok()?
}
