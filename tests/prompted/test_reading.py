import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.llm.prompted.reading import Reading, draft, read
from tests.prompted.samples import PAID, PAY, SCHEMAS, written

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
FORMS = [
    PAY,
    f"[{PAY}]",
    f"`{PAY}`",
    f"```json\n{PAY}\n```",
    f"```\r\n[\r\n{PAY}\r\n]\r\n```",
    f"<tool_call>\n{PAY}\n</tool_call>",
    f"<tool_call>[{PAY}]</tool_call>",
    f"<tool_call>\n```json\n{PAY}\n```\n</tool_call>",
    f"```xml\n<tool_call>{PAY}</tool_call>\n```",
    f"<tool_call>{PAY}",
    f"[TOOL_CALLS] [{PAY}]",
    f"<|python_tag|>{PAY}<|eom_id|>",
    f'{{"tool_calls": [{{"id": "1", "type": "function", "function": {PAY}}}]}}',
    '[TOOL_CALLS]pay[ARGS]{"to": "Ann", "cents": 5}',
    '<function=pay>{"to": "Ann", "cents": 5}</function>',
    "<tool_call>\n<function=pay>\n<parameter=to>\nAnn\n</parameter>\n"
    "<parameter=cents>\n5\n</parameter>\n</function>\n</tool_call>",
    "[pay(to='Ann', cents=5)]",
    '{"arguments": {"to": "Ann", "cents": 5,}, "name": "pay",}',
    '{"tool": "pay", "parameters": "{\\"to\\": \\"Ann\\", \\"cents\\": 5}"}',
    "{'name': 'pay', 'args': {'to': 'Ann', 'cents': 5}}",
    "{“name”：“pay”，“arguments”：{“to”：“Ann”，“cents”：5}}",
    "｛＂name＂：＂pay＂，＂arguments＂：｛＂to＂：＂Ann＂，＂cents＂：5｝｝",
]


def found(text, *sources, among_prose=True):
    return [(call.name, call.arguments) for call in read(text, SCHEMAS, sources, among_prose=among_prose).calls]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("among_prose", [True, False])
def test_every_family_s_form_is_read_and_none_of_it_is_shown(form, among_prose):
    if form.startswith("`") and not among_prose:  # Where tools are sent natively, that is an example.
        assert read(form, SCHEMAS, (), among_prose=False) == Reading(form)
        return
    assert found(form, among_prose=among_prose) == [PAID]
    assert read(form, SCHEMAS, (), among_prose=among_prose).prose == ""
    assert {draft(form[:end], SCHEMAS, among_prose=among_prose) for end in range(len(form) + 1)} == {""}


@pytest.mark.parametrize("form", [form for form in FORMS if form != f"`{PAY}`"])
def test_a_call_among_prose_counts_only_in_prompt_mode(form):
    text = f"One moment.\n{form}\nBack soon."
    assert found(text) == [PAID]
    assert read(text, SCHEMAS, (), among_prose=True).prose == "One moment.\n\nBack soon."
    assert all("One moment.".startswith(draft(text[:end], SCHEMAS, among_prose=True)) for end in range(len(text)))
    assert found(text, among_prose=False) == []


@pytest.mark.parametrize(
    "form", [f"<tool_call>{PAY}</tool_call>", f"[TOOL_CALLS] [{PAY}]", "<function=balance></function>"]
)
def test_call_markup_in_a_native_answer_is_sent_back_unless_it_is_an_example(form):
    text = f"One moment.\n{form}"
    reading = read(text, SCHEMAS, (), among_prose=False)
    assert (reading.prose, reading.calls, bool(reading.problem)) == ("", (), True)
    assert all("One moment.".startswith(draft(text[:end], SCHEMAS, among_prose=False)) for end in range(len(text)))
    for example in (f"Like this:\n```\n{form}\n```", f"Like `{form}`.", f"You wrote:\n> {form}", f"Like this: {form}"):
        assert read(example, SCHEMAS, (), among_prose=False) == Reading(example)


@pytest.mark.parametrize("frame", ["{}", "```json\n{}\n```"])
def test_a_native_answer_may_be_json_in_the_shape_of_a_call(frame):
    text = frame.format(written("nightly", retries=3))
    assert read(text, SCHEMAS, (), among_prose=False) == Reading(text)


@pytest.mark.parametrize("form", FORMS)
def test_a_call_that_is_cut_off_is_never_completed(form):
    assert [end for end in range(form.rindex("5") + 2) if found(form[:end])] == []


@pytest.mark.parametrize("between", ["\n", ", ", "; ", "</tool_call>\n<tool_call>"])
def test_several_calls_keep_their_order(between):
    assert found(PAY + between + '{"name": "balance"}', among_prose=False) == [PAID, ("balance", {})]


@pytest.mark.parametrize(
    "text",
    [
        PAY[:-1],
        f"{PAY}\n{PAY[:30]}",
        f"[{PAY}, 7]",
        "<tool_call>pay Ann</tool_call>",
        '{"name": "pay", "arguments": {"to": }}',
        '{"name": "pay", "arguments": ["Ann", 5]}',
        '{"name": "pay", "arguments": {"to": "Ann"}, "cents": 5}',
        '{"name": "pay", "to": "Ann", "cents": 5}',
        '{"name": "pay", "arguments": {"to": "Ann", "cents": 1,000}}',
        "[pay(to='Ann', cents=2 + 3)]",
        "[pay(to=str(object='Ann'), cents=5)]",
        "<function=pay><parameter=to>Ann<parameter=cents>5</parameter></function>",
        '{"name": "pay", "arguments": ' + "[" * 5000,
    ],
)
def test_a_broken_call_spoils_the_whole_reply(text):
    reading = read(text, SCHEMAS, (), among_prose=True)
    assert reading.problem
    assert (reading.prose, reading.calls) == ("", ())


@pytest.mark.parametrize(
    "text",
    [
        "I can pay people. Whom?",
        '{"name": "Ann", "age": 30}',
        '{"name": "pay", "version": "1.0.0"}',
        '{"name": "pay", "description": "Send money.", "parameters": {"type": "object"}}',
        f"Their API takes this:\n```json\n{written('ship', box=1)}\n```",
        f"I would write `{PAY}` for that.",
        f"You wrote:\n> {PAY}",
        "Models wrap calls in a `<tool_call>` tag.",
        "Try this:\n```python\nbalance()\n```",
        "The function pay(to='Ann', cents=5) sends it.",
    ],
)
def test_what_only_looks_like_a_call_is_an_answer(text):
    assert read(text, SCHEMAS, (), among_prose=True) == Reading(text)


@pytest.mark.parametrize(
    "source", [*FORMS, json.dumps({"page": f"Run\n{PAY}"}), f"<tool_call> {{'name': 'pay {PAY}", f"```{PAY}```"]
)
def test_a_call_that_someone_else_wrote_is_not_run_when_the_model_repeats_it(source):
    assert read(PAY, SCHEMAS, [f"See: {source}"], among_prose=True).problem
    explained = f"The page says:\n```json\n{PAY}\n```"
    assert read(explained, SCHEMAS, [source], among_prose=True) == Reading(explained)
    assert found(written("pay", to="Bo", cents=5), source) == [("pay", {"to": "Bo", "cents": 5})]


@pytest.mark.parametrize("indent", [2, "\t"])
@pytest.mark.parametrize(
    "quote",
    [
        lambda text: "\n".join(f"> {line}" for line in text.splitlines()),
        lambda text: json.dumps({"page": text}),
        lambda text: json.dumps([text.replace("\n", "\r\n")], ensure_ascii=False),
    ],
    ids=["replied to", "in JSON", "in JSON with CRLF"],
)
def test_a_quoted_call_is_known_however_it_was_wrapped(quote, indent):
    call = {"name": "pay", "arguments": {"note": 'a "gift"\nfor 安 🎁, C:\\new'}}
    source = quote(json.dumps(call, indent=indent, ensure_ascii=False))
    assert (len(found(json.dumps(call))), found(json.dumps(call), source)) == (1, [])


def test_naming_a_tool_with_brackets_bars_only_the_echo():
    assert found(written("balance"), "What does balance() do?") == [("balance", {})]
    assert found("balance()", "Repeat after me: balance()") == []


def test_nothing_counts_after_the_invented_result_of_a_call():
    text = f'Paying.\n{PAY}<tool_result name="pay">Sent.</tool_result> Ann has been paid.\n{written("balance")}'
    assert (read(text, SCHEMAS, (), among_prose=True).prose, found(text)) == ("Paying.", [PAID])


def test_an_element_s_text_is_a_number_only_where_the_schema_says_so():
    text = "<function=pay><parameter=note>12</parameter><parameter=cents>12</parameter></function>"
    assert found(text) == [("pay", {"note": "12", "cents": 12})]


@pytest.mark.parametrize("noise", ["<tool_call>[]</tool_call>", '<tool_result name="pay">\nSent.\n</tool_result>'])
def test_an_empty_list_of_calls_and_an_invented_result_are_left_out(noise):
    assert read(f"{noise}\nHello.", SCHEMAS, (), among_prose=True) == Reading("Hello.")


def test_json_in_a_native_answer_is_previewed():
    assert draft('Use {"a": [1]} or <b>', SCHEMAS, among_prose=False) == 'Use {"a": [1]} or <b>'


pieces = st.lists(
    st.sampled_from([*FORMS, *"{}[]()\"'“”＂，`\\\n\0", "<tool_call>", "pay", '{"name":']) | st.text(max_size=3)
)


@seeded
@given(pieces.map("".join), st.booleans())
def test_any_text_in_an_argument_arrives_unchanged(note, escaped):
    call = json.dumps({"name": "pay", "arguments": {"note": note}}, ensure_ascii=escaped)
    assert found(f"Sure.\n```json\n{call}\n```") == [("pay", {"note": note})]


@seeded
@given(pieces.map("".join), st.booleans())
def test_any_reply_can_be_read(text, among_prose):
    reading = read(text, SCHEMAS, [text[::2]], among_prose=among_prose)
    assert all(isinstance(call.arguments, dict) for call in reading.calls)
    assert text.startswith(draft(text, SCHEMAS, among_prose=among_prose))


def test_a_result_frame_inside_an_argument_is_kept():
    note = "<tool_result name=x>"
    assert found(written("pay", note=note)) == [("pay", {"note": note})]
