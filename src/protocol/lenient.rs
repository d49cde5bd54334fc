//! A list in which one malformed item costs that item only.

use std::{fmt, marker::PhantomData, ops::Deref};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::value::RawValue;

#[derive(Clone, Debug, PartialEq)]
pub struct Lenient<T> {
    pub items: Vec<T>,
    /// How many items could not be read, so that the screen can say so.
    pub unreadable: usize,
}

impl<T> Lenient<T> {
    pub fn is_nothing(&self) -> bool {
        self.items.is_empty() && self.unreadable == 0
    }
}

impl<T> Default for Lenient<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for Lenient<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, unreadable: 0 }
    }
}

impl<T> Deref for Lenient<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T: Serialize> Serialize for Lenient<T> {
    /// An unreadable item is written as null, which reads back as unreadable.
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lost = std::iter::repeat_n(None, self.unreadable);
        serializer.collect_seq(self.items.iter().map(Some).chain(lost))
    }
}

impl<'de, T: de::DeserializeOwned> Deserialize<'de> for Lenient<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);

        impl<'de, T: de::DeserializeOwned> de::Visitor<'de> for Items<T> {
            type Value = Lenient<T>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list")
            }

            fn visit_unit<E>(self) -> Result<Self::Value, E> {
                Ok(Lenient::default())
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, mut seq: A) -> Result<Self::Value, A::Error> {
                let mut list = Lenient::default();
                while let Some(raw) = seq.next_element::<Box<RawValue>>()? {
                    match serde_json::from_str(raw.get()) {
                        Ok(item) => list.items.push(item),
                        Err(_) => list.unreadable += 1,
                    }
                }
                list.items.shrink_to_fit();
                Ok(list)
            }
        }

        deserializer.deserialize_any(Items(PhantomData))
    }
}

/// Reads one item, which is left out if it is malformed.
pub(super) fn or_none<'de, D: Deserializer<'de>, T: de::DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_str(Box::<RawValue>::deserialize(deserializer)?.get()).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_item_is_counted_and_survives_a_round_trip() {
        let list: Lenient<u8> = serde_json::from_str(r#"[1, "two", 3]"#).unwrap();
        assert_eq!((&list[..], list.unreadable), (&[1, 3][..], 1));
        let again: Lenient<u8> =
            serde_json::from_str(&serde_json::to_string(&list).unwrap()).unwrap();
        assert_eq!(again, list);
    }
}
