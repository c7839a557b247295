"""Hands the page to the user."""

import webbrowser

from examiner_cli.options import PageOptions
from examiner_cli.output import say
from examiner_cli.processes import wait_until_stopped
from examiner_cli.session import Session


def open_page(session: Session, route: str, options: PageOptions) -> None:
    if not session.location.page:
        say(f"Open the gateway's page at #{route}. With PATTERN_EXAMINER_PAGE_URL set, this prints a link.")
        return
    say(f"The page: {session.link(route)}")
    if options.browser:
        webbrowser.open(session.link(route))


def keep_serving(session: Session) -> None:
    if session.own:
        say("Press Ctrl-C to stop. Labels are saved as they are given.")
        wait_until_stopped()
