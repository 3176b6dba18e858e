"""Questions to the operator, at a terminal or from piped lines."""

import sys

from tools._host import SettingError, in_own_thread, tidy


async def ask(question: str, secret: bool = False) -> str:
    try:
        return tidy(await _line(f"{question}: ", secret))
    except EOFError:
        raise SettingError("the input ended before the last question, so .env was left as it was") from None


async def confirm(question: str, default: bool = False) -> bool:
    answers = {"y": True, "yes": True, "n": False, "no": False, "": default}
    while (answer := (await ask(f"{question} [{'Y/n' if default else 'y/N'}]")).lower()) not in answers:
        print("Type y or n.")
    return answers[answer]


async def _line(prompt: str, secret: bool) -> str:
    if sys.stdin.isatty():
        from prompt_toolkit import PromptSession
        from prompt_toolkit.output import create_output

        session = PromptSession[str](prompt, is_password=secret, output=create_output(always_prefer_tty=True))
        return await session.prompt_async()
    print(prompt, flush=True)
    if line := await in_own_thread(sys.stdin.readline):
        return line
    raise EOFError
