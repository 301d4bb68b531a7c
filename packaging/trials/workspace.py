"""A fresh home directory and project, in which one trial runs one client."""

import shlex
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from clients import ENVIRONMENT, Client
from model import AGENT_PROMPT, ScriptedModel, Step

# A command that takes this long has hung.
TIMEOUT_SECONDS = 400
# Every reply of the hook begins so.
HOOK_REPLY = "plan-doctor found"

SPEC = ".kiro/specs/map"
PROJECT_FILES = {
    "src/main.txt": "code\n",
    f"{SPEC}/requirements.md": "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN asked THEN it SHALL draw\n",
    f"{SPEC}/design.md": "# Design\n\nOne page.\n",
    f"{SPEC}/tasks.md": "# Tasks\n\n- [ ] 1. Draw\n  - [ ] 1.1 Roads\n    - _Requirements: 1.1_\n",
}
# These two commands make a warning and an error.
TICK_TOO_EARLY = f"sed -i 's/^- . . 1. Draw/- [x] 1. Draw/' {SPEC}/tasks.md"
ADD_CONFLICT = rf"printf '<<<<<<< a\n=======\n>>>>>>> b\n' >> {SPEC}/design.md"

LOGGING_WRAPPER = """#!/bin/sh
case "$*" in
  *agent-hook*) printf '%s\\n' "$(cat)" | tee -a {events} | {binary} "$@" ;;
  *) exec {binary} "$@" ;;
esac
"""


@dataclass
class Turn:
    """What happened between the user's prompt and the agent's last word."""

    hook_calls: int
    requests: int
    # How many of the requests had a reply of the hook in them.
    requests_with_reply: int


class Workspace:
    def __init__(self, client: Client, model: ScriptedModel, binary: Path, clients: Path) -> None:
        self.client = client
        self.model = model
        self.top = Path(tempfile.mkdtemp(prefix=f"trial-{client.name}-"))
        self.project = self.top / "project"
        self.home = self.top / "home"
        self.events = self.top / "events"
        self.wrapper = self.top / "bin/plan-doctor"
        # What the last command printed, on both streams.
        self.output = ""
        self.environment = ENVIRONMENT | {
            "HOME": str(self.home),
            "TMPDIR": str(self.top / "tmp"),
            "PATH": f"{self.wrapper.parent}:{clients}:/usr/bin:/bin",
        }

        (self.top / "tmp").mkdir()
        for path, text in PROJECT_FILES.items():
            write(self.project / path, text)
        for path, text in client.settings.items():
            write(self.home / path, text.replace("PROJECT", str(self.project)))
        write(self.home / ".gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
        write(self.wrapper, LOGGING_WRAPPER.format(events=self.events, binary=shlex.quote(str(binary))))
        self.wrapper.chmod(0o755)
        self.run("git init -q && git add -A && git commit -qm start")

    def run(self, line: str, *steps: Step, last_answer: str = "Done.") -> str:
        """Runs a command line that must succeed, while the model follows the steps. Returns its standard output."""
        self.model.follow(steps, last_answer)
        self.events.write_text("")
        done = subprocess.run(
            line,
            shell=True,
            cwd=self.project,
            env=self.environment,
            input=AGENT_PROMPT,
            text=True,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        self.output = done.stdout + done.stderr
        (self.top / "output").write_text(self.output)
        done.check_returncode()
        return done.stdout

    def init(self) -> None:
        self.run(f"plan-doctor init --agent {self.client.name} --yes && git add -A && git commit -qm hooks")

    def turn(self, *steps: Step, resume: bool = False) -> Turn:
        self.run(f"{self.client.start} {self.client.resume if resume else ''}", *steps)
        return Turn(
            hook_calls=self.events.read_text().count('"hook_event_name"'),
            requests=len(self.model.requests),
            requests_with_reply=sum(HOOK_REPLY in request for request in self.model.requests),
        )


Trial = Callable[[Workspace], None]
# Each trial, with the clients that it is run with.
Trials = dict[Trial, list[Client]]


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
