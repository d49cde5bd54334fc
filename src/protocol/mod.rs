//! Wire types, ids, counters, negotiation and receipts. No I/O.
