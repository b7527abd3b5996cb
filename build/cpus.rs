//! Features, CPUs, and the classes that depend on them.

use crate::classes::Numbering;
use crate::database::Database;
use crate::text::{Target, by_version, column, lookup_row, number, numbers};
use anyhow::Result;
use std::collections::BTreeMap;

impl Database {
    pub fn add_features(&mut self, target: Target) -> Result<()> {
        self.names("FEATURE").begin_target();
        for &version in target.versions {
            let features = target.table_in(version, "features")?;
            for row in &features {
                if self.names("FEATURE").id(&row[0]).is_err() {
                    self.names("FEATURE").add(&row[0]);
                    self.push("FEATURES", by_version());
                }
            }
            for row in &features {
                let id = self.names("FEATURE").id(&row[0])?;
                let implied = self.ids("FEATURE", &row[1])?;
                let list = self.push("FEATURE_LISTS", implied);
                self.row_mut("FEATURES", id)[column(version)] = list;
            }
        }
        Ok(())
    }

    pub fn add_cpus(&mut self, target: Target) -> Result<()> {
        self.names("CPU").begin_target();
        for row in target.table("cpu_names")? {
            self.names("CPU").add(&row[0]);
            self.push("CPUS", by_version());
        }
        for row in target.table("cpu_sets")? {
            self.push("CPU_SETS", numbers(&row[0], 0)?);
        }
        for &version in target.versions {
            for row in target.table_in(version, "cpus")? {
                let mut facts = Vec::new();
                for limit in &row[1..4] {
                    facts.push(number(limit, 0)?);
                }
                let features = self.ids("FEATURE", &row[4])?;
                facts.push(self.push("FEATURE_LISTS", features));
                let facts = self.push("CPU_FACTS", facts);
                let id = self.names("CPU").id(&row[0])?;
                self.row_mut("CPUS", id)[column(version)] = facts;
            }
        }
        Ok(())
    }

    /// Rows are in the order of version, then of mode, then of map.
    pub fn add_modes(&mut self, target: Target, classes: &BTreeMap<u16, Numbering>) -> Result<()> {
        for (&version, numbering) in classes {
            let mut groups = Vec::new();
            for row in target.table_in(version, "mode_features")? {
                let features = self.ids("FEATURE", &row[0])?;
                groups.push(self.push("FEATURE_LISTS", features));
            }
            self.push("MODE_FEATURES", groups);

            let mut sets = numbering.sets.clone();
            for member in sets.iter_mut().flatten() {
                *member = numbering.ids[usize::from(*member)];
            }
            for row in target.table_in(version, "modes")? {
                self.word("ClassMap", &row[1]);
                let map = lookup_row(&row[2..], &sets, |class| numbering.id(class))?;
                self.push("CLASS_MAPS", map);
            }
        }
        Ok(())
    }
}
