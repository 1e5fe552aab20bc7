//! What a network was built from. All its damaged versions share one copy.

use std::fmt::{Display, Write};
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt};

use crate::lattice::Orbits;
use crate::{Lattice, LinkSpec, NodeId, Role};

#[derive(Debug, Default)]
pub(super) struct Blueprint {
    pub(super) roles: Vec<Role>,
    pub(super) links: Vec<[LinkEnd; 2]>,
    pub(super) switched: bool,
    /// Whether the port numbers are those on real equipment, and so belong in link names.
    pub(super) labelled_ports: bool,
    pub(super) lattice: Option<Lattice>,
    pub(super) orbits: Option<Orbits>,
    /// These two end with their last known entry, so that unknowns take no room.
    pub(super) servers: Vec<Option<Box<str>>>,
    pub(super) link_specs: Vec<LinkSpec>,
    /// Generated names are spelled out only if someone asks for one.
    pub(super) node_names: OnceLock<Names>,
    pub(super) link_names: OnceLock<Names>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct LinkEnd {
    pub(super) node: NodeId,
    pub(super) port: u32,
}

impl Blueprint {
    pub(super) fn node_names(&self) -> &Names {
        self.node_names.get_or_init(|| (0..self.roles.len()).collect())
    }

    pub(super) fn link_names(&self) -> &Names {
        self.link_names.get_or_init(|| {
            // Node names take part, as a node may be called `a--b`.
            let mut uses: HashMap<String, u32> = HashMap::with_capacity(self.links.len());
            uses.extend(self.node_names().iter().map(|name| (name.to_owned(), 1)));
            let unique = |[a, b]: &[LinkEnd; 2]| {
                let plain = format!("{}--{}", self.end_name(*a), self.end_name(*b));
                let mut name = plain.clone();
                while uses.contains_key(&name) {
                    let count = uses.entry(plain.clone()).or_default();
                    *count += 1;
                    name = format!("{plain}#{count}");
                }
                uses.insert(name.clone(), 1);
                name
            };
            self.links.iter().map(unique).collect()
        })
    }

    fn end_name(&self, end: LinkEnd) -> impl Display {
        std::fmt::from_fn(move |out| {
            out.write_str(self.node_names().get(end.node.index()))?;
            if self.labelled_ports { write!(out, "[{}]", end.port) } else { Ok(()) }
        })
    }
}

/// Many short strings in one allocation.
#[derive(Debug, Default)]
pub(super) struct Names {
    text: String,
    ends: Vec<usize>,
}

impl Names {
    pub(super) fn push(&mut self, name: impl Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{name}");
        self.ends.push(self.text.len());
    }

    pub(super) fn get(&self, index: usize) -> &str {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start..self.ends[index]]
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.ends.len()).map(|index| self.get(index))
    }
}

impl<T: Display> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        let mut all = Self::default();
        names.into_iter().for_each(|name| all.push(name));
        all
    }
}
