"""Debian's Firefox and WebKit under remote control. Run inside a namespace, whose ports are all free.

Playwright drives only its own builds of these two. They take the same WebDriver commands, WebKit over HTTP
and Firefox over its own Marionette protocol, so that it needs no driver program.
"""

import base64
import http.client
import json
import socket
import time

PATIENCE = 180


class DriverError(Exception):
    """The browser refused a command, such as a click on something that has just gone."""


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            if found := condition():
                return found
        except (OSError, DriverError):
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, "The browser never got there."
        time.sleep(0.1)


class Browser:
    """The few commands that a game needs. `_command` sends one under either protocol's name for it."""

    def open(self, address):
        self._command("Navigate", "url", url=address)

    def run(self, script):
        return self._command("ExecuteScript", "execute/sync", script=script, args=[])

    def has(self, selector):
        return self.run(f"return document.querySelector({json.dumps(selector)}) !== null")

    def click(self, selector):
        element = self._find(selector)
        self._command("ElementClick", f"element/{element}/click", id=element)

    def type(self, selector, text):
        element = self._find(selector)
        self._command("ElementSendKeys", f"element/{element}/value", id=element, text=text)

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self._command("TakeScreenshot", "screenshot", full=False)))

    def resize(self, width, height):
        """Gives the page this size, or the nearest that the browser's window allows."""
        across, down = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self._command("SetWindowRect", "window/rect", width=width + across, height=height + down)

    def _find(self, selector):
        (element,) = self._command("FindElement", "element", using="css selector", value=selector).values()
        return element


class Firefox(Browser):
    """Started on `computer`, with a new profile in `folder`."""

    def __init__(self, computer, folder):
        folder.mkdir()
        log = (folder / "log").open("w")
        command = ("firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", folder)
        computer.start(*command, env={"HOME": folder}, stdout=log, stderr=log)
        self._stream = until(lambda: socket.create_connection(("127.0.0.1", 2828))).makefile("rwb")
        self._read()
        self.version = self._command("NewSession", None)["capabilities"]["browserVersion"]

    def _read(self):
        length = int(b"".join(iter(lambda: self._stream.read(1) or b":", b":")))
        return json.loads(self._stream.read(length))

    def _command(self, name, _path, /, **values):
        message = json.dumps([0, 0, f"WebDriver:{name}", values]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        if error:
            raise DriverError(error["message"])
        return result.get("value", result)


class WebKit(Browser):
    """Started on `computer`, on a display of its own."""

    def __init__(self, computer, folder):
        folder.mkdir()
        log = (folder / "log").open("w")
        command = ("xvfb-run", "--auto-servernum", "WebKitWebDriver", "--port=4444")
        computer.start(*command, env={"HOME": folder}, stdout=log, stderr=log)
        self._prefix = "/session"
        started = until(lambda: self._command(None, None, capabilities={}))
        self._prefix += f"/{started['sessionId']}"
        self.version = started["capabilities"]["browserVersion"]

    def _command(self, _name, path, /, **values):
        connection = http.client.HTTPConnection("127.0.0.1", 4444, timeout=PATIENCE)
        method, body = ("GET", None) if path == "screenshot" else ("POST", json.dumps(values))
        connection.request(method, f"{self._prefix}/{path}" if path else self._prefix, body)
        response = connection.getresponse()
        value = json.load(response)["value"]
        connection.close()
        if response.status != 200:
            raise DriverError(f"{value['error']}: {value['message']}")
        return value
