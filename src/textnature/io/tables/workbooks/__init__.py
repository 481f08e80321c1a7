"""Spreadsheet files, with each cell as a spreadsheet program displays it."""
