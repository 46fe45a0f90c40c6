"""Choosing the language, for our own text and for Qt's dialogs."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from compute.core import i18n


def of_the_system() -> str:
    for name in QLocale.system().uiLanguages():
        locale = QLocale(name)
        if locale.language() == QLocale.Language.Chinese:
            return "zh_TW" if locale.script() == QLocale.Script.TraditionalHanScript else "zh_CN"
        if locale.language() == QLocale.Language.English:
            break
    return "en"


def speak(code: str) -> None:
    """Any code that is not one of ours means the system's language."""
    code = code if code in i18n.LANGUAGES else of_the_system()
    i18n.set_language(code)
    QLocale.setDefault(QLocale(code))
    application = QCoreApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if code != "en" and translator.load(
        f"qtbase_{code}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        application.installTranslator(translator)
