//! All hosts' calendars, and the search for the cheapest slots in them.

use super::calendar::{Calendar, Outlook};
use crate::Host;
use crate::policy::index::{Index, Search, Summary};

pub(super) struct Market<'a> {
    pub(super) calendars: Vec<Calendar<'a>>,
    /// Hosts with bookings, and hosts without. A process costs so much less on the first that a bound
    /// over both kinds would rule nothing out.
    indexes: [Index<Outlook>; 2],
    is_idle: Vec<bool>,
    found: Vec<(f64, u32)>,
}

impl<'a> Market<'a> {
    pub(super) fn new(hosts: &'a [Host]) -> Self {
        let calendars: Vec<_> = hosts.iter().map(Calendar::new).collect();
        let traits = |host: &Host| [Calendar::new(host).energy_alone(), -host.compute().speed];
        let indexes = [
            Index::new(hosts, traits, |_| Outlook::NOBODY),
            Index::new(hosts, traits, |host| calendars[host].outlook()),
        ];
        Self { calendars, indexes, is_idle: vec![true; hosts.len()], found: Vec::new() }
    }

    pub(super) fn update<T>(
        &mut self,
        host: u32,
        change: impl FnOnce(&mut Calendar<'a>) -> T,
    ) -> T {
        let calendar = &mut self.calendars[host as usize];
        let (result, is_idle) = (change(calendar), calendar.is_idle());
        if std::mem::replace(&mut self.is_idle[host as usize], is_idle) != is_idle {
            self.indexes[usize::from(!is_idle)].set(0.0, host, Outlook::NOBODY);
        }
        self.indexes[usize::from(is_idle)].set(0.0, host, calendar.outlook());
        result
    }

    /// Up to `count` hosts with their costs, cheapest first. An infinite cost rules a host out.
    #[inline]
    pub(super) fn cheapest(
        &mut self,
        count: usize,
        bound: impl Fn(&Outlook) -> f64,
        cost: impl Fn(u32, &Calendar) -> f64,
    ) -> &[(f64, u32)] {
        self.found.clear();
        for index in self.indexes.iter_mut().rev() {
            let search = Search {
                now: 0.0,
                count,
                bound: &bound,
                cost: |host| cost(host, &self.calendars[host as usize]),
            };
            index.search(search, &mut self.found);
        }
        &self.found
    }
}
