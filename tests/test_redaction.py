import pytest

from bot.core.redaction import Redactor


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("OPENAI_API_KEY", '"sk-0123456789"  # work', "sk-0123456789"),
        ("TELEGRAM_BOT_TOKEN", "123:AAlongsecret", "AAlongsecret"),
        ("TELEGRAM_BOT_TOKEN", "123:AAlongsecret", "123%3AAAlongsecret"),
        ("AWS_SECRET_ACCESS_KEY", "abc/def+ghi", "abc%2Fdef%2Bghi"),
        ("PGPASSWORD", "hunter2hunter2", "hunter2hunter2"),
        ("SMTP_URL", "smtps://me:p%40ssw0rd!@mail.example.com", "p@ssw0rd!"),
        ("DATABASE_URL", "postgresql://db/bot?password=hunter2hunter2&x=1", "hunter2hunter2"),
    ],
)
def test_a_secret_is_hidden_however_it_is_spelled(name, value, text):
    assert Redactor({name: value})(f"<{text}>") == "<[secret]>"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOT_DAILY_TOKENS", "10000000"),
        ("OPENAI_API_KEY", "ollama"),
        ("SSH_KEY_FILE", "/etc/deploy"),
        ("KEYBOARD", "international"),
    ],
)
def test_other_values_are_left_readable(name, value):
    assert Redactor({name: value})(value) == value


def test_a_database_password_that_is_an_ordinary_word_is_hidden_only_in_its_url():
    redact = Redactor({"DATABASE_URL": "postgresql://postgres:postgres@db/bot", "SMTP_URL": "smtp://me:abc@mail"})
    assert redact("restart postgres") == "restart postgres"
    assert redact("postgresql://postgres:postgres@db/bot smtp://me:abc@mail") == (
        "postgresql://postgres[secret]db/bot smtp://me[secret]mail"
    )
