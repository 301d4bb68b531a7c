"""The plugin for Claude Code and Codex, and the extensions for Gemini CLI and Spec Kit."""

import shlex
from pathlib import Path

from clients import CLAUDE, GEMINI, HOOKED
from model import Answer, Step, ToolCall
from workspace import SPEC, TICK_TOO_EARLY, Trials, Turn, Workspace

CHECKOUT = shlex.quote(str(Path(__file__).resolve().parents[2]))
SKILL_AS_LISTED = {
    "claude": "- plan-doctor:plan-doctor",
    "codex": "- plan-doctor:plan-doctor",
    "gemini": "<name>plan-doctor</name>",
}
HOW_TO_INSTALL = "cargo install --locked"


def install(workspace: Workspace) -> None:
    workspace.run(f"cd {CHECKOUT} && {workspace.client.install}")


def plugin_brings_the_hooks_and_the_skill(workspace: Workspace) -> None:
    install(workspace)
    turn = workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    assert turn == Turn(hook_calls=3, requests=3, requests_with_reply=1), turn
    assert SKILL_AS_LISTED[workspace.client.name] in workspace.model.requests[0]


def plugin_is_silent_without_plans(workspace: Workspace) -> None:
    install(workspace)
    workspace.run("git rm -qr .kiro && git commit -qm 'no plans'")
    turn = workspace.turn()
    assert turn == Turn(hook_calls=2, requests=1, requests_with_reply=0), turn
    assert "no plan files" not in workspace.output


def plugin_blocks_nothing_without_the_binary(workspace: Workspace) -> None:
    install(workspace)
    workspace.wrapper.unlink()
    turn = workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    assert turn == Turn(hook_calls=0, requests=2, requests_with_reply=0), turn


def plugin_says_once_how_to_get_the_binary(workspace: Workspace) -> None:
    install(workspace)
    workspace.wrapper.unlink()
    workspace.turn()
    assert HOW_TO_INSTALL in workspace.output
    workspace.turn()
    assert HOW_TO_INSTALL not in workspace.output


def plugin_beside_init_says_a_fault_once(workspace: Workspace) -> None:
    install(workspace)
    workspace.init()
    turn = workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    assert (turn.requests, turn.requests_with_reply) == (3, 1), turn
    beside_init = workspace.model.requests[-1].count("[subtask_open]")

    # Claude Code repeats each reply, so the measure is a turn with the plugin alone.
    workspace.run(f"git rm -qr .{workspace.client.name} && git commit -qm 'no hooks' && git checkout -q .")
    workspace.turn(workspace.client.shell(TICK_TOO_EARLY))
    alone = workspace.model.requests[-1].count("[subtask_open]")
    assert beside_init == alone > 0, (beside_init, alone)


def plugin_beside_init_lets_a_clumsy_agent_go(workspace: Workspace) -> None:
    """Only the hook's own count of its replies frees Gemini CLI, and a second hook would reset that."""
    install(workspace)
    workspace.init()
    steps: list[Step] = []
    for number in range(6):
        copy = f"{SPEC}-{number}"
        new_fault = f"cp -R {SPEC} {copy} && {TICK_TOO_EARLY.replace(SPEC, copy)}"
        steps += [workspace.client.shell(new_fault), Answer("Done.")]
    turn = workspace.turn(*steps)
    # It works and answers once, and again for each of the three times that it is sent back.
    assert turn.requests == 8, turn


def spec_kit_extension_gives_the_agent_its_command(workspace: Workspace) -> None:
    workspace.run("specify init --here --force --integration claude --script sh")
    workspace.run(f"specify extension add --dev {CHECKOUT}/packaging/spec-kit")
    hooks = (workspace.project / ".specify/extensions.yml").read_text()
    assert "after_tasks" in hooks and "after_implement" in hooks
    workspace.run(f"{CLAUDE.start} --allowedTools Skill", ToolCall("Skill", {"skill": "speckit-plan-doctor-check"}))
    assert "plan-doctor check --verbose" in workspace.model.requests[-1]


TRIALS: Trials = {
    plugin_brings_the_hooks_and_the_skill: HOOKED,
    plugin_is_silent_without_plans: HOOKED,
    plugin_blocks_nothing_without_the_binary: HOOKED,
    # `codex exec` prints no message of a hook.
    plugin_says_once_how_to_get_the_binary: [CLAUDE, GEMINI],
    plugin_beside_init_says_a_fault_once: HOOKED,
    plugin_beside_init_lets_a_clumsy_agent_go: [GEMINI],
    spec_kit_extension_gives_the_agent_its_command: [CLAUDE],
}
