"""Errors of the table reader."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _


class AmbiguousInputError(InputError):
    """An ambiguity that the read option `option` resolves.

    `choices` maps the option's values to their descriptions. If it is empty, the value is free text like `example`.
    """

    def __init__(self, text: str, option: str, choices: dict[str, str], example: str = "") -> None:
        super().__init__(text, option, choices, example)
        self.text, self.option, self.choices, self.example = text, option, choices, example

    def __str__(self) -> str:
        flag = "--" + self.option.replace("_", "-")
        answers = "; ".join(f"{flag} {value} ({description})" for value, description in self.choices.items())
        message = _("{question} Specify: {answers}")
        return message.format(question=self.text, answers=answers or f"{flag} {self.example}")


def prefix_error_location(error: InputError, location: str) -> InputError:
    """Return a copy of `error` whose message starts with `location`: a file, sheet or cell."""
    if isinstance(error, AmbiguousInputError):
        return AmbiguousInputError(f"{location}: {error.text}", error.option, error.choices, error.example)
    return InputError(f"{location}: {error}")
