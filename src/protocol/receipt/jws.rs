//! The signed envelope of a receipt or a mandate: a compact JWS over canonical JSON, with Ed25519.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD as BASE64};
use ed25519_dalek::{Signature, Signer as _, SigningKey, VerifyingKey};
use serde_json::{Value, json};

use super::Fault;
use crate::protocol::{Jwk, Sha256};

const TYPE: &str = "grp-receipt+jwt";
const ALGORITHM: &str = "EdDSA";

pub struct Signer {
    key: SigningKey,
    public: Jwk,
}

impl Signer {
    pub fn from_seed(seed: &[u8; 32]) -> Self {
        let key = SigningKey::from_bytes(seed);
        let public = key.verifying_key().to_bytes();
        let public = Jwk {
            kid: format!("roomwatch-{}", Sha256::of(public).short()),
            kty: "OKP".into(),
            crv: "Ed25519".into(),
            alg: ALGORITHM.into(),
            x: BASE64.encode(public),
        };
        Self { key, public }
    }

    pub fn public_key(&self) -> &Jwk {
        &self.public
    }

    pub fn sign(&self, payload: &Value) -> String {
        let header = json!({ "alg": ALGORITHM, "typ": TYPE, "kid": self.public.kid });
        let signed = format!("{}.{}", encode(&header), encode(payload));
        let signature = self.key.sign(signed.as_bytes());
        format!("{signed}.{}", BASE64.encode(signature.to_bytes()))
    }
}

/// A receipt's link in the chain, over its bytes as issued.
pub fn hash(jws: &str) -> String {
    format!("sha256:{}", Sha256::of(jws))
}

/// A compact JWS whose signature has yet to be checked.
pub struct Jws<'a> {
    pub kid: String,
    pub payload: Value,
    signed: &'a str,
    signature: &'a str,
}

impl<'a> Jws<'a> {
    /// `kind` is the `typ` that its header must have.
    pub fn parse(text: &'a str, kind: &str) -> Result<Self, Fault> {
        let (signed, signature) = text.rsplit_once('.').ok_or(Fault::Malformed)?;
        let (header, payload) = signed.split_once('.').ok_or(Fault::Malformed)?;
        let header = decode(header)?;
        if header["alg"] != ALGORITHM || header["typ"] != kind || header.get("crit").is_some() {
            return Err(Fault::Malformed);
        }
        let kid = header["kid"].as_str().ok_or(Fault::Malformed)?.into();
        Ok(Self { kid, payload: decode(payload)?, signed, signature })
    }

    /// The one of `keys` that its header names.
    pub fn key_among(&self, keys: &[Jwk]) -> Result<[u8; 32], Fault> {
        let named = keys.iter().find(|key| key.kid == self.kid && key.crv == "Ed25519");
        named.and_then(|key| bytes(&key.x)).ok_or(Fault::UnknownKey)
    }

    pub fn check(&self, key: &[u8; 32]) -> Result<(), Fault> {
        let key = VerifyingKey::from_bytes(key).map_err(|_| Fault::UnknownKey)?;
        let signature = Signature::from_bytes(&bytes(self.signature).ok_or(Fault::Signature)?);
        key.verify_strict(self.signed.as_bytes(), &signature).map_err(|_| Fault::Signature)
    }
}

/// The payload, if one of `keys` signed it as a receipt.
pub(super) fn open(text: &str, keys: &[Jwk]) -> Result<Value, Fault> {
    let jws = Jws::parse(text, TYPE)?;
    jws.check(&jws.key_among(keys)?).map(|()| jws.payload)
}

fn encode(value: &Value) -> String {
    BASE64
        .encode(serde_json_canonicalizer::to_vec(value).expect("a JSON value has a canonical form"))
}

fn decode(segment: &str) -> Result<Value, Fault> {
    let json = BASE64.decode(segment).map_err(|_| Fault::Malformed)?;
    let value: Value = serde_json::from_slice(&json).map_err(|_| Fault::Malformed)?;
    // Parsers differ on which of two equal keys counts, and this one has dropped the first.
    (members(&json) == members(value.to_string().as_bytes()))
        .then_some(value)
        .ok_or(Fault::Malformed)
}

/// How many keys a valid JSON text has: one for each colon outside a string.
fn members(json: &[u8]) -> usize {
    let mut bytes = json.iter();
    let mut quoted = false;
    let mut colons = 0;
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => quoted = !quoted,
            b':' if !quoted => colons += 1,
            _ => {}
        }
    }
    colons
}

fn bytes<const N: usize>(text: &str) -> Option<[u8; N]> {
    BASE64.decode(text).ok()?.try_into().ok()
}
