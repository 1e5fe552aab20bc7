//! The time of one step.

use rackwise_core::Refuse;

use super::Round;
use super::loads::{self, Background, Load, Loads};
use crate::{
    Bottleneck, Channel, Error, Flow, Options, Path, Paths, Silent, Step, Transfer, Workload,
    checked, simulate,
};

/// The simulator keeps about 70 bytes for each hop of a running flow.
const MAX_SIMULATED_HOPS: usize = 40_000_000;

/// Times one step after another.
pub(super) struct Timer {
    pub(super) loads: Loads,
    pub(super) background: Background,
    pub(super) path: Path,
}

/// One repeat of a step.
pub(super) struct Timed {
    pub(super) seconds: f64,
    /// The channels that hold its slowest transfers back.
    pub(super) limits: Vec<Channel>,
    pub(super) loads: Vec<(Channel, Load)>,
    pub(super) is_simulated: bool,
    /// Of all its paths.
    pub(super) hops: usize,
}

impl Timer {
    pub(super) fn new(network: &impl Paths) -> Result<Self, Error> {
        Ok(Self {
            loads: Loads::new(checked::bandwidths(network)?),
            background: Background::default(),
            path: Path::default(),
        })
    }

    /// Finds a transfer's path, into `self.path`.
    #[inline]
    pub(super) fn route(&mut self, flow: &Flow, network: &mut impl Paths) -> Result<bool, Error> {
        checked::find(network, flow, self.loads.channels(), &mut self.path)
    }

    /// Routes the round's background, which must come before its steps. `visit` sees each flow's place and path.
    pub(super) fn route_background(
        &mut self,
        round: &Round,
        network: &mut impl Paths,
        mut visit: impl FnMut(usize, &Path),
    ) -> Result<(), Error> {
        self.background = Background::default();
        for (place, flow) in round.background.iter().enumerate() {
            if self.shift_background(flow, 1, network)? {
                visit(place, &self.path);
            }
        }
        self.background.settle(&self.loads);
        Ok(())
    }

    /// See [`Background::add`]. Returns whether the flow has a path.
    pub(super) fn shift_background(
        &mut self,
        flow: &Flow,
        sign: i128,
        network: &mut impl Paths,
    ) -> Result<bool, Error> {
        let found = self.route(flow, network)?;
        if found {
            self.background.add(flow, &self.path, sign, self.loads.channels());
        }
        Ok(found)
    }

    /// `None` if a transfer has no path. `visit` sees each transfer's place and path.
    pub(super) fn time(
        &mut self,
        round: &Round,
        step: &Step,
        network: &mut impl Paths,
        mut visit: impl FnMut(usize, &Path),
    ) -> Result<Option<Timed>, Error> {
        let mut hops = 0;
        for (place, transfer) in step.transfers.iter().enumerate() {
            if !self.route(&transfer.flow(), network)? {
                self.loads.take();
                return Ok(None);
            }
            self.loads.add(&self.path);
            hops += self.path.hops.len();
            visit(place, &self.path);
        }
        self.conclude(round, step, step.common_size(), hops, network)
    }

    /// The step's time from its loads where they prove it, and otherwise by simulation.
    pub(super) fn conclude(
        &mut self,
        round: &Round,
        step: &Step,
        common_size: Option<f64>,
        hops: usize,
        network: &mut impl Paths,
    ) -> Result<Option<Timed>, Error> {
        let proven = common_size.and_then(|bytes| self.loads.proven_time(bytes, &self.background));
        let loads = self.loads.take();
        if let Some((seconds, limits)) = proven {
            return Ok(Some(Timed { seconds, limits, loads, is_simulated: false, hops }));
        } else if hops > MAX_SIMULATED_HOPS {
            return Err(Error::parameters(
                format!(
                    "a step that needs the simulator crosses links more than the limit of {MAX_SIMULATED_HOPS} times"
                ),
                "use fewer ranks, or a routing with one path for each transfer",
            ));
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
            Timed { seconds, limits, loads, is_simulated: true, hops }
        }))
    }
}

impl Step {
    /// The size of each transfer, if they are alike.
    pub(super) fn common_size(&self) -> Option<f64> {
        let bytes = self.transfers.first().map_or(0.0, |first| first.bytes);
        self.transfers.iter().all(|it| it.bytes == bytes).then_some(bytes)
    }
}

impl Transfer {
    #[inline]
    pub(super) fn flow(&self) -> Flow {
        Flow::new(self.from, self.to, self.bytes)
    }
}
