#!/bin/sh
# Puts the program in this folder into your menu, and lets it open its own files. --remove undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/nnplayground.desktop
icon=$share/icons/hicolor/scalable/apps/nnplayground.svg
type=$share/mime/packages/nnplayground.xml

if [ "${1:-}" = --remove ]; then
    rm -f "$entry" "$icon" "$type"
    echo "nnplayground is no longer in the menu. You can delete $here."
else
    mkdir -p "${entry%/*}" "${icon%/*}" "${type%/*}"
    cp "$here/nnplayground.svg" "$icon"
    # A desktop entry's command is unescaped twice: as a value, and then as an argument.
    quoted=$(printf %s "$here" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/nnplayground.desktop"
        printf 'Exec="%s/nnplayground-window" %%f\n' "$quoted"
    } >"$entry"
    cp "$here/nnplayground.xml" "$type"
    echo "nnplayground is in the menu. Run this again if you move $here."
fi
# A desktop without these tools keeps no such caches.
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
