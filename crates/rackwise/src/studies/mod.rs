//! The studies, and the one list of them.

pub mod allocate;
pub mod delay;
pub mod election;
pub mod energy;
pub mod fit;
pub mod flows;
pub mod job;
pub mod orphans;
pub mod partition;
pub mod place;
pub mod topology;

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};

pub use self::allocate::Allocate;
pub use self::delay::Delay;
pub use self::election::Election;
pub use self::energy::Energy;
pub use self::fit::Fit;
pub use self::flows::Flows;
pub use self::job::Job;
pub use self::orphans::Orphans;
pub use self::partition::Partition;
pub use self::place::Place;
pub use self::topology::Topology;
use crate::study::{self, tables_help};
use crate::{Context, Error, Findings, Study, TableInfo};

macro_rules! studies {
    ($($key:ident: $study:ident),+ $(,)?) => {
        /// Any study with its settings: a subcommand, or the table in a scenario.
        #[derive(Debug, Clone, PartialEq, clap::Subcommand)]
        pub enum AnyStudy {
            $(
                #[allow(missing_docs, reason = "a doc comment here would replace the study's help")]
                #[command(after_help = tables_help($study::TABLES))]
                $study($study),
            )+
        }

        impl AnyStudy {
            /// The names of all studies.
            pub const NAMES: &[&str] = &[$(stringify!($key)),+];

            /// The study's subcommand, and the name of its table in a scenario.
            pub fn name(&self) -> &'static str {
                match self { $(Self::$study(_) => stringify!($key)),+ }
            }

            /// Runs the study, and makes the tables and the report that `context` asks for.
            pub fn run(&self, context: &Context) -> Result<Findings, Error> {
                match self { $(Self::$study(it) => study::findings(it, context)),+ }
            }

            /// See [`Study::TABLES`].
            pub fn tables(&self) -> &'static [TableInfo] {
                match self { $(Self::$study(_) => $study::TABLES),+ }
            }

            /// See [`Study::is_default_table`].
            pub(crate) fn is_default_table(&self, name: &str) -> bool {
                match self { $(Self::$study(it) => it.is_default_table(name)),+ }
            }

            /// See [`Study::HEADLINES`].
            pub(crate) fn headlines(&self) -> &'static [&'static str] {
                match self { $(Self::$study(_) => $study::HEADLINES),+ }
            }

            /// See [`Study::effort`].
            pub fn effort(&self) -> f64 {
                match self { $(Self::$study(it) => it.effort()),+ }
            }

            /// A study of the same kind with other settings.
            pub(crate) fn with_settings<'de, D: Deserializer<'de>>(&self, settings: D) -> Result<Self, D::Error> {
                match self { $(Self::$study(_) => $study::deserialize(settings).map(Self::$study)),+ }
            }

            /// Its settings by key.
            pub(crate) fn to_json(&self) -> serde_json::Result<serde_json::Value> {
                match self { $(Self::$study(it) => serde_json::to_value(it)),+ }
            }

            /// See [`Study::title`].
            pub fn title(&self) -> String {
                match self { $(Self::$study(it) => it.title()),+ }
            }

            /// See [`Study::files`].
            pub fn files(&mut self) -> Vec<&mut PathBuf> {
                match self { $(Self::$study(it) => it.files()),+ }
            }
        }

        $(impl TryFrom<AnyStudy> for $study {
            type Error = AnyStudy;

            fn try_from(any: AnyStudy) -> Result<Self, AnyStudy> {
                match any {
                    AnyStudy::$study(study) => Ok(study),
                    other => Err(other),
                }
            }
        })+

        /// A scenario as it is stored. It has a field for each study, since serde cannot tell where
        /// an error is inside a flattened enum.
        #[derive(Default, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct ScenarioFile {
            pub(crate) version: Option<u32>,
            pub(crate) title: Option<String>,
            pub(crate) seed: Option<u64>,
            pub(crate) table: Option<String>,
            pub(crate) trials: Option<usize>,
            $($key: Option<$study>,)+
        }

        impl ScenarioFile {
            pub(crate) fn take_studies(&mut self) -> Vec<AnyStudy> {
                [$(self.$key.take().map(AnyStudy::$study)),+].into_iter().flatten().collect()
            }
        }
    };
}

studies! {
    job: Job,
    topology: Topology,
    election: Election,
    delay: Delay,
    flows: Flows,
    energy: Energy,
    fit: Fit,
    allocate: Allocate,
    orphans: Orphans,
    partition: Partition,
    place: Place,
}
