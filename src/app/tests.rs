//! The whole app on a made-up room, with no host and no runtime.
