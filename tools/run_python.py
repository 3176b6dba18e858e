import asyncio

from tools import Context, ToolError, tool
from tools._child import process_slot

SECONDS = 10.0
MAX_MEMORY = 128 * 2**20
MAX_PRINTED = 2**20
MAX_SHOWN = 10_000
_GRACE = 1.0  # Lets the sandbox stop by itself, and so say at which line.


@tool(repeatable=True)
async def run_python(code: str, context: Context) -> str:
    """Run Python code and return what it prints. No files, network or packages."""
    from pydantic_monty import (
        AsyncMonty,
        CollectString,
        MontyError,
        MontyRuntimeError,
        MontySyntaxError,
        ResourceLimits,
    )

    printed = CollectString(max_bytes=MAX_PRINTED)
    limits = ResourceLimits(max_feed_duration_secs=SECONDS, max_total_sleep_secs=SECONDS, max_memory=MAX_MEMORY)
    try:
        # The sandbox counts running and sleeping apart, so the deadline for both is ours.
        async with (
            process_slot(context.chat),
            asyncio.timeout(SECONDS + _GRACE),
            AsyncMonty(max_processes=1) as pool,
            pool.checkout(limits=limits) as session,
        ):
            value = await session.feed_run(code, print_callback=printed)
            if value is not None:
                # Printed in the sandbox: the text of a small nested list can be larger than the bot's memory.
                await session.feed_run("print(value)", inputs={"value": value}, print_callback=printed)
        return _shortened(printed.output, MAX_SHOWN) or "The code ran and printed nothing."
    except TimeoutError:
        problem = f"Stopped at the time limit of {SECONDS:g} seconds."
    except (MontySyntaxError, MontyRuntimeError) as error:
        problem = error.display("traceback")
    except MontyError as error:
        problem = f"The sandbox stopped: {error}"
    before = f"\nPrinted before that:\n{_shortened(printed.output, MAX_SHOWN)}" if printed.output else ""
    raise ToolError(_shortened(problem, 2000) + before)


def _shortened(text: str, most: int) -> str:
    """Keeps both ends, since the answer or the error usually comes last."""
    if len(text) <= most:
        return text.removesuffix("\n")
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters cut]\n{text[-most // 2 :]}"
