"""What goes into the frozen folder, and what stays out."""

import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from layout import KERNELS, ROOT

from app.shell.licences import distributions

Entry = tuple[str, str, str]  # PyInstaller's: the place in the folder, the source, and the kind.

LICENCES = "resources/licences"
_UNUSED = (
    *("tkinter", "curses", "readline", "sqlite3", "ssl", "_hashlib", "lib2to3", "pydoc_data", "xmlrpc"),
    *("numba.np.ufunc.tbbpool", "pyqtgraph.opengl", "pyqtgraph.examples", "PIL._imagingtk", "PIL.ImageQt"),
    *(f"PySide6.Qt{name}" for name in ("Network", "DBus", "UiTools", "PrintSupport", "Qml", "Quick")),
)
_QT_PLUGIN = re.compile(r"PySide6/(?:Qt/)?plugins/(.*)")
_WANTED_PLUGINS = re.compile(
    r"platforms/(lib)?q(xcb|wayland|windows|cocoa|offscreen)\.|imageformats/(lib)?q(svg|jpeg|ico)\."
    r"|iconengines/|xcbglintegrations/|platformthemes/libqxdg|platforminputcontexts/lib(compose|ibus)"
    r"|wayland-(shell-integration/libxdg|decoration-client/|graphics-integration-client/libqt-plugin)"
)
_UNWANTED = re.compile(
    r"Qt6?(Qml|Quick|VirtualKeyboard|Pdf|Network|EglF)|/translations/(?!qtbase_zh)[^/]*\.qm|pyqtgraph/icons/peegee"
)


def hidden_imports() -> list[str]:
    """Labs and jobs are imported by name, so every module goes in."""
    paths = [
        path.relative_to(ROOT) for package in ("app", "compute") for path in (ROOT / package).rglob("*.py")
    ]
    return [".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths]


def excluded_imports() -> list[str]:
    """Libraries import tools of ours, such as SciPy, if they find them."""
    needed = distributions()
    owners = metadata.packages_distributions()
    return [*_UNUSED, *(module for module, names in owners.items() if needed.keys().isdisjoint(names))]


def data() -> list[tuple[str, str]]:
    from PyInstaller.utils.hooks import collect_data_files, copy_metadata

    found = [(str(KERNELS), "compute/__pycache__/kernels")]
    for package in "resources", "ziamath", "ziafont", "latex2mathml":
        found += collect_data_files(package)
    for name in distributions():
        found += copy_metadata(name)  # About reads the licences from it.
    return found


def python_licence() -> Entry:
    places = Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)
    source = next(path for place in places for path in place.glob("LICENSE*.txt"))
    return f"{LICENCES}/Python {sys.version.split()[0]}.txt", str(source), "DATA"


def wanted(entry: Entry) -> bool:
    place = entry[0].replace("\\", "/")
    if plugin := _QT_PLUGIN.match(place):
        return bool(_WANTED_PLUGINS.match(plugin[1]))
    # An installer's own records name the folder that it ran in.
    return not _UNWANTED.search(place) and not re.search(r"dist-info/(direct_url|uv_|sboms)", place)
