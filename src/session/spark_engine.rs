//! A session whose jobs run on Spark.

use std::cell::RefCell;
use std::rc::Rc;

use super::Session;
use crate::diagnostic::Result;
use crate::interpreter::{Flow, check_all};
use crate::spark::{Cluster, OnSpark};
use crate::syntax::ast::{Statement, StatementKind};

impl Session {
    /// Spark starts in the background.
    pub fn use_spark(&mut self, cluster: Cluster) -> Result<()> {
        let (spark, warning) = OnSpark::start(cluster)?;
        warning.inspect(|warning| self.screen.diagnose(warning));
        self.driver.remote = Some(Rc::new(RefCell::new(spark)));
        Ok(())
    }

    pub fn master(&self) -> Option<String> {
        self.driver.remote.as_ref().map(|remote| remote.borrow().master().into())
    }

    /// Time on a cluster costs money, so a mistake at a script's end is looked for before its first job runs.
    pub fn run_on_spark(&mut self, name: &str, text: &str) -> Result<Flow> {
        let statements = self.parse_script(name, text)?;
        let resets =
            |statement: &Statement| matches!(&statement.kind, StatementKind::Command(it) if it.name.text == "reset");
        let first_part = statements.split(resets).next().unwrap_or_default();
        self.guarded(|context| {
            check_all(context, first_part, false)?;
            context.host().on_remote(|remote, host| remote.wait_for_start(host))
        })?;
        self.run_statements(&statements)
    }

    /// Ends Spark's application, if there is one.
    pub fn close(&mut self) {
        self.driver.remote = None;
    }
}
