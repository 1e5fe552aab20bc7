//! The time of one step.

use super::Round;
use super::loads::{self, Load, Loads};
use crate::{
    Bottleneck, Channel, Error, Flow, Options, Path, Paths, Silent, Step, Transfer, Workload,
    checked, simulate,
};

/// Times one step after another.
pub(super) struct Timer {
    pub(super) loads: Loads,
    pub(super) path: Path,
}

/// One repeat of a step.
pub(super) struct Timed {
    pub(super) seconds: f64,
    /// The channels that hold its slowest transfers back.
    pub(super) limits: Vec<Channel>,
    pub(super) loads: Vec<(Channel, Load)>,
    pub(super) is_simulated: bool,
}

impl Timer {
    pub(super) fn new(network: &impl Paths) -> Result<Self, Error> {
        Ok(Self { loads: Loads::new(checked::bandwidths(network)?), path: Path::default() })
    }

    /// Finds a transfer's path, into `self.path`.
    #[inline]
    pub(super) fn route(&mut self, flow: &Flow, network: &mut impl Paths) -> Result<bool, Error> {
        checked::find(network, flow, self.loads.channels(), &mut self.path)
    }

    /// `None` if a transfer has no path. `visit` sees each transfer's place and path.
    pub(super) fn time(
        &mut self,
        round: &Round,
        step: &Step,
        network: &mut impl Paths,
        mut visit: impl FnMut(usize, &Path),
    ) -> Result<Option<Timed>, Error> {
        for (place, transfer) in step.transfers.iter().enumerate() {
            if !self.route(&transfer.flow(), network)? {
                self.loads.take();
                return Ok(None);
            }
            self.loads.add(&self.path);
            visit(place, &self.path);
        }
        self.conclude(round, step, round.common_size(step), network)
    }

    /// The step's time from its loads where they prove it, and otherwise by simulation.
    pub(super) fn conclude(
        &mut self,
        round: &Round,
        step: &Step,
        common_size: Option<f64>,
        network: &mut impl Paths,
    ) -> Result<Option<Timed>, Error> {
        let proven = common_size.and_then(|bytes| self.loads.proven_time(bytes));
        let loads = self.loads.take();
        if let Some((seconds, limits)) = proven {
            return Ok(Some(Timed { seconds, limits, loads, is_simulated: false }));
        }
        let mut workload = Workload::new();
        let endless = round.background.iter().map(|&flow| Flow { size: f64::INFINITY, ..flow });
        step.transfers
            .iter()
            .map(Transfer::flow)
            .chain(endless)
            .for_each(|flow| _ = workload.flow(flow, 0.0));
        let run = simulate(network, &workload, &Options::default(), &Silent)?;
        Ok(run.makespan().map(|seconds| {
            let slowest =
                run.tasks.iter().filter(|task| task.finish >= Some(seconds * (1.0 - loads::TIE)));
            let mut limits: Vec<Channel> = slowest
                .filter_map(|task| match task.bottleneck? {
                    Bottleneck::Channel(channel) => Some(channel),
                    Bottleneck::Cap | Bottleneck::Processor => None,
                })
                .collect();
            limits.sort_unstable();
            limits.dedup();
            Timed { seconds, limits, loads, is_simulated: true }
        }))
    }
}

impl Transfer {
    #[inline]
    pub(super) fn flow(&self) -> Flow {
        Flow::new(self.from, self.to, self.bytes)
    }
}
