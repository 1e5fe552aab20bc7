//! Policies choose the hosts for a task's replicas.
//!
//! A [`Policy`] is a state machine with no clock and no network: it is told what happens, and gives
//! [`Order`]s. A real dispatcher can drive one just as the simulator does.

mod delay_time;
mod fixed;
mod hedged;
mod index;
mod laxity;

use rackwise_core::Refuse;

use self::delay_time::DelayTime;
use self::fixed::{Pinned, RoundRobin};
use self::hedged::Hedged;
use self::laxity::Laxity;
use crate::{Error, Host, Peer, Task};

/// Chooses hosts for tasks. Hosts and tasks go by their places in their lists.
#[expect(unused_variables, reason = "the names document the methods that do nothing by default")]
pub trait Policy {
    /// What it needs of the hosts and the network.
    fn manner(&self) -> Manner {
        Manner::default()
    }

    /// A task needs hosts. `peers` is what the probes found, and is empty without probes.
    fn dispatch(&mut self, now: f64, id: u32, task: &Task, peers: &[Peer], orders: &mut Vec<Order>);

    /// A peer is no longer what it was, for a policy that probes. This spares it a look at each peer
    /// for each task. A real dispatcher calls it for every answer to a probe.
    fn peer_changed(&mut self, now: f64, host: u32, peer: &Peer) {}

    /// A replica's answer reaches the client, for a policy that listens.
    fn answered(&mut self, now: f64, id: u32, task: &Task, host: u32) {}

    /// The clients learn that a host has crashed.
    fn lost(&mut self, now: f64, host: u32, orders: &mut Vec<Order>) {}

    /// The time of an [`Order::Remind`] has come.
    fn reminded(&mut self, now: f64, id: u32, orders: &mut Vec<Order>) {}
}

/// What a policy needs of the hosts and the network.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Manner {
    /// Whether each task first asks every peer for its state.
    pub probes: Option<Probes>,
    /// It hears the answers.
    pub listens: bool,
    /// Who stops the other replicas once one has finished.
    pub canceller: Option<Canceller>,
}

/// How a policy learns the peers' states. Either way it decides one message's delay after a task arrives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Probes {
    /// The answers travel to the client and its requests back, and meanwhile the peers change.
    #[default]
    Stale,
    /// The replicas start at once, as if the choice were made at the peers. No real client can do this.
    Perfect,
}

impl Probes {
    /// The seconds from the policy's choice until its replicas reach their hosts.
    pub(crate) fn lag(self, delay: f64) -> f64 {
        if self == Self::Stale { 2.0 * delay } else { 0.0 }
    }
}

/// Who stops replicas that are no longer needed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Canceller {
    /// The first to finish, which takes one message's delay.
    Winner,
    /// The client, which takes two.
    Client,
}

/// What a policy wants done.
#[derive(Debug, Clone, Copy, PartialEq)]
#[expect(missing_docs, reason = "each variant's text names its fields")]
pub enum Order {
    /// Send `host` a replica of `task`, which starts on arrival, but not before the time `at`.
    Start { task: u32, host: u32, at: f64 },
    /// Call [`Policy::reminded`] for `task` at the time `at`.
    Remind { task: u32, at: f64 },
}

/// What a built-in policy knows beforehand.
#[derive(Debug, Clone, Copy)]
pub struct Setup<'a> {
    hosts: &'a [Host],
    replicas: usize,
    delay: f64,
    probes: Probes,
}

impl<'a> Setup<'a> {
    /// Each task gets this many `replicas`, the paper's rd, and so survives one crash fewer.
    pub fn new(hosts: &'a [Host], replicas: usize) -> Result<Self, Error> {
        Error::unless(replicas > 0, "a task needs a replica", "give at least 1")?;
        Error::unless(
            replicas <= hosts.len(),
            &format!("there are more replicas than hosts: {replicas} against {}", hosts.len()),
            "each replica needs a host of its own",
        )?;
        Ok(Self { hosts, replicas, delay: 0.0, probes: Probes::Stale })
    }

    /// Sets the seconds that the policy expects a message to take.
    #[must_use]
    pub fn with_delay(self, delay: f64) -> Self {
        Self { delay, ..self }
    }

    /// Sets how the policies that probe do so.
    #[must_use]
    pub fn with_probes(self, probes: Probes) -> Self {
        Self { probes, ..self }
    }
}

/// The built-in policies.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// The task's own host, and those after it for further replicas.
    Pinned,
    /// Each client takes the hosts in turn.
    RoundRobin,
    /// Probes all peers, and takes those with the least [`laxity`](crate::estimate::laxity), from
    /// those that would meet the deadline if enough would.
    Rpclb,
    /// The same, and the first replica to finish stops the others.
    Irpclb,
    /// The same with staggered starts. Replica k of rd, from 0, waits k/rd of the longest time that the
    /// first could take, or as long as its deadline allows.
    Eirpclb,
    /// Probes nobody. Like [`RdtbLiteral`](Self::RdtbLiteral), but a delay counts for each unit of work,
    /// unanswered requests count too, and a host that is passed over looks ever better.
    Rdtb,
    /// Takes the hosts whose last response time, less the round trip, times their peak power is least.
    /// A host that once looked slow may never be asked again.
    RdtbLiteral,
    /// Books the core that adds the least energy and meets the deadline. Backups are booked only
    /// when they can wait no longer, in the latest slots that meet it.
    Hedged,
}

impl Rule {
    /// A fresh policy for one run.
    pub fn policy<'a>(self, setup: Setup<'a>) -> Box<dyn Policy + 'a> {
        match self {
            Self::Pinned => Box::new(Pinned(setup)),
            Self::RoundRobin => Box::new(RoundRobin::new(setup)),
            Self::Rpclb | Self::Irpclb | Self::Eirpclb => Box::new(Laxity::new(setup, self)),
            Self::Rdtb | Self::RdtbLiteral => Box::new(DelayTime::new(setup, self)),
            Self::Hedged => Box::new(Hedged::new(setup)),
        }
    }
}
