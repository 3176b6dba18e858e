import pytest

from tools._api.settings import CommaList, SettingError, Settings, Url


class Example(Settings):
    token: str = "unset"
    url: Url | None = None
    ports: CommaList[int] = ()
    steps: int = 8


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" abc\r\n", "abc"),
        ('"abc"', "abc"),
        ("'abc'  # note", "abc"),
        ("abc  # note", "abc"),
        ("a#b", "a#b"),
        ('"a # b"', "a # b"),
        ("Be brief.\n# Rules\nNone.", "Be brief.\n# Rules\nNone."),
        ("", "unset"),
        ('""', "unset"),
        ("# paste it here", "unset"),
    ],
)
def test_values_are_read_as_people_type_them(typed, meant):
    assert Example.load({"TOKEN": typed}).token == meant


@pytest.mark.parametrize("typed", ["1,2", " 1 , 2, ", "1，2", '"1","2"', '"1,2" # both', "1 # one\n2"])
def test_lists_are_read_as_people_type_them(typed):
    assert Example.load({"PORTS": typed}).ports == (1, 2)


def test_a_url_loses_its_last_slash():
    assert Example.load({"URL": "http://localhost:1/v1/"}).url == "http://localhost:1/v1"


@pytest.mark.parametrize(
    ("name", "value"),
    [("URL", "hunter2"), ("URL", "https://me:hunter2"), ("URL", "http://[hunter2]"), ("PORTS", "1,hunter2")],
)
def test_a_wrong_value_names_the_setting_and_is_not_repeated(name, value):
    with pytest.raises(SettingError, match=rf"^{name}: [^\n]+$") as raised:
        Example.load({name: value})
    assert "hunter2" not in str(raised.value)


def test_a_missing_value_is_asked_for():
    class Needy(Settings):
        key: str

    with pytest.raises(SettingError, match="KEY: it must be set"):
        Needy.load({})
