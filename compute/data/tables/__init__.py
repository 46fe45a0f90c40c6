"""Tables as people save them: from a file's bytes to its columns, and from those to examples."""
