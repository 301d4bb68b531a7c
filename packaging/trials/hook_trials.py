"""The hooks that `init` writes."""

import re

from clients import CLAUDE, HOOKED
from model import AGENT_PROMPT, SUBAGENT_PROMPT, ToolCall
from workspace import ADD_CONFLICT, HOOK_REPLY, SPEC, TICK_TOO_EARLY, Trials, Turn, Workspace


def hook_lets_clean_work_pass(workspace: Workspace) -> None:
    workspace.init()
    turn = workspace.turn(workspace.client.shell("touch src/new.txt"))
    assert turn == Turn(hook_calls=2, requests=2, requests_with_reply=0), turn
    assert (workspace.project / "src/new.txt").exists()


def hook_says_a_fault_once(workspace: Workspace) -> None:
    workspace.init()
    turn = workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    assert turn == Turn(hook_calls=3, requests=3, requests_with_reply=1), turn
    # The one request still has the first turn's reply in its history.
    turn = workspace.turn(resume=True)
    assert turn == Turn(hook_calls=2, requests=1, requests_with_reply=1), turn


def hook_advice_restores_what_git_never_had(workspace: Workspace) -> None:
    workspace.init()
    workspace.run("git rm -qr --cached .kiro && git commit -qm untracked")
    tasks = workspace.project / SPEC / "tasks.md"
    before = tasks.read_text()
    workspace.turn(workspace.client.shell("rm -r .kiro"))
    assert not tasks.exists()
    advice = re.search(r"`(plan-doctor restore [^`]*)`", workspace.model.requests[-1])
    assert advice
    workspace.run(advice[1])
    assert tasks.read_text() == before


def hook_blocks_nothing_without_the_binary(workspace: Workspace) -> None:
    workspace.init()
    workspace.wrapper.unlink()
    turn = workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    assert turn == Turn(hook_calls=0, requests=2, requests_with_reply=0), turn


def hook_keeps_to_the_project_after_cd(workspace: Workspace) -> None:
    workspace.init()
    shell = workspace.client.shell
    turn = workspace.turn(shell(TICK_TOO_EARLY), shell("git init -q src/app && cd src/app"))
    assert turn.requests_with_reply == 1, turn


def hook_remembers_through_compaction(workspace: Workspace) -> None:
    workspace.init()
    workspace.turn()
    workspace.run(ADD_CONFLICT)
    workspace.run(f"echo /compact | {CLAUDE.start} {CLAUDE.resume}", last_answer="<summary>Done.</summary>")
    turn = workspace.turn(resume=True)
    assert turn.requests_with_reply == 1, turn


def hook_tells_the_agent_and_not_its_subagent(workspace: Workspace) -> None:
    workspace.init()
    workspace.turn(CLAUDE.shell(ADD_CONFLICT), subagent(subagent_type="Explore"))
    told = [request for request in workspace.model.requests if HOOK_REPLY in request]
    assert len(told) == 1
    assert AGENT_PROMPT in told[0]


def hook_blames_no_old_fault_on_a_worktree(workspace: Workspace) -> None:
    workspace.init()
    workspace.run(f"{ADD_CONFLICT} && git commit -qam old")
    turn = workspace.turn(subagent(isolation="worktree"))
    assert turn == Turn(hook_calls=2, requests=3, requests_with_reply=0), turn


def subagent(**options: str) -> ToolCall:
    return ToolCall("Agent", {"description": "Help", "prompt": SUBAGENT_PROMPT, "run_in_background": False, **options})


TRIALS: Trials = {
    hook_lets_clean_work_pass: HOOKED,
    hook_says_a_fault_once: HOOKED,
    hook_advice_restores_what_git_never_had: HOOKED,
    hook_blocks_nothing_without_the_binary: HOOKED,
    hook_keeps_to_the_project_after_cd: HOOKED,
    hook_remembers_through_compaction: [CLAUDE],
    hook_tells_the_agent_and_not_its_subagent: [CLAUDE],
    hook_blames_no_old_fault_on_a_worktree: [CLAUDE],
}
