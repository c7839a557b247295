"""The error that bad input raises, and the warning for what is only doubtful."""

from enum import StrEnum

from pattern_examiner.core.wording import Wording


class Code(StrEnum):
    """The kinds of fault that a program may tell apart. docs/reference/api.md lists them, and none is ever renamed."""

    INVALID_INPUT = "INVALID_INPUT"
    BAD_OPTION = "BAD_OPTION"
    BAD_PATTERN = "BAD_PATTERN"
    PATTERN_FINDS_NOTHING = "PATTERN_FINDS_NOTHING"
    NO_MATCHES = "NO_MATCHES"
    UNREADABLE_FILE = "UNREADABLE_FILE"
    WRONG_ENCODING = "WRONG_ENCODING"
    MISSING_COLUMN = "MISSING_COLUMN"
    CHOICE_NEEDED = "CHOICE_NEEDED"
    UNCLEAR_DATE = "UNCLEAR_DATE"
    BAD_ROWS = "BAD_ROWS"
    OVER_LIMIT = "OVER_LIMIT"
    NO_SUCH_RULE = "NO_SUCH_RULE"
    NOTES_MISSING = "NOTES_MISSING"


class InputError(ValueError):
    """Input that cannot be used. As a string, it gives the file, the place, the cause and the mend."""

    def __init__(
        self,
        fault: str,
        *,
        code: str = Code.INVALID_INPUT,
        file: object = "",
        place: str = "",
        option: str = "",
    ) -> None:
        self.fault = Wording(fault)
        """The cause and the mend."""
        self.code, self.file = str(code), str(file)
        self.place = place
        """Where in the file, such as "row 12"."""
        self.option = option or next((one.name for one in self.fault.options), "")
        """The option to set or to change, if one would mend it. By default the first that the fault names."""
        super().__init__(str(self.wording))

    def __str__(self) -> str:
        return self.wording.worded()

    @property
    def wording(self) -> Wording:
        """The whole message."""
        where = ", ".join(filter(None, (self.file, self.place)))
        return f"{where}: " + self.fault if where else self.fault

    def at(self, file: object, place: str = "") -> "InputError":
        """The same fault, for a caller who knows where it lies."""
        return InputError(self.fault, code=self.code, file=file, place=place, option=self.option)

    def replacing(self, old: str, new: str) -> "InputError":
        """With other words for a path that would mean nothing to the reader, such as a server's."""
        fault, file = self.fault.replacing(old, new), self.file.replace(old, new)
        return InputError(fault, code=self.code, file=file, place=self.place, option=self.option)


class InputWarning(UserWarning):
    """Something in the input that is not wrong for certain."""
