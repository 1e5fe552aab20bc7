//! Slurm's `topology.conf`, for the tree plugin and the block plugin.

use foldhash::{HashMap, HashSet};
use rackwise_core::ParseError;
use rackwise_core::sheet::lines;

use crate::{Error, LinkSpec, Network, NetworkBuilder, NodeId, Reading, Role, hostlist};

/// The keys and values of one line, with those that continue it.
type Record<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn looks_like_one(line: &str) -> bool {
    let keys = line
        .split('=')
        .take(line.matches('=').count())
        .filter_map(|before| before.split_whitespace().next_back());
    keys.take(4).any(|key| {
        ["SwitchName", "BlockName", "BlockSizes"]
            .iter()
            .any(|known| key.eq_ignore_ascii_case(known))
    })
}

/// Reads switches with their nodes or child switches, or blocks with their nodes.
///
/// A block becomes a switch. Each further entry of `BlockSizes` adds a tier of switches over successive
/// blocks, and a last switch joins them all.
pub fn slurm_topology(text: &str) -> Result<Reading<Network>, ParseError> {
    let records = records(text)?;
    let mut it = Fabric { text, builder: NetworkBuilder::new(), nodes: HashMap::default() };
    let (mut switches, mut blocks, mut sizes, mut notes) =
        (Vec::new(), Vec::new(), None, Vec::new());
    for record in &records {
        match (value(record, "SwitchName"), value(record, "BlockName"), value(record, "BlockSizes"))
        {
            (Some(name), None, None) if blocks.is_empty() => {
                switches.push((it.add(name, name, Role::Switch)?, record))
            }
            (None, Some(name), None) if switches.is_empty() => {
                blocks.push((it.add(name, name, Role::Switch)?, record))
            }
            (None, None, Some(list)) => sizes = Some(list),
            _ => {
                return Err(ParseError::at(
                    text,
                    record[0].0,
                    "this line is no switch of a tree and no block, or the file mixes the two",
                    "start each line with SwitchName, or each with BlockName",
                ));
            }
        }
    }
    for &(switch, record) in switches.iter().chain(&blocks) {
        for (list, role) in
            [(value(record, "Nodes"), Role::Host), (value(record, "Switches"), Role::Switch)]
        {
            let (list, mut seen) = (list.unwrap_or(&text[..0]), HashSet::default());
            for name in hostlist::expand(list).map_err(it.blame(list))? {
                let child = match it.nodes.get(&name) {
                    Some(&(node, known)) if known == role && node != switch => node,
                    None if role == Role::Host => it.add(&name, list, role)?,
                    Some(_) if role == Role::Host => {
                        return Err(ParseError::at(
                            text,
                            list,
                            format!("`{name}` is a switch, and cannot be a node too"),
                            "list it under Switches",
                        ));
                    }
                    _ => {
                        return Err(ParseError::at(
                            text,
                            list,
                            format!("`{name}` is no other switch of this file"),
                            "add a line for it with SwitchName",
                        ));
                    }
                };
                if seen.insert(child) {
                    it.builder.link(child, switch, LinkSpec::default()).map_err(it.blame(list))?;
                }
            }
        }
    }
    if !blocks.is_empty() {
        it.join_blocks(blocks.iter().map(|block| block.0).collect(), sizes)?;
        notes.push("Blocks name no cables, so each is taken as a switch, under a tree of switches by BlockSizes.".to_owned());
    }
    notes.extend(
        records
            .iter()
            .any(|it| value(it, "LinkSpeed").is_some())
            .then(|| "Ignored LinkSpeed, which has no unit.".to_owned()),
    );
    Ok(Reading {
        value: it
            .builder
            .build()
            .map_err(|error| ParseError::caused_by(text, &text[..0], error))?,
        notes,
    })
}

fn value<'a>(record: &Record<'a>, key: &str) -> Option<&'a str> {
    record.iter().find(|it| it.0.eq_ignore_ascii_case(key)).map(|it| it.1)
}

fn records(text: &str) -> Result<Vec<Record<'_>>, ParseError> {
    const KEYS: [&str; 6] =
        ["SwitchName", "Switches", "Nodes", "LinkSpeed", "BlockName", "BlockSizes"];
    let (mut records, mut continues) = (Vec::<Record>::new(), false);
    for line in lines(text)
        .map(|line| line.split('#').next().unwrap_or_default().trim())
        .filter(|line| !line.is_empty())
    {
        let mut record = records.pop_if(|_| continues).unwrap_or_default();
        let mut rest = line.strip_suffix('\\').unwrap_or(line).trim_end();
        continues = line.ends_with('\\');
        while !rest.is_empty() {
            let (key, after) = rest
                .split_once('=')
                .map_or((rest, ""), |(key, after)| (key.trim(), after.trim_start()));
            if !KEYS.iter().any(|known| known.eq_ignore_ascii_case(key))
                || value(&record, key).is_some()
                || after.is_empty()
            {
                let remedy =
                    format!("write KEY=VALUE with each of {} at most once", KEYS.join(", "));
                return Err(ParseError::at(
                    text,
                    key,
                    format!("`{key}` is unknown here, repeated, or has no value"),
                    remedy,
                ));
            }
            let quoted = after.strip_prefix('"').and_then(|it| it.split_once('"'));
            let (value, after) =
                quoted.or_else(|| after.split_once(char::is_whitespace)).unwrap_or((after, ""));
            record.push((key, value));
            rest = after.trim_start();
        }
        records.extend((!record.is_empty()).then_some(record));
    }
    Ok(records)
}

struct Fabric<'a> {
    text: &'a str,
    builder: NetworkBuilder,
    nodes: HashMap<String, (NodeId, Role)>,
}

impl<'a> Fabric<'a> {
    fn blame(&self, part: &'a str) -> impl Fn(Error) -> ParseError + use<'a> {
        let text = self.text;
        move |error| ParseError::caused_by(text, part, error)
    }

    fn add(&mut self, name: &str, part: &'a str, role: Role) -> Result<NodeId, ParseError> {
        let node = self.builder.node(name, role).map_err(self.blame(part))?;
        match self.nodes.insert(name.to_owned(), (node, role)) {
            None => Ok(node),
            Some(_) => Err(self.blame(part)(Error::DuplicateName(name.to_owned()))),
        }
    }

    fn join_blocks(
        &mut self,
        mut tier: Vec<NodeId>,
        list: Option<&'a str>,
    ) -> Result<(), ParseError> {
        let part = list.unwrap_or(&self.text[..0]);
        let sizes: Option<Vec<usize>> =
            part.split_terminator(',').map(|size| size.parse().ok()).collect();
        let sizes = sizes.filter(|sizes| sizes.is_sorted_by(|a, b| *a > 0 && a < b && b % a == 0));
        let sizes = sizes.ok_or_else(|| {
            ParseError::at(
                self.text,
                part,
                "these block sizes do not rise by whole factors",
                "write them like 8,16,32",
            )
        })?;
        let levels = sizes.windows(2).map(|pair| (pair[1].to_string(), pair[1] / pair[0]));
        for (size, factor) in levels.chain([("all".to_owned(), usize::MAX)]) {
            for (number, group) in std::mem::take(&mut tier).chunks(factor).enumerate() {
                let parent = if let [only] = group {
                    *only
                } else {
                    self.add(&format!("blocks-{size}-{number}"), part, Role::Switch)?
                };
                for &child in group.iter().filter(|&&child| child != parent) {
                    self.builder
                        .link(child, parent, LinkSpec::default())
                        .map_err(self.blame(part))?;
                }
                tier.push(parent);
            }
        }
        Ok(())
    }
}
