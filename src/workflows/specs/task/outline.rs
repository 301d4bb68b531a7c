//! Arranges tasks as parents and subtasks.

use std::collections::BTreeMap;

use super::{SpecTask, TaskList};

/// The tasks of a list as a tree. Numbers tie a subtask to its parent, whatever the indentation.
pub struct TaskOutline<'a> {
    pub list: &'a TaskList,
    /// The key is the number of the list and the id.
    nodes: BTreeMap<(usize, &'a str), OutlineNode<'a>>,
}

#[derive(Default)]
struct OutlineNode<'a> {
    /// This many tasks have the id, not counting struck ones.
    uses: usize,
    subtasks: Vec<&'a SpecTask>,
}

impl<'a> TaskOutline<'a> {
    pub fn new(list: &'a TaskList) -> Self {
        let mut nodes: BTreeMap<_, OutlineNode> = BTreeMap::new();
        for task in &list.tasks {
            let id = list.id(task);
            if !task.is_struck {
                nodes.entry((task.list_number, id)).or_default().uses += 1;
            }
            if let Some((parent, _)) = id.rsplit_once('.') {
                nodes.entry((task.list_number, parent)).or_default().subtasks.push(task);
            }
        }
        Self { list, nodes }
    }

    fn node(&self, task: &SpecTask) -> Option<&OutlineNode<'a>> {
        self.nodes.get(&(task.list_number, self.list.id(task)))
    }

    pub fn is_repeated(&self, task: &SpecTask) -> bool {
        self.node(task).is_some_and(|node| node.uses > 1)
    }

    /// A struck task has none, since they may belong to the task that replaced it.
    pub fn subtasks(&self, task: &SpecTask) -> &[&'a SpecTask] {
        match self.node(task) {
            Some(node) if !task.is_struck => &node.subtasks,
            _ => &[],
        }
    }

    /// A file that ticks no parent may only use them as headings.
    pub fn ticks_parents(&self) -> bool {
        let tasks = &self.list.tasks;
        tasks.iter().any(|task| task.is_done() && self.is_parent(task))
    }

    pub fn is_parent(&self, task: &SpecTask) -> bool {
        !self.subtasks(task).is_empty()
    }

    /// Returns every task whose number starts with this one's, even where a level between them is missing.
    pub fn descendants(&self, task: &SpecTask) -> Vec<&'a SpecTask> {
        let prefix = format!("{}.", self.list.id(task));
        let mut descendants = self.subtasks(task).to_vec();
        for (&(list_number, id), node) in self.nodes.range((task.list_number, prefix.as_str())..) {
            if list_number != task.list_number || !id.starts_with(&prefix) {
                break;
            }
            descendants.extend(&node.subtasks);
        }
        descendants
    }

    /// Returns whether every subtask, at any depth, is ticked, has an id of its own and has no unread box beside it.
    pub fn is_all_done_below(&self, task: &SpecTask) -> bool {
        let mut pending = self.subtasks(task).to_vec();
        while let Some(subtask) = pending.pop() {
            if !subtask.is_done() || subtask.has_unread_sibling || self.is_repeated(subtask) {
                return false;
            }
            pending.extend(self.subtasks(subtask));
        }
        true
    }
}
