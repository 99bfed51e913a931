"""Qt's own words, such as the buttons of dialogs, in the user's language."""

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from nnplayground.base import i18n


def translate_qt() -> None:
    app, code = QCoreApplication.instance(), i18n.language().code
    assert app is not None
    QLocale.setDefault(QLocale(code))
    translator = app.findChild(QTranslator) or QTranslator(app)
    app.removeTranslator(translator)
    folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    if code != "en" and translator.load(f"qtbase_{code}", folder):
        app.installTranslator(translator)


def own_name(code: str) -> str:
    """What the language calls itself, so that its speakers find it in any menu."""
    name = "English" if code == "en" else QLocale(code).nativeLanguageName() or code
    return name[0].upper() + name[1:]
