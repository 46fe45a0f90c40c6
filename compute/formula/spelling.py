"""One sign for each meaning, whether it came from a Chinese keyboard, a PDF or LaTeX."""

import re
import unicodedata
from collections import Counter

from compute.core.i18n import _
from compute.formula.names import GREEK, HAT
from compute.formula.source import Source


def _written(position: str) -> str:
    """All the characters that Unicode has as superscripts, or as subscripts."""
    codes = [*range(0xB2, 0xBA), *range(0x2B0, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x209D), 0x2C7C]
    return "".join(chr(code) for code in codes if unicodedata.decomposition(chr(code)).startswith(position))


_RAISED, _LOWERED = _written("<super>"), _written("<sub>")
_LOOKALIKES = {
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("×·⋅∗•∙⊙", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("ˆ…", "^"),  # A Chinese keyboard gives …… for ^.
    **dict.fromkeys("≔≡≜", "="),
    **dict.fromkeys("∣丨", "|"),
    **dict(zip("【】〔〕「」。、¥∥", "[][]{}.,$‖", strict=True)),
    "∛": r"\sqrt[3]",
}
_COMMANDS = {
    **GREEK,
    **{f"var{name}": GREEK[name] for name in ("epsilon", "theta", "phi", "rho")},
    **dict.fromkeys(["cdot", "times", "ast", "odot"], "*"),
    **dict.fromkeys(["coloneqq", "equiv", "triangleq"], "="),
    **dict.fromkeys(["leftarrow", "gets"], "←"),
    **dict.fromkeys(["frac", "dfrac", "tfrac", "cfrac"], r"\frac "),
    **dict.fromkeys(["displaystyle", "textstyle", "limits", "nolimits", "nonumber", "notag"], " "),
    **dict.fromkeys(["quad", "qquad", "rm", "bf", "it"], " "),
    **{"pi": "π", "ell": "l", "div": "/", "sum": "∑", "prod": "∏", "mapsto": "↦"},
    **{"ge": "≥", "geq": "≥", "le": "≤", "leq": "≤", "gt": ">", "lt": "<"},
    **{"vert": "|", "mid": "|", "lvert": r"\left|", "rvert": r"\right|"},
    **{"Vert": "‖", "lVert": r"\left‖", "rVert": r"\right‖"},
    **{"lbrack": "[", "rbrack": "]", "lbrace": "(", "rbrace": ")"},
}
_FONT = r"\\(?:math(?:rm|bf|it|sf|cal|scr)|text(?:rm|bf|it)?|operatorname\*?|boldsymbol|bm|vec|mbox)(?![a-z])"
_LAYOUT = r"equation|align|aligned|split|gather|multline|eqnarray|displaymath|math"
# What is left of \frac, \beta, \theta or \right once a string's escapes have been read.
_LOST_BACKSLASH = r"\frac|[\b]|\t(heta|imes|anh?|ext|frac)(?![a-z])|\r(ight|ho|vert)(?![a-z])"
_SIZE = r"\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])"


def _character(typed: str) -> str:
    if unicodedata.category(typed) == "Cf":  # Invisible marks come with pasted text.
        return ""
    parts = _LOOKALIKES.get(typed) or unicodedata.normalize("NFKD", typed)
    if fraction := re.fullmatch(r"(\d+)⁄(\d+)", parts):
        return rf"\frac{{{fraction[1]}}}{{{fraction[2]}}}"
    return "".join(_LOOKALIKES.get(part, part) for part in parts)


def _exponent(raised: str) -> str:
    """Nothing can be raised twice over, so e⁻ˣ² stands for e^(−x²)."""
    return "^{" + re.sub(r"(?<=[a-z)])(?=\d)", "^", unicodedata.normalize("NFKD", raised)) + "}"


def _plain_characters(source: Source) -> Source:
    if dash := re.search(r"(\w)——(\w)", source.text):  # A Chinese keyboard gives —— for _.
        raise source.two_readings(dash.start() + 1, dash.expand(r"\1_\2"), dash.expand(r"\1 - \2"))
    source = source.sub(f"[{_RAISED}]+", lambda run: _exponent(run[0]))
    source = source.sub(f"[{_LOWERED}]+", r"_{\g<0>}")
    return source.sub(r"[^\x00-\x7f]", lambda character: _character(character[0]))


def _without_wikipedias_wrapping(source: Source) -> Source:
    """Each piece comes as {\\displaystyle …}, and from the page it follows a flattened copy of itself."""
    text, depth, start, done = source.text, 0, 0, 0
    kept = []
    for brace in re.finditer(r"(?<!\\)[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if depth == 1 and brace[0] == "{":
            start = brace.start()
        elif depth == 0:
            piece = re.fullmatch(r"(?s)\{\\(?:display|text)style\b(.*)\}", text[start : brace.end()])
            if not piece or not Counter(re.findall("[A-Za-z0-9]", text[done:start])) <= Counter(piece[1]):
                return source
            kept.append(piece[1].rjust(brace.start() - done) + " ")
            done = brace.end()
    return source._replace(text="".join(kept) + text[done:])


def _sized(match: re.Match[str]) -> str:
    """Only a bar needs to be told whether it opens or closes."""
    size, bar = match[1], match[2] or ""
    side = "left" if size.endswith(("left", "l")) else "right" if size.endswith(("right", "r")) else ""
    return f"\\{side}{bar}" if bar and side else bar or " "


def _plain_latex(source: Source) -> Source:
    """Functions, \\frac, \\sqrt and \\over are left for the grammar."""
    if not re.search(r"(?<!\\)\\(?!\\)", source.text):  # As a string in a program has them.
        source = source.sub(r"\\\\(?=[A-Za-z(\[{|,;!)\]}])", r"\\")
    source = _without_wikipedias_wrapping(source)
    source = source.sub(r"\\\\(\[\d\w{0,6}\])?", "\n")
    source = source.sub(r"\\q?quad\s*+\(\d+\)|\\(label|tag|hspace)\*?\{[^{}]*\}", " ")
    source = source.sub(rf"\\(begin|end)\{{({_LAYOUT})\*?\}}|\\(left|right)\.|\\[\s,;:!()\[\]]|[&~]", " ")
    source = source.sub(r"\\[{}|]", lambda sign: {"{": "(", "}": ")", "|": "‖"}[sign[0][1]])
    source = source.sub(rf"({_SIZE})\s*+(?:\\[lr]?vert\b)", r"\1|")
    source = source.sub(rf"({_SIZE})\s*+(?:\\[lr]?Vert\b)", r"\1‖")
    source = source.sub(rf"({_SIZE})\s*+([|‖])?", _sized)
    # As in TeX, a command swallows the space after it.
    source = source.sub(r"\\([A-Za-z]+)(?:[ \t]++(?!\d))?", lambda match: _COMMANDS.get(match[1], match[0]))
    source = source.sub(rf"{_FONT}\s*+(?:\{{([\w\s]*+)\}}|(\w))?", r" \1\2 ")
    source = source.sub(r"\\(?:wide)?hat\s*+(?:\{\s*+(\w)\s*+\}|(\w))", rf"\1\2{HAT}")
    source = source.sub(rf"\{{\s*+(\w{HAT})\s*+\}}(?=\s*+_)", r"\1")
    source = source.sub(r"\{\s*+([-+*=]?)\s*+\}", r" \1")
    # Without braces an argument is one character: \frac12 is ½, and \sin^22x is sin²(2x).
    source = source.sub(
        r"\\frac\s*+(\w)\s*+(\d)?", lambda match: r"\frac{" + "}{".join(filter(None, match.groups())) + "}"
    )
    return source.sub(r"\\[a-z]+[_^](?!10)\d(?=\d)", r"\g<0> ")


def check_backslashes(source: Source) -> Source:
    if lost := re.search(_LOST_BACKSLASH, source.text):
        reason = _("A backslash was lost here. In a scene file, put LaTeX in single quotes, not double ones.")
        raise source.fault(lost.start(), reason)
    return source


def plain(source: Source) -> Source:
    source = _plain_characters(source)
    if "\\" in source.text:
        source = _plain_latex(source)
    source = source.sub(r"(\^(?:\{[^{}]*+\}|\d))(_(?:\{[^{}]*+\}|\w))", r"\2\1")
    source = source.sub(r"(?<![ \t])[ \t]++(?=_)|(?<=‖)_(2|\{2\})", "")
    source = source.sub(r"_\{\s*+(\d++)\s*+\}(?![\d.])", r"_\1")
    return source.sub(r"_\{\s*+(\w++)\s*+\}", r"_\1 ")
