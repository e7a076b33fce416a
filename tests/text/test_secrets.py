"""Every key here is fake, and assembled at run time so that no scanner flags this file."""

import json
import random
import re
import string
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hindlog.text import secret_rules
from hindlog.text.placeholders import PLACEHOLDER, reveal
from hindlog.text.secret_rules import CONTEXT_RULES, SHAPE_RULES
from hindlog.text.secrets import Masker

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(length + 1000 * seed).choices(alphabet, k=length))


def masked(text):
    return Masker(b"salt").mask_text(text)


def secrets_in(text):
    masker = Masker(b"salt")
    assert reveal(masker.mask_text(text), masker.found) == text
    return list(masker.found.values())


KEYS = [
    ("api-key", "sk-" + noise(32, HEX)),
    ("api-key", "sk-" + "proj-" + noise(60) + "_" + noise(40)),
    ("api-key", "gsk_" + noise(52)),
    ("anthropic-key", "sk-" + "ant-api03-" + noise(95)),
    ("github-token", "ghp_" + noise(36)),
    ("github-token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("gitlab-token", "glpat-" + noise(20)),
    ("aws-key-id", "AKIA" + noise(16, string.ascii_uppercase)),
    ("google-key", "AIza" + noise(35)),
    ("slack-token", "xoxb-" + noise(12, string.digits) + "-" + noise(24)),
    ("stripe-key", "sk_live_" + noise(24)),
    ("npm-token", "npm_" + noise(36)),
    ("pypi-token", "pypi-Ag" + noise(90)),
    ("huggingface-token", "hf_" + noise(34, string.ascii_letters)),
    ("aliyun-key-id", "LTAI" + noise(20)),
    ("tencent-key-id", "AKID" + noise(32)),
    ("jwt", ".".join(["eyJ" + noise(30), "eyJ" + noise(60), noise(43)])),
]
PASSWORD = "hunter" + "2x"
TOKEN = noise(32)
IN_CONTEXT = [
    *(
        (template, PASSWORD)
        for template in [
            "DB_PASSWORD=§",
            "export db_pass='§'",
            "password: §\nuser: ann",
            'PassWord = "§"',
            'password: str = "§"',
            '{"api_key": "§"}',
            r"{\"clientSecret\":\"§\"}",
            "config['passwd'] = '§'",
            "connect(user='ann', password='§')",
            "<password>§</password>",
            "**Password:** §",
            "The password is §.",
            "Server=db;Pwd=§;Database=shop",
            "postgres://ann:§@db.example/shop",
            "redis://:§@localhost",
            "https://example.org/?password=§&page=2",
            "login --password § --verbose",
            "login --password=§",
            "mysql -u root -p§ shop",
            "curl -s -u ann:§ https://example.org",
            "CREATE USER ann IDENTIFIED BY '§';",
            "密码：§，别告诉别人",
            "数据库密码是 §",
            "密码改成§了",
            "我的password是§",
        ]
    ),
    *(
        (template, TOKEN)
        for template in [
            "Authorization: Bearer §",
            '{"authorization": "Basic §"}',
            "-H 'X-Api-Key: §'",
            "const accessToken = `§`;",
            "SECRET_KEY = '§'",
            "ENCRYPTION_KEY=§",
            "signing_key: §",
            "https://example.org/?access_token=§&page=2",
            "https://hooks.slack.com/services/T01/B02/§",
            "deploy --token §",
        ]
    ),
    ("aws_secret_access_key = §", noise(19) + "/" + noise(20)),
    ("API_KEY=§", noise(32, HEX) + "." + noise(16)),
    ("DB_PASSWORD=§", "p@ss&w0rd!"),
    ("DB_PASSWORD=§", "swordfish"),
    ("DB_PASSWORD=§", "ab(c#d9"),
    ("SECRET_KEY = '§'", "a$(b3!x{9" + noise(30)),
    ("db:\n  password: §\n", "swordfish"),
    ("login --password §", "swordfish"),
    ('PASSPHRASE="§"', "correct horse battery"),
    ("mysql://ann:§@db/shop", "p@ss:w0rd"),
    ('{"password": "§"}', r"a\"b\\c密1"),
]
HARMLESS = [
    "password = get_password()",
    "password = form.password1",
    "password=password2",
    "password: SecretStr",
    "password=s3_password",
    "first_pass = 1000",
    'print(f"password={password!r}")',
    "/etc/passwd:12:root",
    '"password": "请输入6位密码"',
    "密码：8-20位",
    f'cache_key = "{noise(40, HEX)}"',
    "password: string;",
    "password: required",
    "if password == other1:",
    'input("Password: ").strip("x1234")',
    "token = self.token",
    "token = tokens[0]",
    "token: str",
    "token = utf8Token",
    'eos_token = "<|im_end|>"',
    "max_tokens=4096",
    "api_key=api_key",
    'api_key = os.environ["API_KEY"]',
    'api_key = "YOUR_API_KEY"',
    "API_KEY=<your-key>",
    "API_KEY=sk-" + "x" * 32,
    "PASSWORD=${DB_PASSWORD}",
    "PASSWORD=$DB_PASSWORD",
    "PASSWORD=\nPORT=5432",
    "PWD=/home/ann/project1",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "Authorization: Bearer $TOKEN",
    "postgres://user:password@localhost:5432/db",
    "https://example.org:8080/@ann",
    "--password PASSWORD",
    "the --password option",
    "task-" + noise(32, HEX),
    "risk-assessment-for-the-2nd-quarter",
    "sk-learn-pipeline-example-2024",
    "commit " + noise(40, HEX),
    "id: 123e4567-e89b-42d3-a456-426614174000",
    '{"password": {"type": "string", "minLength": 8}, "token": "string", "secret": 123456}',
    "密码是 bcrypt 加密的，密码：必填",
]
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
KEY_LINES = [*(noise(64, seed=seed) for seed in range(3)), noise(10) + "=="]
PEM = [BEGIN, *KEY_LINES, END]
PRIVATE_KEYS = {
    "plain": "\n".join(PEM),
    "crlf": "\r\n".join(PEM),
    "one line": " ".join(PEM),
    "cut off": "\n".join(PEM[:-1]),
    "escaped": json.dumps("\n".join(PEM)),
    "escaped twice": json.dumps(json.dumps("\n".join(PEM))),
    "list": json.dumps(PEM, indent=2),
    "concatenated": " +\n".join(f'"{line}\\n"' for line in PEM),
    "diff": "\n".join("-" + line for line in PEM),
    "encrypted": "\n".join([BEGIN, "Proc-Type: 4,ENCRYPTED", "DEK-Info: AES-128-CBC,00", "", *PEM[1:]]),
    "pgp": "\n".join([BEGIN.replace("KEY", "KEY BLOCK"), "", *KEY_LINES, "=Ab1c", END]),
    **{
        f"numbered {prefix}": "\n".join(prefix.format(number) + line for number, line in enumerate(PEM))
        for prefix in ("{:6}\t", "{:6}→", "{}: ", "{} | ", "keys/id.pem-{}-")
    },
}


@pytest.mark.parametrize(("kind", "key"), KEYS, ids=[kind for kind, _ in KEYS])
def test_a_provider_key_has_one_placeholder_wherever_it_stands(kind, key):
    placeholder = masked(key)
    assert PLACEHOLDER.fullmatch(placeholder)
    assert placeholder.startswith(f"[secret:{kind}:")
    for template in ("use §.", "密钥是§请保存", "API_KEY=§", r'"a\n§\n"', "Authorization: Bearer §"):
        assert masked(template.replace("§", key)) == template.replace("§", placeholder)


@pytest.mark.parametrize(("template", "secret"), IN_CONTEXT)
def test_only_the_value_is_masked(template, secret):
    assert secrets_in(template.replace("§", secret)) == [secret]


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_prose_come_back_as_the_same_object(text):
    encoded = text.encode()
    assert Masker(b"salt").mask(encoded) is encoded


@pytest.mark.parametrize("layout", PRIVATE_KEYS)
def test_private_keys(layout):
    [secret] = secrets_in(PRIVATE_KEYS[layout])
    assert all(line in secret for line in KEY_LINES)


def test_prose_after_a_cut_off_key_stays():
    assert masked("\n".join([*PEM[:3], "The file ends here."])).endswith("]\nThe file ends here.")


def test_a_cut_off_key_does_not_run_into_the_next_json_member():
    document = {"pem": "\n".join(PEM[:2]), KEY_LINES[1] + '"': 1}
    assert json.loads(masked(json.dumps(document))).keys() == document.keys()


def test_the_salt_changes_the_placeholder():
    key = KEYS[0][1]
    assert Masker(b"one").mask_text(key) != Masker(b"two" * 40).mask_text(key)


def test_a_lone_surrogate_survives():
    assert secrets_in(f"\ud800 password={PASSWORD}") == [PASSWORD]


@pytest.mark.parametrize("rules", [SHAPE_RULES, CONTEXT_RULES])
def test_triggers_are_distinct_and_few_enough_for_the_fast_scan(rules):
    triggers = [trigger for rule in rules for trigger in rule.triggers]
    assert len(set(triggers)) == len(triggers) < 64


FRAGMENTS = [
    *"\"'\\\n :=,@&[]}密",
    *["password", "PASSWORD=", "token", "密码", "://", "Bearer ", "mysql -p", "[secret:", "123456"],
    *[PASSWORD, TOKEN, BEGIN, END, KEY_LINES[0], "[secret:github-token:0123456789ab]"],
    *(key for _, key in KEYS[::4]),
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join)


@given(texts)
def test_masking_is_reversible_and_idempotent(text):
    secrets_in(text)
    assert masked(masked(text)) == masked(text)


@given(st.dictionaries(texts, texts | st.integers() | st.lists(texts, max_size=3), max_size=3), st.booleans())
def test_json_stays_valid(document, ensure_ascii):
    json.loads(masked(json.dumps(document, ensure_ascii=ensure_ascii)))


@pytest.mark.parametrize(
    "unit",
    ["password=", "token=a.", 'secret="', "sk-", "eyJ-", "AIza-", "://a:", "[secret:", "密码", BEGIN + "\n"],
)
def test_hostile_text_takes_linear_time(unit):
    text = unit.encode() * (200_000 // len(unit))
    started = time.process_time()
    Masker(b"salt").mask(text)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "form",
    [
        "CREATE USER bob WITH PASSWORD '{}';",
        "define('DB_PASSWORD', '{}');",
        "- name: DB_PASSWORD\n  value: {}",
        "docker login -u me -p {} example.com",
        "redis-cli -h db -a {}",
        "machine example.com login me password {}",
    ],
)
def test_passwords_in_sql_manifests_and_logins(form):
    assert secrets_in(form.format("Pg77qYz1")) == ["Pg77qYz1"]


@pytest.mark.parametrize(
    "text",
    [
        "http://localhost:8080?email=a@b.com",
        '"@inquirer/password": "^4.0.10"',
        'keys("DB_PASSWORD", "DB_USER")',
    ],
)
def test_ports_versions_and_lists_of_names_stay(text):
    assert masked(text) == text


def test_no_rule_has_a_possessive_group_that_early_python_3_11_gets_wrong():
    for rule in (*secret_rules.SHAPE_RULES, *secret_rules.CONTEXT_RULES):
        openings = []
        for token in re.finditer(
            r"\\.|\[(?:\\.|[^\]])+\]|\(\?>|\(|\)((?:[*+?]|\{[\d,]+\})\+)?", rule.pattern
        ):
            if token[0].startswith("("):
                openings.append(token[0])
            elif token[0].startswith(")"):
                assert openings.pop() == "(?>" or not token[1], rule.pattern
