"""Well-known software by name. A name is a tool or a library, never both, so that it has one spelling."""

from vault_memory.memory.inference.ordinary import words

TOOLS = words(
    "postgres mysql mariadb sqlite mongodb redis memcached cassandra dynamodb clickhouse duckdb bigquery cockroachdb",
    "elasticsearch opensearch solr meilisearch neo4j kafka rabbitmq nats sqs s3 minio etcd pgbouncer psql",
    "docker podman kubernetes kubectl helm kustomize terraform pulumi ansible nginx haproxy traefik systemd",
    "aws gcp azure heroku vercel netlify cloudflare supabase firebase github gitlab bitbucket jenkins circleci argocd",
    "grafana prometheus datadog sentry kibana opentelemetry pagerduty jira figma auth0 keycloak twilio",
    "git npm npx pnpm yarn deno pip pipx pipenv uv conda cargo rustup gradle maven bazel cmake dotnet homebrew",
    "webpack vite esbuild rollup turborepo eslint biome ruff flake8 pylint mypy pyright isort rubocop clippy",
    "pytest tox jest vitest mocha rspec junit playwright cypress selenium storybook alembic flyway liquibase dbt",
    "vim neovim emacs vscode intellij pycharm xcode tmux zsh bash powershell curl wget jq ripgrep ffmpeg gdb",
    "python typescript javascript java kotlin scala php perl haskell elixir erlang graphql grpc protobuf airflow",
)
LIBRARIES = words(
    "django flask fastapi starlette sqlalchemy pydantic celery numpy pandas polars scipy matplotlib pytorch",
    "tensorflow scikit-learn httpx aiohttp boto3 jinja uvicorn gunicorn langchain",
    "vue svelte angular nextjs nuxt nestjs fastify redux zustand tailwind jquery lodash axios zod prisma drizzle",
    "typeorm sequelize mongoose htmx trpc rxjs laravel symfony sidekiq hibernate tokio serde axum actix",
)
ALSO_WORDS = {
    **dict.fromkeys(words("Go Rust Ruby Swift Node Bun Poetry Black Prettier Slack Stripe Snowflake Spark"), "tool"),
    **dict.fromkeys(words("React Express Rails Spring Flutter Electron Bootstrap"), "library"),
}
"""Names that are ordinary words too. They count only with a capital that a sentence would not give them anyway."""

ALIASES = {
    "postgresql": "postgres",
    "mongo": "mongodb",
    "k8s": "kubernetes",
    "sqlite3": "sqlite",
    "python3": "python",
    "node.js": "node",
    "nodejs": "node",
    "golang": "go",
    "nvim": "neovim",
    "pip3": "pip",
    "mvn": "maven",
    "next.js": "nextjs",
    "nuxt.js": "nuxt",
    "nest.js": "nestjs",
    "vue.js": "vue",
    "vuejs": "vue",
    "react.js": "react",
    "reactjs": "react",
    "express.js": "express",
    "tailwindcss": "tailwind",
    "sklearn": "scikit-learn",
    "jinja2": "jinja",
    "three.js": "three",
    "d3.js": "d3",
    "chart.js": "chartjs",
    "moment.js": "moment",
    "mermaid.js": "mermaid",
    "pdf.js": "pdfjs",
    "ember.js": "ember",
}

SUBCOMMANDS = {
    "git": words(
        "add bisect blame checkout cherry-pick clean clone commit diff fetch log merge pull push rebase reset",
        "restore revert stash status switch tag worktree",
    ),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), words("add audit build ci dev install lint publish run test")),
    **dict.fromkeys(("pip", "uv", "poetry", "conda"), words("add freeze install lock run sync uninstall")),
    **dict.fromkeys(("docker", "podman"), words("build compose exec logs ps pull push run")),
    **dict.fromkeys(("cargo", "dotnet"), words("bench build check clippy fmt publish run test")),
    "kubectl": words("apply delete describe exec get logs port-forward rollout scale"),
    "terraform": words("apply destroy fmt import init plan"),
    "helm": words("install rollback template upgrade"),
    "alembic": words("downgrade revision upgrade"),
    "prisma": words("generate migrate"),
    "go": words("fmt generate mod vet"),
}
"""What makes a command of a program's name, even in prose."""

RUNNERS = words("make just go gh rake rails mix bundle composer brew apt npx systemctl") | SUBCOMMANDS.keys()
"""The programs whose next word says what a command does."""

_TYPES = dict.fromkeys(TOOLS, "tool") | dict.fromkeys(LIBRARIES, "library")
_ALL_TYPES = _TYPES | {name.lower(): kind for name, kind in ALSO_WORDS.items()}


def software_named(word: str, *, surely: bool = False) -> str | None:
    """The entity, if the word names known software. `surely` if its place shows that it is no ordinary word."""
    name = word.lower()
    if name in ALIASES:
        return f"{_ALL_TYPES.get(ALIASES[name], 'library')}:{ALIASES[name]}"
    kind = (_ALL_TYPES if surely else _TYPES).get(name)
    return kind and f"{kind}:{name}"
