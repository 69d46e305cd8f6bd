"""The programs that host agents, and where each keeps its MCP servers and its rules."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from vault_memory.system import for_this_system
from vault_memory.system.packaged_apps import claude_app_data


class Files(NamedTuple):
    """Paths in a project, or of the user's: those start with a folder in braces, which `user_path` fills in."""

    settings: str | None = None
    rules: str | None = None
    rules_first: tuple[str, ...] = ()
    """Files of which the client reads the first that is there, and then no other."""


class AgentClient(NamedTuple):
    name: str
    folder: str
    """The folder that the client makes when it is first run."""
    program: str | None
    user: Files
    project: Files = Files()
    key: str = "mcpServers"
    url_key: str | None = "url"
    """The key of a server's URL in an entry. None if the client only starts programs."""
    url_mark: tuple[str, str] | None = None
    """The key and value that the client needs beside a URL."""
    typed: bool = False
    """Whether the entry of a program needs `"type": "stdio"`."""
    variable: str | None = "${{env:{}}}"
    """How an entry names an environment variable. None if it cannot."""
    sign_in: str = "open its MCP settings"
    """What the user does to sign in by OAuth."""
    syntax: str = "json"
    """`json`, `jsonc` or `toml`."""
    rules_header: str = ""
    """The frontmatter that makes the client load a rules file of ours for every request."""

    def is_installed(self) -> bool:
        traces = (self.folder, self.user.settings)
        return any(os.path.exists(user_path(trace)) for trace in traces if trace) or bool(
            self.program and shutil.which(self.program)
        )


_DESKTOP_SETTINGS = "claude_desktop_config.json"
_ZED_RULES = (".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md")

CLIENTS = {
    "claude-code": AgentClient(
        "Claude Code",
        "{claude}",
        "claude",
        Files("{claude_state}/.claude.json", "{claude}/rules/vault-memory.md"),
        Files(".mcp.json", ".claude/rules/vault-memory.md"),
        url_mark=("type", "http"),
        typed=True,
        variable="${{{}}}",
        sign_in="type /mcp",
    ),
    "claude-desktop": AgentClient(
        "Claude Desktop", "{desktop}", None, Files(f"{{desktop}}/{_DESKTOP_SETTINGS}"), url_key=None, variable=None
    ),
    "cursor": AgentClient(
        "Cursor",
        "{home}/.cursor",
        "cursor",
        Files("{home}/.cursor/mcp.json"),
        Files(".cursor/mcp.json", ".cursor/rules/vault-memory.mdc"),
        rules_header="---\nalwaysApply: true\n---\n",
    ),
    "vscode": AgentClient(
        "VS Code",
        "{apps}/Code",
        "code",
        Files("{apps}/Code/User/mcp.json", "{home}/.copilot/instructions/vault-memory.instructions.md"),
        Files(".vscode/mcp.json", ".github/instructions/vault-memory.instructions.md"),
        key="servers",
        url_mark=("type", "http"),
        typed=True,
        syntax="jsonc",
        rules_header='---\napplyTo: "**"\n---\n',
    ),
    "windsurf": AgentClient(
        "Windsurf",
        "{home}/.codeium/windsurf",
        "windsurf",
        Files("{home}/.codeium/windsurf/mcp_config.json", "{home}/.codeium/windsurf/memories/global_rules.md"),
        Files(None, ".windsurf/rules/vault-memory.md"),
        url_key="serverUrl",
        rules_header="---\ntrigger: always_on\n---\n",
    ),
    # Windsurf is now Devin Desktop, whose own agent shares the settings of the Devin CLI. Cascade keeps those above.
    "devin": AgentClient(
        "Devin",
        "{devin}",
        "devin",
        Files("{devin}/mcp_config.json", "{devin}/AGENTS.md"),
        Files(".devin/mcp_config.json", "AGENTS.md"),
        url_mark=("transport", "http"),
        variable=None,
        sign_in="run `devin mcp login vault-memory`",
    ),
    "zed": AgentClient(
        "Zed",
        "{zed}",
        "zed",
        Files("{zed}/settings.json", "{zed}/AGENTS.md"),
        Files(".zed/settings.json", "AGENTS.md", (*_ZED_RULES, "AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md")),
        key="context_servers",
        variable=None,
        syntax="jsonc",
    ),
    "codex": AgentClient(
        "Codex",
        "{codex}",
        "codex",
        Files("{codex}/config.toml", "{codex}/AGENTS.md", ("{codex}/AGENTS.override.md",)),
        Files(".codex/config.toml", "AGENTS.md", ("AGENTS.override.md",)),
        key="mcp_servers",
        sign_in="run `codex mcp login vault-memory`",
        syntax="toml",
    ),
    "gemini": AgentClient(
        "Gemini CLI",
        "{gemini}",
        "gemini",
        Files("{gemini}/settings.json", "{gemini}/GEMINI.md"),
        Files(".gemini/settings.json", "GEMINI.md"),
        url_mark=("type", "http"),
        variable="${{{}}}",
        sign_in="type /mcp auth vault-memory",
        syntax="jsonc",
    ),
}


def installed_clients() -> list[str]:
    return [key for key, client in CLIENTS.items() if client.is_installed()]


def user_path(template: str) -> Path:
    """Fills in the folder in braces, such as `{home}`, for this user and system."""
    home = Path.home()
    apps = for_this_system(
        windows=_folder("APPDATA", home / "AppData" / "Roaming"),
        macos=home / "Library" / "Application Support",
        linux=_folder("XDG_CONFIG_HOME", home / ".config"),
    )
    zed = for_this_system(windows=apps / "Zed", macos=home / ".config" / "zed", linux=apps / "zed")
    return Path(
        template.format(
            home=home,
            apps=apps,
            zed=zed,
            desktop=_desktop_folder(apps / "Claude"),
            devin=for_this_system(windows=apps, macos=home / ".config", linux=apps) / "devin",
            gemini=_folder("GEMINI_CLI_HOME", home) / ".gemini",
            claude=_folder("CLAUDE_CONFIG_DIR", home / ".claude"),
            claude_state=_folder("CLAUDE_CONFIG_DIR", home),
            codex=_folder("CODEX_HOME", home / ".codex"),
        )
    )


def _desktop_folder(usual: Path) -> Path:
    """As an MSIX package, Claude Desktop reads the usual settings only if it has none in its own folder."""
    folders = [*(folder / "Roaming" / "Claude" for folder in claude_app_data()), usual]
    return next((folder for folder in folders if os.path.isfile(folder / _DESKTOP_SETTINGS)), folders[0])


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
