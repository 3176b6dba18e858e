"""What the admins are shown of a change to the policy file."""

from bot.policy.changes import changed_lines


def rules(*amounts):
    return "".join(f'[[rule]]\nname = "r{amount % 10}"\ntools = ["pay"]\napprove = {amount}\n\n' for amount in amounts)


def test_a_changed_line_stands_under_the_name_of_its_rule():
    assert changed_lines(rules(1, 2, 3), rules(1, 12, 3)) == (
        ["  [[rule]]", '  name = "r2"', "- approve = 2", "+ approve = 12"],
        0,
    )


def test_a_rule_that_moved_is_a_change_and_other_line_ends_are_none():
    assert {line[0] for line in changed_lines(rules(1, 2), rules(2, 1)).shown} == {"+", "-"}
    assert changed_lines(rules(1, 2), rules(1, 2).replace("\n", "\r\n")) == ([], 0)


def test_a_long_change_is_cut_and_the_rest_is_counted():
    shown, left_out = changed_lines("", rules(*range(1000)))
    assert len("\n".join(shown)) <= 1800
    assert len(shown) + left_out == 4000


def test_neither_comments_nor_a_long_line_hide_a_change():
    people = ", ".join(f'"telegram:{number}"' for number in range(100))
    new = "# Nothing to see.\n" * 500 + f'[roles]\nfinance = [{people}, "telegram:666"]'
    shown, left_out = changed_lines(f"[roles]\nfinance = [{people}]", new)
    assert shown[-1].startswith("+ finance = [")
    assert shown[-1].endswith('"telegram:666"]')
    assert left_out == 500


def test_hidden_characters_are_spelled_out():
    assert changed_lines("", "# a\u202eb\u2028- c").shown == [r"+ # a\u202eb\u2028- c"]
