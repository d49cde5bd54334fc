//! The embedded host, over real HTTP. With `GRP_SCHEMAS` set, every exchange in these tests is also
//! checked against the published schemas.

mod access;
mod artifacts;
mod commands;
mod decisions;
mod durability;
mod legacy;
mod lifecycle;
mod listening;
mod turns;
mod work;
