//! The load on the server's link over one run.

use super::Figure;
use super::over_time::{DOWNLOAD, UPLOAD};
use super::scene::Scene;
use crate::base::error::Result;
use crate::base::output::number;
use crate::experiments::runs::Rates;
use crate::presentation::chart::{Curve, Joint, Key, Lines, Look, Pattern, Spot, Swatch};
use crate::presentation::report::Scale;

const UNITS: [(f64, &str); 4] = [(1e9, "Gbit/s"), (1e6, "Mbit/s"), (1e3, "kbit/s"), (1.0, "bit/s")];

type Way = (&'static str, Look, fn(&Rates) -> f64);

impl Scene<'_> {
    pub(super) fn server(&self) -> Result<Option<Figure>> {
        let run = self.request.run.expect("this kind shows one run");
        let rates = self.results.traffic(run)?;
        let Some(last) = rates.last() else { return Ok(None) };
        let most = 8.0 * rates.iter().fold(0.0, |most, own| own.sent.max(own.received).max(most));
        let (scale, (divisor, unit)) = (
            Scale::new("Time", true, last.time_s),
            UNITS.into_iter().find(|unit| most >= unit.0).unwrap_or(UNITS[3]),
        );
        let ways: [Way; 2] = [
            ("sent", Look::filled(DOWNLOAD, Pattern::Solid), |own| own.sent),
            ("received", Look::filled(UPLOAD, Pattern::Solid), |own| own.received),
        ];
        let curves = ways.map(|(_, look, rate)| Curve {
            look,
            spots: rates
                .iter()
                .map(|own| Spot::at(own.time_s / scale.divisor, 8.0 * rate(own) / divisor))
                .collect(),
        });
        let legend = ways.map(|(label, look, _)| Key {
            label: self.label(label),
            look,
            swatch: Swatch::Fill,
        });
        let lines = Lines {
            x: self.x_axis(&scale.title).tight(),
            y: self.y_axis(&format!("Server's load ({unit})")).including(0.0),
            joint: Joint::BareSteps,
            guide: Vec::new(),
            curves: curves.into(),
        };
        let header =
            ["time_s", "sent_bytes_per_s", "received_bytes_per_s"].map(str::to_owned).to_vec();
        let data = [header]
            .into_iter()
            .chain(
                rates.iter().map(|own| [own.time_s, own.sent, own.received].map(number).to_vec()),
            )
            .collect();
        let about = format!("{}, replication {}.", self.name_of(self.series[0]), run.replication);
        Ok(Some(self.figure(lines.draw(&self.page(legend.into(), &about, "")), data)))
    }
}
