//! Leaving out of a read what its reader says it has already. See [`crate::protocol::slim`].

use super::*;

impl Query {
    pub(super) fn omits(&self, member: &str) -> bool {
        self.roomwatch_omit.iter().flat_map(|all| all.split(',')).any(|one| one == member)
    }

    pub(super) fn trim(&self, mut read: Value) -> Value {
        if let Some(members) = read.as_object_mut() {
            members.retain(|member, _| !self.omits(member));
        }
        if let Some(Value::Array(decisions)) = read.get_mut("decisions") {
            decisions.retain(|decision| decision["seq"].as_u64() >= self.roomwatch_from);
        }
        if let Some((held, members)) = self.roomwatch_results.as_ref().zip(read.as_object_mut())
            && let Some(results) = members.get("authoritative_results")
        {
            let tag = Sha256::of(results.to_string());
            members.retain(|member, _| member != "authoritative_results" || tag.as_str() != held);
            members.insert(crate::protocol::slim::RESULTS.into(), json!(tag));
        }
        read
    }
}
