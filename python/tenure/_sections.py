"""What the compiled transactions leave to Python."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from tenure import _native
from tenure._errors import WrongTypeError

_SUSPENDS = (inspect.iscoroutinefunction, inspect.isgeneratorfunction, inspect.isasyncgenfunction)


def task_id() -> int:
    """The `id` of the asyncio task that this thread is running, or 0."""
    try:
        # Importing asyncio is slow, and there is no task unless the program has.
        asyncio = sys.modules.get("asyncio")
        task = asyncio.current_task() if asyncio and asyncio._get_running_loop() else None
    except AttributeError:  # Another thread is still importing it.
        return 0
    return 0 if task is None else id(task)


def decorator_for(section: _native.Section) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Puts each call of a function into a section like this one."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        if any(suspends(function) for suspends in _SUSPENDS):
            raise WrongTypeError("a coroutine or a generator runs after its call has returned; use `with` inside it")

        @functools.wraps(function)
        def within(*arguments: Any, **keywords: Any) -> Any:
            with section.renewed():
                return function(*arguments, **keywords)

        return within

    return decorate
