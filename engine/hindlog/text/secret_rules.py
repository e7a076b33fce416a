"""What a secret looks like: by its own shape, or by the words before it.

Patterns run on UTF-8 bytes, anchored where a trigger starts, and capture the group `secret`.
That group never splits a character or a backslash escape and never unbalances double quotes,
so text stays valid UTF-8 and JSON stays valid JSON.

Write a possessive group as `(?>...)*+`. Before Python 3.11.5, as in Debian 12, `(?:...)*+` can
keep the characters of a last round that failed, and secrets would go unmasked.
"""

import re
from collections.abc import Callable
from functools import cache

# With every change to what is masked, raise `placeholders.RULES_VERSION`.

Match = re.Match[bytes]


class Rule:
    __slots__ = ("accepts", "kind", "pattern", "triggers")

    def __init__(
        self, kind: str, triggers: tuple[str, ...], pattern: str, accepts: Callable[[Match], bool] = bool
    ) -> None:
        self.kind = kind
        self.triggers = triggers
        self.pattern = pattern
        self.accepts = accepts


@cache
def compiled(pattern: str) -> re.Pattern[bytes]:
    """Compile on first use: most runs meet few of the rules."""
    return re.compile(pattern.encode())


def _has(pattern: str, value: bytes) -> bool:
    return compiled(pattern).search(value) is not None


def _is(pattern: str, value: bytes) -> bool:
    return compiled(pattern).fullmatch(value) is not None


# Judging a value.

_TEMPLATE = (
    r"^(?:\$[A-Za-z_]\w*$|\$[{(]|\$env:|%\w+%$|%s|<|\{\w|\[.*\]$|@\w+@$|__\w+__$)"
    r"|\$\{\w+:|\{\{|\{[\w.\[\]!:]*\}|%\(\w+\)s"
)
_STAND_IN = r"(?i:^(?:your|example|dummy|placeholder|redacted)|[-_]here$|xxxx|\*\*\*|\.\.\.|…|^(.)\1*+$)"
_TYPE_OR_STATE = (
    r"(?i:none|null|nil|true|false|undefined|empty|unset|default|required|optional|hidden|missing|invalid"
    r"|unknown|incorrect|expired|enabled|disabled|inherit|include|string|bytes|bytearray|text|bool|boolean"
    r"|number|integer|object|array|varchar|value|test|bearer|basic|u?int\d+|(?:base|sha|utf|aes)-?\d+"
    r"|(?:[~^v]|[<>]=?)?\d{1,4}(?:[.~-]\d{1,3}){1,2})"
)
_NAME_OF_A_SECRET = r"(?i:(?=.*?(?:pass|pwd|secret|token|key|credential))[a-z_.:-]++\d?)"
_VARIABLE_FOR_A_SECRET = r"(?i:[a-z_]\w{0,30}(?:pass|password|pwd|_pw|secret|token|key))"
_PURPOSE_OF_A_KEY = r"(?i:(?:private|encryption|signing|master|app|account|auth|subscription).?key|auth$)"
_LOCATION = r"^(?:~|\.\.?|[A-Za-z]:)[/\\]|^/(?![A-Za-z0-9+/=]{39,}$)|^[a-z]{2,12}://"
_EXPRESSION = r"^[-!*&@:]*[A-Za-z_$][\w$]*+(?:[(\[<{]|(?:\??\.|->|::)[A-Za-z_])|^[(\[{=>|]|^[!*&:][A-Za-z_]+$"
_WORDS = r"[-_.]*+(?>(?:[A-Z]?[a-z]{2,}+|[A-Z]{2,}+(?![a-z]))[-_.]*+(?:\d{1,3}+(?![^-_.A-Z])[-_.]*+)?)++"


def _could_be_secret(value: bytes) -> bool:
    """Rule out what is written where a secret would go: variables, hints, types and paths."""
    return not (
        len(value) < 4
        or _is(_NAME_OF_A_SECRET, value)
        or _is(_TYPE_OR_STATE, value)
        or not _has(r"[A-Za-z0-9]", value)
        or _has(_TEMPLATE, value)
        or _has(_STAND_IN, value)
        or _has(_LOCATION, value)
    )


def _looks_generated(value: bytes) -> bool:
    return (
        len(value) >= 8
        and _is(r"[\w.~+/=:|%-]+", value)
        and _has(r"\d.*?[A-Za-z]|[A-Za-z]\d|[a-z][A-Z]", value[:100])
        and not _is(_WORDS, value)
    )


def _is_literal(match: Match) -> bool:
    return _could_be_secret(match["secret"])


def _is_generated(match: Match) -> bool:
    return _looks_generated(match["secret"]) and _is_literal(match)


def _is_not_filler(match: Match) -> bool:
    return not _has(r"(?i:x{8})", match["secret"])


def _has_random_run(match: Match) -> bool:
    """Tell `sk-` keys from names such as sk-learn-pipeline-example."""
    runs = compiled(r"[A-Za-z0-9]{12,}").findall(match["secret"])
    return any(not _is(_WORDS, run) for run in runs) and _is_not_filler(match)


def _line_before(match: Match) -> bytes:
    return match.string[max(0, match.start() - 60) : match.start()].rpartition(b"\n")[2]


def _is_environment_setting(match: Match) -> bool:
    return match["name"].isupper() and match["operator"] == b"="


def _is_plain_setting(match: Match) -> bool:
    """A lower-case word alone after its name, as in YAML, or the value of a query parameter."""
    before = _line_before(match)
    if match["operator"] == b"=":
        return _has(r"[?&;]\w*$", before)
    return (
        match["operator"].startswith(b":")
        and _is(r"[a-z]{6,}", match["secret"])
        and _is(r"[\s\d]*(?:- )?[\w.-]*", before)
        and match.string[match.end() : match.end() + 1] in b"\r\n"
    )


def _is_password(match: Match) -> bool:
    """People choose passwords, so anything counts that does not read as code or prose."""
    value = match["secret"]
    if not _could_be_secret(value):
        return False
    if match["quote"]:
        # A label or a message has spaces, or is not in ASCII.
        return _is_environment_setting(match) or _has(r"^[!-~][^ ]*$", value)
    if _has(_EXPRESSION, value) and not _has(r"[!@#%^]\w", value[1:]):
        return len(value) >= 32 and _looks_generated(value)
    if _is_environment_setting(match):
        return True
    if _is(_VARIABLE_FOR_A_SECRET, value):
        return False
    return _has(r"\d|\w[!@#$%^&*]+\w", value) or _looks_generated(value) or _is_plain_setting(match)


def _is_spoken_password(match: Match) -> bool:
    """Prose says many things about a password, as in 密码是 bcrypt 加密的."""
    return _is_password(match) and (bool(match["quote"]) or _has(r"[\d!@#$%^&*]", match["secret"]))


def _is_token(match: Match) -> bool:
    """Parsers and language models have tokens too, so the value must look machine-made."""
    value = match["secret"]
    is_long_setting = _is_environment_setting(match) and len(value) >= 16
    return (is_long_setting or _looks_generated(value)) and _is_password(match)


def _is_cryptographic_key(match: Match) -> bool:
    """Most things called a key index something, so both the name and the value must say otherwise."""
    name = _line_before(match) + match["name"]
    if match["name"].isupper():
        is_secret_name = not _has(r"(?:PUB|PUBLIC|CACHE|GPG|PRIMARY|IDEMPOTENCY)_KEY", name)
    else:
        is_secret_name = _has(_PURPOSE_OF_A_KEY, name)
    value = match["secret"]
    return is_secret_name and len(value) >= 16 and _looks_generated(value) and _is_password(match)


# Secrets known by their shape. Triggers are case-sensitive.

# A word also starts after an escape: \n, \u5bc6, %3D or a terminal colour.
_WORD_START = (
    r"(?:(?<![A-Za-z0-9\\])|(?<=\\[nrt])|(?<=\\u[0-9a-fA-F]{4})|(?<=%[23][0-9A-D])"
    r"|(?<=\[\dm)|(?<=[\[;]\d\dm))"
)


def _prefixed(kind: str, prefixes: str, rest: str, accepts: Callable[[Match], bool] = _is_not_filler) -> Rule:
    triggers = tuple(prefixes.split())
    prefix = "|".join(map(re.escape, triggers))
    return Rule(kind, triggers, rf"{_WORD_START}(?P<secret>(?:{prefix}){rest})(?![A-Za-z0-9])", accepts)


_BASE64 = r"(?>[A-Za-z0-9+/=]|\\/)"
_BETWEEN_KEY_LINES = "(?>{}){{0,200}}+".format(
    "|".join(
        (
            r"\s|\\{1,4}[nrt]",
            r"\d{1,7}(?:[:|-]|→|│|(?=\s|\\{1,4}t))",  # a file reader's line number
            r"[\w./-]{1,80}[:-]\d{1,7}[:-]",  # grep's file name and line number
            r"[>#*'|,]|\+(?=\s)|-(?!-)",  # quoting, comments and diffs
            r'\\"|"\s{0,80}+\+?\s{0,80}+"',  # concatenated strings
            r'",\s{0,80}+"(?=(?>[^"\n\\]|\\.){0,200}+"(?!\s*+:))',  # a list's next string, but no JSON key
            r'(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n\\"]{0,120}+',
        )
    )
)
_PRIVATE_KEY = (
    rf'PRIVATE KEY(?: BLOCK)?-----(?:"(?=\n))?{_BETWEEN_KEY_LINES}'
    rf"(?P<secret>{_BASE64}{{20,}}+(?>{_BETWEEN_KEY_LINES}{_BASE64}{{40,}}+)*+"
    # A short line is part of the key only just before END, or where the text was cut.
    rf"(?:(?:{_BETWEEN_KEY_LINES}{_BASE64}++){{1,2}}(?={_BETWEEN_KEY_LINES}-{{5,6}}END)"
    rf'|{_BETWEEN_KEY_LINES}{_BASE64}++(?=\Z|"|\.\.\.|…))?)'
)

SHAPE_RULES = (
    Rule("private-key", ("PRIVATE KEY",), _PRIVATE_KEY),
    _prefixed("jwt", "eyJ", r"(?<![_-]eyJ)[\w-]{10,}+\.[\w-]{2,}+\.[\w-]{10,}+(?:\.[\w-]{16,}+){0,2}"),
    _prefixed("anthropic-key", "sk-ant-", r"[\w-]{20,}+", _has_random_run),
    _prefixed("api-key", "sk-", r"[\w-]{16,}+", _has_random_run),
    _prefixed("api-key", "gsk_ xai- pplx- nvapi- tvly- r8_ sk_", r"[\w-]{30,}+", _has_random_run),
    _prefixed("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{30,}+"),
    _prefixed("github-token", "github_pat_", r"\w{40,}+", _has_random_run),
    _prefixed("gitlab-token", "glpat- glrt- gldt- glptt-", r"[\w-]{20,}+(?:\.\w{2}\.\w{9})?"),
    _prefixed("aws-key-id", "AKIA ASIA", r"[A-Z0-9]{16}"),
    _prefixed("google-key", "AIza GOCSPX- ya29.", r"[\w-]{28,}+"),
    _prefixed("slack-token", "xox", r"[abeprs]-\d[A-Za-z0-9-]{16,}+"),
    _prefixed("slack-token", "xapp-", r"\d[A-Za-z0-9-]{16,}+"),
    _prefixed("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}+"),
    _prefixed("npm-token", "npm_", r"[A-Za-z0-9]{36,}+"),
    _prefixed("pypi-token", "pypi-Ag", r"[\w-]{40,}+"),
    _prefixed("huggingface-token", "hf_", r"[A-Za-z0-9]{30,}+", _has_random_run),
    _prefixed("aliyun-key-id", "LTAI", r"[A-Za-z0-9]{12,26}"),
    _prefixed("tencent-key-id", "AKID", r"[A-Za-z0-9]{28,40}"),
    _prefixed("volcengine-key-id", "AKLT", r"[A-Za-z0-9]{28,60}"),
    _prefixed("sendgrid-key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    _prefixed("docker-token", "dckr_pat_", r"[\w-]{20,}+"),
    _prefixed("digitalocean-token", "dop_v1_", r"[0-9a-f]{64}"),
    _prefixed("shopify-token", "shpat_", r"[0-9a-f]{32}"),
    _prefixed("vault-token", "hvs.", r"[\w-]{24,}+", _has_random_run),
    _prefixed("age-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    Rule(
        "webhook",
        ("hooks.slack.com/", "discord.com/api/webhooks/", "/bot/v2/hook/"),
        r"[\w./]{1,80}/(?P<secret>[\w-]{24,}+)",
        _is_not_filler,
    ),
)


# Secrets known by what precedes them. Triggers are sought in lower-cased text.

# Separators end an unquoted value only where something else follows, since passwords hold them too.
_BARE_CHARACTER = r"[^\x00-\x20\x7f-\xff\"'`\\,;&.)\]}<]"
_INNER_PUNCTUATION = rf"(?:[.)\]}}]|[,;&](?![\w.-]{{1,40}}+[=:]))(?={_BARE_CHARACTER})"
_BARE_VALUE = rf"{_BARE_CHARACTER}(?>{_BARE_CHARACTER}++|{_INNER_PUNCTUATION})*+"
# A quote followed by one of ,:]} or a space closes a string, as in prompt("Password: ", hidden).
_QUOTED_VALUE = r"(?![\s,:\]})])(?>(?!(?P=quote))(?:[^\n\"\\]|\\[^\n])){1,4096}+(?=(?P=quote))"
_VALUE = rf"(?>[bu]?(?P<quote>\\?\"|['`]))?+(?P<secret>(?(quote){_QUOTED_VALUE}|{_BARE_VALUE}))"
_SPACE = r"[ \t]{0,40}+"
_OPERATOR = (
    # After a quoted name only a quoted value: a bare one is a JSON number or a variable.
    rf"\\?[\"']\]?{_SPACE}(?:=>|[:=]){_SPACE}(?=\\?[\"'])"
    # PHP's define('NAME', 'value'), and a Kubernetes variable with its value on the next line.
    rf"|(?<=[A-Z])\\?[\"'],{_SPACE}(?=\\?[\"'][^\"'\n]{{1,200}}[\"']{_SPACE}\);)"
    rf"|(?<=[A-Z])\r?\n{_SPACE}value:{_SPACE}"
    rf"|:{_SPACE}(?:str|string|String|&str){_SPACE}={_SPACE}"
    rf"|=(?![=>~ \t])|(?:\*\*|`)?{_SPACE}(?::=|=>|=(?!=)|:(?!:)|：)(?:\*\*)?{_SPACE}"
    r"|>(?=[^<\s]{1,200}+</)"
)
_CHINESE_OPERATOR = rf"(?:设置|修改|重置|改|设)?(?:是|为|成){_SPACE}(?::|：)?{_SPACE}"
_SPOKEN_OPERATOR = rf" is:? |{_SPACE}{_CHINESE_OPERATOR}"
_SQL_OR_NETRC = r"(?i:(?:create|alter) (?:user|role) .*|\bmachine \S+ login \S+ )$"
_NAME_ENDING = r"(?:[_-]?(?:access[_-]?)?key(?:_base)?)?(?:_?(?:\d{1,2}|prod|dev|test|value))?"


def _contextual(triggers: tuple[str, ...], pattern: str, accepts: Callable[[Match], bool]) -> Rule:
    # One kind for all, so that a secret has one placeholder however it was introduced.
    return Rule("credential", triggers, pattern, accepts)


def _assigned(triggers: tuple[str, ...], name: str, accepts: Callable[[Match], bool]) -> Rule:
    """A value given to a name: by an operator, as a command-line option, or in a sentence."""
    option = r"(?P<option> (?![-=:]))"
    operator = rf"(?P<operator>(?P<spoken>{_SPOKEN_OPERATOR})|{_OPERATOR}|{option})"

    def accepts_in_context(match: Match) -> bool:
        if match["option"]:
            if _has(_SQL_OR_NETRC, before := _line_before(match)) and match["name"].lower() == b"password":
                return _is_spoken_password(match)
            if not _has(r"(?<!\S)--[\w-]*$", before):
                return False
            # Help texts follow an option with prose or an upper-case variable.
            return _is_literal(match) and not _is(r"[A-Z_]+|[A-Za-z][a-z]{0,7}", match["secret"])
        return accepts(match) and (not match["spoken"] or _is_spoken_password(match))

    return _contextual(
        triggers, rf"(?P<name>(?i:(?:{name}){_NAME_ENDING})){operator}{_VALUE}", accepts_in_context
    )


CONTEXT_RULES = (
    _assigned(
        ("passw", "passphrase", "pwd", "_pass", "secret"),
        # Neither grep's /etc/passwd:12: nor first_pass = 1000 gives a password.
        r"_?password|(?<!/)_?passwd|_?passphrase|pwd|(?-i:_PASS)|_pass(?!\W{1,4}\d+\b)|secret",
        _is_password,
    ),
    _assigned(
        ("api_key", "api-key", "apikey", "api key", "access_key", "access-key", "accesskey"),
        r"(?:api|access)[ _-]?key",
        _is_password,
    ),
    _assigned(("token",), "token", _is_token),
    _assigned(
        (
            "_key=",
            "_key:",
            '_key"',
            "_key =",
            "-key:",
            "appkey",
            "privatekey",
            "accountkey",
            "_auth=",
            'auth":',
        ),
        r"(?:[_-]|app|private|account)key|_?auth",
        _is_cryptographic_key,
    ),
    _contextual(
        ("密码", "口令", "密钥", "秘钥", "令牌"),
        rf"(?P<name>[\x80-\xff]{{6}})(?P<operator>{_CHINESE_OPERATOR}|{_OPERATOR}| ?)(?:“|「)?{_VALUE}",
        _is_spoken_password,
    ),
    _contextual(
        ("authorization",),
        rf"(?i:authorization[\\\"'\]]{{0,3}}{_SPACE}[:=,]?{_SPACE}\\?[\"'`]?"
        r"(?:bearer|basic|token|bot|apikey) )(?P<secret>[\w.~+/-]{8,}+=*+)",
        lambda match: _is_literal(match) and not _is(r"[A-Za-z][a-z.]*|[A-Z_]+", match["secret"]),
    ),
    _contextual(("bearer ",), r"(?i:bearer) (?P<secret>[\w.~+/-]{16,}+=*+)", _is_generated),
    _contextual(
        ("://",),
        r"://[\w.%+@~-]{0,128}+:(?!\d+[?#])(?P<secret>(?:(?![/\"'\\<>`])[!-~]){1,256})@(?=[\w\[$%{/])",
        _is_literal,
    ),
    _contextual(
        ("?key=", "&key=", "&sig=", "signature="),
        r"[?&]?[A-Za-z]+=(?P<secret>[\w%+/=-]{20,}+)",
        _is_generated,
    ),
    _contextual(
        ("curl ",),
        r"curl [^\n]{0,200}?(?<= )(?:-u|--user) \\?[\"']?[\w.@-]{1,80}+:"
        rf"(?P<secret>{_BARE_VALUE})",
        _is_literal,
    ),
    _contextual(("mysql ", "mysqldump "), rf"mysql[^\n|;]{{0,200}}? -p{_VALUE}", _is_literal),
    _contextual(
        ("sshpass -p", "identified by "), rf"(?i:sshpass -p ?|identified by (?=')){_VALUE}", _is_literal
    ),
    _contextual(
        ("docker login", "redis-cli "),
        rf"(?:docker[^\n|;]{{0,200}}? -p|redis[^\n|;]{{0,200}}? -a) {_VALUE}",
        _is_literal,
    ),
)
