"""Hands the page to the user."""

import secrets
import threading
import webbrowser
from http.server import BaseHTTPRequestHandler, HTTPServer

from examiner_cli.options import PageOptions
from examiner_cli.output import say
from examiner_cli.processes import wait_until_stopped
from examiner_cli.session import Session

_BROWSER_SECONDS = 20


def open_page(session: Session, route: str, options: PageOptions) -> None:
    if not session.location.page:
        say(f"Open the gateway's page at #{route}. With PATTERN_EXAMINER_PAGE_URL set, this prints a link.")
        return
    say(f"The page: {session.link(route)}")
    if options.browser:
        open_in_browser(session.link(route))


def where_to_find(session: Session, route: str) -> str:
    """For a command that ends at once, and takes its own page with it."""
    return (
        "with `pattern-examiner start`"
        if session.own or not session.location.page
        else f"at {session.link(route)}"
    )


def open_in_browser(link: str) -> None:
    """A browser's arguments can be read by every user of the machine, so it gets an address that works once."""
    unused = {f"/{secrets.token_urlsafe()}"}

    class Redirect(BaseHTTPRequestHandler):
        timeout = 2  # browsers open connections that they never use

        def do_GET(self) -> None:
            self.send_response_only(303 if self.path in unused else 404)
            if self.path in unused:
                unused.clear()
                self.send_header("Location", link)
            self.end_headers()

        def log_message(self, format: str, *args: object) -> None:
            pass

    server = HTTPServer(("127.0.0.1", 0), Redirect)
    server.timeout, server.handle_timeout = _BROWSER_SECONDS, unused.clear  # type: ignore[method-assign]

    def serve() -> None:
        while unused:
            server.handle_request()
        server.server_close()

    address, thread = (
        f"http://127.0.0.1:{server.server_port}{min(unused)}",
        threading.Thread(target=serve, daemon=True),
    )
    thread.start()
    if webbrowser.open(address):
        thread.join()


def keep_serving(session: Session) -> None:
    if session.own:
        say("Press Ctrl-C to stop. Labels are saved as they are given.")
        wait_until_stopped()
