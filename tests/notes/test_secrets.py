"""Every credential here is put together at run time, so that no scanner finds one in the repository."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.notes.secrets import Secret, find_secrets, redact, redact_values

BASE62 = string.ascii_letters + string.digits


def noise(length, alphabet=BASE62, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def marker(edge, sort="RSA "):
    return f"-----{edge} {sort}" + "PRIVATE " + "KEY-----"


KEY_LINES = [noise(64, seed=seed) for seed in range(3)] + [noise(10) + "=="]
WEAK = "hunter" + "2"
SHAPED = [
    ("AWS access key", "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")),
    ("AWS access key", "AS" + "IA" + "7" + noise(15, string.ascii_uppercase)),
    ("OpenAI key", "sk" + "-" + noise(48)),
    ("OpenAI key", "sk" + "-proj-" + noise(60) + "_-" + noise(60)),
    ("Anthropic key", "sk" + "-ant-api03-" + noise(95)),
    *[("GitHub token", f"gh{letter}_" + noise(36)) for letter in "pousr"],
    ("GitHub token", "github" + "_pat_" + noise(22) + "_" + noise(59)),
    ("GitLab token", "gl" + "pat-" + noise(20)),
    ("Fluree key", "flk" + "_" + noise(32)),
    ("vault-memory token", "mem" + "_" + noise(64, "0123456789abcdef")),
    ("Slack token", "xo" + "xb-" + noise(12, string.digits) + "-" + noise(24)),
    ("Stripe key", "sk" + "_live_" + noise(24)),
    ("webhook secret", "wh" + "sec_" + noise(32)),
    ("Google key", "AI" + "za" + noise(35)),
    ("JWT", ".".join(["ey" + "J" + noise(33), "ey" + "J" + noise(50), noise(43)])),
    ("private key", "\n".join([marker("BEGIN"), *KEY_LINES, marker("END")])),
    ("private key", "\\n".join([marker("BEGIN", ""), *KEY_LINES, marker("END", "")])),
    ("private key", " ".join([marker("BEGIN", "OPENSSH "), *KEY_LINES, marker("END", "OPENSSH ")])),
    ("private key", "\r\n> ".join([marker("BEGIN"), "Proc-Type: 4,ENCRYPTED", "", *KEY_LINES, marker("END")])),
    ("private key", "\n".join([marker("BEGIN", "EC "), *KEY_LINES[:2]])),
]
NAMED = [
    *(
        ("password", command, "Zq8vLm2xKp9A")
        for command in (
            "mysql -u root -p@ shop",
            "curl -s -u admin:@ localhost",
            'curl -H "Cookie: session=@" localhost',
            "docker login -u ann -p '@'",
            "redis-cli -a @ ping",
            "sshpass -p @ ssh host",
        )
    ),
    ("credentials in a URL", "https://ann:@\0host.example/a", "ab/cd99"),
    ("credentials in a URL", "postgres://ann:@\0db/shop", "p\0ss/w0rd"),
    ("credentials in a URL", "https://ann:@\0registry.example/left-pad\0v1", "abcd99"),
    ("API key", "api_key=@", "abcdef"),
    ("password", "password=@", WEAK),
    ("password", "export DB_PASSWORD=@\nDB_HOST=db", "swordfish"),
    ("password", "POSTGRES_PASSWORD: @", "swordfish"),
    ("password", "db:\n  password: @ # staging", WEAK),
    ("password", '{"password": "@", "user": "ann"}', "correct horse battery staple"),
    ("password", '{\\"password\\": \\"@\\"}', WEAK),
    ("password", "connect(password='@')", "swordfish"),
    ("password", 'password = "@"', 'ab\\"cd9'),
    ("password", "mysql --password @ --host db", WEAK),
    ("password", "mysql --password=@ shop", "Tr0ub4dor&3"),
    ("password", "Server=db;Uid=ann;Pwd=@;Database=shop", WEAK),
    ("password", "The staging password is @.", WEAK),
    ("password", "**Password:** `@`", WEAK),
    ("password", "İİ 密码 password: @", "pä55wörd!"),
    ("password", "db:\n  password: @\n  user: ann", "swordfish"),
    ("password", "password=@", "{k9!" + noise(8)),
    ("password", "password=@", "пароль123"),
    ("AWS secret key", "aws configure set aws_secret_access_key @", noise(40)),
    ("API key", "[![map](https://example.com/?api_key=@)](https://example.com)", noise(20)),
    ("API key", "api_key=@", noise(12)),
    ("API key", "GET /v1?apikey=@&page=2", noise(32, "0123456789abcdef")),
    ("API key", "curl -H 'X-Api-Key: @'", noise(24)),
    ("API key", "API key: @", noise(24)),
    ("API key", 'api_key: str = "@"', noise(24)),
    ("AWS secret key", "aws_secret_access_key = @", noise(20) + "/+" + noise(18)),
    ("AWS secret key", '"SecretAccessKey": "@"', "/" + noise(39)),
    ("secret", "client_secret: @", noise(30)),
    ("token", "NPM_TOKEN=@", noise(36)),
    ("key", "AccountKey=@;EndpointSuffix=example.com", noise(86) + "=="),
    ("bearer token", "Authorization: Bearer @", "abc" + "123"),
    ("bearer token", "send bearer @.", noise(30)),
    ("credentials in a header", "Authorization: Basic @", noise(22) + "=="),
    ("credentials in a URL", "postgres://ann:@\0db.example.com:5432/shop", "swordfish"),
    ("credentials in a URL", "redis://:@\0localhost", "p@ss:w0rd#1"),
    ("credentials in a URL", "https://@\0example.com/repo.git", noise(40, "0123456789abcdef")),
]
ORDINARY = [
    "mysql -u root -p shop -P3306; curl -u ann:$TOKEN x; the login page needs mkdir -p build/out",
    "http://localhost:8080/left-pad@v1 and http://host:port/users/ann@example",
    "the password policy",
    "password: required",
    "Password: at least 12 characters",
    "The password is hashed. The password is case-sensitive, and the API key is read-only.",
    "password: argon2id",
    "password: 1Password",
    "password: [[Team logins 2024]]",
    "password: 至少8个字符",
    '"password": "Must be at least 8 characters"',
    "password=None",
    "password: rotated",
    "Reset the password: tomorrow",
    "secret = secrets.token_hex(32); password = parts[1]; token: AccessTokenT",
    "password: str",
    "connect(password=password, api_key=settings.api_key, token=get_token())",
    "if password == other_password1:",
    "Bearer tokens are hashed",
    "Authorization: Bearer <token>",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer YOUR_API_KEY",
    "api_key=<your-key>",
    "api_key=your-api-key-here",
    "API_KEY=${API_KEY}",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "OPENAI_API_KEY=sk-...",
    'api_key = os.environ["X"]',
    'api_key=os.getenv("X")',
    "apiKey: process.env.OPENAI_API_KEY,",
    "password=********",
    "password=[REDACTED]",
    "DB_PASSWORD=\nDB_HOST=db1.example.com",
    "DB_PASSWORD=/run/secrets/db",
    "max_tokens=4096 and token: 123456",
    "next_page_token=" + noise(30),
    "ghp_" + "x" * 36,
    "sk-learn-compatible-estimators-2024 and a task-" + noise(30),
    "mem_cache and flk_configuration_file",
    "postgres://user:password@localhost/db and https://user:${PASS}@example.com",
    "ssh://git@example.com/repo and http://localhost:8080/@ann and http://localhost:8080?to=ann@example.com",
    f"A key file starts with {marker('BEGIN')} and ends with {marker('END')}.",
    "commit " + noise(40, "0123456789abcdef"),
]


@pytest.mark.parametrize(("kind", "value"), SHAPED, ids=[kind for kind, _ in SHAPED])
@pytest.mark.parametrize("around", ["@", "Use @, then rest.", "鍵は@です", '{"log": "a\\n@"}', "api_key=`@`"])
def test_a_credential_is_known_by_its_shape(kind, value, around):
    text, start = around.replace("@", value), around.index("@")
    assert find_secrets(text) == [Secret(kind, start, start + len(value))]
    assert redact(text) == (around.replace("@", "[REDACTED]"), [kind])


@pytest.mark.parametrize(("kind", "around", "value"), NAMED, ids=range(len(NAMED)))
def test_a_credential_is_known_by_its_place(kind, around, value):
    def filled(value):
        return around.replace("@", value).replace("\0", "@")

    assert redact(filled(value)) == (filled("[REDACTED]"), [kind])


@pytest.mark.parametrize("text", ORDINARY, ids=range(len(ORDINARY)))
def test_ordinary_text_is_untouched(text):
    assert redact(text) == (text, [])


def test_a_key_that_is_cut_off_goes_and_the_prose_after_it_stays():
    text = "\n".join([marker("BEGIN"), KEY_LINES[0], KEY_LINES[1][:9], "", "Rotate it soon."])
    assert redact(text) == ("[REDACTED]\n\nRotate it soon.", ["private key"])


def test_an_unnamed_aws_secret_key_is_known_by_the_id_before_it():
    assert redact(f"ann,{SHAPED[0][1]},{noise(40)}\n")[0] == "ann,[REDACTED],[REDACTED]\n"


def test_each_kind_is_named_once():
    text = f"password={WEAK} {SHAPED[0][1]} password={WEAK}"
    assert redact(text) == ("password=[REDACTED] [REDACTED] password=[REDACTED]", ["password", "AWS access key"])


def test_nested_data_is_copied_without_its_secrets():
    first, second = SHAPED[5][1], SHAPED[6][1]
    data = {
        "db": {"Password": WEAK, "port": 5432},
        "apiKey": [noise(20)],
        first: 1,
        second: (f"a {first}", None),
    }
    clean, kinds = redact_values(data)
    assert clean == {
        "db": {"Password": "[REDACTED]", "port": 5432},
        "apiKey": ["[REDACTED]"],
        "[REDACTED]": 1,
        "[REDACTED] 3": ["a [REDACTED]", None],
    }
    assert kinds == ["password", "API key", "GitHub token"]
    assert data["db"]["Password"] == WEAK
    assert redact_values(clean) == (clean, [])


def test_ordinary_data_is_untouched():
    data = {"password": "required", "secret": True, "token": "word", "tokens": 12000, "api_key": "${KEY}", 3: 0.5}
    assert redact_values(data) == (data, [])


PIECES = [value for _, value in SHAPED] + ORDINARY + ["password", "token", "Bearer ", "://", WEAK, *"=:@\"' \n\\İ"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=8).map("".join))
def test_spans_are_in_order_and_redacting_twice_changes_nothing(text):
    edges = [edge for secret in find_secrets(text) for edge in secret[1:]]
    assert edges == sorted(edges)
    clean, kinds = redact(text)
    assert bool(kinds) == bool(edges) == (clean != text)
    assert redact(clean) == (clean, [])
