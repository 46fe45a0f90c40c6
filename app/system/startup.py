"""The log, and a failure to start that is never silent. It imports little, since anything may be broken."""

import ctypes
import faulthandler
import io
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

from compute.core.home import home
from compute.core.i18n import _

LOG_NAME = "slopewise.log"
MAX_LOG_BYTES = 1_000_000

log = logging.getLogger("slopewise")


def _ignore_overflow() -> None:
    """Infinity and NaN are ordinary results here, and the views say so. NumPy need not."""
    warnings.filterwarnings("ignore", "(overflow|invalid value|divide by zero) encountered", RuntimeWarning)


def connect_output() -> None:
    """A windowed program on Windows starts with no output, and a pipe there is not UTF-8."""
    _ignore_overflow()
    for name in "stdout", "stderr":
        stream = getattr(sys, name)
        if stream is None:
            device = os.devnull
            if sys.platform == "win32":
                ctypes.windll.kernel32.AttachConsole(-1)  # That of the terminal that started it, if any.
                device = "CONOUT$" if ctypes.windll.kernel32.GetConsoleOutputCP() else device
            setattr(sys, name, Path(device).open("w", encoding="utf-8"))  # noqa: SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def start_log() -> None:
    """The file gets everything, a hard crash included. The terminal gets only warnings and faults."""
    _ignore_overflow()
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    handlers: list[logging.Handler] = [terminal]
    log.setLevel(logging.INFO)
    for folder in home, tempfile.gettempdir:
        with suppress(OSError):
            path = Path(folder(), LOG_NAME)
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
                path.write_bytes(path.read_bytes()[-MAX_LOG_BYTES // 2 :])
            file = logging.FileHandler(path, encoding="utf-8", errors="backslashreplace")
            handlers.append(file)
            faulthandler.enable(file.stream)  # type: ignore[arg-type]
            break
    logging.basicConfig(format="%(asctime)s %(processName)s: %(message)s", handlers=handlers)


def log_file() -> Path:
    handlers = logging.getLogger().handlers
    open_files = (Path(each.baseFilename) for each in handlers if type(each) is logging.FileHandler)
    return next(open_files, home() / LOG_NAME)


def lacks_display() -> bool:
    return sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def report_failure(cause: str, details: str) -> None:
    log.critical("%s", details)
    message = _(
        "Slopewise could not start.\n\n{cause}\n\nInstalling it again may help. The details are in {file}"
    ).format(cause=cause[:800], file=log_file())
    print(message, file=sys.stderr, flush=True)
    if not sys.stderr.isatty():
        with suppress(OSError):
            _show_without_qt(message)


def _show_without_qt(message: str) -> None:
    if sys.platform == "win32":
        error_icon = 0x10
        ctypes.windll.user32.MessageBoxW(None, message, "Slopewise", error_icon)
        return
    alert = 'on run arguments\ndisplay alert "Slopewise" message (item 1 of arguments) as critical\nend run'
    commands = (
        ["osascript", "-e", alert, message],
        ["zenity", "--error", "--no-markup", "--title=Slopewise", f"--text={message}"],
        ["kdialog", "--title=Slopewise", "--error", message],
        ["xmessage", "-center", message],
        ["xdg-open", str(log_file())],
    )
    # A release puts its own libraries first, which would not suit these programs.
    environment = os.environ | {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH_ORIG", "")}
    if command := next((each for each in commands if shutil.which(each[0])), None):
        subprocess.run(command, env=environment, check=False)
