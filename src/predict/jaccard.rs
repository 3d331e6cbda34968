//! Prediction from the past windows that most resemble the present one (Rahman et al. 2010).

use super::curve::Curve;
use super::history::mask;
use super::{Past, Predictor, Subject};

pub(crate) struct Jaccard {
    /// The weight of a past window by the number of places in which it differs from the present.
    weights: Vec<f64>,
    prior_weight: f64,
}

impl Jaccard {
    pub(crate) fn new(window: usize, sharpness: f64, prior_weight: f64) -> Self {
        let weights = (0..=window)
            .map(|differing| libm::exp(-sharpness * differing as f64 / window as f64))
            .collect();
        Self { weights, prior_weight }
    }
}

#[derive(Clone, Copy, Default)]
struct Followed {
    /// Weight of the windows that were last seen up in this bin.
    leaving: f64,
    /// Their weighted steps inside the bin.
    steps: f64,
    outages: f64,
}

impl Predictor for Jaccard {
    fn survival(&self, past: &Past, subject: Subject) -> Curve {
        let window = self.weights.len() - 1;
        let (up, held) = (past.history.up(subject.machine), past.history.held(subject.machine));
        let present = if subject.fresh { up.word(0) << 1 | 1 } else { up.word(0) };
        let mut followed = vec![Followed::default(); past.bins.len()];
        let (mut lasted, mut went_down) = (0, false);
        for ago in 1..=past.history.len().saturating_sub(window) {
            (lasted, went_down) =
                if held.get(ago - 1) { (lasted + 1, went_down) } else { (0, true) };
            if up.get(ago) {
                let weight =
                    self.weights[((up.word(ago) ^ present) & mask(window)).count_ones() as usize];
                let bin = past.bins.of(lasted);
                let outage = f64::from(u8::from(went_down));
                followed[bin].leaving += weight;
                followed[bin].steps +=
                    weight * ((lasted - past.bins.steps(bin).start) as f64 + outage);
                followed[bin].outages += weight * outage;
            }
        }
        let uptime = past.uptimes.uptime(subject);
        let mut passing: f64 = followed.iter().map(|bin| bin.leaving).sum();
        Curve::from_hazards(subject.origin, past.step, &past.bins, |bin| {
            let ahead = past.bins.steps(bin);
            passing = (passing - followed[bin].leaving).max(0.0);
            let prior_steps = self.prior_weight * ahead.len() as f64;
            let steps = followed[bin].steps + passing * ahead.len() as f64;
            (followed[bin].outages + prior_steps * past.uptimes.hazard(uptime, ahead))
                / (steps + prior_steps)
        })
    }
}
