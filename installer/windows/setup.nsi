; The Windows installer. build.py defines VERSION, OUTPUT and KILOBYTES, and puts this beside the built program.
;   /S  silent     /AllUsers  for the whole computer, as administrator     /D=FOLDER  last, without quotes
Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32
Name nnplayground
OutFile "${OUTPUT}"
BrandingText "nnplayground ${VERSION}"

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh

!define WINDOW "$INSTDIR\nnplayground-window.exe"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\nnplayground"

!define MUI_ICON icon.ico
!define MUI_UNICON icon.ico
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE German
!insertmacro MUI_LANGUAGE Russian

LangString RUNNING ${LANG_ENGLISH} "nnplayground is running. Save your work and close it, then try again."
LangString RUNNING ${LANG_GERMAN} "nnplayground läuft noch. Speichern Sie Ihre Arbeit, schließen Sie das Programm und versuchen Sie es erneut."
LangString RUNNING ${LANG_RUSSIAN} "Программа nnplayground запущена. Сохраните работу, закройте программу и повторите попытку."
LangString DENIED ${LANG_ENGLISH} "Only an administrator can change $INSTDIR."
LangString DENIED ${LANG_GERMAN} "Nur ein Administrator kann $INSTDIR ändern."
LangString DENIED ${LANG_RUSSIAN} "Изменить $INSTDIR может только администратор."
LangString PROJECT ${LANG_ENGLISH} "nnplayground project"
LangString PROJECT ${LANG_GERMAN} "nnplayground-Projekt"
LangString PROJECT ${LANG_RUSSIAN} "Проект nnplayground"
LangString LESSON ${LANG_ENGLISH} "nnplayground lesson"
LangString LESSON ${LANG_GERMAN} "nnplayground-Lektion"
LangString LESSON ${LANG_RUSSIAN} "Урок nnplayground"
LangString WORK ${LANG_ENGLISH} "nnplayground handed-in work"
LangString WORK ${LANG_GERMAN} "nnplayground-Abgabe"
LangString WORK ${LANG_RUSSIAN} "Сданная работа nnplayground"

!macro Fail status
    SetErrorLevel ${status}
    Quit
!macroend

!macro RequireWritable
    CreateDirectory $INSTDIR
    ClearErrors
    GetTempFileName $0 $INSTDIR
    ${If} ${Errors}
        MessageBox MB_ICONSTOP $(DENIED) /SD IDOK
        !insertmacro Fail 5
    ${EndIf}
    Delete $0
!macroend

; A running program cannot be opened for writing. Half replacing it would cost its user's work.
!macro RequireClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION $(RUNNING) /SD IDCANCEL IDRETRY`
            !insertmacro Fail 32
        ${EndIf}
    ${Loop}
!macroend

; By name, so that whatever the user has saved in the folder stays.
!macro RemoveProgram
    !insertmacro RequireWritable
    !insertmacro RequireClosed "${WINDOW}"
    !insertmacro RequireClosed "$INSTDIR\nnplayground.exe"
    RMDir /r "$INSTDIR\nnplayground-files"
    Delete "${WINDOW}"
    Delete "$INSTDIR\nnplayground.exe"
    Delete "$INSTDIR\NOTICES.txt"
    Delete "$INSTDIR\uninstall.exe"
!macroend

!macro Register ending type title
    WriteRegStr SHCTX "Software\Classes\${ending}" "" "${type}"
    WriteRegStr SHCTX "Software\Classes\${type}" "" "${title}"
    WriteRegStr SHCTX "Software\Classes\${type}\DefaultIcon" "" "${WINDOW},0"
    WriteRegStr SHCTX "Software\Classes\${type}\shell\open\command" "" '"${WINDOW}" "%1"'
!macroend

; An ending that another program has taken since stays with that program.
!macro Unregister ending type title
    ReadRegStr $0 SHCTX "Software\Classes\${ending}" ""
    ${If} $0 == "${type}"
        DeleteRegKey SHCTX "Software\Classes\${ending}"
    ${EndIf}
    DeleteRegKey SHCTX "Software\Classes\${type}"
!macroend

!macro FileTypes action
    !insertmacro ${action} .nnp nnplayground.project $(PROJECT)
    !insertmacro ${action} .nnlesson nnplayground.lesson $(LESSON)
    !insertmacro ${action} .nnwork nnplayground.work $(WORK)
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    SetRegView 64
    StrCpy $1 "$LOCALAPPDATA\Programs"
    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 /AllUsers $0
    ${IfNot} ${Errors}
        SetShellVarContext all
        StrCpy $1 $PROGRAMFILES64
    ${EndIf}
    ${If} $INSTDIR == ""
        ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation
    ${EndIf}
    ${If} $INSTDIR == ""
        StrCpy $INSTDIR "$1\nnplayground"
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveProgram
    SetOutPath $INSTDIR
    File /r "nnplayground\*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    ; The shortcuts start in the user's own folder, so that nobody saves among the program's files.
    StrCpy $OUTDIR "%USERPROFILE%"
    CreateShortcut "$SMPROGRAMS\nnplayground.lnk" "${WINDOW}"
    CreateShortcut "$SMPROGRAMS\nnplayground command line.lnk" "$SYSDIR\cmd.exe" \
        '/k set "PATH=$INSTDIR;%PATH%" && nnplayground --help'
    StrCpy $OUTDIR $INSTDIR

    !insertmacro FileTypes Register

    WriteRegStr SHCTX "${ENTRY}" DisplayName nnplayground
    WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr SHCTX "${ENTRY}" DisplayIcon "${WINDOW}"
    WriteRegStr SHCTX "${ENTRY}" Publisher "The nnplayground authors"
    WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
    WriteRegStr SHCTX "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
    WriteRegStr SHCTX "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
    WriteRegDWORD SHCTX "${ENTRY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
    WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
SectionEnd

Function un.onInit
    SetRegView 64
    ReadRegStr $0 HKLM "${ENTRY}" InstallLocation
    ${If} $0 == $INSTDIR
        SetShellVarContext all
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro RemoveProgram
    RMDir $INSTDIR
    Delete "$SMPROGRAMS\nnplayground.lnk"
    Delete "$SMPROGRAMS\nnplayground command line.lnk"
    DeleteRegKey SHCTX "${ENTRY}"
    !insertmacro FileTypes Unregister
SectionEnd
