"""Running Python code in a sandbox."""

import asyncio

from tools import Context, ToolError, tool
from tools._builtin._child import process_slot

SECONDS = 10.0
MAX_MEMORY = 128 * 2**20
MAX_SHOWN = 10_000
_GRACE = 1.0  # Lets the sandbox stop by itself, and so hand over what it printed last.


@tool(repeatable=True)
async def run_python(code: str, context: Context) -> str:
    """Run Python and return what it prints. No files, network or packages."""
    from pydantic_monty import AsyncMonty, MontyError, MontyRuntimeError, MontySyntaxError, ResourceLimits

    output = _Output()
    limits = ResourceLimits(max_feed_duration_secs=SECONDS, max_total_sleep_secs=SECONDS, max_memory=MAX_MEMORY)
    try:
        # The sandbox counts running and sleeping apart, so the deadline for both is ours.
        async with (
            process_slot(context.chat),
            asyncio.timeout(SECONDS + _GRACE),
            AsyncMonty(max_processes=1) as pool,
            pool.checkout(limits=limits) as session,
        ):
            value = await session.feed_run(code, print_callback=output.write)
            if value is not None:
                # Printed in the sandbox: the text of a small nested list can be larger than the bot's memory.
                try:
                    await session.feed_run("print(value)", inputs={"value": value}, print_callback=output.write)
                except MontyError:
                    output.write("stderr", "[The last value cannot be shown. Use print.]")
        return str(output) or "The code ran and printed nothing."
    except TimeoutError:
        problem = f"Stopped at the time limit of {SECONDS:g} seconds."
    except (MontySyntaxError, MontyRuntimeError) as error:
        problem = error.display("traceback")
    except MontyError as error:
        problem = f"The sandbox stopped: {error}"
    output.write("stderr", f"\n{problem}")
    raise ToolError(str(output).lstrip("\n"))


class _Output:
    """Keeps both ends of what is printed, since the answer or the error usually comes last."""

    def __init__(self) -> None:
        self._kept = ""
        self._length = 0

    def write(self, stream: str, text: str) -> None:
        self._length += len(text)
        self._kept += text
        if self._length > MAX_SHOWN:
            self._kept = self._kept[: MAX_SHOWN // 2] + self._kept[-MAX_SHOWN // 2 :]

    def __str__(self) -> str:
        gap = f"\n[{self._length - MAX_SHOWN:,} characters cut]\n" if self._length > MAX_SHOWN else ""
        return (self._kept[: MAX_SHOWN // 2] + gap + self._kept[MAX_SHOWN // 2 :]).removesuffix("\n")
