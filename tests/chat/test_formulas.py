"""LaTeX in an answer."""

import pytest

from bot.chat.formulas import as_plain_text
from tests.support.stage import SLACK_USER, USER


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (r"draft $\rightarrow$ review $ \to $ print", "draft → review → print"),
        (r"草稿$\rightarrow$审核", "草稿→审核"),
        (r"$5 \times 3 = 15$, so it costs $15 or $20.", "5 × 3 = 15, so it costs $15 or $20."),
        (r"It was $5, and is $\approx$ $6", "It was $5, and is ≈ $6"),
        (r"\(\frac{a+b}{2} \le x^2\)", "(a+b)/2 ≤ x²"),
        ("$$\n\\sqrt{2} \\cdot \\sqrt[3]{8}\n$$", "√(2) · (8)^(1/3)"),
        (r"\[ e^{2x} + H_2O + 10^{-3} \]", "e^(2x) + H₂O + 10⁻³"),
        (r"$\boxed{\text{Total} = \$1{,}200}$", "Total = $1,200"),
        (r"$50% \times 8$ at $20^\circ$", "50% × 8 at 20°"),
        (r"Let $x$ be $y = 2$.", "Let x be y = 2."),
        (r"$\left(\dfrac{1}{2}\right) \pi r$", "(1/2) π r"),
        (r"$2\frac{1}{2} + \frac{1}{2}x = \frac{a}{2b}$", "2 1/2 + (1/2)x = a/(2b)"),
        (r"$6 \div \frac{1}{2}$, $x^\frac{1}{2}$, $\frac{1}{2}^2$", "6 ÷ (1/2), x^(1/2), (1/2)²"),
        (r"$\frac{1}{\frac{2}{3}}$, $10^23$, $2^{n}3$, $x = 5--3$", "1/(2/3), 10^23, 2^(n)3, x = 5--3"),
        (r"$\text{R&D} \implies \$15$", "R&D ⇒ $15"),
        (r"$x = a*b*c$, $y = |x|$, $\sum_{i=1}^n$", "x = a∗b∗c, y = ∣x∣, ∑_(i=1)^n"),
        (r"$$- x \times [a](b)$$", "-x × [a](b)"),
    ],
)
def test_a_formula_is_shown_as_text(written, shown):
    assert as_plain_text(written) == shown


@pytest.mark.parametrize(
    "text",
    [
        "$5 and $10, or $5-$10, or US$5/US$6, or 5$ and 6$, or $$ and $$$",
        r"It costs $5 in C:\temp and $ 6 elsewhere",
        r"echo $HOME/$USER and $A_B$(x)",
        r"`$\rightarrow$` in code",
        "```latex\n$\\rightarrow$\n```",
        r"sed 's/\(ab\)*/\1/' and \[1\]",
        r"Price $5 (a_b) and 6$, or $10\% off and ($.50)",
        "https://a.test/$a=1&$.x",
        "> ```\n> $\\to$\n> ```",
        r"$\overline{A}$ and $0.\overline{3}$ and $\today$",
        r"$\madeup{x} + 1$ and $\frac{1$",
    ],
)
def test_prices_code_and_what_cannot_be_converted_stay_as_they_are(text):
    assert as_plain_text(text) == text


async def test_both_platforms_get_the_text(servers):
    servers.add_slack()
    await servers.start()
    question = servers.model.question(body=r"a $\rightarrow$ b, $x = [c](d) \times 2*3*4$")
    servers.telegram.say(USER, question.text)
    await servers.slack.say(SLACK_USER, question.text)
    for chat in (USER, f"D{SLACK_USER}"):
        await servers.sees(chat, "a → b")
    assert "x = [c](d) × 2∗3∗4" in servers.telegram.text(USER)
