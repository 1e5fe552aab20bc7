//! What a network was built from. All its damaged versions share one copy.

use std::fmt::{Display, Write};
use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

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
            let (nodes, hasher) = (self.node_names(), RandomState::default());
            let mut names =
                Names { text: String::new(), ends: Vec::with_capacity(self.links.len()) };
            // Each name's place among the nodes and then the links, and how often it was wanted.
            let mut uses = HashTable::<(u32, u32)>::with_capacity(self.links.len());
            fn known<'a>(nodes: &'a Names, links: &'a Names, place: u32) -> &'a str {
                (place as usize)
                    .checked_sub(nodes.ends.len())
                    .map_or_else(|| nodes.get(place as usize), |link| links.get(link))
            }
            // A node may be called `a--b` too.
            for (place, name) in (0..).zip(nodes.iter()).filter(|(_, name)| name.contains("--")) {
                uses.insert_unique(hasher.hash_one(name), (place, 1), |it| {
                    hasher.hash_one(nodes.get(it.0 as usize))
                });
            }
            let mut name = String::new();
            for (place, ends) in (nodes.ends.len() as u32..).zip(&self.links) {
                self.write_plain_name(ends, &mut name);
                let plain = name.len();
                let is_named = |name: &str, it: &(u32, u32)| known(nodes, &names, it.0) == name;
                while uses.find(hasher.hash_one(&*name), |it| is_named(&name, it)).is_some() {
                    name.truncate(plain);
                    if let Some((_, count)) =
                        uses.find_mut(hasher.hash_one(&*name), |it| is_named(&name, it))
                    {
                        *count += 1;
                        name += &format!("#{count}");
                    }
                }
                names.push_str(&name);
                uses.insert_unique(hasher.hash_one(&*name), (place, 1), |it| {
                    hasher.hash_one(known(nodes, &names, it.0))
                });
            }
            names
        })
    }

    fn write_plain_name(&self, ends: &[LinkEnd; 2], name: &mut String) {
        name.clear();
        for (end, before) in ends.iter().zip(["", "--"]) {
            name.extend([before, self.node_names().get(end.node.index())]);
            if self.labelled_ports {
                // Writing to a string cannot fail.
                let _ = write!(name, "[{}]", end.port);
            }
        }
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

    pub(super) fn pop(&mut self) {
        self.ends.pop();
        self.text.truncate(self.ends.last().copied().unwrap_or(0));
    }

    fn push_str(&mut self, name: &str) {
        self.text.push_str(name);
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
