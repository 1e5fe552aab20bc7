//! What a simulation found.

use std::ops::Range;

use crate::{Channel, TaskId};

/// The results of one simulation.
#[derive(Debug, Clone, PartialEq)]
pub struct Run {
    /// One for each task, in the workload's order.
    pub tasks: Vec<TaskResult>,
    /// The time of the last event, in seconds.
    pub end: f64,
    /// The bytes that each channel carried.
    pub carried: Vec<f64>,
    /// The same over time, if it was asked for.
    pub timeline: Option<Timeline>,
    pub(super) channels: Vec<Channel>,
    pub(super) paths: Vec<Range<u32>>,
}

/// What became of one task.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TaskResult {
    /// How far it got.
    pub status: Status,
    /// When it began, in seconds.
    pub start: Option<f64>,
    /// When its last byte arrived, or its computation ended.
    pub finish: Option<f64>,
    /// How long it would take alone on its first path, at the links' first bandwidths.
    pub alone: f64,
    /// What held it back longest.
    pub bottleneck: Option<Bottleneck>,
}

/// How far a task got.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// It finished.
    Done,
    /// It is background, which ran until all else was over.
    Endless,
    /// It is a flow that had no path, or lost it for good.
    NoPath,
    /// It waits for a task that never finished.
    Blocked,
}

impl Status {
    /// `done`, `endless`, `no path` or `blocked`.
    pub fn name(self) -> &'static str {
        ["done", "endless", "no path", "blocked"][self as usize]
    }
}

/// What limits a task's rate.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bottleneck {
    /// One direction of a link.
    Channel(Channel),
    /// The flow's own cap.
    Cap,
    /// The host's processor.
    Processor,
}

impl TaskResult {
    /// Its time over its time alone. `None` unless it finished; 1 if it takes no time.
    pub fn slowdown(&self) -> Option<f64> {
        let taken = self.finish? - self.start?;
        Some(if self.alone > 0.0 { taken / self.alone } else { 1.0 })
    }
}

impl Run {
    /// The result of a task of the workload that was run.
    pub fn of(&self, task: TaskId) -> &TaskResult {
        &self.tasks[task.0 as usize]
    }

    /// When the last task finished. `None` if one that should have finished did not.
    pub fn makespan(&self) -> Option<f64> {
        let mut finite = self.tasks.iter().filter(|task| task.status != Status::Endless);
        finite.try_fold(0.0, |latest, task| Some(task.finish?.max(latest)))
    }

    /// The channels of a flow's last path, if paths were asked for; of a split flow, the widest way.
    pub fn path(&self, task: TaskId) -> &[Channel] {
        self.paths
            .get(task.0 as usize)
            .map_or(&[], |span| &self.channels[span.start as usize..span.end as usize])
    }
}

/// The bytes that each channel had carried at evenly spaced times, and at the end.
#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    /// A power of two, which doubles whenever there would be too many snapshots.
    interval: f64,
    snapshots: Vec<(f64, Vec<f64>)>,
}

const MOST_SNAPSHOTS: f64 = 64.0;

impl Timeline {
    pub(super) fn new(channels: usize) -> Self {
        Self { interval: 0.5f64.powi(60), snapshots: vec![(0.0, vec![0.0; channels])] }
    }

    /// Takes the snapshots that fall before `time`, up to which the rates stay as they are.
    pub(super) fn cover(&mut self, time: f64, carried_at: impl Fn(f64) -> Vec<f64>) {
        while time > self.interval * MOST_SNAPSHOTS {
            self.interval *= 2.0;
            self.snapshots = std::mem::take(&mut self.snapshots).into_iter().step_by(2).collect();
        }
        while let next = self.snapshots.len() as f64 * self.interval
            && next < time
        {
            self.snapshots.push((next, carried_at(next)));
        }
    }

    pub(super) fn close(&mut self, time: f64, carried: Vec<f64>) {
        self.snapshots.extend((time > 0.0).then_some((time, carried)));
    }

    /// For each of up to 64 intervals: its start, its end, and the channel's exact mean rate in it.
    pub fn rates(&self, channel: Channel) -> impl Iterator<Item = (f64, f64, f64)> {
        self.snapshots.windows(2).map(move |pair| {
            let [(from, before), (to, after)] =
                [&pair[0], &pair[1]].map(|(time, carried)| (*time, carried[channel.index()]));
            (from, to, (after - before).max(0.0) / (to - from))
        })
    }
}
