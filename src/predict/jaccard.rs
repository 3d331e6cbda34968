//! Prediction from the past windows that most resemble the present one (Rahman et al. 2010).
//! The index of two windows is the share of equal positions, zeros included, as the paper has it.

use serde::{Deserialize, Serialize};

use super::history::mask;
use super::matches::Matches;
use super::{Curve, Past, States, Subject, Survival, majority, packed};

/// Which of several equally good matches speaks. The paper is silent on this.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Ties {
    /// All vote; an even split gives the present state.
    #[default]
    Majority,
    Oldest,
    Newest,
}

/// Predicts what followed the best match.
#[derive(Clone, Copy)]
pub(crate) struct Jaccard {
    pub(crate) window: usize,
    pub(crate) ties: Ties,
}

impl States for Jaccard {
    fn states(&self, past: &Past, machine: usize, steps: usize) -> u64 {
        let up = past.history.up(machine);
        if past.history.is_constant(machine) {
            return packed(steps, |_| up.get(0));
        }
        let mut matches = Matches::new(&past.history, machine, self.window);
        packed(steps, |ahead| {
            matches.open(ahead);
            let count = matches.take_best();
            let after = |ago: Option<usize>| up.get(ago.map_or(0, |ago| ago - ahead));
            match self.ties {
                Ties::Majority => majority(2 * matches.votes(ahead), count, up.get(0)),
                Ties::Oldest => after(matches.oldest_best()),
                Ties::Newest => after(matches.best().next()),
            }
        })
    }
}

/// The majority over several window sizes; an even split is down.
#[derive(Clone)]
pub(crate) struct Voting(pub(crate) Vec<Jaccard>);

impl States for Voting {
    fn states(&self, past: &Past, machine: usize, steps: usize) -> u64 {
        let votes: Vec<u64> =
            self.0.iter().map(|voter| voter.states(past, machine, steps)).collect();
        packed(steps, |ahead| {
            2 * votes.iter().filter(|&&states| states >> (ahead - 1) & 1 == 1).count() > votes.len()
        })
    }
}

/// Follows each past window that ends up until its machine went down, weighted by its index, and
/// shrinks the hazards so found towards those of all machines with the same uptime.
#[derive(Clone)]
pub(crate) struct JaccardSurvival {
    /// The weight of a past window by the number of places in which it differs from the present.
    weights: Vec<f64>,
    prior_weight: f64,
}

impl JaccardSurvival {
    pub(crate) fn new(window: usize, sharpness: f64, prior_weight: f64) -> Self {
        Self {
            weights: (0..=window)
                .map(|differing| libm::exp(-sharpness * differing as f64 / window as f64))
                .collect(),
            prior_weight,
        }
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

impl Survival for JaccardSurvival {
    fn curve(&self, past: &Past, subject: Subject) -> Curve {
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
        past.curve(subject, |bin| {
            let ahead = past.bins.steps(bin);
            passing = (passing - followed[bin].leaving).max(0.0);
            let prior_steps = self.prior_weight * ahead.len() as f64;
            let steps = followed[bin].steps + passing * ahead.len() as f64;
            (followed[bin].outages + prior_steps * past.uptimes.hazard(uptime, ahead))
                / (steps + prior_steps)
        })
    }
}
