//! Samples, and how a figure is printed.

use std::time::Duration;

pub fn figure(measure: &str, result: String, target: &str, met: bool) {
    println!("{measure}\n  {result}\n  target: {target} ({})", if met { "met" } else { "MISSED" });
}

#[derive(Clone, Default)]
pub struct Times(pub Vec<Duration>);

impl Times {
    pub fn of(runs: usize, run: impl FnMut() -> Duration) -> Self {
        Self(std::iter::repeat_with(run).take(runs).collect())
    }

    /// In milliseconds, by nearest rank.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut times = self.0.clone();
        times.sort();
        times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }
}
