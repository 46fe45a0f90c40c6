"""A script with the numbers that it needs, which stand in its text or in a file beside it."""

import io
import sys
import textwrap
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _

WIDTH = 100
MOST_SAVED_INLINE, MOST_COPIED_INLINE = 60, 5000  # Numbers.
ROUNDING = "Rounding differs between programs, and a run that is unstable makes such differences grow."

_IMPORTS = {
    "json.": "import json",
    "math.": "import math",
    "zipfile.": "import zipfile",
    "Path(": "from pathlib import Path",
}
_LOADER = '''\
def load(name, *shape):
    """The data file holds each array as raw numbers."""
    with zipfile.ZipFile({path}) as file:
        numbers = bytearray(file.read(name))
    return torch.frombuffer(numbers, dtype=torch.get_default_dtype()).reshape(shape)
'''


def call(function: str, arguments: list[str], indent: str = "") -> str:
    """On one line if it fits, and else with a line for each argument."""
    line = f"{indent}{function}({', '.join(arguments)})"
    if len(line) < WIDTH:
        return line
    return "\n".join([f"{indent}{function}(", *(f"{indent}    {each}," for each in arguments), f"{indent})"])


def literal(array: np.ndarray) -> str:
    text = np.array2string(
        array, WIDTH - 4, separator=", ", threshold=sys.maxsize, formatter={"all": str}, prefix="    "
    )
    text = text.replace("nan", "torch.nan").replace("inf", "torch.inf")
    return f"torch.tensor(\n    {text}\n)" if "\n" in text else f"torch.tensor({text})"


@dataclass
class Script:
    about: str
    dtype: type[np.floating] = np.float64
    cautions: list[str] = field(default_factory=list)  # Why its numbers may differ from those on screen.
    blocks: list[str] = field(default_factory=list)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)

    def name_of(self, stem: str, array: np.ndarray) -> str:
        """The variable that holds this array. Runs that need the same numbers share them."""
        array, name, count = np.asarray(array, self.dtype), stem, 1
        while name in self.arrays and not np.array_equal(self.arrays[name], array, equal_nan=True):
            name = f"{stem}_{(count := count + 1)}"
        self.arrays[name] = array
        return name

    @property
    def numbers(self) -> int:
        return sum(array.size for array in self.arrays.values())

    def text(self, data_file: str = "", beside: bool = False) -> str:
        """With no `data_file` it holds all its numbers. A notebook has no file to be `beside`."""
        blocks, values = [], {name: literal(array) for name, array in self.arrays.items() if not data_file}
        if data_file:
            path = f"Path(__file__).with_name({data_file!r})" if beside else repr(data_file)
            blocks.append(_LOADER.format(path=path))
            values = {
                name: call("load", [f'"{name}"', *map(str, array.shape)])
                for name, array in self.arrays.items()
            }
        blocks += ["\n".join(f"{name} = {value}" for name, value in values.items()), *self.blocks]
        body = "\n\n\n".join(block.strip("\n") for block in blocks if block)
        paragraphs = "\n\n".join(textwrap.fill(each, WIDTH - 3) for each in (self.about, *self.cautions))
        lines = [f'"""{paragraphs}\n\nWritten by Slopewise. It needs only PyTorch.\n"""', ""]
        lines += [line for mark, line in _IMPORTS.items() if mark in body]
        lines += ["", "import torch", *["from torch import nn"] * ("nn." in body)]
        if "vector_to_parameters" in body:
            lines.append("from torch.nn.utils import parameters_to_vector, vector_to_parameters")
        lines += ["", f"torch.set_default_dtype(torch.{np.dtype(self.dtype).name})"]
        lines += ["torch.manual_seed(0)"] * ("randperm" in body or "Dropout" in body)
        return "\n".join([*lines, "", "", body, ""])

    def save_data(self, path: Path) -> None:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
            for name, array in self.arrays.items():
                file.writestr(name, array.tobytes())
        write_atomically(path, buffer.getvalue())

    def data_path(self, path: Path) -> Path | None:
        """The file that is written beside a script at `path`, if it needs one."""
        return path.with_name(f"{path.stem}-data.zip") if self.numbers > MOST_SAVED_INLINE else None

    def save(self, path: Path) -> None:
        if path.stem == "torch" or path.stem in sys.stdlib_module_names:
            message = _("Python would mistake {file} for its own module of that name. Choose another name.")
            raise Refusal(message.format(file=path.name))
        if data := self.data_path(path):
            self.save_data(data)
        write_atomically(path, self.text(data.name if data else "", beside=True).encode())
