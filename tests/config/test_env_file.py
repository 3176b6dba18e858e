import os
from unittest import mock

import pytest

from bot.core.settings.environment import load_env_file, parse, read_env_file
from bot.settings.chat import ChatSettings
from bot.settings.mistakes import likely_mistakes
from tools._host import SettingError

ADMINS = (frozenset({"telegram:1", "slack:U2"}), frozenset({"telegram:3"}))


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / ".env").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / ".env"

    return saved


@pytest.mark.parametrize(
    "text",
    [
        "BOT_ADMINS=telegram:1+slack:U2,telegram:3",
        "\ufeffBOT_ADMINS=telegram:1+slack:U2,telegram:3\r\n\r\n",
        "# old Mac\rBOT_ADMINS=telegram:1+slack:U2,telegram:3\r",
        "  export bot_admins = Telegram : 1 + SLACK:u2 , telegram:3 ,  # us\n",
        'BOT_ADMINS="telegram:1+slack:U2, telegram:3"',
        'BOT_ADMINS="telegram:1+slack:U2", "telegram:3", # us\n',
        "BOT_ADMINS='telegram:1+slack:U2',telegram:3",
        'BOT_ADMINS=["telegram:1+slack:U2", "telegram:3"]',
        "BOT_ADMINS=“telegram：1+slack：U2，telegram：3”",
        "BOT_ADMINS=telegram:1+slack:U2;telegram:3",
        "BOT_ADMINS=telegram:1+slack:U2\u00a0telegram:3",
        'BOT_ADMINS="\n  telegram:1+slack:U2, # me, at work\n  telegram:3\n"',
        "BOT_ADMINS=telegram:9\nbot_admins=telegram:1+slack:U2,telegram:3\nBOT_ADMINS=\n",
    ],
)
def test_a_list_means_the_same_however_it_is_typed(saved, text):
    assert ChatSettings.load(read_env_file(saved(text))).bot_admins == ADMINS


def test_the_other_lists_are_as_forgiving(saved):
    text = "BOT_ALLOWED=Slack: * ; telegram: -1002,\nBOT_APPROVALS='write_file = 1  transfer_money: 2,'"
    settings = ChatSettings.load(read_env_file(saved(text)))
    assert settings.bot_allowed == ("slack:*", "telegram:-1002")
    assert settings.bot_approvals == (("write_file", 1), ("transfer_money", 2))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOT_ADMINS", "telegram:1 2"),
        ("BOT_ADMINS", "slack:U1 U2"),
        ("BOT_ADMINS", "telegram:1,2"),
        ("BOT_ADMINS", "telegram:1+"),
        ("BOT_ADMINS", "telegram:*"),
        ("BOT_ADMINS", "telegram:1,telegram:1+slack:U2"),
        ("BOT_ALLOWED", "telegram:-100 2"),
        ("BOT_APPROVAL_CHAT", "telegram:-100 2"),
        ("BOT_APPROVALS", "write_file 1"),
        ("BOT_APPROVALS", "write_file:1,write_file:0"),
    ],
)
def test_an_ambiguous_list_is_refused(name, value):
    with pytest.raises(SettingError, match=f"^{name}: "):
        ChatSettings.load({name: value})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("A=1\n\n\nB: 2\n", "line 4"),
        ('A="one\ntwo"\nB="open\nC="3"\n', "line 3"),
        ("A=1\nB\n", "line 2"),
        ("A # note=1", "line 1"),
        ('A="one" two', "line 1"),
        ("A=1".encode("utf-16"), "not UTF-8"),
        (b"A=1\r\n" + "B=2\r\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_cause(saved, content, cause):
    with pytest.raises(SettingError, match=cause):
        read_env_file(saved(content))


def test_the_entries_add_up_to_the_file():
    text = '\n# a\nA="open\n\n  B="b" # c\nC="1","2"\nnonsense\n\n'
    assert "".join(entry.source for entry in parse(text)) == text


def test_a_value_is_taken_literally(saved):
    values = read_env_file(saved("A=pa$s${HOME}#1\nB=\"one\\ntwo\"\nC='one\\ntwo'"))
    assert values == {"A": "pa$s${HOME}#1", "B": "one\ntwo", "C": "one\\ntwo"}


def test_the_environment_wins_unless_it_is_empty(saved):
    with mock.patch.dict(os.environ, {"A": "outside", "B": ' ""'}, clear=True):
        load_env_file(saved("A=file\nB=file\nMixed=file\n"))
        assert dict(os.environ) == {"A": "outside", "B": "file", "Mixed": "file", "MIXED": "file"}


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (
            "bot_self_aproval=false",
            "is ignored; did you mean BOT_SELF_APPROVAL?",
        ),
        ("TELEGRAM_TOKEN=1:a", "did you mean TELEGRAM_BOT_TOKEN?"),
        ("OPENAI_KEY=a", "did you mean OPENAI_API_KEY?"),
        ("BOT_COLOUR=red", "lists the settings"),
        ("\nBOT_SYSTEM_PROMPT=Send people to #support", "line 2: BOT_SYSTEM_PROMPT ends at the #"),
        ("BOT_ALLOWED=telegram:1, #general", "ends at the #"),
        ('BOT_POLICY="C:\\team\\policy.toml"', "loses its backslashes"),
        (
            'SHOP_API_KEY=a\nBOT_MODEL=c # why\nBOT_SYSTEM_PROMPT="To #support"\nBOT_POLICY=C:\\team',
            None,
        ),
    ],
)
def test_what_is_unlikely_to_be_meant_is_warned_of(saved, monkeypatch, text, warning):
    monkeypatch.chdir(saved(text).parent)
    with mock.patch.dict(os.environ, clear=True):
        load_env_file()
        warnings = list(likely_mistakes())
    assert [warning in each for each in warnings] == ([True] if warning else [])
