"""Scenes, jobs, facts, errors and translation, which all the rest builds on."""
