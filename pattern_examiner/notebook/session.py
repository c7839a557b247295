"""The loop that asks, records and saves."""

from collections.abc import Callable
from numbers import Integral
from pathlib import Path
from time import monotonic

from pattern_examiner.core.errors import InputError
from pattern_examiner.notebook.questions import MatchQuestion, Question
from pattern_examiner.notebook.screens import View, erase, show

UNDO, STOP, WHOLE, SAME = "z", "q", "w", "s"


def review(
    upcoming: Callable[[], Question | None],
    status: Callable[[], list[str]],
    save: Callable[[], Path | None],
    count: int | None = None,
) -> None:
    """Ask until nothing is `upcoming`, `count` answers are given, or the reviewer stops.

    `status` gives the figures so far, without note text. `save` is called before each question and after each answer,
    and gives the folder, or None if there is none. However this ends, no note is left in a notebook's cell.
    """
    if count is not None and (not isinstance(count, Integral) or count < 1):
        raise InputError(f"count must be a whole number, 1 or more; got {count!r}.")
    session = _Session(status, save)
    try:
        ending = session.run(upcoming, count)
    except KeyboardInterrupt:
        save()  # it may have come between an answer and its save
        raise
    finally:
        erase()
    show(View([f"{ending} Answers given now: {len(session.answered):,}.", *status(), session.whereabouts]))


class _Session:
    def __init__(self, status: Callable[[], list[str]], save: Callable[[], Path | None]) -> None:
        self._status, self._save = status, save
        self.answered: list[Question] = []
        self._given: dict[str, tuple[str, str]] = {}
        """By a match's context key: what was typed, and what that meant."""
        self.whereabouts = self._message = ""

    def run(self, upcoming: Callable[[], Question | None], count: int | None) -> str:
        """Says why it ended."""
        again: list[Question] = []
        while True:
            is_enough = len(self.answered) == count
            question = again.pop() if again else None if is_enough else upcoming()
            self._keep()  # a draw that was seen is never drawn anew, and a folder that fails does so before the work
            ending = "Stopped." if is_enough else "Nothing more needs an answer."
            if question is None and not self.answered:
                return ending
            try:
                # The last answer may be a slip too, so there is one more prompt after it.
                command = self._ask(question) if question else self._ask_to_end()
            except EOFError:
                command = STOP
            except _NoKeyboard:
                return "Nothing was asked, since this notebook is run without a keyboard."
            if command == STOP:
                return "Stopped." if question else ending
            if command == UNDO:
                again += [*filter(None, [question]), self.answered.pop()]
                again[-1].withdraw()
                self._given.pop(_key_of(again[-1]), None)
                self._message = "The answer to this one was taken back."
            self._keep()

    def _ask(self, question: Question) -> str | None:
        """The command that was given in place of an answer, if any."""
        whole, began, status = False, monotonic(), self._status()
        keys = f"{question.keys} · {WHOLE}: whole note · {UNDO}: undo · {STOP}: stop"
        key = _key_of(question)
        earlier = self._given.get(key) if key else None
        offer = (
            [f"You have seen these same words before, and said {earlier[1]}. {SAME}: same again"]
            if earlier
            else []
        )
        while True:
            below = [*question.details, *offer, keys, self._message]
            show(View([*status, self.whereabouts, question.title], question.pieces(whole), below))
            typed = _typed()
            if typed == STOP or (typed == UNDO and self.answered):
                return typed
            if typed == WHOLE:
                whole = not whole
            elif typed == UNDO:
                self._message = "There is no answer of this sitting to take back."
            else:
                typed = earlier[0] if earlier and typed == SAME else typed
                try:
                    meant = question.answer(typed, monotonic() - began)
                except InputError as error:
                    self._message = f"That was not recorded. {error}"
                else:
                    self._given[key], self._message = (typed, meant), f"Last answer: {meant}."
                    self.answered.append(question)
                    return None

    def _ask_to_end(self) -> str:
        show(View([*self._status(), self._message, f"That was the last one. Enter: finish · {UNDO}: undo"]))
        return UNDO if _typed() == UNDO else STOP

    def _keep(self) -> None:
        folder = self._save()
        self.whereabouts = (
            f"Every answer is saved in the folder {folder.name}."
            if folder
            else "The answers are only in memory. Call save(folder) to keep them."
        )


class _NoKeyboard(Exception):
    """As under nbconvert or papermill, which should run the cells that follow."""


def _key_of(question: Question) -> str:
    return question.context_key if isinstance(question, MatchQuestion) else ""


def _typed() -> str:
    try:
        return input("Answer: ").strip().lower()
    except NotImplementedError:
        raise _NoKeyboard from None
