//! Lets a policy that has put off some of its moves make them later, just as it would have made them then.

use std::mem::{swap, take};

use super::View;
use super::estimates::Estimates;
use super::machines::{Machines, Queue};
use super::risks::Risks;
use crate::base::units::{MachineId, Time};

/// All that the price of a waiting task went by in an earlier decision.
pub(crate) struct Moment {
    now: Time,
    machines: Machines,
    estimates: Estimates,
    risks: Risks,
}

/// For each machine, the tasks that the late moves have put behind its queue, and their time.
pub(crate) struct Tails(Vec<(Queue, Time)>);

impl View {
    pub(crate) fn moment(&self) -> Moment {
        Moment {
            now: self.now,
            machines: self.machines.clone(),
            estimates: self.estimates.clone(),
            risks: self.risks.clone(),
        }
    }

    pub(crate) fn no_tails(&self) -> Tails {
        Tails(vec![Default::default(); self.machines().len()])
    }

    /// Lets `moves` add to the queues of that moment, behind the `tails`, which then have those tasks too.
    pub(crate) fn as_of(
        &mut self,
        mut moment: Moment,
        tails: &mut Tails,
        moves: impl FnOnce(&mut Self),
    ) {
        let mut heads = Vec::with_capacity(tails.0.len());
        for (own, (tail, time)) in moment.machines.all.iter_mut().zip(&mut tails.0) {
            heads.push((own.queue.len(), own.queued_time));
            own.queue.iter().rev().for_each(|&queued| tail.push_front(queued));
            (own.queue, own.queued_time) = (take(tail), own.queued_time + *time);
        }
        self.exchange(&mut moment);
        moves(self);
        self.exchange(&mut moment);
        for ((own, tail), (count, time)) in
            moment.machines.all.iter_mut().zip(&mut tails.0).zip(heads)
        {
            own.queue.drain(..count);
            *tail = (take(&mut own.queue), own.queued_time - time);
        }
    }

    fn exchange(&mut self, moment: &mut Moment) {
        swap(&mut self.now, &mut moment.now);
        swap(&mut self.machines, &mut moment.machines);
        swap(&mut self.estimates, &mut moment.estimates);
        swap(&mut self.risks, &mut moment.risks);
    }

    /// Puts them behind the present queues. Those of a machine that has gone down are pending.
    pub(crate) fn add_tails(&mut self, tails: Tails) {
        self.tasks.tidy_pending();
        for (machine, (tail, _)) in (0..).map(MachineId::new).zip(tails.0) {
            for queued in tail {
                match self.is_up(machine) {
                    true => self.machines.enqueue(machine, queued, None),
                    false => self.tasks.unqueue(queued.0, false),
                }
            }
        }
    }
}
