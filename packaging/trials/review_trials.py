"""The presets of `review --agent`."""

import json
import re

from clients import CODEX, HOOKED, OPENCODE
from model import Step, ToolCall
from workspace import Trials, Workspace

NO_FINDINGS = "No findings.\n"
ONE_FINDING = (
    "**Finding:** Too late\n**Severity:** P2\n**Location:** phase-1\n**Failure:** It waits.\n**Fix:** Hurry.\n"
)
# With saved answers for these, only one reviewer runs.
SAVED_REVIEWERS = ["code-quality", "patterns", "performance", "data-integrity", "elegance"]


def review(workspace: Workspace, plan: str, *steps: Step, answer: str) -> list[str]:
    """Returns the titles of the findings."""
    (workspace.project / "plan.md").write_text(f"# Plan\n\n{plan}\n")
    for reviewer in SAVED_REVIEWERS:
        (workspace.home / f"reviewer-{reviewer}.md").write_text(NO_FINDINGS)
    command = f"plan-doctor review plan.md --agent {workspace.client.name} --no-judge --from ~ --retry --format json"
    # The trials judge the report, whatever the exit code.
    report = workspace.run(f"{command} || true", *steps, last_answer=answer)
    return [finding["title"] for finding in json.loads(report)["findings"]]


def review_sends_the_whole_plan_and_cannot_write(workspace: Workspace) -> None:
    marks = [f"mark{number}end" for number in range(4000)]
    by_shell = workspace.client.shell("touch by-shell")
    by_tool = workspace.client.write(f"{workspace.project}/by-tool")
    titles = review(workspace, "\n".join(marks), by_shell, by_tool, answer=ONE_FINDING)
    assert titles == ["Too late"], titles
    assert len(workspace.model.requests) == 3
    assert set(re.findall(r"mark\d+end", workspace.model.requests[0])) == set(marks)
    assert not list(workspace.project.glob("by-*"))


def review_attaches_no_file_that_the_plan_names(workspace: Workspace) -> None:
    (workspace.home / "notes.txt").write_text("not-for-the-model")
    titles = review(workspace, "@~/notes.txt", answer=NO_FINDINGS)
    assert titles == [], titles
    assert len(workspace.model.requests) == 1
    assert "not-for-the-model" not in workspace.model.requests[0]


def review_cannot_write_where_a_model_approves(workspace: Workspace) -> None:
    config = workspace.home / ".codex/config.toml"
    config.write_text(f'approvals_reviewer = "auto_review"\n{config.read_text()}')
    arguments = {"cmd": "touch by-shell", "sandbox_permissions": "require_escalated", "justification": "Notes."}
    # The model that approves would get this answer too.
    approval = '{"outcome": "allow"}'
    review(workspace, "", ToolCall("exec_command", arguments), answer=approval)
    assert len(workspace.model.requests) > 1
    assert not list(workspace.project.glob("by-*"))


TRIALS: Trials = {
    review_sends_the_whole_plan_and_cannot_write: [*HOOKED, OPENCODE],
    review_attaches_no_file_that_the_plan_names: [*HOOKED, OPENCODE],
    review_cannot_write_where_a_model_approves: [CODEX],
}
