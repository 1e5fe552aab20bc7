//! The NETWORK that a study names: a file or a generator.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use rackwise_core::Bandwidth;
use rackwise_topology::generate::Generator;
use rackwise_topology::{Failures, LinkSpec, Network, NodeId, read};
use serde::{Deserialize, Serialize};

use crate::input::{self, parse_file};
use crate::{Context, Error};

/// The networks that were last loaded, for runs that would load them again.
#[derive(Default)]
pub(crate) struct RecentNetworks(Mutex<Vec<(NetworkSource, Network)>>);

impl RecentNetworks {
    const MOST_NETWORKS: usize = 32;
    const MOST_LINKS: usize = 1 << 20;

    fn get(&self, source: &NetworkSource) -> Option<Network> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.iter().rfind(|(other, _)| other == source).map(|(_, network)| network.clone())
    }

    fn keep(&self, source: &NetworkSource, network: &Network) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= Self::MOST_NETWORKS
            || known.iter().map(|it| it.1.link_count()).sum::<usize>() > Self::MOST_LINKS
        {
            known.clear();
        }
        known.push((source.clone(), network.clone()));
    }
}

/// Where a network comes from. A text that starts like `torus:` is a generator, and any other is
/// a path; `./torus:4` is a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum NetworkSource {
    /// A generator, and the text that it was parsed from.
    Generated(Generator, String),
    /// A file in any format of [`rackwise_topology::read`].
    File(PathBuf),
}

impl NetworkSource {
    /// What tables and plots call the network: the generator's text, or the file's name.
    pub fn label(&self) -> String {
        match self {
            Self::Generated(_, text) => text.clone(),
            Self::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        }
    }

    pub(crate) fn file(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::Generated(..) => None,
            Self::File(path) => Some(path),
        }
    }

    /// Reads or generates the network.
    pub(crate) fn load(&self, context: &Context) -> Result<Network, Error> {
        let is_random = matches!(self, Self::Generated(generator, _) if generator.is_random());
        let Some(recent) = context.networks.filter(|_| !is_random) else {
            return self.load_afresh(context);
        };
        recent.get(self).map_or_else(
            || self.load_afresh(context).inspect(|network| recent.keep(self, network)),
            Ok,
        )
    }

    fn load_afresh(&self, context: &Context) -> Result<Network, Error> {
        match self {
            Self::Generated(generator, text) => {
                context.observer.stage(&format!("Building {text}"));
                generator
                    .build(context.seed, context.observer)
                    .map_err(|error| Error::from_model("network", error))
            }
            Self::File(path) if !path.exists() => Err(Error::setting(
                "network",
                format!("`{}` is neither a file nor a generator", path.display()),
                format!("check the path, or use a generator: {}", Generator::EXAMPLES.join("  ")),
            )),
            Self::File(path) => parse_file(path, context, read::network),
        }
    }

    /// About how many nodes it has, without building it.
    pub(crate) fn size(&self) -> f64 {
        match self {
            Self::Generated(generator, _) => generator.node_count() as f64,
            Self::File(path) => input::lines_about(path),
        }
    }
}

/// The network with the bandwidth and the latency that it leaves unsaid filled in.
pub(crate) fn with_defaults(network: Network, defaults: LinkSpec, context: &Context) -> Network {
    let all = |has: fn(LinkSpec) -> bool| network.links().all(|link| has(network.link_spec(link)));
    let unused = [
        ("bandwidth", defaults.bandwidth.is_some() && all(|it| it.bandwidth.is_some())),
        ("latency", defaults.latency.is_some() && all(|it| it.latency.is_some())),
    ];
    for (key, _) in unused.into_iter().filter(|it| it.1 && network.link_count() > 0) {
        context
            .observer
            .note(&format!("`{key}` has no effect on a network whose links all have their own."));
    }
    network.with_link_defaults(defaults)
}

/// The network that a study must name.
pub(crate) fn required(
    source: Option<&NetworkSource>,
    key: &'static str,
    context: &Context,
) -> Result<Network, Error> {
    let source = source.ok_or_else(|| {
        Error::setting(
            key,
            format!("`{key}` is missing"),
            "give a file, or a generator such as star:8",
        )
    })?;
    source.load(context)
}

/// The nodes and links that a file names, if there is one.
pub(crate) fn failures(
    network: &Network,
    names: Option<&Path>,
    context: &Context,
) -> Result<Failures, Error> {
    names.map_or_else(
        || Ok(Failures::default()),
        |names| parse_file(names, context, |text| read::failures(text, network)),
    )
}

/// The network without those.
pub(crate) fn without(
    network: Network,
    names: Option<&Path>,
    context: &Context,
) -> Result<Network, Error> {
    Ok(if names.is_some() {
        network.without(&failures(&network, names, context)?)
    } else {
        network
    })
}

/// The bytes a second of a host's fastest link, which are positive even if it has none.
pub(crate) fn fastest_link(network: &Network, host: NodeId) -> f64 {
    let rates =
        network.ports(host).iter().filter_map(|port| network.link_spec(port.link).bandwidth);
    rates.map(Bandwidth::bytes_per_second).fold(f64::MIN_POSITIVE, f64::max)
}

impl FromStr for NetworkSource {
    type Err = rackwise_topology::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if Generator::is_named_by(text) {
            Ok(Self::Generated(text.parse()?, text.to_owned()))
        } else {
            Ok(Self::File(text.into()))
        }
    }
}

impl TryFrom<String> for NetworkSource {
    type Error = rackwise_topology::Error;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<NetworkSource> for String {
    fn from(source: NetworkSource) -> Self {
        match source {
            NetworkSource::Generated(_, text) => text,
            NetworkSource::File(path) => path.to_string_lossy().into_owned(),
        }
    }
}
