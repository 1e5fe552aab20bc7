//! The rule of Linux 2.2 for hosts with several processors.

use super::{Process, Scheduler};

/// The ticks that an ordinary process gets in each epoch. Each step of priority adds one.
const BASE_TICKS: u32 = 20;
/// From this priority on, a process is a real-time one.
const REAL_TIME: u8 = 100;
const REAL_TIME_BONUS: u32 = 1000;
const SAME_CORE_BONUS: u32 = 15;
const SAME_MEMORY_BONUS: u32 = 1;

/// How much a core wants a process with so many ticks left in this epoch.
///
/// A real-time process, of priority 100 or more, beats all others, and one with no tick left is worth
/// nothing. Otherwise the ticks left and those for each epoch count, with 15 more if the process last
/// ran on this core and 1 more if it shares its memory with the one that did.
///
/// ```
/// use rackwise_allocation::local::goodness;
///
/// assert!(goodness(0, 6, true, false) > goodness(0, 20, false, false));
/// assert!(goodness(0, 4, true, false) < goodness(0, 20, false, false));
/// assert_eq!([goodness(5, 0, true, true), goodness(103, 0, false, false)], [0, 1003]);
/// ```
pub fn goodness(priority: u8, ticks_left: u32, same_core: bool, same_memory: bool) -> u32 {
    let bonus = u32::from(same_core) * SAME_CORE_BONUS + u32::from(same_memory) * SAME_MEMORY_BONUS;
    match priority.checked_sub(REAL_TIME) {
        Some(urgency) => REAL_TIME_BONUS + u32::from(urgency),
        None if ticks_left == 0 => 0,
        None => ticks_left.saturating_add(ticks_for(priority) + bonus),
    }
}

fn ticks_for(priority: u8) -> u32 {
    BASE_TICKS + u32::from(priority)
}

/// A process's credit is the ticks that it has left. As in Linux, each choice looks at all ready ones.
pub(super) struct Goodness {
    ready: Vec<Process>,
    last_families: Vec<Option<u32>>,
    tick: f64,
    affinity: bool,
}

impl Goodness {
    pub(super) fn new(cores: usize, quantum: f64, affinity: bool) -> Self {
        Self {
            ready: Vec::new(),
            last_families: vec![None; cores],
            tick: quantum / f64::from(BASE_TICKS),
            affinity,
        }
    }

    /// The place and the goodness of the first of the best.
    fn best(&self, core: u16) -> Option<(usize, u32)> {
        let last = self.last_families.get(usize::from(core)).copied().flatten();
        let rate = |it: &Process| {
            goodness(
                it.priority,
                it.credit as u32,
                self.affinity && it.core == Some(core),
                last == Some(it.family),
            )
        };
        self.ready.iter().map(rate).enumerate().rev().max_by_key(|&(_, goodness)| goodness)
    }
}

impl Scheduler for Goodness {
    fn arrive(&mut self, _: f64, process: Process) {
        self.ready.push(Process { credit: f64::from(ticks_for(process.priority)), ..process });
    }

    fn put_back(&mut self, _: f64, process: Process) {
        self.ready.push(Process { credit: 0.0, ..process });
    }

    fn pick(&mut self, _: f64, core: u16) -> Option<(Process, f64)> {
        if self.best(core)?.1 == 0 {
            self.ready.iter_mut().for_each(|it| it.credit = f64::from(ticks_for(it.priority)));
        }
        let process = self.ready.remove(self.best(core)?.0);
        *self.last_families.get_mut(usize::from(core))? = Some(process.family);
        Some((process, self.tick * f64::from(ticks_for(process.priority))))
    }

    fn give_up(&mut self, _: f64, movable: fn(&Process) -> bool) -> Option<Process> {
        self.ready.pop_if(|last| movable(last))
    }
}
