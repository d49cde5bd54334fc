//! Any collection, stored as a list of its items.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub fn serialize<'a, C, S: Serializer>(items: &'a C, serializer: S) -> Result<S::Ok, S::Error>
where
    &'a C: IntoIterator<Item: Serialize>,
{
    serializer.collect_seq(items)
}

pub fn deserialize<'de, C, D: Deserializer<'de>>(deserializer: D) -> Result<C, D::Error>
where
    C: IntoIterator<Item: Deserialize<'de>> + FromIterator<C::Item>,
{
    Ok(Vec::<C::Item>::deserialize(deserializer)?.into_iter().collect())
}
