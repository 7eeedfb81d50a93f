"""The one kind of error that users see, and the place in a file that it points to."""

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class InputError(ValueError):
    """Something the user gave cannot be used. The message says what, where, and what to do."""

    def __init__(
        self,
        message: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(located(message, file, line, column))
        self.file = file

    def at(
        self, file: str | PathLike[str] | None, line: int | None = None, column: int | None = None
    ) -> InputError:
        """This error at a place, unless it has one already."""
        return self if self.file else InputError(str(self), file, line, column)


def located(
    message: str,
    file: str | PathLike[str] | None = None,
    line: int | None = None,
    column: int | None = None,
) -> str:
    """Prefix a message with `file:line:column`, which editors can jump to.

    A file named "" is one of our own making, whose lines mean nothing to the user.
    """
    place = ":".join(str(part) for part in (file, line, column) if part)
    return f"{place}: {message}" if place and file != "" else message


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with its leading space, that offers the nearest known word; or nothing."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7)
    return f" Did you mean {by_lower_case[nearest[0]]}?" if nearest else ""
