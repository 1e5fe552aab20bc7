//! What a new process would cost on a peer, if nothing else arrived. No function here needs the
//! simulator.
//!
//! ```
//! use rackwise_power::models::{Sc, Spc};
//! use rackwise_power::{Host, Peer, estimate};
//!
//! let host = Host::new("a", Sc { cores: 1, speed: 2.0 }, Spc { idle: 50.0, busy: 80.0 })?;
//! let mut peer = Peer::new(&host);
//! peer.start(0.0, 0, 10.0);
//!
//! // After 1 s, 8 units are left. With 2 more, all is done in 5 s, and the new ones in 2 s.
//! assert_eq!(estimate::laxity(&peer, 1.0, 2.0), 5.0 * 80.0);
//! assert_eq!(estimate::execution_time(&peer, 1.0, 2.0), 2.0);
//! # Ok::<(), rackwise_power::Error>(())
//! ```

use crate::task::is_after;
use crate::{Host, Peer};

/// The paper's power consumption laxity: the joules, idle draw included, with which a peer would
/// finish all its processes and a new one of this much `work`.
///
/// The k-th longest process keeps k processes running until it ends, so it costs its work times what
/// a k-th process adds to the energy of a unit. That step is constant once the host is full, so this
/// takes time for the host's cores only, however long its queue is.
#[inline]
pub fn laxity(peer: &Peer, now: f64, work: f64) -> f64 {
    let host = peer.host();
    let mut queued = peer.processes.remaining(now).rev().map(|(_, left)| left).peekable();
    let (mut new, mut rest) = (Some(work), peer.processes.backlog(now) + work);
    let (mut energy, mut pace) = (peer.waking(now).1, 0.0);
    for count in 1..=host.profile.full {
        let longer = queued.next_if(|&left| new.is_none_or(|work| left >= work));
        let Some(left) = longer.or_else(|| new.take()) else { return energy };
        let next_pace = host.pace(count);
        energy += left * (next_pace - pace);
        (pace, rest) = (next_pace, rest - left);
    }
    energy + rest.max(0.0) * pace / host.profile.full as f64
}

/// The seconds that a new process of this much `work` would take on a peer.
pub fn execution_time(peer: &Peer, now: f64, work: f64) -> f64 {
    execution_time_up_to(peer, now, work, f64::INFINITY)
}

/// Whether a new process of this much `work` would finish on a peer by the time `limit`.
#[inline]
pub fn finishes_by(peer: &Peer, now: f64, work: f64, limit: f64) -> bool {
    now + longest_execution_time(peer, now, work) <= limit
        || !is_after(now + execution_time_up_to(peer, now, work, limit - now), limit)
}

/// An upper bound on [`execution_time`] that takes constant time: either no other process ends
/// meanwhile, or all do.
#[inline]
pub(crate) fn longest_execution_time(peer: &Peer, now: f64, work: f64) -> f64 {
    let compute = peer.host().compute();
    let if_first = work / compute.rate(peer.count() + 1);
    let if_last = peer.processes.backlog(now) / compute.capacity() + work / compute.speed;
    peer.waking(now).0 + if_first.min(if_last)
}

/// Follows the processes that end first, and stops early once the time is sure to pass `enough`.
fn execution_time_up_to(peer: &Peer, now: f64, work: f64, enough: f64) -> f64 {
    let compute = peer.host().compute();
    let (mut time, mut done, mut count) = (peer.waking(now).0, 0.0, peer.count() + 1);
    for (_, left) in peer.processes.remaining(now) {
        if left >= work || count <= compute.cores || time > enough {
            break;
        }
        time += (left - done) / compute.rate(count);
        (done, count) = (left, count - 1);
    }
    time + (work - done) / compute.rate(count)
}

/// A lower bound on the joules above idle with which any policy can finish a task within `allowed`
/// seconds, even if `replicas - 1` hosts crash unnoticed. `None` if too few hosts are fast enough.
///
/// While the primary p runs, each backup j must do all the work that it could not do in the time
/// left. With e a host's least energy for a unit of work and s its speed, the bound is the least, over
/// p and the backups, of `e_p w + sum of e_j max(0, w - s_j (allowed - w / s_p))`. It takes O(hosts^2).
pub fn least_energy(hosts: &[Host], work: f64, allowed: f64, replicas: usize) -> Option<f64> {
    let able = || {
        let all = hosts.iter().map(|host| (host.compute().speed, host.profile.least_active_energy));
        all.filter(|(speed, _)| !is_after(work / speed, allowed)).enumerate()
    };
    let mut backups = Vec::new();
    let with_primary = |(primary, (speed, energy)): (usize, (f64, f64))| {
        let slack = (allowed - work / speed).max(0.0);
        let others = able().filter(|&(host, _)| host != primary);
        backups.clear();
        backups.extend(others.map(|(_, (speed, energy))| energy * (work - speed * slack).max(0.0)));
        backups.sort_by(f64::total_cmp);
        Some(energy * work + backups.get(..replicas.checked_sub(1)?)?.iter().sum::<f64>())
    };
    able().filter_map(with_primary).reduce(f64::min)
}
