<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-nnplayground">
    <comment>nnplayground project</comment>
    <comment xml:lang="de">nnplayground-Projekt</comment>
    <comment xml:lang="ru">Проект nnplayground</comment>
    <icon name="nnplayground"/>
    <glob pattern="*.nnp"/>
  </mime-type>
  <mime-type type="application/x-nnplayground-lesson">
    <comment>nnplayground lesson</comment>
    <comment xml:lang="de">nnplayground-Lektion</comment>
    <comment xml:lang="ru">Урок nnplayground</comment>
    <icon name="nnplayground"/>
    <glob pattern="*.nnlesson"/>
  </mime-type>
  <mime-type type="application/x-nnplayground-work">
    <comment>nnplayground handed-in work</comment>
    <comment xml:lang="de">nnplayground-Abgabe</comment>
    <comment xml:lang="ru">Сданная работа nnplayground</comment>
    <icon name="nnplayground"/>
    <glob pattern="*.nnwork"/>
  </mime-type>
</mime-info>
