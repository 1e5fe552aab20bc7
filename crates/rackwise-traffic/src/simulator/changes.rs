//! What happens to links during a run.

/// A link changes at some time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Change {
    /// When, in seconds.
    pub time: f64,
    /// Which link, in both directions.
    pub link: u32,
    /// How.
    pub state: LinkState,
}

/// What becomes of a link.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LinkState {
    /// It fails. All flows are routed again, and those with no path wait.
    Down,
    /// It returns with the bandwidth that it had. All flows are routed again.
    Up,
    /// It has this positive bandwidth, in bytes a second. Routes stay as they are.
    Bandwidth(f64),
    /// It has this positive share of its first bandwidth.
    Share(f64),
}
