//! When a policy is called without an event: passes, and the wakes that it asked for.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::base::error::{folded, nearest};
use crate::base::units::{TaskId, Time};
use crate::simulation::model::{Requests, View};

/// When queued tasks are reconsidered, provided that something unforeseen has happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reschedule {
    Always,
    Every(Time),
    Never,
}

impl Default for Reschedule {
    fn default() -> Self {
        Self::Every(Time::MINUTE.times(15))
    }
}

impl Reschedule {
    pub(super) fn period(self) -> Time {
        if let Self::Every(period) = self { period } else { Time::ZERO }
    }

    /// The first time from `time` on at which a pass may fall.
    fn first_from(self, time: Time) -> Time {
        match self {
            Self::Always => time,
            Self::Every(period) => time.ceil_to(period),
            Self::Never => Time::NEVER,
        }
    }
}

impl Serialize for Reschedule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Always => serializer.serialize_str("always"),
            Self::Every(period) => period.serialize(serializer),
            Self::Never => serializer.serialize_str("never"),
        }
    }
}

impl<'de> Deserialize<'de> for Reschedule {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = toml::Value::deserialize(deserializer)?;
        let word = value.as_str().map(folded).unwrap_or_default();
        match (word.as_str(), Time::deserialize(value)) {
            ("always", _) => Ok(Self::Always),
            ("never", _) => Ok(Self::Never),
            (_, Ok(Time::ZERO)) => {
                Err(de::Error::custom("this must be longer than 0, or \"always\""))
            }
            (_, Ok(period)) => Ok(Self::Every(period)),
            (_, Err(cause)) => Err(de::Error::custom(match nearest(&word, ["always", "never"]) {
                Some(meant) => format!("`{word}` is not a duration; did you mean `{meant}`?"),
                None => format!("{}; or write \"always\" or \"never\"", cause.message()),
            })),
        }
    }
}

pub(super) struct Passes {
    reschedule: Reschedule,
    /// Whether something unforeseen has happened since the last pass.
    surprised: bool,
    last_pass: Option<Time>,
    /// The first time from the present on at which a pass may fall, kept to save a division at every event.
    chance: Time,
    waits: BinaryHeap<Reverse<(Time, TaskId)>>,
    wakes: BinaryHeap<Reverse<Time>>,
}

impl Passes {
    pub(super) fn new(reschedule: Reschedule) -> Self {
        Self {
            reschedule,
            surprised: false,
            last_pass: None,
            chance: Time::ZERO - Time::NEVER,
            waits: BinaryHeap::new(),
            wakes: BinaryHeap::new(),
        }
    }

    pub(super) fn surprise(&mut self) {
        self.surprised = true;
    }

    /// Returns whether the decision that begins now is a pass.
    pub(super) fn begin_decision(&mut self, view: &View) -> bool {
        let now = view.now();
        while self.wakes.peek().is_some_and(|wake| wake.0 <= now) {
            self.wakes.pop();
        }
        self.surprised |= self.next_wait(view) <= now;
        let is_pass = self.next_pass(now) == now;
        if self.surprised {
            self.waits.clear();
        }
        if is_pass {
            (self.surprised, self.last_pass) = (false, Some(now));
        }
        is_pass
    }

    #[inline]
    pub(super) fn take_requests(&mut self, view: &View, requests: &mut Requests) {
        if !(requests.wakes.is_empty() && requests.waits.is_empty()) {
            self.note_requests(view, requests);
        }
    }

    fn note_requests(&mut self, view: &View, requests: &mut Requests) {
        self.wakes.extend(requests.wakes.drain(..).map(Reverse));
        if !self.surprised && self.reschedule != Reschedule::Never {
            self.waits.extend(
                requests
                    .waits
                    .iter()
                    .filter(|wait| view.queued_on(wait.1).is_some())
                    .copied()
                    .map(Reverse),
            );
        }
        requests.waits.clear();
    }

    pub(super) fn next_time(&mut self, view: &View) -> Time {
        self.next_wait(view)
            .min(self.next_pass(view.now()))
            .min(self.wakes.peek().map_or(Time::NEVER, |wake| wake.0))
    }

    fn next_pass(&mut self, now: Time) -> Time {
        // Tasks of no length make an instant go round again, which is no reason for a second timed pass.
        let had_pass = self.last_pass == Some(now) && self.reschedule != Reschedule::Always;
        let from = if had_pass { now + Time::TICK } else { now };
        if self.chance < from {
            self.chance = self.reschedule.first_from(from);
        }
        if self.surprised { self.chance } else { Time::NEVER }
    }

    #[inline]
    fn next_wait(&mut self, view: &View) -> Time {
        while let Some(&Reverse((time, task))) = self.waits.peek() {
            if view.queued_on(task).is_some() {
                return time;
            }
            self.waits.pop();
        }
        Time::NEVER
    }
}
