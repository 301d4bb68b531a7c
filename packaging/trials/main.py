"""Picks the trials, and runs each in a workspace of its own. Start it with `run`."""

import argparse
import shutil
import socket
import subprocess
import sys
import traceback
from pathlib import Path

import hook_trials
import install_trials
import review_trials
from model import ScriptedModel
from workspace import Trial, Workspace

TRIALS = hook_trials.TRIALS | review_trials.TRIALS | install_trials.TRIALS


def passes(trial: Trial, workspace: Workspace) -> bool:
    try:
        trial(workspace)
    except (AssertionError, subprocess.SubprocessError):
        traceback.print_exc(limit=-2)
        (workspace.top / "requests").write_text("\n".join(workspace.model.requests))
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="packaging/trials/run")
    parser.add_argument("binary", type=Path)
    parser.add_argument("clients", type=Path)
    parser.add_argument("words", nargs="*")
    arguments = parser.parse_args()

    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        parser.error("the clients may run only where there is no network but loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = ScriptedModel()

    passed = 0
    failed = 0
    for trial, clients in TRIALS.items():
        for client in clients:
            name = f"{client.name} {trial.__name__}"
            if not all(word in name for word in arguments.words):
                continue
            workspace = Workspace(client, model, arguments.binary.resolve(), arguments.clients.resolve())
            if passes(trial, workspace):
                passed += 1
                print(f"ok    {name}", flush=True)
                shutil.rmtree(workspace.top)
            else:
                failed += 1
                print(f"FAIL  {name}; see {workspace.top}", flush=True)
    if passed + failed == 0:
        parser.error("no trial has all those words in its name")
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
