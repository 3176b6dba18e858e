"""Cron expressions."""

from datetime import datetime

import pytest

from bot.core.cron import in_words, next_time
from bot.core.timezones import parse_zone


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", "2030-03-31T01:00+01:00", "2030-03-31T03:00+02:00"),
        ("30 2 * * *", "2030-10-27T01:00+02:00", "2030-10-27T02:30+02:00"),
        ("30 2 * * *", "2030-10-27T02:30+02:00", "2030-10-28T02:30+01:00"),
        ("30 2 * * *", "2030-10-27T02:10+01:00", "2030-10-28T02:30+01:00"),
        ("30 * * * *", "2030-10-27T02:30+02:00", "2030-10-27T02:30+01:00"),
    ],
)
def test_a_time_that_the_clocks_skip_or_repeat_comes_once(cron, after, expected):
    moment = next_time(cron, "Europe/Berlin", datetime.fromisoformat(after).timestamp())
    assert datetime.fromtimestamp(moment, parse_zone("Europe/Berlin")).isoformat(timespec="minutes") == expected


@pytest.mark.parametrize(
    ("cron", "chinese"),
    [
        ("0 9 * * 1-5", "每周一至周五 09:00"),
        ("* * * * *", "每天 每小时的每分钟"),
        ("*/15 9-17 * * sat,sun", "每周六、每周日 9点至17点的第0、15、30、45分"),
        ("30 8,20 1,L * *", "每月1日、最后一天 08:30、20:30"),
        ("0 9 13 * 5", "每月13日，以及每周五 09:00"),
        ("0 9 */10 * 5", "每月1日、11日、21日、31日，且须是每周五 09:00"),
        ("0 9 * 1,7 1#2,5L", "每月的第2个周一、每月的最后一个周五（仅限1月、7月） 09:00"),
    ],
)
def test_a_schedule_is_put_in_chinese(cron, chinese):
    assert in_words(cron, "zh") == chinese
