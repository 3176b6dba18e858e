"""What start-up makes of a policy file."""

import pytest

from bot.core.durations import seconds
from tests.gate.samples import FAY, ROLES, SAM, free, limit, read, rule
from tools._host import SettingError

SOUND = ROLES + rule("Rückgabe", 'deny = """Nur der\nSupport."""') + limit("a day", "max = 20_000.50")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "policy.toml"


def refusal(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(SettingError, match=r"^BOT_POLICY: ") as raised:
        read(path)
    return str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (rule("odd", "aprove = 1"), "unknown key aprove; did you mean approve?"),
        (rule("odd"), "either approve or deny"),
        (rule("odd", "approve = 1", 'deny = "No."'), "either approve or deny"),
        (rule("odd", "approve = 0"), "needs exposed"),
        (rule("odd", "approve = true"), "a number of admins"),
        (rule("odd", "approve = -1"), "a number of admins"),
        (rule("odd", "approve = {}"), "a number of admins"),
        (rule("odd", "approve = { finance = 0 }"), "finance"),
        (rule("odd", "approve = { fnance = 1 }"), "no role named fnance"),
        (rule("odd", "approve = 1", 'by = ["suport"]'), "no role named suport"),
        (rule("odd", "approve = 1", "by = []"), "by"),
        (rule("odd", "approve = 0", "exposed = { legal = 1 }"), "no role named legal"),
        (rule("odd", "approve = 1", tools="refnd"), "no tool is named refnd"),
        (rule("odd", "approve = 1", tools="tracker__*"), "no tool is named tracker__*"),
        (rule("odd", "approve = 2"), "too few"),
        (rule("odd", "approve = { finance = 2, security = 1 }"), "too few"),
        (rule("odd", "approve = { security = 1 }", f'by = ["{FAY}"]'), "too few"),
        (rule("odd", "approve = { finance = 2 }", 'grant = "1h"'), "exactly one approval"),
        (rule("odd", "approve = 1", 'chat = "#refunds"'), "write ids"),
        (rule("odd", "approve = 1", 'chat = "slack:C42"'), "slack has no token"),
        (rule("odd", "approve = 1", 'self_approval = "no"'), "self_approval"),
        (free("odd", 'when = "args.cent < 5"'), "The arguments of refund are: order, cents"),
        (free("odd", 'when = "args.cents <"'), "Syntax error"),
        (free("odd", 'when = "args.order"'), "true or false"),
        (free("odd", 'when = "args.cents"'), "true or false"),
        (free("odd", "when = \"args.cents <= '50'\""), "No matching overloads"),
        (free("odd", 'when = "args.fee * 100 < 5"'), "write 100.0 for 100"),
        (free("odd", "when = \"args.order.matches('(')\""), "invalid regular expression"),
        (free("odd", 'when = "has(args.memo)"'), "write args.memo != null"),
        (free("odd", 'when = "args.cents < 5"', tools="re*"), "The arguments of report are: order"),
        (limit("odd"), "max: it is missing"),
        (limit("odd", "max = -1"), "max"),
        (limit("odd", "max = nan"), "max"),
        (limit("odd", "max = true"), "max"),
        (limit("odd", 'max = "20,000"'), "max"),
        (limit("odd", "max = 1", "approve = 0"), "would limit nothing"),
        (limit("odd", "max = 1", 'sum = "args.order"'), "a number"),
        (limit("odd", "max = 1", 'per = "args.tags"'), "a text or a number"),
        (limit("odd", "max = 1", "approve = { finance = 3 }"), "too few"),
        *((limit("odd", "max = 1", window=w), "one of s, m, h and d") for w in ("0h", "1.5h", "24", "1w", "1M", "-1d")),
        (free("odd") + limit("odd", "max = 1"), "2 entries are named"),
        (free("first") + free("odd", 'when = "args.cents < 5"'), 'rule "first" comes first'),
        (free("first", tools="re*") + free("odd"), 'rule "first" comes first'),
        (free("first", 'by = ["support"]') + free("odd", f'by = ["{SAM}"]'), 'rule "first" comes first'),
    ],
)
def test_a_mistake_is_refused_with_its_entry_and_its_cause(path, text, cause):
    message = refusal(path, ROLES + text)
    assert '"odd"' in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[roles]\nadmin = ["telegram:5"]', "built in"),
        ('[roles]\nsupport = ["@sam"]', "roles: support: write ids"),
        ('[roles]\nsupport = ["slack:*"]', "a group of people"),
        ('[roles]\nsupport = ["telegram:-100"]', "roles: support"),
        ('[[rules]]\nname = "a"', "did you mean rule?"),
        ('[rule]\nname = "a"', "two pairs of brackets"),
        ('[[rule]]\ntools = ["refund"]\napprove = 1', "rule number 1: name"),
        ("[[rule]]\nname = “a”", "straight quotes"),
        ("[tools.refnd]\ntrusted_result = true", "tools.refnd: no tool"),
        ('[tools.refund]\ndestinations = ["to"]', "no argument named to"),
        ("\ufeff\r\n", "is empty"),
        pytest.param(SOUND.encode("cp1252"), "save it again as UTF-8", id="ANSI"),
        pytest.param("#" * 1_000_001, "larger than 1 MB", id="huge"),
    ],
)
def test_a_mistake_outside_the_entries_is_refused_with_its_cause(path, content, cause):
    assert cause in refusal(path, content)


def test_a_file_that_is_missing_or_a_folder_is_no_empty_policy(path):
    for wrong in (path, path.parent):
        with pytest.raises(SettingError, match="cannot be read"):
            read(wrong)


@pytest.mark.parametrize(
    "text",
    [
        rule("off", "approve = 1", tools="send_email"),
        rule("own", "approve = { security = 1 }", f'by = ["{FAY}"]', "self_approval = true"),
        rule("two roles", "approve = { finance = 1, security = 1, requester = 1 }"),
        free("first", 'when = "args.cents < 5"') + free("second"),
        free("first", 'by = ["finance"]') + free("second", 'by = ["security"]'),
        free("first") + free("second", tools="re*"),
        free(
            "can fail", "when = \"double(int(args.memo) / (args.cents - 1)) > args.fee * 2.0 && args.tags[0] == 'a'\""
        ),
    ],
)
def test_what_only_looks_like_a_mistake_is_accepted(path, text):
    path.write_text(ROLES + text)
    assert len(read(path).file.rule) == text.count("[[rule]]")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le", "utf-16-be"])
def test_a_file_from_notepad_is_the_same_policy(path, encoding):
    path.write_text(SOUND, encoding="utf-8")
    clean = read(path)
    path.write_bytes((("\ufeff" if "16" in encoding else "") + SOUND.replace("\n", "\r\n")).encode(encoding))
    assert (read(path).file, read(path).digest) == (clean.file, clean.digest)


def test_a_waiver_that_no_limit_bounds_is_warned_of(path, caplog):
    path.write_text(free() + free("reports", tools="report") + limit("a day", "max = 5"))
    read(path)
    assert caplog.messages == ['BOT_POLICY: rule "reports" lets report run without a card, and no limit bounds that']


def test_durations():
    assert [seconds(each) for each in ("1s", "90m", "24h", "30d")] == [1, 5400, 86_400, 2_592_000]
