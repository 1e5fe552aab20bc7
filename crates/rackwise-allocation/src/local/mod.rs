//! How one host shares its cores among its processes.

mod goodness;
mod guaranteed;
mod ranked;

use std::collections::VecDeque;

use self::goodness::Goodness;
pub use self::goodness::goodness;
use self::guaranteed::Guaranteed;
use self::ranked::Ranked;

/// A process as a [`Scheduler`] sees it.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Process {
    /// Its number, which no other live process has.
    pub id: u32,
    /// The same for its job, whose processes share an address space.
    pub family: u32,
    /// Its job's estimate of its work.
    pub estimate: f64,
    /// The seconds that it has run on this host.
    pub used: f64,
    /// For the scheduler's own use.
    pub credit: f64,
    /// The core on which it last ran.
    pub core: Option<u16>,
    /// Its job's priority.
    pub priority: u8,
}

/// One host's processes that are ready to run, and the choice among them.
#[expect(unused_variables, reason = "the names document the method that does nothing by default")]
pub trait Scheduler {
    /// A process comes to this host.
    fn arrive(&mut self, now: f64, process: Process);

    /// A process has used up its turn. By default it is treated as new.
    fn put_back(&mut self, now: f64, process: Process) {
        self.arrive(now, process);
    }

    /// A process that was running has ended or blocked.
    fn leave(&mut self, now: f64) {}

    /// Takes the process that a free core should run, with the seconds of its turn. Those may be infinite.
    fn pick(&mut self, now: f64, core: u16) -> Option<(Process, f64)>;

    /// Takes a process that would otherwise wait long, to send it elsewhere, if the best one is `movable`.
    fn give_up(&mut self, now: f64, movable: fn(&Process) -> bool) -> Option<Process>;
}

/// A way to share a host. A quantum is in seconds, and is never cut short by an arrival.
#[derive(Debug, Clone, Copy, Default)]
#[expect(missing_docs, reason = "the type's text says what a quantum is")]
pub enum Discipline {
    /// Each process runs to its end, in order of arrival.
    #[default]
    InOrder,
    /// Each runs for a quantum in turn.
    RoundRobin { quantum: f64 },
    /// The same among those of the highest priority.
    Priority { quantum: f64 },
    /// The one with the least estimate runs to its end.
    ShortestFirst,
    /// Each of n processes is entitled to 1/n of the time, and the one furthest behind that runs next.
    Guaranteed { quantum: f64 },
    /// All advance at once, as with an ever shorter quantum.
    Sharing,
    /// The one of the greatest [`goodness`] runs, as in Linux 2.2. A quantum is 20 of its ticks.
    Goodness { quantum: f64, affinity: bool },
    /// Makes a scheduler of your own for a host with so many cores.
    Own(fn(usize) -> Box<dyn Scheduler>),
}

impl Discipline {
    /// A scheduler for one host. Sharing takes no turns, and so has none.
    pub fn scheduler(self, cores: usize) -> Option<impl Scheduler> {
        self.inline_scheduler(cores)
    }

    pub(crate) fn inline_scheduler(self, cores: usize) -> Option<Inline> {
        let in_turn = |quantum| Some(Inline::InTurn { ready: VecDeque::new(), quantum });
        Some(Inline::Boxed(match self {
            Self::InOrder => return in_turn(f64::INFINITY),
            Self::RoundRobin { quantum } => return in_turn(quantum),
            Self::Priority { quantum } => {
                Box::new(Ranked::new(|it| u64::from(!it.priority), quantum))
            }
            Self::ShortestFirst => Box::new(Ranked::new(|it| it.estimate.to_bits(), f64::INFINITY)),
            Self::Guaranteed { quantum } => Box::new(Guaranteed::new(cores, quantum)),
            Self::Goodness { quantum, affinity } => {
                Box::new(Goodness::new(cores, quantum, affinity))
            }
            Self::Own(make) => make(cores),
            Self::Sharing => return None,
        }))
    }

    /// Its quantum, if it has one.
    pub fn quantum(self) -> Option<f64> {
        match self {
            Self::RoundRobin { quantum }
            | Self::Priority { quantum }
            | Self::Guaranteed { quantum }
            | Self::Goodness { quantum, .. } => Some(quantum),
            Self::InOrder | Self::ShortestFirst | Self::Sharing | Self::Own(_) => None,
        }
    }
}

/// Any scheduler. The plain queue is the common one, and is kept where it needs no pointer.
pub(crate) enum Inline {
    InTurn { ready: VecDeque<Process>, quantum: f64 },
    Boxed(Box<dyn Scheduler>),
}

impl Inline {
    /// A process arrives while a core is free, and so nothing else is ready.
    #[inline]
    pub(crate) fn arrive_and_pick(
        &mut self,
        now: f64,
        process: Process,
        core: u16,
    ) -> Option<(Process, f64)> {
        if let Self::InTurn { quantum, .. } = self {
            return Some((process, *quantum));
        }
        self.arrive(now, process);
        self.pick(now, core)
    }
}

impl Scheduler for Inline {
    #[inline]
    fn arrive(&mut self, now: f64, process: Process) {
        match self {
            Self::InTurn { ready, .. } => ready.push_back(process),
            Self::Boxed(it) => it.arrive(now, process),
        }
    }

    #[inline]
    fn put_back(&mut self, now: f64, process: Process) {
        match self {
            Self::InTurn { ready, .. } => ready.push_back(process),
            Self::Boxed(it) => it.put_back(now, process),
        }
    }

    #[inline]
    fn leave(&mut self, now: f64) {
        if let Self::Boxed(it) = self {
            it.leave(now);
        }
    }

    #[inline]
    fn pick(&mut self, now: f64, core: u16) -> Option<(Process, f64)> {
        match self {
            Self::InTurn { ready, quantum } => Some((ready.pop_front()?, *quantum)),
            Self::Boxed(it) => it.pick(now, core),
        }
    }

    fn give_up(&mut self, now: f64, movable: fn(&Process) -> bool) -> Option<Process> {
        match self {
            Self::InTurn { ready, .. } => ready.pop_back_if(|last| movable(last)),
            Self::Boxed(it) => it.give_up(now, movable),
        }
    }
}
