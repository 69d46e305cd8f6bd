set positional-arguments

# Serve a vault: `just serve --vault ~/notes`
serve *arguments:
    uv run vault-memory serve "$@"

# Run the tests
test *arguments:
    uv run pytest "$@"

# Run the tests on a Windows Python under Wine, as docs/platforms.md describes
test-windows *arguments:
    uv run python -m tests.wine "$@"

# Check style, types and layers
check:
    uv run ruff check
    uv run ruff format --check
    uv run mypy
    uv run lint-imports

# Rewrite the files that are made from the operation table
generate:
    uv run python tests/generate.py

# Build the bundle for Claude Desktop, in dist/
bundle:
    uv run python -m bundle.build

# Measure, as docs/performance.md describes: `just bench speed VAULT`
bench *arguments:
    uv run python -m tests.benchmarks "$@"

# Open a vault's pages in Chromium and name what is not drawn: `just survey VAULT --sample 300`
survey *arguments:
    uv run python -m tests.web.survey "$@"

# Record this version's public surface and stored formats, which every later one must honour
release:
    uv run python -m tests.compatibility

# Twenty clones that make 5,000 changes, go offline and are killed
team seed="1":
    uv run python -m tests.sync.simulation --seed "$1"

# Sync over SSH and HTTPS, with 100 dropped connections each
remotes seed="1":
    REMOTE_SEED="$1" REMOTE_DROPS=100 uv run pytest tests/sync/test_remotes.py

# Kill the owner again and again under a connected MCP client
kills count="2000" seed="1":
    uv run python -m tests.crashes --kills "$1" --seed "$2"

# Cut the power at every point of a seeded workload, and open the vault on what is left. It needs Linux
power-loss seed="1":
    uv run python -m tests.crashes.power_loss "$1"

# Make each call of a seeded workload fail with a full disk, an I/O error and no permission. It needs Linux
faults seed="1":
    uv run python -m tests.crashes.faults "$1"
