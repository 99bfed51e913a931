"""The menus. Each module is one menu's table of commands."""
