//! Tasks as parents and subtasks.

use std::collections::BTreeMap;

use super::task::{Task, TaskList};

/// Numbers tie a subtask to its parent, whatever the indentation.
pub struct Outline<'a> {
    pub list: &'a TaskList,
    /// By the number of the list and the id.
    nodes: BTreeMap<(usize, &'a str), Node<'a>>,
}

#[derive(Default)]
struct Node<'a> {
    /// How many tasks have this id, not counting struck ones.
    uses: usize,
    subtasks: Vec<&'a Task>,
}

impl<'a> Outline<'a> {
    pub fn of(list: &'a TaskList) -> Self {
        let mut nodes: BTreeMap<_, Node> = BTreeMap::new();
        for task in &list.tasks {
            let id = list.id(task);
            nodes.entry((task.list_number, id)).or_default().uses += usize::from(!task.is_struck);
            if let Some((parent, _)) = id.rsplit_once('.') {
                nodes.entry((task.list_number, parent)).or_default().subtasks.push(task);
            }
        }
        Self { list, nodes }
    }

    fn node(&self, task: &Task) -> Option<&Node<'a>> {
        self.nodes.get(&(task.list_number, self.list.id(task)))
    }

    pub fn is_repeated(&self, task: &Task) -> bool {
        self.node(task).is_some_and(|node| node.uses > 1)
    }

    /// A struck task has none, since they may belong to the task that replaced it.
    pub fn subtasks(&self, task: &Task) -> &[&'a Task] {
        self.node(task)
            .filter(|_| !task.is_struck)
            .map_or(&[], |node| &node.subtasks)
    }

    /// A file that ticks no parent may only use them as headings.
    pub fn ticks_parents(&self) -> bool {
        self.list
            .tasks
            .iter()
            .any(|task| task.is_done() && self.is_parent(task))
    }

    pub fn is_parent(&self, task: &Task) -> bool {
        !self.subtasks(task).is_empty()
    }

    /// Every task whose number starts with this one's, even where a level between them is missing.
    pub fn descendants(&self, task: &Task) -> Vec<&'a Task> {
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

    pub fn is_all_done_below(&self, task: &Task) -> bool {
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
