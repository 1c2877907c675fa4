//! Figures for Prometheus. None names a person.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

pub const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        Self {
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| {
                Histogram::new(exponential_buckets(0.005, 4.0, 8))
            }),
        }
    }
}

impl Metrics {
    pub fn count(&self, route: &str, status: StatusCode, took: Duration) {
        let mut labels = vec![("route", route.to_owned())];
        self.seconds
            .get_or_create(&labels)
            .observe(took.as_secs_f64());
        labels.push(("status", status.as_str().to_owned()));
        self.requests.get_or_create(&labels).inc();
    }

    /// Each of the `gauges` has a name, a description and a value.
    pub fn text(&self, gauges: &[(&str, &str, usize)]) -> String {
        let mut registry = Registry::with_prefix("ninelight");
        registry.register("requests", "Requests answered", self.requests.clone());
        registry.register(
            "request_seconds",
            "Time to answer, waits included",
            self.seconds.clone(),
        );
        for &(name, help, value) in gauges {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        let mut text = String::new();
        encode(&mut text, &registry).expect("a string takes any text");
        text
    }
}
