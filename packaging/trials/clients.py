"""How to start each client, point it at the scripted model, and call its tools."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from model import URL, ToolCall

ENVIRONMENT = {
    "ANTHROPIC_API_KEY": "made-up",
    "OPENAI_API_KEY": "made-up",
    "GEMINI_API_KEY": "made-up",
    "ANTHROPIC_BASE_URL": URL,
    "GOOGLE_GEMINI_BASE_URL": URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_TELEMETRY": "1",
    "DISABLE_AUTOUPDATER": "1",
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
}


@dataclass
class Client:
    name: str
    # The call that runs a command line.
    shell: Callable[[str], ToolCall]
    # The call that writes a file at a path.
    write: Callable[[str], ToolCall]
    # The command for one turn, with the prompt on standard input.
    start: str = ""
    # What follows `start` to continue the last session.
    resume: str = ""
    # The command that installs our plugin or extension, when run in this checkout.
    install: str = ""
    # The files in the home directory, in which PROJECT stands for the project's path.
    settings: dict[str, str] = field(default_factory=dict)


CLAUDE = Client(
    name="claude",
    shell=lambda line: ToolCall("Bash", {"command": line}),
    write=lambda path: ToolCall("Write", {"file_path": path, "content": "x"}),
    start="claude -p --permission-mode dontAsk --allowedTools Bash --output-format stream-json --verbose",
    resume="--continue",
    install="claude plugin marketplace add ./ && claude plugin install plan-doctor@plan-doctor",
)

CODEX_CONFIG = f"""
model = "mock"
model_provider = "mock"
model_providers.mock = {{ name = "mock", base_url = "{URL}/v1", env_key = "OPENAI_API_KEY" }}
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.apps = false
projects."PROJECT".trust_level = "trusted"
"""

CODEX = Client(
    name="codex",
    shell=lambda line: ToolCall("exec_command", {"cmd": line}),
    write=lambda path: ToolCall(
        "exec_command", {"cmd": f"apply_patch <<E\n*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\nE"}
    ),
    # Codex skips a hook that nobody has trusted, without a word.
    start="codex exec --sandbox workspace-write --dangerously-bypass-hook-trust",
    resume="resume --last -",
    install="codex plugin marketplace add ./ && codex plugin add plan-doctor@plan-doctor",
    settings={".codex/config.toml": CODEX_CONFIG},
)

GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    # With no model named, it first asks one which to use.
    "model": {"name": "gemini-2.5-pro"},
}

GEMINI = Client(
    name="gemini",
    shell=lambda line: ToolCall("run_shell_command", {"command": line}),
    write=lambda path: ToolCall("write_file", {"file_path": path, "content": "x"}),
    start="gemini --allowed-tools run_shell_command",
    resume="--resume latest",
    install="yes | gemini extensions install ./packaging/gemini",
    settings={
        ".gemini/settings.json": json.dumps(GEMINI_SETTINGS),
        ".gemini/trustedFolders.json": '{"PROJECT": "TRUST_FOLDER"}',
    },
)

OPENCODE_SETTINGS = {
    "model": "anthropic/claude-sonnet-4-5",
    "enabled_providers": ["anthropic"],
    "provider": {"anthropic": {"options": {"baseURL": f"{URL}/v1"}}},
    "autoupdate": False,
    "share": "disabled",
}

# It only reviews, as it has no hook.
OPENCODE = Client(
    name="opencode",
    shell=lambda line: ToolCall("bash", {"command": line, "description": "x"}),
    write=lambda path: ToolCall("write", {"filePath": path, "content": "x"}),
    settings={".config/opencode/opencode.json": json.dumps(OPENCODE_SETTINGS)},
)

HOOKED = [CLAUDE, CODEX, GEMINI]
