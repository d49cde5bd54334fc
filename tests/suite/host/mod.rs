//! The embedded host, over real HTTP. With `GRP_SCHEMAS` set, every exchange in these tests is also
//! checked against the published schemas.

mod access;
mod artifacts;
mod calls;
mod command_line;
mod commands;
mod decisions;
mod durability;
mod legacy;
mod lifecycle;
mod listening;
mod mandates;
mod mcp;
mod mechanisms;
mod migration;
mod restoring;
mod self_starting;
mod sharing;
mod turns;
mod upkeep;
mod work;
