"""The commands by the job that a person comes with. Each has a summary and examples that work in the starter vault.

An overview shows a command's first example beside its summary, so together they must fit one line.
"""

JOBS: dict[str, dict[str, tuple[str, ...]]] = {
    "Get started": {
        "init": ("Make a vault.", "init ~/notes"),
        "serve": ("Open the vault in the browser.", "serve", "serve --port 8800 --no-browser"),
        "mcp-install": ("Connect your agents to the vault.", "mcp-install", "mcp-install --ide cursor --dry-run"),
        "import": ("Bring in chats, rules or notes.", "import CLAUDE.md", "import CLAUDE.md --dry-run"),
        "completion": ("Print the script for the Tab key.", "completion zsh"),
        "help": ("Explain a command.", "help search", "help token create"),
    },
    "Find and read notes": {
        "search": (
            "Find notes by words or meaning.",
            "search how do I undo",
            "search agent --folder /Guides --limit 3",
            "search '#example' --properties status=active",
        ),
        "read": ("Print a note, or one section.", 'read "Writing notes#Links"', "read /Journal/Log --version 1"),
        "list": (
            "List a folder's notes.",
            "list /Guides",
            "list --recursive --properties 'priority>2' --fields status",
            "list --trash",
        ),
        "index": ("Map folders, tags and properties.", "index"),
        "tags": ("List the tags, commonest first.", "tags"),
        "links": ("Show the links to and from a note.", 'links "Start here"'),
        "query": (
            "Run a Dataview query or a base.",
            "query 'LIST FROM #example'",
            "query 'TABLE status, priority FROM \"Projects\"' --format csv",
        ),
        "tasks": ("List the tasks of all notes.", "tasks", "tasks agent --folder /Projects --status all"),
        "kg": ("Query the notes as a graph.",),
    },
    "Write and organise notes": {
        "write": (
            "Make or replace a note.",
            "write /Ideas < ideas.md",
            "write /Books/Dune --content 'Spice and sand.' --tags book --metadata status=reading",
            "write /Journal/Log --content '- Fired the kiln' --merge-strategy append",
        ),
        "edit": (
            "Change one part of a note.",
            "edit /Ideas --tags draft",
            "edit /Books/Dune --metadata status=read --metadata rating=5",
            "edit /Books/Dune --old-text sand --new-text worms",
        ),
        "daily": ("Add to a daily note, or read it.", "daily --content '- Call Ann'", "daily today"),
        "tick": ("Tick a task that `tasks` listed.", 'tick "/Projects/Set up the vault" 17 --base-version 1'),
        "move": ("Move or rename, and mend the links.", "move /Ideas /Archive/", "move /Archive/Ideas /Plans"),
        "delete": ("Move a note to the trash.", "delete /Plans"),
        "bulk-edit": (
            "Make one edit to many notes.",
            "bulk-edit --rename-tag book=novel",
            "bulk-edit --folder /Books --metadata shelf=study --dry-run",
        ),
        "batch": ("Make several changes as one.", "batch < steps.json"),
    },
    "Review and take back changes": {
        "changes": ("List who changed which notes.", "changes --since 2h"),
        "history": ("List a note's versions.", "history /Journal/Log", "history /Journal/Log --diff-from 1"),
        "restore": ("Bring back a note or a version.", "restore /Plans", "restore /Journal/Log --version 1"),
        "undo": ("Take back a change.", "undo CHANGE_ID", "undo --agent AGENT --since 2h --dry-run"),
        "journal": ("See the record of every change.",),
        "verify": ("Check that the journal is whole.", "verify"),
    },
    "Remember and recall": {
        "add": (
            "Remember a fact, rule or decision.",
            "add We deploy on Tuesdays",
            "add 'Never force a push' --kind constraint --always",
        ),
        "recall": ("Find the memories on a question.", "recall when do we deploy"),
        "context": (
            "Gather what a task needs to know.",
            "context plan the release",
            "context deploy --token-budget 500",
        ),
        "recent": ("List the newest memories.", "recent --kind constraint"),
        "explain": ("Show a memory's versions.", "explain MEMORY_ID"),
        "feedback": ("Say which memories helped.", "feedback MEMORY_ID --helpful"),
        "update": ("Correct a memory.", "update MEMORY_ID Deploy daily"),
        "forget": ("Move a memory to the trash.", "forget MEMORY_ID"),
        "extract": ("Propose memories from a text.", "extract meeting.txt"),
        "export": ("Write the memories to one file.", "export MEMORY.md"),
    },
    "Work with agents": {
        "hooks": ("Have Claude Code recall and record.",),
        "mcp": ("Serve MCP to one agent.", "mcp --read-only"),
        "episode": ("Record tasks, and find past ones.",),
        "session": ("Keep working memory for one task.",),
        "skill": ("Share skills, with their versions.",),
    },
    "Share with a team": {
        "sync": ("Share the vault through git.", "sync --setup GIT_URL", "sync"),
        "token": ("Let programs in over HTTP.",),
        "agent": ("Register agents and their keys.",),
        "webhook": ("Post changes to other programs.",),
        "branch": ("Try changes in a child vault.",),
        "parent": ("Search other vaults too.",),
    },
    "Look after the vault": {
        "status": ("Show the state of the indexes.", "status"),
        "doctor": ("Find broken links and other faults.", "doctor"),
        "reindex": ("Rebuild the indexes.", "reindex"),
        "backup": ("Archive the notes and their history.", "backup notes.tar.gz"),
        "restore-backup": ("Restore such an archive.", "restore-backup notes.tar.gz --vault ~/restored"),
        "stop": ("Stop the vault's process.", "stop"),
    },
}
"""By job and command: the summary, then the examples. A command with subcommands has its examples below."""

SUBCOMMANDS: dict[str, dict[str, tuple[str, ...]]] = {
    "kg": {"query": ("Run read-only SPARQL.", "kg query 'SELECT ?text WHERE { ?memory mem:content ?text }'")},
    "journal": {
        "list": ("List who changed what, in order.", "journal list --since today"),
        "head": ("Print the last entry and its hash.", "journal head"),
    },
    "hooks": {
        "install": ("Add the hooks to Claude Code.", "hooks install", "hooks install --project . --dry-run"),
        "uninstall": ("Take the hooks out again.", "hooks uninstall"),
    },
    "episode": {
        "list": ("List the episodes, newest first.", "episode list"),
        "capture": (
            "Record a finished task.",
            "episode capture Fix the login test --summary 'Froze the clock' --outcome success",
        ),
        "recall": ("Find past tasks like this one.", "episode recall flaky login test"),
        "show": ("Show an episode with its diff.", "episode show EPISODE_ID"),
        "import": ("Make episodes of past sessions.", "episode import"),
        "ingest": ("Make episodes of one transcript.", "episode ingest --transcript session.jsonl"),
        "stats": ("Count the episodes and their votes.", "episode stats"),
        "propagate": ("Give credit for outcomes now.", "episode propagate"),
        "prune": ("Trash old episodes that never helped.", "episode prune"),
        "skills": ("Copy out the skills for episodes.", "episode skills .agents/skills"),
    },
    "session": {
        "start": ("Start or resume a session.", "session start --session-id login"),
        "add": ("Add an item to a session.", "session add login It fails at noon"),
        "get": ("Print a session's items.", "session get login"),
        "clear": ("Empty a session.", "session clear login"),
    },
    "skill": {
        "list": ("List the skills by name.", "skill list"),
        "upload": ("Add a skill, or a new version.", "skill upload < SKILL.md"),
        "search": ("Find the skills for a task.", "skill search firing a kiln"),
        "read": ("Print a skill.", "skill read fire-kiln"),
        "versions": ("List a skill's versions.", "skill versions fire-kiln"),
        "deprecate": ("Mark a skill as outdated.", "skill deprecate fire-kiln --reason 'The kiln was replaced'"),
        "revoke": ("Mark a skill as unsafe, for good.", "skill revoke fire-kiln --reason 'It overheats'"),
    },
    "token": {
        "create": (
            "Make a token, which is shown once.",
            "token create laptop",
            "token create site --role read --folder /Guides",
        ),
        "list": ("List the tokens by name.", "token list"),
        "revoke": ("Revoke a token at once.", "token revoke laptop"),
    },
    "agent": {
        "list": ("List the agents and their activity.", "agent list"),
        "upsert": ("Register an agent, or change it.", "agent upsert bot --owner Studio"),
        "get": ("Show an agent and its keys.", "agent get bot"),
        "add-key": ("Trust a public key.", "agent add-key bot < public.pem"),
        "revoke-key": ("Refuse a key's signatures, for good.", "agent revoke-key bot KEY_ID"),
        "disable": ("Refuse an agent's tokens and keys.", "agent disable bot"),
    },
    "webhook": {
        "list": ("List the webhooks and deliveries.", "webhook list"),
        "register": ("Have changes posted to a URL.", "webhook register WEBHOOK_URL --events document.created"),
        "delete": ("Delete a webhook.", "webhook delete WEBHOOK_ID"),
    },
    "branch": {
        "create": ("Make an empty child of this vault.", "branch create ~/trial"),
        "list": ("List the branches and the parents.", "branch list"),
        "merge": ("Fold a branch into its parent.", "branch merge ~/trial"),
    },
    "parent": {
        "add": ("Search another vault too.", "parent add ~/notes"),
        "remove": ("Stop searching that vault.", "parent remove ~/notes"),
    },
}

ALIASES = {"ls": "list", "cat": "read", "rm": "delete", "mv": "move", "find": "search", "grep": "search"}
"""Each runs the command on the right."""

OTHER_WORDS = {
    **dict.fromkeys(("new", "create", "touch", "append", "save", "put", "mkdir"), "write"),
    **dict.fromkeys(("show", "get", "view", "print"), "read"),
    **dict.fromkeys(("open", "start", "web", "ui", "run"), "serve"),
    **dict.fromkeys(("remove", "trash"), "delete"),
    **dict.fromkeys(("todo", "todos"), "tasks"),
    **dict.fromkeys(("pull", "push"), "sync"),
    **dict.fromkeys(("tree", "folders", "properties"), "index"),
    **dict.fromkeys(("install", "setup", "connect"), "mcp-install"),
    "ask": "context",
    "backlinks": "links",
    "check": "doctor",
    "diff": "history",
    "done": "tick",
    "log": "changes",
    "remember": "add",
    "memories": "recent",
    "rename": "move",
    "revert": "undo",
    "set": "edit",
    "today": "daily",
    "version": "--version",
}
"""For each of these guesses, the command on the right is suggested."""
