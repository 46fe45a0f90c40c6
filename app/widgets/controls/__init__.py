"""Buttons, fields, notices and dialogs."""
