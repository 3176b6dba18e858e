from tools import ToolError, tool
from tools._arithmetic import MAX_DIGITS, show
from tools._expression import Expression


@tool(repeatable=True)
def calculator(expression: str) -> str:
    """Do arithmetic exactly, such as 12.5 * (3 + 4)^2 or sqrt(2). Use it for every calculation."""
    try:
        result = Expression(expression)
    except ZeroDivisionError:
        raise ToolError("The result is undefined: it divides by zero.") from None
    except OverflowError:
        raise ToolError(f"A number is too large: the limit is {MAX_DIGITS:,} digits, or 1e308 if inexact.") from None
    except ValueError:
        raise ToolError("The result is undefined, or not a real number.") from None
    return show(result.value) + "".join(f" ({note})" for note in sorted(result.notes))
