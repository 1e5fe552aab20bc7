//! Names that an operator recognises, from node descriptions that nobody has to keep tidy.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::Device;
use crate::Role;

/// What a machine is called before anyone has named it.
const UNNAMED_MACHINES: [&str; 6] =
    ["localhost", "localhost.localdomain", "ubuntu", "debian", "(none)", "unknown"];
/// Words that only a maker's default description holds.
const FACTORY_WORDS: [&str; 6] =
    ["mellanox", "nvidia", "connectx", "infinihost", "qlogic", "bluefield"];

pub(super) fn is_aggregation_node(description: &str) -> bool {
    description.to_lowercase().contains("aggregation node")
}

/// A unique name without white space for each device, and its server where that is known.
pub(super) fn names<'a>(devices: &[&Device<'a>]) -> Vec<(String, Option<&'a str>)> {
    let plain: Vec<String> = devices.iter().map(|device| plain_name(device)).collect();
    let mut uses: HashMap<&str, usize> = HashMap::new();
    plain.iter().for_each(|name| *uses.entry(name).or_default() += 1);

    // One machine never has two adapters of the same name, so a repeated description is a default.
    let shared = |index: usize| uses[plain[index].as_str()] > 1;
    let repeated = (0..devices.len()).filter(|&index| shared(index));
    let defaults: HashSet<&str> =
        repeated.filter_map(|i| Some(split_adapter(devices[i])?.0)).collect();

    let name_and_server = |(index, device): (usize, &&Device<'a>)| {
        let name = match &plain[index] {
            name if name.is_empty() => format!("{:016x}", device.guid),
            name if shared(index) => format!("{name}@{:016x}", device.guid),
            name => name.clone(),
        };
        let server = split_adapter(device).map(|(server, _)| server).filter(|server| {
            !defaults.contains(server) && !UNNAMED_MACHINES.contains(&&*server.to_lowercase())
        });
        (name, server)
    };
    devices.iter().enumerate().map(name_and_server).collect()
}

fn plain_name(device: &Device) -> String {
    match split_adapter(device) {
        Some((server, Some(adapter))) => format!("{server}/{adapter}"),
        _ => {
            let name = managed_switch(device.description).unwrap_or(device.description);
            name.split_whitespace().filter(|word| *word != "#").collect::<Vec<_>>().join("_")
        }
    }
}

/// `node01 HCA-1` as its machine and its adapter.
fn split_adapter<'a>(device: &Device<'a>) -> Option<(&'a str, Option<&'a str>)> {
    let mut words = device.description.split_whitespace();
    let (server, adapter) = (words.next()?, words.next());
    let is_factory_word = |word: &str| {
        let stem = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        FACTORY_WORDS.iter().any(|factory| stem.eq_ignore_ascii_case(factory))
    };
    let is_bare_adapter =
        adapter.is_none() && ["HCA-", "mlx"].iter().any(|start| server.starts_with(start));
    let from_factory =
        is_bare_adapter || device.description.split_whitespace().any(is_factory_word);
    (device.role == Role::Host && words.next().is_none() && !from_factory)
        .then_some((server, adapter))
}

/// The host name in a managed switch's `MF0;leaf-1:MQM9700/U1`. A chassis has many chips, whose
/// slots, such as `/L01/U1`, are all that tells them apart, so those keep the rest.
fn managed_switch(description: &str) -> Option<&str> {
    let (_, rest) =
        description.split_once(';').filter(|(tag, _)| tag.eq_ignore_ascii_case("MF0"))?;
    let (host, model) = rest.split_once(':')?;
    Some(if model.matches('/').count() > 1 { rest } else { host })
}
