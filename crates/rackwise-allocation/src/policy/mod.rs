//! Policies decide where and when jobs run.
//!
//! A [`Policy`] hears what happens and acts on a [`Site`]. The engine is one site; a real cluster
//! manager or a test can be another.

mod batch;
mod bidding;
mod choice;
mod coscheduling;
mod hierarchy;
mod optimal;
mod pooled;
mod probes;
mod sampler;
mod site;
mod taxonomy;
mod up_down;

pub use self::batch::Batch;
pub use self::bidding::{Bidding, Budget, price};
pub use self::choice::{AtHome, Earliest, ShortestOf};
pub use self::coscheduling::{Coscheduling, SlotMatrix};
pub use self::hierarchy::{Failures, Hierarchy, Succession};
pub use self::optimal::Optimal;
pub use self::pooled::Pooled;
pub use self::probes::{Probing, Receiver, Sender, Threshold};
pub use self::site::{Decider, JobId, LoadReport, Site};
pub use self::taxonomy::{Initiative, Taxonomy};
pub use self::up_down::{Charge, UpDown, UsageTable};

/// Decides where and when jobs run.
#[expect(unused_variables, reason = "the names document the methods that do nothing by default")]
pub trait Policy {
    /// What kind of policy it is.
    fn taxonomy(&self) -> Taxonomy;

    /// A job is submitted. Sooner or later the policy must place each of its processes, or start it
    /// as a gang.
    fn arrived(&mut self, site: &mut dyn Site, job: JobId);

    /// A process that was placed has ended on `host`.
    fn process_ended(&mut self, site: &mut dyn Site, job: JobId, host: u32) {}

    /// A gang has ended. Its id is given to another job afterwards.
    fn gang_ended(&mut self, site: &mut dyn Site, job: JobId) {}

    /// All that happens at this instant has been told. Only a policy of gangs hears this.
    fn settle(&mut self, site: &mut dyn Site) {}

    /// The time of a [`Site::remind`] has come.
    fn reminded(&mut self, site: &mut dyn Site, token: u32) {}
}
