#!/bin/sh
# Put this copy of hydrogui in the user's application menu.
set -eu
app_directory=$(cd "$(dirname "$0")" && pwd)
menu="${XDG_DATA_HOME:-$HOME/.local/share}/applications"
mkdir -p "$menu"
{
    grep -v -e '^Exec=' -e '^Icon=' "$app_directory/hydrogui.desktop"
    printf 'Exec="%s/hydrogui-window" %%F\nIcon=%s/hydrogui.svg\n' "$app_directory" "$app_directory"
} > "$menu/hydrogui.desktop"
echo "Added $menu/hydrogui.desktop"
