"""Translation. Wrap text in `_` where it is shown, and in `N_` where it is only defined."""

import gettext
from functools import cache

import resources

LANGUAGES = {"en": "English", "zh_CN": "简体中文", "zh_TW": "繁體中文"}

_catalogue = gettext.NullTranslations()
_language = "en"


@cache
def _load(code: str) -> gettext.NullTranslations:
    return gettext.translation("slopewise", resources.ROOT / "translations", [code], fallback=True)


def set_language(code: str) -> None:
    global _catalogue, _language
    _language = code
    _catalogue = _load(code)


def language() -> str:
    return _language


def _(text: str) -> str:
    # gettext keeps a catalogue's header under the empty string.
    return _catalogue.gettext(text) if text else text


def in_every_language(text: str) -> set[str]:
    return {_load(code).gettext(text) for code in LANGUAGES} if text else set()


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue.ngettext(singular, plural, count)


def plural_forms(singular: str, plural: str) -> tuple[str, str]:
    """Like `N_`, for text that goes to `ngettext`."""
    return singular, plural


def N_(text: str) -> str:
    """Mark text for extraction; whoever shows it calls `_`."""
    return text
